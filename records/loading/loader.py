"""One import, from its first staged row to its commit."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from models.tenancy import Domain, Tenant
from records.catalog import Catalog
from records.change import Origin
from records.dialects import is_sqlite, lock_tables
from records.document import AppDocument, SchemaDocument
from records.entities import build_entities
from records.errors import ConflictError, DeniedError, InvalidError, quoted
from records.gateway import Records
from records.loading.checks import Checks
from records.loading.forecast import Forecast, forecast, totals
from records.loading.identities import Identities
from records.loading.matching import Matching
from records.loading.publishing import Loaded, Publication
from records.loading.rights import Mode, check_rights
from records.loading.staging import Source, Stage
from records.names import namespace_of
from records.principal import DOMAIN_ADMIN, Principal
from records.rows import Guard
from records.schema import Entity
from records.store import apply_document, merged_schemas


@dataclass(frozen=True)
class Overlap:
    """Of one field's different values, how many another field has, and how many it lacks."""

    found: int
    missing: int
    first_missing: str | None


@contextmanager
def open_loader(records: Records, principal: Principal) -> Iterator["Loader"]:
    with records.database.connect() as connection:
        try:
            if is_sqlite(connection):
                connection.exec_driver_sql("PRAGMA temp.page_size = 32768")
                connection.commit()
            yield Loader(records, connection, principal)
        finally:
            # Closed rather than pooled, so that its temporary tables go too.
            connection.invalidate()


