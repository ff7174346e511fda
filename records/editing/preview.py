"""What a user would see under a policy that is not saved. It only reads, through the same views as they would."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from records.editing.policies import Draft
from records.entities import ALL_OPERATIONS
from records.errors import LimitError
from records.gateway import Records
from records.grid import Grid, grid
from records.policy import Grant, RowFilter, Shape, shape_for
from records.principal import Principal
from records.query import Query
from records.rows import Guard
from records.schema import Entity
from records.view import View

_SAMPLE_ROWS = 3
_SAMPLE_COLUMNS = 4
_SUGGESTED_VALUES = 30


@dataclass(frozen=True)
class Sight:
    """One entity as the user sees it: `rows` of the tenant's `total`. With no `sample`, none was read."""

    entity: Entity
    grant: Grant
    rows: int = 0
    total: int = 0
    sample: Grid | None = None
    refusal: str = ""


@dataclass(frozen=True)
class _Supposed(Guard):
    """Rights that no stored policy gives."""

    supposed: Shape

    @property
    def shape(self) -> Shape:
        return self.supposed


class Preview:
    """`user` is taken to hold the draft's role. A `Draft` is open only to administrators, and so is this."""

    def __init__(self, records: Records, draft: Draft, user: Principal) -> None:
        guard, entities = records.guard(user), draft.definitions.entities

        def view(grants: Mapping[str, Grant]) -> View:
            return View(records.database.read, _Supposed(guard.catalog, user, guard.now, shape_for(grants, entities)))

        self._theirs = view(draft.grants)
        self._whole = view(dict.fromkeys(entities, Grant(ALL_OPERATIONS)))

    def sights(self) -> list[Sight]:
        return [self._sight(entity) for entity in self._theirs.shape.entities.values()]

    def stored_values(self, row_filter: RowFilter) -> list[Any]:
        """Some that an attribute could be given to match."""
        try:
            return self._whole.distinct(
                row_filter.path.entity.name, row_filter.path.field.name, None, _SUGGESTED_VALUES
            )
        except LimitError:
            return []

    def _sight(self, entity: Entity) -> Sight:
        grant = self._theirs.shape.grants[entity.name]
        if "read" not in entity.operations:
            return Sight(entity, grant)
        query = Query(entity.name, limit=_SAMPLE_ROWS)
        try:
            page = self._theirs.run(query)
            total = self._whole.run(Query(entity.name, limit=0)).total if grant.row_filter else page.total
            return Sight(entity, grant, page.total, total, grid(self._theirs, query, page.items, _SAMPLE_COLUMNS))
        except LimitError as error:
            return Sight(entity, grant, refusal=str(error))
