"""Generates an app's records, consistent with one another, and writes them as a SQLite file."""

import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from uuid import UUID

from benchmarks.everyday.apps import Column, Recipe, RefusedError, Table, read_app
from benchmarks.everyday.values import NOW, Row, fill, is_time, office_time, usual_recipe

_SQL_TYPES = {"integer": "INTEGER", "float": "REAL", "boolean": "BOOLEAN", "date": "DATE", "datetime": "DATETIME"}
_COPIED = ("_name", "_title", "_email", "_phone", "_address", "_label", "_number", "_code", "subject_id")
_OVER = {"completed", "no_show", "paid", "overdue", "captured", "shot", "published", "delivered", "missed", "seated"}
_OVER |= {"wrapped", "refunded", "approved", "Closed Won", "Closed Lost"}
_AHEAD = {"requested", "confirmed", "scheduled", "sent", "draft", "offered", "pending", "open"}
# So few records, with others referring to them, are the likes of plans and branches: older than all the rest.
_CATALOGUE = 20


def write_database(document: Path, path: Path) -> None:
    """The same document and recipes always give the same records."""
    tables = read_app(document)
    sources = {name: _sources(table, tables) for name, table in tables.items()}
    needs = {name: {entity for entity, _ in found.values()} for name, found in sources.items()}
    made: dict[str, list[Row]] = {}
    for name in TopologicalSorter({name: sorted(found) for name, found in needs.items()}).static_order():
        table, is_needed = tables[name], any(name in found for found in needs.values())
        listed = max((len(recipe.each) for recipe in table.recipes.values()), default=0)
        usual = (60 if needs[name] else 30) if is_needed else random.Random(name).randint(80, 140)
        made[name] = [Row(document.stem, table, index) for index in range(table.rows or listed or usual)]
        for row in made[name]:
            _place_in_time(row, len(made[name]), is_needed=is_needed)
            # The latest entity first: its record brings its own links, so a visit's patient is its booking's.
            _link(row, {entity: made[entity] for entity in reversed(made) if entity in needs[name]})
            _fill(row, sources[name])
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        for name, rows in made.items():
            _insert(connection, tables[name], rows)
        for name in made:
            for field, recipe in tables[name].recipes.items():
                if recipe.sql:
                    connection.execute(f'UPDATE "{name}" SET "{field}" = ({recipe.sql})')


def _sources(table: Table, tables: dict[str, Table]) -> dict[str, tuple[str, str]]:
    """For each column that repeats a field of another entity, that entity and field."""
    found = {}
    for name, column in table.columns.items():
        recipe = table.recipes.get(name, Recipe())
        if recipe.source:
            entity, _, field = recipe.source.partition(".")
            if entity not in tables or field not in (*tables[entity].columns, "person"):
                raise RefusedError(f"{table.name}.{name}: there is no {recipe.source}.")
            found[name] = entity, field
        elif column.target:
            found[name] = column.target, "uuid"
        elif name != table.title and not _says_what(recipe) and (source := _source_by_name(name, table, tables)):
            found[name] = source
    return found


def _source_by_name(name: str, table: Table, tables: dict[str, Table]) -> tuple[str, str] | None:
    """`agent_name` repeats an agent's name, and `service_uuid` a service's uuid."""
    role, _, field = name.rpartition("_")
    for other in tables.values():
        if other is table or not name.endswith((*_COPIED, "_uuid")) or name == "owner_username":
            continue
        if role in (other.name, *other.name.split("_")[-1:]) or name == other.title != "full_name":
            if name == "display_name":
                continue
            if held := next((each for each in (name, field) if each in other.columns), None):
                return other.name, held
            if field in ("name", "title"):
                return other.name, other.title or "person"
    return None


def _says_what(recipe: Recipe) -> bool:
    return bool(recipe.pick or recipe.each or recipe.like or recipe.text or recipe.range or recipe.days)


