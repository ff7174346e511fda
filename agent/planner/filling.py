"""Reads a message as the answer to the planner's question about an unfinished change."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.messages import Arguments, Choice, ToolCall
from agent.planner.completing import advance, ask, asked_among, offer, tool_of, write_tool
from agent.planner.doubts import doubt_of, namesake
from agent.planner.earlier import asks_other_than, is_change, is_continuation
from agent.planner.filters import any_of, both, one_of
from agent.planner.grammar.changes import assigned
from agent.planner.meanings import EitherDay, Referred, Selection, Those
from agent.planner.planning import MOST_TOKENS, contenders, read
from agent.planner.readings import Attempt
from agent.planner.replies import Gap, Outcome, Reply, Unfinished, prefaced
from agent.planner.scope import Scope
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.planner.written_dates import days_in
from agent.tools.tool import WriteTool
from agent.tools.toolbox import toolbox
from records.errors import InvalidError, quoted
from records.query import Filter, Query, all_of
from records.query_spelling import filter_json
from records.schema import Entity, Field
from records.values import coerce
from records.view import View
from records.wording import label_of

_REQUESTS = ("show", "count", "which", "how_much", "when", "create", "export", "draw", "undo", "redo", "restore")
_REMARKS = (
    "hesitation", "refusal", "stating", "speaker", "is", "help",
    "FUNCTION", "TAKINGS", "not", "prohibition", "SUPERLATIVE", "BEYOND",
)  # fmt: skip
_CHATTER = ("hesitation", "help", "greeting", "gratitude", "assent")
_KINDS = {
    "integer": "a whole number",
    "decimal": "a number",
    "float": "a number",
    "date": "a day",
    "boolean": "yes or no",
}
_TIME = re.compile(r"(.+?),?(?: at)? ([0-9]{1,2})(?::([0-9]{2}) ?([ap]m)?| ?([ap]m))", re.IGNORECASE)


def answered(sentence: Sentence, unfinished: Unfinished, afresh: Callable[[], Outcome]) -> Outcome:
    """`afresh` reads the message as a request of its own."""
    view = sentence.view
    tool, gap = tool_of(view, unfinished), unfinished.gaps[0]
    if any(map(sentence.is_only, _CHATTER)):
        return prefaced('Say "cancel" to leave it.', ask(view, unfinished, is_sure=False))
    among, field = asked_among(view, tool, gap), tool.entity.fields.get(gap.field)
    if field and field.is_text and not (among or field.values):
        return _text(sentence, unfinished, field, afresh)
    if among:
        outcome = None if _is_own_request(sentence, tool, afresh) else _record(sentence, unfinished, *among)
    else:
        options = _with_details(sentence, tool.entity, field)
        outcome = _taken(sentence, unfinished, options) if options else None
    if outcome:
        return outcome
    other = afresh()
    if isinstance(other, ToolCall) or other.unfinished or (other.choices and _opens_as_request(sentence)):
        return _left(view, unfinished, other)
    if _opens_as_request(sentence):
        problem = other.text
    elif among and sentence.text.strip().isdigit():
        problem = f"No {among[0].noun()} or choice has that number."
    elif among:
        problem = f"I find no {among[0].noun()} for {quoted(sentence.text)}."
    else:
        kind = field and ("one of its values" if field.values else _KINDS.get(field.type))
        problem = f"{quoted(sentence.text)} is not {kind}." if kind else f"I can't use {quoted(sentence.text)}."
    return prefaced(problem, ask(view, unfinished, is_sure=False))


def _left(view: View, unfinished: Unfinished, other: Outcome) -> Outcome:
    tool = tool_of(view, unfinished)
    return prefaced(f"No {tool.entity.noun()} was {tool.operation}d.", other)


def _opens_as_request(sentence: Sentence) -> bool:
    return is_change(sentence) or sentence.opens_with(*_REQUESTS)


def _is_own_request(sentence: Sentence, tool: WriteTool, afresh: Callable[[], Outcome]) -> bool:
    """ "Update Acme" may say which record to update, but "delete Acme" and "update Acme city Bern" do not."""
    if asks_other_than(sentence, tool.operation) and (is_change(sentence) or sentence.has("only")):
        return True
    return sentence.opens_with("do") and is_change(sentence) and isinstance(afresh(), ToolCall)


def _record(sentence: Sentence, unfinished: Unfinished, entity: Entity, among: Filter | None) -> Outcome | None:
    view, gap = sentence.view, unfinished.gaps[0]
    readings = contenders(sentence, "WHICH", entity, Those(entity.name, among))
    if not readings:
        return None
    selections: list[Selection] = [each.meaning for each in readings]
    said = any_of(*(_filter_of(view, entity, each) for each in selections))
    is_named = all(each.named for each in selections)
    # A name that is not among those offered is a correction.
    for filter_ in (both(among, said), *[said] * is_named):
        if filter_ and view.distinct(entity.name, "uuid", filter_, 1):
            if not gap.field and among and all(each.every for each in selections):
                return advance(view, unfinished.filled({"filters": filter_json(filter_)}))
            is_sure = all(each.is_sure for each in readings) and (is_named or not gap.field)
            gaps = (Gap(gap.field, filter_json(filter_)), *unfinished.gaps[1:])
            return ask(view, replace(unfinished, gaps=gaps), is_sure=is_sure)
    problem = f"No {entity.noun()}{' of those' * bool(among)} matches {quoted(sentence.text)}."
    return prefaced(problem, ask(view, unfinished, is_sure=False))


def _filter_of(view: View, entity: Entity, selection: Selection) -> Filter:
    filter_ = days_in(view, entity, all_of(*selection.filters) or Those.EVERY)
    if not (selection.sort and selection.limit):
        return filter_
    first = view.items(Query(entity.name, filter_, ("uuid",), selection.sort, min(selection.limit, MOST_CHOICES)))
    return one_of("uuid", [each["uuid"] for each in first])


def _values(sentence: Sentence, entity: Entity, field: Field) -> list[Any]:
    """What the whole message may be as a value of the field."""
    view, text = sentence.view, _unquoted(sentence)
    if field.is_text and not field.values:
        return [text]
    if field.type == "datetime" and (match := _TIME.fullmatch(text)):
        half = (match[4] or match[5] or "").lower()
        hour = int(match[2]) % 12 + 12 * (half == "pm") if half and int(match[2]) <= 12 else int(match[2])
        return [f"{day[:10]}T{hour:02}:{match[3] or '00'}" for day in _values(read(view, match[1]), entity, field)]
    scope, values = Scope(view, entity), list[Any]()
    if len(sentence.tokens) <= MOST_TOKENS:
        for edge in Attempt(sentence, entity, those=Those(entity.name, None)).whole("ANSWER"):
            for _, value in assigned(scope, scope.own(field), edge.value) or ():
                values += value.days if isinstance(value, EitherDay) else [value] * (value is not None)
    if values:
        return list(dict.fromkeys(values))
    try:
        typed = [each.strip() for each in text.split(",")] if field.is_list else text
        return [value] if field.type != "json" and (value := coerce(field, typed, view.now)) is not None else []
    except InvalidError:
        return []


def _unquoted(sentence: Sentence) -> str:
    return sentence.tokens[0].text[1:-1] if _is_quoted(sentence) else sentence.text.strip()


def _is_quoted(sentence: Sentence) -> bool:
    return [token.kind for token in sentence.tokens] == ["quoted"]


def _details(sentence: Sentence, entity: Entity) -> list[Arguments]:
    """The message as fields and their values: "priority high, due Friday"."""
    readings = [each for each in contenders(sentence, "DETAILS", entity) if each.is_sure]
    found = [dict(each.meaning) for each in readings]
    return [each for each in found if not any(isinstance(value, Referred | EitherDay) for value in each.values())]


def _with_details(sentence: Sentence, entity: Entity, field: Field | None) -> list[Arguments]:
    """A value alone, details alone, or a value and then details."""
    if field and (values := _values(sentence, entity, field)):
        return [{field.name: each} for each in values]
    return _details(sentence, entity) or (_split(sentence, entity, field)[1] if field else [])


def _split(sentence: Sentence, entity: Entity, field: Field) -> tuple[bool, list[Arguments]]:
    """A value and then details; and whether a comma and a field's name leave no doubt where the value ends."""
    view, tokens = sentence.view, sentence.tokens
    for token in tokens[1:-1] if len(tokens) <= MOST_TOKENS else ():
        is_joint = english().is_a(token.word, "comma", "and", "with")
        if not (is_joint or token.word in ("for", "at")):
            continue
        rest = sentence.text[token.end if is_joint else token.start :]
        head, tail = read(view, sentence.text[: token.start]), read(view, rest)
        if details := [each for each in _details(tail, entity) if field.name not in each]:
            named = {each.sense.field for each in tail.mentions if each.sense.value is None}
            options = [{field.name: value} | each for value in _values(head, entity, field) for each in details]
            return token.word == "," and named.issuperset(details[0]), options
    return False, []


