"""Follow-ups that take back part of the latest question: a value, a period, a condition, or its order."""

from dataclasses import replace
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from agent.lexicon import roles
from agent.planner import revisions
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT, Quantity, Summary, topped
from agent.planner.filters import members, negated
from agent.planner.grammar.measures import usual_measures
from agent.planner.grammar.sets import Attributes
from agent.planner.meanings import Attribute, Number, Value
from agent.planner.scope import Scope
from records.periods import period, whole_unit
from records.query import Condition, Filter, Query, all_of, conditions_in, conjuncts

rules = Grammar()

# Of the period that begins on a day, which is given with its quarter.
_SPELLINGS = {"day": "{0}", "week": "{0}", "month": "{0:%Y-%m}", "quarter": "{0:%Y}-Q{1}", "year": "{0:%Y}"}


@rules.rule("STEP", "what_about ones? links? CONDITION instead?", "moved", "field_named")
@rules.rule("STEP", "anew|retry CONDITION instead?", "moved", "field_named")
@rules.rule("STEP", "CONDITION instead", "moved", "field_named")
def _instead(scope: Scope, filter_: Filter) -> list[Scored]:
    if scope.earlier is None:
        return []
    is_same = {each.path for each in conditions_in(filter_)} <= revisions.tested_paths(scope.earlier)
    found = revisions.narrowed(scope, scope.earlier, filter_, "instead")
    return [scored(each, *["tested_before"] * is_same) for each in found]


@rules.rule("STEP", "what_about|anew CONDITION instead?", "moved", settles="guessed_field")
def _same_field(scope: Scope, filter_: Filter) -> list[Scored]:
    """ "Actually over 35" is of the field that was tested before."""
    return [each for each in _instead(scope, filter_) if each.features]


@rules.rule("STEP", "and|but links? CONDITION", "moved", "spelled_out", "field_named", settles="guessed_field")
def _other_bound(scope: Scope, new: Filter) -> list[Query]:
    """ "And under 900" closes the range that "over 500" opened."""
    if not (scope.earlier and isinstance(new, Condition)):
        return []
    tests = (*conjuncts(revisions.core(scope.earlier).filter), new)
    same = [each for each in tests if isinstance(each, Condition) and each.path == new.path]
    bounds = {each.op[:2]: each.value for each in same if isinstance(each.value, int | float | Decimal)}
    is_range = len(same) == 2 and bounds.keys() == {"gt", "lt"} and bounds["gt"] < bounds["lt"]
    return revisions.narrowed(scope, scope.earlier, new, "only") if is_range else []


@rules.rule("STEP", "what_about|anew? CONDITION comma? in_place_of VALUE", "moved", "spelled_out")
def _in_place_of(scope: Scope, new: Filter, old: Value) -> list[Scored]:
    """ "Spain, not France"."""
    return _instead(scope, new) if _was_asked(scope, old.filter) else []


@rules.rule("STEP", "in_place_of VALUE comma|but what_about? CONDITION", "moved", "spelled_out", "field_named")
def _not_that_but(scope: Scope, old: Value, new: Filter) -> list[Scored]:
    return _in_place_of(scope, new, old)


@rules.rule("STEP", "what_about|retry|anew NUMBER instead?", "moved", "spelled_out")
def _amount_instead(scope: Scope, number: Number) -> Query | None:
    """ "Make that 1100", of the one amount that was compared with, or of how many were asked for."""
    parts = list(conjuncts(scope.earlier.filter)) if scope.earlier else []
    tests = [each for each in parts if isinstance(each, Condition) and each.op in ("gt", "gte", "lt", "lte")]
    amounts = [each for each in tests if isinstance(each.value, int | float | Decimal)]
    if not scope.earlier or len(amounts) + bool(scope.earlier.top) != 1 or number.unit == "percent":
        return None
    if number.is_year and (scope.earlier.top or number.value % 50):
        return None
    if scope.earlier.top:
        return topped(scope.earlier, int(number.value)) if number.is_whole and number.value else None
    changed = (replace(amounts[0], value=number.value) if each == amounts[0] else each for each in parts)
    return replace(scope.earlier.whole(), filter=all_of(*changed))


def _was_asked(scope: Scope, filter_: Filter) -> bool:
    return scope.earlier is not None and filter_ in conjuncts(revisions.core(scope.earlier).filter)


@rules.rule("STEP", "discard anything|all? CONDITIONS", "moved", "field_named")
@rules.rule("STEP", "except anything CONDITIONS", "moved", "field_named")
def _discarded(scope: Scope, filter_: Filter) -> list[Query]:
    """ "Drop the denied ones" leaves them out of the answer, and deletes nothing."""
    # "Drop the price to 10" and "minus 100" leave nothing out.
    is_number = isinstance(filter_, Condition) and filter_.op == "eq" and isinstance(filter_.value, int | Decimal)
    return revisions.narrowed(scope, scope.earlier, negated(filter_), "only") if scope.earlier and not is_number else []


