"""Read JSON Lines, gzipped or not, from files and standard input."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from producers.errors import InputError
from producers.post import MAX_RECORD_BYTES

STANDARD_INPUT = Path("-")
_SUFFIXES = (".jsonl", ".jsonl.gz", ".ndjson", ".ndjson.gz")
_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".zip")


class Mode(IntEnum):
    """Whether what a post causes is sent to channels."""

    REPLAY = 0
    """History, which pages nobody."""
    NOTIFY = 1
    """History that the user wants to hear of."""
    LIVE = 2


@dataclass(frozen=True, slots=True)
class Record:
    """One unparsed post, and where it stood: `file:line`, or `topic:partition:offset`."""

    place: str
    raw: bytes | None
    lane: int = 0
    """Its partition. Records of one lane arrive in order."""
    mode: Mode = Mode.REPLAY


class InputFiles:
    """Each line that is not blank, file after file. A folder stands for its JSON Lines files.

    A line past the size limit is cut just beyond it, so it is rejected without being held whole.
    A damaged archive raises InputError after the lines that could be read.
    """

    def __init__(self, paths: Sequence[Path], notify: bool = False) -> None:
        """A file is history, and a pipe is live."""
        self.file_mode = Mode.NOTIFY if notify else Mode.REPLAY
        self._paths = [file for path in paths for file in _files(path)]
        self.endless = not all(path != STANDARD_INPUT and path.is_file() for path in self._paths)

    @property
    def audible(self) -> bool:
        """Whether any of its posts may be sent on. Standard input can be a file too."""
        sources = (sys.stdin.fileno() if path == STANDARD_INPUT else path for path in self._paths)
        return any(self._mode(source) != Mode.REPLAY for source in sources)

    def __iter__(self) -> Iterator[Record]:
        for path in self._paths:
            piped = path == STANDARD_INPUT
            name = "stdin" if piped else str(path).encode(errors="replace").decode()
            # A reader of our own: a thread blocked on sys.stdin's would stop Python from exiting.
            with open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped) as file:
                yield from self._read(name, file)

    def _mode(self, file: Path | int) -> Mode:
        return self.file_mode if os.path.isfile(file) else Mode.LIVE

    def _read(self, name: str, file: io.BufferedReader) -> Iterator[Record]:
        lines = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        mode, number = self._mode(file.fileno()), 0
        try:
            if lines.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                raise InputError(f"{name} is UTF-16, and JSON Lines is UTF-8; save it as UTF-8.")
            while line := lines.readline(MAX_RECORD_BYTES + 1):
                number, rest = number + 1, line
                while len(rest) > MAX_RECORD_BYTES and not rest.endswith(b"\n"):
                    rest = lines.readline(MAX_RECORD_BYTES + 1)
                if line.removeprefix(codecs.BOM_UTF8).strip():
                    yield Record(f"{name}:{number}", line, mode=mode)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(
                f"{name} is damaged after line {number} ({error}); copy it again."
            ) from None


def _files(path: Path) -> list[Path]:
    if path == STANDARD_INPUT:
        return [path]
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")
    if not path.is_dir():
        if path.name.lower().removesuffix(".gz").endswith(_OTHER_FORMATS):
            raise InputError(f"{path} is not JSON Lines; convert it to one JSON object a line.")
        return [path]
    inside = [file for file in path.rglob("[!.]*") if file.name.lower().endswith(_SUFFIXES)]
    if not inside:
        raise InputError(f"{path} holds no .jsonl or .jsonl.gz file; name the files.")
    return sorted(inside)
