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
VOICES = ("own", "news", "promotion", "copied")
"""They add up to `posts`, less those stored before voices were. `copied` leaves out promotion."""
BY_VOICE = (*VOICES, "own_negative", "own_neutral", "own_positive")
MEASURES = (
    *("posts", "copies", "negative", "neutral", "positive"),
    *("score_sum", "negative_score_sum", "positive_score_sum"),
    *BY_VOICE,
)


def _keys(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, primary_key=True, autoincrement=False) for name in names]


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _measures() -> list[Column[Any]]:
    return [
        Column(name, BigInteger, nullable=False, server_default="0" if name in BY_VOICE else None)
        for name in MEASURES
    ]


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

# What retention leaves in these columns of a post. The rest still counts it, and knows a repeat.
DROPPED: dict[str, object] = {
    **dict.fromkeys(("id", "hashtags", "words", "text"), ""),
    **dict.fromkeys(("vector", "sentences"), b""),
    **dict.fromkeys(("author", "parent_id", "url", "lat", "lon", "likes", "reposts", "comments")),
}
_LOCATED = posts.c.lat.is_not(None)
Index("posts_located", posts.c.key, sqlite_where=_LOCATED, postgresql_where=_LOCATED)
HAS_TEXT = posts.c.id != ""

# A watch's posts from `start` to `end` that were stored on the wall clock's day from `stored`.
# They are numbered within `first` to `last`. Retention has let go of the keys up to `after`.
lots = Table(
    "lots",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "start", "stored"),
    *_required(BigInteger, "end", "first", "last"),
    *_required(LargeBinary, "after"),
)

# `event` is the event that the post joined; `events.root` is where merges have taken it since.
# A post that was stored before voices were has none.
memberships = Table(
    "memberships",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "sequence"),
    *_required(LargeBinary, "post"),
    *_optional(BigInteger, "event"),
    *_required(Boolean, "copy"),
    *_optional(Text, "voice"),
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

# An event as it was described from about `posts` posts, before retention dropped their text.
titles = Table(
    "titles",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event"),
    *_required(BigInteger, "posts"),
    *_required(Text, "title", "keywords"),
    sqlite_with_rowid=False,
)

centroids = Table(
    "centroids",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event"),
    *_required(LargeBinary, "state"),
)

# A live event's `Dossier`, as MessagePack.
dossiers = Table(
    "dossiers",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event"),
    *_required(LargeBinary, "state"),
)

# The next three tables point into posts, and copy no sentence. `start` and `end` are a span.

# It was recognised at post `found`, and began with post `first`. `body` is a `Finding` as JSON.
developments = Table(
    "developments",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "id"),
    *_required(BigInteger, "event", "found", "first", "at"),
    *_required(Integer, "start", "end"),
    *_required(Text, "body"),
    Index("developments_by_event", "watch", "event", "found"),
    sqlite_with_rowid=False,
)

# A post that carries a development.
echoes = Table(
    "echoes",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "development", "sequence"),
    *_required(BigInteger, "at"),
    sqlite_with_rowid=False,
)

# A figure that a post states. `whom` is the key of the group that it counts, or '' for all.
claims = Table(
    "claims",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event", "sequence"),
    *_keys(Integer, "place"),
    *_required(BigInteger, "at"),
    *_required(Text, "kind", "whom"),
    *_required(BigInteger, "count"),
    *_required(Text, "bound"),
    *_optional(Text, "cited"),
    *_required(Boolean, "official"),
    *_required(Integer, "start", "end"),
    sqlite_with_rowid=False,
)

event_hours = Table(
    "event_hours",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event", "hour"),
    *_measures(),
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
    *_measures(),
    sqlite_with_rowid=False,
)

# `noticed_at` is when retention first saw the row, by the wall clock.
rejects = Table(
    "rejects",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("key", LargeBinary, nullable=False, unique=True),
    *_required(Text, "place", "cause", "detail"),
    *_optional(Text, "id", "excerpt"),
    *_optional(BigInteger, "noticed_at"),
)

