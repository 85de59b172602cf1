"""An event's title and keywords: from its posts, or as they were saved before the text went."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from models.events.description import Description, describe, members_of
from models.events.titles import without_tolls
from stream_app.store.bulk import StoredRow, upsert
from stream_app.store.corrections import given_title
from stream_app.store.schema import events, memberships, posts, titles

_SAMPLE = 200
_LEAST_QUOTED = 3  # distinct posts; the title of fewer would keep one person's words
_TITLE_WORDS = 4


class SavedTitle(NamedTuple):
    """A row of `titles`."""

    event: int
    posts: int
    title: str
    keywords: str


class _Sample(NamedTuple):
    """`rows` stand for about `posts` posts that have text. In a `whole` sample, all had."""

    rows: list[StoredRow]
    posts: int
    whole: bool


class Titles:
    """One watch's, through one open transaction."""

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch

    def describe(self, root: int) -> tuple[Description, StoredRow | None]:
        """Go by whichever rests on more posts, and give the most typical post that has text."""
        sample, description, typical = self._sample(root), Description("", (), 0), None
        if sample.rows:
            description = describe(members_of(sample.rows))
            typical = sample.rows[description.representative]
        if not sample.whole and (saved := self._saved(root)) and saved.posts >= sample.posts:
            description = Description(without_tolls(saved.title), tuple(saved.keywords.split()), 0)
        if given := given_title(self._connection, self._watch, [root]):
            description = Description(given, description.keywords, description.representative)
        return description, typical

    def to_save(self, root: int) -> SavedTitle | None:
        """Give what to save before some of an event's text goes, unless better is saved."""
        sample, saved = self._sample(root), self._saved(root)
        if sample.posts <= (saved.posts if saved else 0):
            return None
        found = describe(members_of(sample.rows))
        quoted = len(sample.rows) >= _LEAST_QUOTED
        title = found.title if quoted else " ".join(found.keywords[:_TITLE_WORDS])
        return SavedTitle(root, sample.posts, title, " ".join(found.keywords))

    def save(self, rows: Sequence[SavedTitle]) -> None:
        upsert(self._connection, titles, [(self._watch, *row) for row in rows], "replace")

    def _saved(self, root: int) -> SavedTitle | None:
        rows = self._connection.execute(_SAVED, {"w": self._watch, "root": root})
        return max(map(SavedTitle._make, rows), key=lambda t: (t.posts, t.event), default=None)

    def _sample(self, root: int) -> _Sample:
        """Give posts spread evenly over an event's life, leaving out copies where it can."""
        numbers = sorted(self._connection.scalars(_NUMBERS, {"w": self._watch, "root": root}))
        stride = -(-len(numbers) // _SAMPLE)
        chosen = {"w": self._watch, "numbers": numbers[::stride]}
        rows = self._connection.execute(_SAMPLED, chosen).all()
        kept = [row for row in rows if row.id]
        distinct = [row for row in kept if not row.copy] or kept[:1]
        return _Sample(distinct, len(kept) * stride, len(kept) == len(rows))


# Built once, since they run for every event.
_W = bindparam("w", type_=events.c.watch.type)
KIN = select(events.c.id).where(events.c.watch == _W, events.c.root == bindparam("root"))
KIN = KIN.correlate(None)
_SAVED = select(*titles.c[SavedTitle._fields]).where(titles.c.watch == _W, titles.c.event.in_(KIN))
_NUMBERS = select(memberships.c.sequence).where(
    memberships.c.watch == _W, memberships.c.event.in_(KIN)
)
_SAMPLED = (
    select(*posts.c["id", "text", "words", "hashtags", "vector", "model"], memberships.c.copy)
    .join_from(memberships, posts, posts.c.key == memberships.c.post)
    .where(memberships.c.watch == _W)
    .where(memberships.c.sequence.in_(bindparam("numbers", expanding=True)))
    .order_by(memberships.c.sequence)
)
