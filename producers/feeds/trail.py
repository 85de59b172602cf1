"""One followed file or folder: what has changed in it, and the records that are new."""

import os
import re
import time
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace as changed

from producers.errors import InputError, RejectError
from producers.feeds.cursors import Cursors, cursor_name
from producers.feeds.marks import Mark, Stamp, furthest_fit, proofs, stamp_of
from producers.feeds.reading import Reading
from producers.feeds.seen import digest, unpack
from producers.feeds.snapshots import read_snapshot
from producers.growing import Growing, followable
from producers.inputs import readable
from producers.lines import Mode, Record
from producers.post import decode_record

_ROTATED = re.compile(r"(.+?)[._-]\d[\d._-]*(\.gz)?")  # posts.jsonl.1, posts.csv-20250820.gz
_RECENT = 200_000
_SETTLED_SECONDS = 2.0  # unchanged, after which a file that cannot be read is not half-written
_UNFINISHED_SECONDS = 60.0


@dataclass
class _Round:
    """What a poll has read, which counts only once it is durable."""

    marks: dict[str, Mark | None] = field(default_factory=dict)
    recent: deque[bytes] = field(default_factory=lambda: deque(maxlen=_RECENT))


@dataclass
class _Trouble:
    path: Path
    stamp: Stamp
    cause: str
    due: float
    """When it is worth saying, if the file has not changed by then."""


