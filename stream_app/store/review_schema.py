"""The tables of the list of what needs a look. They point into posts, and hold no text."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

from stream_app.store.schema import metadata

# An item's id is the number of the post that put it on the list, and `listed_at` is the end of
# that post's window. `score` ranks it among items of its kind.
review_items = Table(
    "review_items",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    Column("listed_at", BigInteger, nullable=False),
    Column("score", Double, nullable=False),
    Column("provisional", Boolean, nullable=False),
    Index("review_items_by_time", "watch", "listed_at"),
    sqlite_with_rowid=False,
)

# An item's post, which the job for the window that ends at `added_at` gave it.
review_posts = Table(
    "review_posts",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("item", BigInteger, primary_key=True, autoincrement=False),
    Column("post", LargeBinary, primary_key=True),
    Column("added_at", BigInteger, nullable=False),
    Index("review_posts_by_post", "watch", "post"),
    sqlite_with_rowid=False,
)

# A post that tells of a wrong, and so may turn out to be part of a grievance.
gripes = Table(
    "gripes",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("post", LargeBinary, primary_key=True),
    Column("score", Double, nullable=False),
    sqlite_with_rowid=False,
)

# Only users write this, so it outlasts a draft's item. The time is wall time.
dismissals = Table(
    "dismissals",
    metadata,
    Column("watch", Integer, primary_key=True, autoincrement=False),
    Column("item", BigInteger, primary_key=True, autoincrement=False),
    Column("dismissed_at", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)
