"""Brings Steward's own tables up to date at start-up."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from models.database import Database
from models.outages import DatabaseUnavailableError

_FOLDER = Path(__file__).parent
_UPGRADE_LOCK = 0x5745_5244


def upgrade(database: Database) -> None:
    """Safe when several processes start at once. Refuses a database that a newer Steward wrote."""
    with database.read() as session:
        if format_of(session.connection()) == _formats()[-1]:
            return
    with database.write() as session:
        migrate(session.connection())


def migrate(connection: Connection, to: str = "head") -> None:
    """Within the connection's transaction."""
    # Imported late: Alembic would add a quarter of a second to every command.
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, to)


def format_of(connection: Connection, called: str = "The database") -> str | None:
    """None where Steward has no tables yet. Refuses a format that a newer Steward wrote."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    current: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if current is not None and current not in (known := _formats()):
        raise DatabaseUnavailableError(
            f"{called} has format {current}, from a newer Steward; this one reads up to {known[-1]}."
        )
    return current


def _formats() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
