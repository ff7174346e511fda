"""`load_tools`: how a model asks for the tools that a request had no room for. It reads no record."""

from collections.abc import Iterable
from itertools import groupby

from agent.messages import Arguments, Result
from agent.tokens import estimate
from agent.tools.briefs import TEXTS, Brief, name_of
from agent.tools.descriptions import object_of
from agent.tools.shared import SHARED
from agent.tools.tool import failure
from agent.tools.toolbox import toolbox
from agent.tools.topics import entities_in, ranked
from agent.tools.undo import UNDO
from records.errors import RefusedError, quoted
from records.names import DEFAULT_NAMESPACE
from records.policy import Shape
from records.query_json import read_names
from records.schema import Entity, find_entity

LOAD = "load_tools"
MOST_NAMES = 8
MOST_FOUND = 4

_PARAMETERS = object_of({"names": TEXTS}, ["names"])
_PURPOSE = (
    "Only some tools are shown. Before you say that something cannot be done, load more: "
    "name an entity for its search, get, create, update and delete tools, or a tool, or words to look for."
)


def loader(other_tools: Iterable[str], entities: str) -> Brief:
    others = ", ".join(other_tools)
    return Brief(LOAD, " ".join(filter(None, (_PURPOSE, others and f"Tools: {others}.", entities))), _PARAMETERS)


def directory(shape: Shape, room: int) -> str:
    """Every entity's name or, where that takes more than `room` tokens, as many as do fit."""
    entities = sorted(shape.entities.values(), key=lambda each: each.namespace)
    whole = _listed(entities)
    if (size := estimate(whole)) <= room:
        return whole
    namespaces = list(dict.fromkeys(each.namespace for each in entities))
    if len(namespaces) > 1 and estimate(apps := f"Apps, whose entities it lists: {', '.join(namespaces)}.") <= room:
        return apps
    count = len(entities) * room // size
    while count > 0 and estimate(some := f"{_listed(entities[:count])} And {len(entities) - count} more.") > room:
        count = count * 3 // 4
    return some if count > 0 else ""


def load(shape: Shape, arguments: Arguments) -> Result:
    """The next request's selection reads `loaded`, which holds names of entities and of tools."""
    try:
        names = read_names("names", arguments.get("names"), MOST_NAMES)
    except RefusedError as error:
        return failure(str(error)) | {"operation": "load"}
    loaded: list[str] = []
    notes = []
    for name in names:
        members = [each for each in shape.entities.values() if each.namespace == name.casefold()]
        if found := _exactly(shape, name) or ([] if members else _by_words(shape, name)):
            loaded += found
        else:
            notes.append(f"Name one of these. {_listed(members)}" if members else f"Nothing is called {quoted(name)}.")
    if not (loaded or notes):
        return failure('"names" is required: a list of entities or tools.') | {"operation": "load"}
    entities = [shape.entities[each] for each in loaded if each in shape.entities]
    allowed = {name_of(each, shape): sorted(each.operations) for each in entities}
    found_ = {"loaded": list(dict.fromkeys(loaded)), "allowed": allowed, "notes": notes}
    return {"success": True, "operation": "load", "schema": None, "items": [], "count": 0, "total": 0} | found_


def _exactly(shape: Shape, name: str) -> list[str]:
    if name in SHARED or name == UNDO or name in toolbox(shape):
        return [name]
    try:
        return [find_entity(name, shape.entities)]
    except RefusedError:
        return []


def _by_words(shape: Shape, words: str) -> list[str]:
    found = ranked(shape, entities_in(shape, words))
    return [entity.name for entity, score in found[:MOST_FOUND] if score >= found[0][1] / 2]


def _listed(entities: list[Entity]) -> str:
    types = {app: " ".join(each.type for each in own) for app, own in groupby(entities, lambda each: each.namespace)}
    if types.keys() <= {DEFAULT_NAMESPACE}:
        return f"Entities: {''.join(types.values())}."
    return f"Entities, named app:entity. {'; '.join(f'{app}: {own}' for app, own in types.items())}."
