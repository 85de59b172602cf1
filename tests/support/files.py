"""Save rows in every format, and read them back as a run would."""

import csv
import gzip
import io
import json
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from producers.errors import RejectError
from producers.hints import Hints
from producers.inputs import InputFiles, Listener
from producers.post import decode_record, parse_post

BEIJING = ZoneInfo("Asia/Shanghai")


class Found(NamedTuple):
    posts: list
    rejects: list
    """Each one's place and cause."""
    told: list

    def column(self, field):
        return [getattr(post, field) for post in self.posts]

    def times(self):
        return [f"{post.created_at.astimezone(BEIJING):%F %T}" for post in self.posts]


def read(*names, **hints):
    found = Found([], [], [])
    listener = Listener(lambda layout: found.told.append(layout.describe()), found.told.append)
    for record in InputFiles([*map(Path, names)], BEIJING, Hints(**hints), listener=listener):
        try:
            found.posts.append(parse_post(decode_record(record.raw), BEIJING))
        except RejectError as error:
            found.rejects.append((record.place, error.cause))
    return found


def save(name, content, encoding="utf-8"):
    """Write text or bytes, packed if the name says so."""
    data = content.encode(encoding) if isinstance(content, str) else content
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(gzip.compress(data, 6) if name.endswith(".gz") else data)
    return name


def as_csv(rows, **dialect):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def as_parquet(rows, **options):
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), **options)
    return file.getvalue()


def grid(rows):
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def as_workbook(sheets, **options):
    """Take each sheet's grid by its name."""
    from xlsxwriter import Workbook

    plain = {"strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file := io.BytesIO(), plain | options) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(cells):
                sheet.write_row(at, 0, row)
    return file.getvalue()
