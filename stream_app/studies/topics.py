"""Fit one topic model to a whole collection."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models.topics import quality
from models.topics.choice import choose_k
from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.interface import Fit, Labels, TopicModel
from models.topics.ktf_btm import KtfBtm
from models.topics.lda import Lda
from models.topics.profiles import keywords
from stream_app.errors import ServiceError
from stream_app.studies.documents import Document

MODELS: dict[str, TopicModel] = {
    "dmmot": Dmmot(),
    "dmm": Dmmot(time_weight=0),
    "ktf-btm": KtfBtm(),
    "btm": KtfBtm(boost=0),
    "lda": Lda(),
    "plain-lda": Lda(weighted=False),
}
MOST_FITTED_WORDS = 1_000_000
"""Past this many, a random sample is fitted, and the other posts' topics are inferred."""

_SCORED_POSTS = 2000
_STRETCHES = 24


@dataclass(frozen=True)
class Topic:
    """Topics are numbered from 1, by falling size. With DMMOT, `peak` is its busiest time."""

    number: int
    posts: int
    words: tuple[str, ...]
    peak: int | None


@dataclass(frozen=True)
class TopicStudy:
    """`numbers` has each document's topic, or 0 for one with no word that the model knows."""

    documents: list[Document]
    model: TopicModel
    fitted: Corpus
    fit: Fit
    numbers: Labels
    probabilities: NDArray[np.float32]
    topics: list[Topic]

    @classmethod
    def run(
        cls, documents: list[Document], model: TopicModel, auto: bool, synonyms: dict[str, str]
    ) -> Self:
        """Fit each text once, however often it was copied. With `auto`, choose K first."""
        corpus = Corpus.build([d.words for d in documents], _times(documents, model), synonyms)
        if not len(corpus.tokens):
            raise ServiceError("No post has a content word; check that there is a `text` field.")
        firsts = np.unique([d.fingerprint for d in documents], return_index=True)[1]
        chosen = corpus.sample(firsts[corpus.lengths[firsts] > 0], MOST_FITTED_WORDS, model.seed)
        fitted = corpus.subset(chosen).pruned(2 if len(chosen) > 20 else 1)
        model = replace(model, k=choose_k(model, fitted)) if auto else model
        fit = model.fit(fitted)
        labels, probabilities = model.assign(fit, corpus)
        sizes = np.bincount(labels[labels >= 0], minlength=fit.k)
        order, words = np.argsort(-sizes, kind="stable"), keywords(fit, fitted)
        topics = [
            Topic(number, int(sizes[at]), words[at], _peak(fit, corpus, labels == at))
            for number, at in enumerate(order[sizes[order] > 0], 1)
        ]
        numbers = np.append(np.argsort(order) + 1, 0)[labels]
        return cls(documents, model, fitted, fit, numbers, probabilities, topics)

    def scores(self) -> dict[str, float]:
        """Score the fit on its own posts. NaN means that there is too little to score."""
        fit, some = self.fit, np.arange(0, len(self.fitted), len(self.fitted) // _SCORED_POSTS + 1)
        return {
            "coherence": quality.coherence(fit, self.fitted),
            "npmi": quality.npmi(fit, self.fitted),
            "diversity": quality.diversity(fit),
            "similarity": quality.similarity(fit),
            "perplexity": quality.perplexity(self.model, fit, self.fitted.subset(some)),
        }

    def assignments(self) -> Iterator[tuple[Document, Topic | None, float]]:
        topics = [None, *self.topics]
        for document, number, share in zip(
            self.documents, self.numbers.tolist(), self.probabilities.tolist(), strict=True
        ):
            yield document, topics[number], round(share, 3)


def _times(documents: list[Document], model: TopicModel) -> NDArray[np.float64] | None:
    """Give the times, with any far-off strays drawn in, since the curves span them all."""
    timed = [document.time for document in documents if document.time is not None]
    untimed = [document.id for document in documents if document.time is None and document.words]
    if untimed and timed and isinstance(model, Dmmot) and model.time_weight:
        raise ServiceError(f"Post {untimed[0]} has no `created_at`; add it, or use --model dmm.")
    if untimed or not timed:
        return None
    early, late = np.quantile(timed, [0.01, 0.99], method="nearest")
    times = np.array([document.time or early for document in documents], np.float64)
    return np.asarray(times.clip(2 * early - late, 2 * late - early))


def _peak(fit: Fit, corpus: Corpus, own: NDArray[np.bool_]) -> int | None:
    """Give the middle post's time in a topic's busiest stretch of the span.

    The curve's mode will not do: for a broad or lopsided topic it lies at an end of the span.
    """
    if fit.curves is None or corpus.times is None:
        return None
    times = np.sort(corpus.times[own])
    ends = np.searchsorted(times, times + (fit.span[1] - fit.span[0]) / _STRETCHES, "right")
    first = int((ends - np.arange(len(times))).argmax())
    return round(float(times[(first + ends[first] - 1) // 2]))
