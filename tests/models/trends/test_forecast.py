"""Every series here is simulated."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from models.trends.arma import Arma
from models.trends.forecast import fitted_arma, forecast_count, forecast_share
from models.trends.simple import simple_paths

DAY = np.array([10, 30, 120, 100, 140, 80])


def drift(rng, length, memory, size):
    return lfilter([size], [1, -memory], rng.normal(size=length))


def busy_counts(rng, length):
    return rng.poisson(np.resize(DAY, length) * np.exp(drift(rng, length, 0.7, 0.2))).astype(float)


def test_simple_forecasts_match_worked_examples():
    values, weights = np.array([1, 2, np.nan, 4, 5, 6, 7, 8, 9.0]), np.array([1.0] * 8 + [3])
    paths = simple_paths(values, weights, 1, 2)
    assert paths["last value"][:, 1].tolist() == [1, 2, 2, 4, 5, 6, 7, 8, 9]
    assert paths["7-day mean"][-1] == pytest.approx([(2 + 4 + 5 + 6 + 7 + 8 + 3 * 9) / 9] * 2)
    assert paths["quickly smoothed level"][3, 0] == pytest.approx((1 / 4 + 2 / 2 + 4) / 1.75)
    cycle = simple_paths(np.resize([1.0, 5, 9], 10), np.ones(10), 3, 3)["smoothed daily cycle"]
    assert cycle[-1] == pytest.approx([5, 9, 1])


@pytest.mark.parametrize("season", [1, 6])
def test_no_method_s_forecast_changes_with_what_comes_after_its_origin(season):
    def paths(values):
        arma = Arma((3.0,) * season, 1, (0.4,), (0.3,)).paths(values, season)
        return np.stack(
            [arma, *simple_paths(values, np.ones(len(values)), season, season).values()]
        )

    values = busy_counts(np.random.default_rng(0), 80)
    values[20:24] = np.nan
    for known in (1, 7, 22, 50):
        assert paths(values)[:, :known] == pytest.approx(paths(values[:known]))


@pytest.mark.parametrize("values", [[], [1, 5] * 5, [7] * 200, [0] * 200, [np.nan] * 200])
def test_a_short_or_constant_series_has_not_enough_history(values):
    values = np.array(values, float)
    assert forecast_count(values, 6) is None
    assert forecast_share(values, np.full(len(values), 50.0), 6) is None


def test_shares_of_a_few_posts_are_no_history():
    assert forecast_share(np.arange(90.0) % 4, np.full(90, 4.0), 1) is None


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([np.nan, 0, 0, 1, 6, 40, 10**7]), min_size=12, max_size=130),
    st.lists(st.sampled_from([0, 0.01, 0.5, 1]), min_size=1),
    st.sampled_from([1, 2, 6]),
    st.integers(0, 100),
)
def test_shares_stay_within_0_and_1_and_counts_above_zero(counts, shares, season, first):
    counts = np.array(counts, float)
    parts = (counts * np.resize(shares, len(counts))).round()
    for found, least, most in (
        (forecast_count(counts, season, first), 1e-9, 1e13),
        (forecast_share(parts, counts, season, first), 0, 1),
    ):
        if found:
            order = [[least] * season, found.lows, found.values, found.highs, [most] * season]
            assert (np.diff(order, axis=0) >= 0).all()
            assert sum(found.methods.values()) == pytest.approx(1)


def test_intervals_of_counts_cover_about_80_percent_and_the_cycle_beats_seasonal_naive():
    covered, errors = [], []
    for seed in range(4):
        counts = busy_counts(np.random.default_rng(seed), 250)
        for now in range(90, 244, 2):
            found, actual = forecast_count(counts[:now], 6), counts[now : now + 6]
            covered.append((found.lows <= actual) & (actual <= found.highs))
            errors.append(np.abs([found.values - actual, counts[now - 6 : now] - actual]).mean(1))
    assert np.mean(covered, 0) == pytest.approx([0.8] * 6, abs=0.08)
    ours, naive = np.mean(errors, 0)
    assert ours < 0.85 * naive


def test_intervals_of_shares_cover_about_80_percent():
    covered = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        negative = rng.binomial(300, 0.3 + drift(rng, 130, 0.8, 0.02)).astype(float)
        for now in range(30, 130):
            found = forecast_share(negative[:now], np.full(now, 300.0), 1)
            covered.append(found.lows[0] <= negative[now] / 300 <= found.highs[0])
    assert np.mean(covered) == pytest.approx(0.8, abs=0.06)


def test_arma_is_used_where_it_does_best_and_left_out_where_it_cannot_help():
    rng = np.random.default_rng(3)
    swinging = forecast_count(np.exp(5 + drift(rng, 200, -0.85, 0.2)), 1)
    assert swinging.model.startswith("ARIMA")
    assert "ARIMA" not in forecast_count(rng.poisson(100, 200).astype(float), 1).model


def test_orders_are_chosen_once_a_fortnight():
    counts = busy_counts(np.random.default_rng(4), 3 * 84)
    fitted_arma.cache_clear()
    for now in range(84, 3 * 84):
        forecast_count(counts[:now], 6)
    assert fitted_arma.cache_info().misses == 2


def test_a_simple_forecast_stands_in_for_a_fit_that_fails(monkeypatch):
    def fail(*_, **__):
        raise np.linalg.LinAlgError

    monkeypatch.setattr("statsmodels.tsa.stattools.adfuller", fail)
    assert "ARIMA" not in forecast_count(busy_counts(np.random.default_rng(5), 200), 6).model
