"""Forecast a count or a share, by whichever methods have done best on its own past."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from models.trends.arma import Arma, Values, fit_arma
from models.trends.simple import simple_paths

COVERAGE = 0.8
LEAST_COUNT = 0.01
LEAST_SCORED = 5
"""A share of fewer posts than this is not taken as a value."""

_LEAST_VALUES = 12
_RECENT = 40  # values over which methods are ranked and intervals are drawn
_SHARPNESS = 6  # a method with 12% more error than another gets half its weight
_LEAST_WEIGHT = 0.5  # of the best method's
_REFIT_DAYS = 14
_HALF_WEIGHT = 30  # posts


@dataclass(frozen=True)
class Forecast:
    """The next day, step by step. `methods` gives each method's weight in it, heaviest first."""

    values: Values
    lows: Values
    highs: Values
    methods: dict[str, float]

    @property
    def model(self) -> str:
        if len(self.methods) == 1:
            return next(iter(self.methods))
        return " + ".join(f"{weight:.0%} {name}" for name, weight in self.methods.items())


def forecast_count(counts: Values, season: int, first: int = 0) -> Forecast | None:
    """Work on logarithms, so the forecast is a median. None means not enough history.

    `season` is the number of values in a day. `first` numbers the first value on any fixed scale,
    so that ARMA's orders are chosen on the same dates however the series is cut.

    >>> found = forecast_count(np.tile([10.0, 40, 90], 9) + np.arange(27) % 2, season=3)
    >>> found.values.round(-1).tolist()
    [10.0, 40.0, 90.0]
    """
    weights = np.ones(len(counts))
    return _forecast(
        np.log1p(counts),
        weights,
        season,
        first,
        lambda logs: np.expm1(logs).clip(LEAST_COUNT, 1e12),
    )


def forecast_share(parts: Values, wholes: Values, season: int, first: int = 0) -> Forecast | None:
    """As `forecast_count`. A share of few posts counts for less."""
    shares = np.where(wholes >= LEAST_SCORED, parts / np.maximum(wholes, 1), np.nan)
    weights = wholes / (wholes + _HALF_WEIGHT)
    return _forecast(shares, weights, season, first, lambda values: values.clip(0, 1))


def _forecast(
    values: Values, weights: Values, season: int, first: int, restore: Callable[[Values], Values]
) -> Forecast | None:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < max(_LEAST_VALUES, 2 * season) or not np.ptp(values[known]):
        return None
    values, weights, first = values[known[0] :], weights[known[0] :], first + int(known[0])
    paths = simple_paths(values, weights, season, season)
    anchor = len(values) - (first + len(values)) % (_REFIT_DAYS * season)
    arma = fitted_arma(values[: max(anchor, 0)].tobytes(), season)
    handicaps = np.ones((len(paths) + bool(arma), len(values), 1))
    if arma:  # it has seen the values before the anchor, so those errors flatter it
        paths[arma.name] = arma.paths(values, season)
        handicaps[-1, :anchor] += (len(arma.ar) + len(arma.ma) + season) / anchor
    stacked = np.stack([*paths.values()])
    ahead = np.arange(1, len(values) + 1)[:, None] + np.arange(season)
    targets = np.append(values, np.full(season, np.nan))[ahead]
    shares = _weigh(np.abs(stacked - targets) * handicaps, ahead, values)
    blend = (stacked * shares[:, :, None]).sum(0)
    margins = _margins(np.abs(blend - targets))
    methods = sorted(zip(paths, shares[:, -1].tolist(), strict=True), key=lambda pair: -pair[1])
    middle, low, high = (restore(blend[-1] + side * margins) for side in (0, -1, 1))
    return Forecast(middle, low, high, {name: weight for name, weight in methods if weight})


@lru_cache(maxsize=1024)
def fitted_arma(values: bytes, season: int) -> Arma | None:
    """The values up to an anchor seldom change, so a fit is seldom made."""
    return fit_arma(np.frombuffer(values), season)


def _weigh(errors: Values, ahead: np.ndarray, values: Values) -> Values:
    """Give methods × origins, from the errors that were known at each origin."""
    errors, known = np.nan_to_num(errors), ~np.isnan(values)
    due = np.stack([np.bincount(ahead.ravel(), own.ravel())[: len(values)] for own in errors])
    sums = np.hstack([np.zeros((len(errors), 1)), due[:, known].cumsum(1)])
    ends = known.cumsum()
    recent = sums[:, ends] - sums[:, (ends - max(_RECENT, 7 * ahead.shape[1])).clip(min=0)]
    recent = recent.clip(min=1e-9)
    weights = (recent.min(0) / recent) ** _SHARPNESS
    weights *= weights >= _LEAST_WEIGHT
    return np.asarray(weights / weights.sum(0))


def _margins(errors: Values) -> Values:
    """Give, for each step, the error that `COVERAGE` of the blend's recent forecasts stayed within.

    The rank is the conformal one, which allows for there being few errors.
    """
    margins = np.zeros(errors.shape[1])
    for step, column in enumerate(errors.T):
        recent = np.sort(column[~np.isnan(column)][-_RECENT:])
        if len(recent):
            margins[step] = recent[min(ceil((len(recent) + 1) * COVERAGE), len(recent)) - 1]
    return np.where(margins > 0, margins, margins.max())
