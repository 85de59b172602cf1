"""Find the text that is due to go, and drop it and its copies."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, and_, delete, func, or_, select, update

from stream_app.jobs.summary import Summary
from stream_app.pipeline.windows import ALWAYS, DAY, Period, milliseconds
from stream_app.reading.records import Quote
from stream_app.store.alerts import Alerts
from stream_app.store.bulk import VALUES, StoredRow, matching, parameter, upsert
from stream_app.store.ledger import Ledger
from stream_app.store.schema import (
    DROPPED,
    HAS_TEXT,
    alerts,
    facts,
    jobs,
    labels,
    lots,
    memberships,
    outbox,
    posts,
    rejects,
    standing_alerts,
    summaries,
    watches,
)
from stream_app.store.search_index import forget_posts

_CITED_WITHIN = 2 * DAY  # of an alert's life
_UNTIL = facts.c.name == "dropped_until"


class Lot(NamedTuple):
    """A row of `lots`."""

    watch: int
    start: int
    stored: int
    end: int
    first: int
    last: int
    after: bytes


def dropped_until(connection: Connection) -> int | None:
    """Give the time of the latest post whose text has been dropped."""
    value = connection.scalar(select(facts.c.value).where(_UNTIL))
    return None if value is None else int(value)


class Lots:
    """Works through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def lock(self) -> None:
        """Keep trackers and other droppers out. It locks in the trackers' order."""
        for name in sorted(self._connection.scalars(select(watches.c.name))):
            Ledger(self._connection).lock_watch(name)

    def stored_before(self, time: int) -> list[Lot]:
        query = select(lots).where(lots.c.stored + DAY <= time).order_by(lots.c.start, lots.c.watch)
        return [Lot._make(row) for row in self._connection.execute(query)]

    def stands(self, lot: Lot) -> bool:
        """Say whether no other process has worked on a lot since it was read."""
        return self._connection.execute(select(lots).where(_row(lot))).first() == lot

    def is_settled(self, watch: int, period: Period) -> bool:
        """Say whether a period's windows are closed, and have had all their jobs."""
        windows = Ledger(self._connection).windows(watch)
        if windows.closed < period.end or any(
            period.start <= hour < period.end for hour in windows.pending
        ):
            return False
        queued = jobs.c.watch == watch, jobs.c.start < period.end, jobs.c.end > period.start
        return self._connection.scalar(select(jobs.c.number).where(*queued).limit(1)) is None

    def members(self, lot: Lot, most: int) -> Sequence[StoredRow]:
        """Give the `post` and `event` of a lot's next posts."""
        low, key = max(lot.after, max(lot.start, 0).to_bytes(6)), memberships.c.post
        query = (
            select(key, memberships.c.event)
            .where(memberships.c.watch == lot.watch, key > low, key < lot.end.to_bytes(6))
            # The sum keeps the planner from walking the whole watch by sequence number.
            .where((memberships.c.sequence + 0).between(lot.first, lot.last))
        )
        return self._connection.execute(query.order_by(key).limit(most)).all()

    def release(self, lot: Lot, keys: Sequence[bytes]) -> None:
        """Let go of a lot's next posts, and drop the text of those that no other watch holds."""
        self._connection.execute(update(lots).where(_row(lot)).values(after=keys[-1]))
        unsampled = update(labels).where(labels.c.watch == lot.watch, labels.c.post.in_(keys))
        self._connection.execute(unsampled.where(labels.c.sampled).values(sampled=False))
        held = self._held(lot, keys)
        self._drop([key for key in keys if key not in held])

    def finish(self, lot: Lot) -> None:
        """Take dropped posts out of every watch's summaries and alerts, and forget the lot."""
        self._unquote_summaries(Period(lot.start, lot.end))
        self._unquote_alerts(Period(lot.start - _CITED_WITHIN, lot.end + _CITED_WITHIN))
        self._connection.execute(delete(lots).where(_row(lot)))

    def _held(self, lot: Lot, keys: Sequence[bytes]) -> set[bytes]:
        overlapping = lots.c.watch != lot.watch, lots.c.start < lot.end, lots.c.end > lot.start
        held, key = set[bytes](), memberships.c.post
        for other in map(Lot._make, self._connection.execute(select(lots).where(*overlapping))):
            query = select(key, memberships.c.sequence)
            query = query.where(memberships.c.watch == other.watch, key.in_(VALUES))
            low, high = max(other.after, max(other.start, 0).to_bytes(6)), other.end.to_bytes(6)
            rows = matching(self._connection, query, [k for k in keys if low < k < high])
            held.update(post for post, number in rows if other.first <= number <= other.last)
        return held

    def _drop(self, keys: Sequence[bytes]) -> None:
        """Write the rows anew: SQLite frees the pages of deleted rows, but not of shrunken ones."""
        forget_posts(self._connection, keys)
        kept = [column for column in posts.c if column.name not in DROPPED]
        gone = delete(posts).where(posts.c.key.in_(keys), HAS_TEXT).returning(*kept)
        if rows := self._connection.execute(gone).all():
            stubs = [(*row, *DROPPED.values()) for row in rows]
            upsert(self._connection, posts, stubs, columns=(*rows[0]._fields, *DROPPED))
            until = max(dropped_until(self._connection) or 0, *(row.created_at for row in rows))
            upsert(self._connection, facts, [("dropped_until", str(until))], "replace")

    def _unquote_summaries(self, period: Period) -> None:
        query = select(summaries).where(
            summaries.c.watch.in_(select(watches.c.id)),
            summaries.c.kind.in_(("window", "day")),
            summaries.c.start.between(period.start - 2 * DAY, period.end - 1),
            summaries.c.end > period.start,
        )
        for row in self._connection.execute(query).all():
            summary = json.decode(row.body, type=Summary)
            if (bare := summary.quoting(self._is_quotable)) != summary:
                # A job may have revised it since.
                same = (column == getattr(row, column.name) for column in summaries.c)
                body = json.encode(bare).decode()
                self._connection.execute(update(summaries).where(*same).values(body=body))

    def _unquote_alerts(self, period: Period) -> None:
        ended = func.coalesce(alerts.c.resolved_at, ALWAYS.end)
        query = select(alerts.c.watch, alerts.c.id).where(
            alerts.c.fired_at < period.end, ended >= period.start
        )
        for watch, name in sorted(self._connection.execute(query).all()):
            own = Alerts(self._connection, watch)
            if stored := own.get(name, lock=True):
                account = stored.alert.account
                kept = tuple(c for c in account.evidence if self._has_text(c.created_at, c.post_id))
                if kept != account.evidence:
                    own.save(replace(stored.alert, account=replace(account, evidence=kept)))

    def _is_quotable(self, quote: Quote) -> bool:
        return self._has_text(quote.created_at, quote.post_id)

    def _has_text(self, created_at: datetime | int, post_id: str) -> bool:
        time = created_at if isinstance(created_at, int) else milliseconds(created_at)
        values = {"low": time.to_bytes(6), "high": (time + 1).to_bytes(6), "id": post_id}
        return self._connection.scalar(_QUOTED, values) is not None


