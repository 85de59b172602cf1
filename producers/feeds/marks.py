"""A place in a followed file, which knows its file by content, under any name."""

from pathlib import Path
from typing import BinaryIO

import msgspec

from producers.feeds.seen import digest

Stamp = tuple[int, int, int]
"""A file's inode, size and time of change."""

_PROOF = 1024


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    stamp: Stamp | None = None
    """What the file looked like when it was last read to its end."""
    history: bool = False
    """Whether it was there before the following began, and has not been read yet."""
    offset: int = 0
    lines: int = 0
    head: bytes = b""
    tail: bytes = b""
    """Digests of the first bytes, and of the last ones before `offset`."""
    rewritten: bool = False
    """Whether the file has ever started over, so that its rows may be known."""
    seen: bytes = b""
    """The digests of the records of a file that can only be read whole."""


def stamp_of(path: Path) -> Stamp:
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns


def proofs(file: BinaryIO, offset: int) -> tuple[bytes, bytes]:
    size = min(offset, _PROOF)
    file.seek(0)
    head = file.read(size)
    file.seek(offset - size)
    return digest(head), digest(file.read(size))


def furthest_fit(file: BinaryIO, marks: list[Mark]) -> Mark | None:
    """Give the mark that covers most of this file, as after a rename or a copy."""
    file.seek(0)
    start = file.read(_PROOF)
    whole = digest(start)
    fitting = (
        mark
        for mark in marks
        if mark.offset
        and mark.head == (whole if mark.offset >= _PROOF else digest(start[: mark.offset]))
        and proofs(file, mark.offset)[1] == mark.tail
    )
    return max(fitting, key=lambda mark: mark.offset, default=None)
