"""What a finished query is like, whichever parser made it. The ranker learns which of these people seldom mean."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from agent.lexicon import roles
from agent.planner.chart import Features
from agent.planner.filters import members
from agent.planner.sentence import Sentence
from records.analysis.routes import route
from records.errors import RefusedError
from records.query import Condition, Filter, Group, Query, Tally, conditions_in
from records.schema import Entity, Field

# How many times beyond a field's values a number must be to be unlike them.
FAR = 4


def form_of(query: Query) -> list[str]:
    """The kind of answer, which the question's cue words speak for or against."""
    form = [["records", "totals"], ["values", "groups"]][bool(query.group_by)][bool(query.metrics)]
    functions = {str(each.expression).partition("(")[0] for each in query.metrics}
    return [form, *functions, *["top"] * bool(query.top), *["having"] * bool(query.having)]


def traits_of(sentence: Sentence, query: Query) -> Features:
    if query.source:
        return ("query:of a result",)
    entity = sentence.view.entity(query.entity)
    fixed = {each.path for each in _all_hold(query.filter) if len(members(each)) == 1}
    present = {each.path for each in _all_hold(query.filter) if each.op == "exists"}
    traits = [*_tests(sentence, query, entity, query.filter, 0)]
    traits += ["groups by what it fixes"] * (not fixed.isdisjoint(query.group_by))
    traits += ["shows only what it fixes"] * bool(query.select and fixed.issuperset(query.select))
    traits += ["figure of what it fixes"] * any(
        str(each.expression).endswith(f"({path})") for each in query.metrics for path in fixed
    )
    traits += ["has a field, shows none"] * bool(present and not (query.select or query.is_summary))
    traits += [f"{min(len(query.metrics), 3)} figures"] * bool(query.metrics)
    traits += [f"shows {min(max(each.count('.') for each in query.select), 3)} steps away"] if query.select else []
    for kind, paths in (("sorts", [each.path for each in query.sort]), ("groups", query.group_by)):
        traits += [f"{kind} by {_kind(*found)}" for path in paths if (found := _field(sentence, query, entity, path))]
    for each in query.metrics:
        function, _, inner = str(each.expression)[:-1].partition("(")
        if found := _field(sentence, query, entity, inner):
            traits.append(f"{function} of {_kind(*found)}")
    return tuple(f"query:{each}" for each in dict.fromkeys(traits))


def _all_hold(filter_: Filter | None) -> list[Condition]:
    if isinstance(filter_, Group):
        return [each for part in filter_.conditions for each in _all_hold(part)] if filter_.op == "and" else []
    return [filter_] if filter_ else []


def _tests(sentence: Sentence, query: Query, entity: Entity, filter_: Filter | None, depth: int) -> Iterator[str]:
    exact = Counter(each.path for each in _all_hold(filter_) if members(each) or each.op == "contains")
    bounds = [each for each in _all_hold(filter_) if isinstance(each.value, int | Decimal)]
    if any(count > 1 for count in exact.values()) or any(
        low.path == high.path and low.op in ("gt", "gte") and high.op in ("lt", "lte") and low.value > high.value
        for low in bounds
        for high in bounds
    ):
        yield "tests that clash"
    where = " in related rows" * bool(depth)
    for each in conditions_in(filter_):
        if each.op in ("any", "none", "all", "count"):
            inner = each.value.where if isinstance(each.value, Tally) else each.value
            yield f"{each.op} of {'some' if inner else 'any'} rows{where}"
            if target := _reached(sentence, query, entity, each.path):
                yield from _tests(sentence, query, target, inner, depth + 1)
        elif found := _field(sentence, query, entity, each.path):
            kind = _kind(*found)
            if each.op == "exists":
                yield f"{'has' if each.value else 'lacks'} {kind}{where}"
            else:
                yield f"{'bounds' if each.op in ('gt', 'gte', 'lt', 'lte', 'between') else each.op} {kind}"
                yield from _likeness(sentence, *found, each)


def _likeness(sentence: Sentence, entity: Entity, field: Field, test: Condition) -> Iterator[str]:
    """Of a number, to those that the field holds: no discount is over 3,000."""
    given = test.value if isinstance(test.value, tuple) else (test.value,)
    numbers = [float(each) for each in given if isinstance(each, int | Decimal) and not isinstance(each, bool) and each]
    if numbers and (ends := sentence.samples.of(entity).ranges.get(field.name)):
        is_far = all(each > abs(ends[1]) * FAR or each < ends[0] / FAR for each in numbers)
        yield f"a number {'unlike' if is_far else 'like'} the field's"


def _reached(sentence: Sentence, query: Query, entity: Entity, path: str) -> Entity | None:
    if link := next((each for each in query.links if each.name == path), None):
        return sentence.view.entity(link.entity)
    with suppress(RefusedError):
        return route(sentence.view.shape, entity, path, {}).entity
    return None


def _field(sentence: Sentence, query: Query, entity: Entity, path: str) -> tuple[Entity, Field] | None:
    """A reference stands for the field that holds it."""
    way, _, name = path.rpartition(".")
    owner = _reached(sentence, query, entity, way) if way and "(" not in way else entity
    if owner and (field := owner.fields.get(owner.references[name].field if name in owner.references else name)):
        return owner, field
    return None


def _kind(entity: Entity, field: Field) -> str:
    if entity.reference_in(field.name):
        return "a reference"
    if field in roles.key_fields(entity) or field.automatic:
        return "its own stamp" if field.automatic else "a key"
    if field.name in entity.title_fields:
        return "a name"
    if field.is_dated or roles.is_year(field):
        return "a time"
    if field.is_number:
        return "a measure" if field in roles.measures(entity) else "a code"
    return "a flag" if field.type == "boolean" else "a listed value" if field.values else "a text"
