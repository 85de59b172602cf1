"""The figures that metrics show. Each comes from a roll-up, a queue or a short run of an index."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import json
from sqlalchemy import ColumnElement, Connection, Table, and_, func, select

from stream_app.alerts.record import Alert
from stream_app.pipeline.records import Counts
from stream_app.store.bulk import StoredRow, summed
from stream_app.store.schema import (
    COUNTERS,
    alerts,
    event_hours,
    events,
    jobs,
    memberships,
    posts,
    region_hours,
    rejects,
    results,
    summaries,
    watches,
)
from stream_app.store.trends import ForecastRow, Trends


class WatchPlace(NamedTuple):
    """`now` is the watermark or, until a few posts have set one, the start of the latest hour."""

    name: str
    id: int
    posts: int
    now: int


class Sums(NamedTuple):
    posts: int
    copies: int
    negative: int
    neutral: int
    positive: int
    score_sum: int

    @property
    def scored(self) -> int:
        return self.negative + self.neutral + self.positive


@dataclass(frozen=True)
class RejectTally:
    """The rejects up to number `last`, at a time when the watches had counted `counted`."""

    causes: Counter[str] = field(default_factory=Counter)
    last: int = 0
    counted: int = 0


class Gauges:
    """Reads through one view of the store."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def ping(self) -> None:
        self._connection.execute(select(watches.c.id).limit(1))

    def counts(self) -> Counts:
        query = select(*(summed(watches.c[name]) for name in COUNTERS))
        return Counts(**dict(zip(COUNTERS, self._connection.execute(query).one(), strict=True)))

    def rejects(self, known: RejectTally) -> RejectTally:
        """Bring a tally up to date, reading only the new rejects."""
        query = select(rejects.c.cause, func.count(), func.max(rejects.c.number))
        query = query.where(rejects.c.number > known.last).group_by(rejects.c.cause)
        rows, counted = self._connection.execute(query).all(), self.counts().rejected
        new = Counter({cause: count for cause, count, _ in rows})
        # On PostgreSQL, a lower number may commit after a higher one.
        if known.last and new.total() != counted - known.counted:
            return self.rejects(RejectTally())
        last = max((number for *_, number in rows), default=known.last)
        return RejectTally(known.causes + new, last, counted)

    def jobs(self) -> dict[int, int]:
        """Give the length of each watch's queue, if it has one."""
        query = select(jobs.c.watch, func.count()).group_by(jobs.c.watch)
        return dict(self._connection.execute(query).all())

    def results(self) -> tuple[int, int | None]:
        """Give the messages that wait for Kafka, and when the oldest was queued."""
        query = select(summed(results.c.messages), func.min(results.c.queued_at))
        messages, oldest = self._connection.execute(query).one()
        return messages, oldest

    def watches(self) -> list[WatchPlace]:
        latest = select(func.max(region_hours.c.hour)).where(region_hours.c.watch == watches.c.id)
        now = func.coalesce(func.nullif(watches.c.watermark, 0), latest.scalar_subquery(), 0)
        query = select(*watches.c["name", "id", "sequence"], now).order_by(watches.c.name)
        return [WatchPlace._make(row) for row in self._connection.execute(query)]

    def open_alerts(self, watch: int, rules: Sequence[str]) -> list[Alert]:
        """Naming the rules lets the index pass over the resolved ones."""
        query = select(alerts.c.body).where(
            alerts.c.watch == watch, alerts.c.rule.in_(rules), alerts.c.resolved_at.is_(None)
        )
        return [json.decode(body, type=Alert) for body in self._connection.scalars(query)]

    def sums(self, watch: int, after: int, until: int) -> Sums:
        """Add up the hours that start after one time, and no later than another."""
        query = select(*_sums(region_hours)).where(_within(region_hours, watch, after, until))
        return Sums._make(self._connection.execute(query).one())

    def top_events(self, watch: int, after: int, until: int, most: int) -> dict[int, Sums]:
        """Give the largest events of those hours in order, with all that merged into them."""
        # Left to itself, SQLite walks every event that the watch has ever had.
        recent = select(event_hours).where(_within(event_hours, watch, after, until))
        hours = recent.cte().prefix_with("MATERIALIZED")
        event = select(events.c.root).where(events.c.watch == watch, events.c.id == hours.c.event)
        rooted = select(event.scalar_subquery().label("root"), *hours.c[Sums._fields]).subquery()
        sums = [summed(rooted.c[name]) for name in Sums._fields]
        query = select(rooted.c.root, *sums).group_by(rooted.c.root)
        query = query.order_by(sums[0].desc(), rooted.c.root).limit(most)
        return {root: Sums(*own) for root, *own in self._connection.execute(query)}

    def joined(self, watch: int, event: int, most: int, latest: bool = False) -> list[int]:
        """Give the sequence numbers of the first posts to join an event, or of the `latest`."""
        own = memberships.c.watch == watch, memberships.c.event == event
        order = memberships.c.sequence.desc() if latest else memberships.c.sequence
        query = select(memberships.c.sequence).where(*own).order_by(order)
        return list(self._connection.scalars(query.limit(most)))

    def members(self, watch: int, numbers: Sequence[int]) -> Sequence[StoredRow]:
        """Give what an event's title is drawn from, and `copy`."""
        query = (
            select(*posts.c["text", "words", "hashtags", "vector", "model"], memberships.c.copy)
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == watch, memberships.c.sequence.in_(numbers))
            .order_by(memberships.c.sequence)
        )
        return self._connection.execute(query).all()

    def last_summaries(self, watch: int, most: int) -> list[str]:
        """Give the bodies of the latest windows' summaries, newest first."""
        own = summaries.c.watch == watch, summaries.c.kind == "window"
        query = select(summaries.c.body).where(*own).order_by(summaries.c.start.desc())
        return list(self._connection.scalars(query.limit(most)))

    def forecasts(self, watch: int, now: int) -> list[ForecastRow]:
        return Trends(self._connection, watch).outlook("window", now)


def _sums(table: Table) -> list[ColumnElement[int]]:
    return [summed(table.c[name]) for name in Sums._fields]


def _within(table: Table, watch: int, after: int, until: int) -> ColumnElement[bool]:
    return and_(table.c.watch == watch, table.c.hour > after, table.c.hour <= until)
