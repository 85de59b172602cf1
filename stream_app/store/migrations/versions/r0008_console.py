"""Corrections and the search index. The index starts empty, and is filled in the background."""

from alembic import op
from sqlalchemy import text

from stream_app.store.tables import create_table

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    create_table(
        "corrections",
        """number:int watch:int kind:text event:big? target:big? post:bytes? value:text
        was:text? negative:int? positive:int? made_at:big applied_at:big?""",
        key="number",
    )
    op.create_index("corrections_by_kind", "corrections", ["watch", "kind", "event"])
    op.create_index("corrections_by_post", "corrections", ["post"])
    op.create_index("corrections_by_applied", "corrections", ["applied_at"])
    create_table(
        "search_segments",
        "watch:int segment:big earliest:big latest:big members:bytes",
        key="watch segment",
    )
    create_table(
        "search_shards", "watch:int segment:big shard:int postings:bytes", key="watch segment shard"
    )
    located = text("lat IS NOT NULL")
    op.create_index(
        "posts_located", "posts", ["key"], sqlite_where=located, postgresql_where=located
    )
