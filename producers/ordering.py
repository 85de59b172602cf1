"""Replay files in time order, however they were written."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from datetime import tzinfo

from producers.errors import DamageError, InputError, RejectError
from producers.inputs import InputFiles, Timed
from producers.lines import Mode, Record
from producers.post import decode_record, parse_post

_MODES = tuple(Mode)


class Replay:
    """The records of files, oldest first. Those of a pipe keep their order, since it may not end.

    Every file is read before the first record is given, so an ambiguous one stops a run that has
    stored nothing.
    """

    def __init__(self, files: InputFiles) -> None:
        self._files, self._sort = files, _Sort()
        self.endless, self.audible = files.endless, files.audible

    @property
    def count(self) -> int | None:
        """The number of records, once it is known."""
        return self._sort.count

    def __iter__(self) -> Iterator[Record]:
        return iter(self._files) if self.endless else self._sort.sorted(self._files.timed())


def in_time_order(records: Iterable[Record], zone: tzinfo) -> Iterator[Record]:
    """Sort records from anywhere, as Replay does."""
    return _Sort().sorted(_timed(record, zone) for record in records)


def _timed(record: Record, zone: tzinfo) -> Timed:
    time = 0.0
    with suppress(RejectError):
        time = parse_post(decode_record(record.raw), zone).created_at.timestamp()
    return time, record.place, record.raw, int(record.mode)


class _Sort:
    """A stable sort that spills to a temporary file, so that memory stays bounded."""

    count: int | None = None

    def sorted(self, timed: Iterable[Timed]) -> Iterator[Record]:
        """If a file is damaged, what could be read is given first."""
        damage = None
        with closing(sqlite3.connect("", check_same_thread=False)) as spool:
            try:
                spool.execute("PRAGMA page_size = 16384")
                spool.execute("CREATE TABLE records (time, place, raw, mode)")
                try:
                    spool.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", timed)
                except DamageError as error:
                    damage = error
                self.count = spool.total_changes
                query = "SELECT place, raw, mode FROM records ORDER BY time, rowid"
                for place, raw, mode in spool.execute(query):
                    yield Record(place, raw, 0, _MODES[mode])
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"The input cannot be sorted ({error}); point TMPDIR at a folder with room."
                ) from None
        if damage:
            raise damage
