"""A `Query` as the JSON that `records.query_json` reads back."""

from typing import Any

from models import jsontext
from records.query import DEFAULT_LIMIT, Either, Expression, Filter, Group, Other, Query, Restricted, Tally

Json = dict[str, Any]


def query_json(query: Query) -> Json:
    return ({"from": query_json(query.source)} if query.source else {"entity": query.entity}) | query_arguments(query)


def query_arguments(query: Query) -> Json:
    """All but what it reads from, as a search takes it."""
    arguments = {
        "links": {
            each.name: {"entity": each.entity, "field": each.field, "to": each.to} | ({"one": True} if each.one else {})
            for each in query.links
        },
        "filters": query.filter and filter_json(query.filter),
        "computed": {each.name: _expression(each.expression) for each in query.computed},
        "group_by": list(query.group_by),
        "metrics": {each.name: _expression(each.expression) for each in query.metrics},
        "having": query.having and filter_json(query.having),
        "include_empty": query.include_empty,
        "select": list(query.select),
        "sort": [{"field": each.path, "order": "desc" if each.descending else "asc"} for each in query.sort],
        "top": query.top,
        "offset": query.offset,
    }
    limit = {} if query.limit == DEFAULT_LIMIT else {"limit": query.limit}
    return {name: value for name, value in arguments.items() if value} | limit


def filter_json(filter_: Filter) -> Json:
    if isinstance(filter_, Group):
        return {"op": filter_.op, "conditions": [filter_json(each) for each in filter_.conditions]}
    value = filter_.value
    if isinstance(value, Tally):
        where = {"where": filter_json(value.where)} if value.where else {}
        return {filter_.path: {"count": {value.op: _operand(value.value)}, **where}}
    if filter_.op in ("any", "none"):
        return {filter_.path: {filter_.op: filter_json(value) if value else {}}}
    operand = _operand(value)
    is_short = filter_.op == "eq" and not isinstance(operand, dict)
    return {filter_.path: operand if is_short else {filter_.op: operand}}


def _operand(value: object) -> Any:
    if isinstance(value, Query):
        return {"query": query_json(value)}
    if isinstance(value, Other):
        return {"field": value.formula}
    if isinstance(value, tuple | list):
        return [each if isinstance(each, str) else jsontext.plain(each) for each in value]
    return value if isinstance(value, str) else jsontext.plain(value)


def _expression(expression: Expression) -> str | Json:
    if isinstance(expression, Restricted):
        return {"value": expression.formula, "where": filter_json(expression.where)}
    if isinstance(expression, Either):
        otherwise = {} if expression.otherwise is None else {"else": _expression(expression.otherwise)}
        return {"if": filter_json(expression.when), "then": _expression(expression.then), **otherwise}
    return expression
