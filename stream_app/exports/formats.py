"""Write rows as JSON Lines, CSV, xlsx or plain text."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Protocol

from msgspec import json

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
"""In UTF-16 units, as Excel counts."""

MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "text": "text/plain; charset=utf-8",
}

_FORMULA = re.compile("[\\s\x00-\x1f\u200b-\u200f\u2060\ufeff]*[-=+@＝＋－＠]")
_MANGLED = re.compile(r"\d{12,}|0\d+|\d+[eE]\d+", re.ASCII)  # what Excel would take for a number
_TIME_COLUMN = re.compile(r"(^|_)(at|start|end|time|seen|until)$")
_WIDE_COLUMNS = ("text", "title", "representative", "reason", "excerpt", "detail")
_EXACT_NUMBERS = 10**15

Rows = Iterable[Sequence[object]]
Tell = Callable[[str], None]


class Writer(Protocol):
    def __call__(
        self, file: BinaryIO, columns: Sequence[str], rows: Rows, tell: Tell | None = None
    ) -> None:
        """`tell` hears of anything that a spreadsheet cannot hold."""


def write_jsonl(
    file: BinaryIO, columns: Sequence[str], rows: Rows, tell: Tell | None = None
) -> None:
    file.writelines(json.encode(dict(zip(columns, row, strict=True))) + b"\n" for row in rows)


def write_csv(file: BinaryIO, columns: Sequence[str], rows: Rows, tell: Tell | None = None) -> None:
    """Write UTF-8 with the mark that Excel needs. Lists and objects become JSON."""
    writer, count = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace")), 0
    writer.writerow(columns)
    for row in _fitted(rows, tell):
        writer.writerow([_guarded(cell) if isinstance(cell, str) else cell for cell in row])
        count += 1
    if count >= SHEET_ROWS and tell:
        tell(f"Excel opens only {SHEET_ROWS - 1:,} of these {count:,} rows; xlsx holds them all.")


def write_xlsx(
    file: BinaryIO, columns: Sequence[str], rows: Rows, tell: Tell | None = None
) -> None:
    """Write text as text, never as a formula or a link. Rows go on to further sheets."""
    from xlsxwriter import Workbook

    times = [bool(_TIME_COLUMN.search(column)) for column in columns]
    with TemporaryDirectory() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = Workbook(file, options | {"nan_inf_to_errors": True})
        dated = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet, at = _new_sheet(book, columns, times), 0
        for row in _fitted(rows, tell):
            at += 1
            if at == SHEET_ROWS:
                sheet, at = _new_sheet(book, columns, times), 1
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(at, column, cell)
                elif cell and times[column] and (moment := _local_time(cell)):
                    sheet.write_datetime(at, column, moment, dated)
                elif cell:
                    sheet.write_string(at, column, cell)
        book.close()


def write_text(
    file: BinaryIO, columns: Sequence[str], rows: Rows, tell: Tell | None = None
) -> None:
    """Write each row's `text` as a page."""
    at = columns.index("text")
    file.writelines(f"{row[at]}\n\n\n".encode() for row in rows)


def _fitted(rows: Rows, tell: Tell | None) -> Iterator[list[str | float | None]]:
    """Give cells that a spreadsheet can hold. A longer one would spill into the rows below it."""
    cut, room = 0, CELL_CHARACTERS - 2  # for the ellipsis, and a guard
    for row in rows:
        cells = [_plain(cell) for cell in row]
        for at, cell in enumerate(cells):
            if isinstance(cell, str) and len(cell) > room // 2:
                units = cell.encode("utf-16-le", "replace")
                if len(units) > 2 * room:
                    cells[at], cut = units[: 2 * room].decode("utf-16-le", "ignore") + "…", cut + 1
        yield cells
    if cut and tell:
        tell(f"Cells cut to Excel's {CELL_CHARACTERS:,} characters: {cut:,}. jsonl has them whole.")


def _plain(cell: object) -> str | float | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, list | tuple | dict | bool):
        return json.encode(cell).decode()
    if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < _EXACT_NUMBERS):
        return cell
    return str(cell)


def _guarded(text: str) -> str:
    if _FORMULA.match(text):
        return f"'{text}"
    return f"{text}\t" if _MANGLED.fullmatch(text) else text


def _new_sheet(book: Any, columns: Sequence[str], times: Sequence[bool]) -> Any:
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for at, (column, timed) in enumerate(zip(columns, times, strict=True)):
        wide = 20 if timed or column.endswith("id") else max(10, len(column) + 2)
        sheet.set_column(at, at, 60 if column in _WIDE_COLUMNS else wide)
        sheet.write_string(0, at, column, bold)
    return sheet


def _local_time(text: str) -> datetime | None:
    """A spreadsheet has no zones, so a time is shown as the clock read."""
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None) if text[4:5] == "-" else None
    return None


WRITERS: dict[str, Writer] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "xlsx": write_xlsx,
    "text": write_text,
}
