"""The chat inside other apps."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("sign_ins", sa.Column("vouched_until", sa.DateTime(), nullable=True))
    op.create_table(
        "allowed_origins",
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("domain_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_allowed_origins_domain_id")),
        sa.PrimaryKeyConstraint("origin", "domain_id", name=op.f("pk_allowed_origins")),
    )
    op.create_table(
        "embed_secrets",
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_embed_secrets_domain_id")),
        sa.PrimaryKeyConstraint("domain_id", name=op.f("pk_embed_secrets")),
    )
    op.create_table(
        "host_users",
        sa.Column("user_id", ID, nullable=False),
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_host_users_user_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_host_users_domain_id")),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_host_users")),
        sa.UniqueConstraint("domain_id", "subject", name=op.f("uq_host_users_domain_id_subject")),
    )
    op.create_table(
        "spent_vouchers",
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("jti", sa.Text(), nullable=False),
        sa.Column("spent_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_spent_vouchers_domain_id")),
        sa.PrimaryKeyConstraint("domain_id", "jti", name=op.f("pk_spent_vouchers")),
    )
    op.create_index(op.f("ix_spent_vouchers_spent_at"), "spent_vouchers", ["spent_at"])
