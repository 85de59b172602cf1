"""Drop the text of posts once it has been stored for `retention_days`.

The clock is the wall's, and it starts when a post is stored. So no time stamp can hasten anything,
and an old file is kept as long as a live feed.
"""

import time
from collections.abc import Callable, Sequence

from stream_app.pipeline.windows import DAY, Period
from stream_app.settings import Settings
from stream_app.store.bulk import StoredRow
from stream_app.store.database import Store
from stream_app.store.queries import Queries
from stream_app.store.retention import Leftovers, Lot, Lots
from stream_app.store.titles import Titles

_ROWS = 500  # in one transaction


class Retention:
    """Any number may work on one store, and any may be killed: each step is one transaction."""

    def __init__(
        self, store: Store, settings: Settings, clock: Callable[[], float] = time.time
    ) -> None:
        self._store, self._calendar, self._clock = store, settings.calendar(), clock
        self._days = settings.retention_days
        self._titled: set[int] = set()
        """The events that have been seen to, in the lot that `_expected` gives."""
        self._expected: Lot | None = None

    def step(self) -> bool:
        """Drop a little of what is due, and say whether there was any."""
        if self._days is None:
            return False
        now = round(self._clock() * 1000)
        limit = now - self._days * DAY
        return self._drop_posts(limit) or self._drop_leftovers(limit, now)

    def _drop_posts(self, limit: int) -> bool:
        with self._store.read() as connection:
            lots = Lots(connection)
            lot = next((lot for lot in lots.stored_before(limit) if self._is_idle(lots, lot)), None)
            if lot is None:
                return False
            members = lots.members(lot, _ROWS)
            events = self._untitled(Queries(connection), lot, members)
            titles = [*filter(None, map(Titles(connection, lot.watch).to_save, sorted(events)))]
        with self._store.write() as connection:
            lots = Lots(connection)
            lots.lock()
            if not (lots.stands(lot) and self._is_idle(lots, lot)):
                return True
            if not members:
                lots.finish(lot)
                return True
            Titles(connection, lot.watch).save(titles)
            lots.release(lot, [member.post for member in members])
        self._titled |= events
        self._expected = lot._replace(after=members[-1].post)
        return True

    def _is_idle(self, lots: Lots, lot: Lot) -> bool:
        """A day's jobs read the day before it too, so the next day must be done as well."""
        day = self._calendar.day
        needed = Period(day(lot.start).start, day(day(lot.end - 1).end).end)
        return lots.is_settled(lot.watch, needed)

    def _untitled(self, queries: Queries, lot: Lot, members: Sequence[StoredRow]) -> set[int]:
        """A large event runs through many steps, and is described in the first alone."""
        if lot != self._expected:
            self._titled.clear()
        roots = queries.roots(lot.watch, {member.event for member in members if member.event})
        return set(roots.values()) - self._titled

    def _drop_leftovers(self, limit: int, now: int) -> bool:
        with self._store.read() as connection:
            leftovers = Leftovers(connection)
            rejects, messages = leftovers.rejects(limit, _ROWS), leftovers.messages(limit, _ROWS)
        if rejects or messages:
            with self._store.write() as connection:
                leftovers = Leftovers(connection)
                leftovers.age_rejects(rejects, limit, now)
                leftovers.delete_messages(messages, limit)
        return bool(rejects or messages)
