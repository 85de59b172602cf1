"""Posts as word numbers: the input of every topic model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Corpus:
    """Post i holds `tokens[starts[i] : starts[i + 1]]`, in the order written. It may be empty.

    >>> corpus = Corpus.build([["台风", "登陆"], ["飓风", "停课"]], synonyms={"飓风": "台风"})
    >>> corpus.vocabulary, corpus.tokens.tolist()
    (('台风', '登陆', '停课'), [0, 1, 0, 2])
    >>> corpus.pruned(2).vocabulary, corpus.pruned(2).hapaxes
    (('台风',), 2)
    """

    vocabulary: tuple[str, ...]
    starts: NDArray[np.int64]
    tokens: NDArray[np.uint32]
    times: NDArray[np.float64] | None
    hapaxes: int
    """The words that occurred once, counted before any pruning."""

    @classmethod
    def build(
        cls,
        posts: Sequence[Sequence[str]],
        times: ArrayLike | None = None,
        synonyms: Mapping[str, str] | None = None,
    ) -> Self:
        """Number the words, reading each key of `synonyms` as its value."""
        starts = np.cumsum([0, *map(len, posts)], dtype=np.int64)
        numbers: dict[str, int] = defaultdict(count().__next__)
        words = chain.from_iterable(posts)
        tokens = np.fromiter(map(numbers.__getitem__, words), np.uint32, starts[-1])
        if synonyms:
            spellings, numbers = numbers, defaultdict(count().__next__)
            merged = [numbers[synonyms.get(word, word)] for word in spellings]
            tokens = np.array(merged, np.uint32)[tokens]
        moments = None if times is None else np.asarray(times, np.float64)
        return cls(tuple(numbers), starts, tokens, moments, int((np.bincount(tokens) == 1).sum()))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """Each token's post."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def cells(self) -> Cells:
        keys = self.owners * len(self.vocabulary) + self.tokens
        order = np.argsort(keys, kind="stable")
        first = np.diff(keys[order], prepend=-1) > 0
        heads, cell = np.flatnonzero(first), np.cumsum(first) - 1
        of_token, earlier = np.empty_like(order), np.empty(len(order), np.int32)
        of_token[order], earlier[order] = cell, np.arange(len(order)) - heads[cell]
        counts = np.diff(heads, append=len(order))
        return Cells(
            self.owners[order[heads]], self.tokens[order[heads]], counts, of_token, earlier
        )

    @cached_property
    def word_posts(self) -> NDArray[np.int64]:
        """How many posts hold each word."""
        return np.bincount(self.cells.words, minlength=len(self.vocabulary))

    def pruned(self, least: int) -> Self:
        """Drop the words that fewer than `least` posts hold, unless that would drop them all."""
        kept = np.flatnonzero(self.word_posts >= least).tolist()
        return self.onto(tuple([self.vocabulary[word] for word in kept])) if kept else self

    def onto(self, vocabulary: tuple[str, ...], numbers: Mapping[str, int] | None = None) -> Self:
        """Renumber by another vocabulary, dropping the words that it lacks."""
        if vocabulary is self.vocabulary:
            return self
        numbers = numbers or dict(zip(vocabulary, count()))
        tokens = np.array([numbers.get(word, -1) for word in self.vocabulary], np.int64)[
            self.tokens
        ]
        return replace(self, vocabulary=vocabulary, tokens=tokens.astype(np.uint32)).keeping(
            tokens >= 0
        )

    def keeping(self, tokens: NDArray[np.bool_]) -> Self:
        """Keep the marked tokens, and every post."""
        starts = np.concatenate([[0], np.cumsum(tokens, dtype=np.int64)])[self.starts]
        return replace(self, starts=starts, tokens=self.tokens[tokens])

    def sample(self, posts: NDArray[np.intp], most_words: int, seed: int) -> NDArray[np.intp]:
        """Choose among these posts at random, until they hold `most_words`."""
        shuffled = np.random.default_rng(seed).permutation(posts)
        return np.sort(shuffled[np.cumsum(self.lengths[shuffled]) <= most_words])

    def subset(self, posts: NDArray[Any]) -> Self:
        """Keep the posts with these numbers."""
        lengths = self.lengths[posts]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        places = np.repeat(self.starts[posts] - starts[:-1], lengths) + np.arange(starts[-1])
        times = None if self.times is None else self.times[posts]
        return replace(self, starts=starts, tokens=self.tokens[places], times=times)


@dataclass(frozen=True)
class Cells:
    """Each distinct (post, word) with its count; each token's cell, and its earlier repeats."""

    posts: NDArray[np.int64]
    words: NDArray[np.uint32]
    counts: NDArray[np.int64]
    of_token: NDArray[np.int64]
    earlier: NDArray[np.int32]
