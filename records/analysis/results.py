"""A compiled query, and its answer as rows that another query can read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from records.analysis.arithmetic import Sql
from records.analysis.grain import Grain
from records.analysis.scope import Scope
from records.predicates import Predicate
from records.query import Query
from records.rows import Base, ordered
from records.schema import Entity, Reference
from records.storage import Cell

Order = Sequence[tuple[Sql, bool]]


@dataclass(frozen=True)
class Outline:
    """The columns of an answer, as the fields of an entity. Those that hold another's key have its references."""

    entity: Entity
    # The columns that it is grouped by.
    keys: tuple[str, ...]
    # For a key that is a reference, the column beside it that has the title.
    titles: Mapping[str, str]

    @property
    def figures(self) -> list[str]:
        return [name for name in figures_of(self.entity) if name not in self.keys]


@dataclass(frozen=True)
class Compiled:
    # The rows that the query reads, and those that it answers with: its groups, or else the same.
    rows: Scope
    answer: Scope
    # As `answer` understands it.
    query: Query
    condition: Predicate | None
    cells: Mapping[str, Cell]
    order: Order
    outline: Outline
    grain: Grain

    @property
    def top(self) -> int | None:
        return self.query.top

    def select(self, columns: Sequence[Sql]) -> sa.Select[Any]:
        return self.answer.select(columns, self.condition).order_by(*ordered(self.order))

    def as_base(self, *, is_tested: bool) -> Base:
        """It keeps its order. `is_tested` where a condition or a join will look at it."""
        places = {f"o{number}": key for number, (key, _) in enumerate(self.order)}
        columns = labelled({**cell_columns(self.cells), **places})
        rows = self.answer.select(columns, self.condition) if self.top is None else self.select(columns).limit(self.top)
        table = sealed_table(rows) if is_tested else common_table(rows)
        self.answer.work.budget.weigh(table)
        ties = tuple((table.c[name], down) for name, (_, down) in zip(places, self.order, strict=True))
        return Base(self.outline.entity, table, sa.true(), cells_in(table, self.cells).__getitem__, ties)


def common_table(rows: sa.Select[Any] | sa.CompoundSelect[Any]) -> sa.CTE:
    """In place of a subquery, since SQLite's parser takes only about a dozen inside one another."""
    return (rows.correlate(None) if isinstance(rows, sa.Select) else rows).cte()


def sealed_table(rows: sa.Select[Any]) -> sa.CTE:
    """The database moves no outer condition into it, where that could meet a row out of reach, and fail."""
    return common_table(rows.offset(sa.literal_column("0"))).prefix_with("MATERIALIZED", dialect="postgresql")


def figures_of(entity: Entity) -> list[str]:
    """The fields that one counts with."""
    return [name for name, field in entity.fields.items() if field.is_quantity and not entity.reference_in(name)]


def result_entity(of: Entity, cells: Mapping[str, Cell], references: Mapping[str, Reference], label: str) -> Entity:
    fields = {name: replace(cell.field, name=name) for name, cell in cells.items()}
    title = of.title_field if of.title_field in fields else None
    return replace(of, label=label, fields=fields, references=references, title_field=title)


def cell_columns(cells: Mapping[str, Cell]) -> dict[str, Sql]:
    """Under names of Steward's own, never a person's."""
    columns = {}
    for number, cell in enumerate(cells.values()):
        columns[f"v{number}"] = cell.stored
        if cell.key is not cell.stored:
            columns[f"k{number}"] = cell.key
    return columns


def cells_in(table: sa.FromClause, cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """Of a table that has `cell_columns`."""
    found = {}
    for number, (name, cell) in enumerate(cells.items()):
        stored = table.c[f"v{number}"]
        found[name] = Cell(cell.field, stored, table.c.get(f"k{number}", stored))
    return found


def labelled(columns: Mapping[str, Sql]) -> list[Sql]:
    return [column.label(name) for name, column in columns.items()]
