"""Tell a file's format from its content, and give its tables."""

import gzip
import io
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Literal
from xml.parsers.expat import ExpatError

from producers.errors import DamageError, InputError, RejectError
from producers.files.delimited import Dialect, Splitter
from producers.files.json_document import Document, Finder
from producers.files.json_lines import json_rows
from producers.files.table import Row, Table, header_score
from producers.files.text import HEAD, decoded, encoding_of, lines_of, uncut
from producers.hints import Hints
from producers.limits import Unpacking
from producers.nesting import loads

Read = Callable[[int], bytes]
TextFormat = Literal["delimited", "lines", "document"]

_REFUSED = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or has a password; save it as plain xlsx or CSV",
    b"SQLite format 3": "a database; export its posts as CSV",
    b"%PDF": "a PDF; give the table that it was made from",
    **dict.fromkeys(
        (b"Rar!", b"7z\xbc\xaf", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"\x1f\x8b"),
        "an archive; unpack it first",
    ),
}
_PREAMBLE = re.compile(r"(?:[\s\ufeff]++|(?://|```)[^\n]*+)*+")
_ARRAY = re.compile(r"\[\s*(?:[{\]\[]|//|$)")
_MARKUP = re.compile(r"<(?:[!?]|html|table|meta|head|body)", re.I)
_OBJECT_LINE = re.compile(r'^\{ ?"', re.M)


class _Stream(io.RawIOBase):
    """Gives what has arrived without waiting for more, and counts it."""

    def __init__(self, read: Read, head: bytes = b"") -> None:
        self._read, self._head, self.count = read, head, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        size = len(buffer)
        data, self._head = self._head[:size] or self._read(size), self._head[size:]
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


def tables(name: str, file: IO[bytes], hints: Hints) -> Iterator[Table]:
    """Give a file's tables, each to be read before the next. `file` is unbuffered.

    Reading them raises DamageError where the file breaks off, and InputError past a limit.
    """
    regular = os.path.isfile(file.fileno())
    with ExitStack() as stack, _blamed(name, lambda: 0):
        read: Read = file.read
        at_start = regular and file.tell() == 0
        head = _head(read, regular)
        if packed := head.startswith(b"\x1f\x8b"):
            if at_start:  # unpacking is so much faster than parsing that a trial run is cheap
                trial, _ = _unpacked(name, _Stream(read, head))
                while trial(HEAD):
                    pass
                file.seek(len(head))
            quietly, read = _unpacked(name, source := _Stream(read, head))
            head = _head(quietly, regular)
        for mark, what in _REFUSED.items():
            if head.startswith(mark):
                raise InputError(f"{name} is {what}.")
        stream = io.BufferedReader(_Stream(read, head), 1 << 16)
        if head.startswith((b"PK\x03\x04", b"PAR1")):
            if packed or not at_start:  # both formats are read from their ends
                file = stack.enter_context(TemporaryFile())
                shutil.copyfileobj(stream, file)
                file.flush()
            size = source.count if packed else os.fstat(file.fileno()).st_size
            found = _binary(name, file, size, head, hints)
        else:
            found = _text(name, stream, head, regular, hints)
        for table in found:
            yield replace(table, rows=_watched(table))


