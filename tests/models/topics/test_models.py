"""One suite of invariants over all the models."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from models.topics import quality
from models.topics.choice import choose_k
from models.topics.corpus import Corpus
from models.topics.dmmot import Dmmot
from models.topics.interface import NO_TOPIC, Fit
from models.topics.ktf_btm import KtfBtm
from models.topics.lda import Lda

MODELS = [Dmmot(k=12), KtfBtm(k=4, alpha=1), Lda(k=4)]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def planted(seed, posts=400):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=posts)
    own = [[f"{topic}-{word}" for word in rng.integers(25, size=8)] for topic in truth]
    return Corpus.build([[*words, f"noise{rng.integers(30)}"] for words in own]), truth


@every_model
def test_planted_topics_are_recovered_and_found_in_new_posts(model):
    (corpus, truth), (later, later_truth) = planted(0), planted(1)
    fit = model.fit(corpus)
    both = [*fit.labels, *model.assign(fit, later)[0]]
    assert adjusted_rand_score([*truth, *later_truth], both) > 0.97


@every_model
def test_a_warm_start_keeps_the_topics_in_their_places(model):
    fit, (later, _) = model.fit(planted(0)[0]), planted(1)
    warm = replace(model, sweeps=3, seed=5).fit(later, fit)
    assert (warm.labels == model.assign(fit, later)[0]).mean() > 0.97


@every_model
def test_the_seed_decides_the_fit(model):
    corpus, brief = planted(0)[0], replace(model, sweeps=2)
    assert np.array_equal(brief.fit(corpus).counts, brief.fit(corpus).counts)
    assert not np.array_equal(brief.fit(corpus).counts, replace(brief, seed=1).fit(corpus).counts)


@every_model
@pytest.mark.parametrize(
    "posts", [[], [[]], [["停电"]], [["停电"]] * 5, [["停电", "停电"], []], [list("甲乙丙") * 7000]]
)
def test_empty_one_word_same_time_and_very_long_corpora_work(model, posts):
    corpus = Corpus.build(posts, [7] * len(posts))
    fit = replace(model, sweeps=3).fit(corpus)
    assert [label != NO_TOPIC for label in fit.labels] == [bool(post) for post in posts]
    assert model.transform(fit, corpus).sum(1) == pytest.approx(
        corpus.lengths.clip(max=1), abs=1e-3
    )
    assert model.assign(fit, Corpus.build([["陌生"]]))[0].tolist() == [NO_TOPIC]


@every_model
@settings(max_examples=40)
@given(st.lists(st.tuples(st.text("abcde", max_size=40), st.integers(0, 3)), max_size=12))
def test_counts_never_go_negative_and_mixtures_sum_to_one(model, posts):
    corpus = Corpus.build([words for words, _ in posts], [time for _, time in posts])
    fit = replace(model, sweeps=4).fit(corpus)
    assert fit.counts.min(initial=0) >= 0
    assert model.transform(fit, corpus).sum(1) == pytest.approx(
        corpus.lengths.clip(max=1), abs=1e-4
    )


def test_planted_time_curves_are_recovered():
    rng, shapes = np.random.default_rng(0), [(2, 9), (20, 20), (6, 1.5)]
    times = np.concatenate([*(rng.beta(*shape, 1500) for shape in shapes), [0, 1]])
    topics = [*np.repeat(range(3), 1500), 0, 2]
    posts = [[f"{topic}-{word}" for word in rng.integers(9, size=4)] for topic in topics]
    # Spare topics first split each planted one by time, and are slow to empty.
    fit = Dmmot(k=8, sweeps=400).fit(Corpus.build(posts, times))
    found = [fit.curves[np.bincount(part).argmax()] for part in fit.labels[:-2].reshape(3, -1)]
    assert np.array(found) == pytest.approx(np.array(shapes), rel=0.12)


def test_a_post_beyond_the_fitted_span_goes_by_its_words():
    posts = [["停电", "小区"]] * 30 + [["球赛", "小区"]] * 30
    fit = (model := Dmmot(k=4)).fit(Corpus.build(posts, [*range(30), *range(900, 930)]))
    assert model.assign(fit, Corpus.build([posts[0]], [5000]))[0] == fit.labels[0]


@pytest.mark.parametrize("model", MODELS[1:], ids=["perplexity", "similarity"])
def test_the_automatic_k_is_near_the_planted_one(model):
    assert 4 <= choose_k(model, planted(0)[0]) <= 6


def test_scores_match_a_worked_example():
    corpus = Corpus.build(["ab", "ab", "a", "cd"])
    counts = np.array([[3, 0], [1, 0], [0, 2], [0, 2]], np.float32)
    fit = Fit(corpus.vocabulary, counts, np.ones(2), 1e-9, np.array([0, 0, 0, 1]))
    assert quality.coherence(fit, corpus) == pytest.approx((np.log(3 / 3) + np.log(2 / 1)) / 6)
    assert quality.npmi(fit, corpus) == pytest.approx((np.log(4 / 3) / np.log(2) + 1) / 2)
    assert quality.diversity(fit) == pytest.approx(1, abs=1e-5)
    assert quality.similarity(fit) == pytest.approx(0, abs=1e-5)
    # Shown a, then c, the model gives b a chance of 1/4 and d one of 1/2.
    held_out = Corpus.build(["ab", "cd"])
    assert quality.perplexity(Dmmot(), fit, held_out) == pytest.approx(8**0.5, rel=1e-4)