@rules.rule("STEP", "discard|except anything|all? CONDITIONS", "moved", "field_named", "spelled_out")
def _discarded_together(scope: Scope, filter_: Filter) -> list[Query]:
    """ "Drop the low ones from Norway" keeps those that are from elsewhere."""
    return _discarded(scope, filter_) if len(list(conjuncts(filter_))) > 1 else []


@rules.rule("STEP", "count only CONDITIONS", "moved", "spelled_out")
@rules.rule("STEP", "only count CONDITIONS", "moved", "spelled_out")
def _only_counted(scope: Scope, filter_: Filter) -> list[Query]:
    """Of figures, it says which records go into them."""
    is_meant = scope.earlier and scope.earlier.is_summary
    return revisions.narrowed(scope, scope.earlier, filter_, "only") if scope.earlier and is_meant else []


@rules.rule("SEQUEL", "what_about|anew? show? for|at? contrary possessive?", "moved", "spelled_out")
def _contrary(scope: Scope) -> list[Query]:
    """With several conditions, any one may be the one that is turned round."""
    return [query for test in _tests(scope) for query in _with_opposite(scope, test)]


@rules.rule("SEQUEL", "what_about|anew? show? ones relative|who? is|do? not", "moved", "spelled_out")
@rules.rule("SEQUEL", "what_about|anew? which|who is|do? not", "moved", "spelled_out")
def _those_not(scope: Scope) -> list[Query]:
    return [each for query in _denied(scope) for each in revisions.listed(scope, query)]


@rules.rule("SEQUEL", "what_about|anew? count is|do? not", "moved", "spelled_out")
def _how_many_not(scope: Scope) -> list[Query]:
    return [each for query in _denied(scope) if not query.group_by for each in revisions.counted(scope, query)]


def _denied(scope: Scope) -> list[Query]:
    """What records "aren't" is in a state, sooner than of a period or a name."""
    fields = scope.entity.fields
    own = [each for each in _tests(scope) if isinstance(each, Condition) and each.path in fields]
    states = [each for each in own if fields[each.path].values or fields[each.path].type == "boolean"]
    return [query for test in states or _tests(scope) for query in _with_opposite(scope, test)]


@rules.rule("SEQUEL", "what_about|anew? for|at? another FIELD but_that?", "moved", "spelled_out")
@rules.rule("SEQUEL", "what_about|anew? for|at? whichever|all FIELD but_that", "moved", "spelled_out")
def _another_value(scope: Scope, attribute: Attribute) -> list[Query]:
    """ "For any other reason" is for some reason."""
    tests = [each for each in _tests(scope) if isinstance(each, Condition) and each.path == attribute.path]
    some = [] if attribute.field.required else [Condition(attribute.path, "exists", True)]
    return [query for test in tests if members(test) for query in _with_opposite(scope, test, *some)]


def _tests(scope: Scope) -> list[Filter]:
    """None of a top list, whose others are those further down. Nor of one record, which may be from a list."""
    before, entity = scope.earlier, scope.entity
    names = {"uuid", *(each.name for each in (*roles.identifying_fields(entity), *roles.key_fields(entity)))}
    if not before or before.top or before.source or before.having:
        return []
    tests = list(conjuncts(before.filter))
    return [] if any(isinstance(each, Condition) and each.path in names and members(each) for each in tests) else tests


def _with_opposite(scope: Scope, test: Filter, *more: Filter) -> list[Query]:
    tests = (negated(each) if each == test else each for each in _tests(scope))
    return [replace(scope.earlier.whole(), filter=all_of(*tests, *more))] if scope.earlier else []


@rules.rule("STEP", "what_about|anew? FIGURES comma? in_place_of counts", "moved", "spelled_out")
@rules.rule("STEP", "in_place_of counts comma FIGURES", "moved", "spelled_out")
def _not_counts(scope: Scope, summary: Summary) -> list[Query]:
    """ "Hours rather than count"."""
    before = scope.earlier
    is_count = before and revisions.core(before).metrics == (COUNT,)
    return revisions.remeasured(scope, before, summary, "instead") if before and is_count else []


@rules.rule("STEP", "what_about|anew? by QUANTITY instead", "moved", "spelled_out")
def _by_sum(scope: Scope, quantity: Quantity) -> list[Query]:
    """ "By amount instead" weighs the same groups, and makes no group of each amount."""
    is_meant = quantity.adds_up and not quantity.is_time and scope.earlier and scope.earlier.group_by
    return _not_counts(scope, Summary((quantity.metric("sum"),))) if is_meant else []


