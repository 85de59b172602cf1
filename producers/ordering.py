"""Replay files in time order, however they were written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import tzinfo

from producers.errors import InputError, RejectError
from producers.lines import InputFiles, Record
from producers.post import decode_record, parse_post


class Replay:
    """The records of files, oldest first. Those of a pipe keep their order, since it may not end.

    The sort spills to a temporary file, so memory stays bounded. If reading fails, the records
    before the failure are given first.
    """

    def __init__(self, files: InputFiles, zone: tzinfo) -> None:
        self._files, self._zone = files, zone
        self.endless = files.endless
        self.count: int | None = None
        """The number of records, once it is known."""

    def __iter__(self) -> Iterator[Record]:
        if self.endless:
            yield from self._files
            return
        failure = None
        with closing(sqlite3.connect("", check_same_thread=False)) as spool:
            try:
                spool.execute("CREATE TABLE records (time, place, raw)")
                try:
                    spool.executemany("INSERT INTO records VALUES (?, ?, ?)", self._timed())
                except InputError as error:
                    failure = error
                spool.execute("CREATE INDEX by_time ON records (time)")
                self.count = spool.total_changes
                for place, raw in spool.execute("SELECT place, raw FROM records ORDER BY time"):
                    yield Record(place, raw, mode=self._files.file_mode)
            except sqlite3.OperationalError as error:
                raise InputError(
                    f"The input cannot be sorted ({error}); point TMPDIR at a folder with room."
                ) from None
        if failure:
            raise failure

    def _timed(self) -> Iterator[tuple[float, str, bytes | None]]:
        for record in self._files:
            time = 0.0  # what will be rejected goes first, in the order written, whatever its time
            with suppress(RejectError):
                time = parse_post(decode_record(record.raw), self._zone).created_at.timestamp()
            yield time, record.place, record.raw
