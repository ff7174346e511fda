"""Puts the database that a question names into a domain of its own."""

from pathlib import Path

from accounts.principals import console_principal
from accounts.tenancy import Address
from files.choices import Options
from files.importing import import_files
from files.preparation import Request
from files.selection import File
from records.document import parse_document
from records.gateway import Records
from records.principal import Principal
from records.store import apply_document


def load_database(records: Records, path: Path, domain: str) -> None:
    """An app document of the same name beside the SQLite file is applied first."""
    document = path.with_suffix(".json")
    if document.exists():
        domain_id = asker(records, domain).domain.id
        with records.database.write() as session:
            apply_document(session, domain_id, parse_document(document.read_bytes()))
    import_files(records, asker(records, domain), Request([File(path, path.name)], Options()), "evaluation")


def asker(records: Records, domain: str) -> Principal:
    with records.database.write() as session:
        return console_principal(session, Address(domain))
