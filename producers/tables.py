"""Read a small table of texts, for training and scoring: CSV, TSV or JSON Lines."""

import csv
import io
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from producers.errors import InputError, RejectError
from producers.lines import InputFiles
from producers.post import decode_record

_HEADINGS = {
    "text": "text content review 文本 内容 正文 微博正文 微博内容 微博中文内容 评论内容",
    "label": "label sentiment 标签 情感 情绪 情感倾向 情感标签 情绪标签",
    "event": "event 事件",
    "created_at": "created_at 时间 发布时间",
}
_FIELDS = {heading: field for field, names in _HEADINGS.items() for heading in names.split()}
_ROWS_ABOVE_HEADER = 20

Row = tuple[str, dict[str, object]]
"""A place in the file, and the fields found there."""


def read_table(path: Path) -> Iterator[Row]:
    """Give each row under the standard field names, or raise InputError at the first bad one."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        yield from _read_delimited(path)
        return
    for record in InputFiles([path]):
        try:
            row = decode_record(record.raw)
        except RejectError as error:
            raise InputError(f"{record.place}: {error}.") from None
        yield record.place, {_field(name): value for name, value in row.items()} | row


def _read_delimited(path: Path) -> Iterator[Row]:
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "gb18030", "utf_16"], threshold=1)
    text = str(match.best() or "")
    # The separator and the header are those under which a text column has the most neighbours.
    headers = [
        (len(cells), -line, separator, [_field(cell) for cell in cells])
        for separator in ",\t;|"
        for line, row in enumerate(islice(io.StringIO(text, newline=""), _ROWS_ABOVE_HEADER))
        for cells in csv.reader([row[:4096]], delimiter=separator, skipinitialspace=True)
        if "text" in map(_field, cells)
    ]
    if not headers:
        raise InputError(
            f"{path} has no column headed `text`; add a header row, and save as UTF-8."
        )
    _, above, separator, fields = max(headers, key=lambda header: (header[1], header[0]))
    if doubled := [field for field in _HEADINGS if fields.count(field) > 1]:
        raise InputError(f"{path} has two columns that could be `{doubled[0]}`; rename one.")
    lines = islice(io.StringIO(text, newline=""), 1 - above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            place = f"{path}:{reader.line_num + 1 - above}"
            if any(cell.strip() for cell in cells[len(fields) :]):
                raise InputError(f"{place} has more cells than the header; quote its text.")
            if any(map(str.strip, cells)) and [_field(cell) for cell in cells] != fields:
                yield place, dict(zip(fields, cells, strict=False))
    except csv.Error as error:
        raise InputError(
            f"{path}:{reader.line_num + 1 - above}: {error}; check its quotes."
        ) from None


def _field(heading: str) -> str:
    name = unicodedata.normalize("NFKC", heading).strip().lower().replace(" ", "_")
    return _FIELDS.get(name, name)
