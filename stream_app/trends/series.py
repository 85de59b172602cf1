"""Counts and sentiment over time, from hourly sums."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import nan
from typing import Self

import numpy as np
from numpy.typing import NDArray

from models.trends.gaps import feed_gaps
from stream_app.pipeline.windows import HOUR, Calendar, Period, Step
from stream_app.store.schema import MEASURES, VOICES

VOLUME, NEGATIVE_SHARE = "volume", "negative_share"

_LEAST_COVERAGE = 0.5

Hours = Iterable[Sequence[int]]
"""Rows of an hour's start, then `MEASURES`, or only the first few of them."""


@dataclass(frozen=True)
class Series:
    """Each of `MEASURES` for each period. NaN is missing: the feed had a gap all that while."""

    sums: NDArray[np.float64]

    def __getitem__(self, measure: str) -> NDArray[np.float64]:
        return self.sums[:, MEASURES.index(measure)]

    @property
    def scored(self) -> NDArray[np.float64]:
        return self["negative"] + self["neutral"] + self["positive"]

    @property
    def negative_share(self) -> NDArray[np.float64]:
        return ratio(self["negative"], self.scored)

    @property
    def own_negative_share(self) -> NDArray[np.float64]:
        scored = self["own_negative"] + self["own_neutral"] + self["own_positive"]
        return ratio(self["own_negative"], scored)

    def by_voice(self) -> list[NDArray[np.float64]]:
        """Give each of `VOICES`, missing where some posts were stored without a voice."""
        counts = [self[voice] for voice in VOICES]
        whole = np.sum(counts, 0) == self["posts"]
        return [np.where(whole, count, np.nan) for count in counts]

    def mean_scores(self) -> list[NDArray[np.float64]]:
        """Give the mean score of all scored posts, of the negative ones, and of the positive."""
        sums = "score_sum", "negative_score_sum", "positive_score_sum"
        counts = self.scored, self["negative"], self["positive"]
        return [ratio(self[name], count) / 1000 for name, count in zip(sums, counts, strict=True)]


@dataclass(frozen=True)
class Timeline:
    """A watch's periods, and the share of each one's hours in which its feed was running."""

    periods: list[Period]
    coverage: NDArray[np.float64]
    whole: Series

    @property
    def unbroken(self) -> NDArray[np.bool_]:
        """Whether the feed ran for enough of each period to make its volume a true one."""
        return self.coverage >= _LEAST_COVERAGE

    @classmethod
    def of(cls, hours: Hours, calendar: Calendar, step: Step, until: int | None = None) -> Self:
        """Cover the whole watch's `hours`, and go on to `until` if it is given."""
        table = _table(hours)
        if not len(table):
            return cls([], np.zeros(0), Series(np.zeros((0, len(MEASURES)))))
        end = max(until or 0, int(table[:, 0].max()) + HOUR)
        periods = calendar.periods(step, Period(int(table[:, 0].min()), end))
        starts, first = np.array([period.start for period in periods]), periods[0].start
        posts = np.bincount((table[:, 0] - first) // HOUR, table[:, 1], -((first - end) // HOUR))
        owners = np.searchsorted(starts, first + HOUR * np.arange(len(posts)), "right") - 1
        running = np.bincount(owners, ~feed_gaps(posts.astype(np.float64)), len(periods))
        coverage = running / [-((start - end) // HOUR) for start, end in periods]
        return cls(periods, coverage, _series(table, starts, periods[-1].end, coverage))

    def series(self, hours: Hours) -> Series:
        """Sum a subject's hours. Where the feed ran and it had no post, it has zero."""
        end = self.periods[-1].end if self.periods else 0
        return _series(_table(hours), np.array(self._starts, np.int64), end, self.coverage)

    def life(self, hours: Hours) -> Iterator[tuple[int, Sequence[float]]]:
        """Give the place and sums of each period from a subject's first post to its last.

        `hours` are in order. Most events have one row, on which NumPy's overhead would be all.
        """
        last = None
        for at, rows in groupby(hours, lambda row: bisect(self._starts, row[0]) - 1):
            for silent in range(at if last is None else last + 1, at):
                yield silent, [0 if self.coverage[silent] else nan] * len(MEASURES)
            yield at, [*map(sum, zip(*rows, strict=True))][1:]
            last = at

    @cached_property
    def _starts(self) -> list[int]:
        return [period.start for period in self.periods]


def ratio(parts: NDArray[np.float64], wholes: NDArray[np.float64]) -> NDArray[np.float64]:
    return parts / np.where(wholes > 0, wholes, np.nan)


def _table(hours: Hours) -> NDArray[np.int64]:
    rows = list(map(tuple, hours))
    return np.array(rows, np.int64) if rows else np.zeros((0, 2), np.int64)


def _series(
    table: NDArray[np.int64], starts: NDArray[np.int64], end: int, coverage: NDArray[np.float64]
) -> Series:
    places = np.searchsorted(starts, table[:, 0], "right") - 1
    inside, sums = (places >= 0) & (table[:, 0] < end), np.zeros((len(starts), len(MEASURES)))
    for measure, column in enumerate(table[inside, 1:].T):
        sums[:, measure] = np.bincount(places[inside], column, len(starts))
    sums[coverage == 0] = np.nan
    return Series(sums)
