"""Works out which entity some sheets go to, and which field each of their columns fills."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from files import naming
from files.columns import Column, Evidence
from files.notation import MOMENTS, NUMBERS, Notation
from files.profiles import Profile
from files.sheets import Block, Sheet
from records.document import SchemaDocument
from records.errors import InvalidError, listed, quoted
from records.loading import Batch, Source
from records.names import DEFAULT_NAMESPACE, entity_name, label_for, plural, singular, snake_case
from records.schema import Entity, find_entity

Reading = Callable[[Sheet], Iterator[Block]]

_LONGEST_NAME = 100
_TOTALS = {"total", "totals", "grand_total", "sum"}


@dataclass(frozen=True)
class Plan:
    """`columns` and `profiles` go by the name that `field_names` gives each header."""

    entity: str
    # None where the entity has one already.
    schema: SchemaDocument | None
    sheets: Sequence[Sheet]
    columns: Mapping[str, Column]
    profiles: Mapping[str, Profile]
    notes: tuple[str, ...]

    def sources(self, read: Reading) -> list[Source]:
        headers = {column.name: column.header or column.name for column in self.columns.values()}
        return [Source(sheet.name, headers, self._batches(sheet, read)) for sheet in self.sheets]

    def with_text(self, name: str) -> "Plan":
        columns = {**self.columns, name: Column(self.columns[name].header, name, "string")}
        return replace(self, columns=columns, schema=self.schema and _with_attributes(self.schema, columns))

    def _batches(self, sheet: Sheet, read: Reading) -> Iterator[Batch]:
        names = naming.field_names(sheet.headers)
        for block in read(sheet):
            texts = dict(zip(names, block.columns, strict=True))
            yield Batch(block.rows, {column.name: column.cells(texts[name]) for name, column in self.columns.items()})


def destination(sheet: Sheet, given: str | None, entities: Mapping[str, Entity]) -> str:
    """The full name of the entity that the sheet goes to, which may not exist yet."""
    namespace, _, type_ = map(snake_case, given.rpartition(":") if given is not None else ("", "", sheet.title))
    type_ = type_[:_LONGEST_NAME].rstrip("_")
    if not type_:
        raise InvalidError(f"{quoted(given or sheet.title)} cannot name an entity. Give a name with --entity.")
    if namespace:
        return entity_name(namespace, type_)
    if any(entity.type == type_ for entity in entities.values()):
        return find_entity(type_, entities)
    # customers.csv is meant for `customer`, if its columns are that entity's.
    columns = [pair for pair in zip(sheet.headers, naming.field_names(sheet.headers), strict=True) if pair[0]]
    alike = [
        entity
        for entity in entities.values()
        if entity.type in (singular(type_), plural(type_))
        and 2 * sum(naming.field_called(entity, *pair) is not None for pair in columns) > len(columns)
    ]
    return find_entity(alike[0].type, [entity.name for entity in alike]) if alike else type_


def plan_for(
    name: str, entity: Entity | None, sheets: Sequence[Sheet], read: Reading, usual: Sequence[Notation]
) -> Plan:
    """Reads the sheets through once. `usual` are the notations that the person chose."""
    notes = [note for sheet in sheets for note in sheet.notes]
    headers = dict(zip(naming.field_names(sheets[0].headers), sheets[0].headers, strict=True))
    profiles = _profiles(sheets, read, notes)
    usual = [*usual, *_settled(profiles), *(NUMBERS[:1] if _favour_point(sheets, profiles) else ())]
    source = " or ".join(sheet.name for sheet in sheets)
    columns: dict[str, Column] = {}
    for own, profile in profiles.items():
        evidence = Evidence(source, headers[own], own, profile, usual)
        if entity is None:
            columns[own] = evidence.inferred()
        elif (field := naming.field_called(entity, headers[own], own)) is None:
            raise naming.no_such_field(source, headers[own] or own, entity)
        elif entity.fields[field].read_only:
            notes.append(f"{quoted(headers[own])} was left out: {field} cannot be changed.")
            continue
        elif twin := next((each for each in columns.values() if each.name == field), None):
            raise InvalidError(f"{source}: both {quoted(twin.header)} and {quoted(headers[own])} mean {field}.")
        else:
            columns[own] = evidence.read_as(entity.fields[field])
        notes += evidence.notes(columns[own], is_inferred=entity is None)
    if not columns:
        raise InvalidError(f"{source} has no column that can be loaded.")
    if entity is not None:
        return Plan(name, None, sheets, columns, profiles, tuple(notes))
    notes += _header_notes(columns)
    namespace, _, type_ = name.rpartition(":")
    label = naming.readable(sheets[0].title, type_) if snake_case(sheets[0].title) == type_ else label_for(type_)
    schema = SchemaDocument(name=type_, namespace=namespace or DEFAULT_NAMESPACE, label=label)
    return Plan(name, _with_attributes(schema, columns), sheets, columns, profiles, tuple(notes))


def _with_attributes(schema: SchemaDocument, columns: Mapping[str, Column]) -> SchemaDocument:
    return schema.model_copy(update={"attributes": tuple(column.attribute() for column in columns.values())})


def _profiles(sheets: Sequence[Sheet], read: Reading, notes: list[str]) -> dict[str, Profile]:
    """Leaves out a column that has neither a header nor a value, as a trailing delimiter makes."""
    profiles: dict[str, Profile] = {}
    for sheet in sheets:
        names = naming.field_names(sheet.headers)
        own = [profiles.setdefault(name, Profile()) for name in names]
        filled = {name for name, header in zip(names, sheet.headers, strict=True) if header}
        for block in read(sheet):
            for name, profile, texts in zip(names, own, block.columns, strict=True):
                profile.add(block.rows, texts)
                if any(texts):
                    filled.add(name)
            last_row, last_cells = block.rows[-1], [texts[-1] for texts in block.columns]
        if snake_case(word := next(filter(None, last_cells))) in _TOTALS:
            notes.append(f"{sheet.name}, row {last_row} begins with {quoted(word)}, and was loaded as a record.")
        if sheet is sheets[0]:
            kept = filled
        elif filled != kept:
            raise InvalidError(
                f"{sheets[0].name} and {sheet.name} go to one entity, but only one of them has "
                f"{listed(sorted(filled ^ kept))}. Import them one at a time."
            )
    return {name: profile for name, profile in profiles.items() if name in kept}


def _settled(profiles: Mapping[str, Profile]) -> Iterator[Notation]:
    """A file is written in one notation, so columns that leave no doubt speak for those that do."""
    proven = {profile.notations[0] for profile in profiles.values() if len(profile.notations) == 1}
    for family in (NUMBERS, MOMENTS):
        if len(found := proven.intersection(family)) == 1:
            yield from found


def _favour_point(sheets: Sequence[Sheet], profiles: Mapping[str, Profile]) -> bool:
    """A comma-separated 1.234 is a plain number, while a quoted "1,234" could be either."""
    doubts = (profile.doubt.text for profile in profiles.values() if profile.doubt and profile.shapes)
    return all(sheet.favours_point for sheet in sheets) and not any("," in text for text in doubts)


def _header_notes(columns: Mapping[str, Column]) -> Iterator[str]:
    for name, column in columns.items():
        if snake_case(column.header) != name:
            called = quoted(column.header) if column.header else "with no header"
            yield f"A column {called} was loaded as {name}."
    typed = [column.header for column in columns.values() if column.type not in ("string", "text", "boolean")]
    if typed and all(any(notation.plain(header) for notation in (*NUMBERS, *MOMENTS)) for header in typed):
        yield f"The first row was taken as the header, although {quoted(typed[0])} looks like a value."
