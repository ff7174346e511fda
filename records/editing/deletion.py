"""Deleting an entity with its records and rules, while the journal keeps all that it says of them."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.base import new_uuid
from models.journal import JournalEntry
from models.schemas import StoredPolicy, StoredSchema
from models.tenancy import Domain
from records.change import Origin
from records.dialects import lock_tables
from records.document import PolicyDocument
from records.editing.editor import Definitions, Editor, definitions_for
from records.errors import ConflictError, listed
from records.gateway import Records
from records.names import DEFAULT_NAMESPACE
from records.principal import Principal
from records.schema import Entity
from records.storage import Storage


def referrers(definitions: Definitions, entity: Entity) -> list[Entity]:
    sources = (source for source, each in definitions.links() if each.target == entity.name and source is not entity)
    return list(dict.fromkeys(sources))


def counts_by_tenant(records: Records, admin: Principal, name: str) -> list[int]:
    """How many records each tenant that has any would lose."""
    storage = records.guard(admin).catalog.storage(definitions_for(records, admin).entity(name).name)
    with records.database.read() as session:
        return list(_counts(session, storage).values())


def delete_entity(editor: Editor, name: str, agreed_count: int, origin: Origin) -> None:
    session, guard, entity = editor.session, editor.guard, editor.definitions.entity(name)
    if sources := referrers(editor.definitions, entity):
        labels = listed(each.label for each in sources)
        raise ConflictError(f"{entity.label} cannot be deleted while these refer to it: {labels}.")
    domain_id, storage = guard.principal.domain.id, guard.catalog.storage(name)
    counts = _counts(session, storage)
    if (total := sum(counts.values())) != agreed_count:
        raise ConflictError(f"The number of records has changed to {total:,}, so nothing was deleted. Confirm again.")

    session.execute(sa.update(Domain).filter_by(id=domain_id).values(revision=new_uuid()))
    lock_tables(session.connection(), domain_id, to_alter=True)
    storage.table.drop(session.connection())
    # The row stays: the journal points at it, and its id, which names the table, must never be given out again.
    row = session.get_one(StoredSchema, storage.schema_id)
    row.type, row.document = f"{row.type}#{row.id}", row.document | {"deleted": True}
    _drop_rules(editor, entity)
    session.add_all(
        JournalEntry(
            tenant_id=tenant_id,
            user_id=guard.principal.user_id,
            schema_id=storage.schema_id,
            operation="delete_entity",
            record_count=count,
            channel=origin.channel,
            request=origin.request,
            created_at=guard.now,
        )
        for tenant_id, count in ({guard.principal.tenant.id: 0} | counts).items()
    )


def _counts(session: Session, storage: Storage) -> dict[int, int]:
    tenant = storage.table.c.tenant_id
    return {row[0]: row[1] for row in session.execute(sa.select(tenant, sa.func.count()).group_by(tenant))}


def _drop_rules(editor: Editor, entity: Entity) -> None:
    """A namespace goes with its last entity, and a document cannot name one that is gone."""
    others = (each.namespace for each in editor.definitions.entities.values() if each is not entity)
    stays = entity.namespace in (DEFAULT_NAMESPACE, *others)
    key = {"domain_id": editor.guard.principal.domain.id, "namespace": entity.namespace}
    for row in editor.session.scalars(sa.select(StoredPolicy).filter_by(**key)).all():
        if stays:
            policy = PolicyDocument.model_validate(row.document)
            row.document = policy.revised(rules=[r for r in policy.rules if r.entity != entity.type]).as_written()
        else:
            editor.session.delete(row)
