"""The records that "this customer" may stand for: those in focus, and those that the conversation dealt with."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from agent.conversations import WITHHELD
from agent.focus import Focus
from agent.lexicon import roles
from agent.messages import Message, Result, ToolCall
from agent.planner.completing import write_tool
from agent.planner.filters import both, members, one_of, rerouted
from agent.planner.meanings import Those
from agent.planner.pointing import finished_calls, last_step, records_of, target_of
from agent.planner.scope import Scope
from agent.tools.shared import query_of
from records.change import MAX_RECORDS
from records.errors import LimitError, RefusedError
from records.query import Condition, Filter, Other, Query, all_of, conditions_in, conjuncts
from records.schema import Record
from records.view import View

MOST_CALLS_BACK = 12
MOST_TELLING_FIELDS = 8


@dataclass(frozen=True)
class AtHand:
    """Where records are looked for, None means that nothing bears on the entity, and no uuids that it is unclear."""

    view: View
    focus: Focus | None
    messages: Sequence[Message]

    @property
    def selected(self) -> Those | None:
        if not (self.focus and (uuids := self.focus.uuids)):
            return None
        return Those(self.focus.entity, one_of("uuid", uuids), total=len(uuids), is_one=len(uuids) == 1)

    @property
    def has_strayed(self) -> bool:
        """Whether the last step was a change to other records, made or not, which "it" would sooner mean."""
        call, _ = last_step(self.messages)
        is_change = call is not None and write_tool(self.view, call) is not None
        return bool(call and is_change and self.focus and call.arguments.get("uuid") not in self.focus.uuids)

    def in_focus(self, entity: str) -> tuple[str, ...] | None:
        return self.reached(self.focus.entity, self.focus.uuids, entity) if self.focus and self.focus.uuids else None

    def reached(self, start: str, uuids: tuple[str, ...], entity: str) -> tuple[str, ...] | None:
        """The records themselves, or those that they refer to by their only reference to the entity."""
        if start == entity:
            return uuids
        references = [each for each in self.view.entity(start).references.values() if each.target == entity]
        if len(references) != 1:
            return () if references else None
        held = self.view.distinct(start, references[0].field, one_of("uuid", uuids), len(uuids))
        return tuple(each["uuid"] for each in self.view.referred(references[0], held).values())

    def spoken_of(self, entity: str) -> tuple[str, ...] | None:
        """The latest step that bears on the entity settles it. Of a list there are two, which tells it from one."""
        with suppress(RefusedError):
            for call, result in islice(finished_calls(self.messages), MOST_CALLS_BACK):
                if result.get("error") == WITHHELD:
                    return ()
                for name, filter_ in self._dealt_with(call, result, entity):
                    uuids = tuple(self.view.distinct(name, "uuid", filter_, 2))
                    if name == entity:
                        return uuids
                    if len(uuids) == 1 and (found := self.reached(name, uuids, entity)) is not None:
                        return found
        return None

    def _dealt_with(self, call: ToolCall, result: Result, entity: str) -> Iterator[tuple[str, Filter | None]]:
        """What a step wrote, proposed or showed; and the entity's records, where a question was narrowed to some."""
        view, tool = self.view, write_tool(self.view, call)
        if "change_id" in result:
            if (name := tool.entity.name if tool else result.get("entity", "")) in view.shape.entities:
                yield name, Condition("uuid", "in", tuple(each["uuid"] for each in result.get("items", ())))
        elif tool and tool.is_gated and not call.problem:
            yield tool.entity.name, target_of(tool.entity, call)
        elif result.get("success") and (query := query_of(view, call, result)):
            if those := records_of(view, query, result):
                yield those.entity, those.filter
            while query.source:
                query = query.source
            for route in Scope(view, view.entity(query.entity)).routes.get(entity, ()):
                tests = [_as_own(view, query.entity, route, each) for each in conjuncts(query.filter)]
                if any(tests) or not route:
                    yield entity, all_of(*filter(None, tests))


def _as_own(view: View, entity: str, route: str, test: Filter) -> Filter | None:
    """A test of the record at the end of the route, as one on that record's entity. None for any other test."""
    if all(each.path.startswith(route) for each in conditions_in(test)):
        return rerouted(test, route)
    reference = view.entity(entity).references.get(route[:-1])
    if reference and isinstance(test, Condition) and test.path == reference.field:
        return Condition(reference.to, test.op, test.value)
    return None


def matching(view: View, those: Those) -> Filter:
    """A list's records, in a filter that keeps its meaning when it is put to the rows that refer to them."""
    entity = view.entity(those.entity)
    own = entity.fields.keys() - {"uuid"}
    if any(each.path not in own or isinstance(each.value, Other | Query) for each in conditions_in(those.filter)):
        uuids = view.distinct(those.entity, "uuid", those.filter, MAX_RECORDS + 1)
        if len(uuids) > MAX_RECORDS:
            raise LimitError(f"I can go on from at most {MAX_RECORDS:,} such records. Narrow the list first.")
        return described(view, those.entity, tuple(uuids))
    if those.filter and any(map(members, conjuncts(those.filter))):
        return those.filter
    # A row that refers to nothing, or to a record out of reach, would pass a test such as "not in Germany".
    always = next((name for name in entity.title_fields if entity.fields[name].required), "uuid")
    is_there = Condition(always, "exists", True)
    return both(those.filter, is_there) or is_there


def described(view: View, name: str, uuids: tuple[str, ...]) -> Filter:
    """Matches just those records, in terms a person can read: their titles, and what parts them from namesakes."""
    entity, exact = view.entity(name), one_of("uuid", uuids)
    records: list[Record] = list(view.items(Query(name, exact, limit=len(uuids))))
    references = (entity.fields[each.field] for each in entity.references.values())
    others = sorted((*roles.key_fields(entity), *roles.plain_fields(entity), *references), key=lambda f: not f.unique)
    usable = (
        field.name
        for field in (*(entity.fields[each] for each in entity.title_fields), *others)
        if field.type in ("string", "integer") and not field.is_list
        if records and all(each.get(field.name) not in (None, "") for each in records)
    )
    filter_, matches = None, None
    for field in islice(dict.fromkeys(usable), MOST_TELLING_FIELDS):
        narrower = both(filter_, one_of(field, [each[field] for each in records]))
        count = view.run(Query(name, narrower, limit=0)).total
        if count != matches or field in entity.title_fields:
            filter_, matches = narrower, count
        is_part_of_title = field in entity.title_fields[:-1]
        if filter_ and matches == len(records) and not is_part_of_title:
            return filter_
    return exact
