"""The samplers against posteriors worked out by enumeration."""

from collections import Counter
from dataclasses import replace
from itertools import product
from math import exp, lgamma, log, sqrt

import numpy as np
import pytest
from scipy.stats import beta as beta_law
from scipy.stats import chisquare

from models.topics.corpus import Corpus
from models.topics.dmmot import SLOTS, Dmmot
from models.topics.ktf_btm import KtfBtm
from models.topics.lda import Lda

ALPHA, BETA, DRAWS = 0.7, 0.4, 4000


def log_dirichlet(counts, prior):
    """The Dirichlet-multinomial's log probability of one sequence with these counts."""
    counts = list(counts)
    total = lgamma(len(counts) * prior) - lgamma(sum(counts) + len(counts) * prior)
    return total + sum(lgamma(count + prior) - lgamma(prior) for count in counts)


def word_counts(groups, topics, words, k):
    counts = np.zeros((words, k))
    for group, topic in zip(groups, topics, strict=True):
        for word in group:
            counts[word, topic] += 1
    return counts


def assert_draws_follow(model, corpus, weights, observe):
    """`weights` maps each outcome to its unnormalised probability."""
    drawn = Counter(observe(replace(model, seed=seed).fit(corpus)) for seed in range(DRAWS))
    assert drawn.keys() <= weights.keys()
    expected = np.array([*weights.values()]) / sum(weights.values()) * DRAWS
    seen, rare = np.array([drawn[outcome] for outcome in weights]), expected < 5
    pooled = [[*side[~rare], *([side[rare].sum()] * bool(rare.any()))] for side in (seen, expected)]
    assert chisquare(*pooled).pvalue > 0.001


def counts_of(fit):
    return tuple(np.round(fit.counts, 1).ravel().astype(float).round(1))


def mixture_posterior(groups, words, k, extra=lambda topics: 0.0):
    """Each group of words has one topic: a post in DMM, and a biterm in BTM."""
    for topics in product(range(k), repeat=len(groups)):
        counts = word_counts(groups, topics, words, k)
        prior = log_dirichlet(map(topics.count, range(k)), ALPHA)
        yield (
            topics,
            counts,
            exp(prior + sum(log_dirichlet(c, BETA) for c in counts.T) + extra(topics)),
        )


@pytest.mark.parametrize("curves", [(), ((2.0, 5.0), (1.5, 0.8), (1.0, 1.0))])
def test_dmm_and_dmmot_with_fixed_curves_match_their_exact_posteriors(curves):
    posts, times = [[0, 0, 1, 0, 2, 1], [1, 2], [2], [0, 2, 2, 2, 1]], [0, 30, 55, 100]
    slots = [(min(int(time / 100 * SLOTS), SLOTS - 1) + 0.5) / SLOTS for time in times]

    def by_time(topics):
        pairs = zip(slots, topics, strict=True)
        return sum(beta_law.logpdf(slot, *curves[topic]) for slot, topic in pairs) if curves else 0

    weights = {topics: weight for topics, _, weight in mixture_posterior(posts, 3, 3, by_time)}
    model = Dmmot(
        k=3, alpha=ALPHA, beta=BETA, sweeps=15, time_weight=bool(curves), fixed_curves=curves
    )
    corpus = Corpus.build([list(map(str, post)) for post in posts], times)
    assert_draws_follow(model, corpus, weights, lambda fit: tuple(fit.labels))


def test_btm_matches_its_exact_posterior():
    biterms, weights = [(0, 1), (0, 2), (1, 2), (2, 3), (0, 1)], Counter()
    for _, counts, weight in mixture_posterior(biterms, 4, 2):
        weights[tuple(counts.ravel())] += weight
    model = KtfBtm(k=2, alpha=ALPHA, beta=BETA, sweeps=20, boost=0)
    assert_draws_follow(model, Corpus.build(["abc", "cd", "ab"]), weights, counts_of)


def test_lda_matches_its_exact_posterior():
    posts, weights = [[0, 0, 1], [1, 2], [2]], Counter()
    for topics in product(range(2), repeat=6):
        counts = word_counts([[word] for post in posts for word in post], topics, 3, 2)
        in_posts = (map(part.count, range(2)) for part in (topics[:3], topics[3:5], topics[5:]))
        weights[tuple(counts.ravel())] += exp(
            sum(log_dirichlet(c, ALPHA) for c in in_posts)
            + sum(log_dirichlet(c, BETA) for c in counts.T)
        )
    model = Lda(k=2, alpha=ALPHA, beta=BETA, sweeps=20, weighted=False)
    assert_draws_follow(model, Corpus.build(["aab", "bc", "c"]), weights, counts_of)


