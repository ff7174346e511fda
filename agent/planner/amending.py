"""A proposed change as a note on it, or the next message, amends it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agent.messages import Choice, Message, ToolCall
from agent.planner.completing import advance, begun, write_tool
from agent.planner.earlier import asks_other_than
from agent.planner.meanings import Adjustment, Edit, Those
from agent.planner.planning import contenders, narrowing
from agent.planner.pointing import referents, target_of
from agent.planner.proposals import proposals
from agent.planner.readings import Reading
from agent.planner.replies import Outcome, Reply
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.tools.crud import split_target
from records.errors import quoted
from records.query import Query, all_of
from records.query_spelling import filter_json
from records.readings import describe_filter
from records.schema import Field
from records.values import number


def amended(sentence: Sentence, call: ToolCall, messages: Sequence[Message], *, is_note: bool) -> Outcome | None:
    """None where the words amend nothing. A message, unlike a note, must show that it is about the change."""
    view, tool = sentence.view, write_tool(sentence.view, call)
    if tool is None or (sentence.has("remark") and not sentence.has("only", "except")):
        return None
    entity = tool.entity
    target, values = split_target(entity, call.arguments)
    if not target or not values.keys() <= entity.fields.keys():
        return None
    assignments = tuple((name, _as_assigned(entity.fields[name], value)) for name, value in values.items())
    if any(isinstance(value, dict | list) for _, value in assignments):
        return None
    proposed = Edit("delete" if tool.operation == "delete" else "update", assignments, target_of(entity, call))
    proposed = replace(proposed, one="uuid" in target)
    lists = (each for each in referents(view, messages) if each.shown and each.entity == entity.name)
    those = next(lists, Those(entity.name, None))
    those = replace(those, filter=proposed.filter, is_one=proposed.one, proposed=proposed)
    readings = [
        each for each in contenders(sentence, "AMENDMENT", entity, those) if _is_meant(sentence, each, is_note=is_note)
    ]
    is_other = asks_other_than(sentence, tool.operation)
    readings = [each for each in readings if each.meaning != proposed and not (is_other and "narrows" in each.features)]
    if len(readings) == 1:
        if "narrows" in readings[0].features and isinstance(problem := narrowed(sentence, call), str):
            return Reply(f"{problem}.")
        return advance(view, begun(view, entity, readings[0].meaning))
    choices: list[Choice] = [choice for each in readings for choice in proposals(view, each)]
    return Reply("Which do you mean?", tuple(choices[:MOST_CHOICES])) if choices else None


def _as_assigned(field: Field, value: Any) -> Any:
    if not (field.is_number and isinstance(value, dict)):
        return value
    [(how, amount)] = value.items()
    return Adjustment(how, number(field, amount))


def _is_meant(sentence: Sentence, reading: Reading, *, is_note: bool) -> bool:
    if not reading.is_sure:
        return False
    if "narrows" in reading.features:
        return (sentence.has if is_note else sentence.opens_with)("only", "except", "but", "discard")
    is_cued = sentence.opens_with("correcting", "rather") or sentence.has("instead")
    return is_note or is_cued or "pointed" in reading.features


def narrowed(sentence: Sentence, call: ToolCall) -> ToolCall | str | None:
    """The change to only some of its records, or why there is none. None where the note is no narrowing."""
    view, tool = sentence.view, write_tool(sentence.view, call)
    if tool is None or not call.arguments.get("filters") or asks_other_than(sentence, tool.operation):
        return None
    narrower = narrowing(sentence, tool.entity)
    both = narrower and all_of(target_of(tool.entity, call), narrower)
    if not (narrower and both):
        return None
    if not view.run(Query(tool.entity.name, both, limit=0)).total:
        reading = describe_filter(view, tool.entity, narrower)
        return f"I read your note {quoted(sentence.text)} as: {reading}. None of these {tool.entity.noun(2)} match that"
    return ToolCall(call.name, call.arguments | {"filters": filter_json(both)})
