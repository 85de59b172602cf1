"""Dossiers, developments and claimed figures."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, Self

from msgspec import json, msgpack
from msgspec.structs import astuple
from sqlalchemy import BigInteger, Connection, and_, bindparam, delete, func, select

from models.events.tolls import Rank, Report
from stream_app.pipeline.windows import ALWAYS, Period
from stream_app.reading.dossier import A_POST, Dossier, News
from stream_app.reading.records import Finding
from stream_app.store.as_of import family_of
from stream_app.store.bulk import VALUES, StoredRow, matching, parameter, upsert
from stream_app.store.schema import (
    HAS_TEXT,
    VOICES,
    claims,
    developments,
    dossiers,
    echoes,
    event_hours,
    events,
    memberships,
    posts,
)

_decode_dossier = msgpack.Decoder(Dossier).decode
_decode_finding = json.Decoder(Finding).decode


class ClaimRow(NamedTuple):
    """A row of `claims`. Its `value` is the column `count`."""

    event: int
    sequence: int
    place: int
    at: int
    kind: str
    whom: str
    value: int
    bound: str
    cited: str | None
    official: bool
    start: int
    end: int

    @classmethod
    def of(cls, event: int, place: int, kind: str, whom: str, report: Report) -> Self:
        figure = str(kind), whom, report.count, str(report.bound)
        source = report.cited, report.rank == Rank.OFFICIAL
        return cls(event, report.number, place, report.time, *figure, *source, *report.span)


class Passage(NamedTuple):
    """A post that still has its text."""

    number: int
    voice: str | None
    id: str
    source: str
    url: str | None
    author: str | None
    created_at: int
    hashtags: str
    words: str
    text: str
    vector: bytes
    model: str


class Readings:
    """One watch's, through one open transaction. It shows nothing from after post `cutoff`."""

    def __init__(self, connection: Connection, watch: int, cutoff: int = ALWAYS.end) -> None:
        self._connection, self._watch = connection, watch
        self._values = {"w": watch, "cutoff": cutoff}

    def dossiers(self, live: Collection[int]) -> dict[int, Dossier]:
        return {event: _decode_dossier(state) for event, state in self._rows(_DOSSIERS, live)}

    def save_dossiers(self, live: Mapping[int, Dossier], ended: Collection[int]) -> None:
        rows = [(self._watch, event, msgpack.encode(dossier)) for event, dossier in live.items()]
        upsert(self._connection, dossiers, rows, "replace")
        if ended:
            self._connection.execute(_ENDED, [{"w": self._watch, "gone": e} for e in ended])

    def add(
        self,
        news: Iterable[News],
        carried: Iterable[tuple[int, int, int]],
        claimed: Iterable[ClaimRow],
    ) -> None:
        """`carried` holds a development's id, and a post's number and time."""
        rows = [(*astuple(each)[:-1], json.encode(each.finding).decode()) for each in news]
        for table, new in ((developments, rows), (echoes, sorted(carried)), (claims, claimed)):
            upsert(self._connection, table, [(self._watch, *row) for row in new])

    def passages(self, numbers: Collection[int]) -> list[Passage]:
        return sorted(map(Passage._make, self._rows(_PASSAGES, numbers)))

    def found_at(self, number: int) -> int:
        """Count the developments that were recognised at a post."""
        values = self._values | {"low": A_POST * number, "high": A_POST * (number + 1) - 1}
        return int(self._connection.execute(_FOUND_AT, values).scalar_one())

    def family(self, root: int) -> list[int]:
        """Give an event and all that had merged into it, each before those that it took in."""
        children: dict[int, list[int]] = {}
        for event, into in self._connection.execute(_MERGES, self._values | {"root": root}).all():
            children.setdefault(into, []).append(event)
        return family_of(root, children)

    def news(self, family: Collection[int]) -> list[News]:
        """Give the developments of these events, in the order in which they were recognised."""
        rows = sorted(map(tuple, self._rows(_NEWS, family)))
        return [News(*row[:-1], _decode_finding(row[-1])) for row in rows]  # type: ignore[call-arg]

    def eventful(self) -> list[int]:
        """Give the events, after merges, that have any development."""
        return sorted(self._connection.scalars(_EVENTFUL, self._values))

    def spread(self, named: Collection[int], period: Period = ALWAYS) -> dict[int, int]:
        """Count the posts of a period that carry each of these developments."""
        return dict(map(tuple, self._rows(_SPREAD, named, **period._asdict())))

    def claims(self, family: Collection[int], until: int) -> list[tuple[ClaimRow, int | None]]:
        """Give the figures that these events' posts stated before a time, and each post's likes."""
        found = [(ClaimRow(*row[:-1]), row[-1]) for row in self._rows(_CLAIMS, family, end=until)]
        return sorted(found, key=lambda pair: (pair[0].at, pair[0].sequence, pair[0].place))

    def claimed(self, family: Collection[int]) -> int:
        return sum(count for (count,) in self._rows(_CLAIMED, family))

    def voices(self, family: Collection[int]) -> list[int]:
        """Give these events' posts in each of `VOICES`, as they stand now."""
        return [sum(column) for column in zip(*self._rows(_VOICES, family), strict=True)]

    def _rows(self, query: Any, values: Collection[int], **others: int) -> Iterable[StoredRow]:
        return matching(self._connection, query, [*values], self._values | others)


