"""Tell a feed that has stopped from one that is merely quiet."""

import numpy as np
from numpy.typing import NDArray

_UNLIKELY = 12
"""Expected posts. Counts are so over-dispersed that quiet spells which expect fewer are common."""


def feed_gaps(posts: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Mark the hours before the first post, and each silence that the usual rate rules out.

    The usual rate is that hour of the day's, over the days that have posts.

    >>> day = [0, 0, 0, 0, 0, 1] + [9] * 18
    >>> posts = np.array([5, *day[1:], *day, *day[:10], 0, 0, 0, *day[13:]], float)
    >>> np.flatnonzero(feed_gaps(posts)).tolist()
    [58, 59, 60]
    """
    days = np.append(posts, np.full(-len(posts) % 24, np.nan)).reshape(-1, 24)
    active = days[np.nansum(days, 1) > 0]
    # One burst must not make every quiet hour after it a gap.
    ceiling = np.quantile(posts[posts > 0], 0.75) if len(active) else 0
    usual = np.nansum(active.clip(max=ceiling), 0) / (~np.isnan(active)).sum(0).clip(min=1)
    silent, runs = posts == 0, (posts > 0).cumsum()
    expected = np.bincount(runs, np.resize(usual, len(posts)) * silent)
    return np.asarray(silent & ((expected[runs] >= _UNLIKELY) | (runs == 0)))
