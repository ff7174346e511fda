"""Carries out an import, and says what it did."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from files.choices import SheetChoice
from files.memory import remember
from files.preparation import Part, Preparation, Request, prepared, renaming_notes
from files.sheets import Sheet
from records.change import Origin
from records.errors import listed
from records.gateway import Records
from records.loading import Loaded, Overwritten
from records.principal import Principal
from records.schema import Field


@dataclass(frozen=True)
class Imported:
    """One entity's part of an import. `references` are those found, from it or from a stored entity to it."""

    entity: str
    sources: tuple[str, ...]
    created: bool
    added: int
    changed: int
    unchanged: int
    removed: int
    # The new fields, each with its type in words.
    fields: Mapping[str, str]
    references: Mapping[str, str]
    overwritten: Overwritten
    notes: tuple[str, ...]
    change_id: str


@dataclass(frozen=True)
class Report:
    entities: Sequence[Imported]
    notes: Sequence[str]

    @property
    def central(self) -> str:
        """The entity that is most referred to, as the one to ask about first."""
        referred = Counter(key.rpartition(".")[0] for each in self.entities for key in each.references.values())
        return max(self.entities, key=lambda each: (referred[each.entity], each.added)).entity


@dataclass(frozen=True)
class Approval:
    """The marks of the preview that a person saw, and what to write along with the import."""

    seen: Mapping[str, int] = field(default_factory=dict)
    then: Callable[[Session, Report], None] = lambda session, report: None


def import_files(
    records: Records, principal: Principal, request: Request, channel: str, approval: Approval | None = None
) -> Report:
    """All or nothing: if it raises, no schema and no record has changed."""
    approval = approval or Approval()
    with prepared(records, principal, request, goes_on=False) as preparation:
        request.progress("Saving", None)
        origin = Origin(channel, f"Import {listed(file.name for file in request.files)}")
        with preparation.loader.publishing(origin, approval.seen) as (session, loaded):
            parts = [_imported(preparation, part, loaded[part.entity]) for part in preparation.parts]
            report = Report(parts, preparation.left_out)
            remember(session, principal.domain.id, _chosen(preparation, request), preparation.view.now)
            approval.then(session, report)
    return report


def _in_words(field: Field) -> str:
    kind = f"list of {field.type}" if field.is_list else field.type
    return listed([kind, *[f"{field.scale} places"] * (field.scale > 2), *["unique"] * field.unique])


def _chosen(preparation: Preparation, request: Request) -> list[tuple[Sheet, SheetChoice]]:
    """Only what was chosen for a sheet itself. An option of the command is for one run."""
    entities = {each.sheet.name: part.entity for part in preparation.parts for each in part.selected}
    return [
        (each.sheet, each.choice.model_copy(update={"entity": entities.get(each.sheet.name)}))
        for each in preparation.selected
        if request.options.chosen_for(each.sheet) is not None
    ]


def _imported(preparation: Preparation, part: Part, loaded: Loaded) -> Imported:
    notes = preparation.notes_of(part) + renaming_notes(loaded.renamed)
    if part.selected[0].is_remembered:
        notes.insert(0, "The choices made for this file last time were used again.")
    notes += (
        f"{each.count:,} row{'s' * (each.count > 1)} loaded with a {each.reference.field} that is not in "
        f"{each.reference.target}. The first is {each.value} in {each.place}."
        for each in loaded.dangling
    )
    new = part.plan.new_columns if part.plan else {}
    return Imported(
        entity=loaded.entity.name,
        sources=tuple(each.sheet.name for each in part.selected),
        created=loaded.is_new,
        added=loaded.added,
        changed=loaded.changed,
        unchanged=loaded.unchanged,
        removed=loaded.removed,
        fields={name: _in_words(each) for name, each in loaded.entity.fields.items() if name in new},
        references={str(link.holder): str(link.key) for link in preparation.links_of(part)},
        overwritten=loaded.overwritten,
        notes=tuple(notes),
        change_id=loaded.change_id,
    )