def _taken(sentence: Sentence, unfinished: Unfinished, options: list[Arguments]) -> Outcome:
    view, entity = sentence.view, tool_of(sentence.view, unfinished).entity
    if len(options) != 1:
        return _offered(view, unfinished, "Which do you mean?", options)
    [given] = options
    values, names = unfinished.call.arguments | given, {field.name for field in roles.name_fields(entity)}
    if not names.isdisjoint(given) and names <= values.keys() and (asking := namesake(view, entity, values)):
        return _offered(view, unfinished, asking, options)
    if not _is_quoted(sentence) and (doubt := doubt_of(view, entity, values, given)):
        return _offered(view, unfinished, doubt[0], [given | doubt[1]] * bool(doubt[1]) + options)
    return advance(view, unfinished.filled(given))


def _offered(view: View, unfinished: Unfinished, text: str, options: list[Arguments]) -> Reply:
    return Reply(text, tuple(offer(view, unfinished, each) for each in options[:MOST_CHOICES]), unfinished)


def _text(sentence: Sentence, unfinished: Unfinished, field: Field, afresh: Callable[[], Outcome]) -> Outcome:
    """Any words would fit, so they are taken only where nothing suggests that they are something else."""
    view, entity = sentence.view, tool_of(sentence.view, unfinished).entity
    stated = _after_lead_in(sentence, entity, field)
    value = stated or sentence
    is_parted, splits = (False, []) if _is_quoted(value) else _split(value, entity, field)
    options = splits if is_parted and splits else [{field.name: _unquoted(value)}, *splits]
    if _is_quoted(value) or (stated and not _may_be_remark(stated)):
        return _taken(value, unfinished, options)
    other = afresh()
    call = other if isinstance(other, ToolCall) else None
    tool = toolbox(view.shape).get(call.name) if call else None
    is_request = _opens_as_request(sentence) or is_continuation(sentence) or isinstance(tool, WriteTool)
    if call and is_request and not (tool and tool.operation == "create"):
        return _left(view, unfinished, call)
    is_name = field in roles.name_fields(entity) and field not in roles.key_fields(entity)
    is_known = bool(sentence.mentions) or any(span.category in english().analytic for span in sentence.general)
    if isinstance(other, Reply):
        # Many words are a slip away from some request, so its choices count only with more to go on.
        is_read = any(is_known or write_tool(view, each.call) for each in other.choices)
    else:
        # A stored name reads as a request for its record, but is also just what many a field holds.
        is_read = is_known or (is_name and not (tool and tool.entity.name == entity.name))
    details = [each for each in _details(sentence, entity) if each not in options]
    if not (is_request or is_read or details or _may_be_remark(sentence) or (is_name and value.text.strip().isdigit())):
        return _taken(value, unfinished, options)
    shorter = (value.after("stating"), _without_courtesy(value))
    options += [{field.name: _unquoted(each)} for each in shorter if each] + details
    asking = (
        f"Is {quoted(value.text.strip())} the new {entity.noun()}'s {label_of(entity, field)}? "
        'If not, give another, or say "cancel" and ask again.'
    )
    reply = _offered(view, unfinished, asking, options)
    if call and not isinstance(tool, WriteTool):
        return replace(reply, choices=(*reply.choices, Choice("Create nothing, and answer it as a question", call)))
    return reply


