"""Custom agents, and their usage."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("id", ID, nullable=False),
        sa.Column("public_id", sa.Text(), nullable=False),
        sa.Column("domain_id", ID, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("meanings", sa.JSON(), nullable=False),
        sa.Column("category", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.Column("creator_id", ID, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["domain_id"], ["domains.id"], name=op.f("fk_agents_domain_id")),
        sa.ForeignKeyConstraint(["creator_id"], ["users.id"], name=op.f("fk_agents_creator_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_agents")),
        sa.UniqueConstraint("public_id", name=op.f("uq_agents_public_id")),
    )
    op.create_index(op.f("ix_agents_domain_id_id"), "agents", ["domain_id", "id"])
    op.create_table(
        "metered_messages",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("agent_id", ID, nullable=False),
        sa.Column("user_id", ID, nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=True),
        sa.Column("turn", ID, nullable=False),
        sa.Column("tier", sa.Text(), nullable=False),
        sa.Column("input_tokens", ID, nullable=False),
        sa.Column("output_tokens", ID, nullable=False),
        sa.Column("credits", ID, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name=op.f("fk_metered_messages_agent_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_metered_messages_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_metered_messages")),
    )
    op.create_index(op.f("ix_metered_messages_agent_id_created_at"), "metered_messages", ["agent_id", "created_at"])
    op.create_index(op.f("ix_metered_messages_conversation_id_turn"), "metered_messages", ["conversation_id", "turn"])
    op.add_column("conversations", sa.Column("agent_id", ID, nullable=True))
    op.create_index(
        op.f("ix_conversations_agent_id_user_id_tenant_id_updated_at_id"),
        "conversations",
        ["agent_id", "user_id", "tenant_id", "updated_at", "id"],
    )
