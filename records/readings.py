"""The one place where a query is put into words, with the dates that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from records.analysis import buckets, labels
from records.analysis.conditions import one_step_in, tallied, together, way_tested
from records.analysis.formulas import Call, Name, Node, is_aggregate, nodes
from records.analysis.related import narrowing, way_to_rows, within
from records.analysis.respelling import split
from records.analysis.results import Compiled
from records.analysis.scope import Scope
from records.names import in_sentence, singular
from records.predicates import days_meant, is_true
from records.query import (
    DEFAULT_LIMIT,
    Condition,
    Expression,
    Filter,
    Named,
    Other,
    Query,
    Restricted,
    Sort,
    Tally,
)
from records.schema import Entity, Field, Path
from records.view import View
from records.wording import day_in_words, named, path_label, show

_PHRASES = {
    "eq": "is",
    "ne": "is not",
    "gt": "is over",
    "gte": "is at least",
    "lt": "is under",
    "lte": "is at most",
    "in": "is",
    "not_in": "is not",
    "between": "is from",
    "contains": "contains",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "regex": "matches the pattern",
}
_TIME_PHRASES = _PHRASES | {"gt": "is after", "gte": "is on or after", "lt": "is before", "lte": "is on or before"}
_MOST_LISTED = 8
_CALENDAR = re.compile(r"[0-9]{4}(-(?P<month>[0-9]{2})|-(?P<quarter>[qQ][1-4]))?")
_WINDOW = re.compile(r"(last|next) [0-9]")


def describe_search(view: View, query: Query) -> str:
    """As `describe_query`, of one that has just run. Most need not be compiled again to be put into words."""
    if not view.is_plain(query):
        return describe_query(view, query)
    rows = view.dry_scope(query.entity)
    return _rows(view, rows, query, rows.entity.noun(2)) + _ending(rows, query, query.sort)


def describe_query(view: View, query: Query) -> str:
    """Such as: orders where freight is over 500, sorted by freight (highest first)."""
    # The words name no column, and working out all of an entity's takes longer than the rest.
    shows_all = not (query.select or query.source or query.is_grouped or query.computed)
    compiled = view.sketch(replace(query, select=("uuid",)) if shows_all else query)
    rows, answer = compiled.rows, compiled.answer
    words = describe_query(view, query.source) if query.source else rows.entity.noun(2)
    if query.source and (query.filter or query.is_grouped):
        words = f"({words})"
    words = _rows(view, rows, query, words)
    if query.is_grouped:
        words = _grouped(view, query, compiled, words if query.filter or query.source else f"all {words}")
    if query.computed:
        words += ("; with " if query.source else ", with ") + _joined(
            [_defined(view, rows, each) for each in query.computed]
        )
    if compiled.query.having is not None:
        words += f", keeping those where {_filter(view, answer, compiled.query.having)}"
    return words + _ending(answer, query, compiled.query.sort)


def _rows(view: View, rows: Scope, query: Query, noun: str) -> str:
    return noun if query.filter is None else f"{noun} where {_filter(view, rows, query.filter)}"


def _ending(answer: Scope, query: Query, sort: Sequence[Sort]) -> str:
    words = ", sorted by " + ", then ".join(_sort(answer, each) for each in sort) if query.sort and query.limit else ""
    if query.offset:
        words += f", skipping {query.offset:,}"
    if first := query.limit if 0 < query.limit < min(DEFAULT_LIMIT, query.top or DEFAULT_LIMIT) else query.top:
        words += f", first {first:,}" + " only" * (first == 1)
    return words


def describe_names(view: View, query: Query) -> dict[str, str]:
    """What each metric stands for, where its name does not say."""
    compiled = view.sketch(query)
    scope = compiled.answer
    meanings = {scope.labels[each.name]: _expression(view, scope, each.expression) for each in compiled.query.metrics}
    return {label: meaning for label, meaning in meanings.items() if not meaning.startswith(label)}


def describe_filter(view: View, entity: Entity, filter_: Filter) -> str:
    return _filter(view, view.sketch(Query(entity.name, select=("uuid",))).rows, filter_)


def _grouped(view: View, query: Query, compiled: Compiled, rows: str) -> str:
    keys = _joined([labels.words(compiled.rows, compiled.rows.node(each)) for each in query.group_by])
    metrics = _joined(
        [
            _metric(view, compiled, each, lifted)
            for each, lifted in zip(query.metrics, compiled.query.metrics, strict=True)
        ]
    )
    if not metrics:
        return f"each {keys} among {rows}"
    return f"{metrics}{f' by {keys}' if keys else ''}, over {rows}{', with empty groups' * query.include_empty}"


def _metric(view: View, compiled: Compiled, given: Named, lifted: Named) -> str:
    words = _defined(view, compiled.answer, lifted)
    if not isinstance(given.expression, Restricted):
        return words
    return f"{words} ({_only(view, compiled.rows, given.expression)})"


def _defined(view: View, scope: Scope, named_: Named) -> str:
    """Its name and what it stands for, unless the one says the other."""
    label, meaning = scope.labels[named_.name], _expression(view, scope, named_.expression)
    return meaning if meaning.startswith(label) else f"{label} ({meaning})"


def _expression(view: View, scope: Scope, expression: Expression) -> str:
    if isinstance(expression, str):
        return labels.words(scope, scope.node(expression))
    if isinstance(expression, Restricted):
        return f"{_expression(view, scope, expression.formula)} ({_only(view, scope, expression)})"
    otherwise = "" if expression.otherwise is None else f", or else {_expression(view, scope, expression.otherwise)}"
    return f"{_expression(view, scope, expression.then)} if {_filter(view, scope, expression.when)}{otherwise}"


def _only(view: View, scope: Scope, restricted: Restricted) -> str:
    node = scope.node(restricted.formula)
    call = next((each for each in nodes(node) if isinstance(each, Call) and is_aggregate(each)), None)
    return _narrowed(view, scope, call, narrowing(scope, node, restricted.where) if call else restricted.where)


def _narrowed(view: View, scope: Scope, call: Call | None, where: Filter | None) -> str:
    """Each part of the filter with the rows that it is about, on the way to those that are aggregated."""
    parts, whose = [], ""
    while call and (found := way_to_rows(scope, call)):
        own, where = split(scope, where, found.many)
        parts += [f"{scope.entity.noun(2)} where {_filter(view, scope, own)}"] if own else []
        scope, call = scope.work.scope(found.back.target), within(call, found.many)
        whose = f"{scope.entity.noun(2)} "
    parts += [f"{whose}where {_filter(view, scope, where)}"] if where else []
    return f"only {', and their '.join(parts)}"


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def _filter(view: View, scope: Scope, filter_: Filter, *, nested: bool = False) -> str:
    if isinstance(filter_, Condition):
        return _test(view, scope, filter_)
    joint = " or " if filter_.op == "or" else " and "
    parts = together(scope, filter_)
    is_alone = filter_.op == "not" and len(parts) == 1
    words = joint.join(_filter(view, scope, each, nested=not is_alone) for each in parts)
    if filter_.op == "not":
        return f"not ({words})"
    return f"({words})" if nested and len(parts) > 1 else words


def _test(view: View, scope: Scope, condition: Condition) -> str:
    if (found := way_tested(scope, condition)) is None:
        return _against(view, scope, _subject(scope, scope.node(condition.path)), condition)
    if isinstance(tally := condition.value, Tally):
        count, where = tallied(scope, found, tally)
        words = labels.words(scope, count)
        if where is not None:
            words += f" ({_narrowed(view, scope, count, where)})"
        return _against(
            view,
            scope,
            Path((), scope.entity, Field("", "integer", words)),
            replace(condition, op=tally.op, value=tally.value),
        )
    is_wanted, inner = one_step_in(scope, found, condition)
    noun = labels.words(scope, Name(found.many))
    # A link is named for one record where it is meant to find one.
    is_one = found.many in scope.links and noun == singular(noun)
    some, none = (f"is a{'n' * (noun[0] in 'aeiou')}", "is no") if is_one else ("are some", "are no")
    words = f"there {some if is_wanted else none} {noun}"
    return words if inner is None else f"{words} (where {_filter(view, scope.work.scope(found.back.target), inner)})"


def _subject(scope: Scope, node: Node) -> Path:
    """A formula as though it were a field."""
    found = scope.route_of(node)
    if found and found.field:
        return Path(found.references, found.entity, found.field)
    return Path((), scope.entity, replace(scope.field_of(node), name="", label=labels.words(scope, node)))


def _against(view: View, scope: Scope, path: Path, condition: Condition) -> str:
    op, value = condition.op, condition.value
    if not isinstance(value, Query | Other):
        return _condition(view, path, condition)
    phrases = _TIME_PHRASES if path.field.is_time else _PHRASES
    phrase = (phrases | {"in": "is among", "not_in": "is not among"}).get(op, op)
    if isinstance(value, Other):
        return f"{path_label(path)} {phrase} {labels.words(scope, scope.node(value.formula))}"
    of = "".join(
        f"{in_sentence(each.label)} of " for each in view.outline(value).entity.fields.values() if value.select
    )
    return f"{path_label(path)} {phrase} ({of}{describe_query(view, value)})"


def _condition(view: View, path: Path, condition: Condition) -> str:
    label, op, value = path_label(path), condition.op, condition.value
    if op == "exists":
        return f"{label} is {'not empty' if is_true(value, view.now) else 'empty'}"
    if op in ("contains", "starts_with", "ends_with", "regex"):
        return f'{label} {_PHRASES[op]} "{value}"'
    if path.field.is_list and value not in (None, ""):
        return f"{label} {'includes' if op == 'eq' else 'does not include'} {value}"
    if path.field.form == "weekday":
        value = buckets.weekdays(value)
    elif path.field.form in buckets.SPANNING:
        path = replace(path, field=Field(path.field.name, "date", path.field.label))
    members = value if op in ("in", "not_in", "between") else (value,)
    words = [_operand(view, path, each) for each in members[:_MOST_LISTED]]
    if len(members) > _MOST_LISTED:
        words.append(f"{len(members) - _MOST_LISTED:,} more")
    if op == "not_in" and len(words) > 1:
        return f"{label} is neither {' nor '.join(words)}"
    joined = f" {'to' if op == 'between' else 'or'} ".join(words) or "one of no values"
    phrase = (_TIME_PHRASES if path.field.is_time else _PHRASES)[op]
    if op in ("eq", "ne") and path.field.is_time and (_CALENDAR.fullmatch(str(value)) or _WINDOW.match(str(value))):
        phrase += " in"
    return f"{label} {phrase} {joined}"


def _operand(view: View, path: Path, value: Any) -> str:
    if path.field.is_time and value not in (None, "") and (days := days_meant(path.field, value, view.now)):
        ran = (
            day_in_words(days.first)
            if days.first == days.last
            else f"{day_in_words(days.first)} to {day_in_words(days.last)}"
        )
        if unit := _CALENDAR.fullmatch(str(value)):
            part = f"{days.first:%B}" if unit["month"] else (unit["quarter"] or "").upper()
            return f"{part} {days.first.year}".strip()
        if str(value).startswith(days.first.isoformat()):
            return ran
        return f"{'the ' * bool(_WINDOW.match(str(value)))}{value} ({ran})"
    if path.field.is_number and value not in (None, "") and not path.entity.reference_in(path.field.name):
        # As it was asked, without the field's trailing zeros.
        form = "label" if path.field.form == "weekday" and value not in range(1, 8) else path.field.form
        return show(replace(path.field, type="float", scale=0, places=None, form=form), value, view.now)
    return named(view, path, value)


def _sort(scope: Scope, sort: Sort) -> str:
    path = _subject(scope, scope.node(sort.path))
    if path.field.is_time or path.field.form in ("month", "quarter", "year"):
        directions = ("earliest first", "latest first")
    elif path.field.type == "boolean":
        directions = ("no first", "yes first")
    else:
        directions = ("lowest first", "highest first") if path.field.is_number else ("A to Z", "Z to A")
    return f"{in_sentence(path.label)} ({directions[sort.descending]})"
