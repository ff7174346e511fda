"""Requests to take a change back or to redo it, and which of the conversation's changes they mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from agent.lexicon import roles
from agent.lexicon.tokens import plain_words, stem
from agent.messages import Arguments, AssistantMessage, Choice, Message, ToolCall, ToolMessage, request_in
from agent.planner.completing import write_tool
from agent.planner.pointing import target_of
from agent.planner.replies import Outcome, Reply
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.tools.undo import UNDO
from records.errors import quoted
from records.journal import Standing
from records.query import Query
from records.schema import Entity, Record
from records.view import View

_LEADING = ("regret", "correcting", "comma", "filler", "opening", "leave_to")
_IDLE = ("article", "filler", "comma", "possessive", "undo_detail", "undo", "redo", "restore", "regret", "correcting")


@dataclass(frozen=True)
class Reversal:
    """`rest` are the positions of the words that say which change. `operation` is what that change did, if told."""

    way: Literal["undo", "redo"]
    rest: frozenset[int] = frozenset()
    operation: str = ""


@dataclass(frozen=True)
class _Change:
    """As words may describe it, made or only proposed."""

    entity: Entity
    operation: str
    arguments: Arguments
    records: Sequence[Record]
    request: str


@dataclass(frozen=True)
class _Made(_Change):
    total: int
    summary: str
    standing: Standing


class _Fit(IntEnum):
    """How surely words name a change."""

    NONE = 0
    WORDS = 1
    PART_OF_KEY = 2
    KEY = 3


def reversal(sentence: Sentence) -> Reversal | None:
    """None unless the message opens, after any regrets, with a word for undoing; or is nothing but regret."""
    starts, spans = set(sentence.beginnings), sorted(sentence.spans, key=lambda span: (span.start, -span.end))
    for span in spans:
        if span.start in starts and span.category in _LEADING:
            starts.add(span.end)
    opening = {span.category for span in spans if span.start in starts}
    rest = sentence.uncovered(span for span in spans if span.category in (*_IDLE, "OPERATION"))
    rest -= set(range(max(starts)))
    # "Bring the ticket back": the verb's two words stand apart.
    is_parted = any(span.category == "back" and span.end in sentence.endings for span in spans)
    if is_parted and not opening.isdisjoint(("bring", "take")):
        opening.add("restore" if "bring" in opening else "undo")
        rest &= sentence.uncovered(span for span in spans if span.category in ("back", "bring", "take"))
    if opening.isdisjoint(("undo", "redo", "restore")):
        return Reversal("undo") if "regret" in opening and max(starts) == len(sentence.tokens) else None
    told = {span.value for span in spans if span.category == "OPERATION"}
    if "redo" in opening:
        return Reversal("redo", frozenset(rest), told.pop() if len(told) == 1 else "")
    return Reversal("undo", frozenset(rest), "delete" if "restore" in opening else told.pop() if len(told) == 1 else "")


def reverse(sentence: Sentence, asked: Reversal, messages: Sequence[Message]) -> Outcome:
    if asked == Reversal("undo"):
        return ToolCall(UNDO, {})
    made = _changes(sentence.view, messages)
    named = _best(sentence, asked, made)
    open_ = [each for each in made if each.standing.is_undone == (asked.way == "redo")]
    if asked.way == "redo":
        open_.sort(key=lambda each: -_undone_at(messages, each))
    fitting = [each for each in open_ if each in named]
    if named and not fitting and asked.way == "undo":
        return Reply('That change has been undone already. Say "redo" to make it again.')
    if not open_:
        return Reply(f"There is nothing to {asked.way} among this conversation's recent changes.")
    if not fitting:
        text = f"I can't tell which recent change {quoted(sentence.text)} means. Is it one of these?"
        return Reply(text, _choices(asked, open_))
    best = fitting[0]
    # Changes to one record can only be taken in turn, so there is no choice among those.
    uuids = {record["uuid"] for record in best.records}
    rivals = [each for each in fitting[1:] if uuids.isdisjoint(record["uuid"] for record in each.records)]
    if rivals and asked.rest and not sentence.has("latest_change"):
        return Reply("Which change do you mean?", _choices(asked, [best, *rivals]))
    if best.total > 1 and any(_naming(sentence, at, best) for at in asked.rest):
        whole = best.entity.counted(best.total)
        text = f"That was part of a change to {whole}, which can only be {asked.way}ne as a whole. Do you want that?"
        return Reply(text, _choices(asked, fitting))
    return _choices(asked, [best])[0].call


def means_card(sentence: Sentence, asked: Reversal, card: ToolCall, messages: Sequence[Message]) -> bool:
    """Whether the undo is of the change that was still waiting, which is the latest and so wins a tie."""
    view, tool = sentence.view, write_tool(sentence.view, card)
    if asked == Reversal("undo") or tool is None:
        return asked == Reversal("undo")
    is_one = "uuid" in card.arguments and "read" in tool.entity.operations
    records = view.items(Query(tool.entity.name, target_of(tool.entity, card))) if is_one else []
    waiting = _Change(tool.entity, tool.operation, card.arguments, records, request_in(messages[:-1]))
    return waiting in _best(sentence, asked, [waiting, *_changes(view, messages)])


def _choices(asked: Reversal, changes: Sequence[_Made]) -> tuple[Choice, ...]:
    return tuple(
        Choice(
            f"{asked.way.capitalize()}: {each.summary}",
            ToolCall(UNDO, {"change_id": each.standing.chain[-1]}),
        )
        for each in changes[:MOST_CHOICES]
    )


def _changes(view: View, messages: Sequence[Message]) -> list[_Made]:
    """The latest first, and not the undos among them."""
    calls = {call.id: call for each in messages if isinstance(each, AssistantMessage) for call in each.calls}
    written = [
        (at, each) for at, each in enumerate(messages) if isinstance(each, ToolMessage) and "change_id" in each.result
    ]
    standings = view.standings([each.result["change_id"] for _, each in written])
    return [
        _Made(
            tool.entity,
            tool.operation,
            calls[each.call_id].arguments,
            each.result["items"],
            request_in(messages[:at]),
            each.result["total"],
            each.result.get("summary", tool.operation),
            standing,
        )
        for at, each in reversed(written)
        if (tool := write_tool(view, calls[each.call_id])) and (standing := standings.get(each.result["change_id"]))
    ]


def _undone_at(messages: Sequence[Message], change: _Made) -> int:
    """An undo by button leaves no message, and came no earlier than the last that there is of the change."""
    ids = (each.result.get("change_id") if isinstance(each, ToolMessage) else None for each in messages)
    return max(at for at, each in enumerate(ids) if each in change.standing.chain)


def _best(sentence: Sentence, asked: Reversal, changes: Sequence[_Change]) -> list[_Change]:
    fits = [_fit(sentence, asked, each) for each in changes]
    return [each for each, fit in zip(changes, fits, strict=True) if fit and fit == max(fits)]


def _fit(sentence: Sentence, asked: Reversal, change: _Change) -> _Fit:
    """Each word must be of its records, of what it set, or of the request that led to it."""
    if asked.operation not in ("", change.operation):
        return _Fit.NONE
    arguments, explained = change.arguments, set[int]()
    for each in sentence.mentions:
        sense = each.sense
        is_set = sense.field in arguments and sense.value in (None, arguments[sense.field])
        if sense.entity == change.entity.name and (sense.field is None or is_set):
            explained.update(range(each.start, each.end))
    said = {stem(word) for word in plain_words(change.request) if len(word) < 30}
    namings = {at: _naming(sentence, at, change) for at in asked.rest - explained}
    for at, naming in namings.items():
        token = sentence.tokens[at]
        # A bare number names a record, and the request may have used it for anything.
        is_said = not token.word.isdigit() and all(len(w) < 30 and stem(w) in said for w in plain_words(token.text))
        is_update = change.operation == "update" and at not in sentence.uncovered(
            span for span in sentence.spans if span.category == "adjustment"
        )
        if not (is_said or is_update or naming):
            return _Fit.NONE
    return max((_Fit.WORDS, *namings.values()))


def _naming(sentence: Sentence, at: int, change: _Change) -> _Fit:
    """How well the word names one of the change's records."""
    entity, words = change.entity, set(plain_words(sentence.tokens[at].text))
    own = [each for each in sentence.mentions if each.sense.entity == entity.name]
    if not words or any(each.start <= at < each.end for each in own):
        return _Fit.NONE

    def held(names: Sequence[str]) -> list[set[str]]:
        values = (record.get(name) for record in change.records for name in names)
        return [set(plain_words(str(value))) for value in values if value is not None]

    keys, titles = held([field.name for field in roles.key_fields(entity)]), held(entity.title_fields)
    if any(words <= key for key in keys):
        return _Fit.KEY if words in keys else _Fit.PART_OF_KEY
    # "Ticket 1" is the one with that number, even if it was never changed, and no ticket about 1 kg.
    numbering = {span.start for span in sentence.general if span.category == "number" and span.end == at}
    is_key = keys and sentence.tokens[at].word.isdigit() and any(each.end in (at, *numbering) for each in own)
    return _Fit.WORDS if not is_key and any(words <= title for title in titles) else _Fit.NONE
