"""A record's form: what each field shows, and which of them a person has changed.

Beside each control the form carries two digests: of the text that it first showed, and of the value that was then
stored. The first tells whether the person changed it, and the second whether someone else has since.
"""

import hashlib
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from werkzeug.datastructures import MultiDict

from blueprints.pages.inputs import LONGEST_EDITED_BYTES, Input, control_for, text_of, typed, value_of
from models import jsontext
from records.errors import InvalidError, RefusedError
from records.grid import grid
from records.query import Query
from records.schema import Entity, Field, Record
from records.view import View


@dataclass(frozen=True)
class Clash:
    """Someone else changed a field that this person changed too."""

    theirs: str
    mine: str
    # Choosing to overwrite names the value overwritten, so that a still later change is asked about again.
    overwrite: str
    chosen: str


@dataclass(frozen=True)
class Entry:
    """One field of the form. With no `input` it cannot be edited, and `fixed` is its value in words."""

    field: Field
    label: str
    input: Input | None = None
    fixed: str = ""
    was: str = ""
    is_required: bool = False
    # What a new record gets if this is left empty.
    fallback: str = ""
    problem: str = ""
    clash: Clash | None = None


@dataclass(frozen=True)
class Draft:
    entries: list[Entry]
    changes: Record
    # A refusal that concerns no one field.
    problem: str = ""

    @property
    def has_question(self) -> bool:
        return any(entry.clash and not entry.clash.chosen for entry in self.entries)

    @property
    def has_problems(self) -> bool:
        return any(entry.problem for entry in self.entries)

    def refused(self, error: RefusedError) -> "Draft":
        """With the refusal beside its field, where it is about one."""
        for index, entry in enumerate(self.entries):
            for opening, words in {
                f"{entry.field.name} is unique": entry.label + str(error).removeprefix(entry.field.name),
                f"{entry.field.name} points at no record": f"{entry.label} must be a record that you can see.",
            }.items():
                if entry.input and str(error).startswith(opening):
                    entries = [*self.entries[:index], replace(entry, problem=words), *self.entries[index + 1 :]]
                    return replace(self, entries=entries)
        return replace(self, problem=str(error))


def control_name(field: str) -> str:
    """A field's name may be any text. The prefix keeps it apart from the form's own controls."""
    return f"field.{quote(field, safe='')}"


def draft(view: View, entity: Entity, stored: Record | None, given: MultiDict[str, str], *, is_sent: bool) -> Draft:
    """`stored` is None for a new record. `given` is a form that was sent, or else values to begin with."""
    current = view.starting_values(entity.name) if stored is None else stored
    reader = _Reader(view, entity, current, given, is_new=stored is None, is_sent=is_sent)
    names = dict.fromkeys((*entity.title_fields, *entity.fields))
    entries = [reader.entry(entity.fields[name]) for name in names if not entity.fields[name].automatic]
    return Draft(entries, reader.changes)


class _Reader:
    def __init__(
        self, view: View, entity: Entity, current: Record, given: MultiDict[str, str], *, is_new: bool, is_sent: bool
    ) -> None:
        self._view = view
        self._entity = entity
        self._current = current
        self._given = given
        self._is_new = is_new
        self._is_sent = is_sent
        self.changes: Record = {}

    def entry(self, field: Field) -> Entry:
        name, current = control_name(field.name), self._current[field.name]
        label = (self._entity.reference_in(field.name) or field).label
        shown, sent = text_of(field, current, self._view.now), typed(self._given, name)
        fresh = f"{_digest(shown)}:{_exact(current)}"
        # With no digests there is no knowing what was seen, so a value that differs is asked about.
        was = self._given.get(f"was.{name}", f"{_digest(shown)}:")
        is_changed = (name in self._given or f"was.{name}" in self._given) and _digest(sent) != was.partition(":")[0]
        if field.read_only or len(shown.encode()) > LONGEST_EDITED_BYTES:
            problem = f"{label} cannot be changed now, so this was not saved: {sent}" * (is_changed and self._is_sent)
            return Entry(field, label, fixed=self._in_words(field, current), problem=problem)
        entry = Entry(
            field,
            label,
            control_for(self._view, name, self._entity, field, sent if is_changed else shown),
            was=was if is_changed and self._is_sent else fresh,
            # An imported record may lack a required value, and its other fields can still be edited.
            is_required=field.required and (self._is_new or current is not None),
            fallback=self._in_words(field, current) if self._is_new and current is not None else "",
        )
        if not self._is_sent:
            return entry
        try:
            value = value_of(replace(field, label=label), sent, self._view.now, current) if is_changed else current
        except InvalidError as error:
            return replace(entry, problem=str(error))
        if field.required and (self._is_new or is_changed) and (value is None or str(value).isspace()):
            return replace(entry, problem=f"{label} is required.")
        return self._changed(entry, value, was.partition(":")[2]) if is_changed else entry

    def _changed(self, entry: Entry, value: Any, seen: str) -> Entry:
        field, now = entry.field, _exact(self._current[entry.field.name])
        if not self._is_new and _exact(value) == now:
            return entry
        if self._is_new or seen == now:
            self.changes[field.name] = value
            return entry
        chosen = self._given.get(f"keep.{control_name(field.name)}", "")
        if chosen == now:
            self.changes[field.name] = value
        theirs, mine = self._in_words(field, self._current[field.name]), self._in_words(field, value)
        return replace(entry, clash=Clash(theirs, mine, now, chosen if chosen in (now, "theirs") else ""))

    def _in_words(self, field: Field, value: Any) -> str:
        return grid(self._view, Query(self._entity.name, select=(field.name,)), [{field.name: value}]).rows[0].cells[0]


def _exact(value: object) -> str:
    return _digest(jsontext.dumps(value))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()
