"""Which posts are wanted, in what order, and the SQL that says so."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import eq
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, func, literal, select

from stream_app.pipeline.windows import ALWAYS, Period
from stream_app.query.tree import Query
from stream_app.store.schema import HAS_TEXT, claims, echoes, events, labels, memberships, posts
from stream_app.store.search_index import FACETS

Sort = Literal["newest", "oldest", "shared", "negative", "positive"]

_LAST_TIME = (1 << 48) - 1


class Box(NamedTuple):
    """Degrees, in GeoJSON's order."""

    west: float
    south: float
    east: float
    north: float


@dataclass(frozen=True)
class PostFilter:
    """A post must meet every part that is given, and any one value of a part that has several."""

    query: Query | None = None
    period: Period = ALWAYS
    event: int | None = None
    """With all that it has merged with."""
    topics: tuple[int, ...] = ()
    dmmot_topics: tuple[int, ...] = ()
    focus: int | str | None = None
    """A group of topics by its number, or a named focus."""
    figure: tuple[str, str, int] | None = None
    """The kind, group's key and count that the `event`'s posts must state."""
    development: int | None = None
    numbers: tuple[int, ...] | None = None
    """Sequence numbers."""
    ids: tuple[str, ...] = ()
    fingerprints: tuple[int, ...] = ()
    sentiments: tuple[str, ...] = ()
    voices: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    """The empty name stands for posts with no region."""
    not_regions: tuple[str, ...] = ()
    box: Box | None = None
    copies: bool = True
    sort: Sort = "newest"

    def facets(self) -> dict[str, tuple[str | int, ...]]:
        """Give the parts that the search index can answer, by column."""
        given: list[tuple[str | int, ...]]
        given = [self.sources, self.regions, self.sentiments, self.ids, self.fingerprints]
        return {column: values for column, values in zip(FACETS, given, strict=True) if values}

    def key_bounds(self) -> tuple[bytes, bytes]:
        """A key starts with its post's time."""
        low, high = (min(max(time, 0), _LAST_TIME).to_bytes(6) for time in self.period)
        return low, high

    def on_posts(self) -> Iterator[ColumnElement[bool]]:
        """Give the conditions on a post's own row, other than its time and its words."""
        yield HAS_TEXT
        region = func.coalesce(posts.c.region, "")
        for column, values in self.facets().items():
            yield (region if column == "region" else posts.c[column]).in_(values)
        if self.not_regions:
            yield region.not_in(self.not_regions)
        if self.box:
            yield posts.c.lon.between(self.box.west, self.box.east)
            yield posts.c.lat.between(self.box.south, self.box.north)

    def on_memberships(self) -> Iterator[ColumnElement[bool]]:
        if self.voices:
            yield memberships.c.voice.in_(self.voices)
        if not self.copies:
            yield ~memberships.c.copy

    def subjects(self, watch: int) -> list[ColumnElement[bool]]:
        """Give the conditions on a post's sequence number. An index alone answers each."""
        member, sets = memberships.alias().c, list[Any]()
        own = select(member.sequence).where(member.watch == watch)
        if self.event is not None:
            asked, kin = events.alias().c, events.alias().c
            root = select(asked.root).where(asked.watch == watch, asked.id == self.event)
            family = select(kin.id).where(kin.watch == watch, kin.root == root.scalar_subquery())
            sets.append(own.where(member.event.in_(family)))
            if self.figure:
                stated = map(eq, claims.c["kind", "whom", "count"], self.figure, strict=False)
                theirs = claims.c.watch == watch, claims.c.event.in_(family)
                sets.append(select(claims.c.sequence).where(*theirs, *stated))
        if self.development is not None:
            carried = echoes.c.watch == watch, echoes.c.development == self.development
            sets.append(select(echoes.c.sequence).where(*carried))
        if self.numbers is not None:
            sets.append(self.numbers)
        if conditions := [*self._on_labels()]:
            inside = labels.c.watch == watch, labels.c.post.between(*self.key_bounds())
            sets.append(
                own.where(member.post.in_(select(labels.c.post).where(*inside, *conditions)))
            )
        return [memberships.c.sequence.in_(numbers) for numbers in sets]

    def _on_labels(self) -> Iterator[ColumnElement[bool]]:
        if self.topics or self.dmmot_topics:
            yield labels.c.topic.in_(self.topics) | labels.c.dmmot_topic.in_(self.dmmot_topics)
        if isinstance(self.focus, int):
            yield labels.c.focus == self.focus
        elif self.focus:
            yield labels.c.named != ""
            yield (literal(",") + labels.c.named + ",").contains(f",{self.focus},", autoescape=True)