_W, _CUTOFF = parameter("w"), parameter("cutoff")
_DOSSIERS = select(*dossiers.c["event", "state"]).where(
    dossiers.c.watch == _W, dossiers.c.event.in_(VALUES)
)
_ENDED = delete(dossiers).where(dossiers.c.watch == _W, dossiers.c.event == bindparam("gone"))
_PASSAGES = (
    select(*memberships.c["sequence", "voice"], *posts.c[Passage._fields[2:]])
    .join_from(memberships, posts, posts.c.key == memberships.c.post)
    .where(memberships.c.watch == _W, memberships.c.sequence.in_(VALUES), HAS_TEXT)
)
_FOUND_AT = select(func.count()).where(
    developments.c.watch == _W, developments.c.id.between(bindparam("low"), bindparam("high"))
)
_ASKED = events.alias()
_ROOT = (
    select(_ASKED.c.root)
    .where(_ASKED.c.watch == _W, _ASKED.c.id == bindparam("root"))
    .scalar_subquery()
)
# An index gives the keys in a subquery. Otherwise SQLite walks the whole watch.
_KIN, _OWN = events.alias(), developments.alias()
_MERGES = (
    select(*events.c["id", "merged_into"])
    .where(events.c.watch == _W)
    .where(events.c.id.in_(select(_KIN.c.id).where(_KIN.c.watch == _W, _KIN.c.root == _ROOT)))
    .where(events.c.merged_into.is_not(None), events.c.ended <= _CUTOFF)
    .order_by(events.c.ended, events.c.id)
)
_NEWS = select(*developments.c[1:]).where(
    developments.c.watch == _W,
    developments.c.id.in_(
        select(_OWN.c.id).where(
            _OWN.c.watch == _W, _OWN.c.event.in_(VALUES), _OWN.c.found <= _CUTOFF
        )
    ),
)
_EVENTFUL = (
    select(events.c.root)
    .join_from(
        developments, events, and_(events.c.watch == _W, events.c.id == developments.c.event)
    )
    .where(developments.c.watch == _W)
    .distinct()
)
_CARRIED = echoes.c.watch == _W, echoes.c.sequence <= _CUTOFF
_SPREAD = (
    select(echoes.c.development, func.count())
    .where(*_CARRIED, echoes.c.development.in_(VALUES))
    .where(echoes.c.at >= bindparam("start"), echoes.c.at < bindparam("end"))
    .group_by(echoes.c.development)
)
_MEMBER = and_(memberships.c.watch == _W, memberships.c.sequence == claims.c.sequence)
_CLAIMS = (
    select(*claims.c[1:], posts.c.likes)
    # Outer joins fix the order of the tables.
    .outerjoin_from(claims, memberships, _MEMBER)
    .outerjoin(posts, posts.c.key == memberships.c.post)
    .where(claims.c.watch == _W, claims.c.event.in_(VALUES), claims.c.sequence <= _CUTOFF)
    .where(claims.c.at < bindparam("end"))
)
_CLAIMED = select(func.count()).where(
    claims.c.watch == _W, claims.c.event.in_(VALUES), claims.c.sequence <= _CUTOFF
)
_VOICES = select(
    *(func.coalesce(func.sum(event_hours.c[name]), 0).cast(BigInteger) for name in VOICES)
).where(event_hours.c.watch == _W, event_hours.c.event.in_(VALUES))
