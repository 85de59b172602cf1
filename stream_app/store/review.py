"""Read and write the list of what needs a look."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import (
    Connection,
    and_,
    bindparam,
    delete,
    exists,
    func,
    literal_column,
    or_,
    select,
)

from stream_app.pipeline.windows import ALWAYS, Period
from stream_app.store.bulk import VALUES, matching, parameter, upsert
from stream_app.store.schema import (
    HAS_TEXT,
    dismissals,
    gripes,
    labels,
    memberships,
    posts,
    review_items,
    review_posts,
)


class ItemRow(NamedTuple):
    id: int
    kind: str
    listed_at: int
    score: float
    provisional: bool


class NewPost(NamedTuple):
    """What is read of each of a window's posts."""

    key: bytes
    sequence: int
    event: int | None
    voice: str | None
    negative: int | None
    reach: int
    text: str


class ItemPost(NamedTuple):
    """Retention leaves only its key and time."""

    key: bytes
    created_at: int
    id: str
    source: str
    url: str | None
    author: str | None
    reach: int
    words: str
    text: str
    vector: bytes
    model: str


class Review:
    """One watch's, through one open transaction."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def new_posts(self, period: Period, cutoff: int, after: bytes, most: int) -> list[NewPost]:
        """Give a period's next posts that no job has seen. Copies and promotion are left out."""
        values = self._values(period, cutoff=cutoff, most=most)
        values["low"] = max(_key(period.start), after)
        return list(map(NewPost._make, self._connection.execute(_NEW, values)))

    def latest(self, period: Period, cutoff: int, most: int) -> list[bytes]:
        """Give the keys of a period's last posts, without copies."""
        values = self._values(period, cutoff=cutoff, most=most)
        return list(self._connection.scalars(_LATEST, values))

    def reaches(self, period: Period, cutoff: int, most: int) -> list[int]:
        """Give the reach of a period's last posts."""
        values = self._values(period, cutoff=cutoff, most=most)
        return list(self._connection.scalars(_REACHES, values))

    def event_sizes(self, period: Period, cutoff: int) -> dict[int, int]:
        """Count a period's posts by the event that they joined, without copies."""
        rows = self._connection.execute(_SIZES, self._values(period, cutoff=cutoff))
        return {event: size for event, size in rows if event is not None}

    def latest_in(self, events: Collection[int], cutoff: int, most: int) -> list[int]:
        """Give the times of the posts that came last to some events, without copies."""
        values = {"w": self._watch, "cutoff": cutoff, "most": most}
        rows = matching(self._connection, _LATEST_IN, sorted(events), values)
        return [int.from_bytes(key[:6]) for (key,) in rows]

    def gripes(self, period: Period, most: int) -> dict[bytes, float]:
        """Give the scores of a period's most serious posts about a wrong."""
        rows = self._connection.execute(_GRIPES, self._values(period, most=most))
        return {row.post: row.score for row in rows}

    def posts(self, keys: Sequence[bytes]) -> list[ItemPost]:
        """Leave out those whose text has been dropped."""
        return sorted(map(ItemPost._make, matching(self._connection, _CHOSEN, keys)))

    def holders(self, kind: str, keys: Sequence[bytes]) -> dict[bytes, int]:
        """Map posts to the items of one kind that hold them."""
        rows = matching(self._connection, _HOLDERS, keys, {"w": self._watch, "kind": kind})
        return {row.post: row.item for row in rows}

    def items(self, listed: Period) -> list[ItemRow]:
        """Give the items of the windows that end within a period, or at its end."""
        values = {"w": self._watch, "start": listed.start, "end": listed.end}
        return list(map(ItemRow._make, self._connection.execute(_ITEMS, values)))

    def open(self, most: int | None, listed: Period = ALWAYS) -> list[ItemRow]:
        """Give the items that nobody has dismissed, newest first."""
        query = _LISTED.where(_IS_OPEN).order_by(review_items.c.listed_at.desc(), _ID.desc())
        rows = self._connection.execute(query.limit(most), {"w": self._watch} | listed._asdict())
        return list(map(ItemRow._make, rows))

    def open_count(self) -> int:
        query = _ROWS.where(_IS_OPEN).with_only_columns(func.count(_ID))
        return self._connection.scalar(query, {"w": self._watch}) or 0

    def dismissed(self, most: int | None, listed: Period = ALWAYS) -> list[tuple[ItemRow, int]]:
        """Give items with the times of their dismissal, the latest first."""
        time = dismissals.c.dismissed_at
        query = (
            _LISTED.join(dismissals, _DISMISSAL).add_columns(time).order_by(time.desc(), _ID.desc())
        )
        rows = self._connection.execute(query.limit(most), {"w": self._watch} | listed._asdict())
        return [(ItemRow(*row), at) for *row, at in rows]

    def has(self, item: int) -> bool:
        own = review_items.c.watch == self._watch, review_items.c.id == item
        return self._connection.scalar(select(review_items.c.id).where(*own)) is not None

    def item_posts(self, item: int, until: int) -> list[ItemPost]:
        values = {"w": self._watch, "item": item, "until": until}
        return list(map(ItemPost._make, self._connection.execute(_ITEM_POSTS, values)))

    def dismiss(self, item: int, now: int) -> None:
        upsert(self._connection, dismissals, [(self._watch, item, now)])

    def restore(self, item: int) -> None:
        own = dismissals.c.watch == self._watch, dismissals.c.item == item
        self._connection.execute(delete(dismissals).where(*own))

    def add(
        self,
        items: Sequence[ItemRow],
        held: Sequence[tuple[int, bytes]],
        scores: dict[bytes, float],
        end: int,
    ) -> None:
        """Store what the job for the window that ends at `end` found."""
        watch = self._watch
        upsert(self._connection, review_items, [(watch, *item) for item in items])
        upsert(self._connection, review_posts, [(watch, *pair, end) for pair in held])
        upsert(self._connection, gripes, [(watch, *pair) for pair in scores.items()])

    def forget_gripes(self, before: int) -> None:
        old = gripes.c.watch == self._watch, gripes.c.post < _key(before)
        self._connection.execute(delete(gripes).where(*old))

    def _values(self, period: Period, **others: int) -> dict[str, object]:
        return {"w": self._watch, "low": _key(period.start), "high": _key(period.end), **others}


