"""The list of what needs a look."""

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    pass
