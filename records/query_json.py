"""A `Query` to and from the JSON that tools take."""

from collections.abc import Collection, Mapping
from typing import Any

from models import jsontext
from records.errors import InvalidError, LimitError, listed, quoted
from records.query import DEFAULT_LIMIT, MAX_LIMIT, OPERATORS, Condition, Filter, Group, Query, Sort, all_of
from records.schema import Entity, Field
from records.values import number

MAX_DEPTH = 20
MAX_CONDITIONS = 500
MAX_VALUES = 10_000
MAX_SORTS = 20
MAX_SELECTED = 1000

_PAST_EVERY_ROW = 10**18
_ARGUMENTS = ("filters", "sort", "limit", "offset", "select")
_AGGREGATION_KEYS = ("group_by", "match", "metrics", "pipeline", "aggregations", "field", "fields")


def read_query(entity: Entity, arguments: Mapping[str, Any]) -> Query:
    for key in arguments:
        if key not in _ARGUMENTS:
            _refuse_aggregation(key, ())
            raise InvalidError(
                f"A search has no argument {quoted(key)}. Its arguments are: {listed(_ARGUMENTS)}. "
                'Conditions on fields go inside "filters".'
            )
    return Query(
        entity=entity.name,
        filter=read_filter(entity, arguments.get("filters")),
        select=_read_select(_unwrapped(arguments.get("select"))),
        sort=_read_sort(_unwrapped(arguments.get("sort"))),
        limit=_read_count("limit", arguments.get("limit"), DEFAULT_LIMIT, MAX_LIMIT),
        offset=_read_count("offset", arguments.get("offset"), 0, _PAST_EVERY_ROW),
    )


def read_filter(entity: Entity, given: object) -> Filter | None:
    """Reads both spellings: `{"total": {"gt": 5}}` and `{"field": "total", "op": "gt", "value": 5}`."""
    given = _unwrapped(given)
    return None if given in (None, {}, []) else _FilterReader(entity.fields).read(given, 1)


def query_arguments(query: Query) -> dict[str, Any]:
    """The arguments that `read_query` turns back into this query."""
    arguments: dict[str, Any] = {}
    if query.filter is not None:
        arguments["filters"] = filter_json(query.filter)
    if query.select:
        arguments["select"] = list(query.select)
    if query.sort:
        arguments["sort"] = [{"field": each.path, "order": "desc" if each.descending else "asc"} for each in query.sort]
    if query.limit != DEFAULT_LIMIT:
        arguments["limit"] = query.limit
    if query.offset:
        arguments["offset"] = query.offset
    return arguments


def filter_json(filter_: Filter) -> dict[str, Any]:
    if isinstance(filter_, Group):
        return {"op": filter_.op, "conditions": [filter_json(each) for each in filter_.conditions]}
    value = jsontext.plain(filter_.value)
    return {filter_.path: value if filter_.op == "eq" else {filter_.op: value}}


