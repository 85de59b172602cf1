"""Find a watch's posts by their words and other marks, a page at a time.

A post's place is its rank in the chosen order, then its key: a page goes on from the last place of
the one before. The index, or SQL, names candidates in that order, and each is then tested in full.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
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
    exists,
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
from stream_app.store.hints import Unindexed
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
_BY_TIME = ("newest", "oldest")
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
        self._own = memberships.c.watch == watch
        self._fetched: dict[tuple[PostFilter, bytes | None], list[bytes]] = {}
        """The latest candidates, which a page and its count both start from."""
        self._whole = (
            select(*posts.c, *memberships.c["sequence", "copy", "voice"], events.c.root)
            .add_columns(*labels.c["topic", "dmmot_topic", "focus", "named"])
            .add_columns(IS_CORRECTED.label("corrected"))
            # An outer join fixes the order of the tables.
            .outerjoin_from(posts, memberships, and_(self._own, posts.c.key == _KEY))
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
        if not self._needs_index(by_time := replace(wanted, sort="newest")):
            some = self._selection(by_time, None).limit(most + 1).subquery()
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
        row = self._connection.execute(self._whole.where(posts.c.key == key)).first()
        return row if row and row.sequence else None

    def arrived(self, after: int, last: int) -> Sequence[StoredRow]:
        """Give the posts with these sequence numbers, in that order."""
        number = memberships.c.sequence
        query = self._whole.where(number > after, number <= last, HAS_TEXT).order_by(number)
        return self._connection.execute(query).all()

    def numbers(self, cited: Iterable[tuple[int, str]]) -> tuple[int, ...]:
        """Give the sequence numbers of posts that are known by their time and id."""
        numbers = list[int]()
        for time, name in cited:
            at = posts.c.key.between(time.to_bytes(6), (time + 1).to_bytes(6))
            rows = self._connection.execute(self._whole.where(at, posts.c.id == name))
            numbers += (row.sequence for row in rows if row.sequence)
        return tuple(numbers)

    def _rows(self, places: Sequence[bytes]) -> list[StoredRow]:
        keys = [place[_RANK_BYTES:] for place in places]
        query = self._whole.where(posts.c.key.in_(VALUES))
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
        query = select(posts.c.key, posts.c.text if wanted.query else literal(""))
        query = query.where(posts.c.key.in_(VALUES), *wanted.on_posts())
        if conditions := [*wanted.on_memberships()]:
            query = query.where(exists().where(self._own, posts.c.key == _KEY, *conditions))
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
        if wanted.subjects(self._watch):
            return bool(wanted.query)
        return bool(wanted.query or wanted.facets()) or wanted.sort not in _BY_TIME

    def _selection(
        self, wanted: PostFilter, after: bytes | None, *numbered: ColumnElement[bool]
    ) -> Select[int, bytes]:
        """Select in order the ranks and keys of the posts that meet all but the words."""
        (low, high), rank = wanted.key_bounds(), _rank(wanted.sort, REACH, SCORE)
        rising, last = wanted.sort == "oldest", after and after[_RANK_BYTES:]
        if last and rank is None:  # SQLite would seek by only one of two bounds on a side
            low, high = (max(low, last), high) if rising else (low, min(high, last))
        conditions = self._own, *wanted.on_memberships()
        query = select(literal(0) if rank is None else rank).where(*wanted.on_posts())
        if numbered := (*numbered, *wanted.subjects(self._watch)):
            key, inside = posts.c.key, (Unindexed(_KEY) > low, Unindexed(_KEY) < high)
            query = query.where(key.in_(select(_KEY).where(*conditions, *numbered, *inside)))
        else:
            key, query = _KEY, query.join_from(memberships, posts, posts.c.key == _KEY)
            query = query.where(*conditions, key > low, key < high)
        order = [key] if rank is None else [rank, key]
        if after and rank is not None:
            known = literal(int.from_bytes(after[:_RANK_BYTES]), BigInteger), literal(last)
            query = query.where(tuple_(*order) < tuple_(*known))
        return query.add_columns(key).order_by(*(p if rising else p.desc() for p in order))

    def _by_sql(
        self, wanted: PostFilter, after: bytes | None, most: int, *numbered: ColumnElement[bool]
    ) -> list[bytes]:
        rows = self._connection.execute(self._selection(wanted, after, *numbered).limit(most))
        return [rank.to_bytes(_RANK_BYTES) + key for rank, key in rows]

    def _by_index(self, wanted: PostFilter, after: bytes | None, most: int) -> list[bytes]:
        if (wanted, after) not in self._fetched:
            best = self._indexed(wanted, after, most)
            for gap in self._index.gaps():
                found = self._by_sql(wanted, after, most, memberships.c.sequence.between(*gap))
                best = np.concatenate([best, np.array(found, _PLACE_BYTES)])
                best = _foremost(best, wanted.sort, most)
            packed = np.sort(best, kind="stable")[:: 1 if wanted.sort == "oldest" else -1].tobytes()
            places = [
                packed[at : at + best.itemsize] for at in range(0, len(packed), best.itemsize)
            ]
            self._fetched = {(wanted, after): places}
        return self._fetched[wanted, after]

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
        if subjects := wanted.subjects(self._watch):
            query = select(memberships.c.sequence).where(self._own, *subjects)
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
    # Numbers compare faster than bytes, so first cut by the rank, or by the key's start.
    leading = places.view(">u8")[int(sort in _BY_TIME) :: _PLACE.itemsize // 8].astype(np.uint64)
    leading = leading if sort == "oldest" else ~leading
    near: NDArray[np.bytes_] = places[leading <= np.partition(leading, most)[most]]
    ordered = np.sort(near, kind="stable")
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
    common = None
    for part in parts:
        if part is not None:
            common = part if common is None else common[np.isin(common, part, kind="table")]
            if not len(common):
                break
    return common


def _either(parts: Sequence[_Numbers | None]) -> _Numbers | None:
    known = [part for part in parts if part is not None]
    if len(known) < len(parts):
        return None
    return known[0] if len(known) == 1 else np.flatnonzero(np.bincount(np.concatenate(known)))
