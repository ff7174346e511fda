"""Answers that users have pinned to their dashboards."""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pass
