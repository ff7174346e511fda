"""The columns of a grouped answer, for follow-ups that test or sort its groups and leave their figures as they are."""

from dataclasses import replace
from datetime import date, timedelta

from agent.planner.scope import Scope
from records.periods import period
from records.query import Condition, Filter, Group, Query

Days = tuple[date, date]

_DAY = timedelta(days=1)


def column_at(scope: Scope, groups: Query, path: str) -> str | None:
    """Where the answer has a key of `groups`, or a field of the record that a key refers to."""
    outline = scope.view.outline(replace(groups, select=()))
    for formula, column in zip(groups.group_by, outline.keys, strict=False):
        if path == formula:
            return column
        if path.startswith(f"{formula}.") and (reference := outline.entity.reference_in(column)):
            return reference.name + path.removeprefix(formula)
    return None


def on_keys(scope: Scope, groups: Query, filter_: Filter) -> Filter | None:
    """A filter of records as one of groups. None unless it keeps or drops each group whole."""
    if isinstance(filter_, Group):
        parts = tuple(filter(None, (on_keys(scope, groups, each) for each in filter_.conditions)))
        return Group(filter_.op, parts) if len(parts) == len(filter_.conditions) else None
    column = column_at(scope, groups, filter_.path)
    if column is None and (found := _bucketed(scope, groups, filter_)):
        formula, (first, last) = found
        if _bucket(formula, first - _DAY) != _bucket(formula, first) and (
            _bucket(formula, last + _DAY) != _bucket(formula, last)
        ):
            column = column_at(scope, groups, formula)
    return replace(filter_, path=column) if column else None


def is_several_periods(scope: Scope, groups: Query, filter_: Filter) -> bool:
    found = _bucketed(scope, groups, filter_) if isinstance(filter_, Condition) else None
    return found is not None and len({_bucket(found[0], day) for day in found[1]}) > 1


def is_within(scope: Scope, new: Filter, old: Filter) -> bool:
    """Whether one choice of values or days lies inside another."""
    if not (isinstance(new, Condition) and isinstance(old, Condition)):
        return False
    if not {new.op, old.op} <= {"eq", "in", "between"}:
        return False
    if scope.date_at(new.path) and (inner := _days(scope, new)) and (outer := _days(scope, old)):
        return outer[0] <= inner[0] and inner[1] <= outer[1]
    return set(_values(new)) <= set(_values(old))


def _values(test: Condition) -> tuple[object, ...]:
    return test.value if isinstance(test.value, tuple) else (test.value,)


def _days(scope: Scope, test: Condition) -> Days | None:
    periods = [period(each, scope.view.now.date()) if isinstance(each, str) else None for each in _values(test)]
    found = [each for each in periods if each]
    if not found or len(found) < len(periods):
        return None
    return min(each.first for each in found), max(each.last for each in found)


def _bucketed(scope: Scope, groups: Query, test: Condition) -> tuple[str, Days] | None:
    """The finest key over the date that is tested, and the days that the test names."""
    formulas = (f"{unit}({test.path})" for unit in ("day", "week", "month", "quarter", "year"))
    keys = {each.replace("`", ""): each for each in groups.group_by}
    formula, days = next((keys[each] for each in formulas if each in keys), None), _days(scope, test)
    is_in_range = days is not None and date.min < days[0] and days[1] < date.max
    return (formula, days) if formula and days and is_in_range else None


def _bucket(formula: str, day: date) -> object:
    return {
        "day": day,
        "week": day.isocalendar()[:2],
        "month": (day.year, day.month),
        "quarter": (day.year, (day.month - 1) // 3),
        "year": day.year,
    }[formula.partition("(")[0]]