class Loader:
    """Nothing is stored, or locked, before `publishing`."""

    def __init__(self, records: Records, connection: sa.Connection, principal: Principal) -> None:
        self._records = records
        self._connection = connection
        self._guard = records.guard(principal)
        self._defined: dict[str, SchemaDocument] = {}
        self._stages: dict[str, Stage] = {}
        self._numbers = count(1)
        self._is_settled = False
        # Entity, field, target and key, where the staged target alone has every value. No other writer can undo that.
        self._proven: set[tuple[str, str, str, str]] = set()
        # The stored entities that the principal sees, and for an administrator their schemas.
        self.entities: Mapping[str, Entity] = self._guard.shape.entities
        self.schemas = {name: self._guard.catalog.schemas[name] for name in self.entities if principal.is_admin}

    def readers_of_new(self, entity: str) -> list[str]:
        """The roles whose default access will open a new entity to them."""
        policies = (each for each in self._guard.catalog.policies if each.namespace == namespace_of(entity))
        return [each.role for each in policies if each.default_access != "none" and each.role != DOMAIN_ADMIN]

    def define(self, schema: SchemaDocument) -> None:
        """Has `publishing` add or update a schema."""
        hidden = schema.entity in self._guard.catalog.schemas and schema.entity not in self.schemas
        if hidden or not self._guard.principal.is_admin:
            raise DeniedError(f"There is no entity {quoted(schema.entity)} for you to load, and you may not create it.")
        self._defined[schema.entity] = schema

    def stage(self, name: str, sources: Sequence[Source], mode: Mode) -> None:
        """Reads an entity's rows, in place of any staged for it before, and refuses the first that does not fit."""
        fields, key = sources[0].headers, mode.key
        is_stored = name in self._guard.catalog.entities
        if is_stored:
            stored_fields = self._guard.catalog.entities[name].fields
            is_widened = name in self._defined
            check_rights(self._guard, name, (each for each in fields if each in stored_fields or not is_widened), mode)
        entities = build_entities(merged_schemas(self._guard.catalog.schemas, self._defined.values()).values())
        stage = Stage(self._connection, f"staged_{next(self._numbers)}", entities[name], sources, mode, self._guard.now)
        if is_stored:
            with self._beside_stored(name):
                Checks(Matching(self._connection, self._guard, stage)).choice_was_made()
        with self._transaction():
            stage.fill()
            if key is not None:
                stage.index(key)
                if found := stage.first(key, stage.cell(key).key.is_(None)):
                    raise InvalidError(f"{stage.place(found[0], key)}: it is empty, and every row needs a key.")
                stage.refuse_repeats(key, "A key names one row.")
            for field in stage.fields:
                if stage.entity.fields[field].unique:
                    stage.refuse_repeats(field, f"{field} is unique.")
        self._stages[name] = stage
        self._proven = {link for link in self._proven if name not in (link[0], link[2])}

    def forecast(self, entity: str) -> Forecast:
        """Once every entity is staged, and in place of `publishing`."""
        stage = self._stages[entity]
        if entity not in self._guard.catalog.entities:
            return Forecast(added=stage.count)
        self._guard.entity(entity, "read")
        if not self._is_settled:
            with self._beside_stored(*self._guard.catalog.entities):
                Identities(self._connection, self._guard, self._stages).settle()
            self._is_settled = True
        with self._beside_stored(*self._guard.catalog.entities):
            return forecast(Matching(self._connection, self._guard, stage), self._stages)

    def totals(self, entity: str) -> dict[str, Decimal]:
        with self._transaction():
            return totals(self._connection, self._stages[entity])

    def has_repeats(self, entity: str, field: str) -> bool:
        """Among the staged rows."""
        with self._transaction():
            return self._stages[entity].has_repeats(field)

    def overlap(self, entity: str, field: str, target: str, key: str) -> Overlap:
        """Compares two fields of one type, or text with whole numbers, as they will be once the import is published."""
        held, keys = self._values(entity, field), self._values(target, key)
        if isinstance(held.c[0].type, sa.Text) != isinstance(keys.c[0].type, sa.Text):
            held, keys = (sa.select(sa.cast(each.c[0], sa.Text).label("key")).subquery() for each in (held, keys))
        distinct = sa.select(held.c[0]).distinct().cte()
        missing = sa.except_(sa.select(distinct), sa.select(keys)).subquery()
        total = sa.select(sa.func.count()).select_from(distinct).scalar_subquery()
        with self._beside_stored(entity, target):
            row = self._connection.execute(sa.select(total, sa.func.count(), sa.func.min(missing.c[0]))).one()
        if not row[1] and target not in self.entities:
            self._proven.add((entity, field, target, key))
        return Overlap(row[0] - row[1], row[1], None if row[2] is None else str(row[2]))

    @contextmanager
    def publishing(self, origin: Origin, seen: Mapping[str, int]) -> Iterator[tuple[Session, dict[str, Loaded]]]:
        """Schemas, records, journal entries and whatever the block writes, all or nothing.

        `seen` has, by entity, the mark of a forecast that the person approved.
        """
        with self._records.database.write(self._connection) as session:
            guard = self._apply_schemas(session)
            Identities(self._connection, guard, self._stages).settle()
            publications = [
                Publication(session, guard, stage, is_new=name not in self._guard.catalog.entities)
                for name, stage in self._stages.items()
            ]
            named = dict(zip(self._stages, publications, strict=True))
            for name, publication in named.items():
                publication.check(self._stages, seen.get(name))
            # Reach depends on the records along a row filter's path, so those are removed last and written first.
            for publication in sorted(publications, key=lambda each: -each.path_length):
                publication.remove()
            for publication in sorted(publications, key=lambda each: each.path_length):
                publication.write()
            self._analyze(guard, self._stages)
            yield session, {name: each.finish(origin, self._proven_in(guard, name)) for name, each in named.items()}

    def _proven_in(self, guard: Guard, entity: str) -> list[str]:
        references = guard.catalog.entities[entity].references.values()
        return [each.field for each in references if (entity, each.field, each.target, each.to) in self._proven]

    def _apply_schemas(self, session: Session) -> Guard:
        principal = self._guard.principal
        if not session.scalar(sa.select(Tenant.id).filter_by(id=principal.tenant.id, uuid=principal.tenant.uuid)):
            raise ConflictError(f"The tenant {principal.tenant.name} was removed during the import. Import again.")
        if self._defined:
            # Taken whole from the start: two imports that each held it shared would wait for each other.
            session.execute(sa.select(Domain.id).filter_by(id=principal.domain.id).with_for_update(key_share=True))
        guard = self._records.locked_guard(session, principal)
        self._refuse_changes(guard.catalog, {*self._stages, *self._defined})
        if not self._defined:
            return guard
        apply_document(session, principal.domain.id, AppDocument(schemas=tuple(self._defined.values())))
        return self._records.locked_guard(session, principal)

    def _analyze(self, guard: Guard, entities: Collection[str]) -> None:
        for name in entities:
            self._connection.exec_driver_sql(f"ANALYZE {guard.catalog.storage(name).layout.table}")

    def _values(self, entity: str, field: str) -> sa.Subquery:
        parts: list[sa.Select[Any]] = []
        if is_staged := entity in self._stages and field in self._stages[entity].fields:
            key = self._stages[entity].cell(field).key
            parts.append(sa.select(key.label("key")).where(key.is_not(None)))
        if entity in self.entities and not (is_staged and self._stages[entity].mode.replace):
            storage = self._guard.catalog.storage(entity)
            key = storage.cell(self._guard.entity(entity, "read").field(field).name).key
            reach = self._guard.within_reach(self._connection, entity, storage.table)
            parts.append(sa.select(key.label("key")).where(key.is_not(None), reach))
        return sa.union_all(*parts).subquery()

    def _refuse_changes(self, today: Catalog, entities: Iterable[str]) -> None:
        for name in entities:
            if today.schemas.get(name) != self._guard.catalog.schemas.get(name):
                raise ConflictError(f"The schema of {name} changed during the import. Import again.")

    @contextmanager
    def _beside_stored(self, *entities: str) -> Iterator[None]:
        """A transaction in which those entities' tables are as the import first found them."""
        domain_id = self._guard.principal.domain.id
        with self._transaction(), Session(self._connection) as session:
            lock_tables(self._connection, domain_id, to_alter=False)
            revision = session.execute(sa.select(Domain.revision).filter_by(id=domain_id)).scalar_one()
            if revision != self._guard.catalog.revision:
                self._refuse_changes(Catalog.load(session, domain_id, revision), entities)
            yield

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._connection.begin():
            if is_sqlite(self._connection):
                # Deferred, and only temporary tables are written, so other writers go on.
                self._connection.exec_driver_sql("BEGIN")
            yield
