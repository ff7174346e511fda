"""Imports text as the command would, and reads back what was stored."""

import pytest

from files.choices import read_options
from files.importing import import_files
from files.preparation import Request
from files.preview import preview_files
from files.selection import File
from records.errors import RefusedError
from records.query import Query


class Importer:
    def __init__(self, person, folder):
        self.person = person
        self._folder = folder
        self._records = person.world.services.records

    def load(self, files, progress=lambda doing, done: None, **options):
        """`files` are contents by name, or the content of things.csv. Gives the outcome of the first."""
        return self.report(files, progress, **options).entities[0]

    def report(self, files, progress=lambda doing, done: None, approval=None, **options):
        request = self._request(files, options, progress=progress)
        return import_files(self._records, self.person.principal, request, "test", approval)

    def preview(self, files, is_watched=True, **options):
        before = self._everything()
        found = preview_files(
            self._records, self.person.principal, self._request(files, options, is_watched=is_watched)
        )
        assert self._everything() == before
        return found

    def _request(self, files, options, **details):
        saved = []
        for name, content in (files if isinstance(files, dict) else {"things.csv": files}).items():
            saved.append(File(self._folder / name, name))
            saved[-1].path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if isinstance(options.get("key"), str):
            options["key"] = [options["key"]]
        return Request(saved, read_options(options), **details)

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
