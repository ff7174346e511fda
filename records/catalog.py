"""One domain's entities, tables and policies at one revision."""

from collections.abc import Iterable
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from models.schemas import StoredPolicy, StoredSchema
from records.data_scope import DataScope
from records.document import PolicyDocument, SchemaDocument
from records.entities import build_entities
from records.names import entity_name
from records.policy import Shape, grants_for, grants_within, shape_for
from records.schema import Entity, Reference
from records.storage import Layout, Storage


class Catalog:
    def __init__(self, revision: str, schemas: Iterable[StoredSchema], policies: Iterable[StoredPolicy]) -> None:
        self.revision = revision
        stored = {entity_name(row.namespace, row.type): row for row in schemas}
        self.schemas = {name: SchemaDocument.model_validate(row.document) for name, row in stored.items()}
        self.policies = [PolicyDocument.model_validate(row.document) for row in policies]
        self.entities = build_entities(self.schemas.values())
        self._layouts = {name: (row.id, Layout(**row.layout)) for name, row in stored.items()}
        # Of the entities, by the id that the journal knows them by.
        self.names = {row.id: name for name, row in stored.items() if name in self.entities}
        self._storages: dict[str, Storage] = {}
        self._shapes: dict[str, Shape] = {}
        self._scoped_shape = lru_cache(256)(self._shape_within)

    @classmethod
    def load(cls, session: Session, domain_id: int, revision: str) -> "Catalog":
        schemas = select(StoredSchema).filter_by(domain_id=domain_id).order_by(StoredSchema.id)
        policies = select(StoredPolicy).filter_by(domain_id=domain_id).order_by(StoredPolicy.id)
        return cls(revision, session.scalars(schemas).all(), session.scalars(policies).all())

    def storage(self, entity: str) -> Storage:
        if entity not in self._storages:
            schema_id, layout = self._layouts[entity]
            # Where two threads build one at once, both must go on with the same table object.
            self._storages.setdefault(entity, Storage(schema_id, self.entities[entity], layout))
        return self._storages[entity]

    def shape(self, role: str, scope: DataScope | None = None) -> Shape:
        if scope:
            return self._scoped_shape(role, scope)
        if role not in self._shapes:
            grants = grants_for(role, self.policies, self.entities)
            self._shapes.setdefault(role, shape_for(grants, self.entities))
        return self._shapes[role]

    def _shape_within(self, role: str, scope: DataScope) -> Shape:
        return shape_for(grants_within(scope, self.shape(role)), self.entities)

    def referrers(self, entity: str) -> list[tuple[Entity, Reference]]:
        return [
            (source, reference)
            for source in self.entities.values()
            for reference in source.references.values()
            if reference.target == entity
        ]
