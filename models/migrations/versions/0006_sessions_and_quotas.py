"""Sessions that lapse or are closed, and quotas."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    # Those that exist were stored with no word of an end, so they stay.
    op.add_column("conversations", sa.Column("is_kept", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("conversations", sa.Column("closed_at_turn", ID, nullable=True))
    op.add_column("conversations", sa.Column("client_metadata", sa.JSON(), nullable=True))
    op.create_index(op.f("ix_conversations_is_kept_updated_at"), "conversations", ["is_kept", "updated_at"])
    op.create_table(
        "quotas",
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("messages", ID, nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_quotas_domain_id")),
        sa.PrimaryKeyConstraint("domain_id", "subject", name=op.f("pk_quotas")),
    )
    op.create_table(
        "message_counts",
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("month", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("used", ID, nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_message_counts_domain_id")),
        sa.PrimaryKeyConstraint("domain_id", "month", "subject", name=op.f("pk_message_counts")),
    )