# A watch's `Windows`, as JSON.
windows = Table("windows", metadata, *_keys(Integer, "watch"), *_required(Text, "state"))

# The queue. A job's row goes in the transaction that stores its results.
jobs = Table(
    "jobs",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "number"),
    *_required(Text, "kind"),
    *_required(BigInteger, "start", "end", "cutoff"),
    *_required(Boolean, "partial"),
    Column("mode", Integer, nullable=False, server_default="0"),
    sqlite_with_rowid=False,
)

# Only jobs write the tables below, in order, so a job finds nothing in them from its own future.

# The latest fit of both topic models, made at `end` on posts from `start`. Older files that are
# imported later have a row of their own.
fits = Table(
    "fits",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "end"),
    *_required(BigInteger, "start", "cutoff", "posts"),
    *_required(LargeBinary, "state"),
)

# A row for each topic at each refit. `change` is born, kept, merged or ended. `before` counts the
# previous window's posts under this fit, and DMMOT's `curve` is JSON.
topics = Table(
    "topics",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "fitted"),
    *_keys(Text, "model"),
    *_keys(BigInteger, "id"),
    *_required(Text, "change", "words"),
    *_required(BigInteger, "posts", "before"),
    *_optional(BigInteger, "focus", "merged_into"),
    *_optional(Text, "curve"),
    Index("topics_by_id", "watch", "id"),
    sqlite_with_rowid=False,
)

# `named` joins the post's named foci with commas. Refits draw on the `sampled` posts.
labels = Table(
    "labels",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(LargeBinary, "post"),
    *_optional(BigInteger, "topic", "dmmot_topic", "focus"),
    *_required(Text, "named"),
    *_required(Boolean, "sampled"),
    sqlite_with_rowid=False,
)

# `kind` is all, event, ktf-btm, dmmot, focus, named or untimed. `first` and `last` are times.
subject_hours = Table(
    "subject_hours",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(Text, "kind", "subject"),
    *_keys(BigInteger, "hour"),
    *_required(BigInteger, "first", "last"),
    *_measures(),
    Index("subject_hours_by_hour", "watch", "hour"),
    sqlite_with_rowid=False,
)

# `kind` is window or day, and `body` is a `Summary` as JSON.
summaries = Table(
    "summaries",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(Text, "kind"),
    *_keys(BigInteger, "start", "end"),
    *_required(BigInteger, "cutoff"),
    *_required(Boolean, "partial"),
    *_required(Text, "body"),
    Index("summaries_by_partial", "watch", "partial", "start"),
)

# `body` is an `Alert` as JSON. Only users set the last two times, which are wall time.
alerts = Table(
    "alerts",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(Text, "id"),
    *_required(Text, "rule", "subject"),
    *_required(BigInteger, "fired_at"),
    *_optional(BigInteger, "resolved_at", "acknowledged_at", "muted_until"),
    *_required(Text, "body"),
    Index("alerts_by_rule", "watch", "rule", "resolved_at"),
)

# The rules' state, as MessagePack: a watch's `Vigil`, and each live event's `Chorus`.
vigils = Table("vigils", metadata, *_keys(Integer, "watch"), *_required(LargeBinary, "state"))
choruses = Table(
    "choruses",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "event"),
    *_required(LargeBinary, "state"),
)

# A row for each message on each channel. `state` is waiting, delivered, given-up or dropped, and
# `subject` is the alert's id or else the message's. `at` is event time; the others are wall time.
outbox = Table(
    "outbox",
    metadata,
    Column("number", Integer, primary_key=True),
    *_required(Text, "channel", "id", "subject", "status", "severity", "state"),
    *_required(BigInteger, "at", "queued_at"),
    *_required(Integer, "attempts", "detail"),
    *_optional(BigInteger, "finished_at"),
    *_optional(Text, "parcel", "error"),
    *_required(Text, "message"),
    Index("outbox_by_id", "id", "channel", unique=True),
    Index("outbox_by_state", "state", "channel", "number"),
    Index("outbox_by_subject", "subject", "channel"),
)

