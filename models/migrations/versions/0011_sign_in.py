"""Single sign-on, failed attempts, and the refresh token that was spent last."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("sign_ins", sa.Column("spent_refresh_id", sa.Text(), nullable=True))
    op.add_column("sign_ins", sa.Column("refreshed_at", sa.DateTime(), nullable=True))
    op.create_table(
        "failed_attempts",
        sa.Column("id", ID, nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_failed_attempts")),
    )
    op.create_index(op.f("ix_failed_attempts_account"), "failed_attempts", ["account"])
    op.create_index(op.f("ix_failed_attempts_failed_at"), "failed_attempts", ["failed_at"])
    op.create_table(
        "known_sources",
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("account", "source", name=op.f("pk_known_sources")),
    )
    op.create_index(op.f("ix_known_sources_expires_at"), "known_sources", ["expires_at"])
    op.create_table(
        "provider_accounts",
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("issuer", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("user_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_provider_accounts_domain_id")),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_provider_accounts_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("domain_id", "issuer", "subject", name=op.f("pk_provider_accounts")),
        sa.UniqueConstraint("user_id", "issuer", name=op.f("uq_provider_accounts_user_id_issuer")),
    )
