"""The list of what needs a look."""

from alembic import op

from stream_app.store.tables import create_table

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name, columns, key in (
        ("review_items", "id:big kind:text listed_at:big score:real provisional:bool", "id"),
        ("review_posts", "item:big post:bytes added_at:big", "item post"),
        ("gripes", "post:bytes score:real", "post"),
        ("dismissals", "item:big dismissed_at:big", "item"),
    ):
        create_table(name, f"watch:int {columns}", key=f"watch {key}", sqlite_with_rowid=False)
    op.create_index("review_items_by_time", "review_items", ["watch", "listed_at"])
    op.create_index("review_posts_by_post", "review_posts", ["watch", "post"])
