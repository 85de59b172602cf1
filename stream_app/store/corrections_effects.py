"""What applying a correction reads and changes. Every watch must be locked."""

from collections.abc import Iterable, Sequence
from operator import sub
from typing import NamedTuple

from sqlalchemy import Connection, Table, and_, select, update

from stream_app.pipeline.windows import Calendar
from stream_app.store.bulk import StoredRow
from stream_app.store.rollups import measures
from stream_app.store.schema import (
    MEASURES,
    centroids,
    event_hours,
    events,
    labels,
    memberships,
    posts,
    region_hours,
    subject_hours,
    watches,
)
from stream_app.store.search_index import forget_posts


class Reading(NamedTuple):
    """A post's label, and its probabilities per mille."""

    sentiment: str
    negative: int | None
    positive: int | None


class Effects:
    """Works through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def standing(self, watch: int, event: int) -> StoredRow | None:
        """Give the event that merges have made of this one, with its `state` if it is live."""
        asked = events.alias().c
        root = select(asked.root).where(asked.watch == watch, asked.id == event).scalar_subquery()
        live = and_(centroids.c.watch == watch, centroids.c.event == events.c.id)
        query = select(events, centroids.c.state).outerjoin_from(events, centroids, live)
        query = query.where(events.c.watch == watch, events.c.id == root)
        return self._connection.execute(query).first()

    def set_span(self, watch: int, event: int, first_seen: int, last_seen: int) -> None:
        change = update(events).where(events.c.watch == watch, events.c.id == event)
        self._connection.execute(change.values(first_seen=first_seen, last_seen=last_seen))

    def places(self, key: bytes) -> Sequence[StoredRow]:
        """Give a post in each of its watches, with its membership and any labels."""
        member = memberships.c
        query = (
            select(*posts.c, *member["watch", "sequence", "event", "copy", "voice"])
            .add_columns(*labels.c["topic", "dmmot_topic", "focus", "named"])
            .join_from(memberships, posts, posts.c.key == member.post)
            .outerjoin(labels, and_(labels.c.watch == member.watch, labels.c.post == key))
            .where(member.watch.in_(select(watches.c.id)), member.post == key)
            .order_by(member.watch)
        )
        return self._connection.execute(query).all()

    def set_reading(self, key: bytes, reading: Reading) -> None:
        self._connection.execute(update(posts).where(posts.c.key == key).values(reading._asdict()))
        forget_posts(self._connection, [key])

    def recount(
        self,
        place: StoredRow,
        reading: Reading,
        subjects: Iterable[tuple[str, str, int]],
        calendar: Calendar,
    ) -> None:
        """Move a post, as `places` gave it, to its new reading in every sum that counts it."""
        before = measures(place.sentiment, place.negative, place.positive, place.copy, place.voice)
        after = measures(*reading, place.copy, place.voice)
        change = dict(zip(MEASURES, map(sub, after, before, strict=False), strict=True))
        own = {"watch": place.watch, "hour": calendar.hour(place.created_at)}
        self._add(region_hours, own | {"region": place.region or ""}, change)
        self._add(event_hours, own | {"event": place.event or 0}, change)
        for kind, subject, _ in subjects:
            self._add(subject_hours, own | {"kind": kind, "subject": subject}, change)

    def _add(self, table: Table, row: dict[str, object], change: dict[str, int]) -> None:
        sums = {name: table.c[name] + step for name, step in change.items()}
        chosen = (table.c[name] == value for name, value in row.items())
        self._connection.execute(update(table).where(*chosen).values(sums))
