"""When posts were stored, and the titles that outlive their text."""

import time

import sqlalchemy as sa
from alembic import op

from stream_app.store.tables import create_table

revision = "0005"
down_revision = "0004"

_DAY = 86_400_000


def upgrade() -> None:
    op.add_column("rejects", sa.Column("noticed_at", sa.BigInteger))
    create_table(
        "titles",
        "watch:int event:big posts:big title:text keywords:text",
        key="watch event",
        sqlite_with_rowid=False,
    )
    create_table(
        "lots",
        "watch:int start:big stored:big end:big first:big last:big after:bytes",
        key="watch start stored",
    )
    # Nothing says when the posts already here were stored, so they count from today.
    lots = sa.text(f"""
        INSERT INTO lots (watch, start, stored, "end", "first", "last", "after")
        SELECT days.watch, day * {_DAY}, :today, (day + 1) * {_DAY}, 1, watches.sequence, :nothing
        FROM (SELECT DISTINCT watch, (hour + reach) / {_DAY} AS day
              FROM region_hours, (SELECT 0 AS reach UNION SELECT 3599999) AS ends) AS days
        JOIN watches ON watches.id = days.watch
    """)
    today = sa.bindparam("today", int(time.time() * 1000) // _DAY * _DAY, sa.BigInteger)
    op.execute(lots.bindparams(today, sa.bindparam("nothing", b"", sa.LargeBinary)))