class Leftovers:
    """The text that is no post's: rejects' excerpts, and sent messages. Times are wall time."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rejects(self, noticed_before: int, most: int) -> list[int]:
        """Give the rejects that are yet to be dated, or whose excerpts are due."""
        query = select(rejects.c.number).where(
            or_(rejects.c.id.is_not(None), rejects.c.excerpt.is_not(None)),
            func.coalesce(rejects.c.noticed_at, 0) <= max(noticed_before, 0),
        )
        return list(self._connection.scalars(query.limit(most)))

    def age_rejects(self, numbers: Collection[int], noticed_before: int, now: int) -> None:
        change, noticed = update(rejects).where(rejects.c.number.in_(numbers)), rejects.c.noticed_at
        due = change.where(noticed <= noticed_before)
        self._connection.execute(due.values(id=None, excerpt=None))
        self._connection.execute(change.where(noticed.is_(None)).values(noticed_at=now))

    def messages(self, finished_before: int, most: int) -> list[int]:
        query = select(outbox.c.number).where(_is_spent(finished_before))
        return list(self._connection.scalars(query.limit(most)))

    def delete_messages(self, numbers: Collection[int], finished_before: int) -> None:
        chosen = outbox.c.number.in_(numbers), _is_spent(finished_before)
        self._connection.execute(delete(outbox).where(*chosen))


def _row(lot: Lot) -> ColumnElement[bool]:
    return and_(lots.c.watch == lot.watch, lots.c.start == lot.start, lots.c.stored == lot.stored)


def _is_spent(finished_before: int) -> ColumnElement[bool]:
    """An alert's messages decide which channels hear of its end, so they outlast the alert."""
    other = outbox.alias()
    return and_(
        func.coalesce(outbox.c.finished_at, outbox.c.queued_at) <= finished_before,
        outbox.c.subject.not_in(select(other.c.subject).where(other.c.state == "waiting")),
        outbox.c.subject.not_in(select(alerts.c.id).where(alerts.c.resolved_at.is_(None))),
        outbox.c.number.not_in(select(standing_alerts.c.entry)),
    )


_QUOTED = (
    select(posts.c.key)
    .where(posts.c.key > parameter("low"), posts.c.key < parameter("high"))
    .where(posts.c.id == parameter("id"))
    .limit(1)
)