def _link(row: Row, others: dict[str, list[Row]]) -> None:
    for entity, rows in others.items():
        if entity not in row.links:
            # The first records get more than their share, and the last eighth none. Few are used before they exist.
            usable = rows[: len(rows) - len(rows) // 8]
            older = [each for each in usable if each.created <= row.created] or usable
            chosen = older[int(row.dice(entity).random() ** 1.3 * len(older))]
            row.links = chosen.links | row.links | {entity: chosen}


def _fill(row: Row, sources: dict[str, tuple[str, str]]) -> None:
    table = row.table
    row.cells["uuid"] = str(UUID(int=row.dice("uuid").getrandbits(128), version=4))
    if parent := table.columns.get("parent_uuid"):
        row.created = row.event = row.links[parent.target].created
    # Times come last, since an end follows from a duration.
    for column in sorted(table.columns.values(), key=lambda column: (is_time(column), "username" in column.name)):
        if column.name not in row.cells:
            row.cells[column.name] = _cell(row, column, sources)


def _place_in_time(row: Row, count: int, *, is_needed: bool) -> None:
    """Chooses the record's status, and times that suit it: what is completed lies in the past."""
    dice, table = row.dice("time"), row.table
    if table.state:
        row.cells[table.state] = _cell(row, table.columns[table.state], {})
    if is_needed and count <= _CATALOGUE:
        row.event = row.created = office_time(NOW - timedelta(dice.randint(520, 1200)), dice)
    elif any(is_time(column) and _recipe(table, column).like == "event" for column in table.columns.values()):
        past = 1 if row.state in _OVER else 0.12 if row.state in _AHEAD else 0.7
        days = -1 - int(dice.random() ** 1.6 * 300) if dice.random() < past else int(dice.random() ** 1.8 * 50)
        row.event = office_time(NOW + timedelta(days), dice)
        row.created = office_time(min(row.event, NOW) - timedelta(dice.randint(2, 25)), dice)
    else:
        skew, days = (1.3, 600) if is_needed else (1.7, 420)
        created = office_time(NOW - timedelta(int(dice.random() ** skew * days)), dice)
        row.event = row.created = min(created, NOW - timedelta(minutes=dice.randint(5, 200)))


def _recipe(table: Table, column: Column) -> Recipe:
    usual = usual_recipe(column, is_title=column.name == table.title)
    if (own := table.recipes.get(column.name)) is None:
        return usual
    return own if _says_what(own) else usual.model_copy(update=own.model_dump(exclude_unset=True))


def _cell(row: Row, column: Column, sources: dict[str, tuple[str, str]]) -> Any:
    own = row.table.recipes.get(column.name)
    if column.name in sources:
        entity, field = sources[column.name]
        other = row.links[entity]
        value = other.person if field == "person" else other.cells[field]
        return fill(row, column, (own or Recipe()).model_copy(update={"pick": [value]}))
    if own is None and column.name not in (row.table.title, row.table.state):
        # What a linked record says of the same thing, such as a plan's tier, holds here too.
        for other in row.links.values():
            same = other.table.columns.get(column.name)
            is_shared = column.name.endswith(_COPIED) and column.name not in ("display_name", "confirmation_code")
            if same and same.values == column.values and (column.values or is_shared):
                return other.cells[column.name]
    return fill(row, column, _recipe(row.table, column))


def _insert(connection: sqlite3.Connection, table: Table, rows: list[Row]) -> None:
    declared = [
        f'"{name}" {_SQL_TYPES.get(column.type, "TEXT")}'
        + (" PRIMARY KEY" if name == "uuid" else f' REFERENCES "{column.target}" (uuid)' if column.target else "")
        for name, column in table.columns.items()
    ]
    connection.execute(f'CREATE TABLE "{table.name}" ({", ".join(declared)})')
    connection.executemany(
        f'INSERT INTO "{table.name}" VALUES ({", ".join("?" * len(declared))})',
        ([row.cells[name] for name in table.columns] for row in rows),
    )
