"""A message's three outcomes: a call, a few readings to pick from, or what was not understood."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from agent.messages import Arguments, Choice
from agent.planner import diagnosis
from agent.planner.calls import question
from agent.planner.chart import TooInvolvedError
from agent.planner.completing import advance, begun
from agent.planner.deciding import by_ranker, going_on
from agent.planner.doubts import doubt_of, namesake
from agent.planner.earlier import NO_RESULT, Earlier, has_pronoun, is_change, is_continuation, points_back
from agent.planner.meanings import Edit, EitherDay, Pointer, Those
from agent.planner.proposals import check_allowed, proposals, with_likely_days
from agent.planner.readings import Attempt, Reading, Search, ranked
from agent.planner.replies import Outcome, Reply, Unfinished
from agent.planner.revisions import on_lines, rows_of
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.planner.written_dates import days_in
from records.errors import RefusedError, quoted
from records.query import Filter, Query
from records.schema import Entity
from records.view import View

MOST_TOKENS = 60

_TOO_LONG = (
    f"That is more than I can read at once. Ask for one thing, in at most {MOST_TOKENS} words; "
    "a long value counts as one if it is in quotes."
)
TOO_INVOLVED = "That can be read in too many ways. Ask for one thing at a time, and put long values in quotes."


def read(view: View, text: str) -> Sentence:
    return Sentence(unicodedata.normalize("NFC", text), view)


def plan(sentence: Sentence, earlier: Earlier | str = NO_RESULT, referents: Iterable[Those] = ()) -> Outcome:
    """`earlier` is the latest result, or why there is none to go on from. A change may point at `referents`."""
    if len(sentence.tokens) > MOST_TOKENS:
        return Reply(_TOO_LONG)
    try:
        if pointed := _pointed(sentence, referents):
            return _decide(sentence.view, pointed)
        if unknown := next((each for each in sentence.pointers if each.filter is None), None):
            return _without_record(sentence, unknown)
        if isinstance(earlier, Earlier):
            return _in_conversation(sentence, earlier)
        search = Search(sentence)
        if not search.readings and points_back(sentence):
            return (by_ranker(search) if sentence.mentions else None) or Reply(earlier)
        return _alone(sentence, search)
    except TooInvolvedError:
        return Reply(TOO_INVOLVED)
    except RefusedError as error:
        return Reply(str(error))


def contenders(sentence: Sentence, category: str, entity: Entity, those: Those | None = None) -> list[Reading]:
    """The likely readings of words that are less than a request, and about a known entity."""
    if not 0 < len(sentence.tokens) <= MOST_TOKENS:
        return []
    try:
        return Search(sentence, category, [Attempt(sentence, entity, those=those)]).contenders
    except (TooInvolvedError, RefusedError):
        return []


def narrowing(sentence: Sentence, entity: Entity) -> Filter | None:
    """The filter that a note on a proposed change stands for, if it has one sure reading."""
    found = contenders(sentence, "NARROWING", entity)
    return days_in(sentence.view, entity, found[0].meaning) if len(found) == 1 and found[0].is_sure else None


def _pointed(sentence: Sentence, referents: Iterable[Those]) -> Search | None:
    """The message as a change to records that it does not describe."""
    if not is_change(sentence):
        return None
    # After a list, "make that urgent" asks for another list.
    is_follow_up = sentence.opens_with("rather") and sentence.opens_with("what_about")
    ones = {span.start for span in sentence.general if span.category == "one"}
    is_placed = any(span.category == "ORDINAL" and span.end in ones for span in sentence.conversational)
    with suppress(RefusedError):
        for those in referents:
            if (is_follow_up and not (those.is_one or those.total == 1)) or (is_placed and not those.shown):
                continue
            attempt = Attempt(sentence, sentence.view.entity(those.entity), those=those)
            search = Search(sentence, "CHANGE", [attempt])
            if search.readings and "pointed" in search.readings[0].features:
                return search
    return None


def _without_record(sentence: Sentence, pointer: Pointer) -> Outcome:
    """No record is known for "this customer". The words may still be part of a value: "called Check this order"."""
    search = Search(sentence)
    is_object = any(span.category == "at" and span.end == pointer.start for span in sentence.general)
    if search.readings and not (is_object and "free_text" in search.readings[0].features):
        return _decide(sentence.view, search)
    noun = sentence.view.entity(pointer.entity).noun(1 if pointer.is_one else 2)
    how = "with its name or number" if pointer.is_one else "saying which, or list them first"
    return Reply(f"Which {noun} do you mean by {quoted(sentence.words(pointer.start, pointer.end))}? Ask again {how}.")


def _in_conversation(sentence: Sentence, earlier: Earlier) -> Outcome:
    """A message that stands by itself is read by itself, unless a word in it points back."""
    view, is_cued = sentence.view, is_continuation(sentence)
    if not (is_cued or sentence.has("tally") or not sentence.nouns):
        return _alone(sentence, Search(sentence))
    attempt = Attempt(sentence, view.entity(earlier.query.entity), earlier.query)
    # Some words have no other use ("by month", "as a pie chart"), which is known without looking anything up.
    best = next(iter(ranked([attempt], "STEP")), None)
    is_plain = best and best.is_final and not ("uncued" in best.features and sentence.mentions)
    alone = None if is_cued or is_plain else Search(sentence)
    if alone and alone.is_sure:
        return _those_or_all(view, alone, earlier) or _alone(sentence, alone)
    step = Search(sentence, "STEP", [attempt])
    if not step.is_sure and (
        lines := [Attempt(sentence, view.entity(q.entity), q) for q in on_lines(view, earlier.query)]
    ):
        again = Search(sentence, "STEP", lines)
        step = again if again.is_sure else step
    if not step.is_sure:
        alone = alone or Search(sentence)
        is_about_it = not alone.is_sure and (has_pronoun(sentence) or not sentence.nouns)
        if is_about_it and not step.readings and (call := going_on(sentence, earlier)):
            return call
    if step.readings and not (alone and alone.is_sure):
        return _decide(view, step, earlier)
    assert alone is not None
    if not alone.readings and (is_cued or points_back(sentence)):
        is_whole = sentence.nouns and not sentence.opens_with("only", "what_about", "also", "except", "including")
        return (by_ranker(alone) if is_whole else None) or Reply(diagnosis.of_follow_up(sentence, attempt))
    return _alone(sentence, alone)


def _those_or_all(view: View, alone: Search, earlier: Earlier) -> Reply | None:
    """After a list of some orders, "what is the total freight" may be about those."""
    meanings = (each.meaning for each in alone.contenders if isinstance(each.meaning, Query))
    asked = next((each for each in meanings if each.entity == earlier.query.entity), None)
    rows = None if earlier.query.is_summary or alone.sentence.has("all", "ever") else rows_of(earlier.query)
    if not (asked and rows and asked.metrics and (rows.filter or rows.source)):
        return None
    if asked.filter or asked.group_by or asked.source:
        return None
    queries = (replace(rows, metrics=asked.metrics), asked)
    return Reply("Which do you mean?", tuple(question(view, each, earlier) for each in queries))


def _alone(sentence: Sentence, search: Search) -> Outcome:
    return by_ranker(search) or (_decide(sentence.view, search) if search.readings else _ask_back(sentence, search))


def _decide(view: View, search: Search, earlier: Earlier | None = None) -> Outcome:
    best, asking = search.readings[0], ""
    if best.creates:
        asking, corrections = _doubt(view, search)
        if corrections:
            assignments = tuple((dict(best.meaning.assignments) | corrections).items())
            both = (replace(best, meaning=replace(best.meaning, assignments=assignments)), best)
            return Reply(asking, tuple(choice for each in both for choice in proposals(view, each))[:MOST_CHOICES])
    if isinstance(best.meaning, Edit) and not asking and _needs_no_choice(search):
        return advance(view, begun(view, best.entity, best.meaning))
    choices, is_all = _choices(view, search, earlier)
    if len(choices) == 1 and is_all and best.is_sure and not asking:
        call = choices[0].call
        return advance(view, Unfinished(call)) if best.creates else call
    if not asking:
        asking = "Did you mean this?" if len(choices) == 1 else "Which do you mean?"
        if best.creates and "free_text" in best.features:
            asking += " Put a name or value in quotes to have it taken as typed."
    if len(choices) > MOST_CHOICES:
        asking += " If it is none of these, ask again and be more specific."
    return Reply(asking, tuple(choices[:MOST_CHOICES]))


def _needs_no_choice(search: Search) -> bool:
    """Whether all that is open about the change is what `advance` asks for: a record, or a missing value."""
    best, *rivals = search.contenders
    edit = with_likely_days(best.entity, best.meaning)
    asked = ("many_names", *["doubt_no_verb"] * (not edit.assignments))
    is_sure = replace(best, features=tuple(each for each in best.features if each not in asked)).is_sure
    return is_sure and not rivals and not any(isinstance(value, EitherDay) for _, value in edit.assignments)


def _doubt(view: View, search: Search) -> tuple[str, Arguments]:
    """Why a create is to be offered and not made, if it is; and the values that may have been meant."""
    best, sentence = search.readings[0], search.sentence
    check_allowed(view, best.entity, "create")
    values = dict(best.meaning.assignments)
    if asking := namesake(view, best.entity, values):
        return asking, {}
    exact = {token.text[1:-1] for token in sentence.tokens if token.kind == "quoted"}
    typed = [name for name, value in values.items() if value not in exact]
    if best.is_sure and (doubt := doubt_of(view, best.entity, values, typed)):
        return doubt
    is_musing = values and sentence.tokens[-1].word == "?" and not sentence.opens_with("opening")
    return "Do you want this?" if is_musing else "", {}


def _choices(view: View, search: Search, earlier: Earlier | None = None) -> tuple[list[Choice], bool]:
    """The contenders' calls, and whether each contender has one. Raises the best one's refusal if none has."""
    choices: dict[str, Choice] = {}
    refusals = []
    for reading in search.contenders[: 2 * MOST_CHOICES]:
        try:
            for choice in proposals(view, reading, earlier):
                choices.setdefault(repr((choice.call.name, choice.call.arguments)), choice)
        except RefusedError as error:
            refusals.append(error)
    if not choices:
        raise refusals[0]
    return list(choices.values()), not refusals


def _ask_back(sentence: Sentence, search: Search) -> Reply:
    problem = diagnosis.diagnose(sentence, search.attempts)
    corrected = read(sentence.view, problem.corrected)
    if len(corrected.tokens) == len(sentence.tokens):
        corrected = replace(corrected, pointers=sentence.pointers)
    again = Search(corrected) if problem.corrected else None
    if again and again.is_sure:
        return Reply(problem.suggestion, tuple(_choices(sentence.view, again)[0][:MOST_CHOICES]))
    return Reply(problem.text)
