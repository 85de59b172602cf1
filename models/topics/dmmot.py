"""DMMOT, from "Topic-Clustering Model with Temporal Distribution for Public Opinion Topic Analysis
of Geospatial Social Media Data"."""

from dataclasses import dataclass
from math import exp, lgamma, log

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled, inlined
from models.topics.corpus import Corpus
from models.topics.interface import NO_TOPIC, Fit, Labels, Mixtures, TopicModel
from models.topics.sampling import advance, locate, padded, uniform

SLOTS = 512
"""A time is read as the middle of one of this many slots, which keeps it inside (0, 1)."""

_RESCALE = 16  # words between rescalings; float64 holds a product of this many counts
_LEAST_DENSITY = 1e-30


@dataclass(frozen=True, kw_only=True)
class Dmmot(TopicModel):
    """Each post has one topic, and each topic a beta distribution over time.

    `k` is an upper bound: topics that are not needed empty out. With a `time_weight` of 0, or
    without times, this is plain DMM.

    >>> posts = [["停电", "小区"]] * 20 + [["球赛", "小区"]] * 20
    >>> fit = Dmmot(k=5).fit(Corpus.build(posts, times=range(40)))
    >>> [float(round(a / (a + b), 1)) for a, b in fit.curves[fit.labels[[0, -1]]]]  # mean times
    [0.2, 0.8]
    """

    beta: float = 0.1
    sweeps: int = 50
    time_weight: float = 1.0
    """The power to which the time density is raised."""
    fixed_curves: tuple[tuple[float, float], ...] = ()
    """Each topic's ψ, if it is known and not to be estimated."""

    def _alpha(self) -> float:
        return self.alpha or 0.1

    def _sample(self, corpus: Corpus, guesses: Labels, state: NDArray[np.uint64]) -> Fit:
        times = corpus.times if corpus.times is not None and len(corpus) else np.zeros(1)
        span, width = (float(times.min()), float(times.max())), padded(self.k)
        counts, sizes = (
            np.zeros((len(corpus.vocabulary), width), np.int32),
            np.zeros(width, np.int64),
        )
        curves = np.array(self.fixed_curves or np.ones((self.k, 2)), np.float64)
        if (guesses == NO_TOPIC).all():
            guesses = np.random.default_rng(state).integers(self.k, size=len(corpus))
        labels = np.where(corpus.lengths > 0, guesses, NO_TOPIC)
        weight = float(self.time_weight) if span[0] < span[1] else 0.0
        posts = corpus.starts, corpus.tokens, corpus.cells.earlier, _slots(corpus, span)
        priors = float(self._alpha()), float(self.beta), weight
        _run(
            *posts,
            labels,
            counts,
            sizes,
            curves,
            not self.fixed_curves,
            *priors,
            self.sweeps,
            state,
        )
        return Fit(
            corpus.vocabulary,
            counts[:, : self.k].astype(np.float32),
            sizes[: self.k].astype(np.float64),
            self.beta,
            labels,
            curves if span[0] < span[1] else None,
            span,
        )

    def _infer(self, fit: Fit, corpus: Corpus, mixtures: Mixtures) -> None:
        densities = np.ones((SLOTS + 1, fit.k))
        if fit.curves is not None:
            _tabulate(fit.curves, float(self.time_weight), densities)
        posts = corpus.starts, corpus.tokens, corpus.cells.earlier, _slots(corpus, fit.span)
        priors = (fit.sizes + self._alpha()) * (fit.sizes > 0)
        totals = fit.counts.sum(0, dtype=np.float64)
        _infer(*posts, fit.counts, totals, priors, densities, float(fit.beta), mixtures)


