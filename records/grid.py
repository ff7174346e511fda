"""Records laid out for a person: the columns worth showing, and each value in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from records.query import Condition, Query, Sort, conditions_in
from records.schema import Entity, Path, Record
from records.view import View
from records.wording import show


@dataclass(frozen=True)
class Column:
    path: str
    label: str
    is_number: bool
    is_enum: bool
    # The entity whose records the cells name.
    target: Entity | None = None
    # Whether the rows are grouped by it.
    is_key: bool = False


@dataclass(frozen=True)
class Row:
    uuid: str | None
    cells: list[str]
    # For each cell, the uuid of the record that it names, if that is within reach.
    referred: list[str | None]


@dataclass(frozen=True)
class Grid:
    entity: Entity
    columns: list[Column]
    rows: list[Row]
    # How many fields that hold a value did not fit.
    omitted: int

    def without(self, path: str, most_columns: int) -> "Grid":
        """The first few of the other columns."""
        kept = [index for index, column in enumerate(self.columns) if column.path != path][:most_columns]
        rows = [Row(row.uuid, [row.cells[i] for i in kept], [row.referred[i] for i in kept]) for row in self.rows]
        return Grid(self.entity, [self.columns[i] for i in kept], rows, self.omitted + len(self.columns) - len(kept))


def grid(
    view: View, query: Query, items: Sequence[Record], most_columns: int | None = None, names: Sequence[str] = ()
) -> Grid:
    """`items` came from the query, perhaps by way of JSON. A reference shows as the title of its record.

    Where not all columns fit, those that name the record and those that the query is about are kept.
    A further page is given the `names` of the first one's columns.
    """
    entity = view.entity(query.entity)
    keys: tuple[str, ...] = ()
    if view.is_plain(query):
        names = names or query.select or _chosen(entity, query, items, most_columns)
        paths = [view.path(entity.name, name) for name in names]
    else:
        outline = view.outline(query)
        keys, fields = outline.keys, outline.entity.fields
        if query.select or query.is_summary:
            names = [name for name in fields if name not in outline.titles.values()]
        elif not names:
            own = [each.name for each in query.computed]
            names = list(dict.fromkeys([*_chosen(outline.entity, query, items, most_columns), *own]))
        paths = [Path((), outline.entity, fields[name]) for name in names]
    twice = _shown_by_references(view, entity, names)
    columns, cells, referred = [], [], []
    for name, path in zip(names, paths, strict=True):
        if name in twice:
            continue
        column, texts, uuids = _column(view, name, path, [item.get(name) for item in items])
        columns.append(replace(column, is_key=True, is_number=False) if name in keys else column)
        cells.append(texts)
        referred.append(uuids)
    rows = [
        Row(
            None if query.is_summary else item.get("uuid"),
            [texts[index] for texts in cells],
            [uuids[index] for uuids in referred],
        )
        for index, item in enumerate(items)
    ]
    left_out = (
        name for name, field in entity.fields.items() if not (field.automatic or name in names or query.is_summary)
    )
    return Grid(entity, columns, rows, sum(any(item.get(name) is not None for item in items) for name in left_out))


def _shown_by_references(view: View, entity: Entity, names: Sequence[str]) -> set[str]:
    """`customer.name` beside `customer_id` would show the name twice."""
    shown = (each for each in entity.references.values() if each.field in names)
    titles = ((each.name, view.entity(each.target).title_fields) for each in shown)
    return {f"{name}.{title}" for name, fields in titles for title in fields}


def _chosen(entity: Entity, query: Query, items: Sequence[Record], most: int | None) -> list[str]:
    fields = entity.fields
    ordinary = [name for name, field in fields.items() if not field.automatic]
    tested: list[Sort | Condition] = [*query.sort, *conditions_in(query.filter)]
    about = [each.path for each in tested if each.path != "uuid"]
    leading = [*entity.title_fields, *(name for name in about if name in fields)]
    if most is None:
        return list(dict.fromkeys([*entity.title_fields, *ordinary, *leading])) or ["uuid"]
    brief = [
        name
        for name in ordinary
        if fields[name].type not in ("text", "json") and any(item.get(name) is not None for item in items)
    ]
    return list(dict.fromkeys([*leading, *brief]))[: max(most, len(set(leading)))] or ["uuid"]


def _column(view: View, name: str, path: Path, values: Sequence[object]) -> tuple[Column, list[str], list[str | None]]:
    field, reference = path.field, path.entity.reference_in(path.field.name)
    if reference is None:
        column = Column(name, path.label, field.is_number and not field.unique, bool(field.values))
        return column, [show(field, value, view.now) for value in values], [None] * len(values)
    target, found = view.entity(reference.target), view.referred(reference, values)
    # A uuid that leads nowhere means nothing to a person, while an imported key still may.
    unresolved = [show(field, value, view.now) * (reference.to != "uuid") for value in values]
    texts = [
        target.title(found[value]) if value in found else text for value, text in zip(values, unresolved, strict=True)
    ]
    column = Column(name, path.label if path.steps else reference.label, is_number=False, is_enum=False, target=target)
    return column, texts, [found[value]["uuid"] if value in found else None for value in values]
