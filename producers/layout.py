"""Turn the rows of one table into records of the Post contract."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Self

import msgspec

from producers.cells import SCALARS, CellReader
from producers.errors import (
    AmbiguousTimeError,
    InputError,
    NoPostsError,
    RejectError,
    no_object,
    no_text,
    no_time,
)
from producers.hints import FIELDS, Hints
from producers.ids import born_at, is_long, read_id, weibo_id
from producers.limits import MAX_COLUMNS
from producers.lines import Mode, Record
from producers.mapping import Cells, choose, listed
from producers.post import NOTES
from producers.signs import Signs
from producers.sources import is_client
from producers.times import (
    Context,
    Precision,
    UnknownOrderError,
    date_orders,
    parse_time,
    rounded_epoch,
)

SAMPLE = 1000
"""The rows that are read before columns are chosen."""

_IDENTITY = ("text", "created_at", "id", "source", "author")
_ROUNDING = 10_000  # the seconds in the last digit of 1.72528E+12
_PLANS = 256
_PLAN_SAMPLE = 50  # for a table whose rows keep changing their keys
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Layout:
    """The columns of one table. Objects may differ in their keys, and each set has its own plan."""

    def __init__(
        self,
        name: str,
        sample: Sequence[Cells],
        hints: Hints,
        zone: tzinfo | None,
        *,
        lines: bool = False,
        live: bool = False,
        labelled: bool = False,
        again: Callable[[], Iterable[Cells]] | None = None,
        serial_days: int = 0,
    ) -> None:
        """`lines` marks JSON Lines, and `again` reads the whole table anew, for its date order.

        With no `zone`, times are left as written. Raises InputError if the columns are ambiguous.
        """
        self.name, self._sample, self._hints, self._zone = name, sample, hints, zone
        self._lines, self._live, self._labelled = lines, live, labelled
        self._again: Callable[[], Iterable[Cells]] | None = again or (lambda: sample)
        self._serial_days = serial_days
        self._context = Context(hints.year, hints.date_order, _crawled(hints, zone or UTC))
        self._readers: dict[tuple[str, ...], CellReader] = {}
        self._signs = Signs()
        for row in sample:
            self._reader(row)
        self._first = [reader.plan for reader in self._readers.values()]
        self._signs = Signs.of(self._observed(sample))

    @classmethod
    def of(
        cls, name: str, objects: Sequence[object], hints: Hints, zone: tzinfo, live: bool = False
    ) -> Self:
        """Choose the columns of JSON objects. If `live`, `record` will be told the crawl time."""
        sample = [row for row in objects[:SAMPLE] if isinstance(row, dict)]
        layout = cls(name, sample, hints, zone, lines=True, live=live)
        layout.require("text", "created_at")
        layout.check_times()
        return layout

    @property
    def contract(self) -> bool:
        """Whether these are JSON Lines written for Windvane, whose bad times are only rejects."""
        return self._lines and any(plan.contract for plan in self._first)

    def require(self, *fields: str) -> None:
        """Raise NoPostsError if the sample lacks one of the fields, or a column that was named."""
        if not self._first:
            return
        has = f"it has {listed(self._sample[0]) or 'no keys'}"
        for column in self._first[0].absent:
            if not self._live and all(column in plan.absent for plan in self._first):
                raise NoPostsError(f"{self.name} has no column {column!r}; {has}.")
        for field in fields:
            wanted = {field, "title"} if field == "text" else {field}
            if not any(wanted & plan.columns.keys() for plan in self._first):
                raise NoPostsError(
                    f"{self.name} has no column headed `{field}` or the like ({has}); "
                    f"name one with --map {field}=COLUMN."
                )

    def check_times(self) -> None:
        """Raise InputError if a time in the sample needs a hint."""
        for row in () if self.contract else self._sample:
            try:
                self.fields(row, datetime.now(self._zone) if self._live else None)
            except AmbiguousTimeError as error:
                raise InputError(f"{self.name}: {error}.") from None
            except RejectError:
                continue

    def describe(self) -> str:
        """Give the mapping as `--map` would state it."""
        chosen: dict[str, dict[str, None]] = {field: {} for field in FIELDS}
        for plan in self._first:
            reader = CellReader(plan, self._hints)
            rows = [reader.widened(row) for row in self._sample[:_PLAN_SAMPLE]]
            for field, chain in plan.columns.items():
                filled = [c for c in chain if any(row.get(c) not in (None, "") for row in rows)]
                chosen[field][(filled or chain)[0][:60]] = None
            if reader.id and any(self._is_rounded(row.get(reader.id)) for row in rows):
                stand_in = reader.short_id[0] if reader.short_id else "content"
                chosen["id"] = {f"{reader.id} (rounded, so by {stand_in})": None}
            if reader.time and all(rounded_epoch(row.get(reader.time)) for row in rows):
                chosen["created_at"] = {f"{reader.time} (rounded)": None}
            if reader.platform:
                if not any(reader.platform_of(row) != reader.platform for row in rows):
                    chosen["source"].clear()
                chosen["source"][f'"{reader.platform}"'] = None
        del chosen["crawled_at"]
        return ", ".join(f"{f}={'|'.join([*c][:4])}" for f, c in chosen.items() if c)

    def record(
        self, place: str, row: object, mode: Mode = Mode.REPLAY, seen: datetime | None = None
    ) -> Record:
        """Give any value as a record. One that is no post is rejected by whoever parses it."""
        return Record(place, self.settled(row, None, seen), mode=mode)

    def settled(self, row: object, raw: bytes | None, seen: datetime | None = None) -> bytes:
        """As `convert`, where there is no stopping to ask."""
        try:
            return self.convert(row, raw, seen)[1]
        except AmbiguousTimeError as error:
            return self.rejected(row, raw, error)
        except InputError as error:
            return self.rejected(row, raw, RejectError("bad_row", str(error).rstrip(".")))

    def convert(
        self, row: object, raw: bytes | None = None, seen: datetime | None = None
    ) -> tuple[float, bytes]:
        """Give a row's epoch time, or 0 if it will be rejected, and its record.

        `row` may be the RejectError that reading it raised. A line that keeps the contract is
        given back as its `raw`. Raises AmbiguousTimeError.
        """
        try:
            if not isinstance(row, dict):
                raise row if isinstance(row, RejectError) else no_object()
            reader = self._readers.get(tuple(row)) or self._reader(row)
            if raw is not None and reader.as_it_is and (time := self._plainly(row)) is not None:
                return time, raw
            fields, time = self._fields(reader, row, seen)
            if "text" not in fields:
                raise no_text()
            if time is None:
                raise no_time()
            return time, self._encoded(fields)
        except AmbiguousTimeError:
            raise
        except RejectError as error:
            return 0.0, self.rejected(row, raw, error)

    def rejected(self, row: object, raw: bytes | None, error: RejectError) -> bytes:
        """Give a record that carries its own reject, with no author in it."""
        if raw is not None and not isinstance(row, dict):
            return raw  # it fails in the same way when it is parsed
        shown: dict[str, object] = {}
        if isinstance(row, dict):
            with suppress(InputError, RejectError):
                reader = self._reader(row)
                cells = reader.widened(row)
                for field, column in ("id", reader.id), ("text", next(iter(reader.texts), None)):
                    if column and isinstance(value := cells.get(column), SCALARS):
                        shown[field] = str(value)[:200]
        return json.dumps({**shown, NOTES: {"reject": [error.cause, str(error)]}}).encode()

    def fields(self, row: Cells, seen: datetime | None = None) -> dict[str, object]:
        """Give a row under the standard names. It may lack any. Raises RejectError."""
        reader = self._reader(row)
        labels = {field: reader.widened(row).get(column) for field, column in reader.labels}
        return self._fields(reader, row, seen)[0] | labels

    def _reader(self, row: Cells) -> CellReader:
        keys = tuple(row)
        if keys not in self._readers:
            if len(keys) > MAX_COLUMNS:
                row, keys = {}, ()
            if len(self._readers) >= _PLANS:
                self._readers.popitem()
            sample = self._sample[: _PLAN_SAMPLE if self._readers else SAMPLE]
            plan = choose(self.name, row, sample, self._hints, self._lines, self._labelled)
            self._readers[keys] = CellReader(plan, self._hints)
        return self._readers[keys]

    def _observed(self, sample: Sequence[Cells]) -> Iterable[tuple[str | None, object, bool]]:
        for row in sample:
            reader, midnight = self._reader(row), False
            cells = reader.widened(row)
            if reader.time and self._zone:
                with suppress(RejectError):
                    midnight = _is_stand_in(
                        reader,
                        cells,
                        *self._time(reader, cells, None, self._zone, False),
                        self._zone,
                    )
            post_id = read_id(cells.get(reader.id)) if reader.id and not self._live else None
            text = None if reader.plan.contract else repr([*map(cells.get, reader.texts)])
            yield post_id, text, midnight

    def _is_rounded(self, written: object) -> bool:
        if post_id := read_id(written):
            return is_long(post_id) and self._signs.doubts(post_id)
        return type(written) is str and "+" in written

    def _plainly(self, row: Cells) -> float | None:
        """Give the time of a row that needs nothing added, and None for any other."""
        try:
            moment, precision = parse_time(row["created_at"], self._zone)  # type: ignore[arg-type]
        except AmbiguousTimeError:
            return None
        except RejectError:
            return 0.0
        source = row.get("source")
        if (
            _is_midnight(moment, precision, self._zone)
            or self._is_rounded(row.get("id"))
            or (type(source) is str and is_client(source))
        ):
            return None
        self._signs.dateless(False)
        return moment.timestamp() if type(row["text"]) in SCALARS and row["text"] != "" else 0.0

    def _fields(
        self, reader: CellReader, row: Cells, seen: datetime | None
    ) -> tuple[dict[str, object], float | None]:
        cells = reader.widened(row)
        get = cells.get
        fields: dict[str, object] = {}
        notes: dict[str, object] = {}
        if text := reader.text(cells):
            fields["text"] = text
        time = None
        if reader.time and (written := get(reader.time)) not in (None, ""):
            fields["created_at"] = written
            if self._zone and text:
                moment, precision = self._time(reader, cells, seen, self._zone)
                time, vague = (
                    moment.timestamp(),
                    _is_stand_in(reader, cells, moment, precision, self._zone),
                )
                exact = "minutes" if precision == "minute" else "auto"
                fields["created_at"] = moment.isoformat("T", exact)
                if self._signs.dateless(vague) or precision == "day":
                    notes["precision"] = "day"
        reader.add_details(cells, fields)
        if reader.id:
            self._identify(reader, cells, fields, notes)
        if self._lines and reader.plan.contract and NOTES not in row:
            differing = [f for f in _IDENTITY if f != "created_at" and fields.get(f) != row.get(f)]
            if differing:  # a store may hold it as the bare contract reads it
                notes["as_written"] = {field: row.get(field) for field in differing}
        if notes:
            fields[NOTES] = notes
        return fields, time

    def _identify(
        self, reader: CellReader, cells: Cells, fields: dict[str, object], notes: dict[str, object]
    ) -> None:
        post_id = read_id(cells.get(reader.id or ""))
        doubtful = post_id is not None and not self._live and self._signs.see(post_id)
        if (post_id is None or doubtful) and reader.short_id:
            short = read_id(cells.get(reader.short_id[0]))
            whole = short and weibo_id(short)
            if post_id is None or (whole and is_long(post_id) and whole[:2] == post_id[:2]):
                post_id, doubtful = whole or short, False
        if post_id:
            fields["id"] = post_id
            if not (doubtful or self._live or (self._lines and reader.plan.contract)):
                doubtful = self._signs.is_taken(post_id, fields.get("author"), fields.get("text"))
        if doubtful:
            notes["shared_id"] = True

    def _time(
        self,
        reader: CellReader,
        cells: Cells,
        seen: datetime | None,
        zone: tzinfo,
        insist: bool = True,
    ) -> tuple[datetime, Precision]:
        written = cells.get(reader.time or "")
        zone = reader.zone or zone
        if reader.plan.platform == "xiaohongshu" and (rounded := rounded_epoch(written)):
            born = born_at(read_id(cells.get(reader.id or "")))
            written = born if born and abs(born - rounded) < _ROUNDING else written
        if self._serial_days and isinstance(written, int | float) and written < 1e6:
            written += self._serial_days
        try:
            return parse_time(written, zone, self._context)
        except AmbiguousTimeError as error:
            if not insist:
                raise
            if isinstance(error, UnknownOrderError):
                self._find_order()
            elif reader.crawled:
                with suppress(RejectError):
                    seen = parse_time(cells.get(reader.crawled), zone, self._context)[0]
        return parse_time(written, zone, self._context._replace(seen=self._context.seen or seen))

    def _find_order(self) -> None:
        """Take the one order in which every date of the table is real, if there is one."""
        again, self._again = self._again, None
        orders = {"dmy", "mdy", "ymd"}
        for row in again() if again else ():
            reader = self._reader(row)
            orders &= date_orders(reader.widened(row).get(reader.time or "")) or orders
        if len(orders) == 1:
            self._context = self._context._replace(order=orders.pop())  # type: ignore[arg-type]

    def _encoded(self, fields: dict[str, object]) -> bytes:
        try:
            return _encode(fields)
        except UnicodeEncodeError:  # a lone surrogate, which the parser mends
            return json.dumps(fields, default=str).encode()


def _is_stand_in(
    reader: CellReader, cells: Cells, moment: datetime, precision: Precision, zone: tzinfo
) -> bool:
    """Whether the clock may only fill out a vaguer time: a date, or a rounded epoch."""
    if _is_midnight(moment, precision, zone):
        return True
    even = moment.tzinfo is UTC and not moment.timestamp() % _ROUNDING
    return even and not reader.plan.contract and bool(rounded_epoch(cells.get(reader.time or "")))


def _is_midnight(moment: datetime, precision: Precision, zone: tzinfo | None) -> bool:
    """As written, or by the local clock, since an epoch is read in UTC."""
    if moment.second or moment.minute % 15 or precision == "day":
        return False
    return any(not (clock.hour or clock.minute) for clock in (moment, moment.astimezone(zone)))


def _crawled(hints: Hints, zone: tzinfo) -> datetime | None:
    if hints.crawled_at in (None, "now"):
        return datetime.now(zone) if hints.crawled_at else None
    try:
        return parse_time(hints.crawled_at, zone, Context(hints.year, hints.date_order))[0]
    except RejectError:
        raise InputError(
            f"--crawled-at {hints.crawled_at!r} is no full time in the past; "
            'write it as "2024-05-10 12:05".'
        ) from None