def _slots(corpus: Corpus, span: tuple[float, float]) -> NDArray[np.int64]:
    """Give each post's slot. `SLOTS` itself, outside the span, leaves a post to its words."""
    if corpus.times is None or span[0] >= span[1]:
        return np.full(len(corpus), SLOTS, np.int64)
    places = (corpus.times - span[0]) / (span[1] - span[0])
    slots = np.minimum(places.clip(0, 1) * SLOTS, SLOTS - 1).astype(np.int64)
    return np.where((places >= 0) & (places <= 1), slots, SLOTS)


@compiled
def _estimate(slots: NDArray[np.int64], labels: Labels, curves: NDArray[np.float64]) -> None:
    """Apply equations 17 and 18.

    The variance is shrunk a little towards a flat curve's, so that a topic of one post, or of one
    moment, still has a curve of some width.
    """
    moments = np.zeros((len(curves), 3))
    for post in range(len(labels)):
        if labels[post] >= 0:
            time = (slots[post] + 0.5) / SLOTS
            moments[labels[post], 0] += 1
            moments[labels[post], 1] += time
            moments[labels[post], 2] += time * time
    for topic in range(len(curves)):
        posts = moments[topic, 0]
        mean = moments[topic, 1] / posts if posts else 0.5
        widest = mean * (1 - mean)
        spread = moments[topic, 2] - posts * mean * mean + widest / 3 / (posts + 1)
        variance = max(spread / max(posts, 1), SLOTS**-2.0 / 4)
        strength = max(widest / variance - 1, 0.01)
        curves[topic, 0], curves[topic, 1] = mean * strength, (1 - mean) * strength


@compiled
def _tabulate(curves: NDArray[np.float64], weight: float, densities: NDArray[np.float64]) -> None:
    """Apply equation 13 to every slot, relative to the slot's densest topic."""
    norms = np.empty(len(curves))
    for topic in range(len(curves)):
        early, late = curves[topic, 0], curves[topic, 1]
        norms[topic] = lgamma(early + late) - lgamma(early) - lgamma(late)
    for slot in range(SLOTS):
        before, after, peak = log((slot + 0.5) / SLOTS), log(1 - (slot + 0.5) / SLOTS), -1e300
        for topic in range(len(curves)):
            height = (curves[topic, 0] - 1) * before + (curves[topic, 1] - 1) * after + norms[topic]
            densities[slot, topic], peak = height, max(peak, height)
        for topic in range(len(curves)):
            densities[slot, topic] = max(
                exp(weight * (densities[slot, topic] - peak)), _LEAST_DENSITY
            )


@inlined
def _weigh(
    first: int,
    end: int,
    tokens: NDArray[np.uint32],
    earlier: NDArray[np.int32],  # for the rising factorial of a repeated word
    counts: NDArray[np.generic],
    totals: NDArray[np.float64],
    beta: float,
    scores: NDArray[np.float64],
    divisors: NDArray[np.float64],
) -> None:
    """Multiply `scores` by the word term of equation 14, and scale the largest to 1."""
    smoothing = len(counts) * beta
    for run in range(first, end, _RESCALE):
        for topic in range(len(scores)):
            divisors[topic] = 1
        stop = min(run + _RESCALE, end)
        # Four words at a time, because a loop over so few topics is mostly overhead.
        for at in range(run, stop - 3, 4):
            a, b, c, d = np.uint64(at), np.uint64(at + 1), np.uint64(at + 2), np.uint64(at + 3)
            word_a, word_b, word_c, word_d = tokens[a], tokens[b], tokens[c], tokens[d]
            prior_a, prior_b = beta + earlier[a], beta + earlier[b]
            prior_c, prior_d = beta + earlier[c], beta + earlier[d]
            for topic in range(len(scores)):
                scores[topic] *= (
                    (counts[word_a, topic] + prior_a)
                    * (counts[word_b, topic] + prior_b)
                    * (counts[word_c, topic] + prior_c)
                    * (counts[word_d, topic] + prior_d)
                )
                below = totals[topic] + (smoothing + (at - first))
                divisors[topic] *= below * (below + 1) * (below + 2) * (below + 3)
        for at in range(stop - (stop - run) % 4, stop):
            word, prior = tokens[np.uint64(at)], beta + earlier[np.uint64(at)]
            for topic in range(len(scores)):
                scores[topic] *= counts[word, topic] + prior
                divisors[topic] *= totals[topic] + (smoothing + (at - first))
        total = 0.0
        for topic in range(len(scores)):
            scores[topic] /= divisors[topic]
            total += scores[topic]
        for topic in range(len(scores)):
            # A topic far behind stays in the running, since a long post may yet turn to it.
            scores[topic] = max(scores[topic] / total, 1e-200) if scores[topic] else 0.0


