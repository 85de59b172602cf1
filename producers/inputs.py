"""The one reader of posts: files, folders and standard input, in any format."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import tzinfo
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from producers.errors import (
    AmbiguousTimeError,
    DamageError,
    InputError,
    NoPostsError,
    RejectError,
    no_object,
)
from producers.files.opening import tables
from producers.files.table import Row, Table
from producers.hints import Hints
from producers.layout import SAMPLE, Layout
from producers.lines import Mode, Record
from producers.mapping import Cells

STANDARD_INPUT = Path("-")
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".parquet")
_SAMPLE_CHARACTERS = 4 << 20

Timed = tuple[float, str, bytes | None, int]
"""A record's epoch time, which is 0 if it will be rejected, then its place, bytes and mode."""
Placed = tuple[str, dict[str, object]]
"""A place in a file, and the fields found there."""


class Listener(NamedTuple):
    """Who hears of each table that is read, and of each that is passed over."""

    reading: Callable[[Layout], None] = lambda _: None
    skipping: Callable[[InputError], None] = lambda _: None


class _Opened(NamedTuple):
    layout: Layout
    rows: Iterator[Row]
    mode: Mode


def readable(path: Path) -> bool:
    """Whether a folder stands for a file of this name. `~$` marks Excel's lock on a workbook."""
    name = path.name.lower()
    return not name.startswith((".", "~$")) and name.removesuffix(".gz").endswith(_SUFFIXES)


