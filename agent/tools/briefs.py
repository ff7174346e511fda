"""The tools as a model is sent them. An entity's fields are told once, and the grammar is in the system prompt."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from agent.tokens import estimate
from agent.tools.descriptions import JsonSchema, changeable, object_of, other_names, typed, value_notes
from agent.tools.tool import Tool
from models import jsontext
from records.analysis.routes import backs_of
from records.names import DEFAULT_NAMESPACE
from records.policy import Shape
from records.schema import Entity, Field

TEXT: JsonSchema = {"type": "string"}
TEXTS: JsonSchema = {"type": "array", "items": TEXT}
OBJECT: JsonSchema = {"type": "object"}
OBJECTS: JsonSchema = {"type": "array", "items": OBJECT}
INTEGER: JsonSchema = {"type": "integer"}
PAGE: JsonSchema = {"sort": OBJECTS, "top": INTEGER, "limit": INTEGER, "offset": INTEGER, "select": TEXTS}

# What is left of an entity that has no room to be told whole.
ABRIDGED_FIELDS, ABRIDGED_VALUES = 16, 10

_TARGET = {"uuid": TEXT, "filters": OBJECT}


@dataclass(frozen=True)
class Brief:
    name: str
    description: str
    parameters: JsonSchema

    @cached_property
    def as_sent(self) -> JsonSchema:
        function = {"name": self.name, "description": self.description, "parameters": self.parameters}
        return {"type": "function", "function": function}

    @cached_property
    def tokens(self) -> int:
        return estimate(jsontext.dumps(self.as_sent))


_briefs: WeakKeyDictionary[Shape, dict[str, Brief]] = WeakKeyDictionary()


def brief(tool: Tool, shape: Shape) -> Brief:
    known = _briefs.setdefault(shape, {})
    if tool.name not in known:
        known[tool.name] = _brief(tool, shape, list(tool.entity.fields.values()))
    return known[tool.name]


def abridged(tool: Tool, shape: Shape, wanted: Collection[str]) -> Brief:
    """With the fields that are `wanted`, and a few more. A wrong name or value is answered with the right ones."""
    entity = tool.entity
    first = sorted(
        entity.fields.values(),
        key=lambda field: (field.name not in wanted, not (field.required or field.name in entity.title_fields)),
    )
    fields = [
        replace(field, description="", values=field.values if len(field.values) <= ABRIDGED_VALUES else ())
        for field in first[:ABRIDGED_FIELDS]
    ]
    return _brief(tool, shape, fields)


def name_of(entity: Entity, shape: Shape) -> str:
    """One that means no other entity of the shape."""
    is_shared = entity.namespace == DEFAULT_NAMESPACE and any(
        other.type == entity.type and other is not entity for other in shape.entities.values()
    )
    return f"{DEFAULT_NAMESPACE}:{entity.type}" if is_shared else entity.name


def _brief(tool: Tool, shape: Shape, fields: list[Field]) -> Brief:
    entity = tool.entity
    noun, writable = entity.noun(), [field for field in fields if not field.read_only]
    # Where there is no search to tell them.
    told = "" if "read" in entity.operations else f" {_card(entity, shape, writable)}"
    match tool.operation:
        case "search":
            description = f"Search {name_of(entity, shape)}. {_card(entity, shape, fields)}"
            return Brief(tool.name, description, object_of({"filters": OBJECT, **PAGE}))
        case "get":
            return Brief(tool.name, f"Get one {noun}.", object_of({"uuid": TEXT}, ["uuid"]))
        case "create":
            required = [field.name for field in writable if field.must_be_given]
            properties = {field.name: _lean(typed(field)) for field in writable}
            return Brief(tool.name, f"Create one {noun}.{told}", object_of(properties, required))
        case "update":
            properties = {field.name: _lean(changeable(field, typed(replace(field, values=())))) for field in writable}
            return Brief(
                tool.name,
                f"Change {entity.noun(2)}, by uuid or filters. Give only the fields to change; null clears one; "
                f'a number also takes {{"add": 3}} or {{"multiply": 1.05}}.{told}',
                object_of(_TARGET | properties),
            )
        case _:
            return Brief(tool.name, f"Delete {entity.noun(2)}, by uuid or filters.", object_of(_TARGET))


def _lean(schema: JsonSchema) -> JsonSchema:
    """A server that enforces `format` would rule out "today", and some read an empty schema as an object's."""
    lean = {key: value for key, value in schema.items() if key != "format"}
    if isinstance(types := lean.get("type"), list) and len(types) == 1:
        lean["type"] = types[0]
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    return lean or {"description": "Any JSON"}


def _card(entity: Entity, shape: Shape, fields: list[Field]) -> str:
    parts = [entity.description.rstrip(".")] if entity.description else []
    if entity.aliases:
        parts.append(f"Also called {', '.join(entity.aliases)}")
    by_type: dict[str, list[str]] = {}
    for field in fields:
        by_type.setdefault(f"list of {field.type}" if field.is_list else field.type, []).append(_field(entity, field))
    parts.append("Fields by type. " + "; ".join(f"{type_}: {', '.join(each)}" for type_, each in by_type.items()))
    if "read" not in entity.operations:
        return ". ".join(parts) + "."
    if len(fields) < len(entity.fields):
        parts.append(f"It has {len(entity.fields) - len(fields)} more")
    parts += _ways("Paths", ((each.name, each.target) for each in entity.references.values()))
    parts += _ways("Related rows", ((name, back.target) for name, back in backs_of(shape, entity).items()))
    return ". ".join(parts) + "."


def _ways(heading: str, ways: Iterable[tuple[str, str]]) -> list[str]:
    listed = ", ".join(f"{name} ({target})" for name, target in ways)
    return [f"{heading}: {listed}"] if listed else []


def _field(entity: Entity, field: Field) -> str:
    notes = ["|".join(map(str, field.values))] if field.values else []
    if reference := entity.reference_in(field.name):
        notes.append(f"the {reference.to} of {reference.name}")
    if names := other_names(entity, field):
        notes.append(f"also called {', '.join(names)}")
    notes += value_notes(field)
    if field.description:
        notes.append(field.description)
    return f"{field.name} ({'; '.join(notes)})" if notes else field.name
