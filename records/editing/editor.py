"""A domain's definitions as they stand, and the transaction in which they change."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from models.tenancy import Domain
from records.document import AppDocument, PolicyDocument, SchemaDocument
from records.errors import ConflictError, DeniedError, NotFoundError, quoted
from records.gateway import Records
from records.principal import Principal
from records.rows import Guard
from records.schema import Entity, Reference
from records.store import Applied, apply_document
from records.tables import Loss


class LossError(ConflictError):
    """The same change goes through when it is sent with `consent`, which stands for these counts and no others."""

    def __init__(self, losses: Sequence[Loss]) -> None:
        super().__init__(f"{' '.join(map(str, losses))} Nothing was changed.")
        self.losses = losses
        self.count = sum(loss.count for loss in losses)
        self.consent = hashlib.sha256(str(self).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Definitions:
    """Every schema and policy of a domain, whatever the administrator's own policy hides."""

    revision: str
    schemas: Mapping[str, SchemaDocument]
    entities: Mapping[str, Entity]
    policies: Sequence[PolicyDocument]

    @property
    def namespaces(self) -> list[str]:
        return sorted({entity.namespace for entity in self.entities.values()})

    def entity(self, name: str) -> Entity:
        if name not in self.entities:
            raise NotFoundError(f"There is no entity {quoted(name)}. It may have been deleted.")
        return self.entities[name]

    def links(self) -> Iterator[tuple[Entity, Reference]]:
        return ((source, each) for source in self.entities.values() for each in source.references.values())


def definitions_for(records: Records, admin: Principal) -> Definitions:
    """As they are now, though `admin` may have been read before the latest change."""
    with records.database.read() as session:
        revision = session.execute(select(Domain.revision).filter_by(id=admin.domain.id)).scalar_one()
    return _definitions(records.guard(replace(admin, revision=revision)))


class Editor:
    """No one else changes the domain's definitions, or writes its records, while one is open."""

    def __init__(self, session: Session, guard: Guard) -> None:
        self.session = session
        self.guard = guard
        self.definitions = _definitions(guard)

    def apply(self, document: AppDocument, consent: str = "") -> Applied:
        applied = apply_document(self.session, self.guard.principal.domain.id, document, drop_values=True)
        if applied.dropped and (refusal := LossError(applied.dropped)).consent != consent:
            raise refusal
        return applied

    def rehearse(self, document: AppDocument) -> Applied:
        """What `apply` would do with consent to every loss. Nothing is kept."""
        savepoint = self.session.begin_nested()
        try:
            return apply_document(self.session, self.guard.principal.domain.id, document, drop_values=True)
        finally:
            savepoint.rollback()


@contextmanager
def open_editor(records: Records, admin: Principal) -> Iterator[Editor]:
    """A refusal must leave the block, which rolls everything back."""
    with records.database.write() as session:
        # Taken whole from the start: two editors that each held it shared would wait for each other.
        session.execute(select(Domain.id).filter_by(id=admin.domain.id).with_for_update(key_share=True))
        yield Editor(session, records.locked_guard(session, admin))


def _definitions(guard: Guard) -> Definitions:
    if not guard.principal.is_admin:
        raise DeniedError("Only a domain_admin may do this.")
    catalog = guard.catalog
    schemas = {name: catalog.schemas[name] for name in catalog.entities}
    return Definitions(catalog.revision, schemas, catalog.entities, catalog.policies)
