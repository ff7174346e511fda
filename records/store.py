"""Applies an app document to a domain, and reads one back."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from models import jsontext
from models.base import new_uuid
from models.schemas import StoredPolicy, StoredSchema
from models.tenancy import Domain
from records.catalog import Catalog
from records.dialects import lock_tables, size_limits
from records.document import AppDocument, PolicyDocument, RuleDocument, SchemaDocument
from records.entities import build_entities, qualified
from records.errors import ConflictError, InvalidError, listed, quoted
from records.journal import retire_field
from records.names import DEFAULT_NAMESPACE, entity_name
from records.policy import AccessChange, access_changes
from records.schema import find_entity
from records.storage import Layout
from records.tables import Loss, create_table, next_layout, reshape_table


@dataclass(frozen=True)
class Applied:
    added: list[str]
    updated: list[str]
    access: list[AccessChange]
    dropped: list[Loss]


def apply_document(session: Session, domain_id: int, document: AppDocument, *, drop_values: bool = False) -> Applied:
    """Adds or updates the schemas, and replaces its roles' policies within its own namespaces.

    Runs inside the caller's write transaction, which must be rolled back if this raises.
    """
    revision = new_uuid()
    # First, because on PostgreSQL this lock is what keeps writers and other schema changes out.
    session.execute(update(Domain).filter_by(id=domain_id).values(revision=revision))
    old = Catalog.load(session, domain_id, "")
    schemas = merged_schemas(old.schemas, document.schemas)
    _store_schemas(session, domain_id, old, schemas)
    for policy in _by_namespace(document, schemas):
        _store_policy(session, domain_id, policy)
    new = Catalog.load(session, domain_id, revision)
    # This also finds any rule, old or new, that names a field which does not exist.
    access = list(_access_changes(old, new))
    losses = []
    for name, entity in new.entities.items():
        if name not in old.entities:
            create_table(session.connection(), new.storage(name))
        elif (entity.fields, entity.references) != (old.entities[name].fields, old.entities[name].references):
            lock_tables(session.connection(), domain_id, to_alter=True)
            too_large = f"{name} would have more columns, or larger rows or keys, than the database allows."
            with size_limits(f"{too_large} Nothing was changed."):
                losses += reshape_table(session.connection(), old.storage(name), new.storage(name))
            for added in entity.fields.keys() - old.entities[name].fields.keys():
                retire_field(session, new.storage(name).schema_id, added)
    if losses and not drop_values:
        counts = " ".join(map(str, losses))
        raise ConflictError(f"{counts} Nothing was changed. To lose them, apply again and ask to drop values.")
    return Applied(
        added=[name for name in schemas if name not in old.schemas],
        updated=[name for name, schema in old.schemas.items() if schema.model_dump() != new.schemas[name].model_dump()],
        access=access,
        dropped=losses,
    )


def merged_schemas(
    stored: Mapping[str, SchemaDocument], given: Collection[SchemaDocument]
) -> dict[str, SchemaDocument]:
    """The domain's schemas as they will be once `given` are applied."""
    own = [schema.entity for schema in given]
    if repeated := [name for name, count in Counter(own).items() if count > 1]:
        raise InvalidError(f"The document defines {listed(repeated)} more than once.")
    stored = {name: schema for name, schema in stored.items() if not schema.deleted}
    return {**stored} | {schema.entity: qualified(schema, own, {*stored, *own}) for schema in given}


def stored_document(session: Session, domain_id: int) -> dict[str, Any]:
    """A document that, applied again, changes nothing."""
    catalog = Catalog.load(session, domain_id, "")
    policies = [policy.as_written() for policy in catalog.policies]
    schemas = [catalog.schemas[name] for name in catalog.entities]
    if len({schema.namespace for schema in schemas} | {each["namespace"] for each in policies}) == 1:
        policies = [{key: value for key, value in each.items() if key != "namespace"} for each in policies]
    return {"schemas": [schema.as_written() for schema in schemas], "policies": policies}


