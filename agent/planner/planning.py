"""A message's three outcomes: a call, a few readings to pick from, or what was not understood."""

import unicodedata
from dataclasses import dataclass, replace

from agent.messages import Choice, ToolCall
from agent.planner import diagnosis
from agent.planner.calls import question
from agent.planner.chart import TooInvolvedError
from agent.planner.earlier import NO_RESULT, Earlier, is_continuation, points_back
from agent.planner.lattice import Sentence
from agent.planner.proposals import namesake, proposals
from agent.planner.readings import Attempt, Search, ranked
from agent.planner.revisions import on_lines, rows_of
from agent.planner.scoring import MOST_CHOICES
from records.errors import RefusedError, quoted
from records.query import Filter, Query
from records.schema import Entity
from records.view import View

MOST_TOKENS = 60

_TOO_LONG = (
    f"That is more than I can read at once. Ask for one thing, in at most {MOST_TOKENS} words; "
    "a long value counts as one if it is in quotes."
)


@dataclass(frozen=True)
class Reply:
    text: str
    choices: tuple[Choice, ...] = ()


def read(view: View, text: str) -> Sentence:
    return Sentence(unicodedata.normalize("NFC", text), view)


def plan(sentence: Sentence, earlier: Earlier | str = NO_RESULT) -> ToolCall | Reply:
    """`earlier` is the latest result, or why there is none to go on from."""
    if len(sentence.tokens) > MOST_TOKENS:
        return Reply(_TOO_LONG)
    try:
        if isinstance(earlier, Earlier):
            return _in_conversation(sentence, earlier)
        search = Search(sentence)
        if not search.readings and points_back(sentence):
            return Reply(earlier)
        return _alone(sentence, search)
    except TooInvolvedError:
        return Reply("That can be read in too many ways. Ask for one thing at a time, and put long values in quotes.")
    except RefusedError as error:
        return Reply(str(error))


def narrowing(sentence: Sentence, entity: Entity) -> Filter | None:
    """The filter that a note on a proposed change stands for, if it has one sure reading."""
    if len(sentence.tokens) > MOST_TOKENS:
        return None
    try:
        contenders = Search(sentence, "NARROWING", [Attempt(sentence, entity)]).contenders
    except (TooInvolvedError, RefusedError):
        return None
    return contenders[0].meaning if len(contenders) == 1 and contenders[0].is_sure else None


def _in_conversation(sentence: Sentence, earlier: Earlier) -> ToolCall | Reply:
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
        return _those_or_all(view, alone, earlier) or _decide(view, alone)
    step = Search(sentence, "STEP", [attempt])
    if not step.is_sure and (
        lines := [Attempt(sentence, view.entity(q.entity), q) for q in on_lines(view, earlier.query)]
    ):
        again = Search(sentence, "STEP", lines)
        step = again if again.is_sure else step
    if not step.is_sure:
        alone = alone or Search(sentence)
    if step.readings and not (alone and alone.is_sure):
        return _decide(view, step, earlier)
    assert alone is not None
    if not alone.readings and (is_cued or points_back(sentence)):
        return Reply(diagnosis.of_follow_up(sentence, attempt))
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


def _alone(sentence: Sentence, search: Search) -> ToolCall | Reply:
    return _decide(sentence.view, search) if search.readings else _ask_back(sentence, search)


def _decide(view: View, search: Search, earlier: Earlier | None = None) -> ToolCall | Reply:
    choices, is_all = _choices(view, search, earlier)
    best = search.readings[0]
    existing = namesake(view, best) if best.creates else None
    if len(choices) == 1 and is_all and best.is_sure and not existing:
        return choices[0].call
    asking = "Did you mean this?" if len(choices) == 1 else "Which do you mean?"
    if existing:
        asking = f"The {best.entity.noun()} {quoted(existing)} already exists. Do you want to create another?"
    elif best.creates and "free_text" in best.features:
        asking += " Put a name or value in quotes to have it taken as typed."
    if len(choices) > MOST_CHOICES:
        asking += " If it is none of these, ask again and be more specific."
    return Reply(asking, tuple(choices[:MOST_CHOICES]))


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
    again = Search(read(sentence.view, problem.corrected)) if problem.corrected else None
    if again and again.is_sure:
        return Reply(problem.suggestion, tuple(_choices(sentence.view, again)[0][:MOST_CHOICES]))
    return Reply(problem.text)
