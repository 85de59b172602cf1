"""Lay a cleaned post out as the network's input."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice, pairwise

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.text.cleaning import Sentence

OWN, QUOTED, POST = range(3)
"""The kinds of CRF node."""


@dataclass(frozen=True, slots=True)
class Tokens:
    """One post. A post longer than the window is cut into pieces of equal length."""

    ids: NDArray[np.int64]
    """[pieces, length], each piece between [CLS] and [SEP]."""
    nodes: NDArray[np.int64]
    """[sentences + 1, 3]: start and end in the flattened pieces, and kind."""


class Layout:
    """Tokenises posts for a BERT that reads `window` tokens at a time."""

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a post that says "[SEP]" is only text
        self.tokenizer, self.window = tokenizer, window
        self.first, self.last = tokenizer.encode("").ids

    def __call__(self, posts: Sequence[Sequence[Sentence]]) -> list[Tokens]:
        texts = [sentence.text for post in posts for sentence in post]
        encoded = iter(self.tokenizer.encode_batch_fast(texts, add_special_tokens=False))
        return [self._lay_out(post, [e.ids for e in islice(encoded, len(post))]) for post in posts]

    def _lay_out(self, sentences: Sequence[Sentence], parts: list[list[int]]) -> Tokens:
        ids = list(chain.from_iterable(parts)) or [self.last]
        pieces = -(-len(ids) // (self.window - 2))
        length = -(-len(ids) // pieces)
        ids += [self.last] * (pieces * length - len(ids))
        rows = [[self.first, *ids[i : i + length], self.last] for i in range(0, len(ids), length)]
        # Each earlier piece adds two special tokens to a position, and the current one adds one.
        edges = [
            i + 2 * min(i // length, pieces - 1) + 1 for i in accumulate([0, *map(len, parts)])
        ]
        nodes = [
            (start, end, QUOTED if sentence.quoted else OWN)
            for (start, end), sentence in zip(pairwise(edges), sentences, strict=True)
        ]
        nodes.append((0, pieces * (length + 2), POST))
        return Tokens(np.array(rows, np.int64), np.array(nodes, np.int64))
