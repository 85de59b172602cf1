"""The tables. Times are epoch milliseconds, and probabilities and scores are per mille.

Every change here needs a migration.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

COUNTERS = ("stored", "repeats", "unmatched", "rejected")
MEASURES = (
    *("posts", "copies", "negative", "neutral", "positive"),
    *("score_sum", "negative_score_sum", "positive_score_sum"),
)


def _keys(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, primary_key=True, autoincrement=False) for name in names]


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


facts = Table("facts", metadata, *_keys(Text, "name"), *_required(Text, "value"))

# `sequence` numbers a watch's posts in the order of arrival, and fences off a stale owner.
watches = Table(
    "watches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    *_required(BigInteger, "sequence", "model_since", "watermark", *COUNTERS),
    *_required(Text, "model", "lanes"),
)

# One row for each EnrichedPost. A key starts with the time, so a range of keys is a period.
posts = Table(
    "posts",
    metadata,
    *_keys(LargeBinary, "key"),
    Column("text_key", LargeBinary, nullable=False, unique=True),
    *_required(BigInteger, "created_at", "fingerprint"),
    *_required(Text, "source", "id", "precision", "model", "sentiment"),
    *_optional(Integer, "negative", "positive"),
    *_optional(Text, "author", "parent_id", "region"),
    *_optional(Double, "lat", "lon"),
    *_optional(BigInteger, "likes", "reposts", "comments"),
    *_optional(Text, "url"),
    *_required(LargeBinary, "vector", "sentences"),
    *_required(Text, "hashtags", "words", "text"),
)

# `event` is the event that the post joined; `events.root` is where merges have taken it since.
memberships = Table(
    "memberships",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "sequence"),
    *_required(LargeBinary, "post"),
    *_optional(BigInteger, "event"),
    *_required(Boolean, "copy"),
    Index("memberships_by_post", "watch", "post", unique=True),
    Index("memberships_by_event", "watch", "event", "sequence"),
    sqlite_with_rowid=False,
)

# `ended` is the sequence number at which the event merged or, with no `merged_into`, retired.
events = Table(
    "events",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "id"),
    *_required(BigInteger, "root", "first_seen", "last_seen"),
    *_optional(BigInteger, "ended", "merged_into"),
    Index("events_by_root", "watch", "root"),
    sqlite_with_rowid=False,
)

centroids = Table(
    "centroids",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event"),
    *_required(LargeBinary, "state"),
)

event_hours = Table(
    "event_hours",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event", "hour"),
    *_required(BigInteger, *MEASURES),
    Index("event_hours_by_hour", "watch", "hour"),
    sqlite_with_rowid=False,
)

# Posts with no region count under '', so an hour's rows add up to the whole watch.
region_hours = Table(
    "region_hours",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "hour"),
    *_keys(Text, "region"),
    *_required(BigInteger, *MEASURES),
    sqlite_with_rowid=False,
)

rejects = Table(
    "rejects",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("key", LargeBinary, nullable=False, unique=True),
    *_required(Text, "place", "cause", "detail"),
    *_optional(Text, "id", "excerpt"),
)
