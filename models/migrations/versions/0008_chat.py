"""Searching conversations, and time zones that follow the browser."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_AT_ONCE = 2000


def upgrade() -> None:
    op.add_column("users", sa.Column("follows_browser", sa.Boolean(), nullable=False, server_default=sa.false()))
    # UTC was what a user got when no one chose.
    op.execute("UPDATE users SET follows_browser = true WHERE timezone = 'UTC'")
    op.add_column("conversations", sa.Column("folded_title", sa.Text(), nullable=True))
    op.add_column("messages", sa.Column("folded_text", sa.Text(), nullable=True))
    _fold_messages()


def _fold_messages() -> None:
    messages = sa.table(
        "messages",
        sa.column("id", sa.BigInteger),
        sa.column("role"),
        sa.column("body", sa.JSON),
        sa.column("folded_text"),
    )
    connection, after = op.get_bind(), 0
    own = sa.select(messages.c.id, messages.c.body).where(messages.c.role == "user").order_by(messages.c.id)
    store = messages.update().where(messages.c.id == sa.bindparam("key"))
    while rows := connection.execute(own.where(messages.c.id > after).limit(_AT_ONCE)).all():
        connection.execute(store, [{"key": row.id, "folded_text": _fold(row.body["text"])} for row in rows])
        after = rows[-1].id


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())
