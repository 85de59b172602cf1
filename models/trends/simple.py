"""Simple forecasts, which ARMA has to beat. Each uses only what came before its origin."""

import numpy as np

from models.compiled import compiled
from models.trends.arma import Values

_CYCLE_MEMORY = 0.9  # what is left of a day's weight in the cycle, a day later


def simple_paths(values: Values, weights: Values, season: int, horizon: int) -> dict[str, Values]:
    """Give each method's values × horizon. `season` is the number of values in a day."""
    known = np.where(np.isnan(values), 0, weights)
    filled, flat = np.nan_to_num(values), 1
    paths = {
        "last value": _smooth(filled, known, flat, 0.0, horizon),
        "7-day mean": _trailing_mean(filled, known, 7 * season, horizon),
        "smoothed level": _smooth(filled, known, flat, 0.75 ** (1 / np.sqrt(season)), horizon),
        "quickly smoothed level": _smooth(filled, known, flat, 0.5, horizon),
    }
    if season > 1:
        paths["smoothed daily cycle"] = _smooth(filled, known, season, 0.7 ** (1 / season), horizon)
        paths["quickly smoothed daily cycle"] = _smooth(filled, known, season, 0.5, horizon)
    return paths


def _trailing_mean(values: Values, weights: Values, length: int, horizon: int) -> Values:
    """Count back over known values, so that a gap does not empty the mean."""
    known = weights > 0
    sums, totals = (np.append(0, part[known].cumsum()) for part in (values * weights, weights))
    ends = known.cumsum()
    starts = (ends - length).clip(min=0)
    means = (sums[ends] - sums[starts]) / (totals[ends] - totals[starts]).clip(min=1e-12)
    return np.repeat(means[:, None], horizon, 1)


@compiled
def _smooth(values: Values, weights: Values, season: int, memory: float, horizon: int) -> Values:
    """Keep a weighted mean for each phase of the cycle, and one of what the cycle leaves."""
    sums, totals, cycle = np.zeros(season), np.zeros(season), np.zeros(season)
    level = level_weight = 0.0
    paths = np.empty((len(values), horizon))
    for origin in range(len(values)):
        phase, weight = origin % season, weights[origin]
        if weight > 0:
            # On a phase's first value, the cycle is all that is known, and leaves nothing.
            if season == 1 or totals[phase]:
                level_weight = memory * level_weight + weight
                level += (values[origin] - cycle[phase] - level) * weight / level_weight
            if season > 1:
                sums[phase] = _CYCLE_MEMORY * sums[phase] + weight * values[origin]
                totals[phase] = _CYCLE_MEMORY * totals[phase] + weight
                mean = sums.sum() / totals.sum()
                for at in range(season):
                    cycle[at] = sums[at] / totals[at] if totals[at] else mean
        for step in range(horizon):
            paths[origin, step] = level + cycle[(origin + 1 + step) % season]
    return paths
