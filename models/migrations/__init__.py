"""Brings Steward's own tables up to date at start-up."""

from pathlib import Path

from sqlalchemy import func, inspect, select, text
from sqlalchemy.orm import Session

from models.database import Database, DatabaseUnavailableError

_FOLDER = Path(__file__).parent
_UPGRADE_LOCK = 0x5745_5244


def upgrade(database: Database) -> None:
    """Safe when several processes start at once. Refuses a database that a newer Steward wrote."""
    known = sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
    with database.read() as session:
        current = _current_version(session)
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise DatabaseUnavailableError(
            f"The database has format {current}, from a newer Steward; this one reads up to {known[-1]}."
        )
    # Imported late: Alembic would add a quarter of a second to every command.
    from alembic import command
    from alembic.config import Config

    with database.write() as session:
        if not database.is_sqlite:
            session.execute(select(func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def _current_version(session: Session) -> str | None:
    if not inspect(session.connection()).has_table("alembic_version"):
        return None
    version: str | None = session.scalar(text("SELECT version_num FROM alembic_version"))
    return version
