"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Self

from producers.errors import InputError, RejectError
from producers.files.table import (
    ROWS_ABOVE_HEADER,
    Header,
    Row,
    header_score,
    is_headless,
    is_surely_header,
)
from producers.hints import Hints
from producers.limits import MAX_RECORD_BYTES, oversized
from producers.times import is_time

_SEPARATORS = ",\t;|"
_BAD_BYTE = re.compile("[\ud800-\udfff]")
_LONGEST_HEADER = 1 << 16
_LINES_A_ROW = 5000  # past which a quote was never closed, and reading on would take too long

csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES + 1))


@dataclass(frozen=True, slots=True)
class Dialect:
    separator: str
    padded: bool
    """Whether a space follows each separator."""
    header: Header
    above: int
    """The lines before the first row."""

    @classmethod
    def find(cls, name: str, lines: Iterator[str], hints: Hints) -> tuple[Self, Iterator[str]]:
        """Take the line and the separator that name the most fields. Gives back every line too."""
        top: list[str] = []
        best: tuple[tuple[bool, int], int, int, str, list[str]] = (False, -1), 0, 0, ",", []
        for line in islice(lines, ROWS_ABOVE_HEADER):
            top.append(line)
            written = line[:_LONGEST_HEADER].lstrip("\ufeff")
            for separator in _SEPARATORS:
                cells = next(csv.reader([written], delimiter=separator, skipinitialspace=True), [])
                score = header_score(cells, hints)
                # Among lines that name as many, a header is wider than the title above it.
                width = len(cells) if not score[0] or len(top) == best[2] else 0
                if score > best[0] or (score == best[0] and width > len(best[4])):
                    best = score, width, len(top), separator, cells
            if is_surely_header(best[0]):
                break
        score, _, above, separator, cells = best
        if not score[0] and any(_BAD_BYTE.search(line) or "\0" in line for line in top):
            raise InputError(
                f"{name} is not text in UTF-8, GBK or UTF-16, or has a damaged character; "
                "give --encoding, such as --encoding gbk."
            )
        line = top[above - 1] if top else ""
        padded = line.count(f"{separator} ") >= max(1, len(cells) - 1)
        if is_headless(score, hints):
            above, cells, padded = 0, [""] * len(cells), False
        return cls(separator, padded, Header(name, cells), above), chain(top, lines)


class Splitter:
    """Splits lines into rows. A stray quote costs its own line, and no other."""

    def __init__(self, dialect: Dialect, lines: Iterable[str], line: int = 0) -> None:
        """`line` is the number of lines that came before these."""
        self._dialect, self._lines, self.line = dialect, iter(lines), line
        self.overtaken = False
        """Whether it stopped before a header with other columns."""
        self._again: deque[str] = deque()
        self._taken: list[str] = []
        self._header, self._ended = dialect.header, False

    def rows(self, complete: bool = True) -> Iterator[Row]:
        """If the file is not `complete`, stop before an open quoted cell, or another header."""
        dialect, taken = self._dialect, self._taken
        self.line += sum(1 for _ in islice(self._lines, max(0, dialect.above - self.line)))
        while True:
            reader = csv.reader(
                self._feed(),
                delimiter=dialect.separator,
                skipinitialspace=dialect.padded,
                strict=True,
            )
            try:
                for cells in reader:
                    if len(taken) > 1 and self._are_rows(taken):
                        self._ended = False
                        raise csv.Error
                    if header := self._header.successor(cells):
                        if not complete:
                            self.overtaken = True
                            return
                        self._header = header
                    if row := self._row(cells):
                        yield row
                return
            except (csv.Error, RejectError) as error:
                if self._ended and not complete:
                    return
                self._again.extendleft(reversed(taken[1:]))
                del taken[1:]
                if row := self._salvaged(error):
                    yield row

    def _feed(self) -> Iterator[str]:
        taken, again, lines, size = self._taken, self._again, self._lines, 0
        self._ended = False
        while line := again.popleft() if again else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > MAX_RECORD_BYTES or len(taken) > _LINES_A_ROW:
                raise oversized()
            yield line.removeprefix("\ufeff")
        self._ended = True

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes have made one cell of rows that each have a time."""
        at, separator = self._header.time_at, self._dialect.separator
        return at is not None and all(
            line.count(separator) == len(self._header.names) - 1
            and is_time(line.split(separator)[at].strip())
            for line in lines
        )

    def _row(self, cells: list[str]) -> Row | None:
        taken, number = self._taken, self.line + 1
        self.line += len(taken)
        written = taken[0]
        if len(taken) > 1:
            written = "".join(taken)
            if written.count("\r") >= len(taken) - 1:  # line ends were changed, in the cells too
                cells = [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]
        taken.clear()
        try:
            written.encode("utf-16-le")
        except UnicodeEncodeError:
            detail = (
                "the row has bytes of another encoding; save the file as UTF-8, or give --encoding"
            )
            return Row(number, RejectError("bad_row", detail))
        return self._header.row(number, cells)

    def _salvaged(self, error: Exception) -> Row | None:
        """Read a line whose quotes are part of its text, as programs that quote nothing write."""
        line, separator = self._taken[0], self._dialect.separator
        cells = line.rstrip("\r\n").split(separator)
        fits = len(cells) == len(self._header.names) and len(line) <= MAX_RECORD_BYTES
        if fits and (separator == "\t" or line.count('"') % 2 == 0):
            return self._row(cells)
        self._taken.clear()
        self.line += 1
        if len(line) > MAX_RECORD_BYTES:
            return Row(self.line, oversized())
        limit = f" within {MAX_RECORD_BYTES:,} bytes" * isinstance(error, RejectError)
        return Row(
            self.line, RejectError("bad_row", f"a cell does not end{limit}; check its quotes")
        )
