"""Write rows as JSON Lines, CSV or plain text."""

import codecs
import csv
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from msgspec import json


def write_jsonl(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    file.writelines(json.encode(dict(zip(columns, row, strict=True))) + b"\n" for row in rows)


def write_csv(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8 with the mark that Excel needs. Lists and objects become JSON."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def write_text(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write each row's `text` as a page."""
    at = columns.index("text")
    file.writelines(f"{row[at]}\n\n\n".encode() for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, list | tuple | dict | bool):
        return json.encode(value).decode()
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return value


WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "text": write_text}
