"""Alerts, the state of their rules, the outbox, and each channel's state."""

import sqlalchemy as sa
from alembic import op

from stream_app.store.tables import create_table

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("mode", sa.Integer, nullable=False, server_default="0"))
    create_table(
        "alerts",
        """watch:int id:text rule:text subject:text fired_at:big resolved_at:big?
        acknowledged_at:big? muted_until:big? body:text""",
        key="watch id",
    )
    op.create_index("alerts_by_rule", "alerts", ["watch", "rule", "resolved_at"])
    create_table("vigils", "watch:int state:bytes", key="watch")
    create_table("choruses", "watch:int event:big state:bytes", key="watch event")
    create_table(
        "outbox",
        """number:int channel:text id:text subject:text status:text severity:text state:text
        at:big queued_at:big attempts:int detail:int finished_at:big? parcel:text? error:text?
        message:text""",
        key="number",
    )
    create_table(
        "channels",
        """name:text number:big free_at:big refresh_at:big failures:big delivered:big given_up:big
        leased:bool gone:text? last_error:text? last_error_at:big?""",
        key="name",
    )
    create_table("standing_alerts", "channel:text subject:text entry:int", key="channel subject")
    op.create_index("outbox_by_id", "outbox", ["id", "channel"], unique=True)
    op.create_index("outbox_by_state", "outbox", ["state", "channel", "number"])
    op.create_index("outbox_by_subject", "outbox", ["subject", "channel"])
