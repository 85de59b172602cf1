from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from models.trends.contrast import Marker, difference, markers, share

samples = st.integers(1, 3000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(samples)
def test_a_share_has_wilson_s_interval(sample):
    found = share(*sample)
    peer = proportion_confint(*sample, method="wilson")
    assert (found.low, found.high) == pytest.approx(peer, abs=1e-4)


@given(samples, samples)
def test_a_difference_has_newcombe_s_interval(first, second):
    found = difference(first, second)
    peer = confint_proportions_2indep(*second, *first, method="newcomb")
    assert (found.low, found.high) == pytest.approx(peer, abs=1e-4)


@given(samples, samples, st.sampled_from([1, 50]))
def test_a_clear_change_passes_fisher_s_test_at_its_share_of_the_level(first, second, tried):
    table = [(part, whole - part) for part, whole in (first, second)]
    chance = 2 * min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
    found = difference(first, second, tried)
    assert found.clear == (chance < 0.05 / tried and not found.low <= 0 <= found.high)


def test_a_small_sample_is_no_shift_and_the_same_shares_of_a_large_one_are():
    assert not difference((2, 10), (5, 10)).clear
    assert not difference((0, 3), (3, 3)).clear
    assert not difference((1, 20_000), (1, 1000)).clear
    assert difference((200, 1000), (500, 1000)).clear


def test_nothing_is_said_of_no_posts():
    assert share(0, 0) is difference((0, 0), (1, 2)) is difference((1, 2), (0, 0)) is None
    assert markers(Counter(封城=90), 100, Counter(), 0) == []


def test_a_word_marks_a_side_only_beyond_chance():
    rng, words = np.random.default_rng(0), [f"word{at}" for at in range(3000)]
    rates = 0.3 / np.arange(1, 3001) ** 0.7
    own, other = (
        Counter(dict(zip(words, rng.binomial(posts, rates).tolist(), strict=True)))
        for posts in (1000, 5000)
    )
    own["封城"], other["封城"] = 100, 50
    assert markers(own, 1000, other, 5000) == [Marker("封城", 0.1, 0.01)]
    assert markers(Counter(封城=3), 3, Counter(), 3) == []
