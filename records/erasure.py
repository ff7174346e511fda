"""A tenant's records and journal, counted and erased."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.journal import JournalEntry
from records.catalog import Catalog
from records.dialects import lock_tables


def count_records(session: Session, domain_id: int, tenant_id: int) -> int:
    counts = (sa.select(sa.func.count()).where(table.c.tenant_id == tenant_id) for table in _tables(session, domain_id))
    return sum(session.execute(count).scalar_one() for count in counts)


def count_changes(session: Session, tenant_id: int) -> int:
    return session.execute(sa.select(sa.func.count()).where(JournalEntry.tenant_id == tenant_id)).scalar_one()


def erase_records(session: Session, domain_id: int, tenant_id: int) -> None:
    """With their journal. The caller has locked the domain's row, which keeps writers and schema changes out."""
    for table in _tables(session, domain_id):
        session.execute(table.delete().where(table.c.tenant_id == tenant_id))
    session.execute(sa.delete(JournalEntry).filter_by(tenant_id=tenant_id))


def authors_among(session: Session, user_ids: sa.Select[int]) -> set[int]:
    """Those whom the journal names."""
    return set(session.scalars(sa.select(JournalEntry.user_id).where(JournalEntry.user_id.in_(user_ids)).distinct()))


def _tables(session: Session, domain_id: int) -> list[sa.Table]:
    lock_tables(session.connection(), domain_id, to_alter=False)
    catalog = Catalog.load(session, domain_id, "")
    return [catalog.storage(name).table for name in catalog.entities]
