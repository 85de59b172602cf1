"""ARMA, by the procedure of "Analysis of public opinion evolution of COVID-19 based on LDA-ARMA
hybrid model"."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from models.compiled import compiled

Values = NDArray[np.float64]
"""Evenly spaced, with NaN where one is missing."""

LEAST_VALUES = 28
_MOST_ORDER = _MOST_DIFFERENCES = 2
_LEVEL = 0.05


@dataclass(frozen=True)
class Arma:
    """`ar` and `ma` are η and μ of equation 8, on the differences of a series less its `cycle`."""

    cycle: tuple[float, ...]
    """The mean at each phase, starting from the series' first value."""
    differences: int
    ar: tuple[float, ...]
    ma: tuple[float, ...]

    @property
    def name(self) -> str:
        return f"ARIMA({len(self.ar)},{self.differences},{len(self.ma)})"

    def paths(self, values: Values, horizon: int) -> Values:
        """Give values × horizon: the forecasts that could be made on seeing each value."""
        polynomial = np.array([1, *(-coefficient for coefficient in self.ar)], np.float64)
        for _ in range(self.differences):
            polynomial = np.convolve(polynomial, [1.0, -1.0])
        cycle = np.resize(self.cycle, len(values) + horizon)
        ahead = cycle[np.arange(1, len(values) + 1)[:, None] + np.arange(horizon)]
        left, ma = np.nan_to_num(values - cycle[: len(values)]), np.array(self.ma, np.float64)
        return np.asarray(ahead + _filter(left, ~np.isnan(values), -polynomial[1:], ma, horizon))


def fit_arma(values: Values, season: int = 1) -> Arma | None:
    """Remove the cycle, difference until the ADF test passes, and choose (p, q) by AIC.

    None means that there is nothing to model (too few values, or white noise), or that no fit
    was stable. Missing values are closed up.
    """
    known = ~np.isnan(values)
    if known.sum() < LEAST_VALUES:
        return None
    cycle = _cycle(values[known], np.flatnonzero(known) % season, season)
    series = (values - np.resize(cycle, len(values)))[known]
    with warnings.catch_warnings(action="ignore"):
        try:
            return _select(series, tuple(cycle.tolist()))
        except ValueError, np.linalg.LinAlgError:  # such as a constant series
            return None


def _cycle(values: Values, phases: NDArray[np.intp], season: int) -> Values:
    """Give each phase's mean, drawn towards the whole mean as far as it could be chance."""
    mean, counts = values.mean(), np.bincount(phases, minlength=season).clip(min=1)
    offsets = np.bincount(phases, values - mean, season) / counts
    between = (counts * offsets**2).sum() / max(season - 1, 1)
    within = (values - mean - offsets[phases]).var()
    return np.asarray(mean + offsets * max(0, 1 - within / max(between, 1e-12)))


def _select(series: Values, cycle: tuple[float, ...]) -> Arma | None:
    from statsmodels.stats.diagnostic import acorr_ljungbox
    from statsmodels.tsa.stattools import adfuller

    differences = 0
    while differences < _MOST_DIFFERENCES and adfuller(series, 2, autolag="AIC")[1] > _LEVEL:
        series, differences = np.diff(series), differences + 1
    if acorr_ljungbox(series, [min(10, len(series) // 5)])["lb_pvalue"].iloc[0] > _LEVEL:
        return None
    orders = product(range(_MOST_ORDER + 1), repeat=2)
    fits = [fit for p, q in orders if p + q and (fit := _estimate(series, p, q))]
    return Arma(cycle, differences, *min(fits)[1:]) if fits else None


def _estimate(
    series: Values, p: int, q: int
) -> tuple[float, tuple[float, ...], tuple[float, ...]] | None:
    """Give the AIC and the coefficients, by least squares as in the paper's third step."""
    from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen
    from statsmodels.tsa.innovations.arma_innovations import arma_innovations

    try:
        long_order = max(2 * max(p, q), min(len(series) // 5, int(np.log(len(series)) ** 2)))
        found, _ = hannan_rissanen(
            series, p, q, demean=False, initial_ar_order=long_order, unbiased=False
        )
        if not (found.is_stationary and found.is_invertible):
            return None
        errors, variances = arma_innovations(series, found.ar_params, found.ma_params)
    except ValueError, np.linalg.LinAlgError:
        return None
    deviance = len(series) * np.log(np.mean(errors**2 / variances)) + np.log(variances).sum()
    return deviance + 2 * (p + q), tuple(found.ar_params.tolist()), tuple(found.ma_params.tolist())


@compiled
def _filter(
    values: Values, known: NDArray[np.bool_], ar: Values, ma: Values, horizon: int
) -> Values:
    """Apply equation 9 from every origin. A missing value is taken to be its forecast."""
    lags = max(len(ar), len(ma))
    levels, shocks = np.zeros(lags + len(values) + horizon), np.zeros(lags + len(values) + horizon)
    paths = np.empty((len(values), horizon))
    for origin in range(len(values)):
        now = lags + origin
        if known[origin]:
            shocks[now], levels[now] = values[origin] - levels[now], values[origin]
        for step in range(1, horizon + 1):
            expected = 0.0
            for lag in range(len(ar)):
                expected += ar[lag] * levels[now + step - 1 - lag]
            for lag in range(len(ma)):
                expected += ma[lag] * shocks[now + step - 1 - lag]
            levels[now + step] = paths[origin, step - 1] = expected
    return paths
