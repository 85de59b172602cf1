"""Scores of a fit, over the topics that took a post. One that cannot be computed is NaN."""

from math import nan

import numpy as np
from numpy.typing import NDArray

from models.topics.corpus import Corpus
from models.topics.interface import Fit, TopicModel

TOP_WORDS = 10


def coherence(fit: Fit, corpus: Corpus, top: int = TOP_WORDS) -> float:
    """Give the mean of the KTF-BTM paper's equation 11. Nearer zero is better."""
    scores = []
    for together in _co_occurrences(fit, corpus, top):
        later, earlier = np.tril_indices(len(together), -1)
        ratios = (together[later, earlier] + 1) / together.diagonal().clip(min=1)[earlier]
        scores.append(2 * np.log(ratios).sum() / (len(together) * (len(together) + 1)))
    return _mean(scores)


def npmi(fit: Fit, corpus: Corpus, top: int = TOP_WORDS) -> float:
    """Give the top words' mean normalised PMI within posts, from −1 to 1."""
    scores = []
    for together in _co_occurrences(fit, corpus, top):
        shares, (one, other) = together / len(corpus), np.tril_indices(len(together), -1)
        both, apart = shares[one, other], shares[one, one] * shares[other, other]
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.log(both / apart) / -np.log(both)
        scores.append(np.select([both == 0, both == 1], [-1, 1], values).mean())
    return _mean(scores)


def diversity(fit: Fit) -> float:
    """Give the mean Jensen–Shannon divergence between topics (equation 13), from 0 to 1."""
    topics = np.ascontiguousarray(fit.phi[:, fit.posts > 0].T)
    own = _entropies(topics)
    pairs = [
        _entropies((topics[:at] + topics[at]) / 2) - (own[:at] + own[at]) / 2
        for at in range(1, len(topics))
    ]
    return float(np.concatenate(pairs).mean()) if pairs else nan


def similarity(fit: Fit) -> float:
    """Give the mean cosine between topics, which the LDA–ARMA paper minimises to choose K."""
    topics = fit.phi[:, fit.posts > 0]
    topics = topics / np.linalg.norm(topics, axis=0)
    return _mean((topics.T @ topics)[np.tril_indices(topics.shape[1], -1)].tolist())


def perplexity(model: TopicModel, fit: Fit, held_out: Corpus) -> float:
    """Infer each post's topics from every second word, and give the perplexity of the rest.

    That treats the three models alike. Words that the fit lacks are left out.
    """
    corpus = held_out.onto(fit.vocabulary, fit.numbers)
    shown = (np.arange(len(corpus.tokens)) - corpus.starts[corpus.owners]) % 2 == 0
    mixtures, hidden = model.transform(fit, corpus.keeping(shown)), corpus.keeping(~shown)
    if not len(hidden.tokens):
        return nan
    chances = np.einsum("ij,ij->i", mixtures[hidden.owners], fit.phi[hidden.tokens])
    return float(np.exp(-np.log(chances, dtype=np.float64).mean()))


def _co_occurrences(fit: Fit, corpus: Corpus, top: int) -> list[NDArray[np.float64]]:
    """For each topic, count the posts that hold each pair of its top words."""
    from scipy.sparse import csc_array

    cells = corpus.onto(fit.vocabulary, fit.numbers).cells
    shape = len(corpus), len(fit.vocabulary)
    holds = csc_array((np.ones(len(cells.posts)), (cells.posts, cells.words)), shape)
    tops = [fit.top_words(topic, top) for topic in np.flatnonzero(fit.posts).tolist()]
    return [(holds[:, words].T @ holds[:, words]).toarray() for words in tops if len(words) > 1]


def _entropies(rows: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(-(rows * np.log2(rows)).sum(-1, dtype=np.float64))


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else nan
