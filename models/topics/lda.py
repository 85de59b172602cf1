"""LDA with the Gaussian word weights of "Analysis of public opinion evolution of COVID-19 based on
LDA-ARMA hybrid model"."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled
from models.topics.corpus import Corpus
from models.topics.interface import NO_TOPIC, Fit, Labels, Mixtures, TopicModel
from models.topics.sampling import advance, locate, padded, uniform, unit_for

_INFERENCE_ROUNDS = 20


@dataclass(frozen=True, kw_only=True)
class Lda(TopicModel):
    """Each word has a topic, and counts less the further its frequency is from its post's mean.

    Without `weighted` this is plain LDA.

    >>> posts = [["台风", "登陆", "停课"], ["火锅", "好吃", "毛肚"]] * 20
    >>> Lda(k=2, alpha=0.1).fit(Corpus.build(posts)).posts.tolist()
    [20, 20]
    """

    weighted: bool = True

    def token_weights(self, corpus: Corpus) -> NDArray[np.float64]:
        """Apply equations 1 and 2. A post keeps its total weight."""
        if not self.weighted:
            return np.ones(len(corpus.tokens))
        cells = corpus.cells

        def post_sum(values: NDArray[np.float64] | None) -> NDArray[np.float64]:
            return np.bincount(cells.posts, values).astype(np.float64)[cells.posts]

        distinct, length = post_sum(None), corpus.lengths[cells.posts]
        squares = (cells.counts - length / distinct) ** 2
        gaussian = np.exp(-squares / (2 * post_sum(squares) / distinct).clip(min=1e-12))
        return np.asarray(length * gaussian / post_sum(cells.counts * gaussian))[cells.of_token]

    def _alpha(self, k: int) -> float:
        return self.alpha or 0.1

    def _sample(self, corpus: Corpus, guesses: Labels, state: NDArray[np.uint64]) -> Fit:
        weights, words = self.token_weights(corpus), len(corpus.vocabulary)
        unit = unit_for(np.bincount(corpus.tokens, weights).max(initial=0))
        steps = np.rint(weights * unit).astype(np.int32)
        topics = guesses[corpus.owners].astype(np.int16)
        counts, sizes = np.zeros((words, padded(self.k)), np.int32), np.zeros(self.k, np.int64)
        priors = float(self._alpha(self.k) * unit), float(self.beta * unit)
        _run(
            corpus.starts, corpus.tokens, topics, steps, counts, sizes, *priors, self.sweeps, state
        )
        scaled = counts[:, : self.k].astype(np.float32) / np.float32(unit)
        return Fit(corpus.vocabulary, scaled, sizes / unit, self.beta)

    def _infer(self, fit: Fit, corpus: Corpus, mixtures: Mixtures) -> None:
        weights = self.token_weights(corpus).astype(np.float32)
        _infer(corpus.starts, corpus.tokens, weights, fit.phi, self._alpha(fit.k), mixtures)


@compiled
def _run(
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    topics: NDArray[np.int16],  # z; negative until first drawn
    steps: NDArray[np.int32],  # each token's weight
    counts: NDArray[np.int32],  # Num^c of equation 4
    sizes: NDArray[np.int64],  # its denominator
    alpha: float,
    beta: float,
    sweeps: int,
    seed: NDArray[np.uint64],
) -> None:
    state, beta32, alpha32 = seed[0], np.float32(beta), np.float32(alpha)
    smoothing, width = np.float32(len(counts) * beta), counts.shape[1]
    for at in range(len(topics)):
        if topics[at] == NO_TOPIC:
            state = advance(state)
            topics[at] = int(uniform(state) * len(sizes))
        counts[tokens[at], topics[at]] += steps[at]
        sizes[topics[at]] += steps[at]
    inverses, weights = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for topic in range(len(sizes)):
        inverses[topic] = np.float32(1) / (np.float32(sizes[topic]) + smoothing)
    in_post = np.zeros(width, np.int32)  # Num^d of equation 5, recounted to save memory

    for _ in range(sweeps):
        for post in range(len(starts) - 1):
            places = range(np.uint64(starts[post]), np.uint64(starts[post + 1]))
            in_post.fill(0)
            for at in places:
                in_post[np.uint32(topics[at])] += steps[at]
            for at in places:
                word, old, step = tokens[at], np.uint32(topics[at]), steps[at]
                # Most tokens stay, so the counts are left alone and the old topic is weighed apart.
                others = np.float32(0)
                for topic in range(width):
                    weight = (
                        (np.float32(counts[word, topic]) + beta32)
                        * (np.float32(in_post[topic]) + alpha32)
                        * inverses[topic]
                    )
                    weight = np.float32(0) if np.uint32(topic) == old else weight
                    weights[topic] = weight
                    others += weight
                without = np.float32(1) / (np.float32(sizes[old] - step) + smoothing)
                own = (
                    (np.float32(counts[word, old] - step) + beta32)
                    * (np.float32(in_post[old] - step) + alpha32)
                    * without
                )
                state = advance(state)
                target = uniform(state) * (own + others) - own
                if target >= 0:
                    new = np.uint32(locate(weights, target, int(topics[at])))
                    counts[word, old] -= step
                    in_post[old] -= step
                    sizes[old] -= step
                    inverses[old] = without
                    counts[word, new] += step
                    in_post[new] += step
                    sizes[new] += step
                    inverses[new] = np.float32(1) / (np.float32(sizes[new]) + smoothing)
                    topics[at] = new


@compiled
def _infer(
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    steps: NDArray[np.float32],
    phi: NDArray[np.float32],
    alpha: float,
    mixtures: Mixtures,
) -> None:
    """Iterate equation 5 on expected counts, which needs no random numbers."""
    k = phi.shape[1]
    theta, expected = np.empty(k, np.float32), np.empty(k, np.float32)
    for post in range(len(starts) - 1):
        theta.fill(1)
        for _ in range(_INFERENCE_ROUNDS):
            expected.fill(alpha)
            for at in range(starts[post], starts[post + 1]):
                word, total = tokens[at], np.float32(0)
                for topic in range(k):
                    total += theta[topic] * phi[word, topic]
                share = steps[at] / total
                for topic in range(k):
                    expected[topic] += share * theta[topic] * phi[word, topic]
            theta, expected = expected, theta
        if starts[post] < starts[post + 1]:
            total = theta.sum()
            for topic in range(k):
                mixtures[post, topic] = theta[topic] / total
