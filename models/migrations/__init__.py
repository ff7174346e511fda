"""Brings Steward's own tables up to date at start-up."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text
from sqlalchemy.exc import DBAPIError

from models.database import Database
from models.outages import DatabaseUnavailableError, first_line
from models.tenancy import Domain

_FOLDER = Path(__file__).parent
_UPGRADE_LOCK = 0x5745_5244
_ADVICE = "Steward needs a database of its own, in UTF8, that its user owns."


def upgrade(database: Database) -> None:
    """Safe when several processes start at once. Refuses a database that a newer Steward wrote."""
    with database.read() as session:
        if format_of(session.connection()) == _formats()[-1]:
            return
    try:
        with database.write() as session:
            migrate(session.connection())
    except DBAPIError as error:
        failure = f"The tables could not be made or updated: {first_line(error.orig)}. Nothing was changed."
        raise DatabaseUnavailableError(failure if database.is_sqlite else f"{failure} {_ADVICE}") from error


def migrate(connection: Connection, to: str = "head") -> None:
    """Within the connection's transaction."""
    # Imported late: Alembic would add a quarter of a second to every command.
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name != "sqlite":
        connection.execute(select(func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
        encoding = connection.scalar(text("SHOW server_encoding"))
        # An install that is there already goes on, with such text as its encoding can hold.
        if encoding != "UTF8" and format_of(connection) is None:
            raise DatabaseUnavailableError(f"The database's encoding is {encoding}. {_ADVICE}")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, to)


def format_of(connection: Connection, called: str = "The database") -> str | None:
    """None where Steward has no tables yet. Refuses a format that a newer Steward, or another program, wrote."""
    has_table = inspect(connection).has_table
    if not has_table("alembic_version"):
        return None
    current: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if current is None:
        return None
    known = _formats()
    if current not in known and current.isdecimal():
        raise DatabaseUnavailableError(
            f"{called} has format {current}, from a newer Steward; this one reads up to {known[-1]}."
        )
    if current not in known or not has_table(Domain.__tablename__):
        raise DatabaseUnavailableError(f"{called} holds another program's tables. {_ADVICE}")
    return current


def _formats() -> list[str]:
    return sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
