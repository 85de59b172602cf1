"""An event's life-cycle stage, after the KTF-BTM paper's phases."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

Stage = Literal["emergence", "diffusion", "decline", "resurgence"]

_HOUR = 3_600_000
_ESTABLISHED = 10  # posts
_LONGEST_SPAN = 24


def stage(hours: Mapping[int, int], now: int) -> Stage:
    """Judge an event by its posts in each hour. Times are epoch milliseconds.

    Posts are summed over a span of a third of the event's age, so that one quiet night does not
    end a story. Under half its peak, an event is in decline; back above that after a
    trough, it is in resurgence.

    >>> posts = [4, 30, 60, 20, 5, 2, 1, 0, 1, 2, 50, 40]
    >>> hours = {at * _HOUR: count for at, count in enumerate(posts)}
    >>> [stage(hours, age * _HOUR) for age in (1, 3, 7, 12)]
    ['emergence', 'diffusion', 'decline', 'resurgence']
    """
    past = {hour: posts for hour, posts in hours.items() if hour < now}
    if not past:
        return "emergence"
    first = min(past)
    age, begun = divmod(now - first, _HOUR)
    span = min(1 + age // 3, _LONGEST_SPAN)
    if now - max(past) > (span + 2) * _HOUR:
        return "decline"
    if age < 2 or sum(past.values()) < _ESTABLISHED:
        return "emergence"
    counts = np.bincount([(hour - first) // _HOUR for hour in past], list(past.values()), age + 1)
    sums = np.convolve(counts, np.ones(span))[: age + 1]
    level = max(sums[-2:]) if begun else sums[-2]  # an hour that has only begun is no lull
    if 2 * level < sums.max():
        return "decline"
    troughs = sums[:age]
    peaks = np.maximum.accumulate(troughs)
    both = np.minimum(peaks, level)
    fell = (3 * troughs <= both) & (both >= 2 * _ESTABLISHED)
    return "resurgence" if fell[-3 * span :].any() else "diffusion"
