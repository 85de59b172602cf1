"""Read a file whole, though its writer may start it over at any moment."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from producers.errors import DamageError, InputError
from producers.feeds.marks import stamp_of
from producers.feeds.reading import Reading
from producers.inputs import read_file
from producers.layout import Layout
from producers.lines import Record

_ATTEMPTS = 10
_TAIL = 1 << 20


def read_snapshot(path: Path, reading: Reading) -> Iterator[Record]:
    """Read a copy, which cannot mix two versions. One that is cut raises InputError at the cut."""
    with TemporaryDirectory(prefix="windvane-") as folder:
        copy = Path(folder, path.name)
        _copy(path, copy)

        def renamed(text: str) -> str:
            return text.replace(folder, str(path.parent)).removeprefix("./")

        def announce(layout: Layout) -> None:
            layout.name = renamed(layout.name)
            reading.announce(layout)

        try:
            for record in read_file(copy, reading.hints, reading.zone, announce):
                yield replace(record, place=renamed(record.place))
        except InputError as error:
            raise InputError(renamed(str(error))) from None


def _copy(path: Path, copy: Path) -> None:
    for _ in range(_ATTEMPTS):
        before = stamp_of(path)
        shutil.copyfile(path, copy)
        if stamp_of(path) == before:
            break
    else:
        raise DamageError(f"{path} changes too often to be read.")
    if path.suffix.lower() == ".json":
        _end_at_a_bracket(copy)
    if not copy.stat().st_size:
        raise DamageError(f"{path} holds no whole record.")


def _end_at_a_bracket(copy: Path) -> None:
    """Half a character at the end could pass for another encoding."""
    with copy.open("r+b") as file:
        start = file.seek(max(copy.stat().st_size - _TAIL, 0))
        tail = file.read()
        end = max(tail.rfind(b"}"), tail.rfind(b"]")) + 1
        file.truncate(start + end + (tail[end : end + 1] == b"\0" and (start + end) % 2))
