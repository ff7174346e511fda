"""Questions to start from, made from the names in a view."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from weakref import WeakKeyDictionary

from agent.lexicon import roles
from agent.lexicon.tokens import name_words
from agent.planner.readings import Attempt, ranked
from agent.planner.scoring import scorer
from agent.planner.sentence import Sentence
from agent.planner.subjects import candidates
from records.names import in_sentence
from records.policy import Shape
from records.schema import Entity, Field
from records.view import View
from records.wording import is_amount

STARTERS, MOST_EXAMPLES = 4, 9
_MOST_ENTITIES = 12

_examples: WeakKeyDictionary[Shape, dict[int, list[str]]] = WeakKeyDictionary()


def example_questions(view: View, most: int = MOST_EXAMPLES) -> list[str]:
    """Questions that the planner answers for this view, each of another kind. No record is read."""
    known = _examples.setdefault(view.shape, {})
    if most not in known:
        known[most] = list(islice(_chosen(view), most))
    return list(known[most])


def _chosen(view: View) -> Iterator[str]:
    # An entity with no name of its own usually only links two others.
    named = [entity for entity in view.readable if entity.title_fields][:_MOST_ENTITIES]
    links = [entity for entity in view.readable if not entity.title_fields][: _MOST_ENTITIES - len(named)]
    across = [partial(kind, view) for kind in (_top_referred, _never_referred, _per_referred)]
    plain = (_by_date, _last_month, _averaged, _with_blank, _newest, _counted, _exported, _listed)
    kinds: list[Callable[[Entity, str], Iterator[str]]] = [_by_state, _monthly, _ranked, _charted, *across, *plain]
    for kind in kinds:
        for entity in (*named, *links):
            asked = islice(kind(entity, _noun(view, entity)), 2)
            if question := next((each for each in asked if _is_answered(view, each)), None):
                yield question
                # The others come first for the next kind.
                named.sort(key=lambda each: each is entity)
                break


def _noun(view: View, entity: Entity, count: int = 2) -> str:
    return f"{entity.namespace} " * view.shape.has_namesake(entity) + entity.noun(count)


def _is_answered(view: View, question: str) -> bool:
    sentence = Sentence(question, view)
    readings = ranked([Attempt(sentence, entity) for entity in next(candidates(sentence), [])], "REQUEST")
    return (
        bool(readings)
        and readings[0].is_final
        and all(readings[0].score - each.score >= scorer().margin for each in readings[1:])
    )


def _referred(view: View, entity: Entity) -> Iterator[Entity]:
    """Not a line's own order, nor a record that only one can refer to: those make dull questions."""
    many = (each for each in entity.references.values() if not (each.is_parent or entity.fields[each.field].unique))
    targets = (view.entity(each.target) for each in many)
    return (target for target in targets if target is not entity and target.title_fields)


def _top_referred(view: View, entity: Entity, noun: str) -> Iterator[str]:
    for target in _referred(view, entity):
        for field in (each for each in roles.measures(entity) if is_amount(each) and roles.adds_up(entity, each)):
            label = in_sentence(field.label).removeprefix("total").strip()
            yield f"Top 5 {_noun(view, target)} by {_noun(view, entity, 1)} {label or 'total'}"
        yield f"Which {_noun(view, target, 1)} has the most {noun}?"


def _never_referred(view: View, entity: Entity, noun: str) -> Iterator[str]:
    return (f"Which {_noun(view, target)} have no {noun}?" for target in _referred(view, entity))


def _per_referred(view: View, entity: Entity, noun: str) -> Iterator[str]:
    for target in _referred(view, entity):
        for field in _groupings(target):
            yield f"Number of {noun} by {_noun(view, target, 1)} {in_sentence(field.label)}"
        yield f"Number of {noun} per {_noun(view, target, 1)}"


def _groupings(entity: Entity) -> Iterator[Field]:
    for field in roles.plain_fields(entity):
        if not field.is_list and (field.values or (field.is_text and roles.has_role(field, "place"))):
            yield field


def _last_month(entity: Entity, noun: str) -> Iterator[str]:
    if roles.main_dates(entity):
        yield f"Show {noun} from last month"


def _averaged(entity: Entity, noun: str) -> Iterator[str]:
    for field in filter(is_amount, roles.measures(entity)):
        yield f"Which {noun} have above average {in_sentence(field.label)}?"


def _exported(entity: Entity, noun: str) -> Iterator[str]:
    yield f"Export {noun} to Excel"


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
    return (f"Chart {noun} by {in_sentence(field.label)}" for field in _groupings(entity))


def _by_date(entity: Entity, noun: str) -> Iterator[str]:
    if any(roles.has_role(field, "deadline") for field in roles.dates(entity)):
        yield f"Which {noun} are overdue?"


def _newest(entity: Entity, noun: str) -> Iterator[str]:
    if roles.main_dates(entity):
        yield f"Show the 10 newest {noun}"


def _with_blank(entity: Entity, noun: str) -> Iterator[str]:
    for field in roles.plain_fields(entity):
        if (
            field.is_text
            and not field.values
            and not (field.name.endswith("id") or field.required or field.unique or field.name in entity.title_fields)
        ):
            yield f"Which {noun} have no {in_sentence(field.label)}?"


def _counted(entity: Entity, noun: str) -> Iterator[str]:
    yield f"How many {noun} are there?"


def _listed(entity: Entity, noun: str) -> Iterator[str]:
    yield f"List all {noun}"
