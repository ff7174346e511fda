"""Puts the database that a question names into a domain of its own."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import groupby
from pathlib import Path

from accounts.principals import console_principal
from accounts.tenancy import Address
from files.choices import Options
from files.database import read_database
from files.importing import import_files
from files.preparation import Request
from files.selection import File
from files.sheets import Sheet
from records.change import MAX_RECORDS, Origin
from records.document import AppDocument, parse_document
from records.errors import InvalidError, RefusedError, listed
from records.gateway import Records
from records.principal import Principal
from records.schema import Entity, find_entity
from records.store import apply_document
from records.values import instant
from records.writer import Writer
from steward.evaluation import CHANNEL


def load_database(records: Records, path: Path, domain: str) -> None:
    """An app document of the same name beside the SQLite file is applied first.

    Where every table then has a `uuid`, the rows are that app's own records, and keep their uuids and `created_at`.
    """
    if document := _document_for(path):
        domain_id = asker(records, domain).domain.id
        with records.database.write() as session:
            apply_document(session, domain_id, document)
        sheets = [sheet for sheet in read_database(path, path.name) if not sheet.left_out]
        if all("uuid" in sheet.headers for sheet in sheets):
            _restore(records, asker(records, domain), sheets)
            return
    import_files(records, asker(records, domain), Request([File(path, path.name)], Options()), CHANNEL)


def asker(records: Records, domain: str) -> Principal:
    with records.database.write() as session:
        return console_principal(session, Address(domain))


def check_database(path: Path) -> None:
    """Refuses a file, or a document beside it, that cannot be read at all."""
    read_database(path, path.name)
    _document_for(path)


def _document_for(database: Path) -> AppDocument | None:
    path = database.with_suffix(".json")
    try:
        return parse_document(path.read_bytes()) if path.exists() else None
    except InvalidError as error:
        raise InvalidError(f"{path.name}: {error}") from None


def _restore(records: Records, principal: Principal, sheets: list[Sheet]) -> None:
    """An import would date each record today, which no known answer expects."""
    with records.database.write() as session:
        writer = records.writer(session, principal)
        entities = writer.shape.entities
        tables = {find_entity(sheet.title, entities): sheet for sheet in sheets}
        for name in _referred_first({name: entities[name] for name in tables}):
            try:
                _create(writer, entities[name], tables[name])
            except RefusedError as error:
                raise InvalidError(f"{tables[name].name}: {error}") from None


def _referred_first(entities: Mapping[str, Entity]) -> list[str]:
    needs = {
        name: [each.target for each in entity.references.values() if each.target in entities.keys() - {name}]
        for name, entity in entities.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InvalidError(f"These tables refer to each other in a circle: {listed(error.args[1][1:])}.") from None


def _create(writer: Writer, entity: Entity, sheet: Sheet) -> None:
    rows = [
        dict(zip(sheet.headers, cells, strict=True))
        for block in sheet.blocks()
        for cells in zip(*block.columns, strict=True)
    ]
    stamp, now = entity.fields["created_at"], writer.view.now
    # Steward stamps a record with the time of its write, so each is written as of its own.
    for created, group in groupby(rows, lambda row: row.get(stamp.name) if stamp.automatic else None):
        then, same = writer.as_of(instant(stamp, created, now)) if created else writer, list(group)
        for start in range(0, len(same), MAX_RECORDS):
            batch = same[start : start + MAX_RECORDS]
            change = then.plan_create(entity.name, batch)
            own = (replace(each, uuid=row["uuid"]) for each, row in zip(change.records, batch, strict=True))
            then.apply(replace(change, records=tuple(own)), Origin(CHANNEL))
