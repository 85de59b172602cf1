"""A lexicon file as rows of folded cells, whatever its encoding and separator."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from models.errors import ModelError
from models.text.cleaning import fold

_ENCODINGS = ["utf_8", "gb18030", "cp950", "utf_16"]  # cp950 is Big5 as Windows writes it
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?"
_SPACED_WEIGHT = re.compile(rf"(.+?) ({_NUMBER})")
_LONGEST_LINE = 500


class Row(NamedTuple):
    """A place in the file, and the cells found there, without empty ones at the end."""

    place: str
    cells: list[str]


def read_rows(path: Path) -> list[Row]:
    """Give each line that is neither empty nor a comment, or raise ModelError."""
    lines = [
        (f"{path}:{number}", line.rstrip("\n"))
        for number, line in enumerate(io.StringIO(_text(path), newline=None), 1)
        if not line.lstrip().startswith(("#", "sep="))
    ]
    separator = max("\t,;|", key=lambda mark: _lines_parted_by(mark, lines))
    rows = (Row(place, _cells(place, line, separator)) for place, line in lines)
    return [row for row in rows if row.cells]


def number(cell: str) -> float | None:
    """Read a number, with a decimal point or comma."""
    return float(cell.replace(",", ".")) if re.fullmatch(_NUMBER, cell) else None


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path} cannot be read ({error.strerror}); check the path.") from None
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None or "\x00" in str(match):
        raise ModelError(f"{path} is not plain text; save it as CSV or text, in UTF-8.")
    return str(match)


def _lines_parted_by(mark: str, lines: list[tuple[str, str]]) -> float:
    """Count for a separator. A tab wins unless most lines agree, as a phrase may hold a comma."""
    count = sum(mark in line for _, line in lines)
    return max(count, sum(bool(line.strip()) for _, line in lines) / 2) if mark == "\t" else count


def _cells(place: str, line: str, separator: str) -> list[str]:
    if len(line.strip()) > _LONGEST_LINE:
        raise ModelError(f"{place} is too long for an entry; put one word on each line.")
    written = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
    cells = [" ".join(fold(cell).replace("\u2212", "-").split()) for cell in written]
    while cells and not cells[-1]:
        cells.pop()
    spaced = _SPACED_WEIGHT.fullmatch(cells[0]) if len(cells) == 1 else None
    return list(spaced.groups()) if spaced else cells