@rules.rule("STEP", "what_about|anew|asking? is? those? in currency instead?", "moved", "spelled_out")
@rules.rule("STEP", "what_about? totalling how_much", "moved", "spelled_out")
@rules.rule("STEP", "what_about? how_much is those totalling", "moved")
def _in_money(scope: Scope) -> list[Scored]:
    """What the records that were counted are worth."""
    before = scope.earlier
    if not before or revisions.core(before).metrics != (COUNT,):
        return []
    return [
        Scored(each, features)
        for summary, features in usual_measures(scope, ("sum",))
        if isinstance(summary, Summary)
        for each in revisions.remeasured(scope, before, summary, "their")
    ]


@rules.rule("STEP", "what_about? show? at? whichever FIELD instead?", "moved", "spelled_out")
@rules.rule("STEP", "lift FIELD restriction", "moved", "spelled_out")
@rules.rule("STEP", "lift restriction on|for FIELD", "moved", "spelled_out")
def _any_value(scope: Scope, attribute: Attribute) -> Query | None:
    """ "Any status", "all regions"."""
    paths = revisions.tested_paths(scope.earlier) if scope.earlier else set()
    onward = attribute.onward
    return _lifted(scope, {each for each in paths if each == attribute.path or (onward and each.startswith(onward))})


@rules.rule("STEP", "lift VALUE restriction", "moved", "spelled_out")
def _without_value(scope: Scope, value: Value) -> Query | None:
    paths = {each.path for each in conditions_in(value.filter)}
    return _lifted(scope, paths) if _was_asked(scope, value.filter) else None


@rules.rule("STEP", "what_about? at|throughout? ever instead?", "moved", "spelled_out")
def _any_time(scope: Scope) -> Query | None:
    paths = revisions.tested_paths(scope.earlier) if scope.earlier else set()
    return _lifted(scope, set(filter(scope.date_at, paths)))


@rules.rule("STEP", "what_about? in_all", "moved", "spelled_out")
def _of_all(scope: Scope) -> Query | None:
    """ "Out of how many?", after a count of some."""
    before = scope.earlier
    is_count = before and before.metrics == (COUNT,) and not (before.group_by or before.source)
    return Query(scope.entity.name, metrics=(COUNT,)) if is_count else None


def _lifted(scope: Scope, paths: set[str]) -> Query | None:
    query = revisions.lifted(scope.earlier, paths) if scope.earlier else None
    return None if query == scope.earlier else query


@rules.rule("STEP", "what_about? during? BUCKET BESIDE those? instead?", "moved", "spelled_out")
def _period_beside(scope: Scope, unit: str, way: str) -> list[Query]:
    """ "And the month before": that before the one that was asked about. "The year before" a month is a month too."""
    tests = conjuncts(revisions.core(scope.earlier).filter) if scope.earlier else ()
    dated = [each for each in tests if isinstance(each, Condition) and scope.date_at(each.path)]
    if not scope.earlier or len(dated) != 1 or dated[0].op != "eq" or unit not in _SPELLINGS:
        return []
    asked = period(str(dated[0].value), scope.view.now.date())
    own = next((each for each in _SPELLINGS if asked and whole_unit(each, asked.first) == asked), None)
    if asked is None or own is None or (own != unit and (unit != "year" or own == "week")):
        return []
    months, days = {"day": (0, 1), "week": (0, 7), "month": (1, 0), "quarter": (3, 0), "year": (12, 0)}[unit]
    if not 1 < asked.first.year < 9999:
        return []
    day = asked.first + relativedelta(months=months, days=days) * (1 if way == "after" else -1)
    spelled = _SPELLINGS[own].format(day, (day.month + 2) // 3)
    week = (spelled, str(day + relativedelta(days=6)))
    moved = Condition(dated[0].path, "between", week) if own == "week" else replace(dated[0], value=spelled)
    return revisions.narrowed(scope, scope.earlier, moved, "instead")


@rules.rule("STEP", "what_about? during? ADJOINING BUCKET instead?", "moved", "spelled_out")
def _adjoining_period(scope: Scope, way: str, unit: str) -> list[Query]:
    return _period_beside(scope, unit, way)


@rules.rule("STEP", "also|add show? their? FIELDS also?", "moved", "field_named")
@rules.rule("STEP", "what_about? show? their? FIELDS also", "moved", "field_named")
def _more_columns(scope: Scope, attributes: Attributes) -> Query | None:
    if not scope.earlier or scope.earlier.is_summary:
        return None
    paths = (*(scope.earlier.select or scope.entity.title_fields), *(p for each in attributes for p in each.paths))
    return replace(scope.earlier.whole(), select=tuple(dict.fromkeys(paths)))


@rules.rule("STEP", "what_about? turned", "moved", "spelled_out")
def _turned(scope: Scope) -> list[Query]:
    if not (scope.earlier and scope.earlier.sort):
        return []
    sort = tuple(replace(each, descending=not each.descending) for each in scope.earlier.sort)
    return revisions.sorted_by(scope, scope.earlier, sort)
