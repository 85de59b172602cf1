"""A watch's posts and events as they stood at a job's cut-off."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, and_, bindparam, case, func, select

from stream_app.pipeline.windows import Period
from stream_app.store.bulk import VALUES, StoredRow, matching, parameter
from stream_app.store.schema import HAS_TEXT, events, labels, memberships, posts

_CHUNK = 2000


class WindowPost(NamedTuple):
    """A post with its place in the watch, and its labels. `named` is None until it has them."""

    key: bytes
    sequence: int
    event: int | None
    copy: bool
    voice: str | None
    topic: int | None
    dmmot_topic: int | None
    focus: int | None
    named: str | None
    created_at: int
    words: str
    text: str
    vector: bytes
    model: str
    negative: int | None
    sentiment: str
    positive: int | None
    precision: str


class CitedPost(NamedTuple):
    """A post that may be quoted."""

    key: bytes
    id: str
    source: str
    url: str | None
    hashtags: str
    author: str | None
    created_at: int
    words: str
    text: str
    vector: bytes
    model: str
    negative: int | None
    voice: str | None = None


CITED = (*posts.c[CitedPost._fields[:-1]], memberships.c.voice)


class AsOf:
    """Reads through one view of the store, and shows nothing that came after `cutoff`."""

    def __init__(self, connection: Connection, watch: int, cutoff: int) -> None:
        self._connection, self._values = connection, {"w": watch, "cutoff": cutoff}
        self._families: dict[int, list[int]] = {}

    def members(self, period: Period) -> Iterator[Sequence[StoredRow]]:
        """Give a period's posts in time order, in chunks: keys, memberships and any labels."""
        return self._chunks(_MEMBERS, period)

    def posts(self, period: Period) -> Iterator[list[WindowPost]]:
        """Give `members`, with the posts' texts and features."""
        return (list(map(WindowPost._make, rows)) for rows in self._chunks(_POSTS, period))

    def chosen(self, keys: Sequence[bytes]) -> dict[bytes, CitedPost]:
        """Leave out those whose text has been dropped."""
        rows = matching(self._connection, _CHOSEN, keys, self._values)
        return {post.key: post for post in map(CitedPost._make, rows)}

    def is_mostly_dropped(self, period: Period) -> bool:
        """Say whether retention has taken the text of over half of a period's posts."""
        kept, whole = self._connection.execute(_WITH_TEXT, self._values | _bounds(period)).one()
        return bool(2 * kept < whole)

    def words(self, keys: Sequence[bytes]) -> Iterator[StoredRow]:
        """Give posts' `key`, `sequence`, `event`, `created_at` and `words`."""
        return matching(self._connection, _WORDS, keys, self._values)

    def sampled(self, period: Period, most: int) -> list[bytes]:
        """Give the keys of a period's latest posts that were set aside for refits."""
        values = self._values | _bounds(period) | {"most": most}
        return list(self._connection.scalars(_SAMPLED, values))

    def roots(self, joined: Collection[int]) -> dict[int, int]:
        """Map events to where merges had taken them."""
        merged: dict[int, int] = {}
        asked = set(joined)
        while found := dict(
            map(tuple, matching(self._connection, _MERGED, [*asked], self._values))
        ):
            merged |= found
            asked = set(found.values()) - merged.keys()
        roots = {}
        for event in joined:
            root = event
            while root in merged:
                root = merged[root]
            roots[event] = root
        return roots

    def families(self, roots: Collection[int]) -> dict[int, int]:
        """Map these events, and all that had merged into them, to their roots."""
        taken: dict[int, list[int]] = {}
        unknown = [root for root in roots if root not in self._families]
        for event, into in matching(self._connection, _KIN, unknown, self._values):
            taken.setdefault(into, []).append(event)
        self._families |= {root: family_of(root, taken) for root in unknown}
        return {event: root for root in roots for event in self._families[root]}

    def _chunks(
        self, query: Select[*tuple[Any, ...]], period: Period
    ) -> Iterator[Sequence[StoredRow]]:
        bounds = _bounds(period)
        while rows := self._connection.execute(query, self._values | bounds).all():
            yield rows
            if len(rows) < _CHUNK:
                return
            bounds["low"] = rows[-1].key


def family_of(root: int, taken: Mapping[int, Sequence[int]]) -> list[int]:
    """Give an event and all that it has `taken` in, each before those that it took in."""
    family, waiting = [], [root]
    while waiting:
        family.append(event := waiting.pop())
        waiting += reversed(taken.get(event, ()))
    return family


def _bounds(period: Period) -> dict[str, Any]:
    """A key starts with its post's time."""
    return {"low": max(period.start, 0).to_bytes(6), "high": max(period.end, 0).to_bytes(6)}


_WATCH = parameter("w")
_KEY = memberships.c.post
_PLACE = tuple(memberships.c["sequence", "event", "copy", "voice"])
_FEATURES = posts.c["created_at", "words", "text", "vector", "model", "negative"]
_LABELLED = (
    select(_KEY.label("key"), *_PLACE, *labels.c["topic", "dmmot_topic", "focus", "named"])
    .outerjoin_from(memberships, labels, and_(labels.c.watch == _WATCH, labels.c.post == _KEY))
    .where(memberships.c.watch == _WATCH, bindparam("low") < _KEY, bindparam("high") > _KEY)
    # The sum keeps the planner from walking the whole watch by sequence number.
    .where(memberships.c.sequence + 0 <= bindparam("cutoff"))
)
_MEMBERS = _LABELLED.order_by(_KEY).limit(_CHUNK)
_POSTS = _MEMBERS.join(posts, posts.c.key == _KEY).add_columns(
    *_FEATURES, *posts.c["sentiment", "positive", "precision"]
)
_CHOSEN = (
    select(*CITED)
    .outerjoin_from(posts, memberships, and_(memberships.c.watch == _WATCH, posts.c.key == _KEY))
    .where(posts.c.key.in_(VALUES), HAS_TEXT)
)
_WITH_TEXT = _LABELLED.join(posts, posts.c.key == _KEY).with_only_columns(
    func.count(case((HAS_TEXT, 1))), func.count()
)
_WORDS = (
    select(posts.c.key, *_PLACE[:2], *posts.c["created_at", "words"])
    # An outer join fixes the order of the tables.
    .outerjoin_from(posts, memberships, and_(memberships.c.watch == _WATCH, posts.c.key == _KEY))
    .where(posts.c.key.in_(VALUES))
)
_SAMPLED = (
    select(labels.c.post)
    .where(labels.c.watch == _WATCH, labels.c.sampled)
    .where(labels.c.post > bindparam("low"), labels.c.post < bindparam("high"))
    .order_by(labels.c.post.desc())
    .limit(bindparam("most"))
)
_ASKED = and_(events.c.watch == _WATCH, events.c.id.in_(VALUES))
_MERGED = select(events.c.id, events.c.merged_into).where(
    _ASKED, events.c.merged_into.is_not(None), events.c.ended <= bindparam("cutoff")
)
_FAMILY, _TAKEN = events.alias(), events.alias()
_ROOTED = select(_FAMILY.c.id).where(
    _FAMILY.c.watch == _WATCH, _FAMILY.c.root.in_(select(events.c.root).where(_ASKED))
)
_KIN = select(_TAKEN.c.id, _TAKEN.c.merged_into).where(
    _TAKEN.c.watch == _WATCH,
    _TAKEN.c.id.in_(_ROOTED),  # asked for by root, SQLite would walk the whole watch
    _TAKEN.c.merged_into.is_not(None),
    _TAKEN.c.ended <= bindparam("cutoff"),
)
