"""The values in an xlsx workbook.

Spreadsheet libraries hold every shared string, or a whole sheet, in memory, and set no limit on a
cell. This streams the XML through expat, and keeps the strings in a temporary file.
"""

import posixpath
import re
import zipfile
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO
from xml.parsers import expat

from producers.errors import InputError, RejectError
from producers.files.table import Table, under_header
from producers.hints import Hints
from producers.limits import MAX_COLUMNS, MAX_DEPTH, MAX_RECORD_BYTES, Unpacking, oversized

_MAX_SHEETS = 1000
_MAX_STRINGS = 20_000_000
_CHUNK = 1 << 16
_DAYS_TO_1904 = 1462
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")

Attributes = dict[str, str]


def sheets(name: str, file: IO[bytes], size: int, hints: Hints) -> Iterator[Table]:
    """Give each visible sheet, or the one that the hints name."""
    with zipfile.ZipFile(file) as archive, SpooledTemporaryFile(1 << 24) as spool:
        if "_rels/.rels" not in archive.namelist():
            raise InputError(
                f"{name} is an archive and no xlsx workbook; unpack it, or save as xlsx."
            )
        Unpacking(name, lambda: size).add(sum(part.file_size for part in archive.infolist()))
        package = _Package(name, archive)
        main = dict(package.relations("").values()).get("officeDocument", "")
        relations, listed = package.relations(main), package.elements(main, "sheet", "workbookPr")
        days = _DAYS_TO_1904 * any(item.get("date1904") in ("1", "true") for item in listed)
        titles = {item["name"]: item for item in listed if "name" in item}
        if not titles:
            raise InputError(f"{name} is no xlsx workbook; save it as one.")
        if hints.sheet is not None and hints.sheet not in titles:
            raise InputError(f"{name} has no sheet {hints.sheet!r}; it has {', '.join(titles)}.")
        strings = _Strings(name, spool, Unpacking(name, lambda: size))
        if part := dict(relations.values()).get("sharedStrings"):
            for _ in package.parse(part, strings.start, strings.end, strings.text):
                pass
        for title, item in titles.items():
            kind, part = relations[item["id"]]
            shown = item.get("state", "visible") == "visible"
            if kind == "worksheet" and (shown if hints.sheet is None else title == hints.sheet):
                own = f"{name}[{title}]" if len(titles) > 1 else name
                grid = _Sheet(strings).rows(package, part)
                yield Table(own, under_header(own, grid, hints), serial_days=days)


@lru_cache(maxsize=256)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


@lru_cache(maxsize=MAX_COLUMNS)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1][:4])) - 1


class _Package:
    def __init__(self, name: str, archive: zipfile.ZipFile) -> None:
        self._name, self._archive = name, archive
        self._parts = {part.replace("\\", "/").lower(): part for part in archive.namelist()}

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None] | None = None,
        text: Callable[[str], None] | None = None,
    ) -> Iterator[None]:
        """Call the handlers, pausing after each piece of the part."""
        parser, depth, fed = expat.ParserCreate(), 0, 0
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text
        parser.StartDoctypeDeclHandler = self._refuse  # entities could grow without bound
        with self._archive.open(self._parts[part.lower()]) as file:
            while chunk := file.read(_CHUNK):
                parser.Parse(chunk)
                fed += len(chunk)
                depth += chunk.count(b"<") - 2 * chunk.count(b"</") - chunk.count(b"/>")
                # Tags that the pieces cut in two make the depth a rough one.
                if fed - parser.CurrentByteIndex > 8 * MAX_RECORD_BYTES or depth > 1000 * MAX_DEPTH:
                    self._refuse()
                yield
            parser.Parse(b"", True)
            yield

    def elements(self, part: str, *tags: str) -> list[Attributes]:
        found: list[Attributes] = []

        def start(tag: str, attributes: Attributes) -> None:
            if _local(tag) in tags:
                found.append({_local(key): value for key, value in attributes.items()})
                if len(found) > 4 * _MAX_SHEETS:
                    self._refuse()

        for _ in self.parse(part, start):
            pass
        return found

    def relations(self, part: str) -> dict[str, tuple[str, str]]:
        """Give the kind and the path of each part that this one refers to, by id."""
        folder, own = posixpath.split(part)
        return {
            item["Id"]: (
                posixpath.basename(item["Type"]),
                posixpath.normpath(posixpath.join(folder, item["Target"])).lstrip("/"),
            )
            for item in self.elements(
                posixpath.join(folder, "_rels", f"{own}.rels"), "Relationship"
            )
        }

    def _refuse(self, *_: object) -> None:
        raise InputError(f"{self._name} holds XML that no spreadsheet writes; save it again.")


