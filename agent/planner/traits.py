"""What a finished query is like, whichever parser made it. The ranker learns which of these people seldom mean."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

from agent.lexicon import roles, sales
from agent.lexicon.english import english
from agent.planner.chart import Features
from agent.planner.figures import COUNT
from agent.planner.filters import members
from agent.planner.sentence import Sentence
from records.analysis.routes import route
from records.errors import RefusedError
from records.names import fold
from records.query import Condition, Filter, Group, Query, Tally, conditions_in
from records.schema import Entity, Field

# How many times beyond a field's values a number must be to be unlike them.
FAR = 4
# More rows than people ask of a group.
MANY = 200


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
    counts = {each.name for each in query.metrics if str(each.expression).startswith("count")}
    least = [
        each.value
        for each in conditions_in(query.having)
        if each.path in counts and isinstance(each.value, int | Decimal)
    ]
    traits += ["groups of a great many"] * any(each > MANY for each in least)
    traits += ["groups of at least one"] * (least == [1])
    if sentence.has("counting", "count") and any(
        each.word in english().wordy.signs["people"] for each in sentence.tokens
    ):
        is_rows = query.metrics == (COUNT,) and not query.group_by
        traits += ["counts other things as people"] * (is_rows and not sales.is_a(entity, "person"))
    if sentence.tokens[0].word == "when":
        traits += [f"when: {each}" for each in traits if each in ("eq a listed value", "has a time", "sorts by a time")]
    if sentence.who:
        shown = (_field(sentence, query, entity, each) for each in (*query.select, *query.group_by))
        is_person = any(
            roles.holds_person(field) or owner.reference_in(field.name) for owner, field in filter(None, shown)
        )
        traits.append(f"who: {'a person' if sales.is_a(entity, 'person') else 'a field' if is_person else 'neither'}")
    return tuple(f"query:{each}" for each in dict.fromkeys(traits))


def _all_hold(filter_: Filter | None) -> list[Condition]:
    if isinstance(filter_, Group):
        return [each for part in filter_.conditions for each in _all_hold(part)] if filter_.op == "and" else []
    return [filter_] if filter_ else []


def _tests(sentence: Sentence, query: Query, entity: Entity, filter_: Filter | None, depth: int) -> Iterator[str]:
    blank = {each.path for each in _all_hold(filter_) if each.op == "exists" and not each.value}
    yield from ["tests that clash"] * any(each.path in blank and each.op != "exists" for each in _all_hold(filter_))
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
            yield from ["related rows, three deep"] * (depth > 1)
            if target := _reached(sentence, query, entity, each.path):
                yield from _tests(sentence, query, target, inner, depth + 1)
        elif found := _field(sentence, query, entity, each.path):
            kind = _kind(*found)
            if each.op == "exists":
                yield f"{'has' if each.value else 'lacks'} {kind}{where}"
                yield from ["asks after what all have"] * found[1].required
            else:
                yield f"{'bounds' if each.op in ('gt', 'gte', 'lt', 'lte', 'between') else each.op} {kind}"
                yield from [f"{kind}, {min(each.path.count('.'), 3)} steps away"] * ("." in each.path)
                yield from _likeness(sentence, *found, each)
                yield from ["a day that is a value too"] * (found[1].is_dated and _names_held_day(sentence, found[0]))
                yield from ["a text that no record has"] * _is_absent(sentence, *found, each)


def _likeness(sentence: Sentence, entity: Entity, field: Field, test: Condition) -> Iterator[str]:
    """Of a number, to those that the field holds: no discount is over 3,000."""
    given = test.value if isinstance(test.value, tuple) else (test.value,)
    numbers = [float(each) for each in given if isinstance(each, int | Decimal) and not isinstance(each, bool) and each]
    if numbers and (ends := sentence.samples.of(entity).ranges.get(field.name)):
        is_far = all(each > abs(ends[1]) * FAR or each < ends[0] / FAR for each in numbers)
        yield f"a number {'unlike' if is_far else 'like'} the field's"


def _names_held_day(sentence: Sentence, entity: Entity) -> bool:
    days = [token.key for token in sentence.tokens if token.key in english().weekdays]
    return any(day in sentence.samples.of(entity).by_spelling for day in days)


def _is_absent(sentence: Sentence, entity: Entity, field: Field, test: Condition) -> bool:
    """Unless it was in quotes, and so was meant as typed."""
    if test.op not in ("eq", "ne") or not isinstance(test.value, str) or not field.is_text:
        return False
    sample, quoted = sentence.samples.of(entity), (each.text[1:-1] for each in sentence.tokens if each.kind == "quoted")
    held = sample.values.get(field.name) if sample.complete and test.value not in quoted else None
    return held is not None and all(name != field.name for name, _ in sample.by_spelling.get(fold(test.value), ()))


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
