"""What the topic models share: their settings, their result, and the verbs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from models.topics.corpus import Corpus

MAX_TOPICS = 1000
NO_TOPIC = -1
_CELLS_AT_ONCE = 1 << 22

Labels = NDArray[np.int64]
"""A topic for each post, or `NO_TOPIC`."""
Mixtures = NDArray[np.float32]
"""Posts × topics. A row sums to 1, or to 0 for a post with no known word."""


@dataclass(frozen=True)
class Fit:
    """Fitted topics. `counts` is words × topics, and `sizes` is what each topic's prior follows."""

    vocabulary: tuple[str, ...]
    counts: NDArray[np.float32]
    sizes: NDArray[np.float64]
    beta: float
    labels: Labels = field(default_factory=lambda: np.zeros(0, np.int64))
    """The fitted posts' topics."""
    curves: NDArray[np.float64] | None = None
    """DMMOT's ψ: the two shapes of each topic's beta distribution over `span`."""
    span: tuple[float, float] = (0.0, 0.0)

    @property
    def k(self) -> int:
        return len(self.sizes)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, count()))

    @cached_property
    def phi(self) -> NDArray[np.float32]:
        """P(word | topic), as words × topics."""
        smoothed = self.counts + np.float32(self.beta)
        return np.asarray(smoothed / smoothed.sum(0, dtype=np.float64), np.float32)

    @cached_property
    def posts(self) -> NDArray[np.int64]:
        """How many of the fitted posts each topic took."""
        return np.bincount(self.labels[self.labels >= 0], minlength=self.k)

    def top_words(self, topic: int, most: int = 10) -> NDArray[np.intp]:
        """Give the numbers of a topic's most probable words."""
        held = np.flatnonzero(self.counts[:, topic])
        return held[np.argsort(-self.counts[held, topic], kind="stable")[:most]]


@dataclass(frozen=True, kw_only=True)
class TopicModel(ABC):
    """A collapsed Gibbs sampler. The same corpus and settings always give the same fit."""

    k: int = 20
    alpha: float | None = None
    """None is the model's own default."""
    beta: float = 0.01
    sweeps: int = 100
    seed: int = 0

    def fit(self, corpus: Corpus, start: Fit | Labels | None = None) -> Fit:
        """Sample topics. A warm start begins from an earlier fit, or from a guess for each post."""
        if isinstance(start, Fit):
            start = self.assign(start, corpus)[0]
        guesses = np.full(len(corpus), NO_TOPIC) if start is None else start
        guesses = np.where(guesses < self.k, guesses, NO_TOPIC).astype(np.int64)
        state = np.random.SeedSequence(self.seed).generate_state(1, np.uint64) | np.uint64(1)
        fit = self._sample(corpus, guesses, state)
        if len(fit.labels) < len(corpus):
            fit = replace(fit, labels=self.assign(fit, corpus)[0])
        return fit

    def transform(self, fit: Fit, corpus: Corpus) -> Mixtures:
        """Give P(topic | post) for any posts, leaving the fit as it is."""
        corpus = corpus.onto(fit.vocabulary, fit.numbers)
        mixtures = np.zeros((len(corpus), fit.k), np.float32)
        self._infer(fit, corpus, mixtures)
        return mixtures

    def assign(self, fit: Fit, corpus: Corpus) -> tuple[Labels, NDArray[np.float32]]:
        """Give each post's most probable topic, and that probability."""
        corpus = corpus.onto(fit.vocabulary, fit.numbers)
        labels, shares = np.empty(len(corpus), np.int64), np.empty(len(corpus), np.float32)
        step = _CELLS_AT_ONCE // fit.k
        for first in range(0, len(corpus), step):
            block = np.arange(first, min(first + step, len(corpus)))
            mixtures = self.transform(fit, corpus.subset(block) if step < len(corpus) else corpus)
            labels[block], shares[block] = mixtures.argmax(1), mixtures.max(1)
        return np.where(shares > 0, labels, NO_TOPIC), shares

    @abstractmethod
    def _sample(self, corpus: Corpus, guesses: Labels, state: NDArray[np.uint64]) -> Fit:
        """Run the sweeps. Labels that are left out are inferred."""

    @abstractmethod
    def _infer(self, fit: Fit, corpus: Corpus, mixtures: Mixtures) -> None:
        """Fill in the rows of the posts that have words."""
