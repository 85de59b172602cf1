"""Users' corrections: the queue of commands, and what the applied ones say."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, insert, select, update

from stream_app.store.bulk import VALUES, StoredRow, matching, parameter
from stream_app.store.schema import HAS_TEXT, corrections, events, memberships, posts

Kind = Literal["rename", "merge", "sentiment"]


class Correction(NamedTuple):
    """A row of `corrections`."""

    watch: int
    kind: Kind
    made_at: int
    event: int | None = None
    target: int | None = None
    post: bytes | None = None
    value: str = ""
    was: str | None = None
    negative: int | None = None
    positive: int | None = None
    applied_at: int | None = None
    number: int = 0


class Corrections:
    """Works through one open transaction."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, correction: Correction) -> int:
        values = correction._asdict()
        del values["number"]
        added = insert(corrections).values(values).returning(corrections.c.number)
        number: int = self._connection.execute(added).scalar_one()
        return number

    def waiting(self, most: int) -> list[Correction]:
        return [Correction(*row) for row in self._connection.execute(_WAITING, {"most": most})]

    def save(self, correction: Correction) -> None:
        change = update(corrections).where(corrections.c.number == correction.number)
        self._connection.execute(change.values(correction._asdict()))

    def latest(self, watch: int, most: int, before: int | None = None) -> list[Correction]:
        query = _ROWS.where(corrections.c.watch == watch).order_by(_NUMBER.desc()).limit(most)
        if before is not None:
            query = query.where(corrections.c.number < before)
        return [Correction(*row) for row in self._connection.execute(query)]

    def applied(self) -> int:
        return self._connection.scalar(select(func.count()).where(_APPLIED)) or 0

    def of_post(self, key: bytes) -> Correction | None:
        """Give the last that was applied to a post."""
        query = _ROWS.where(corrections.c.post == key, _APPLIED).order_by(_NUMBER.desc())
        row = self._connection.execute(query.limit(1)).first()
        return Correction(*row) if row else None

    def labelled(self, watches: Collection[int]) -> Iterator[StoredRow]:
        """Give each corrected post that has text, with `was` and `applied_at`, oldest first."""
        last = select(func.max(_NUMBER)).where(corrections.c.kind == "sentiment", _APPLIED)
        member = memberships.c.watch.in_(watches), memberships.c.post == posts.c.key
        query = (
            select(*posts.c["text", "sentiment", "id", "source", "created_at"])
            .add_columns(corrections.c.was, corrections.c.applied_at)
            .join_from(corrections, posts, posts.c.key == corrections.c.post)
            .where(_NUMBER.in_(last.group_by(corrections.c.post).correlate(None)))
            .where(HAS_TEXT, exists().where(*member))
            .order_by(_NUMBER)
        )
        yield from self._connection.execute(query, execution_options={"yield_per": 1000})


def merges_applied(connection: Connection, watch: int) -> int:
    """When this has grown, a tracker's centroids in memory are out of date."""
    return connection.scalar(_MERGES, {"w": watch}) or 0


def given_titles(connection: Connection, watch: int, among: Collection[int]) -> dict[int, str]:
    """Give the titles that users gave these events, or events that have merged with them.

    A title of the event that stands goes before those of the events that merged into it.
    """
    latest = dict(map(tuple, matching(connection, _TITLES, [*among], {"w": watch})))
    return {event: title for event, title in latest.items() if title}


def given_title(connection: Connection, watch: int, among: Collection[int]) -> str | None:
    """Give the title of the first of these events that a user has named."""
    titles = given_titles(connection, watch, among)
    return next((titles[event] for event in among if event in titles), None)


_W, _NUMBER = parameter("w"), corrections.c.number
_APPLIED = corrections.c.applied_at.is_not(None)
_ROWS = select(*corrections.c[Correction._fields])
_WAITING = (
    _ROWS.where(corrections.c.applied_at.is_(None)).order_by(_NUMBER).limit(bindparam("most"))
)
_MERGES = select(func.count()).where(
    corrections.c.watch == _W, corrections.c.kind == "merge", _APPLIED
)
_ASKED, _NAMED = events.alias(), events.alias()
_TITLES = (
    select(_ASKED.c.id, corrections.c.value)
    .select_from(_ASKED)
    .join(_NAMED, (_NAMED.c.watch == _W) & (_NAMED.c.root == _ASKED.c.root))
    .join(corrections, (corrections.c.watch == _W) & (corrections.c.event == _NAMED.c.id))
    .where(_ASKED.c.watch == _W, _ASKED.c.id.in_(VALUES), corrections.c.kind == "rename", _APPLIED)
    .order_by(_NAMED.c.id == _NAMED.c.root, _NUMBER)
)
IS_CORRECTED = exists().where(corrections.c.post == posts.c.key, _APPLIED)
"""Whether a user has given a post its sentiment."""