def _without_courtesy(sentence: Sentence) -> Sentence | None:
    words = (span for span in sentence.general if span.category == "courtesy" and span.end in sentence.endings)
    start = min((span.start for span in words if sentence.tokens[span.start].kind == "word"), default=0)
    return read(sentence.view, sentence.words(0, start).rstrip(",")) if start else None


def _after_lead_in(sentence: Sentence, entity: Entity, field: Field) -> Sentence | None:
    """What follows "call it" or "the subject is"."""
    starts = {0, *(span.end for span in sentence.general if not span.start and span.category in ("article", "their"))}
    for each in sentence.mentions:
        is_field = (each.sense.entity, each.sense.field) == (entity.name, field.name) and each.start in starts
        if is_field and each.end + 1 < len(sentence.tokens) and sentence.tokens[each.end].word in ("is", ":", "="):
            return read(sentence.view, sentence.text[sentence.tokens[each.end].end :])
    return sentence.after("naming")


def _is_errand(sentence: Sentence) -> bool:
    """ "Email Bob the report" and "remind me later", but not "Email not working" or "Print is a mess"."""
    objects = {span.start for span in sentence.conversational if span.category == "errand_object"}
    objects |= {at for at, token in enumerate(sentence.tokens) if token.kind == "address"}
    verbs = (span for span in sentence.conversational if span.category == "errand" and not span.start)
    for verb in verbs:
        at = verb.end
        while at < len(sentence.tokens) and at not in objects and sentence.tokens[at].text.istitle():
            at += 1
        # One word may be a name typed without its capital, and "about" may follow a name.
        if at == verb.end < len(sentence.tokens) and sentence.tokens[at].word not in english().vocabulary:
            at += at not in objects
        is_addressed = verb.end < at < len(sentence.tokens) and sentence.tokens[at].word == "about"
        if at in objects or is_addressed:
            return True
    return False


def _may_be_remark(sentence: Sentence) -> bool:
    """It speaks to someone, asks something, or speaks of records as a request does."""
    tokens = sentence.tokens
    if not tokens or tokens[-1].word == "?" or len(sentence.beginnings) > 1:
        return True
    if sentence.opens_with(*_REMARKS) or _without_courtesy(sentence) or sentence.pointers or _is_errand(sentence):
        return True
    commas = {span.end for span in sentence.general if span.category == "comma"}
    for span in sentence.spans:
        is_aside = span.start in commas or span.end - span.start > 1
        if span.category in ("refusal", "hesitation") and is_aside and span.end in sentence.endings:
            return True
    # "The stock of …" asks about a record, even one that is not there.
    fields = (each for each in sentence.mentions if each.sense.field and each.start <= (tokens[0].word == "the"))
    if any(each.end < len(tokens) and tokens[each.end].word == "of" for each in fields):
        return True
    numbered = any(at + 1 < len(tokens) and tokens[at + 1].kind in ("number", "code") for at in sentence.nouns)
    return numbered or any(tokens[at].key != tokens[at].word for at in sentence.nouns)
