"""The way in: a principal opens a view to read, or a writer to change."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from models.base import utc_now
from models.database import Database
from models.tenancy import Domain, Tenant
from records.catalog import Catalog
from records.history import History
from records.indexing import Indexer
from records.principal import Principal
from records.rows import Guard
from records.view import View
from records.writer import Writer


class Records:
    """Opens views. One serves a whole process, and keeps each domain's catalog until it changes."""

    def __init__(self, database: Database, clock: Callable[[], datetime] = utc_now) -> None:
        self.database = database
        self.clock = clock
        self.indexer = Indexer(database)
        self._catalogs: dict[int, Catalog] = {}

    def view(self, principal: Principal) -> View:
        return View(self.database.read, self.guard(principal), self.indexer)

    def history(self, principal: Principal) -> History:
        return History(self.database.read, self.guard(principal))

    def writer(self, session: Session, principal: Principal) -> Writer:
        """Joins a transaction from `Database.write`, under the schemas and policies in force in it.

        Until it ends, no one else writes to the tenant's records or changes the domain's schemas.
        """
        return Writer(session, self.locked_guard(session, principal))

    def guard(self, principal: Principal) -> Guard:
        """What stands behind a view. Like `locked_guard`, it is for `records/` alone."""
        catalog = self._catalogs.get(principal.domain.id)
        if catalog is None or catalog.revision != principal.revision:
            with self.database.read() as session:
                catalog = self._catalog(session, principal, lock=False)
        return self._guard(catalog, principal)

    def locked_guard(self, session: Session, principal: Principal) -> Guard:
        """What stands behind a writer, with a writer's locks."""
        catalog = self._catalog(session, principal, lock=True)
        if not self.database.is_sqlite:
            session.execute(select(Tenant.id).filter_by(id=principal.tenant.id).with_for_update(key_share=True))
        return self._guard(catalog, principal)

    def _guard(self, catalog: Catalog, principal: Principal) -> Guard:
        return Guard(catalog, principal, self.clock().astimezone(principal.timezone))

    def _catalog(self, session: Session, principal: Principal, *, lock: bool) -> Catalog:
        domain_id = principal.domain.id
        statement = select(Domain.revision).filter_by(id=domain_id)
        revision = session.execute(statement.with_for_update(read=True) if lock else statement).scalar_one()
        catalog = self._catalogs.get(domain_id)
        if catalog is None or catalog.revision != revision:
            catalog = self._catalogs[domain_id] = Catalog.load(session, domain_id, revision)
        return catalog
