"""Simulated processes, against their true coefficients and against statsmodels."""

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma2ma

from models.trends.arma import Arma, fit_arma

PROCESSES = [
    ((0.7,), 0, ()),
    ((0.5, -0.4), 0, ()),
    ((), 0, (0.6,)),
    ((0.6,), 0, (0.4,)),
    ((0.5,), 1, ()),
    ((), 1, (-0.5,)),
]


def simulate(ar, differences, ma, length, seed):
    values = lfilter([1, *ma], [1, *-np.array(ar)], np.random.default_rng(seed).normal(size=length))
    return values.cumsum() if differences else values


def response(ar, ma):
    """Give a shock's effects, which orders that cancel each other leave as they are."""
    return arma2ma(np.r_[1, -np.array(ar)], np.r_[1, ma], 8)


@pytest.mark.parametrize(("ar", "differences", "ma"), PROCESSES)
def test_a_simulated_process_is_recovered(ar, differences, ma):
    fits = [fit_arma(50 + simulate(ar, differences, ma, 1500, seed)) for seed in range(5)]
    # The ADF test errs one time in twenty, and AIC takes too high an order more often than that.
    right = [fit for fit in fits if fit.differences == differences]
    assert len(right) >= 4
    assert sum((len(fit.ar), len(fit.ma)) == (len(ar), len(ma)) for fit in right) >= 2
    for fit in right:
        assert response(fit.ar, fit.ma) == pytest.approx(response(ar, ma), abs=0.1)


@pytest.mark.parametrize(("ar", "differences", "ma"), PROCESSES)
def test_forecasts_agree_with_statsmodels_from_any_origin(ar, differences, ma):
    values = simulate(ar, differences, ma, 120, 1)
    paths = Arma((7.0,), differences, ar, ma).paths(values + 7, 6)
    for origin in (60, 119):
        peer = ARIMA(values[: origin + 1], order=(len(ar), differences, len(ma)), trend="n")
        assert paths[origin] == pytest.approx(7 + peer.filter([*ar, *ma, 1]).forecast(6), abs=1e-6)


def test_a_missing_value_is_taken_to_be_its_forecast():
    paths = Arma((0.0,), 0, (0.5,), ()).paths(np.array([8, np.nan, np.nan]), 2)
    assert paths.tolist() == [[4, 2], [2, 1], [1, 0.5]]


def test_the_daily_cycle_is_taken_out_and_put_back_in_phase():
    cycle = np.array([0.0, 5, 20, 10])
    values = np.resize(cycle, 802) + simulate((0.6,), 0, (), 802, 2)
    values[101:110] = np.nan
    fit = fit_arma(values, season=4)
    assert fit.cycle == pytest.approx(cycle, abs=0.3)
    assert fit.paths(values, 8)[-1, 4:] == pytest.approx([20, 10, 0, 5], abs=0.6)


def test_white_noise_has_nothing_to_model():
    fits = [fit_arma(simulate((), 0, (), 200, seed)) for seed in range(40)]
    assert fits.count(None) >= 35  # the test's level is 5%


@pytest.mark.parametrize("values", [[], np.arange(27) % 5, [3] * 90, [np.nan] * 90])
def test_a_short_constant_or_missing_series_has_no_model(values):
    assert fit_arma(np.array(values, float)) is None