class _Texts:
    """Gathers the text of one cell or string, without its phonetic guide."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._size, self._reading, self._phonetic = 0, False, False

    def text(self, piece: str) -> None:
        if self._reading and self._size <= MAX_RECORD_BYTES:
            self._pieces.append(piece)
            self._size += len(piece)

    def _mark(self, tag: str, opening: bool) -> None:
        if tag == "v" or tag == "t":
            self._reading = opening and not self._phonetic
        elif tag == "rPh":
            self._phonetic = opening

    def _gathered(self) -> str:
        text, self._size = "".join(self._pieces), 0
        self._pieces.clear()
        if "_x" in text:
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return text


class _Strings(_Texts):
    def __init__(self, name: str, spool: IO[bytes], unpacking: Unpacking) -> None:
        super().__init__()
        self._name, self._spool, self._unpacking = name, spool, unpacking
        self._ends = array("Q", [0])

    def start(self, tag: str, _: Attributes) -> None:
        self._mark(_local(tag), True)

    def end(self, tag: str) -> None:
        self._mark(tag := _local(tag), False)
        if tag == "si":
            self._ends.append(self._ends[-1] + self._spool.write(self._gathered().encode()))
            if len(self._ends) > _MAX_STRINGS:
                raise InputError(f"{self._name} has over {_MAX_STRINGS:,} texts; save it as CSV.")

    def get(self, number: int) -> str:
        start, end = self._ends[abs(number)], self._ends[abs(number) + 1]
        self._unpacking.add(end - start)
        self._spool.seek(start)
        return self._spool.read(end - start).decode()


class _Sheet(_Texts):
    def __init__(self, strings: _Strings) -> None:
        super().__init__()
        self._strings = strings
        self._done: list[tuple[int, list[object], list[int]]] = []
        self._cells: list[object] = []
        self._shared: list[int] = []
        self._number, self._at, self._kind, self._row_size = 0, -1, "n", 0

    def rows(
        self, package: _Package, part: str
    ) -> Iterator[tuple[int, Sequence[object] | RejectError]]:
        for _ in package.parse(part, self._start, self._end, self.text):
            for number, cells, shared in self._done:
                size = sum(len(cell) for cell in cells if type(cell) is str)
                for at in shared:  # only now, or a piece of XML could stand for gigabytes
                    if size <= MAX_RECORD_BYTES and isinstance(index := cells[at], int):
                        cells[at] = text = self._strings.get(index)
                        size += len(text)
                yield number, oversized() if size > MAX_RECORD_BYTES else cells
            self._done.clear()

    def _start(self, tag: str, attributes: Attributes) -> None:
        tag = _local(tag)
        if tag == "c":
            place = attributes.get("r")
            self._at = _column(place.rstrip("0123456789")) if place else self._at + 1
            self._kind = attributes.get("t", "n")
        elif tag == "row":
            self._number, self._at = int(attributes.get("r", self._number + 1)), -1
        else:
            self._mark(tag, True)

    def _end(self, tag: str) -> None:
        tag = _local(tag)
        if tag == "c":
            text, cells = self._gathered(), self._cells
            fits = len(cells) <= self._at < MAX_COLUMNS and self._row_size <= MAX_RECORD_BYTES
            if text and fits and self._kind != "e":
                cells += [None] * (self._at - len(cells))
                cells.append(_number(text) if self._kind in ("n", "s") else text)
                self._shared += [self._at] * (self._kind == "s")
                self._row_size += len(text)
        elif tag == "row":
            if self._cells:
                self._done.append((self._number, self._cells, self._shared))
            self._cells, self._shared, self._row_size = [], [], 0
        else:
            self._mark(tag, False)


def _number(text: str) -> object:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text
