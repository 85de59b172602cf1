"""The search index: each full segment of a watch's posts, built once and beside ingest.

It only says which posts to look at. Those that it does not cover are looked at one by one, so a
search is right at any time, and a segment may be deleted whenever its posts change.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, func, select

from models.text import grams
from models.text.cleaning import fold
from stream_app.pipeline.windows import Period
from stream_app.store.bulk import VALUES, matching, upsert
from stream_app.store.schema import (
    HAS_TEXT,
    facts,
    memberships,
    posts,
    search_segments,
    search_shards,
    watches,
)

FACETS = ("source", "region", "sentiment", "id", "fingerprint")
"""The columns by whose values the index finds posts."""

# A post whose text has been dropped has no key here.
MEMBER = np.dtype([("key", "S16"), ("reach", "<i8"), ("score", "<i2")])
REACH = (
    func.coalesce(posts.c.reposts, 0)
    + func.coalesce(posts.c.comments, 0)
    + func.coalesce(posts.c.likes, 0)
)
SCORE = func.coalesce(posts.c.positive - posts.c.negative, 0)

_EDITION = "search_edition"


class Segment(NamedTuple):
    """Ready to be saved, unless some post has changed since the index's `edition`."""

    number: int
    edition: str | None
    earliest: int
    latest: int
    members: bytes
    shards: dict[int, bytes]


class SearchIndex:
    """One watch's, through one open transaction."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch
        self._own = search_segments.c.watch == watch

    def next_missing(self) -> int | None:
        """Give the latest full segment that is not indexed."""
        whole = self._sequence() // grams.SEGMENT
        return max(set(range(whole)) - set(self._indexed()), default=None)

    def build(self, number: int) -> Segment:
        first = number * grams.SEGMENT + 1
        query = (
            select(memberships.c.sequence, posts.c.key, REACH, SCORE, posts.c.text)
            .add_columns(*posts.c[FACETS])
            .join_from(memberships, posts, posts.c.key == memberships.c.post)
            .where(memberships.c.watch == self._watch, HAS_TEXT)
            .where(memberships.c.sequence.between(first, first + grams.SEGMENT - 1))
        )
        members, texts = np.zeros(grams.SEGMENT, MEMBER), [""] * grams.SEGMENT
        labels: list[Sequence[str]] = [()] * grams.SEGMENT
        times = []
        for sequence, key, reach, score, text, *values in self._connection.execute(query):
            at = sequence - first
            members[at], texts[at] = (key, reach, score), fold(text)
            labels[at] = [*map(facet_label, FACETS, values, strict=True)]
            times.append(int.from_bytes(key[:6]))
        span, shards = (min(times, default=0), max(times, default=-1)), grams.index(texts, labels)
        return Segment(number, self._edition(), *span, members.tobytes() if times else b"", shards)

    def save(self, segment: Segment) -> bool:
        """Say whether it still held. The watch must be locked."""
        if segment.edition != self._edition():
            return False
        place = self._watch, segment.number
        row = *place, segment.earliest, segment.latest, segment.members
        if upsert(self._connection, search_segments, [row]):
            upsert(self._connection, search_shards, [(*place, *s) for s in segment.shards.items()])
        return True

    def segments(self, period: Period) -> list[int]:
        """Give those that may have posts of a period."""
        column = search_segments.c
        inside = column.latest >= period.start, column.earliest < period.end
        return list(self._connection.scalars(select(column.segment).where(self._own, *inside)))

    def gaps(self) -> Iterator[tuple[int, int]]:
        """Give the first and last sequence number of each run that is not indexed."""
        first = 1
        for number in self._indexed():
            if first <= number * grams.SEGMENT:
                yield first, number * grams.SEGMENT
            first = (number + 1) * grams.SEGMENT + 1
        if first <= (last := self._sequence()):
            yield first, last

    def holders(self, gram: int, segments: Collection[int]) -> NDArray[np.int64]:
        """Give the sorted sequence numbers of these segments' posts that may hold a gram."""
        shard = search_shards.c
        query = select(shard.segment, shard.postings).where(
            shard.watch == self._watch, shard.segment.in_(VALUES)
        )
        query = query.where(shard.shard == grams.shard_of(gram)).order_by(shard.segment)
        found = (
            grams.holders(postings, gram).astype(np.int64) + number * grams.SEGMENT + 1
            for number, postings in matching(self._connection, query, sorted(segments))
        )
        return np.concatenate([np.zeros(0, np.int64), *found])

    def members(self, segments: Sequence[int]) -> Iterator[tuple[int, NDArray[np.void]]]:
        """Give each segment's first sequence number, and its posts as `MEMBER`s."""
        query = select(search_segments.c.segment, search_segments.c.members)
        query = query.where(self._own, search_segments.c.segment.in_(VALUES))
        for start in range(0, len(segments), 32):
            for number, members in matching(self._connection, query, segments[start : start + 32]):
                yield number * grams.SEGMENT + 1, np.frombuffer(members, MEMBER)

    def _indexed(self) -> Sequence[int]:
        query = select(search_segments.c.segment).where(self._own)
        return self._connection.scalars(query.order_by(search_segments.c.segment)).all()

    def _sequence(self) -> int:
        query = select(watches.c.sequence).where(watches.c.id == self._watch)
        return self._connection.scalar(query) or 0

    def _edition(self) -> str | None:
        query = select(facts.c.value).where(facts.c.name == _EDITION)
        edition: str | None = self._connection.scalar(query)
        return edition


def facet_label(column: str, value: str | int | None) -> str:
    return f"{column} {'' if value is None else value}"


def forget_posts(connection: Connection, keys: Sequence[bytes]) -> None:
    """Delete the segments that hold these posts, which are changing. All watches must be locked."""
    if not keys:
        return
    query = select(memberships.c.watch, memberships.c.sequence).where(
        memberships.c.watch.in_(select(watches.c.id)), memberships.c.post.in_(VALUES)
    )
    rows = matching(connection, query, keys)
    for watch, number in {(watch, (sequence - 1) // grams.SEGMENT) for watch, sequence in rows}:
        for table in (search_segments, search_shards):
            gone = table.c.watch == watch, table.c.segment == number
            connection.execute(delete(table).where(*gone))
    upsert(connection, facts, [(_EDITION, uuid4().hex)], "replace")
