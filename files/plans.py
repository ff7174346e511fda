"""Works out which entity some sheets go to, and which field each of their columns fills."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from files import naming
from files.choices import NOTATIONS, ColumnChoice, SheetChoice
from files.columns import TEXT_TYPES, Column, Evidence
from files.notation import MOMENTS, NUMBERS, Notation
from files.profiles import Profile
from files.sheets import Sheet
from files.survey import Reading, Survey
from records.document import FieldType, SchemaDocument
from records.errors import InvalidError, RefusedError, UndecidedError, quoted
from records.loading import Batch, Source
from records.names import DEFAULT_NAMESPACE, entity_name, label_for, plural, singular, snake_case
from records.schema import Entity, find_entity

_LONGEST_NAME = 100


@dataclass
class Plan:
    """Its mappings go by the name that `field_names` gives each header. A column with a problem has no `Column`."""

    entity: str
    # None where the entity is new.
    stored: Entity | None
    sheets: Sequence[Sheet]
    choice: SheetChoice
    evidence: Mapping[str, Evidence]
    notes: list[str]
    columns: dict[str, Column] = field(default_factory=dict)
    problems: dict[str, RefusedError] = field(default_factory=dict)

    @property
    def new_columns(self) -> dict[str, Column]:
        """Those that become new fields, and have their names."""
        known = self.stored.fields if self.stored else ()
        return {own: column for own, column in self.columns.items() if column.name not in known}

    def schema(self, stored: SchemaDocument | None) -> SchemaDocument:
        """`stored` with the new fields, or else a new schema. It has no keys or references of theirs yet."""
        if stored is None:
            namespace, _, type_ = self.entity.rpartition(":")
            title = self.sheets[0].title
            label = naming.readable(title, type_) if snake_case(title) == type_ else label_for(type_)
            stored = SchemaDocument(name=type_, namespace=namespace or DEFAULT_NAMESPACE, label=label)
        added = (column.attribute() for column in self.new_columns.values())
        return stored.model_copy(update={"attributes": (*stored.attributes, *added)})

    def sources(self, read: Reading) -> list[Source]:
        headers = {column.name: column.header or column.name for column in self.columns.values()}
        return [Source(sheet.name, headers, self._batches(sheet, read)) for sheet in self.sheets]

    def retype(self, own: str, type_: FieldType, scale: int) -> None:
        self.columns[own] = replace(self.evidence[own].typed(type_), scale=scale)

    def _batches(self, sheet: Sheet, read: Reading) -> Iterator[Batch]:
        names = naming.field_names(sheet.headers)
        for block in read(sheet):
            texts = dict(zip(names, block.columns, strict=True))
            yield Batch(block.rows, {column.name: column.cells(texts[name]) for name, column in self.columns.items()})


def destination(sheet: Sheet, given: str | None, entities: Mapping[str, Entity]) -> str:
    """The full name of the entity that the sheet goes to, which may not exist yet."""
    if given is not None and given in entities:
        return given
    namespace, _, type_ = map(snake_case, given.rpartition(":") if given is not None else ("", "", sheet.title))
    namespace, type_ = (each[:_LONGEST_NAME].rstrip("_") for each in (namespace, type_))
    if not type_:
        raise UndecidedError(f"{quoted(given or sheet.title)} cannot name an entity.", "Give a name with --entity.")
    if namespace:
        return entity_name(namespace, type_)
    if any(entity.type == type_ for entity in entities.values()):
        return find_entity(type_, entities)
    # customers.csv is meant for `customer`, if its columns are that entity's.
    namesakes = (entity for entity in entities.values() if entity.type in (singular(type_), plural(type_)))
    alike = [entity for entity in namesakes if share_in(entity, sheet) > 0.5]
    return find_entity(alike[0].type, [entity.name for entity in alike]) if alike else type_


def share_in(entity: Entity, sheet: Sheet) -> float:
    """How many of the sheet's columns are the entity's fields, from 0 to 1."""
    columns = [pair for pair in zip(sheet.headers, naming.field_names(sheet.headers), strict=True) if pair[0]]
    return sum(naming.field_called(entity, *pair) is not None for pair in columns) / (len(columns) or 1)


def plan_for(name: str, stored: Entity | None, found: Survey, choice: SheetChoice, usual: Sequence[Notation]) -> Plan:
    """`usual` are the notations that the person chose for every column."""
    source, declared = " or ".join(sheet.name for sheet in found.sheets), found.sheets[0].declared
    usual = [*usual, *(() if declared else _settled(found.profiles)), *(NUMBERS[:1] if _favours_point(found) else ())]
    evidence = {}
    for own, header in found.headers.items():
        chosen = choice.column(own).notation
        notations = [NOTATIONS[chosen], *usual] if chosen else usual
        type_ = declared.types.get(header) if declared else None
        evidence[own] = Evidence(source, header, own, found.profiles[own], notations, declared is not None, type_)
    plan = Plan(name, stored, found.sheets, choice, evidence, list(found.notes))
    for own in evidence:
        try:
            _fill(plan, evidence[own], choice.column(own))
        except RefusedError as error:
            plan.problems[own] = error
    plan.notes += _header_notes(plan)
    return plan


def _fill(plan: Plan, evidence: Evidence, choice: ColumnChoice) -> None:
    header, entity = evidence.header or evidence.name, plan.stored
    if choice.skip:
        plan.notes.append(f"{quoted(header)} was left out, as chosen.")
        return
    name = None
    if entity is not None:
        name = choice.field if choice.field in entity.fields else None
        name = name or naming.field_called(entity, evidence.header, evidence.name)
        if name is None and not choice.add:
            raise naming.no_such_field(evidence.source, header, entity)
    if entity is None or name is None:
        column = evidence.typed(choice.type) if choice.type else evidence.inferred()
    elif entity.fields[name].read_only and name != "uuid":
        plan.notes.append(f"{quoted(header)} was left out: {name} cannot be changed.")
        return
    else:
        field_ = entity.fields[name]
        is_key = field_.unique or entity.reference_in(name) is not None or naming.is_key(snake_case(name))
        column = evidence.into(field_, is_key=is_key)
    if twin := next((each for each in plan.columns.values() if each.name == column.name), None):
        raise InvalidError(f"{evidence.source}: both {quoted(twin.header)} and {quoted(header)} mean {column.name}.")
    plan.columns[evidence.name] = column
    plan.notes += evidence.notes(column, is_inferred=name is None and not choice.type)
    if choice.blanks:
        plan.notes.append(f"In {quoted(header)}, {' or '.join(map(quoted, choice.blanks))} was read as empty.")


def _settled(profiles: Mapping[str, Profile]) -> Iterator[Notation]:
    """A file's text is written in one notation, so columns that leave no doubt speak for those that do."""
    written = (profile for profile in profiles.values() if profile.kinds <= {"text"})
    proven = {profile.notations[0] for profile in written if len(profile.notations) == 1}
    for family in (NUMBERS, MOMENTS):
        if len(found := proven.intersection(family)) == 1:
            yield from found


def _favours_point(found: Survey) -> bool:
    """A comma-separated 1.234 is a plain number, while a quoted "1,234" could be either."""
    doubts = (profile.doubt.text for profile in found.profiles.values() if profile.doubt and profile.shapes)
    return all(sheet.favours_point for sheet in found.sheets) and not any("," in text for text in doubts)


def _header_notes(plan: Plan) -> Iterator[str]:
    columns = plan.new_columns
    for name, column in columns.items():
        if snake_case(column.header) != name:
            called = quoted(column.header) if column.header else "with no header"
            yield f"A column {called} was loaded as {name}."
    typed = [column.header for column in columns.values() if column.type not in (*TEXT_TYPES, "boolean")]
    if typed and all(any(notation.plain(header) for notation in (*NUMBERS, *MOMENTS)) for header in typed):
        doubt = f"although {quoted(typed[0])} looks like a value"
        yield f"The first row was taken as the header, {doubt}. If there is no header, give 0 as its row."
