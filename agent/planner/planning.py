"""A message's three outcomes: a call, a few readings to pick from, or what was not understood."""

import unicodedata
from dataclasses import dataclass

from agent.messages import Choice, ToolCall
from agent.planner import diagnosis
from agent.planner.chart import TooInvolvedError
from agent.planner.lattice import Sentence
from agent.planner.proposals import namesake, proposals
from agent.planner.readings import Search
from agent.planner.scoring import MOST_CHOICES
from records.errors import RefusedError, quoted
from records.query import Filter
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


def plan(sentence: Sentence) -> ToolCall | Reply:
    if len(sentence.tokens) > MOST_TOKENS:
        return Reply(_TOO_LONG)
    try:
        search = Search(sentence)
        return _decide(sentence.view, search) if search.readings else _ask_back(sentence, search)
    except TooInvolvedError:
        return Reply("That can be read in too many ways. Ask for one thing at a time, and put long values in quotes.")
    except RefusedError as error:
        return Reply(str(error))


def narrowing(sentence: Sentence, entity: Entity) -> Filter | None:
    """The filter that a note on a proposed change stands for, if it has one sure reading."""
    if len(sentence.tokens) > MOST_TOKENS:
        return None
    try:
        contenders = Search(sentence, "NARROWING", entity).contenders
    except (TooInvolvedError, RefusedError):
        return None
    return contenders[0].meaning if len(contenders) == 1 and contenders[0].is_sure else None


def _decide(view: View, search: Search) -> ToolCall | Reply:
    choices, is_all = _choices(view, search)
    best = search.readings[0]
    existing = namesake(view, best) if best.creates else None
    if len(choices) == 1 and is_all and best.is_sure and not existing:
        return choices[0].call
    question = "Did you mean this?" if len(choices) == 1 else "Which do you mean?"
    if existing:
        question = f"The {best.entity.noun()} {quoted(existing)} already exists. Do you want to create another?"
    elif best.creates and "free_text" in best.features:
        question += " Put a name or value in quotes to have it taken as typed."
    if len(choices) > MOST_CHOICES:
        question += " If it is none of these, ask again and be more specific."
    return Reply(question, tuple(choices[:MOST_CHOICES]))


def _choices(view: View, search: Search) -> tuple[list[Choice], bool]:
    """The contenders' calls, and whether each contender has one. Raises the best one's refusal if none has."""
    choices: dict[str, Choice] = {}
    refusals = []
    for reading in search.contenders[: 2 * MOST_CHOICES]:
        try:
            for choice in proposals(view, reading):
                choices.setdefault(repr((choice.call.name, choice.call.arguments)), choice)
        except RefusedError as error:
            refusals.append(error)
    if not choices:
        raise refusals[0]
    return list(choices.values()), not refusals


def _ask_back(sentence: Sentence, search: Search) -> Reply:
    problem = diagnosis.diagnose(sentence, search.attempts)
    again = Search(read(sentence.view, problem.corrected)) if problem.corrected else None
    if again and again.readings and again.readings[0].is_sure:
        return Reply(problem.suggestion, tuple(_choices(sentence.view, again)[0][:MOST_CHOICES]))
    return Reply(problem.text)
