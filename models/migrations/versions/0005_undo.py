"""What undo and the audit log need from the journal."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("journal", sa.Column("undoes", sa.Text(), nullable=True))
    op.add_column("journal", sa.Column("details", sa.JSON(), nullable=True))
    op.create_index(op.f("ix_journal_undoes"), "journal", ["undoes"], unique=True)
    op.create_index(op.f("ix_journal_conversation_id"), "journal", ["conversation_id"])
    op.drop_index(op.f("ix_journal_tenant_id_created_at"), "journal")
    op.create_index(op.f("ix_journal_tenant_id_id"), "journal", ["tenant_id", "id"])
    op.add_column("journal_records", sa.Column("position", ID, nullable=True))