def _key(time: int) -> bytes:
    return max(time, 0).to_bytes(6)


_WATCH, _KEY = parameter("w"), memberships.c.post
_REACH = (
    func.coalesce(posts.c.likes, 0)
    + func.coalesce(posts.c.reposts, 0)
    + func.coalesce(posts.c.comments, 0)
).label("reach")
_MEMBERS = select(_KEY).where(
    memberships.c.watch == _WATCH,
    bindparam("low") < _KEY,
    bindparam("high") > _KEY,
    # The sum keeps the planner from walking the whole watch by sequence number.
    memberships.c.sequence + 0 <= bindparam("cutoff"),
    ~memberships.c["copy"],
)
_WITH_TEXT = _MEMBERS.join_from(memberships, posts, posts.c.key == _KEY).where(HAS_TEXT)
_NEW = (
    _WITH_TEXT.outerjoin(labels, and_(labels.c.watch == _WATCH, labels.c.post == _KEY))
    .add_columns(*memberships.c["sequence", "event", "voice"], posts.c.negative, _REACH)
    .add_columns(posts.c.text)
    .where(labels.c.post.is_(None))
    .where(or_(memberships.c.voice.is_(None), memberships.c.voice.in_(("own", "news"))))
    .order_by(_KEY)
    .limit(bindparam("most"))
)
_LATEST = _WITH_TEXT.order_by(_KEY.desc()).limit(bindparam("most"))
_REACHES = _LATEST.with_only_columns(_REACH)
# The sum keeps the planner from walking the whole watch by event.
_EVENT = (memberships.c.event + literal_column("0")).label("joined")
_SIZES = _MEMBERS.with_only_columns(_EVENT, func.count()).group_by(_EVENT)
_OTHER = memberships.alias()
# The inner query reads the events' index alone. Without it, the planner walks the whole watch.
_IN_EVENTS = (
    select(_OTHER.c.sequence)
    .where(_OTHER.c.watch == _WATCH, _OTHER.c.event.in_(VALUES))
    .where(_OTHER.c.sequence + 0 <= bindparam("cutoff"))
)
_LATEST_IN = (
    select(_KEY)
    .where(memberships.c.watch == _WATCH, memberships.c.sequence.in_(_IN_EVENTS))
    .where(~memberships.c["copy"])
    .order_by(memberships.c.sequence.desc())
    .limit(bindparam("most"))
)
_GRIPES = (
    select(gripes.c.post, gripes.c.score)
    .join_from(gripes, posts, posts.c.key == gripes.c.post)
    .where(gripes.c.watch == _WATCH, HAS_TEXT)
    .where(gripes.c.post > bindparam("low"), gripes.c.post < bindparam("high"))
    .order_by(gripes.c.score.desc(), gripes.c.post.desc())
    .limit(bindparam("most"))
)
_POST = select(*(_REACH if name == "reach" else posts.c[name] for name in ItemPost._fields))
_CHOSEN = _POST.where(posts.c.key.in_(VALUES), HAS_TEXT)
_ITEM_POSTS = (
    _POST.join_from(review_posts, posts, posts.c.key == review_posts.c.post)
    .where(review_posts.c.watch == _WATCH, review_posts.c.item == bindparam("item"))
    .where(review_posts.c.added_at <= bindparam("until"))
    .order_by(review_posts.c.post)
)
_HOLDERS = (
    select(review_posts.c.post, review_posts.c.item)
    .join(
        review_items, and_(review_items.c.watch == _WATCH, review_items.c.id == review_posts.c.item)
    )
    .where(review_posts.c.watch == _WATCH, review_posts.c.post.in_(VALUES))
    .where(review_items.c.kind == bindparam("kind"))
    .order_by(review_posts.c.item.desc())
)
_ID = review_items.c.id
_ROWS = select(*review_items.c[ItemRow._fields]).where(review_items.c.watch == _WATCH)
_DISMISSAL = and_(dismissals.c.watch == _WATCH, dismissals.c.item == _ID)
_IS_OPEN = ~exists().where(_DISMISSAL)
_LISTED = _ROWS.where(
    review_items.c.listed_at > bindparam("start"), review_items.c.listed_at <= bindparam("end")
)
_ITEMS = _LISTED.order_by(review_items.c.listed_at, review_items.c.id)
