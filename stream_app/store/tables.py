"""The short form in which migrations create tables. Released migrations depend on all of it."""

from typing import Any

import sqlalchemy as sa
from alembic import op

_TYPES = {
    "int": sa.Integer,
    "big": sa.BigInteger,
    "text": sa.Text,
    "bytes": sa.LargeBinary,
    "real": sa.Double,
    "bool": sa.Boolean,
}
MEASURES = """posts:big copies:big negative:big neutral:big positive:big
    score_sum:big negative_score_sum:big positive_score_sum:big"""


def create_table(name: str, columns: str, key: str, unique: str = "", **options: Any) -> None:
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
