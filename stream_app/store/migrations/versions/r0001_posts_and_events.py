"""Posts, events, hourly roll-ups and rejects."""

from alembic import op

from stream_app.store.tables import MEASURES, create_table

revision = "0001"
down_revision = None


def upgrade() -> None:
    create_table("facts", "name:text value:text", key="name")
    create_table(
        "watches",
        """id:int name:text sequence:big model_since:big watermark:big
        stored:big repeats:big unmatched:big rejected:big model:text lanes:text""",
        key="id",
        unique="name",
    )
    create_table(
        "posts",
        """key:bytes text_key:bytes created_at:big fingerprint:big source:text id:text
        precision:text model:text sentiment:text negative:int? positive:int? author:text?
        parent_id:text? region:text? lat:real? lon:real? likes:big? reposts:big? comments:big?
        url:text? vector:bytes sentences:bytes hashtags:text words:text text:text""",
        key="key",
        unique="text_key",
    )
    create_table(
        "memberships",
        "watch:int sequence:big post:bytes event:big? copy:bool",
        key="watch sequence",
        sqlite_with_rowid=False,
    )
    create_table(
        "events",
        "watch:int id:big root:big first_seen:big last_seen:big ended:big? merged_into:big?",
        key="watch id",
        sqlite_with_rowid=False,
    )
    create_table("centroids", "watch:int event:big state:bytes", key="watch event")
    create_table(
        "event_hours",
        f"watch:int event:big hour:big {MEASURES}",
        key="watch event hour",
        sqlite_with_rowid=False,
    )
    create_table(
        "region_hours",
        f"watch:int hour:big region:text {MEASURES}",
        key="watch hour region",
        sqlite_with_rowid=False,
    )
    create_table(
        "rejects",
        "number:int key:bytes place:text cause:text detail:text id:text? excerpt:text?",
        key="number",
        unique="key",
    )
    op.create_index("memberships_by_post", "memberships", ["watch", "post"], unique=True)
    op.create_index("memberships_by_event", "memberships", ["watch", "event", "sequence"])
    op.create_index("events_by_root", "events", ["watch", "root"])
    op.create_index("event_hours_by_hour", "event_hours", ["watch", "hour"])