class Trail:
    """A path that is missing is waited for."""

    def __init__(self, root: Path, reading: Reading, cursors: Cursors) -> None:
        self._root, self._reading, self._cursors = root, reading, cursors
        self._prefix = f"follow-{cursor_name(root.resolve())}/"
        saved = cursors.load(self._prefix)
        self._since = int(saved.pop(self._prefix, 0))
        """When the following began, in epoch nanoseconds."""
        self._marks = {key: msgspec.json.decode(mark, type=Mark) for key, mark in saved.items()}
        self._former = deque[Mark](maxlen=100)  # their files may turn up under another name
        self._recent: dict[bytes, None] = {}
        self._strangers: dict[str, Stamp] = {}
        self._troubles: dict[str, _Trouble] = {}
        self._round = _Round()

    @property
    def proven(self) -> bool:
        """False while all that it holds is a backlog that has not been read."""
        return bool(self._since) and not (self._marks and self._all_unread())

    def begin(self) -> None:
        """Note which files are history, so that one which is read only later still is."""
        if not self._since:
            since = time.time_ns()
            marks = {key: Mark(history=True) for key, _, _, own in self._files(since) if own}
            self._cursors.save({self._prefix: str(since)} | _encoded(marks))
            self._since, self._marks = since, marks

    def new_records(self, limits: dict[str, int] | None = None) -> Iterator[Record]:
        """With `limits`, read only those files, and each only that far."""
        self._round = _Round()
        files = list(self._files(self._since))
        if self._root.exists():  # and so not a folder that is merely unmounted
            self._round.marks = dict.fromkeys(self._marks.keys() - {key for key, *_ in files})
        known = [*self._marks.values(), *self._former]
        for key, path, stamp, own in files:
            mark, trouble = self._marks.get(key), self._troubles.get(key)
            tried = mark and mark.stamp, trouble and trouble.stamp, self._strangers.get(key)
            if stamp in tried or (limits is not None and key not in limits):
                continue
            self._troubles.pop(key, None)
            try:
                if not own or (followable(Path(_base_name(path))) and path.suffix != ".gz"):
                    yield from self._grown(key, path, stamp, own, known, (limits or {}).get(key))
                else:
                    yield from self._rewritten(key, path, stamp, known)
            except FileNotFoundError:
                continue
            except (InputError, OSError) as error:
                cause = f"{path}: {error.strerror}." if isinstance(error, OSError) else str(error)
                due = time.monotonic() + _SETTLED_SECONDS
                self._troubles[key] = _Trouble(path, stamp, cause, due)

    def reached(self) -> dict[str, int]:
        """Give the offsets that `new_records` came to."""
        return {key: mark.offset for key, mark in self._round.marks.items() if mark}

    def confirm(self) -> None:
        """Save the marks, now that the new records are durable."""
        marks = self._round.marks
        if marks:
            self._cursors.save(_encoded(marks))
        for key, mark in marks.items():
            old = self._marks.pop(key, None)
            if old and (mark is None or mark.head != old.head or mark.offset < old.offset):
                self._former.append(changed(old, seen=b""))
            self._marks |= {key: mark} if mark else {}
        self._recent |= dict.fromkeys(self._round.recent)
        if len(self._recent) > 1.2 * _RECENT:
            self._recent = dict.fromkeys(islice(self._recent, len(self._recent) - _RECENT, None))

    def troubles(self, now: bool = False) -> list[str]:
        """Give, once, the cause for each file that has stopped changing and cannot be read."""
        causes = []
        for trouble in self._troubles.values():
            if trouble.cause and (now or trouble.due <= time.monotonic()):
                with suppress(OSError):
                    causes += [trouble.cause] * (stamp_of(trouble.path) == trouble.stamp)
                trouble.cause = ""
        return causes

    def _all_unread(self) -> bool:
        return all(mark.history for mark in self._marks.values())

    def _files(self, since: int) -> Iterator[tuple[str, Path, Stamp, bool]]:
        """Give each file's key, path and stamp, and False if it only may be a rotated one."""
        root, folder = self._root, self._root.is_dir()
        for path in sorted(_inside(root) if folder else _namesakes(root)):
            with suppress(OSError):
                stamp, base = stamp_of(path), _base_name(path)
                own = readable(Path(base)) if folder else base == root.name or path == root
                if base != path.name and path != root:
                    own = own and stamp[2] >= since
                key = self._prefix + cursor_name(path.relative_to(root if folder else root.parent))
                if own or not folder or any(followable(Path(f"a{end}")) for end in path.suffixes):
                    yield key, path, stamp, own

    def _grown(
        self, key: str, path: Path, stamp: Stamp, own: bool, known: list[Mark], limit: int | None
    ) -> Iterator[Record]:
        with path.open("rb") as file:
            old = self._marks.get(key)
            mark = furthest_fit(file, [old] if old else []) or furthest_fit(file, known)
            if mark is None and not own:
                self._strangers[key] = stamp
                return
            if mark is None:
                rewritten = bool(old and (old.offset or old.rewritten))
                mark = Mark(rewritten=rewritten or _base_name(path) != path.name)
            mark = changed(mark, history=bool(old and old.history))
            mark = yield from self._rows(file, path, mark, stamp[1] if limit is None else limit)
        self._round.marks[key] = changed(mark, stamp=stamp if limit is None else None)
        if mark.offset < stamp[1] and mark.offset and limit is None:
            cause = f"{path} ends in an unfinished row, which is read once its line is ended."
            due = time.monotonic() + _UNFINISHED_SECONDS
            self._troubles[key] = _Trouble(path, stamp, cause, due)

    def _rows(
        self, file: BinaryIO, path: Path, mark: Mark, end: int
    ) -> Generator[Record, None, Mark]:
        reading, offset, lines = self._reading, mark.offset, mark.lines
        mode = reading.history if mark.history else Mode.LIVE
        file.seek(0)
        head = file.read(min(end, Growing.HEAD))
        head += b"\n" * _ends_in_an_object(head)
        growing = Growing.of(str(path), head, reading.hints, reading.zone)
        if growing is None:
            return changed(mark, history=False)
        reading.announce(growing.layout)
        proof = (mark.head, mark.tail) if offset else proofs(file, 0)
        while offset < end:
            file.seek(offset)
            data = file.read(min(end - offset, Growing.CHUNK))
            ending = offset + len(data) == end and _ends_in_an_object(data)
            taken = growing.take(data + b"\n" * ending, lines, mode)
            if not taken.size or proofs(file, offset) != proof:  # it has just started over
                break
            ending = taken.size > len(data)
            offset, lines = offset + taken.size - ending, lines + taken.lines - ending
            proof = proofs(file, offset)
            yield from (r for r in taken.records if self._is_new(r, mark.rewritten))
        head, tail = proof
        return changed(mark, history=False, offset=offset, lines=lines, head=head, tail=tail)

    def _rewritten(self, key: str, path: Path, stamp: Stamp, known: list[Mark]) -> Iterator[Record]:
        reading, mark = self._reading, self._marks.get(key)
        if mark is None and (renamed := [each for each in known if each.stamp == stamp]):
            self._round.marks[key] = renamed[0]
            return
        mark = mark or Mark()
        if not stamp[1]:  # it may be about to get its old content back
            return
        mode = reading.history if mark.history else Mode.LIVE
        seen, present = set(unpack(mark.seen)), bytearray()
        try:
            for record in read_snapshot(path, reading):
                present += (own := digest(record.raw or b""))
                if own not in seen and self._is_new(record, True):
                    yield replace(record, mode=mode)
        except InputError:
            if found := set(unpack(bytes(present))) - seen:
                self._round.marks[key] = changed(mark, seen=mark.seen + b"".join(found))
            raise
        self._round.marks[key] = Mark(stamp, seen=bytes(present))

    def _is_new(self, record: Record, doubtful: bool) -> bool:
        self._round.recent.append(own := digest(record.raw or b""))
        return not (doubtful and own in self._recent)


def _encoded(marks: Mapping[str, Mark | None]) -> dict[str, str | None]:
    encode = msgspec.json.encode
    return {key: encode(mark).decode() if mark else None for key, mark in marks.items()}


def _base_name(path: Path) -> str:
    """Give a file's name before it was rotated."""
    found = _ROTATED.fullmatch(path.name)
    return found[1] if found and followable(Path(found[1])) else path.name


def _inside(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from filter(Path.is_file, (Path(parent, name) for name in names))


def _namesakes(file: Path) -> Iterator[Path]:
    stem = file.name.partition(".")[0] or file.name
    with suppress(OSError):
        names = [name for name in os.listdir(file.parent) if name.startswith(stem)]
        yield from filter(Path.is_file, (file.parent / name for name in names))


def _ends_in_an_object(data: bytes) -> bool:
    """A last line of JSON is whole without its newline. A last row of CSV may not be."""
    with suppress(RejectError):
        return data.endswith(b"}") and bool(decode_record(data.rpartition(b"\n")[2]))
    return False
