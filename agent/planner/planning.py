"""A message's three outcomes: a call, a few readings to pick from, or what was not understood."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from agent.messages import Arguments, Choice, ToolCall
from agent.planner import diagnosis
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import TooInvolvedError
from agent.planner.completing import advance, begun
from agent.planner.deciding import Verdict, by_ranker, outcome_of
from agent.planner.doubts import doubt_of, namesake
from agent.planner.earlier import (
    NO_RESULT,
    Earlier,
    has_pronoun,
    is_adrift,
    is_change,
    is_continuation,
    loose_end,
    points_back,
)
from agent.planner.fragments import figure_or_condition, of_those, unsaid
from agent.planner.meanings import Edit, EitherDay, Pointer, Those
from agent.planner.proposals import check_allowed, proposals, with_likely_days
from agent.planner.readings import Attempt, Reading, Search, ranked
from agent.planner.replies import Outcome, Reply, Unfinished
from agent.planner.restating import others
from agent.planner.resuming import is_fitting, is_resumable, resumed
from agent.planner.retracting import retracted
from agent.planner.revisions import on_lines
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.planner.weighing import SHORT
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
            corrected = outcome_of(sentence.view, retracted(sentence, earlier.query))
            return corrected or _in_conversation(_without_aside(sentence), earlier)
        if is_adrift(sentence):
            return Reply(earlier)
        search = Search(sentence)
        if not search.readings and points_back(sentence):
            if outcome := by_ranker(search) if sentence.mentions else None:
                return outcome
            # A whole question may have a "that" of its own, and fail for a word that is not known.
            if len(sentence.tokens) <= SHORT or earlier != NO_RESULT or not Leaves(sentence).unknown:
                return Reply(earlier)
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


def _without_aside(sentence: Sentence) -> Sentence:
    """Only a comparison comes before the "this time" that is a date."""
    timed = {each.end for each in sentence.general if each.category in ("at", "SEQUENCE", "COMPARISON")}
    for span in sentence.conversational:
        if span.category == "aside" and span.end in sentence.endings and span.start not in {0, *timed}:
            return replace(sentence, text=sentence.words(0, span.start))
    return sentence


def _in_conversation(sentence: Sentence, earlier: Earlier) -> Outcome:
    """A message that stands by itself is read by itself, unless a word in it points back or its subject is left out."""
    view, is_cued = sentence.view, is_continuation(sentence) or is_resumable(sentence, earlier)
    # "All customers", after the orders of one.
    is_lifting = any(s.category == "whichever" and s.end in sentence.nouns for s in sentence.conversational)
    is_lifting &= sentence.opens_with("whichever", "at")
    # "Open orders only".
    is_cued |= any(s.category == "only" and s.end in sentence.endings for s in sentence.general) and not others(
        sentence, view.entity(earlier.query.entity)
    )
    # "Add the customer" is a column, where a new record would be "a customer".
    is_cued |= [token.word for token in sentence.tokens[:2]] in (["add", "the"], ["add", "their"]) and len(
        sentence.tokens
    ) < 5
    if sentence.nouns and not (is_cued or is_lifting or sentence.has("tally", "restriction")):
        return _alone(sentence, Search(sentence))
    attempt = Attempt(sentence, view.entity(earlier.query.entity), earlier.query)
    # Some words have no other use ("by month", "as a pie chart"), which is known without looking anything up.
    best = next(iter(ranked([attempt], "SEQUEL")), None)
    is_plain = best and best.is_final and not ("uncued" in best.features and sentence.mentions)
    alone = None if is_cued or (is_plain and not is_lifting) else Search(sentence)
    if not (alone and alone.is_sure):
        return _as_follow_up(_step(attempt, earlier), earlier, alone, is_cued=is_cued)
    if best and is_plain:
        return Reply("Which do you mean?", (*proposals(view, best, earlier), *_choices(view, alone)[0])[:MOST_CHOICES])
    return outcome_of(view, of_those(alone, earlier)) or _alone(sentence, alone)


def _step(attempt: Attempt, earlier: Earlier) -> Search:
    sentence, view = attempt.sentence, attempt.sentence.view
    step = Search(sentence, "SEQUEL", [attempt])
    lines = [] if step.is_sure else on_lines(view, earlier.query)
    again = lines and Search(sentence, "SEQUEL", [Attempt(sentence, view.entity(each.entity), each) for each in lines])
    return again if again and again.is_sure else step


def _as_follow_up(step: Search, earlier: Earlier, alone: Search | None, *, is_cued: bool) -> Outcome:
    """By the grammar of follow-ups; else as the whole question that it stands for; else by itself after all."""
    sentence, view = step.sentence, step.sentence.view
    is_firm = step.is_sure and is_fitting(sentence, step.readings[0], earlier)
    if is_firm and (either := figure_or_condition(step, earlier)) and (outcome := outcome_of(view, either)):
        return outcome
    verdict = None if is_firm and len(step.contenders) == 1 else resumed(sentence, earlier)
    if verdict and verdict.is_sure and (outcome := outcome_of(view, verdict)):
        return outcome
    if is_firm:
        return _decide(view, step, earlier)
    alone = alone or Search(sentence)
    if alone.is_sure and verdict and isinstance(own := alone.readings[0].meaning, Query):
        verdict = Verdict((*verdict.queries[:2], own), is_sure=False)
    elif not alone.is_sure and (step.is_sure or not step.readings):
        verdict = unsaid(alone, earlier) or verdict
    elif alone.is_sure:
        verdict = of_those(alone, earlier)
    if outcome := outcome_of(view, verdict):
        return outcome
    if step.readings and not alone.is_sure:
        is_fresh = step.is_sure and sentence.has("overall") and sentence.nouns
        return (by_ranker(alone) if is_fresh else None) or _offered(view, step, earlier)
    is_narrowing = sentence.opens_with("only", "except", "discard")
    is_narrowing_others = is_narrowing and others(sentence, view.entity(earlier.query.entity))
    if (alone.is_sure and is_narrowing_others) or (alone.readings and loose_end(sentence)):
        # Read by itself, it would drop the result that it goes on from.
        return _offered(view, alone, None)
    is_whole = sentence.nouns and not (is_narrowing or has_pronoun(sentence) or is_resumable(sentence, earlier))
    is_whole = is_whole and (sentence.has("count") or not sentence.opens_with("what_about", "also", "including"))
    if is_whole or alone.readings or not (is_cued or points_back(sentence)):
        return _alone(sentence, alone)
    return Reply(diagnosis.of_follow_up(sentence, step.attempts[0]))


def _offered(view: View, search: Search, earlier: Earlier | None) -> Outcome:
    outcome = _decide(view, search, earlier)
    is_call = isinstance(outcome, ToolCall)
    return Reply("Did you mean this?", tuple(_choices(view, search, earlier)[0])) if is_call else outcome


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
