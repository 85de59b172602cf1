"""What the console reads of topics, foci, regions and summaries. Each query keeps to a period."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import BigInteger, ColumnElement, Connection, and_, exists, func, select

from stream_app.pipeline.windows import DAY, Period
from stream_app.store.bulk import VALUES, StoredRow, matching
from stream_app.store.overview import HourRow
from stream_app.store.schema import (
    HAS_TEXT,
    MEASURES,
    events,
    labels,
    memberships,
    posts,
    region_hours,
    subject_hours,
    summaries,
)
from stream_app.store.search_filter import PostFilter

_COUNTS = MEASURES[:5]
_KEY = memberships.c.post
_SPARE = 10  # candidates for each post of a sample, since most may be copies


class Subjects:
    """One watch's, through one view of the store. Rows hold the `MEASURES` that count posts."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def hours(self, kind: str, period: Period) -> dict[str, list[HourRow]]:
        """Give the hours of each subject of a kind."""
        row, found = subject_hours.c, defaultdict(list)
        # The sum keeps the planner on the index by hour, and off the kind's whole history.
        query = select(*row["subject", "hour", *_COUNTS]).where(
            row.watch == self._watch, _within(row.hour, period), row.kind + "" == kind
        )
        for subject, *counts in self._connection.execute(query):
            found[subject].append(tuple(counts))
        return found

    def regions(self, period: Period) -> dict[str, Sequence[int]]:
        """Give each region's sums, largest first. Posts with none count under ''."""
        row = region_hours.c
        query = select(row.region, *(func.sum(row[name]).cast(BigInteger) for name in _COUNTS))
        query = query.where(row.watch == self._watch, _within(row.hour, period))
        rows = self._connection.execute(query.group_by(row.region))
        return {name: sums for name, *sums in sorted(rows, key=lambda row: (-row[1], row[0]))}

    def sample(self, wanted: PostFilter, most: int) -> list[StoredRow]:
        """Give some posts' `words`, `sentiment`, `focus` and `root`.

        They are spread evenly, and none is a copy or promotion.
        """
        spoken = ~memberships.c.copy, memberships.c.voice.is_distinct_from("promotion")
        inside = memberships.c.watch == self._watch, _KEY.between(*wanted.key_bounds())
        query = select(_KEY).where(*inside, *spoken, *(subjects := wanted.subjects(self._watch)))
        if not subjects:  # the index alone then passes over most of a large period
            size = sum(sums[0] for sums in self.regions(wanted.period).values())
            query = query.where(memberships.c.sequence % (size // (_SPARE * most) | 1) == 0)
        keys = self._connection.scalars(query.order_by(_KEY)).all()
        count = min(len(keys), most)
        chosen = [keys[at * len(keys) // count] for at in range(count)]
        watch, key = self._watch, posts.c.key
        read = (
            select(*posts.c["words", "sentiment"], labels.c.focus, events.c.root)
            .outerjoin_from(posts, memberships, and_(memberships.c.watch == watch, key == _KEY))
            .outerjoin(events, and_(events.c.watch == watch, events.c.id == memberships.c.event))
            .outerjoin(labels, and_(labels.c.watch == watch, labels.c.post == key))
            .where(key.in_(VALUES), HAS_TEXT)
        )
        return [*matching(self._connection, read, chosen)]

    def located(self, period: Period, most: int) -> Sequence[StoredRow]:
        """Give `lat`, `lon`, `words` and `dmmot_topic` of the latest posts that have a position."""
        watch, key = self._watch, posts.c.key
        query = (
            select(*posts.c["lat", "lon", "words"], labels.c.dmmot_topic)
            .outerjoin_from(posts, labels, and_(labels.c.watch == watch, labels.c.post == key))
            .where(posts.c.lat.is_not(None), key.between(*PostFilter(period=period).key_bounds()))
            .where(exists().where(memberships.c.watch == watch, key == _KEY))
        )
        return self._connection.execute(query.order_by(key.desc()).limit(most)).all()

    def summaries(self, kind: str, period: Period, most: int, skip: int = 0) -> Sequence[str]:
        """Give the bodies of those that overlap a period, the latest first."""
        row = summaries.c
        query = select(row.body).where(row.watch == self._watch, row.kind == kind)
        begun = Period(period.start - 2 * DAY, period.end)
        query = query.where(_within(row.start, begun), row.end > period.start)
        return self._connection.scalars(
            query.order_by(row.start.desc()).limit(most).offset(skip)
        ).all()


def _within(time: ColumnElement[int], period: Period) -> ColumnElement[bool]:
    return and_(time >= period.start, time < period.end)