def text_format(name: str, start: str, hints: Hints) -> TextFormat:
    """Tell from the start of a text. A bad first line must not hide that it is JSON Lines."""
    suffix = os.path.splitext(name.lower().removesuffix(".gz"))[1]
    preamble = _PREAMBLE.match(start)
    start = start[preamble.end() if preamble else 0 :]
    first = re.split(r"[\r\n]", start, maxsplit=1)[0].strip()
    if first == "{" or _ARRAY.match(first):
        named = suffix in (".jsonl", ".ndjson") and first.startswith("[[")
        return "lines" if named else "document"
    if first.startswith("{"):
        try:
            value, finder = loads(first.encode(errors="replace")), Finder(hints)
        except RejectError:
            long = len(first) > HEAD // 5 and re.search(r":\s*\[\s*\{", first)
            whole = suffix == ".json" or long or '}{"' in first
            return "document" if whole and not _OBJECT_LINE.search(start, 1) else "lines"
        alone = suffix == ".json" and not start[len(first) :].strip()
        wraps = not finder.is_post(value) and (alone or finder.holds_posts(value))
        return "document" if wraps else "lines"
    if _MARKUP.match(first):
        raise InputError(f"{name} is a web page or XML; open it, and save it as xlsx or CSV.")
    if suffix in (".csv", ".tsv"):
        return "delimited"
    json = suffix in (".jsonl", ".ndjson", ".json") or _OBJECT_LINE.search(start[:4096])
    table = re.search("[,\t;|]", start) or header_score([first], hints)[0] or suffix == ".txt"
    return "delimited" if table and not json else "lines"


def line_end(start: str) -> str:
    """JSON Lines ends its lines with \\n, and may have a bare \\r in a text."""
    return "\r" if "}\r{" in start and "\n" not in start else "\n"


def _head(read: Read, regular: bool) -> bytes:
    """Of a pipe, wait only for its first line."""
    head = b""
    while len(head) < HEAD and (more := read(HEAD - len(head))):
        head += more
        if not regular and len(head) > 3 and b"\n" in more:
            break
    return head


def _unpacked(name: str, source: _Stream) -> tuple[Read, Read]:
    """Give a reader for the head, which ends at damage, and one for the rest, which tells it."""
    archive = gzip.GzipFile(fileobj=source)
    unpacking = Unpacking(name, lambda: source.count)
    failures: list[Exception] = []

    def loudly(size: int) -> bytes:
        if failures:
            raise failures[0]
        unpacking.add(len(data := archive.read1(size)))
        return data

    def quietly(size: int) -> bytes:
        try:
            return loudly(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            failures.append(error)
            return b""

    return quietly, loudly


def _binary(name: str, file: IO[bytes], size: int, head: bytes, hints: Hints) -> Iterator[Table]:
    if head.startswith(b"PAR1"):
        from producers.files.parquet import parquet_rows

        yield Table(name, parquet_rows(name, file, size))
    else:
        from producers.files.workbook import sheets

        yield from sheets(name, file, size, hints)


def _text(name: str, file: IO[bytes], head: bytes, regular: bool, hints: Hints) -> Iterator[Table]:
    # One bad first line must not decide the encoding of a stream that may run for months.
    given = hints.encoding or ("utf-8" if not regular and head.startswith(b'{"') else None)
    encoding = encoding_of(name, head if regular and len(head) < HEAD else uncut(head), given)
    start = head.decode(encoding, "ignore")
    match text_format(name, start, hints):
        case "lines":
            lines = lines_of(decoded(file, encoding, line_end(start)))
            yield Table(name, json_rows(lines, encoding), lines=True)
        case "document":
            text = io.TextIOWrapper(file, encoding, newline="")
            yield Table(name, Document(name, text, hints).rows())
        case "delimited":
            dialect, lines = Dialect.find(name, lines_of(decoded(file, encoding)), hints)
            yield Table(name, Splitter(dialect, lines).rows(), headings=dialect.header.names)


def _watched(table: Table) -> Iterator[Row]:
    row = Row(0, None)
    with _blamed(table.name, lambda: row.number):
        for row in table.rows:
            yield row


@contextmanager
def _blamed(name: str, line: Callable[[], int]) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise DamageError(
            f"{name} is not {error.encoding} after record {line()}; "
            "save it as UTF-8, or give --encoding."
        ) from None
    except (
        *(EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, ExpatError),
        *(LookupError, ValueError, RuntimeError),  # how a workbook's broken parts show
    ) as error:
        raise DamageError(
            f"{name} is damaged after line {line()} ({str(error)[:120]}); copy it again."
        ) from None