class _FilterReader:
    def __init__(self, fields: Collection[str]) -> None:
        self._fields = fields
        self._conditions = 0

    def read(self, given: object, depth: int) -> Filter:
        if isinstance(given, list):
            given = {"op": "and", "conditions": given}
        if not isinstance(given, dict) or not given:
            raise InvalidError(f'A filter is an object such as {{"status": "open"}}, not {quoted(given)}.')
        if self._uses(given, "conditions"):
            return self._group(given, depth)
        if self._uses(given, "field") and isinstance(given["field"], str) and "op" in given:
            if given.keys() != {"field", "op", "value"} and (given["op"] != "exists" or len(given) > 2):
                raise InvalidError('A condition in this spelling has exactly "field", "op" and "value".')
            return self._condition(given["field"], given["op"], given.get("value", True))
        conditions = []
        for path, test in given.items():
            if not isinstance(test, dict):
                test = {"in" if isinstance(test, list) else "eq": test}
            _refuse_aggregation(path, self._fields)
            if not test:
                raise InvalidError(f"The condition on {quoted(path)} has no operator.")
            conditions += [self._condition(path, op, value) for op, value in test.items()]
        combined = all_of(*conditions)
        assert combined is not None
        return combined

    def _uses(self, given: dict[str, Any], keyword: str) -> bool:
        """Whether the key is grammar here, and not a field that happens to have its name."""
        return keyword in given and (keyword not in self._fields or "op" in given)

    def _group(self, given: dict[str, Any], depth: int) -> Group:
        if depth > MAX_DEPTH:
            raise LimitError(f"Filters may be nested at most {MAX_DEPTH} deep.")
        op, conditions = _lowered(given.get("op", "and")), given["conditions"]
        if op not in ("and", "or", "not"):
            raise InvalidError(f"Conditions are combined with and, or, or not; {quoted(op)} is none of them.")
        if extra := given.keys() - {"op", "conditions"}:
            raise InvalidError(f'{quoted(min(extra))} stands beside "conditions". Move it inside them.')
        if not isinstance(conditions, list) or not conditions:
            raise InvalidError('"conditions" is a list of at least one filter.')
        return Group(op, tuple(self.read(each, depth + 1) for each in conditions))

    def _condition(self, path: str, op: Any, value: Any) -> Condition:
        if op not in OPERATORS:
            raise InvalidError(f"There is no operator {quoted(op)}. The operators are: {listed(OPERATORS)}.")
        self._conditions += 1
        if self._conditions > MAX_CONDITIONS:
            raise LimitError(f"A filter may have at most {MAX_CONDITIONS} conditions.")
        if op in ("in", "not_in", "between"):
            if not isinstance(value, list) or (op == "between" and len(value) != 2):
                raise InvalidError(f"{op} takes a list of {'two ' if op == 'between' else ''}values.")
            if len(value) > MAX_VALUES:
                raise LimitError(f"{op} takes at most {MAX_VALUES:,} values.")
            value = tuple(value)
        return Condition(path, op, value)


def _refuse_aggregation(key: str, fields: Collection[str]) -> None:
    if key in _AGGREGATION_KEYS and key not in fields:
        raise InvalidError(
            f"{quoted(key)} is not part of a search, which selects records and does not group or total them. "
            'To choose fields use "select"; to count, read "total".'
        )


def _unwrapped(given: object) -> object:
    """Models often send an object or a list as a string of JSON."""
    if isinstance(given, str) and given.lstrip().startswith(("{", "[")):
        try:
            return jsontext.loads(given)
        except ValueError as error:
            raise InvalidError(f"{quoted(given)} is not valid JSON: {error}.") from error
    return given


def _lowered(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _read_select(given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise InvalidError('"select" is a list of fields, such as ["name", "customer.country"].')
    if len(given) > MAX_SELECTED:
        raise LimitError(f'"select" takes at most {MAX_SELECTED:,} fields.')
    return tuple(dict.fromkeys(given))


def _read_sort(given: object) -> tuple[Sort, ...]:
    entries = given if isinstance(given, list) else [] if given is None else [given]
    if len(entries) > MAX_SORTS:
        raise LimitError(f'"sort" takes at most {MAX_SORTS} fields.')
    sorts = []
    for entry in entries:
        if not isinstance(entry, dict) or not isinstance(entry.get("field"), str) or entry.keys() - {"field", "order"}:
            raise InvalidError('"sort" is a list such as [{"field": "name", "order": "asc"}].')
        order = _lowered(entry.get("order") or "asc")
        if order not in ("asc", "desc"):
            raise InvalidError(f"A sort's order is asc or desc, not {quoted(order)}.")
        sorts.append(Sort(entry["field"], order == "desc"))
    return tuple(sorts)


def _read_count(name: str, given: object, default: int, most: int) -> int:
    if given is None:
        return default
    count = number(Field(name, "integer", name), given)
    if count < 0 or count != count.to_integral_value():
        raise InvalidError(f"{name} takes a whole number, 0 or more, not {quoted(given)}.")
    return min(int(count), most)
