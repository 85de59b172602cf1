"""Posts, events, hourly roll-ups and rejects."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_TYPES = {
    "int": sa.Integer,
    "big": sa.BigInteger,
    "text": sa.Text,
    "bytes": sa.LargeBinary,
    "real": sa.Double,
    "bool": sa.Boolean,
}
_MEASURES = """posts:big copies:big negative:big neutral:big positive:big
    score_sum:big negative_score_sum:big positive_score_sum:big"""


def _table(name: str, columns: str, key: str, unique: str = "", **options: Any) -> None:
    """Create a table from `name:type` words; `?` marks a column that may be null."""
    op.create_table(
        name,
        *(
            sa.Column(column, _TYPES[kind.rstrip("?")], nullable=kind.endswith("?"))
            for column, kind in (word.split(":") for word in columns.split())
        ),
        sa.PrimaryKeyConstraint(*key.split()),
        *map(sa.UniqueConstraint, unique.split()),
        **options,
    )


def upgrade() -> None:
    _table("facts", "name:text value:text", key="name")
    _table(
        "watches",
        """id:int name:text sequence:big model_since:big watermark:big
        stored:big repeats:big unmatched:big rejected:big model:text lanes:text""",
        key="id",
        unique="name",
    )
    _table(
        "posts",
        """key:bytes text_key:bytes created_at:big fingerprint:big source:text id:text
        precision:text model:text sentiment:text negative:int? positive:int? author:text?
        parent_id:text? region:text? lat:real? lon:real? likes:big? reposts:big? comments:big?
        url:text? vector:bytes sentences:bytes hashtags:text words:text text:text""",
        key="key",
        unique="text_key",
    )
    _table(
        "memberships",
        "watch:int sequence:big post:bytes event:big? copy:bool",
        key="watch sequence",
        sqlite_with_rowid=False,
    )
    _table(
        "events",
        "watch:int id:big root:big first_seen:big last_seen:big ended:big? merged_into:big?",
        key="watch id",
        sqlite_with_rowid=False,
    )
    _table("centroids", "watch:int event:big state:bytes", key="watch event")
    _table(
        "event_hours",
        f"watch:int event:big hour:big {_MEASURES}",
        key="watch event hour",
        sqlite_with_rowid=False,
    )
    _table(
        "region_hours",
        f"watch:int hour:big region:text {_MEASURES}",
        key="watch hour region",
        sqlite_with_rowid=False,
    )
    _table(
        "rejects",
        "number:int key:bytes place:text cause:text detail:text id:text? excerpt:text?",
        key="number",
        unique="key",
    )
    op.create_index("memberships_by_post", "memberships", ["watch", "post"], unique=True)
    op.create_index("memberships_by_event", "memberships", ["watch", "event", "sequence"])
    op.create_index("events_by_root", "events", ["watch", "root"])
    op.create_index("event_hours_by_hour", "event_hours", ["watch", "hour"])
