"""Windows, their jobs, topics, summaries and forecasts. The hours already stored become pending."""

import json
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

from stream_app.store.tables import MEASURES, create_table

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    create_table("windows", "watch:int state:text", key="watch")
    create_table(
        "jobs",
        "watch:int number:big kind:text start:big end:big cutoff:big partial:bool",
        key="watch number",
        sqlite_with_rowid=False,
    )
    create_table(
        "fits", "watch:int end:big start:big cutoff:big posts:big state:bytes", key="watch end"
    )
    create_table(
        "topics",
        """watch:int fitted:big model:text id:big change:text words:text posts:big before:big
        focus:big? merged_into:big? curve:text?""",
        key="watch fitted model id",
        sqlite_with_rowid=False,
    )
    create_table(
        "labels",
        "watch:int post:bytes topic:big? dmmot_topic:big? focus:big? named:text sampled:bool",
        key="watch post",
        sqlite_with_rowid=False,
    )
    create_table(
        "subject_hours",
        f"watch:int kind:text subject:text hour:big first:big last:big {MEASURES}",
        key="watch kind subject hour",
        sqlite_with_rowid=False,
    )
    create_table(
        "summaries",
        "watch:int kind:text start:big end:big cutoff:big partial:bool body:text",
        key="watch kind start end",
    )
    create_table(
        "forecasts",
        """watch:int step:text made_at:big topic:big series:text start:big end:big
        value:real low:real high:real model:text""",
        key="watch step made_at topic series start",
        sqlite_with_rowid=False,
    )
    op.create_index("topics_by_id", "topics", ["watch", "id"])
    op.create_index("subject_hours_by_hour", "subject_hours", ["watch", "hour"])
    op.create_index("summaries_by_partial", "summaries", ["watch", "partial", "start"])

    connection, hours = op.get_bind(), defaultdict(list)
    for watch, hour in connection.execute(sa.text("SELECT DISTINCT watch, hour FROM region_hours")):
        hours[watch].append(hour)
    for watch, pending in hours.items():
        state = {"watch": watch, "state": json.dumps({"pending": sorted(pending)})}
        connection.execute(sa.text("INSERT INTO windows VALUES (:watch, :state)"), state)
