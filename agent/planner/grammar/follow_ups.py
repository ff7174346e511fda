"""Requests that go on from the latest result. A MOVE revises a query, and a STEP is the earlier one after its moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from agent.lexicon import roles
from agent.planner import revisions
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.columns import column_at, on_keys
from agent.planner.figures import COUNT, Key, Quantity, Summary, dated, topped
from agent.planner.filters import contradict, members, one_of
from agent.planner.grammar.groups import Keys
from agent.planner.grammar.measures import Functions, Quantities, applied, is_set, usual_measures
from agent.planner.grammar.sets import Attributes, SortKey, ranked, settled, sorted_by
from agent.planner.meanings import Number, Predicate, Rank, Selection, Value, spelled
from agent.planner.scope import Scope
from records.query import Condition, Filter, Query, Sort, all_of, conditions_in, conjuncts

rules = Grammar()

# Every record passes it. Among a selection's filters it stands for "those", until the earlier query takes its place.
_THOSE = Condition("uuid", "ne", "")


@dataclass(frozen=True)
class Move:
    """`revise` takes the scope, the query so far and the `arguments`."""

    revise: Callable[..., Sequence[Query | Scored]]
    arguments: tuple[object, ...] = ()


def _move(scope: Scope, revise: Callable[..., Sequence[Query | Scored]], *arguments: object) -> Move | None:
    return Move(revise, arguments) if scope.earlier else None


@rules.rule("STEP", "what_about|only? asking|compute? MOVE instead?", "moved")
def _first(scope: Scope, move: Move) -> list[Query | Scored]:
    return _then(scope, scope.earlier, move)


@rules.rule("STEP", "STEP comma? and|then|but? MOVE instead?", "nested")
@rules.rule("REQUEST", "REQUEST comma? and|then? ORDERING", "nested")
def _then(scope: Scope, query: object, move: Move) -> list[Query | Scored]:
    if not isinstance(query, Query):
        return []
    # "The average total" is not the average, and then the total.
    is_refolded = move.revise is _folded and query is not scope.earlier and query.metrics and not query.group_by
    # Nor is the last word of "over 500 total" a further step.
    is_field = move.revise is _folded and query is not scope.earlier and "total" in scope.entity.fields
    found = [] if is_refolded else list(move.revise(scope, query, *move.arguments))
    return [Scored(e.value, (*e.features, "generic_noun")) if is_field and isinstance(e, Scored) else e for e in found]


@rules.rule("SEQUEL", "STEP")
def _sequel(scope: Scope, step: object) -> object:
    return step


@rules.rule("STEP", "all? those ENTITY?", "moved")
def _itself(scope: Scope, _: object) -> Query | None:
    return scope.earlier


@rules.rule("STEP", "which_ones", "moved", "field_named")
@rules.rule("STEP", "show all? those ENTITY?", "moved", "field_named")
def _shown(scope: Scope, _: object = None) -> list[Query]:
    return revisions.listed(scope, scope.earlier) if scope.earlier else []


# Where the result is records, "those" is a noun like any other, and all that can be asked of records applies.


@rules.rule("NOUN", "those ENTITY?")
def _those(scope: Scope, _: object) -> Selection | None:
    return Selection((_THOSE,)) if scope.earlier and not scope.earlier.is_summary else None


@rules.rule("NOUN", "RANK NUMBER? of NOUN")
def _top_of(scope: Scope, rank: Rank, number: Number | None, rows: Selection) -> Selection | None:
    if _THOSE not in rows.filters:
        return None
    return ranked(scope, rank, number, rows) if number else ranked(scope, rank, replace(rows, singular=True))


@rules.rule("NOUN", "RANK one", "field_named")
def _top_one(scope: Scope, rank: Rank) -> Selection | None:
    rows = _those(scope, None)
    return rows and _top_of(scope, rank, None, rows)


@rules.rule("NOUN", "RANK NUMBER? ones")
def _top_ones(scope: Scope, rank: Rank, number: Number | None) -> Selection | None:
    rows = _those(scope, None)
    return rows and ranked(scope, rank, *([number] if number else []), rows)


@rules.rule("STEP", "what_about? asking? their FIELDS")
def _their_fields(scope: Scope, attributes: Attributes) -> Query | None:
    if not scope.earlier or scope.earlier.is_summary:
        return None
    paths = (*scope.entity.title_fields, *(path for each in attributes for path in each.paths))
    return replace(scope.earlier.whole(), select=tuple(dict.fromkeys(paths)))


@rules.rule("STEP", "what_about? REQUEST")
def _of_those(scope: Scope, request: object) -> Query | None:
    return _onto(scope.earlier, request) if scope.earlier and isinstance(request, Query) else None


def _onto(earlier: Query, request: Query) -> Query | None:
    if request.source:
        inner = _onto(earlier, request.source)
        return inner and replace(request, source=inner)
    own, rows = tuple(conjuncts(request.filter)), revisions.rows_of(earlier)
    rest = all_of(*(each for each in own if each != _THOSE))
    if _THOSE not in own or _THOSE in conditions_in(rest) or rows is None:
        return None
    filter_ = all_of(*conjuncts(rows.filter), *conjuncts(rest))
    query = replace(request, filter=filter_, source=rows.source, links=rows.links)
    if query.is_grouped:
        return query
    return replace(query, select=query.select or earlier.select, sort=query.sort or earlier.sort * (not query.source))


@rules.rule("CONDITIONS", "ones? links? PREDICATE")
@rules.rule("CONDITIONS", "TRAIT ones?")
@rules.rule("CONDITION", "PREDICATE|TRAIT")
def _condition(scope: Scope, predicate: Predicate) -> Filter | None:
    return predicate.filter if scope.earlier and _THOSE not in conditions_in(predicate.filter) else None


@rules.rule("CONDITIONS", "CONDITIONS links? PREDICATE", "nested")
def _conditions(scope: Scope, first: Filter, more: Predicate) -> Filter | None:
    both = (*conjuncts(first), *conjuncts(more.filter))
    return None if contradict(both) or not _condition(scope, more) else all_of(*both)


@rules.rule("CONDITIONS", "at? SET", "nested")
def _named_again(scope: Scope, rows: Selection) -> Filter | None:
    """ "Only open orders"."""
    return all_of(*rows.filters) if scope.earlier and is_set(rows) and _THOSE not in rows.filters else None


@rules.rule("MOVE", "only show? CONDITIONS", "field_named")
@rules.rule("MOVE", "show only CONDITIONS", "field_named")
@rules.rule("MOVE", "CONDITIONS only", "field_named")
def _only(scope: Scope, filter_: Filter) -> Move | None:
    return _move(scope, revisions.narrowed, filter_, "only")


@rules.rule("STEP", "show? links? PREDICATE", "moved", "uncued")
@rules.rule("STEP", "show? ones links? PREDICATE", "moved", "uncued")
def _bare_condition(scope: Scope, predicate: Predicate) -> list[Query]:
    filter_ = _condition(scope, predicate)
    return revisions.narrowed(scope, scope.earlier, filter_, "only") if scope.earlier and filter_ else []


@rules.rule("STEP", "STEP of|links? ones? PREDICATE", "nested", "uncued")
def _further_condition(scope: Scope, query: object, predicate: Predicate) -> list[Query]:
    """ "How many of those are shipped" adds to what was asked. Only a period takes the place of another."""
    filter_ = _condition(scope, predicate)
    if not (filter_ and isinstance(query, Query)):
        return []
    groups = query.source if query.metrics == (COUNT,) and not query.group_by else None
    if groups and groups.group_by and on_keys(scope, groups, filter_) is None:
        # What is said of records is no reason to count their groups.
        return []
    is_period = all(scope.date_at(each.path) for each in conditions_in(filter_))
    return revisions.narrowed(scope, query, filter_, "only" if is_period else "among")


@rules.rule("STEP", "what_about? widen ones? links? PREDICATE|VALUE also?", "moved", "spelled_out")
@rules.rule("STEP", "what_about? show? ones? links? PREDICATE|VALUE also", "moved", "spelled_out")
def _widened(scope: Scope, predicate: Predicate | Value) -> list[Query]:
    """ "Include the cancelled ones too": more values of a field that was tested."""
    new = predicate.filter
    if not (scope.earlier and isinstance(new, Condition) and members(new)):
        return []
    before = (each for each in conjuncts(revisions.core(scope.earlier).filter) if isinstance(each, Condition))
    both = [
        one_of(new.path, members(each) + members(new)) for each in before if each.path == new.path and members(each)
    ]
    return revisions.narrowed(scope, scope.earlier, both[0], "instead") if both else []


@rules.rule("MOVE", "of those comma? which links? PREDICATE", "spelled_out")
@rules.rule("MOVE", "which of those links? PREDICATE", "spelled_out")
def _among(scope: Scope, predicate: Predicate) -> Move | None:
    filter_ = _condition(scope, predicate)
    return _move(scope, revisions.narrowed, filter_, "among") if filter_ else None


@rules.rule("MOVE", "ones? links? HAVING", "field_named", "spelled_out")
def _kept(scope: Scope, test: Summary) -> Move | None:
    return _move(scope, revisions.kept, test)


@rules.rule("MOVE", "ones? links? AMOUNT", "spelled_out")
@rules.rule("MOVE", "which of those links? AMOUNT", "spelled_out", "field_named")
def _kept_over(scope: Scope, test: Filter) -> Move | None:
    return _kept(scope, Summary(having=test))


@rules.rule("MOVE", "with_empty", "spelled_out")
def _with_empty(scope: Scope) -> Move | None:
    return _move(scope, revisions.with_empty)


@rules.rule("MOVE", "group? BY|PER")
def _by(scope: Scope, keys: Keys) -> Move | None:
    """Records "by total" are sorted."""
    is_order = keys[0].is_ordinal and not keys[0].unit
    return None if is_order else _move(scope, revisions.regrouped, keys, "")


@rules.rule("MOVE", "group|count those BY|PER", "field_named")
def _those_by(scope: Scope, keys: Keys) -> Move | None:
    return _move(scope, revisions.regrouped, keys, "those")


@rules.rule("MOVE", "split those? down? BY|PER", "field_named", "field_named")
@rules.rule("MOVE", "also BY|PER", "field_named")
@rules.rule("MOVE", "BY|PER also", "field_named")
def _further(scope: Scope, keys: Keys) -> Move | None:
    return _move(scope, revisions.regrouped, keys, "further")


@rules.rule("MOVE", "FUNCTIONS of? all? those? down?", "field_named")
def _function(scope: Scope, functions: Functions) -> Move | None:
    return _move(scope, _folded, functions)


@rules.rule("STEP", "what_about? FUNCTIONS instead", "moved", "spelled_out")
def _function_instead(scope: Scope, functions: Functions) -> list[Query]:
    return revisions.refunctioned(scope, scope.earlier, functions) if scope.earlier else []


@rules.rule("MOVE", "count|how_much QUANTITY is those inside?", "field_named")
@rules.rule("MOVE", "count|how_much QUANTITY between|among those", "field_named")
def _how_much_of(scope: Scope, quantity: Quantity) -> Scored | None:
    """ "How many hours is that"."""
    return _their_figures(scope, ("sum",), (quantity,)) if quantity.adds_up else None


@rules.rule("MOVE", "is? their QUANTITIES comes_to", "spelled_out")
def _come_to(scope: Scope, quantities: Quantities) -> Scored | None:
    return _their_figures(scope, ("sum",), quantities)


@rules.rule("MOVE", "their FUNCTIONS", "field_named")
def _their_function(scope: Scope, functions: Functions) -> Move | None:
    return _function(scope, functions)


@rules.rule("MOVE", "how_much is those worth|totalling?")
@rules.rule("MOVE", "is those comes_to")
def _how_much(scope: Scope) -> Move | None:
    return _function(scope, ("sum",))


def _folded(scope: Scope, query: Query, functions: Functions) -> list[Scored]:
    """Of records, the number that they were shown or ranked by comes before the usual one."""
    if query.is_summary:
        return revisions.folded(scope, query, functions)
    shown = {*query.select, *(each.path for each in query.sort)}
    usual = usual_measures(scope, functions)
    sure = [each for each in usual if not each.features]
    about = shown if sure else shown | {each.path for each in conditions_in(query.filter)}
    own = [
        scored(Summary(tuple(Quantity(spelled(field.name)).metric(each) for each in functions)))
        for field in roles.measures(scope.entity)
        if field.name in about
    ]
    return [
        Scored(each, features)
        for summary, features in (own + sure * (not query.select) if own else usual)
        if isinstance(summary, Summary)
        for each in revisions.remeasured(scope, query, summary, "their")
    ]


@rules.rule("MOVE", "FUNCTIONS of? their QUANTITIES")
@rules.rule("MOVE", "their FUNCTIONS QUANTITIES")
@rules.rule("MOVE", "FUNCTIONS of? QUANTITIES of|among those")
def _their_figures(scope: Scope, functions: Functions, quantities: Quantities) -> Scored | None:
    found = applied(scope, functions, quantities)
    return found and Scored(_move(scope, revisions.remeasured, found.value, "their"), found.features)


@rules.rule("STEP", "what_about asking? FIGURES instead?", "moved")
@rules.rule("STEP", "asking? FIGURES instead")
def _other_figures(scope: Scope, summary: Summary) -> list[Query]:
    is_meant = scope.earlier and (scope.earlier.is_summary or not summary.is_implied)
    if not (scope.earlier and is_meant) or _THOSE in summary.rows.filters:
        return []
    return revisions.remeasured(scope, scope.earlier, summary, "instead")


@rules.rule("MOVE", "also|add|including show? FIGURES also?")
@rules.rule("MOVE", "FIGURES also", "field_named")
def _more_figures(scope: Scope, summary: Summary) -> Move | None:
    is_meant = scope.earlier and scope.earlier.is_summary and not summary.rows.filters
    return _move(scope, revisions.remeasured, summary, "also") if is_meant else None


@rules.rule("MOVE", "also|add|including counts")
def _with_counts(scope: Scope) -> Move | None:
    return _more_figures(scope, Summary((COUNT,)))


@rules.rule("MOVE", "count is? those? is?", "uncued")
def _how_many(scope: Scope) -> Move | None:
    return _move(scope, revisions.counted)


@rules.rule("ORDERING", "only? RANK NUMBER")
def _top(scope: Scope, rank: Rank | None, number: Number, *, among: bool = False) -> Move | None:
    is_count = number.is_whole and number.value and not number.is_year
    return Move(_ordered, (rank, int(number.value), among)) if is_count else None


@rules.rule("ORDERING", "only? first NUMBER", "field_named")
@rules.rule("ORDERING", "first NUMBER of those", "field_named", "field_named")
def _as_they_stand(scope: Scope, number: Number) -> Move | None:
    return _top(scope, None, number, among=True)


@rules.rule("MOVE", "NUMBER RANK ones?", "spelled_out")
def _top_turned(scope: Scope, number: Number, rank: Rank) -> Move | None:
    return _top(scope, rank, number) if scope.earlier else None


@rules.rule("ORDERING", "RANK NUMBER of those", "field_named")
def _top_among(scope: Scope, rank: Rank, number: Number) -> Move | None:
    return _top(scope, rank, number, among=True)


@rules.rule("ORDERING", "sort|put? those? by? RANK ones? first")
def _end_first(scope: Scope, rank: Rank) -> Move:
    return Move(_ordered, (rank, None, True))


@rules.rule("ORDERING", "sort? those? DIRECTION")
def _direction(scope: Scope, word: str) -> Move:
    return _end_first(scope, Rank("amount", word == "down"))


@rules.rule("MOVE", "which of? those|one? is RANK")
def _which_most(scope: Scope, rank: Rank) -> Move | None:
    return _move(scope, _ordered, rank, 1, True)


@rules.rule("SEQUEL", "only show? RANK one?", "moved", "field_named")
def _only_the_most(scope: Scope, rank: Rank) -> list[Query | Scored]:
    """ "Just the latest" is a record of the list, and no figure."""
    before = scope.earlier
    return _ordered(scope, before, rank, 1, True) if before and (before.group_by or not before.is_summary) else []


@rules.rule("SEQUEL", "show? RANK only?", "moved")
def _the_most(scope: Scope, rank: Rank) -> list[Query | Scored]:
    """After a top list, it may as well ask for the other end of all records."""
    return [] if scope.earlier and revisions.core(scope.earlier).top else _only_the_most(scope, rank)


@rules.rule("STEP", "what_about|anew RANK one|ones? instead?", "moved")
@rules.rule("STEP", "RANK one|ones? instead", "moved", "spelled_out")
def _other_end(scope: Scope, rank: Rank) -> list[Query | Scored]:
    """ "What about the worst": as many as before, out of all that there are."""
    if scope.earlier is None:
        return []
    query = scope.earlier.whole()
    top = revisions.core(query).top or 1
    while query.source and query.source.top and not (query.is_grouped or query.computed or query.filter):
        query = query.source
    return _ordered(scope, replace(query, top=None), rank, top, False)


def _ordered(scope: Scope, query: Query, rank: Rank | None, top: int | None, among: bool) -> list[Query | Scored]:
    if not (scope.earlier or query.is_summary):
        return []
    found = revisions.ordered(scope, query, rank, top, among)
    if found or query.is_summary or rank is None:
        return list(found)
    rows = Selection(tuple(conjuncts(query.filter)), rank=rank, superlative=bool(top))
    return [
        Scored(topped(each, top or each.top), features)
        for selection, features in settled(scope, rows)
        if isinstance(selection, Selection)
        for each in revisions.sorted_by(scope, query, selection.sort)
    ]


@rules.rule("MOVE", "ORDERING")
def _ordering(scope: Scope, move: Move) -> Move | None:
    return move if scope.earlier else None


@rules.rule("MOVE", "sort? those? by SORT_KEYS")
def _sort(scope: Scope, keys: tuple[SortKey, ...]) -> Scored | None:
    rows, first = sorted_by(scope, Selection(), keys), keys[0][0]
    is_ordinal = (first.field.is_number or first.field.is_dated) and not first.reference
    move = rows and _move(scope, _sorted_records, rows.sort)
    return scored(move, *["generic_noun"] * (not is_ordinal))


def _sorted_records(scope: Scope, query: Query, sort: tuple[Sort, ...]) -> list[Query]:
    return [] if query.is_summary else revisions.sorted_by(scope, query, sort)


@rules.rule("ORDERING", "sort those? by KEY|MEASURES ORDER?", "field_named")
def _sort_groups(scope: Scope, by: Key | Summary, order: Rank | bool | None) -> Move:
    return Move(_sorted_groups, (by, order.high if isinstance(order, Rank) else order))


def _sorted_groups(scope: Scope, query: Query, by: Key | Summary, down: bool | None) -> list[Query]:
    groups = revisions.core(query)
    if not groups.group_by:
        return []
    if isinstance(by, Summary):
        sorts = [(Sort(each.name, down is not False),) for each in groups.metrics if each in by.metrics]
        return [each for sort in sorts for each in revisions.sorted_by(scope, query, sort)]
    found = []
    for [key] in dated(scope, (by,), groups.filter):
        target = scope.target(key.attribute) if key.attribute else None
        paths = [f"{key.onward}{name}" for name in target.title_fields] if target else []
        columns = [column_at(scope, groups, each) for each in paths or key.formulas]
        if all(columns):
            found += revisions.sorted_by(scope, query, tuple(Sort(each, bool(down)) for each in columns if each))
    return found
