"""What every format gives, and how a grid of cells becomes that."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from producers.columns import UNHEADED, field_of, plain
from producers.errors import RejectError
from producers.hints import Hints
from producers.limits import MAX_COLUMNS, check_width
from producers.times import is_time

ROWS_ABOVE_HEADER = 50

_DIGIT = re.compile(r"\d")


class Row(NamedTuple):
    """A line, row or record, with its number."""

    number: int
    value: object
    """A dictionary of cells, the RejectError of a bad row, or other JSON."""
    raw: bytes | None = None
    """A line of JSON Lines, in UTF-8."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    rows: Iterator[Row]
    lines: bool = False
    """Whether it is JSON Lines."""
    serial_days: int = 0
    """What to add to a workbook's dates, where it counts from 1904."""
    headings: Sequence[str] = ()
    """Those of a CSV file, by which it is judged if it has no rows."""


def header_score(cells: Sequence[object], hints: Hints) -> tuple[bool, int]:
    """Say whether a row names a text column, and how many fields it names."""
    named = {plain(part): f for f, column in hints.columns.items() for part in column.split("+")}
    fields = {
        named.get(plain(cell)) or field_of(cell)
        for cell in cells[:MAX_COLUMNS]
        if isinstance(cell, str) and 0 < len(cell) < 100
    } - {None}
    return bool(fields & {"text", "title"}), len(fields)


def is_surely_header(score: tuple[bool, int]) -> bool:
    return score >= (True, 2)


class Header:
    """A header row. A column with no name is called by its number, such as `#3`."""

    def __init__(self, name: str, cells: Sequence[object]) -> None:
        check_width(name, len(cells))
        self._name = name
        self._written = [_heading(cell) for cell in cells]
        names: dict[str, None] = {}
        for number, heading in enumerate(self._written, 1):
            names[f"{heading}(#{number})" if heading in names else heading or f"#{number}"] = None
        self.names = list(names)
        self._last = max((at for at, heading in enumerate(self._written) if heading), default=-1)
        fields = [*map(field_of, self._written)]
        self.time_at = fields.index("created_at") if "created_at" in fields else None
        self._text_first = "text" in fields[: self.time_at or 0]
        self._mended = [*_mendings(self.names)]

    def successor(self, cells: Sequence[object]) -> Header | None:
        """Give the header that these cells are, if they start a table with other columns."""
        at = self.time_at
        if at is None or (at < len(cells) and _DIGIT.search(str(cells[at]))):
            return None
        fields = {field_of(cell) for cell in cells[:MAX_COLUMNS] if type(cell) is str}
        if "created_at" not in fields or not fields & {"text", "title"}:
            return None
        other = Header(self._name, cells)
        return None if other.names == self.names else other

    def row(self, number: int, cells: Sequence[object], ragged: bool = False) -> Row | None:
        """Give None for a blank row, or for the header again, as crawlers repeat it.

        Cells past the header are a sign of a lost quote, unless the format is `ragged`.
        """
        if not cells:
            return None
        first, names = cells[0], self.names
        for mended, dated in self._mended:
            if dated < len(cells) and is_time(cells[dated]):
                names = mended
                break
        width = len(names)
        if (first is None or (type(first) is str and not first.strip())) and is_blank(cells):
            return None
        if 0 <= self._last < len(cells) and self._is_repeat(cells):
            return None
        if len(cells) < width:
            cells = [*cells, *[None] * (width - len(cells))]
        elif len(cells) > width and not (ragged or is_blank(cells[width:]) or self._fits(cells)):
            detail = "the row has more cells than the header; quote its text"
            return Row(number, RejectError("bad_row", detail))
        return Row(number, dict(zip(names, cells, strict=False)))

    def _fits(self, cells: Sequence[object]) -> bool:
        """A time in its place shows that the text before it is whole."""
        return self._text_first and is_time(cells[self.time_at or 0])

    def _is_repeat(self, cells: Sequence[object]) -> bool:
        last = cells[self._last]
        if type(last) is not str or self._written[self._last] not in last:
            return False
        return all(_heading(a) == b for a, b in zip(cells, self._written, strict=False))


def _mendings(names: list[str]) -> Iterator[tuple[list[str], int]]:
    """Give the names with a heading that a crawler may have left out, and where a date then is."""
    for heading, after, dated in UNHEADED:
        if after in names and heading not in names:
            at = names.index(after) + 1
            mended = [*names[:at], heading, *names[at:]]
            if {"bid", "正文", dated} <= {*mended} and mended.index(dated) >= at:
                yield mended, mended.index(dated)


def is_blank(cells: Iterable[object]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in cells)


def is_headless(score: tuple[bool, int], hints: Hints) -> bool:
    """Whether the user has numbered the columns of a table in which no heading is known."""
    return score < (False, 2) and hints.columns.get("text", "").startswith("#")


def under_header(
    name: str, grid: Iterator[tuple[int, Sequence[object] | RejectError]], hints: Hints
) -> Iterator[Row]:
    """Find a sheet's header below any title, and give the rows after it."""
    top = list(islice(grid, ROWS_ABOVE_HEADER))
    whole = [(at, cells) for at, (_, cells) in enumerate(top) if not isinstance(cells, RejectError)]
    if not whole:
        return
    at, cells = max(whole, key=lambda row: (header_score(row[1], hints), -row[0]))
    if not (score := header_score(cells, hints))[1]:
        at, cells = max(whole, key=lambda row: (len(row[1]), -row[0]))
    if is_headless(score, hints):
        at, cells = -1, [None] * max(len(cells) for _, cells in whole)
    header = Header(name, cells)
    for number, found in chain(top[at + 1 :], grid):
        if isinstance(found, RejectError):
            yield Row(number, found)
        elif other := header.successor(found):
            header = other
        elif row := header.row(number, found, ragged=True):
            yield row


def _heading(cell: object) -> str:
    return "" if cell is None else str(cell).replace("\ufeff", "").strip().strip('"')
