"""Chooses the tools for one request, where they do not all fit: those that the conversation is about come first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from weakref import WeakKeyDictionary

from agent.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage, request_in
from agent.tokens import estimate
from agent.tools.briefs import Brief, abridged, brief
from agent.tools.crud import tool_name
from agent.tools.loading import LOAD, directory, loader
from agent.tools.shared import SHARED, SharedTool
from agent.tools.shared.parameters import AGGREGATE_IN_BRIEF
from agent.tools.toolbox import Toolbox
from agent.tools.topics import NAMED, Scores, called_for, entities_in, fields_in, ranked
from agent.tools.undo import UNDO, UndoTool, may_write
from records.errors import RefusedError
from records.policy import Shape
from records.schema import Entity, find_entity

MOST_TOOLS = 128
TURNS_READ = 4

# Against the best entity's score: those that may as well be meant, and those worth a place ahead of the directory.
_TIED, _LIKELY = 0.7, 0.4
_MOST_LIKELY, _MOST_OTHERS = 8, 3
# With each turn back, what was said or called counts for this much less.
_FADING = 0.4
_DIRECTORY_SHARE = 0.25
_OPERATIONS = ("search", "update", "create", "delete", "get")
_OF_A_TURN: list[SharedTool | UndoTool] = [*SHARED.values(), UndoTool()]
_GENERAL = {each.name: Brief(each.name, each.description, each.parameters) for each in _OF_A_TURN}
_AGGREGATE = replace(_GENERAL["db_aggregate"], description=f"{AGGREGATE_IN_BRIEF}.")
GENERAL_NAMES = (*_GENERAL, LOAD)
_BY_USE = ("db_aggregate", "render_chart", "export_to_excel", UNDO, *SHARED)

_directories: WeakKeyDictionary[Shape, dict[int, tuple[str, int]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Room:
    """In tokens: for all the tools if they fit in it, and otherwise for a selection."""

    for_all: int
    for_some: int


def offered_tools(
    tools: Toolbox, shape: Shape, turns: list[Sequence[Message]], room: Room, *, may_draw: bool = True
) -> list[Brief]:
    """A selection ends with the tool that loads more."""
    can_read = any("read" in entity.operations for entity in shape.entities.values())
    general = [name for name in _GENERAL if (may_write(shape) if name == UNDO else can_read)]
    general = [name for name in general if may_draw or name != "render_chart"]
    if len(tools) + len(general) <= MOST_TOOLS:
        everything = [*(brief(tool, shape) for tool in tools.values()), *map(_GENERAL.__getitem__, general)]
        if not everything or sum(each.tokens for each in everything) <= room.for_all:
            return everything
    turns = turns[-TURNS_READ:]
    offer = _Offer(tools, shape, general, request_in([each for turn in turns for each in turn]), room.for_some)
    offer.add(_asked_for(offer, turns[-1]))
    _by_topic(offer, ranked(shape, _scores(offer, turns)), turns)
    return offer.briefs()


class _Offer:
    """Takes tools, by name, for as long as they fit. It ignores one that the caller does not have."""

    def __init__(self, tools: Toolbox, shape: Shape, general: list[str], request: str, room: int) -> None:
        self.tools, self.shape = tools, shape
        self.wanted = called_for(request)
        self._general = general
        self._request = request
        self._taken: dict[str, Brief] = {}
        self._directory = ""
        self._room = room
        self._used = _size_of_loader(tuple(general))

    def add(self, names: Iterable[str], *, must: bool = True) -> None:
        """With `must`, an entity's tool that does not fit is abridged."""
        for name in names:
            if name in self._general:
                self._take(_AGGREGATE if name == _AGGREGATE.name else _GENERAL[name])
            elif (tool := self.tools.get(name)) and name not in self._taken:
                search = tool_name("search", tool.entity)
                # It is the search that tells the fields.
                self.add([search] * (search != name), must=must)
                if search != name and search in self.tools and search not in self._taken:
                    continue
                whole = brief(tool, self.shape)
                if not (whole.tokens <= self._room // 2 and self._take(whole)) and must:
                    self._take(abridged(tool, self.shape, fields_in(self.shape, self._request, tool.entity)))

    def add_whole(self, entity: Entity) -> None:
        """All of its tools or none, since a model would take a part of them for all that it may do."""
        rest = [name for name in _tools([entity], _OPERATIONS) if name in self.tools and name not in self._taken]
        if self._used + sum(brief(self.tools[name], self.shape).tokens for name in rest) <= self._room:
            self.add(rest)

    def expand(self, name: str) -> None:
        if (
            name in self._taken
            and self._used + (more := _GENERAL[name].tokens - self._taken[name].tokens) <= self._room
        ):
            self._taken[name] = _GENERAL[name]
            self._used += more

    def add_directory(self, share: float) -> None:
        # In steps, so that few versions of it are ever made.
        room = max(0, min(self._room - self._used, int(self._room * share))) // 50 * 50
        known = _directories.setdefault(self.shape, {})
        if room not in known:
            known[room] = (text := directory(self.shape, room)), estimate(text)
        self._directory, size = known[room]
        self._used += size

    def briefs(self) -> list[Brief]:
        return [*self._taken.values(), loader((n for n in self._general if n not in self._taken), self._directory)]

    def _take(self, tool: Brief) -> bool:
        if tool.name in self._taken or self._used + tool.tokens > self._room or len(self._taken) == MOST_TOOLS - 1:
            return False
        self._taken[tool.name] = tool
        self._used += tool.tokens
        return True


def _by_topic(offer: _Offer, ranking: list[tuple[Entity, float]], turns: list[Sequence[Message]]) -> None:
    best = ranking[0][1] if ranking else 0.0
    likely = [entity for entity, score in ranking[:_MOST_LIKELY] if score >= _LIKELY * best]
    tied = [entity for entity, score in ranking[:_MOST_LIKELY] if score >= _TIED * best]
    writes = [each for each in offer.wanted if each in _OPERATIONS]
    # A faint sign must not crowd out the directory, from which the model can pick for itself.
    is_clear = best >= NAMED / 2
    if not is_clear:
        offer.add_directory(2 * _DIRECTORY_SHARE)
    offer.add(_tools(tied, ["search"]))
    offer.add(_tools(tied[:1], writes[:1]))
    offer.add(offer.wanted)
    offer.add(_tools(tied, writes[:1]))
    offer.add(_tools(likely, ["search"]))
    offer.add(_tools(tied, writes), must=False)
    if is_clear:
        offer.add_directory(_DIRECTORY_SHARE)
    offer.add((call.name for turn in turns[-2:-1] for call in _calls(turn)), must=False)
    offer.add([_AGGREGATE.name])
    if _AGGREGATE.name in offer.wanted:
        offer.expand(_AGGREGATE.name)
    referred = [offer.shape.entities[each.target] for entity in tied[:1] for each in entity.references.values()]
    others = [entity for entity, _ in ranking[len(likely) :]]
    if is_clear:
        offer.add_whole(tied[0])
    offer.add(_tools([*referred, *others[:_MOST_OTHERS]], ["search"]), must=False)
    offer.expand(_AGGREGATE.name)
    offer.add(_BY_USE)
    for entity in likely:
        offer.add_whole(entity)


def _tools(entities: Iterable[Entity], operations: Sequence[str]) -> Iterator[str]:
    for entity in entities:
        # One that cannot be searched is known by its other tools.
        is_blind = "search" in operations and "read" not in entity.operations
        yield from (tool_name(each, entity) for each in (_OPERATIONS if is_blind else operations))


def _asked_for(offer: _Offer, turn: Sequence[Message]) -> Iterator[str]:
    """What the model has loaded or called in this turn, the latest first."""
    for message in reversed(turn):
        if isinstance(message, ToolMessage) and message.name == LOAD:
            loaded = message.result.get("loaded", ())
            entities = [offer.shape.entities[each] for each in loaded if each in offer.shape.entities]
            yield from loaded
            yield from _tools(entities, ["search"])
            yield from _tools(entities, [each for each in offer.wanted if each in _OPERATIONS])
            yield from _tools(entities, _OPERATIONS)
        for call in _calls([message]):
            yield call.name
            yield from _tools(_entities_of(offer, call), ["search"])


def _scores(offer: _Offer, turns: list[Sequence[Message]]) -> Scores:
    scores: Scores = defaultdict(float)
    for age, turn in enumerate(reversed(turns)):
        # A tool that the model made up still says what it was after.
        made_up = [each.name for each in _calls(turn) if each.name not in offer.tools]
        said = [each.text for each in turn if isinstance(each, UserMessage)]
        own = entities_in(offer.shape, " ".join([*said, *(name for name in made_up if name not in GENERAL_NAMES)]))
        # However much an earlier message said, it counts for less than one name in this one.
        scale = 1 if not (age and own) else _FADING**age * min(1, NAMED / max(own.values()))
        for name, score in own.items():
            scores[name] += score * scale
        for entity in {each for call in _calls(turn) for each in _entities_of(offer, call)}:
            scores[entity.name] += NAMED * _FADING ** max(age - 0.5, 0)
    return scores


def _calls(messages: Iterable[Message]) -> Iterator[ToolCall]:
    return (call for each in messages if isinstance(each, AssistantMessage) for call in each.calls)


def _entities_of(offer: _Offer, call: ToolCall) -> Iterator[Entity]:
    if call.name in offer.tools:
        yield offer.tools[call.name].entity
    elif call.name in SHARED:
        query = call.arguments.get("query")
        with suppress(RefusedError):
            if isinstance(name := (query if isinstance(query, dict) else call.arguments).get("entity"), str):
                yield offer.shape.entities[find_entity(name, offer.shape.entities)]


@lru_cache
def _size_of_loader(general: tuple[str, ...]) -> int:
    return loader(general, "").tokens