def _store_schemas(session: Session, domain_id: int, old: Catalog, schemas: dict[str, SchemaDocument]) -> None:
    stored = session.scalars(select(StoredSchema).filter_by(domain_id=domain_id))
    rows = {entity_name(row.namespace, row.type): row for row in stored}
    for name, entity in build_entities(schemas.values()).items():
        if name in old.entities:
            row = rows[name]
            layout = Layout(**row.layout)
        else:
            row = StoredSchema(
                domain_id=domain_id, namespace=entity.namespace, type=entity.type, document={}, layout={}
            )
            session.add(row)
            session.flush()
            layout = Layout(f"records_{row.id}", {})
        row.document = jsontext.plain(schemas[name].as_written())
        row.layout = asdict(next_layout(layout, old.entities.get(name), entity))


def _store_policy(session: Session, domain_id: int, policy: PolicyDocument) -> None:
    key = {"domain_id": domain_id, "role": policy.role, "namespace": policy.namespace}
    row = session.scalar(select(StoredPolicy).filter_by(**key)) or StoredPolicy(**key)
    row.document = policy.as_written()
    session.add(row)


def _by_namespace(document: AppDocument, schemas: dict[str, SchemaDocument]) -> Iterator[PolicyDocument]:
    """Splits each policy into one for each namespace that the document speaks for."""
    defined = [schema.entity for schema in document.schemas]
    resolved = [(policy, list(_rules(policy, defined, schemas))) for policy in document.policies]
    # A document of policies alone speaks for the namespaces that its rules name.
    named = [schema.namespace for _, rules in resolved for schema, _ in rules]
    own = list(dict.fromkeys([schema.namespace for schema in document.schemas] or named))
    existing = sorted({schema.namespace for schema in schemas.values()})
    seen = set()
    for policy, rules in resolved:
        namespaces = _namespaces(policy, own, existing)
        if outside := [schema.entity for schema, _ in rules if schema.namespace not in namespaces]:
            raise InvalidError(
                f"The policy of {policy.role} has a rule for {listed(outside)}, outside its namespaces "
                f'({listed(namespaces)}). Give that rule a policy of its own, with a "namespace".'
            )
        for namespace in namespaces:
            if (policy.role, namespace) in seen:
                raise InvalidError(f"The document has more than one policy for {policy.role}.")
            seen.add((policy.role, namespace))
            yield PolicyDocument(
                role=policy.role,
                namespace=namespace,
                default_access=policy.default_access,
                rules=tuple(rule for schema, rule in rules if schema.namespace == namespace),
            )


def _namespaces(policy: PolicyDocument, own: list[str], existing: list[str]) -> list[str]:
    """A policy that would land where there are no entities is refused: one meant to revoke must never pass idly."""
    if policy.namespace is None:
        namespaces = own or existing or [DEFAULT_NAMESPACE]
        if own or len(namespaces) == 1:
            return namespaces
        raise InvalidError(f'The policy of {policy.role} needs a "namespace", one of: {listed(existing)}.')
    if policy.namespace not in (*existing, DEFAULT_NAMESPACE):
        raise InvalidError(
            f"In the policy of {policy.role}: there is no namespace {quoted(policy.namespace)}. "
            f"The namespaces are: {listed(existing)}."
        )
    return [policy.namespace]


def _rules(
    policy: PolicyDocument, defined: Collection[str], schemas: dict[str, SchemaDocument]
) -> Iterator[tuple[SchemaDocument, RuleDocument]]:
    nearest = [name for name, schema in schemas.items() if schema.namespace == policy.namespace]
    seen = set()
    for rule in policy.rules:
        try:
            schema = schemas[find_entity(rule.entity, nearest, defined, schemas)]
        except InvalidError as error:
            raise InvalidError(f"In the policy of {policy.role}: {error}") from error
        if schema.entity in seen:
            raise InvalidError(f"The policy of {policy.role} has more than one rule for {schema.entity}.")
        seen.add(schema.entity)
        yield schema, rule.model_copy(update={"entity": schema.type})


def _access_changes(old: Catalog, new: Catalog) -> Iterator[AccessChange]:
    for role in dict.fromkeys(policy.role for policy in new.policies):
        yield from access_changes(role, old.shape(role).grants, new.shape(role).grants, new.entities)
