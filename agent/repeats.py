"""An answer to a gate holds for the rest of its turn: a provider that proposes the same again gets no second card."""

from collections.abc import Iterable, Sequence

from agent.gates import Gate, as_stored
from agent.messages import Arguments, AssistantMessage, Message, Result, ToolCall, ToolMessage
from records.change import Change


def already_answered(gates: Iterable[Gate], messages: Sequence[Message], change: Change) -> str:
    """Why the change is not to be shown again, if it is not. `gates` and `messages` are the turn's own."""
    proposed = {call.id: call.arguments for call in _calls(messages)}
    results = {each.call_id: each.result for each in messages if isinstance(each, ToolMessage)}
    for gate in gates:
        if (gate.change.entity, gate.change.operation) != (change.entity, change.operation):
            continue
        result = results.get(gate.call.id, {})
        if gate.status == "rejected" and _repeats_rejected(as_stored(change), gate.change, result):
            return "The user has just rejected this change. Do not propose it again."
        if gate.status != "approved" or change.undoes or gate.change.undoes:
            continue
        if _overrules_edits(change, gate.change, proposed.get(gate.call.id, {}), result):
            return "The user edited this change before approving it, and their values stand. Do not propose it again."
        if _adjusts_again(change, gate.change):
            return "This very change has just been made. Do not propose it again."
    return ""


def held_back(messages: Sequence[Message], call: ToolCall) -> str:
    """Why a write that no gate would stop is not to be made, if it is not. `messages` are the turn's own."""
    latest = max(at for at, each in enumerate(messages) if isinstance(each, AssistantMessage))
    results = {each.call_id: each.result for each in messages if isinstance(each, ToolMessage)}
    if any("user_note" in results.get(c.id, {}) and results[c.id].get("rejected") for c in _calls(messages[latest:])):
        return "This did not run, because the user rejected the change before it. Follow their note."
    for earlier in _calls(messages[:latest]):
        result = results[earlier.id]
        # Setting a value twice does no harm.
        adds_up = result.get("operation") == "create" or any(isinstance(v, dict) for v in call.arguments.values())
        if "change_id" in result and adds_up and _given(earlier) == _given(call):
            return "This very change has just been saved. For another one like it, the user has to ask again."
    return ""


def _given(call: ToolCall) -> tuple[str, Arguments]:
    return call.name, {name: value for name, value in call.arguments.items() if value not in (None, "")}


def _calls(messages: Sequence[Message]) -> list[ToolCall]:
    return [call for each in messages if isinstance(each, AssistantMessage) for call in each.calls]


def _adjusts_again(change: Change, applied: Change) -> bool:
    uuids = {each.uuid for each in applied.records}
    is_alike = bool(change.adjustments.items() & applied.adjustments.items())
    return is_alike and any(each.uuid in uuids for each in change.records)


def _repeats_rejected(change: Change, rejected: Change, result: Result) -> bool:
    """A note may have asked for a part of it."""
    again, before = ({each.uuid: each.after for each in side.records} for side in (change, rejected))
    return again == before if "user_note" in result else again.items() <= before.items()


def _overrules_edits(change: Change, applied: Change, proposed: Arguments, result: Result) -> bool:
    edits = result.get("edited_by_user", proposed)
    edited = {
        name
        for name in (*proposed, *edits)
        if (name in edits, edits.get(name)) != (name in proposed, proposed.get(name))
    }
    uuids = {each.uuid for each in applied.records}
    return any(each.uuid in uuids and not edited.isdisjoint(each.after) for each in change.records)
