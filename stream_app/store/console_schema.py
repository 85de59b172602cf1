"""The tables of corrections and of the search index."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Table, Text

from stream_app.store.schema import metadata

# What users have asked for, in order. `kind` is rename (`event` to `value`), merge (`event` into
# `target`) or sentiment (`post` to `value`; `was` and the probabilities are the model's own).
# The times are wall time, and `applied_at` is null while a row waits.
corrections = Table(
    "corrections",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("watch", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("event", BigInteger),
    Column("target", BigInteger),
    Column("post", LargeBinary),
    Column("value", Text, nullable=False),
    Column("was", Text),
    Column("negative", Integer),
    Column("positive", Integer),
    Column("made_at", BigInteger, nullable=False),
    Column("applied_at", BigInteger),
    Index("corrections_by_kind", "watch", "kind", "event"),
    Index("corrections_by_post", "post"),
    Index("corrections_by_applied", "applied_at"),
)

# A run of a watch's sequence numbers, the times of its posts, and what they are sorted by.
search_segments = Table(
    "search_segments",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("segment", BigInteger, primary_key=True, autoincrement=False),
    Column("earliest", BigInteger, nullable=False),
    Column("latest", BigInteger, nullable=False),
    Column("members", LargeBinary, nullable=False),
)

# A share of a segment's grams, each with the posts that hold it.
search_shards = Table(
    "search_shards",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("segment", BigInteger, primary_key=True, autoincrement=False),
    Column("shard", Integer, primary_key=True, autoincrement=False),
    Column("postings", LargeBinary, nullable=False),
)
