"""KTF-BTM, from "Research on the evolution of netizens' comment focus in university online public
opinion: KTF-BTM topic model with topic-temporal-focus framework"."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled, inlined
from models.text.speech import word_class
from models.topics.corpus import Corpus
from models.topics.interface import Fit, Labels, Mixtures, TopicModel
from models.topics.sampling import advance, locate, padded, uniform, unit_for

_CLASS_WEIGHTS = {"noun": 0.8, "verb": 0.6, "modifier": 0.4, "other": 0.1}  # equation 1


@dataclass(frozen=True, kw_only=True)
class KtfBtm(TopicModel):
    """Each pair of nearby words, a biterm, has a topic, and one that holds a keyword counts more.

    With a `boost` of 0 this is plain BTM.

    >>> posts = [["台风", "登陆", "停课"], ["火锅", "好吃", "毛肚"]] * 20
    >>> fit = KtfBtm(k=2, alpha=1).fit(Corpus.build(posts))
    >>> fit.posts.tolist()
    [20, 20]
    """

    boost: float = 8.0
    """The paper's λ."""
    window: int = 15
    """A biterm's two words differ, and lie within a run of this many."""

    def word_weights(self, corpus: Corpus) -> NDArray[np.float64]:
        """Give 1 + ω·λ for each of the T keywords, and 1 for other words.

        A word's normalised TF-IDF (equation 4) is summed over the posts, and scaled so that the
        largest sum is 1. ω is that times the weight of its part of speech.
        """
        weights = np.ones(len(corpus.vocabulary))
        keywords = int((sqrt(1 + 8 * corpus.hapaxes) - 1) / 2)  # equation 5
        if not (self.boost and keywords and len(corpus.tokens)):
            return weights
        cells = corpus.cells
        idf = np.log(len(corpus) / (1 + corpus.word_posts)).clip(min=0)
        scores = cells.counts * idf[cells.words]
        scores /= np.sqrt(np.bincount(cells.posts, scores**2))[cells.posts].clip(min=1e-12)
        pooled = np.bincount(cells.words, scores, len(weights))
        omega = pooled / max(pooled.max(), 1e-12)
        omega *= [_CLASS_WEIGHTS[word_class(word)] for word in corpus.vocabulary]
        top = np.argsort(-omega, kind="stable")[:keywords]
        weights[top] += omega[top] * self.boost
        return weights

    def _alpha(self, k: int) -> float:
        return self.alpha or 50 / k

    def _sample(self, corpus: Corpus, guesses: Labels, state: NDArray[np.uint64]) -> Fit:
        weights, words = self.word_weights(corpus), len(corpus.vocabulary)
        commonest = np.bincount(corpus.tokens).max(initial=0)
        unit = unit_for(2 * self.window * commonest * weights.max(initial=1))
        biterms = pair(corpus.starts, corpus.tokens, self.window, guesses)
        counts, sizes = np.zeros((words, padded(self.k)), np.int32), np.zeros(self.k, np.int64)
        priors = float(self._alpha(self.k) * unit), float(self.beta * unit), float(unit)
        steps = np.rint(weights * unit).astype(np.int32)
        _run(*biterms, steps, counts, sizes, *priors, self.sweeps, state)
        scaled = counts[:, : self.k].astype(np.float32) / np.float32(unit)
        return Fit(corpus.vocabulary, scaled, sizes / unit, self.beta)

    def _infer(self, fit: Fit, corpus: Corpus, mixtures: Mixtures) -> None:
        theta = ((fit.sizes + self._alpha(fit.k)) * (fit.sizes > 0)).astype(np.float32)
        if not theta.any():  # no post had two words
            theta[0] = 1
        _infer(corpus.starts, corpus.tokens, self.window, fit.phi, theta, mixtures)


@compiled
def pair(
    starts: NDArray[np.int64], tokens: NDArray[np.uint32], window: int, guesses: Labels
) -> tuple[NDArray[np.uint32], NDArray[np.int16]]:
    """Give the biterms, and the guess at each one's post."""
    most = 0
    for post in range(len(starts) - 1):
        for at in range(starts[post], starts[post + 1]):
            most += min(at + window, starts[post + 1]) - at - 1
    biterms, topics, found = np.empty((most, 2), np.uint32), np.empty(most, np.int16), 0
    for post in range(len(starts) - 1):
        for at in range(starts[post], starts[post + 1]):
            for other in range(at + 1, min(at + window, starts[post + 1])):
                if tokens[at] != tokens[other]:
                    biterms[found, 0], biterms[found, 1] = tokens[at], tokens[other]
                    topics[found] = guesses[post]
                    found += 1
    return biterms[:found], topics[:found]


