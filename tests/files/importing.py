"""Imports text as the command would, and reads back what was stored."""

import pytest

from files.formats import read_sheets
from files.importing import Options, import_sheets
from records.errors import RefusedError
from records.query import Query


class Importer:
    def __init__(self, person, folder):
        self.person = person
        self._folder = folder

    def load(self, files, progress=lambda doing, done: None, **options):
        """`files` are contents by name, or the content of things.csv. Gives the outcome of the first."""
        sheets = []
        for name, content in (files if isinstance(files, dict) else {"things.csv": files}).items():
            path = self._folder / name
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            sheets += read_sheets(path, name)
        records = self.person.world.services.records
        return import_sheets(records, self.person.principal, sheets, Options(**options), "test", progress)[0]

    def refusal(self, files, **options):
        """The message, once it is clear that no schema or record changed."""
        before = self._everything()
        with pytest.raises(RefusedError) as raised:
            self.load(files, **options)
        assert self._everything() == before
        return str(raised.value)

    def entity(self, name="things"):
        return self.person.view.entity(name)

    def rows(self, entity, *paths):
        """By default, every field but Steward's own."""
        paths = paths or tuple(name for name, field in self.entity(entity).fields.items() if not field.automatic)
        return [tuple(item.values()) for item in self.person.view.run(Query(entity, select=paths, limit=1000)).items]

    def _everything(self):
        return {
            entity.name: (dict(entity.references), self.rows(entity.name, *entity.fields))
            for entity in self.person.view.readable
        }
