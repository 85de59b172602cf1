"""Read a CSV, TSV or JSON Lines file piece by piece, while it is being written."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from producers.errors import InputError, NoPostsError
from producers.files import text
from producers.files.delimited import Dialect, Splitter
from producers.files.json_lines import json_rows
from producers.files.opening import text_format
from producers.files.table import Row
from producers.hints import Hints
from producers.layout import SAMPLE, Layout
from producers.limits import MAX_RECORD_BYTES, oversized
from producers.lines import Mode, Record

_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")


def followable(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and path.name.lower().endswith(_SUFFIXES)


class Taken(NamedTuple):
    """Whole rows, and the bytes and lines that they and any header took up."""

    records: list[Record]
    size: int
    lines: int


@dataclass(frozen=True)
class Growing:
    """It keeps no place in the file, so the caller can save one with the posts."""

    HEAD = text.HEAD
    CHUNK = 4 * (MAX_RECORD_BYTES + 2)
    """Enough to hold the longest row, or to show that one is too long."""

    layout: Layout
    encoding: str
    dialect: Dialect | None
    """None for JSON Lines."""

    @classmethod
    def of(
        cls, name: str, head: bytes, hints: Hints, zone: tzinfo, live: bool = False
    ) -> Self | None:
        """Choose the columns, or give None until there is a whole row. Raises InputError.

        If `live`, `take` will be told the crawl time.
        """
        if not (full := len(head) >= cls.HEAD) and b"\n" not in head:
            return None
        encoding = text.encoding_of(name, text.uncut(head), hints.encoding)
        form = text_format(name, head.decode(encoding, "ignore"), hints)
        if form == "document":
            raise NoPostsError(f"{name} is one JSON document, which cannot grow; name it .json.")
        lines = _whole_lines(head, encoding, form == "lines")
        dialect = Dialect.find(name, iter(lines), hints)[0] if form == "delimited" else None
        rows = list(islice(_rows(dialect, lines, encoding, 0)[0], SAMPLE))
        if not rows and not full:
            return None
        sample = [row.value for row in rows if isinstance(row.value, dict)]
        layout = Layout(name, sample, hints, zone, lines=dialect is None, live=live)
        try:
            layout.require("text", "created_at")
        except InputError:
            if dialect and len(dialect.header.names) < 2 and len(lines) < 10:
                return None  # so far there is only a title
            raise
        layout.check_times()
        return cls(layout, encoding, dialect)

    def take(self, data: bytes, line: int, mode: Mode, seen: datetime | None = None) -> Taken:
        """Read the bytes that follow `line` lines, leaving any half-written row for next time."""
        name, lines = self.layout.name, _whole_lines(data, self.encoding, self.dialect is None)
        if not lines and len(data) >= self.CHUNK:  # a line with no end in sight
            raw = self.layout.rejected(None, None, oversized())
            return Taken([Record(f"{name}:{line + 1}", raw, mode=mode)], len(data) & ~3, 0)
        rows, splitter = _rows(self.dialect, lines, self.encoding, line)
        records = [
            Record(f"{name}:{number}", self.layout.settled(row, raw, seen), mode=mode)
            for number, row, raw in rows
        ]
        count = splitter.line - line if splitter else len(lines)
        if splitter and splitter.overtaken and not count:
            raise InputError(
                f"{name}:{line + 1} is a header with other columns, so the file cannot be followed "
                "past it; read it without --follow, and have the crawler start a new file."
            )
        used = "".join(lines[:count]).encode(self.encoding, text.on_bad_bytes(self.encoding))
        return Taken(records, len(used), count)


def _whole_lines(data: bytes, encoding: str, json: bool) -> list[str]:
    decoder = codecs.getincrementaldecoder(encoding)(text.on_bad_bytes(encoding))
    lines = io.StringIO(decoder.decode(data), newline="\n" if json else "").readlines()
    if lines and not lines[-1].endswith("\n"):  # a last \r may be half of \r\n
        lines.pop()
    return lines


def _rows(
    dialect: Dialect | None, lines: list[str], encoding: str, line: int
) -> tuple[Iterator[Row], Splitter | None]:
    if dialect is None:
        return json_rows(lines, encoding, line), None
    splitter = Splitter(dialect, lines, line)
    return splitter.rows(complete=False), splitter
