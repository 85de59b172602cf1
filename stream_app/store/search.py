"""Find a watch's posts by their words and other marks, a page at a time.

A post's place is its rank in the chosen order, then its key: a page goes on from the last place of
the one before. The index, or SQL, names candidates in that order, and each is then tested in full.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    and_,
    func,
    literal,
    select,
    tuple_,
)

from models.text import grams
from stream_app.query.matching import Scanner, compiled
from stream_app.query.tokens import normal
from stream_app.query.tree import AllOf, AnyOf, Keyword, Near, Not, Query, keywords
from stream_app.store.bulk import VALUES, StoredRow, matching
from stream_app.store.corrections import IS_CORRECTED
from stream_app.store.hints import of_watch
from stream_app.store.schema import HAS_TEXT, events, labels, memberships, posts
from stream_app.store.search_filter import PostFilter, Sort
from stream_app.store.search_index import REACH, SCORE, SearchIndex, facet_label

__all__ = ["Count", "Page", "PostFilter", "Search"]

MOST_EXAMINED = 20_000
"""For one page. A search that the index cannot narrow gives a short page, and a place to go on."""
MOST_COUNTED, MOST_COUNTED_BY_WORDS = 10_000, 1000

_CHUNK = 500
_PLACE = np.dtype([("rank", ">u8"), ("key", "S16")])
_PLACE_BYTES = f"S{_PLACE.itemsize}"
_RANK_BYTES = 8
_KEY = memberships.c.post

_Numbers = NDArray[np.int64]


class Page(NamedTuple):
    """`next` is the place to go on from, if there may be more."""

    rows: list[StoredRow]
    next: bytes | None


class Count(NamedTuple):
    """If it is not `exact`, there may be more."""

    posts: int
    exact: bool


class Search:
    """One watch's posts that have text, through one view of the store.

    A row has a post's columns, `sequence`, `copy`, `voice`, `root`, its labels and `corrected`.
    """

    def __init__(self, connection: Connection, watch: int) -> None:
        self._connection, self._watch = connection, watch
        self._index = SearchIndex(connection, watch)
        self._members = select().join_from(memberships, posts, posts.c.key == _KEY)
        self._members = self._members.where(of_watch(memberships.c.watch, watch))
        self._whole = (
            self._members.add_columns(
                *posts.c, *memberships.c["sequence", "copy", "voice"], events.c.root
            )
            .add_columns(*labels.c["topic", "dmmot_topic", "focus", "named"])
            .add_columns(IS_CORRECTED.label("corrected"))
            .outerjoin(events, and_(events.c.watch == watch, events.c.id == memberships.c.event))
            .outerjoin(labels, and_(labels.c.watch == watch, labels.c.post == _KEY))
        )

    def page(self, wanted: PostFilter, limit: int, after: bytes | None = None) -> Page:
        examined, found = self._examine(wanted, after, limit + 1), list[bytes]()
        for number, (place, is_match) in enumerate(examined, 1):
            if is_match and len(found) == limit:
                return Page(self._rows(found), found[-1])
            if is_match:
                found.append(place)
            if number == MOST_EXAMINED:
                return Page(self._rows(found), place)
        return Page(self._rows(found), None)

    def all(self, wanted: PostFilter) -> Iterator[StoredRow]:
        examined = self._examine(wanted, None, MOST_EXAMINED)
        found = (place for place, is_match in examined if is_match)
        while places := list(islice(found, _CHUNK)):
            yield from self._rows(places)

    def count(self, wanted: PostFilter, most: int | None = None) -> Count:
        """Count no further than `most`, or by default than is quick."""
        most = most or (MOST_COUNTED_BY_WORDS if wanted.query else MOST_COUNTED)
        wanted = replace(wanted, sort="newest")
        if not self._needs_index(wanted):
            keys = self._matching(wanted, *wanted.key_bounds()).add_columns(_KEY)
            some = keys.limit(most + 1).subquery()
            found = self._connection.scalar(select(func.count()).select_from(some)) or 0
            return Count(min(found, most), found <= most)
        examined, found = self._examine(wanted, None, MOST_EXAMINED), 0
        for number, (_, is_match) in enumerate(examined, 1):
            found += is_match
            if found > most or number - found == MOST_EXAMINED:
                return Count(min(found, most), False)
        return Count(found, True)

    def post(self, key: bytes) -> StoredRow | None:
        """Give a post even if its text has been dropped, when its `id` is empty."""
        return self._connection.execute(self._whole.where(key == _KEY)).first()

    def arrived(self, after: int, last: int) -> Sequence[StoredRow]:
        """Give the posts with these sequence numbers, in that order."""
        number = memberships.c.sequence
        query = self._whole.where(number > after, number <= last, HAS_TEXT).order_by(number)
        return self._connection.execute(query).all()

    def numbers(self, cited: Iterable[tuple[int, str]]) -> tuple[int, ...]:
        """Give the sequence numbers of posts that are known by their time and id."""
        query, numbers = self._members.add_columns(memberships.c.sequence), list[int]()
        for time, name in cited:
            at = _KEY.between(time.to_bytes(6), (time + 1).to_bytes(6))
            numbers += self._connection.scalars(query.where(at, posts.c.id == name))
        return tuple(numbers)

    def _rows(self, places: Sequence[bytes]) -> list[StoredRow]:
        keys, query = [place[_RANK_BYTES:] for place in places], self._whole.where(_KEY.in_(VALUES))
        rows = {row.key: row for row in matching(self._connection, query, keys)}
        return [rows[key] for key in keys]

    def _examine(
        self, wanted: PostFilter, after: bytes | None, needed: int
    ) -> Iterator[tuple[bytes, bool]]:
        """Give each candidate's place, in order, and whether it matches."""
        if not self._needs_index(wanted):
            by_sql = partial(self._by_sql, wanted)
            yield from ((place, True) for place in _rounds(by_sql, after, needed))
            return
        holds = _text_test(wanted.query)
        query = self._members.add_columns(_KEY, posts.c.text if wanted.query else literal(""))
        query = query.where(_KEY.in_(VALUES), *wanted.on_rows())
        candidates = _rounds(partial(self._by_index, wanted), after, MOST_EXAMINED)
        chunk = min(needed, _CHUNK)
        while places := list(islice(candidates, chunk)):
            keys = [place[_RANK_BYTES:] for place in places]
            texts = dict(map(tuple, matching(self._connection, query, keys)))
            for place, key in zip(places, keys, strict=True):
                yield place, key in texts and holds(texts[key])
            chunk = min(2 * chunk, _CHUNK)

    def _needs_index(self, wanted: PostFilter) -> bool:
        """A subject's own posts are few enough for SQL to test and sort, for all but words."""
        if [*wanted.subjects(self._watch)]:
            return bool(wanted.query)
        return bool(wanted.query or wanted.facets()) or wanted.sort not in ("newest", "oldest")

    def _matching(self, wanted: PostFilter, low: bytes, high: bytes) -> Select[*tuple[Any, ...]]:
        """Select, with no columns yet, the posts between two keys that meet all but the words."""
        subjects = (_KEY.in_(keys) for keys in wanted.subjects(self._watch))
        return self._members.where(low < _KEY, high > _KEY, *subjects, *wanted.on_rows())

    def _by_sql(
        self, wanted: PostFilter, after: bytes | None, most: int, *only: ColumnElement[bool]
    ) -> list[bytes]:
        (low, high), rank = wanted.key_bounds(), _rank(wanted.sort, REACH, SCORE)
        order, rising = [_KEY] if rank is None else [rank, _KEY], wanted.sort == "oldest"
        if after and rank is None:  # SQLite would seek by only one of two bounds on a side
            key = after[_RANK_BYTES:]
            low, high = (max(low, key), high) if rising else (low, min(high, key))
        elif after:
            known = literal(int.from_bytes(after[:_RANK_BYTES]), BigInteger), after[_RANK_BYTES:]
            only = *only, tuple_(*order) < tuple_(*known)
        query = self._matching(wanted, low, high).where(*only).limit(most)
        query = query.add_columns(literal(0) if rank is None else rank, _KEY)
        query = query.order_by(*(part if rising else part.desc() for part in order))
        return [n.to_bytes(_RANK_BYTES) + key for n, key in self._connection.execute(query)]

    def _by_index(self, wanted: PostFilter, after: bytes | None, most: int) -> list[bytes]:
        best, member = self._indexed(wanted, after, most), memberships.alias().c
        for first, last in self._index.gaps():
            gap = select(member.post).where(of_watch(member.watch, self._watch))
            gap = gap.where(member.sequence.between(first, last))
            found = np.array(self._by_sql(wanted, after, most, _KEY.in_(gap)), _PLACE_BYTES)
            best = _foremost(np.concatenate([best, found]), wanted.sort, most)
        packed = np.sort(best, kind="stable")[:: 1 if wanted.sort == "oldest" else -1].tobytes()
        return [packed[at : at + best.itemsize] for at in range(0, len(packed), best.itemsize)]

    def _indexed(self, wanted: PostFilter, after: bytes | None, most: int) -> NDArray[np.bytes_]:
        """Give, in no order, the foremost places of the candidates that the index covers."""
        segments = self._index.segments(wanted.period)
        numbers, (low, high) = self._narrowed(wanted, segments), wanted.key_bounds()
        if numbers is not None:
            segments = np.unique((numbers - 1) // grams.SEGMENT).tolist()
        parts, held = [np.zeros(0, _PLACE_BYTES)], 0
        for first, members in self._index.members(segments):
            if numbers is not None:
                start, end = np.searchsorted(numbers, [first, first + grams.SEGMENT])
                members = members[numbers[start:end] - first]
            members = members[(members["key"] > low) & (members["key"] < high)]
            places = np.zeros(len(members), _PLACE)
            places["key"] = members["key"]
            if (rank := _rank(wanted.sort, members["reach"], members["score"])) is not None:
                places["rank"] = rank
            own = places.view(_PLACE_BYTES)
            if after:
                own = own[own > after if wanted.sort == "oldest" else own < after]
            parts.append(own)
            if (held := held + len(own)) > 8 * most:
                parts, held = [_foremost(np.concatenate(parts), wanted.sort, most)], most
        return _foremost(np.concatenate(parts), wanted.sort, most)

    def _narrowed(self, wanted: PostFilter, segments: Collection[int]) -> _Numbers | None:
        """Give the sorted sequence numbers that may match, or None if all may."""
        holders = partial(self._index.holders, segments=segments)
        parts = [_holding(wanted.query, holders) if wanted.query else None]
        for column, values in wanted.facets().items():
            parts.append(
                _either([holders(grams.label_gram(facet_label(column, v))) for v in values])
            )
        for keys in wanted.subjects(self._watch):
            query = select(memberships.c.sequence).where(of_watch(memberships.c.watch, self._watch))
            query = query.where(_KEY.in_(keys), _KEY.between(*wanted.key_bounds()))
            parts.append(np.sort(np.array(self._connection.scalars(query).all(), np.int64)))
        return _both(parts)


def _rank(sort: Sort, reach: Any, score: Any) -> ColumnElement[int] | None:
    """It takes columns or arrays alike, and is never below 0."""
    return {"shared": reach, "negative": 1000 - score, "positive": 1000 + score}.get(sort)


def _rounds(
    fetch: Callable[[bytes | None, int], list[bytes]], after: bytes | None, most: int
) -> Iterator[bytes]:
    while True:
        yield from (places := fetch(after, most))
        if len(places) < most:
            return
        after = places[-1]


def _foremost(places: NDArray[np.bytes_], sort: Sort, most: int) -> NDArray[np.bytes_]:
    if len(places) <= most:
        return places
    ordered = np.sort(places, kind="stable")  # which is quick on runs that are nearly in order
    return ordered[:most] if sort == "oldest" else ordered[-most:]


def _text_test(query: Query | None) -> Callable[[str], bool]:
    if query is None:
        return lambda _: True
    scanner, test = Scanner([*keywords(query), *keywords(query, False)]), compiled(query)
    return lambda text: test(scanner.hits(normal(text)))


def _holding(query: Query, holders: Callable[[int], _Numbers]) -> _Numbers | None:
    match query:
        case Keyword(text):
            return _both(holders(gram) for gram in grams.grams_of(text))
        case AllOf(parts):
            return _both(_holding(part, holders) for part in parts)
        case AnyOf(parts):
            return _either([_holding(part, holders) for part in parts])
        case Near(groups):
            return _both(_holding(AnyOf(group), holders) for group in groups)
        case Not():
            return None


def _both(parts: Iterable[_Numbers | None]) -> _Numbers | None:
    known = [part for part in parts if part is not None]
    return reduce(lambda a, b: a[np.isin(a, b, kind="table")], known) if known else None


def _either(parts: Sequence[_Numbers | None]) -> _Numbers | None:
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    return known[0] if len(known) == 1 else np.flatnonzero(np.bincount(np.concatenate(known)))