@compiled
def _run(
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    earlier: NDArray[np.int32],
    slots: NDArray[np.int64],
    labels: Labels,  # z; negative until first drawn, given the posts before it
    counts: NDArray[np.int32],  # n_k^w
    sizes: NDArray[np.int64],  # m_k
    curves: NDArray[np.float64],  # ψ
    estimate: bool,
    alpha: float,
    beta: float,
    time_weight: float,
    sweeps: int,
    seed: NDArray[np.uint64],
) -> None:
    state, width = seed[0], counts.shape[1]
    totals, scores, divisors = np.zeros(width), np.zeros(width), np.zeros(width)  # n_k, and scratch
    weights, densities = np.zeros(width, np.float32), np.zeros((SLOTS + 1, width))
    densities[:, : len(curves)] = 1
    for post in range(len(labels)):
        _count(post, 1, starts, tokens, labels, counts, totals, sizes)
    for sweep in range(sweeps):
        if time_weight:
            if estimate:
                _estimate(slots, labels, curves)
            # Time counts double at first, or topics settle on words before curves have a shape.
            _tabulate(curves, time_weight * (2 if 5 * sweep < sweeps - 4 else 1), densities)
        for post in range(len(labels)):
            first, end = starts[post], starts[post + 1]
            if first == end:
                continue
            _count(post, -1, starts, tokens, labels, counts, totals, sizes)
            slot = np.uint64(slots[post])
            for topic in range(width):
                scores[topic] = (sizes[topic] + alpha) * densities[slot, topic]
            _weigh(first, end, tokens, earlier, counts, totals, beta, scores, divisors)
            for topic in range(width):
                weights[topic] = scores[topic] if scores[topic] > 1e-30 else 0.0
            state = advance(state)
            labels[post] = locate(weights, uniform(state), max(labels[post], 0))
            _count(post, 1, starts, tokens, labels, counts, totals, sizes)
    if estimate:
        _estimate(slots, labels, curves)


@inlined
def _count(
    post: int,
    change: int,
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    labels: Labels,
    counts: NDArray[np.int32],
    totals: NDArray[np.float64],
    sizes: NDArray[np.int64],
) -> None:
    if labels[post] >= 0:
        topic = np.uint64(labels[post])
        sizes[topic] += change
        totals[topic] += change * (starts[post + 1] - starts[post])
        for at in range(np.uint64(starts[post]), np.uint64(starts[post + 1])):
            counts[tokens[at], topic] += change


@compiled
def _infer(
    starts: NDArray[np.int64],
    tokens: NDArray[np.uint32],
    earlier: NDArray[np.int32],
    slots: NDArray[np.int64],
    counts: NDArray[np.float32],
    totals: NDArray[np.float64],
    priors: NDArray[np.float64],
    densities: NDArray[np.float64],
    beta: float,
    mixtures: Mixtures,
) -> None:
    scores, divisors = np.empty(len(priors)), np.empty(len(priors))
    for post in range(len(slots)):
        if starts[post] < starts[post + 1]:
            for topic in range(len(priors)):
                scores[topic] = priors[topic] * densities[slots[post], topic]
            first, end = starts[post], starts[post + 1]
            _weigh(first, end, tokens, earlier, counts, totals, beta, scores, divisors)
            for topic in range(len(priors)):
                mixtures[post, topic] = scores[topic]
