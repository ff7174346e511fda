"""Questions to start from, made from the names in a view."""

from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

from agent.lexicon import roles
from agent.lexicon.tokens import name_words
from agent.planner.lattice import Sentence
from agent.planner.readings import Attempt
from agent.planner.scoring import scorer
from records.names import in_sentence
from records.policy import Shape
from records.schema import Entity
from records.view import View
from records.wording import is_amount

MOST_EXAMPLES = 4

_examples: WeakKeyDictionary[Shape, list[str]] = WeakKeyDictionary()


def example_questions(view: View) -> list[str]:
    """Up to four questions that the planner answers for this view, each of another kind. No record is read."""
    if view.shape not in _examples:
        _examples[view.shape] = _chosen(view)
    return list(_examples[view.shape])


def _chosen(view: View) -> list[str]:
    # An entity with no name of its own usually only links two others.
    entities = sorted(view.readable, key=lambda entity: not entity.title_fields)[:12]
    questions: list[str] = []
    for kind in (_by_state, _monthly, _ranked, _charted, _by_date, _newest, _with_blank, _counted, _listed):
        for entity in entities:
            asked = (question for question in islice(kind(entity, _noun(view, entity)), 2))
            if question := next((each for each in asked if _is_answered(view, entity, each)), None):
                questions.append(question)
                entities.remove(entity)
                entities.append(entity)
                break
        if len(questions) == MOST_EXAMPLES:
            break
    return questions


def _noun(view: View, entity: Entity) -> str:
    return f"{entity.namespace} " * view.shape.has_namesake(entity) + entity.noun(2)


def _is_answered(view: View, entity: Entity, question: str) -> bool:
    scores = sorted(
        {
            edge.value: scorer().score(edge.features)
            for edge in Attempt(Sentence(question, view), entity).whole("REQUEST")
        }.values(),
        reverse=True,
    )
    return bool(scores) and scores[0] > scorer().abstain and all(scores[0] - s >= scorer().margin for s in scores[1:])


def _by_state(entity: Entity, noun: str) -> Iterator[str]:
    for field in roles.plain_fields(entity):
        if field.values and roles.has_role(field, "status"):
            yield f"How many {' '.join(name_words(str(field.default or field.values[0])))} {noun} are there?"


def _ranked(entity: Entity, noun: str) -> Iterator[str]:
    measures = [field for field in roles.measures(entity) if field.type != "integer"]
    for field in roles.on_scale(measures, "amount") or measures:
        yield f"Top 5 {noun} by {in_sentence(field.label)}"


def _monthly(entity: Entity, noun: str) -> Iterator[str]:
    if roles.main_dates(entity):
        for field in filter(is_amount, roles.measures(entity)):
            label = in_sentence(field.label)
            yield f"Total {label.removeprefix('total').strip()} of {noun} by month".replace("  ", " ")


def _charted(entity: Entity, noun: str) -> Iterator[str]:
    for field in roles.plain_fields(entity):
        if not field.is_list and (field.values or (field.is_text and roles.has_role(field, "place"))):
            yield f"Chart {noun} by {in_sentence(field.label)}"


def _by_date(entity: Entity, noun: str) -> Iterator[str]:
    if any(roles.has_role(field, "deadline") for field in roles.dates(entity)):
        yield f"Which {noun} are overdue?"


def _newest(entity: Entity, noun: str) -> Iterator[str]:
    if roles.main_dates(entity):
        yield f"Show the 10 newest {noun}"


def _with_blank(entity: Entity, noun: str) -> Iterator[str]:
    for field in roles.plain_fields(entity):
        if field.is_text and not (
            field.name.endswith("id") or field.required or field.unique or field.name in entity.title_fields
        ):
            yield f"Which {noun} have no {in_sentence(field.label)}?"


def _counted(entity: Entity, noun: str) -> Iterator[str]:
    yield f"How many {noun} are there?"


def _listed(entity: Entity, noun: str) -> Iterator[str]:
    yield f"List all {noun}"