# A channel's `Turn` and tallies. `number` fences off a dispatcher whose lease has run out.
channels = Table(
    "channels",
    metadata,
    *_keys(Text, "name"),
    *_required(BigInteger, "number", "free_at", "refresh_at", "failures", "delivered", "given_up"),
    *_required(Boolean, "leased"),
    *_optional(Text, "gone", "last_error"),
    *_optional(BigInteger, "last_error_at"),
)

# The alerts that Alertmanager must be reminded of, each with its latest row in the outbox.
standing_alerts = Table(
    "standing_alerts", metadata, *_keys(Text, "channel", "subject"), *_required(Integer, "entry")
)

# Results that wait for Kafka. A row holds messages of one kind, and goes once they are confirmed.
results = Table(
    "results",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    *_required(Text, "kind"),
    *_required(Integer, "messages"),
    *_required(BigInteger, "queued_at"),
    *_required(LargeBinary, "body"),
)

# `step` is window or day, and `topic` is 0 for the whole watch.
forecasts = Table(
    "forecasts",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(Text, "step"),
    *_keys(BigInteger, "made_at", "topic"),
    *_keys(Text, "series"),
    *_keys(BigInteger, "start"),
    *_required(BigInteger, "end"),
    *_required(Double, "value", "low", "high"),
    *_required(Text, "model"),
    sqlite_with_rowid=False,
)

# The list of what needs a look points into posts, and holds no text.

# An item's id is the number of the post that put it on the list, and `listed_at` is the end of
# that post's window. `score` ranks it among items of its kind.
review_items = Table(
    "review_items",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "id"),
    *_required(Text, "kind"),
    *_required(BigInteger, "listed_at"),
    *_required(Double, "score"),
    *_required(Boolean, "provisional"),
    Index("review_items_by_time", "watch", "listed_at"),
    sqlite_with_rowid=False,
)

# An item's post, which the job for the window that ends at `added_at` gave it.
review_posts = Table(
    "review_posts",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "item"),
    *_keys(LargeBinary, "post"),
    *_required(BigInteger, "added_at"),
    Index("review_posts_by_post", "watch", "post"),
    sqlite_with_rowid=False,
)

# A post that tells of a wrong, and so may turn out to be part of a grievance.
gripes = Table(
    "gripes",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(LargeBinary, "post"),
    *_required(Double, "score"),
    sqlite_with_rowid=False,
)

# Only users write this, so it outlasts a draft's item. The time is wall time.
dismissals = Table(
    "dismissals",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "item"),
    *_required(BigInteger, "dismissed_at"),
    sqlite_with_rowid=False,
)

# What users have asked for, in order. `kind` is rename (`event` to `value`), merge (`event` into
# `target`) or sentiment (`post` to `value`; `was` and the probabilities are the model's own).
# The times are wall time, and `applied_at` is null while a row waits.
corrections = Table(
    "corrections",
    metadata,
    Column("number", Integer, primary_key=True),
    *_required(Integer, "watch"),
    *_required(Text, "kind"),
    *_optional(BigInteger, "event", "target"),
    *_optional(LargeBinary, "post"),
    *_required(Text, "value"),
    *_optional(Text, "was"),
    *_optional(Integer, "negative", "positive"),
    *_required(BigInteger, "made_at"),
    *_optional(BigInteger, "applied_at"),
    Index("corrections_by_kind", "watch", "kind", "event"),
    Index("corrections_by_post", "post"),
    Index("corrections_by_applied", "applied_at"),
)

# A run of a watch's sequence numbers, the times of its posts, and what they are sorted by.
search_segments = Table(
    "search_segments",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "segment"),
    *_required(BigInteger, "earliest", "latest"),
    *_required(LargeBinary, "members"),
)

# A share of a segment's grams, each with the posts that hold it.
search_shards = Table(
    "search_shards",
    metadata,
    *_keys(Integer, "watch"),
    *_keys(BigInteger, "segment"),
    *_keys(Integer, "shard"),
    *_required(LargeBinary, "postings"),
)