@inlined
def _factor(size: int, alpha: float, smoothing: float, unit: float) -> np.float32:
    """Give the part of equation 7 that depends on the topic alone."""
    words = 2 * size + smoothing
    return np.float32((size + alpha) / (words * (words + unit)))


@compiled
def _run(
    biterms: NDArray[np.uint32],
    topics: NDArray[np.int16],  # z; negative until first drawn
    steps: NDArray[np.int32],  # each word's weight; a biterm takes its heavier word's
    counts: NDArray[np.int32],  # n_{w|z}
    sizes: NDArray[np.int64],  # n_z
    alpha: float,
    beta: float,
    unit: float,
    sweeps: int,
    seed: NDArray[np.uint64],
) -> None:
    state, smoothing, beta32 = seed[0], len(counts) * beta, np.float32(beta)
    for at in range(len(topics)):
        if topics[at] < 0:
            state = advance(state)
            topics[at] = int(uniform(state) * len(sizes))
        first, second = biterms[at, 0], biterms[at, 1]
        step = max(steps[first], steps[second])
        counts[first, topics[at]] += step
        counts[second, topics[at]] += step
        sizes[topics[at]] += step
    factors, weights = np.zeros(counts.shape[1], np.float32), np.zeros(counts.shape[1], np.float32)
    for topic in range(len(sizes)):
        factors[topic] = _factor(sizes[topic], alpha, smoothing, unit)

    for _ in range(sweeps):
        for at in range(len(topics)):
            first, second, old = biterms[at, 0], biterms[at, 1], np.uint32(topics[at])
            step = max(steps[first], steps[second])
            # Most biterms stay, so the counts are left alone and the old topic is weighed apart.
            others = np.float32(0)
            for topic in range(len(weights)):
                weight = (
                    (np.float32(counts[first, topic]) + beta32)
                    * (np.float32(counts[second, topic]) + beta32)
                    * factors[topic]
                )
                weight = np.float32(0) if np.uint32(topic) == old else weight
                weights[topic] = weight
                others += weight
            without = _factor(sizes[old] - step, alpha, smoothing, unit)
            own = (
                (np.float32(counts[first, old] - step) + beta32)
                * (np.float32(counts[second, old] - step) + beta32)
                * without
            )
            state = advance(state)
            target = uniform(state) * (own + others) - own
            if target >= 0:
                new = np.uint32(locate(weights, target, int(topics[at])))
                counts[first, old] -= step
                counts[second, old] -= step
                sizes[old] -= step
                factors[old] = without
                counts[first, new] += step
                counts[second, new] += step
                sizes[new] += step
                factors[new] = _factor(sizes[new], alpha, smoothing, unit)
                topics[at] = new


@compiled
def _infer(
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    window: int,
    phi: NDArray[np.float32],
    theta: NDArray[np.float32],
    mixtures: Mixtures,
) -> None:
    """Average P(topic | biterm) over each post. A post of one distinct word goes by that word."""
    weights = np.empty(len(theta), np.float32)
    for post in range(len(starts) - 1):
        found = 0
        for at in range(starts[post], starts[post + 1]):
            for other in range(at + 1, min(at + window, starts[post + 1])):
                first, second, total = tokens[at], tokens[other], np.float32(0)
                if first != second:
                    for topic in range(len(theta)):
                        weights[topic] = theta[topic] * phi[first, topic] * phi[second, topic]
                        total += weights[topic]
                    for topic in range(len(theta)):
                        mixtures[post, topic] += weights[topic] / total
                    found += 1
        if starts[post] < starts[post + 1]:
            total = np.float32(0)
            for topic in range(len(theta)):
                if not found:
                    mixtures[post, topic] = theta[topic] * phi[tokens[starts[post]], topic]
                total += mixtures[post, topic]
            for topic in range(len(theta)):
                mixtures[post, topic] /= total
