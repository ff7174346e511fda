"""What the API says of each tool, built from the caller's view alone. A model gets the shorter `briefs`."""

from typing import Any

from records.analysis.routes import backs_of
from records.names import in_sentence, label_for
from records.policy import Shape
from records.query import DEFAULT_LIMIT, MAX_LIMIT, OPERATORS
from records.schema import Entity, Field

JsonSchema = dict[str, Any]

_TYPES: dict[str, JsonSchema] = {
    "string": {"type": "string"},
    "text": {"type": "string"},
    "integer": {"type": "integer"},
    "float": {"type": "number"},
    "decimal": {"type": "number"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "format": "date-time"},
    "json": {},
}
_UUID = {"type": "string", "description": "The record's uuid, from a search."}
_GRAMMAR = (
    'A filter is {"field": value}, {"field": {"operator": value}} or {"op": "and"|"or"|"not", "conditions": [...]}. '
    f"Operators: {', '.join(OPERATORS)}. Text compares without case. "
    'A date is ISO 8601, or relative: "today", "last month", "next 2 weeks", "90 days ago".'
)
_SEARCH: JsonSchema = {
    "filters": {"type": "object"},
    "sort": {
        "type": "array",
        "items": {
            "type": "object",
            "properties": {"field": {"type": "string"}, "order": {"type": "string", "enum": ["asc", "desc"]}},
            "required": ["field"],
        },
    },
    "top": {"type": "integer", "description": "For a top list: only the first so many belong to the answer."},
    "limit": {"type": "integer", "default": DEFAULT_LIMIT, "description": f"At most {MAX_LIMIT}; 0 only counts."},
    "offset": {"type": "integer", "default": 0},
    "select": {"type": "array", "items": {"type": "string"}, "description": "Fields or paths to return."},
}
_TARGET: JsonSchema = {
    "uuid": _UUID,
    "filters": {"type": "object", "description": "In place of uuid: every record that matches, as in a search."},
}


def describe(operation: str, entity: Entity, shape: Shape) -> tuple[str, JsonSchema]:
    """The tool's description, and the JSON Schema of its arguments."""
    noun = entity.noun()
    writable = [field for field in entity.fields.values() if not field.read_only]
    match operation:
        case "search":
            return _search_description(entity, shape), object_of(_SEARCH)
        case "get":
            return f"Get one {noun} by its uuid.", object_of({"uuid": _UUID}, ["uuid"])
        case "create":
            required = [field.name for field in writable if field.must_be_given]
            fields = {field.name: _parameter(entity, field) for field in writable}
            return f"Create one {noun}. It is saved at once.", object_of(fields, required)
        case "update":
            fields = {field.name: changeable(field, _parameter(entity, field)) for field in writable}
            return (
                f"Change {entity.noun(2)}, once the user approves. Give only the fields to change; null clears one. "
                'A number also takes {"add": 3} or {"multiply": 1.05}.'
            ), object_of(_TARGET | fields)
        case _:
            return f"Delete {entity.noun(2)}, once the user approves.", object_of(_TARGET)


def object_of(properties: JsonSchema, required: list[str] | None = None) -> JsonSchema:
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def typed(field: Field) -> JsonSchema:
    schema = _TYPES[field.type] | ({"enum": list(field.values)} if field.values else {})
    return {"type": "array", "items": schema} if field.is_list else schema


def changeable(field: Field, schema: JsonSchema) -> JsonSchema:
    """The field's schema as an update takes it: with null to clear it, and an object to change a number by."""
    schema = dict(schema)
    if "type" in schema:
        schema["type"] = [schema["type"], *["object"] * field.is_number, *["null"] * (not field.required)]
    if "enum" in schema and not field.required:
        schema["enum"] = [*schema["enum"], None]
    return schema


def other_names(entity: Entity, field: Field) -> list[str]:
    labelled = not entity.reference_in(field.name) and in_sentence(field.label) != in_sentence(label_for(field.name))
    return [field.label] * labelled + list(field.aliases)


def value_notes(field: Field) -> list[str]:
    named = ((value, field.aliases_of(value)) for value in field.values)
    return [f"{' or '.join(words)} means {value}" for value, words in named if words]


def _search_description(entity: Entity, shape: Shape) -> str:
    parts = [f"Search {entity.noun(2)} (the entity {entity.name}); total counts every match."]
    if entity.description:
        parts.append(entity.description.rstrip(".") + ".")
    if entity.aliases:
        parts.append(f"Also called: {', '.join(entity.aliases)}.")
    fields = (f"{field.name} ({'; '.join([_kind(field), *_notes(entity, field)])})" for field in entity.fields.values())
    parts.append(f"Fields: {', '.join(fields)}.")
    if entity.references:
        paths = (f"{each.name}.<field of {each.target}>" for each in entity.references.values())
        parts.append(f"Paths, usable as fields: {', '.join(paths)}.")
    if backs := backs_of(shape, entity):
        related = ", ".join(f"{name} (of {back.target})" for name, back in backs.items())
        parts.append(f'Related rows: {related}; test them as {{"{next(iter(backs))}": {{"any"|"none": filter}}}}.')
    return " ".join([*parts, _GRAMMAR])


def _kind(field: Field) -> str:
    kind = f"one of {', '.join(map(str, field.values))}" if field.values else field.type
    return f"list of {kind}" if field.is_list else kind


def _notes(entity: Entity, field: Field) -> list[str]:
    reference = entity.reference_in(field.name)
    notes = [f"the {reference.to} of a {reference.target}"] if reference else []
    if names := other_names(entity, field):
        notes.append(f"also called {', '.join(names)}")
    notes += value_notes(field)
    return [*notes, field.description] if field.description else notes


def _parameter(entity: Entity, field: Field) -> JsonSchema:
    notes = _notes(entity, field)
    return typed(field) | ({"description": "; ".join(notes)} if notes else {})
