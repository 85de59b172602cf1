"""Read what is stored."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import BigInteger, Connection, Select, and_, bindparam, case, func, select

from models.events.description import Description
from models.events.stages import Stage, stage
from stream_app.errors import ServiceError
from stream_app.pipeline.records import EnrichedPost
from stream_app.pipeline.windows import ALWAYS, HOUR, Period, Windows
from stream_app.store.alerts import Alerts
from stream_app.store.as_of import AsOf
from stream_app.store.bulk import StoredRow
from stream_app.store.corrections import Corrections, given_title
from stream_app.store.findings import Findings
from stream_app.store.ledger import Ledger
from stream_app.store.outbox import Delivery, alert_deliveries
from stream_app.store.readings import Readings
from stream_app.store.retention import dropped_until
from stream_app.store.schema import (
    HAS_TEXT,
    event_hours,
    events,
    labels,
    memberships,
    posts,
    rejects,
    watches,
)
from stream_app.store.titles import KIN, Titles
from stream_app.store.trends import Trends

_STREAMED = {"yield_per": 1000}


@dataclass(frozen=True)
class EventSummary:
    """An event, with all that merged into it. The counts cover the period that was asked for."""

    id: int
    first_seen: int
    last_seen: int
    retired: bool
    stage: Stage
    merged: tuple[int, ...]
    posts: int
    copies: int
    negative: int
    neutral: int
    positive: int
    description: Description
    representative: StoredRow | None
    """Its `id` and `text`, while retention has left it any."""

    @property
    def negative_share(self) -> float | None:
        scored = self.negative + self.neutral + self.positive
        return self.negative / scored if scored else None


class Queries:
    """Reads through one view of the store."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @property
    def connection(self) -> Connection:
        return self._connection

    def watches(self, only: str | None = None) -> dict[str, int]:
        """Map each stored watch's name to its id, or just `only` if it is one."""
        query = select(watches.c.name, watches.c.id).order_by(watches.c.name)
        found = {row.name: row.id for row in self._connection.execute(query)}
        if only is not None and only not in found:
            raise ServiceError(f"The store has no watch `{only}`; it has: {', '.join(found)}.")
        return {only: found[only]} if only else found

    def posts(self, watch: int) -> Iterator[StoredRow]:
        """Give the posts that have text, in time order, with `copy`, `root` and any labels."""
        query = _labelled(watch, posts.c).where(HAS_TEXT)
        yield from self._connection.execute(query, execution_options=_STREAMED)

    def dropped_until(self) -> int | None:
        """Give the time of the latest post, in any watch, whose text retention has dropped."""
        return dropped_until(self._connection)

    def only_watch(self, name: str | None) -> tuple[str, int]:
        """Give the name and id of that watch, or of the store's only one."""
        found = self.watches(name)
        if len(found) != 1:
            choice = (
                f"choose one of {', '.join(found)} with --watch" if found else "it has no posts"
            )
            raise ServiceError(f"This needs one of the store's watches; {choice}.")
        return next(iter(found.items()))

    def features(self, watch: int, period: Period = ALWAYS) -> Iterator[StoredRow]:
        """Give a period's posts without their texts, with `copy`, `root` and any labels.

        Those whose text has been dropped have None for `words`, and no coordinates.
        """
        names = "region", "lat", "lon", "sentiment", "negative", "positive"
        columns = *posts.c[names], case((HAS_TEXT, posts.c.words)).label("words")
        low, high = (max(time, 0).to_bytes(6) for time in period)
        query = _labelled(watch, columns).where(memberships.c.post.between(low, high))
        yield from self._connection.execute(query, execution_options=_STREAMED)

    def span(self, watch: int) -> Period | None:
        """Give the times from a watch's first post to just after its last."""
        ends = (
            self._connection.scalar(
                select(memberships.c.post)
                .where(memberships.c.watch == watch)
                .order_by(end)
                .limit(1)
            )
            for end in (memberships.c.post, memberships.c.post.desc())
        )
        times = [int.from_bytes(key[:6]) for key in ends if key]
        return Period(times[0], times[1] + 1) if times else None

    def event_title(self, watch: int, root: int) -> str:
        return Titles(self._connection, watch).describe(root)[0].title

    def readings(self, watch: int) -> Readings:
        return Readings(self._connection, watch)

    def trends(self, watch: int) -> Trends:
        return Trends(self._connection, watch)

    def windows(self, watch: int) -> Windows:
        return Ledger(self._connection).windows(watch)

    def alerts(self, watch: int) -> Alerts:
        return Alerts(self._connection, watch)

    def deliveries(self, alert: str) -> dict[str, list[Delivery]]:
        return alert_deliveries(self._connection, alert)

    def roots(self, watch: int, joined: Collection[int]) -> dict[int, int]:
        """Map events to where merges have taken them."""
        return AsOf(self._connection, watch, ALWAYS.end).roots(joined)

    def arrivals(self, watch: int) -> Iterator[list[EnrichedPost]]:
        """Give a watch's posts in the order in which they came, in chunks, dropped ones too."""
        query = (
            select(*posts.c[EnrichedPost.__struct_fields__])
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == watch)
            .order_by(memberships.c.sequence)
        )
        rows = self._connection.execute(query, execution_options=_STREAMED)
        return ([EnrichedPost(*row) for row in chunk] for chunk in rows.partitions())

    def dimensions(self) -> dict[str, int]:
        """Give the length of each model's vectors."""
        query = select(posts.c.model, func.max(func.length(posts.c.vector))).group_by(posts.c.model)
        return dict(self._connection.execute(query).all())

    def findings(self, watch: int) -> Findings:
        return Findings(self._connection, watch)

    def corrections(self) -> Corrections:
        return Corrections(self._connection)

    def rejects(self) -> Iterator[StoredRow]:
        query = select(rejects).order_by(rejects.c.number)
        yield from self._connection.execute(query, execution_options=_STREAMED)

    def events(
        self,
        watch: int,
        period: tuple[int, int] | None = None,
        limit: int | None = None,
        among: Collection[int] | None = None,
        least: int = 1,
        recall: Callable[[int, int], EventSummary | None] = lambda *_: None,
    ) -> Iterator[EventSummary]:
        """Give events of at least `least` posts by falling size, in the hours that touch `period`.

        `recall` takes a live event's id and size, and may give an earlier summary whose
        description will still do.
        """
        names = ("posts", "copies", "negative", "neutral", "positive")
        sums = [func.sum(event_hours.c[name]).cast(BigInteger) for name in names]
        joined = and_(events.c.watch == watch, events.c.id == event_hours.c.event)
        query = (
            select(events.c.root, *sums)
            .join_from(event_hours, events, joined)
            .where(event_hours.c.watch == watch)
            .group_by(events.c.root)
            .having(sums[0] >= least)
            .order_by(sums[0].desc(), events.c.root)
            .limit(limit)
        )
        if period:
            query = query.where(event_hours.c.hour.between(period[0] - HOUR + 1, period[1]))
        if among is not None:
            kin = select(events.c.id).where(events.c.watch == watch, events.c.root.in_(among))
            query = query.where(event_hours.c.event.in_(kin.correlate(None)))
        now = self._connection.scalar(select(watches.c.watermark).where(watches.c.id == watch)) or 0
        for root, *counts in self._connection.execute(query).all():
            named = dict(zip(names, counts, strict=True))
            yield self._summary(watch, root, now, named, recall(root, named["posts"]))

    def _summary(
        self, watch: int, root: int, now: int, counts: dict[str, int], earlier: EventSummary | None
    ) -> EventSummary:
        family = {
            row.id: row for row in self._connection.execute(_FAMILY, {"w": watch, "root": root})
        }
        event = family.pop(root)
        if earlier and event.ended is None:
            description, representative = earlier.description, earlier.representative
            if title := given_title(self._connection, watch, [root]):
                description = replace(description, title=title)
        else:
            description, representative = Titles(self._connection, watch).describe(root)
        hours: Counter[int] = Counter()
        for hour, count in self._connection.execute(_HOURS, {"w": watch, "root": root}):
            hours[hour] += count
        return EventSummary(
            id=root,
            first_seen=event.first_seen,
            last_seen=event.last_seen,
            retired=event.ended is not None,
            stage=stage(hours, max(now, event.last_seen) + 1),
            merged=tuple(sorted(family)),
            description=description,
            representative=representative,
            **counts,
        )


def _labelled(watch: int, columns: Iterable[Any]) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns, memberships.c.copy, memberships.c.voice, events.c.root)
        .add_columns(*labels.c["topic", "dmmot_topic", "focus", "named"])
        .join_from(memberships, posts, posts.c.key == memberships.c.post)
        .outerjoin(events, and_(events.c.watch == watch, events.c.id == memberships.c.event))
        .outerjoin(labels, and_(labels.c.watch == watch, labels.c.post == memberships.c.post))
        .where(memberships.c.watch == watch)
        .order_by(memberships.c.post)
    )


# Built once, since they run for every event.
_FAMILY = select(events).where(events.c.watch == bindparam("w"), events.c.id.in_(KIN))
_HOURS = select(*event_hours.c["hour", "posts"]).where(
    event_hours.c.watch == bindparam("w"), event_hours.c.event.in_(KIN)
)