def after_one_sweep(start, conditional, tally, k):
    """Follow every path of one plain sweep, and give the chance of each table of counts."""
    paths = {tuple(start): 1.0}
    for at in range(len(start)):
        following = Counter()
        for topics, chance in paths.items():
            weights = np.array([conditional(topics, at, topic) for topic in range(k)])
            for topic, share in enumerate(weights / weights.sum()):
                following[*topics[:at], topic, *topics[at + 1 :]] += chance * share
        paths = following
    outcomes = Counter()
    for topics, chance in paths.items():
        outcomes[tuple(tally(topics).ravel().round(1))] += chance
    return outcomes


class WarmStarted:
    """Mixed into a model, so that it starts from a known state."""

    def fit(self, corpus):
        return super().fit(corpus, np.array([0, 1]))


def test_a_keyword_biterm_counts_as_the_plain_reference_says():
    class Model(WarmStarted, KtfBtm):
        def word_weights(self, corpus):
            return np.array([3.5, 1.0, 2.0])

    biterms, steps = [(0, 1), (0, 2), (1, 2), (1, 2)], [3.5, 3.5, 2.0, 2.0]

    def tally(topics, without=None):
        counts = np.zeros((3, 2))
        for at, (biterm, topic) in enumerate(zip(biterms, topics, strict=True)):
            counts[biterm, topic] += steps[at] * (at != without)
        return counts

    def conditional(topics, at, topic):
        own = tally(topics, at)[:, topic]
        total, (one, other) = own.sum() + 3 * BETA, biterms[at]
        words = (own[one] + BETA) * (own[other] + BETA) / (total * (total + 1))
        return (own.sum() / 2 + ALPHA) * words

    weights = after_one_sweep([0, 0, 0, 1], conditional, tally, 2)
    model = Model(k=2, alpha=ALPHA, beta=BETA, sweeps=1)
    assert_draws_follow(model, Corpus.build(["abc", "bc"]), weights, counts_of)


def test_a_weighted_word_counts_as_the_plain_reference_says():
    steps, words, owners = [0.5, 0.5, 2.0, 1.0, 1.0], [0, 0, 1, 1, 2], [0, 0, 0, 1, 1]

    class Model(WarmStarted, Lda):
        def token_weights(self, corpus):
            return np.array(steps[: len(corpus.tokens)])

    def tally(topics, rows=words, without=None):
        counts = np.zeros((3, 2))
        for at, topic in enumerate(topics):
            counts[rows[at], topic] += steps[at] * (at != without)
        return counts

    def conditional(topics, at, topic):
        own, post = tally(topics, words, at)[:, topic], tally(topics, owners, at)[owners[at], topic]
        return (own[words[at]] + BETA) / (own.sum() + 3 * BETA) * (post + ALPHA)

    weights = after_one_sweep(owners, conditional, tally, 2)
    model = Model(k=2, alpha=ALPHA, beta=BETA, sweeps=1)
    assert_draws_follow(model, Corpus.build(["aab", "bc"]), weights, counts_of)


def test_gaussian_weights_follow_equations_1_and_2():
    # Frequencies 3, 1 and 1 have a mean of 5/3 and a variance of 8/9.
    far, near = exp(-((4 / 3) ** 2) / (16 / 9)), exp(-((2 / 3) ** 2) / (16 / 9))
    scale = 5 / (3 * far + 2 * near)
    found = Lda().token_weights(Corpus.build(["aabac", "de", "ff"]))
    expected = [scale * w for w in (far, far, near, far, near)] + [1] * 4
    assert found == pytest.approx(expected)


def test_keywords_are_the_t_heaviest_words_by_tf_idf_and_part_of_speech():
    posts = [["台风", "撤离"], ["台风", "严重"], ["撤离", "三个"], ["码头"], ["渔船"], ["海堤"]]
    # Five words occur once, so T = 2. With two posts to a word its IDF is ln 2, with one ln 3.
    mixed = log(2) / sqrt(log(2) ** 2 + log(3) ** 2)
    heaviest = sqrt(0.5) + mixed
    weights = KtfBtm(boost=5).word_weights(Corpus.build(posts))
    assert weights == pytest.approx([1 + 5 * 0.8, 1, 1, 1, 1 + 5 * 0.8 / heaviest, 1, 1])
