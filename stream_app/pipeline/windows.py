"""Windows and days of event time, and the jobs that closing them calls for."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise
from typing import Literal, NamedTuple

from producers.lines import Mode
from stream_app.errors import ServiceError

HOUR = 3_600_000
DAY = 24 * HOUR
_LONGEST_GAP = 31 * DAY  # the empty windows of a longer one get no summaries

JobKind = Literal["topics", "window", "forecast", "day"]
Step = Literal["hour", "window", "day"]


def milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


def wall_time() -> int:
    return round(time.time() * 1000)


class Period(NamedTuple):
    """Epoch milliseconds, without `end` itself."""

    start: int
    end: int


ALWAYS = Period(0, 2**47)


class Job(NamedTuple):
    """Work on one period of one watch. It may see the posts numbered up to `cutoff`.

    A `partial` job is a draft of an open period, which the next job withdraws.
    """

    number: int
    kind: JobKind
    start: int
    end: int
    cutoff: int
    partial: bool
    mode: int = Mode.REPLAY
    """Whether its results are sent to channels."""

    @property
    def period(self) -> Period:
        return Period(self.start, self.end)


class Calendar:
    """Hours, windows and days on a zone's wall clock.

    >>> from zoneinfo import ZoneInfo
    >>> calendar = Calendar(ZoneInfo("Asia/Shanghai"), 4)
    >>> [calendar.local(time).hour for time in calendar.window(1_696_325_804_000)]
    [16, 20]
    """

    def __init__(self, zone: tzinfo, window_hours: int) -> None:
        self._zone, self._window_hours = zone, window_hours
        self.name = f"{window_hours}-hour windows in {zone}"
        offset = datetime.now(zone).utcoffset()
        self._phase = round(offset.total_seconds() * 1000) % HOUR if offset else 0

    def local(self, time: int) -> datetime:
        return datetime.fromtimestamp(time / 1000, self._zone)

    def hour(self, time: int) -> int:
        """Give the start of a time's hour, which in Delhi is half past UTC's."""
        return time - (time + self._phase) % HOUR

    def window(self, time: int) -> Period:
        return self._period(time, self._window_hours)

    def day(self, time: int) -> Period:
        return self._period(time, 24)

    def period(self, step: Step, time: int) -> Period:
        if step == "hour":
            return Period(start := self.hour(time), start + HOUR)
        return self.window(time) if step == "window" else self.day(time)

    def periods(self, step: Step, span: Period) -> list[Period]:
        """Give those that overlap a span."""
        found = [self.period(step, span.start)]
        while found[-1].end < span.end:
            found.append(self.period(step, found[-1].end))
        return found

    def per_day(self, step: Step) -> int:
        return {"hour": 24, "window": 24 // self._window_hours, "day": 1}[step]

    def number(self, step: Step, time: int) -> int:
        """Number a time's period, on a scale that has the same number to every day."""
        local, per_day = self.local(time), self.per_day(step)
        return local.toordinal() * per_day + local.hour * per_day // 24

    def _period(self, time: int, hours: int) -> Period:
        local = self.local(time)
        hour = local.hour - local.hour % hours
        start = local.replace(hour=hour, minute=0, second=0, microsecond=0, fold=0)
        return Period(milliseconds(start), milliseconds(start + timedelta(hours=hours)))


@dataclass
class Windows:
    """A watch's progress: every window before `closed` has had its job."""

    closed: int = 0
    pending: set[int] = field(default_factory=set)
    """The hours with posts that no final job has seen. Those before `closed` came late."""
    drafted: int = 0
    """The cut-off of the latest drafts."""
    jobs: int = 0
    latest: int = 0
    """The time of the post that came last."""
    calendar: str = ""
    audible: dict[int, Mode] = field(default_factory=dict)
    """The open day's hours that have posts which are no mere replay."""

    def keep_to(self, calendar: Calendar, watch: str) -> None:
        """Refuse other windows than the first, which would overlap them and count posts twice."""
        self.calendar = self.calendar or calendar.name
        if self.calendar != calendar.name:
            raise ServiceError(
                f"The watch `{watch}` has {self.calendar}; "
                "set `window_hours` and `timezone` to match, or use a new store."
            )

    def close(self, calendar: Calendar, time: int, cutoff: int) -> list[Job]:
        """Close the windows that end by `time`, and revise those that have gained late posts."""
        boundary = max(self.closed, calendar.window(time).start)
        due = {hour for hour in self.pending if hour < boundary}
        windows = set(map(calendar.window, due))
        marks = {w.end for w in windows if w.end > self.closed} | {self.closed, boundary}
        for start, end in pairwise(sorted(marks - {0})):
            while 0 < end - start <= _LONGEST_GAP:
                windows.add(window := calendar.window(start))
                start = window.end
        days = {calendar.day(window.start) for window in windows} | self._open_day(calendar)
        fresh = {window for window in windows if window.end > self.closed}
        self.pending -= due
        jobs = self._jobs(windows, (day for day in days if day.end <= boundary), cutoff, fresh)
        jobs = [job._replace(mode=self._mode(job)) for job in jobs]
        self.closed, today = boundary, calendar.day(boundary).start
        self.audible = {hour: mode for hour, mode in self.audible.items() if hour >= today}
        self.drafted = 0 if jobs else self.drafted
        return jobs

    def _mode(self, job: Job) -> int:
        """Go by the period's own posts, whatever closes it. A revision is never sent."""
        modes = (mode for hour, mode in self.audible.items() if job.start <= hour < job.end)
        return int(max(modes, default=Mode.REPLAY) if job.end > self.closed else Mode.REPLAY)

    def draft(self, calendar: Calendar, cutoff: int) -> list[Job]:
        """Draft the open windows that have posts, and their days, unless nothing has changed."""
        if self.drafted == cutoff:
            return []
        self.drafted = cutoff
        windows = {calendar.window(hour) for hour in self.pending if hour >= self.closed}
        days = {calendar.day(window.start) for window in windows} | self._open_day(calendar)
        return self._jobs(windows, days, cutoff, None)

    def _open_day(self, calendar: Calendar) -> set[Period]:
        """Give the day that has some closed windows but not all, if there is one."""
        day = calendar.day(self.closed)
        return {day} if self.closed and day.start < self.closed else set()

    def _jobs(
        self,
        windows: Collection[Period],
        days: Iterable[Period],
        cutoff: int,
        closing: Iterable[Period] | None,
    ) -> list[Job]:
        """A forecast is made once, when its window closes. With no `closing`, these are drafts."""
        kinds: tuple[JobKind, ...] = ("topics", "window", "forecast", "day")
        periods, partial = (windows, windows, closing or (), days), closing is None
        work = [(kind, period) for kind, own in zip(kinds, periods, strict=True) for period in own]
        work.sort(key=lambda item: (item[1].end, kinds.index(item[0])))
        first, self.jobs = self.jobs + 1, self.jobs + len(work)
        return [
            Job(n, kind, *period, cutoff, partial) for n, (kind, period) in enumerate(work, first)
        ]
