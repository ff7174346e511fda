"""Creates an entity's table, and reshapes it when the schema changes, counting any value that is lost."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn, DropIndex

from records.conversion import convert
from records.errors import ConflictError
from records.indexing import drop_built
from records.schema import Entity, Field
from records.storage import Layout, Storage


@dataclass(frozen=True)
class Loss:
    """Stored values that a schema change does not keep, counted over all tenants."""

    entity: str
    field: str
    count: int
    is_removal: bool

    def __str__(self) -> str:
        fate = "would go with the field" if self.is_removal else "do not fit its new definition"
        return f"{self.entity}.{self.field} has {self.count:,} stored value{'s' * (self.count != 1)} that {fate}."


def next_layout(layout: Layout, old: Entity | None, new: Entity) -> Layout:
    """A field keeps its column unless its stored values have to be converted."""
    kept = {
        name: layout.columns[name]
        for name, field in new.fields.items()
        if old and name in old.fields and _holds_the_same(old.fields[name], field)
    }
    base = Layout(layout.table, kept, layout.last_number)
    return base.with_new_columns(name for name in new.fields if name not in kept)


def create_table(connection: sa.Connection, storage: Storage) -> None:
    storage.table.create(connection)
    for index in storage.indexes():
        index.create(connection)


def reshape_table(connection: sa.Connection, old: Storage, new: Storage) -> list[Loss]:
    """Returns what was lost. Unless someone has agreed to that, the transaction must be rolled back."""
    losses = []
    old_indexes = {index.name: index for index in old.indexes()}
    new_indexes = {index.name: index for index in new.indexes()}
    for name in old_indexes.keys() - new_indexes.keys():
        connection.execute(DropIndex(old_indexes[name]))
    drop_built(connection, old, [field.name for field in _fields_with_own_column(old, new)])
    # One field at a time, and new ones last, so that the table is never much wider than an entity may be.
    for field in _fields_with_own_column(old, new):
        if field.name in new.entity.fields:
            _add_columns(connection, new, new.entity.fields[field.name])
            lost = convert(connection, old, new, field.name)
        else:
            counting = sa.select(sa.func.count(old.cell(field.name).stored))
            lost = connection.execute(counting).scalar_one()
        if lost:
            losses.append(Loss(old.entity.name, field.name, lost, is_removal=field.name not in new.entity.fields))
        for column in old.columns_for(field):
            _alter(connection, old, f"DROP COLUMN {column.name}")
    for field in new.entity.fields.values():
        if field.name not in old.entity.fields:
            _add_columns(connection, new, field)
        elif field.unique and not field.automatic and new_indexes.keys() - old_indexes.keys():
            _check_no_repeats(connection, new, field)
    for name in new_indexes.keys() - old_indexes.keys():
        new_indexes[name].create(connection)
    return losses


def _holds_the_same(old: Field, new: Field) -> bool:
    same_type = (old.type, old.scale, old.is_list) == (new.type, new.scale, new.is_list)
    still_allowed = not new.values or (bool(old.values) and set(old.values) <= set(new.values))
    return (same_type or (old.is_text and new.is_text)) and still_allowed


def _fields_with_own_column(storage: Storage, other: Storage) -> Iterable[Field]:
    columns = storage.layout.columns
    return (field for name, field in storage.entity.fields.items() if columns[name] != other.layout.columns.get(name))


def _add_columns(connection: sa.Connection, storage: Storage, field: Field) -> None:
    for column in storage.columns_for(field):
        _alter(connection, storage, f"ADD COLUMN {CreateColumn(column).compile(connection)}")


def _alter(connection: sa.Connection, storage: Storage, action: str) -> None:
    # Table and column names are Steward's own numbering, never someone's text.
    connection.exec_driver_sql(f"ALTER TABLE {storage.layout.table} {action}")


def _check_no_repeats(connection: sa.Connection, storage: Storage, field: Field) -> None:
    key = storage.cell(field.name).key
    repeated = sa.select(key).where(key.is_not(None)).group_by(storage.table.c.tenant_id, key)
    counting = sa.select(sa.func.count()).select_from(repeated.having(sa.func.count() > 1).subquery())
    if count := connection.scalar(counting):
        raise ConflictError(
            f"{storage.entity.name}.{field.name} cannot be unique, or the target of a reference: "
            f"{count:,} of its values occur more than once in a tenant. Nothing was changed."
        )
