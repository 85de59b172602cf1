"""Match posts to a focus that the user gave by example phrases."""

from collections import defaultdict
from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.encoder.vectors import unit
from models.events.terms import word_shares

_VECTOR_WEIGHT = 0.5


class Phrase(NamedTuple):
    """A text's content words, joined by spaces, and its int8 vector, which may be empty."""

    words: str
    vector: bytes


class Examples:
    """A post's score is its best, over the examples, of two things averaged: how much of the
    example's wording it holds, weighted by rarity, and the cosine of their vectors.

    >>> examples = Examples([Phrase("退还 学费", b"")])
    >>> examples.scores([Phrase("学校 退还 学费", b""), Phrase("食堂 涨价", b"")]).round().tolist()
    [1.0, 0.0]
    """

    def __init__(self, examples: Sequence[Phrase]) -> None:
        shares, unlisted = word_shares()
        self._shares: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(examples)))
        for at, example in enumerate(examples):
            rarities = {word: -log(shares.get(word, unlisted)) for word in example.words.split()}
            for word, rarity in rarities.items():
                self._shares[word][at] = rarity / sum(rarities.values())
        self._dimensions = max(1, *(len(example.vector) for example in examples))
        self._vectors = self._matrix(examples)

    def scores(self, posts: Sequence[Phrase]) -> NDArray[np.float64]:
        """Give each post's score, at most 1. Without a vector, the wording alone counts."""
        wording = np.zeros((len(posts), len(self._vectors)))
        for at, post in enumerate(posts):
            for word in sorted(self._shares.keys() & post.words.split()):
                wording[at] += self._shares[word]
        vectors = self._matrix(posts)
        cosines = np.where(
            np.outer(vectors.any(1), self._vectors.any(1)), vectors @ self._vectors.T, wording
        )
        return np.asarray((_VECTOR_WEIGHT * cosines + (1 - _VECTOR_WEIGHT) * wording).max(1))

    def _matrix(self, phrases: Sequence[Phrase]) -> NDArray[np.float32]:
        blank = bytes(self._dimensions)
        packed = b"".join(p.vector if len(p.vector) == len(blank) else blank for p in phrases)
        return unit(np.frombuffer(packed, np.int8).reshape(-1, self._dimensions))
