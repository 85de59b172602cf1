"""Voices, developments and figures."""

import sqlalchemy as sa
from alembic import op

from stream_app.store.tables import create_table

revision = "0006"
down_revision = "0005"

_VOICES = "own", "news", "promotion", "copied", "own_negative", "own_neutral", "own_positive"


def upgrade() -> None:
    op.add_column("memberships", sa.Column("voice", sa.Text))
    for table in ("event_hours", "region_hours", "subject_hours"):
        for name in _VOICES:
            op.add_column(table, sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    create_table("dossiers", "watch:int event:big state:bytes", key="watch event")
    create_table(
        "developments",
        "watch:int id:big event:big found:big first:big at:big start:int end:int body:text",
        key="watch id",
        sqlite_with_rowid=False,
    )
    op.create_index("developments_by_event", "developments", ["watch", "event", "found"])
    create_table(
        "echoes",
        "watch:int development:big sequence:big at:big",
        key="watch development sequence",
        sqlite_with_rowid=False,
    )
    create_table(
        "claims",
        """watch:int event:big sequence:big place:int at:big kind:text whom:text count:big
        bound:text cited:text? official:bool start:int end:int""",
        key="watch event sequence place",
        sqlite_with_rowid=False,
    )
