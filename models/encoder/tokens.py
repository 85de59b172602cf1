"""Lay a cleaned post out as the network's input."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from models.text.cleaning import Sentence

OWN, QUOTED, POST = range(3)
"""The kinds of CRF node."""

_ALONE = r"\u4e00-\u9fff,。、!?:;#【】“”《》()\[\]"  # BERT never joins these to a neighbour
_PARTS = re.compile(f"[{_ALONE}]|[^{_ALONE}]+").findall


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
        self._character = lru_cache(1 << 15)(self._encode)

    def __call__(self, posts: Sequence[Sequence[Sentence]]) -> list[Tokens]:
        return [self._lay_out(post, [self.ids(s.text) for s in post]) for post in posts]

    def ids(self, text: str) -> list[int]:
        """Give what the tokenizer would. Looking characters up is three times as fast."""
        character, encode = self._character, self._encode
        parts = [encode(part) if len(part) > 1 else character(part) for part in _PARTS(text)]
        return list(chain.from_iterable(parts))

    def _encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids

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
