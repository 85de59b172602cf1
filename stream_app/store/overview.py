"""What the console's front pages read. Each query keeps to a period, an event or a few rows."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, get_args

from sqlalchemy import ColumnElement, Connection, Select, func, select, union_all

from stream_app.delivery.channel import Rule
from stream_app.pipeline.windows import ALWAYS, Period
from stream_app.store.bulk import StoredRow, parameter, summed
from stream_app.store.rollups import measures
from stream_app.store.schema import (
    HAS_TEXT,
    MEASURES,
    alerts,
    event_hours,
    events,
    memberships,
    posts,
    region_hours,
    summaries,
)
from stream_app.store.search_filter import PostFilter
from stream_app.store.trends import ForecastRow, Trends

HourRow = tuple[int, ...]
"""An hour's start, then `MEASURES`."""


class Overview:
    """One watch's, through one view of the store. An event counts with all that merged into it."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def hours(self, period: Period) -> list[HourRow]:
        rows = self._connection.execute(_HOURS, {"w": self._watch} | period._asdict())
        return [*map(tuple, rows)]

    def moments(self, period: Period, root: int | None = None) -> list[HourRow]:
        """Give a row for each post of the watch or of one event: its time, and its counts."""
        chosen = PostFilter(period=period, event=root)
        query = (
            select(posts.c.created_at, memberships.c.copy, posts.c.sentiment)
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == self._watch, *chosen.subjects(self._watch))
            .where(memberships.c.post.between(*chosen.key_bounds()))
        )
        rows = self._connection.execute(query)
        return [(time, *measures(label, None, None, copy)) for time, copy, label in rows]

    def forecasts(self, step: str, now: int) -> list[ForecastRow]:
        return Trends(self._connection, self._watch).outlook(step, now)

    def events(self, numbers: Collection[int]) -> dict[int, StoredRow]:
        query = select(events).where(events.c.watch == self._watch, events.c.id.in_(numbers))
        return {row.id: row for row in self._connection.execute(query)}

    def family(self, root: int) -> list[StoredRow]:
        """Give an event's row, and those of the events that merged into it."""
        query = select(events).where(
            events.c.watch == self._watch, events.c.id.in_(self._kin(root))
        )
        return [*self._connection.execute(query)]

    def event_hours(
        self, roots: Collection[int], period: Period = ALWAYS
    ) -> dict[int, list[HourRow]]:
        """Give each event's rows. An hour has one for each of the events that merged."""
        kin, hour, found = self._roots(roots), event_hours.c.hour, defaultdict(list)
        query = select(*event_hours.c["event", "hour", *MEASURES]).where(
            event_hours.c.watch == self._watch,
            event_hours.c.event.in_(self._kin(*roots)),
            hour >= period.start,
            hour < period.end,
        )
        for event, *row in self._connection.execute(query):
            found[kin[event]].append(tuple(row))
        return found

    def sizes(self, roots: Collection[int]) -> dict[int, int]:
        kin, sizes = self._roots(roots), dict.fromkeys(roots, 0)
        for event, count in self.own_sizes(roots).items():
            sizes[kin[event]] += count
        return sizes

    def own_sizes(self, roots: Collection[int]) -> dict[int, int]:
        """Count the posts that joined each of these events, or one that has merged into them."""
        event = event_hours.c.event
        query = select(event, summed(event_hours.c.posts)).group_by(event)
        own = event_hours.c.watch == self._watch, event.in_(self._kin(*roots))
        return dict(self._connection.execute(query.where(*own)).all())

    def regions(self, root: int, period: Period) -> dict[str, int]:
        """Count an event's posts by region, largest first. Those with none count under ''."""
        query = self._members(root, period).add_columns(posts.c.region, func.count())
        rows = self._connection.execute(query.group_by(posts.c.region))
        return dict(sorted(((name or "", n) for name, n in rows), key=lambda r: (-r[1], r[0])))

    def repeated(self, root: int, period: Period) -> Sequence[StoredRow]:
        """Give the `fingerprint`, `posts` and `first` number of each text that an event repeats."""
        count, first = func.count().label("posts"), func.min(memberships.c.sequence).label("first")
        query = self._members(root, period).add_columns(posts.c.fingerprint, count, first)
        query = query.where(HAS_TEXT).group_by(posts.c.fingerprint).having(count > 1)
        return self._connection.execute(query.order_by(count.desc(), first)).all()

    def spread(self, root: int, period: Period, most: int) -> tuple[int, ...]:
        """Give the numbers of some of an event's distinct posts, spread evenly over a period."""
        query = self._members(root, period).add_columns(memberships.c.sequence)
        numbers = sorted(self._connection.scalars(query.where(HAS_TEXT, ~memberships.c.copy)))
        return tuple(numbers[:: -(-len(numbers) // most) or 1])

    def times(self, numbers: Collection[int]) -> dict[int, int]:
        """Give the times of the posts with these sequence numbers."""
        own = memberships.c.watch == self._watch, memberships.c.sequence.in_(numbers)
        rows = self._connection.execute(select(*memberships.c["sequence", "post"]).where(*own))
        return {number: int.from_bytes(key[:6]) for number, key in rows}

    def summaries(self, period: Period, most: int) -> list[str]:
        """Give the bodies of the last windows' summaries that start in a period, newest first."""
        own = summaries.c.watch == self._watch, summaries.c.kind == "window"
        inside = summaries.c.start >= period.start, summaries.c.start < period.end
        query = select(summaries.c.body).where(*own, *inside).order_by(summaries.c.start.desc())
        return [*self._connection.scalars(query.limit(most))]

    def unseen_alerts(self) -> int:
        """Count the open alerts that nobody has acknowledged."""
        query = self._alerts(alerts.c.resolved_at.is_(None), alerts.c.acknowledged_at.is_(None))
        return len(self._connection.execute(query).all())

    def open_alerts(self) -> list[str]:
        return [*self._connection.scalars(self._alerts(alerts.c.resolved_at.is_(None)))]

    def alerts_in(self, period: Period) -> Sequence[StoredRow]:
        """Give `id`, `fired_at` and `resolved_at` of those open in a period, the latest first."""
        ended, begun = alerts.c.resolved_at, alerts.c.fired_at < period.end
        both = union_all(
            *(self._alerts(begun, c) for c in (ended.is_(None), ended >= period.start))
        )
        rows = self._connection.execute(both).all()
        return sorted(rows, key=lambda row: (-row.fired_at, row.id))

    def _alerts(self, *conditions: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
        """Naming the rules lets the index pass over the alerts that ended long ago."""
        own = alerts.c.watch == self._watch, alerts.c.rule.in_(get_args(Rule))
        return select(*alerts.c["id", "fired_at", "resolved_at"]).where(*own, *conditions)

    def _kin(self, *roots: int) -> Select[Any]:
        kin = events.alias().c
        return select(kin.id).where(kin.watch == self._watch, kin.root.in_(roots))

    def _roots(self, roots: Collection[int]) -> dict[int, int]:
        query = select(events.c.id, events.c.root).where(events.c.watch == self._watch)
        return dict(self._connection.execute(query.where(events.c.root.in_(roots))).all())

    def _members(self, root: int, period: Period) -> Select[*tuple[Any, ...]]:
        """SQLite would walk the whole watch unless the event's index alone gives the numbers."""
        member = memberships.alias().c
        own = member.watch == self._watch, member.event.in_(self._kin(root))
        numbers = select(member.sequence).where(*own)
        return (
            select()
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == self._watch, memberships.c.sequence.in_(numbers))
            .where(posts.c.created_at >= period.start, posts.c.created_at < period.end)
        )


# Built once, since its many sums take longer to build than to run.
_HOURS = (
    select(region_hours.c.hour, *(summed(region_hours.c[name]) for name in MEASURES))
    .where(region_hours.c.watch == parameter("w"))
    .where(region_hours.c.hour >= parameter("start"), region_hours.c.hour < parameter("end"))
    .group_by(region_hours.c.hour)
)