class InputFiles:
    """Every row that is not blank, file after file.

    An ambiguous file raises InputError. A damaged one raises DamageError, after every row that
    could be read from it and from the others.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        zone: tzinfo | None,
        hints: Hints | None = None,
        notify: bool = False,
        listener: Listener | None = None,
    ) -> None:
        """A file is history, and a pipe is live. With no `zone`, `fields` leaves times unread."""
        self.file_mode = Mode.NOTIFY if notify else Mode.REPLAY
        self._zone, self._hints, self._listener = zone, hints or Hints(), listener or Listener()
        self._inputs = [_files(path) for path in paths]
        self._paths = [file for files in self._inputs for file in files]
        self.endless = not all(path != STANDARD_INPUT and path.is_file() for path in self._paths)

    @property
    def audible(self) -> bool:
        """Whether any of its posts may be sent on. Standard input can be a file too."""
        return any(self._mode(path) != Mode.REPLAY for path in self._paths)

    def __iter__(self) -> Iterator[Record]:
        for _, place, raw, mode in self.timed():
            yield Record(place, raw, mode=Mode(mode))

    def timed(self) -> Iterator[Timed]:
        damage = None
        for layout, rows, mode in self._opened(["text", "created_at"], labelled=False):
            try:
                yield from _converted(layout, rows, mode)
            except DamageError as error:
                damage = damage or error
        if damage:
            raise damage

    def fields(self, labelled: bool = False, strict: bool = True) -> Iterator[Placed]:
        """Give each row under the standard names, where only the text column is needed.

        A bad row raises InputError if `strict`, and is otherwise empty.
        """
        for layout, rows, _ in self._opened(["text"], labelled):
            for number, row, _ in rows:
                place = f"{layout.name}:{number}"
                try:
                    if not isinstance(row, dict):
                        raise row if isinstance(row, RejectError) else no_object()
                    found = layout.fields(row)
                    yield place, {**row, "text": None, **found} if labelled else found
                except RejectError as error:
                    if strict:
                        raise InputError(f"{place}: {error}.") from None
                    yield place, {}

    def _mode(self, path: Path) -> Mode:
        regular = os.path.isfile(sys.stdin.fileno() if path == STANDARD_INPUT else path)
        return self.file_mode if regular else Mode.LIVE

    def _opened(self, needs: list[str], labelled: bool) -> Iterator[_Opened]:
        """Among the tables of a folder or a workbook, those with no posts are passed over."""
        for files in self._inputs:
            skipped: list[InputError] = []
            read = False
            for path in files:
                for table in self._tables(path):
                    try:
                        opened = self._sampled(path, table, needs, labelled)
                    except NoPostsError as error:
                        skipped.append(error)
                    else:
                        read = read or bool(opened.layout.describe())
                        yield opened
            if skipped and not read:
                raise skipped[0]
            for failure in skipped:
                self._listener.skipping(failure)

    def _tables(self, path: Path) -> Iterator[Table]:
        piped = path == STANDARD_INPUT
        name = "stdin" if piped else str(path).encode(errors="replace").decode()
        # A reader of our own: a thread blocked on sys.stdin's would stop Python from exiting.
        with open(sys.stdin.fileno() if piped else path, "rb", 0, closefd=not piped) as file:
            try:
                yield from tables(name, file, self._hints)
            except DamageError as error:
                yield Table(name, _failing(error))

    def _sampled(self, path: Path, table: Table, needs: list[str], labelled: bool) -> _Opened:
        mode = self._mode(path)
        waits = mode == Mode.LIVE
        rows = table.rows
        first: list[Row] = []
        size = 0
        try:
            for row in islice(table.rows, 1 if waits else SAMPLE):
                first.append(row)
                size += len(row.raw or str(row.value))
                if size > _SAMPLE_CHARACTERS:
                    break
        except DamageError as error:
            rows = _failing(error)
        sample: list[Cells] = [row.value for row in first if isinstance(row.value, dict)]
        layout = Layout(
            table.name,
            sample or ([dict.fromkeys(table.headings)] if table.headings else []),
            self._hints,
            self._zone,
            lines=table.lines,
            labelled=labelled,
            again=None if waits or path == STANDARD_INPUT else partial(self._again, path, table),
            serial_days=table.serial_days,
        )
        if not (waits and table.lines):  # there, one bad line must not end the stream
            layout.require(*needs)
        if layout.describe():
            self._listener.reading(layout)
        return _Opened(layout, chain(first, rows), mode)

    def _again(self, path: Path, table: Table) -> Iterator[Cells]:
        with closing(self._tables(path)) as found:  # type: ignore[type-var]
            rows = next(other.rows for other in found if other.name == table.name)
            try:
                yield from (row.value for row in rows if isinstance(row.value, dict))
            except DamageError:
                return  # the first reading will come to it


def read_file(
    path: Path, hints: Hints, zone: tzinfo, announce: Callable[[Layout], None]
) -> Iterator[Record]:
    """Give one file's records as they stand in it."""
    return iter(InputFiles([path], zone, hints, listener=Listener(announce)))


def _converted(layout: Layout, rows: Iterator[Row], mode: Mode) -> Iterator[Timed]:
    """An unclear time stops a crawler's file. In a stream or among good lines, it is a reject."""
    name, convert, live = layout.name, layout.convert, mode == Mode.LIVE
    good, unclear, first, plain_mode = 0, 0, "", int(mode)
    for number, row, raw in rows:
        try:
            time, record = convert(row, raw)
            good += time > 0
        except AmbiguousTimeError as error:
            unclear, first = unclear + 1, first or f"{name}:{number}: {error}."
            if not (layout.contract or (live and (good or raw))):
                raise InputError(first) from None
            time, record = 0.0, layout.rejected(row, raw, error)
        except InputError:
            if not live:
                raise
            time, record = 0.0, layout.settled(row, raw)
        yield time, f"{name}:{number}", record, plain_mode
    if unclear > good and not live:
        raise InputError(first)


def _failing(error: InputError) -> Iterator[Row]:
    yield from ()
    raise error


def _files(path: Path) -> list[Path]:
    if path == STANDARD_INPUT:
        return [path]
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    if not path.is_dir():
        return [path]
    inside = [file for file in path.rglob("*") if readable(file) and not file.is_dir()]
    if not inside:
        raise InputError(f"{path} holds no {', '.join(_SUFFIXES)} file; name the files.")
    return sorted(inside)
