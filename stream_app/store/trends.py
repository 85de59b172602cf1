"""A watch's hourly sums, as they stand now, and its forecasts."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from sqlalchemy import BigInteger, Connection, Table, and_, func, literal, select

from stream_app.pipeline.windows import Period
from stream_app.store.schema import (
    MEASURES,
    event_hours,
    events,
    forecasts,
    region_hours,
    subject_hours,
)

Kind = Literal["all", "event", "region", "ktf-btm", "dmmot", "focus", "named"]


class ForecastRow(NamedTuple):
    """A row of `forecasts`."""

    step: str
    made_at: int
    topic: int
    series: str
    start: int
    end: int
    value: float
    low: float
    high: float
    model: str


class Trends:
    """Reads through one view of the store, and never reads a post."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def whole(self) -> list[tuple[int, ...]]:
        return next((hours for _, hours in self.hours("all")), [])

    def hours(
        self, kind: Kind, only: int | str | None = None
    ) -> Iterator[tuple[str, list[tuple[int, ...]]]]:
        """Give each subject's rows of an hour and `MEASURES`. Events count after their merges."""
        table: Table = {"all": region_hours, "region": region_hours, "event": event_hours}.get(
            kind, subject_hours
        )
        subject = {"all": literal(""), "region": region_hours.c.region, "event": events.c.root}.get(
            kind, subject_hours.c.subject
        )
        keys = [table.c.hour] if kind == "all" else [subject, table.c.hour]
        sums = (func.sum(table.c[name]).cast(BigInteger) for name in MEASURES)
        query = select(subject, table.c.hour, *sums).where(table.c.watch == self._watch)
        if kind == "event":
            joined = and_(events.c.watch == self._watch, events.c.id == event_hours.c.event)
            query = query.join_from(event_hours, events, joined)
            only = only and self._root(int(only))
        elif table is subject_hours:
            query = query.where(subject_hours.c.kind == kind)
        if only is not None:
            query = query.where(subject == (only if kind == "event" else str(only)))
        rows = self._connection.execute(
            query.group_by(*keys).order_by(*keys), execution_options={"yield_per": 5000}
        )
        for name, own in groupby(rows, lambda row: row[0]):
            yield str(name), [tuple(row[1:]) for row in own]

    def volume(self, period: Period) -> dict[int, int]:
        """Give the posts of each hour that starts in a period, and has any."""
        hour = region_hours.c.hour
        query = select(hour, func.sum(region_hours.c.posts).cast(BigInteger)).group_by(hour)
        inside = region_hours.c.watch == self._watch, hour >= period.start, hour < period.end
        return dict(self._connection.execute(query.where(*inside)).all())

    def forecasts(self, step: str) -> Iterator[ForecastRow]:
        query = (
            select(*forecasts.c[ForecastRow._fields])
            .where(forecasts.c.watch == self._watch, forecasts.c.step == step)
            .order_by(*forecasts.primary_key)
        )
        rows = self._connection.execute(query, execution_options={"yield_per": 5000})
        return (ForecastRow(*row) for row in rows)

    def outlook(self, step: str, now: int) -> list[ForecastRow]:
        """Give the whole watch's latest forecast, for the periods that have not ended by `now`."""
        own = forecasts.c.watch == self._watch, forecasts.c.step == step
        latest = self._connection.scalar(select(func.max(forecasts.c.made_at)).where(*own))
        query = select(*forecasts.c[ForecastRow._fields]).where(
            *own, forecasts.c.made_at == latest, forecasts.c.topic == 0, forecasts.c.end > now
        )
        return [ForecastRow(*row) for row in self._connection.execute(query.order_by("start"))]

    def _root(self, event: int) -> int:
        query = select(events.c.root).where(events.c.watch == self._watch, events.c.id == event)
        return self._connection.scalar(query) or event
