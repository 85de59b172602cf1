"""What the console's front pages read. Each query keeps to a period, an event or a few rows."""

from collections.abc import Collection
from typing import get_args

from sqlalchemy import BigInteger, ColumnElement, Connection, func, select

from stream_app.delivery.channel import Rule
from stream_app.store.schema import alerts, event_hours, events


class Overview:
    """One watch's, through one view of the store."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def sizes(self, roots: Collection[int]) -> dict[int, int]:
        """Count the posts of events, with all that merged into them."""
        own = event_hours.c.watch == self._watch, event_hours.c.event == events.c.id
        size = select(_sum(event_hours.c.posts)).where(*own).scalar_subquery()
        query = select(events.c.root, size).where(
            events.c.watch == self._watch, events.c.root.in_(roots)
        )
        sizes = dict.fromkeys(roots, 0)
        for root, count in self._connection.execute(query):
            sizes[root] += count
        return sizes

    def unseen_alerts(self) -> int:
        """Count the open alerts that nobody has acknowledged."""
        query = select(func.count()).where(*self._open(), alerts.c.acknowledged_at.is_(None))
        return self._connection.scalar(query) or 0

    def _open(self) -> tuple[ColumnElement[bool], ...]:
        """Naming the rules lets the index pass over the resolved ones."""
        own = alerts.c.watch == self._watch, alerts.c.rule.in_(get_args(Rule))
        return *own, alerts.c.resolved_at.is_(None)


def _sum(column: ColumnElement[int]) -> ColumnElement[int]:
    return func.coalesce(func.sum(column), 0).cast(BigInteger)
