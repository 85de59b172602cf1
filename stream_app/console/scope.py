"""What a view works with: one view of the store, one watch, one period and one language."""

import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from datetime import datetime

from models.events.description import Description
from stream_app.console.asking import HOURS, Asked, Asking, Preset
from stream_app.console.problems import Problem
from stream_app.console.sharing import Memo
from stream_app.console.words import Language, say
from stream_app.pipeline.windows import DAY, HOUR, Calendar, Period, Step, milliseconds
from stream_app.settings import Settings
from stream_app.store.outbox import Transaction
from stream_app.store.overview import Overview
from stream_app.store.queries import Queries
from stream_app.store.titles import Titles

__all__ = ["Asked", "Asking", "Scope", "period_of"]


_YEARS = range(1971, 2200)
_LONGEST_DAYS = 36_525


@dataclass(frozen=True)
class Scope:
    """`now` is the data's time. `watch_id` is 0 until the watch has been stored."""

    connection: Transaction
    settings: Settings
    calendar: Calendar
    language: Language
    watches: tuple[str, ...]
    watch: str
    watch_id: int
    sequence: int
    """The number of posts that the watch has stored."""
    now: int
    period: Period
    preset: Preset | None
    """What `period` was made from, unless its ends were given."""
    chosen: bool
    """Whether the reader gave a period."""
    shared: Memo
    edition: Hashable
    """It changes when all that is shared may be wrong."""

    @property
    def queries(self) -> Queries:
        return Queries(self.connection)

    @property
    def overview(self) -> Overview:
        return Overview(self.connection, self.watch_id)

    @property
    def step(self) -> Step:
        return step_for(self.period)

    def time(self, stamp: int) -> datetime:
        return self.calendar.local(stamp)

    def t(self, key: str, /, **values: object) -> str:
        return say(self.language, key, **values)

    def memo[T](self, key: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        """Share a value between viewers, until `version` or a correction replaces it."""
        return self.shared.get((self.watch_id, key), compute, (self.edition, version))

    def number(self, event_id: str) -> int:
        """Give the number in one of this watch's event ids."""
        if found := re.fullmatch(rf"{re.escape(self.watch)}-([0-9]{{1,18}})", event_id):
            return int(found[1])
        raise Problem(404, "shell.no_event", id=event_id)

    def titles(self, roots: Collection[int]) -> dict[int, Description]:
        """Describe events. A description is kept until its event has grown by about a quarter."""
        titles = Titles(self.connection, self.watch_id)
        sizes = self.memo(("sizes", *roots), lambda: self.overview.sizes(roots), self.sequence)

        def described(root: int) -> Description:
            return self.memo(("title", root), lambda: titles.describe(root)[0], growth(sizes[root]))

        return {root: described(root) for root in roots}


def growth(posts: int) -> int:
    """Round a size down to its three leading bits."""
    spare = max(posts.bit_length() - 3, 0)
    return posts >> spare << spare


def step_for(period: Period) -> Step:
    """Choose columns that are neither few nor hair-thin."""
    length = period.end - period.start
    return "hour" if length <= 4 * DAY else "window" if length <= 16 * DAY else "day"


def period_of(
    asked: Asked, preset: Preset, now: int, settings: Settings, first: Callable[[], int]
) -> Period:
    """Work out the period. `first` gives the time of the watch's first post."""
    calendar = settings.calendar()
    start, end = (moment and _stamp(moment, settings) for moment in (asked.start, asked.end))
    end = end or calendar.hour(max(now, start or 0)) + HOUR
    if not start:
        start = end - HOURS[preset] * HOUR if preset in HOURS else calendar.hour(first())
        start = max(min(start, end - HOUR), end - _LONGEST_DAYS * DAY, 0)
    if start >= end:
        raise Problem(400, "shell.backwards")
    if end - start > _LONGEST_DAYS * DAY:
        raise Problem(400, "shell.too_long")
    if asked.hourly:
        return Period(calendar.hour(start), calendar.hour(end - 1) + HOUR)
    return Period(start, end)


def _stamp(moment: datetime, settings: Settings) -> int:
    if moment.year not in _YEARS:
        raise Problem(400, "shell.bad_year", first=_YEARS[0], last=_YEARS[-1])
    return milliseconds(moment.replace(tzinfo=moment.tzinfo or settings.timezone))
