"""Copies a whole install, with every domain's record tables, from one database to another."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.copying import copy_own_tables, copy_rows, drop_own_tables
from models.database import Database
from models.journal import JournalEntry, JournalRecord
from models.migrations import format_of
from models.schemas import StoredSchema
from models.tenancy import Domain, Tenant
from records.catalog import Catalog
from records.dialects import lock_tables, size_limits
from records.indexing import is_large, needs_met
from records.storage import Storage

_FIRST_FORMAT_WITH_UNDO = "0005"


@dataclass(frozen=True)
class Copied:
    tenants: int
    entities: int
    records: int
    # Of Steward's own tables.
    other_rows: int


@contextmanager
def snapshot(database: Database) -> Iterator[sa.Connection]:
    """Everything as it is at one moment. Writes go on meanwhile, but on PostgreSQL no table changes its shape."""
    with ExitStack() as held:
        if not database.is_sqlite:
            # In a transaction of their own: a snapshot begun before the wait would miss the change that it waited for.
            locking = held.enter_context(database.read()).connection()
            for domain_id in _domain_ids(locking):
                lock_tables(locking, domain_id, to_alter=False)
        yield held.enter_context(database.read()).connection()


def has_data(connection: sa.Connection) -> bool:
    return bool(_domain_ids(connection))


def copy_install(source: sa.Connection, target: sa.Connection) -> Copied:
    """Within the target's transaction, where Steward has no tables. The copy has the source's format."""
    other_rows = copy_own_tables(source, target)
    with Session(source) as session:
        catalogs = [Catalog.load(session, domain_id, "") for domain_id in _domain_ids(source)]
    storages = [catalog.storage(name) for catalog in catalogs for name in catalog.entities]
    records = sum(_copy_records(source, target, storage) for storage in storages)
    tenants = target.execute(sa.select(sa.func.count(Tenant.id))).scalar_one()
    return Copied(tenants, len(storages), records, other_rows)


def drop_install(postgres: sa.Connection) -> None:
    if format_of(postgres):
        for layout in postgres.scalars(sa.select(StoredSchema.layout)).all():
            postgres.exec_driver_sql(f"DROP TABLE IF EXISTS {layout['table']}")
        drop_own_tables(postgres)


def _domain_ids(connection: sa.Connection) -> list[int]:
    return list(connection.scalars(sa.select(Domain.id).order_by(Domain.id))) if format_of(connection) else []


def _copy_records(source: sa.Connection, target: sa.Connection, storage: Storage) -> int:
    too_large = f"{storage.entity.name} has a record, or a unique or referring value, that is too large for PostgreSQL."
    with size_limits(f"{too_large} Nothing was changed."):
        storage.table.create(target)
        count = copy_rows(source, target, storage.table, _last_deleted_id(source, storage))
        for index in storage.indexes():
            index.create(target)
        for need in needs_met(source, storage):
            if not need.is_met(target):
                need.index(target).create(target)
    if is_large(target, storage):
        target.exec_driver_sql(f"ANALYZE {storage.layout.table}")
    return count


def _last_deleted_id(source: sa.Connection, storage: Storage) -> int:
    """Undoing a delete gives a record its old id back, and a sequence must not come to that id later."""
    if (format_of(source) or "") < _FIRST_FORMAT_WITH_UNDO:
        return 0
    deleted = sa.select(sa.func.max(JournalRecord.position)).join(JournalEntry)
    return source.scalar(deleted.where(JournalEntry.schema_id == storage.schema_id)) or 0
