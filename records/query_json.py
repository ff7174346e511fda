"""A `Query` from the JSON that tools take. `records.query_spelling` goes the other way."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from models import jsontext
from records.analysis.formulas import parse
from records.analysis.labels import name_for
from records.errors import InvalidError, LimitError, listed, quoted
from records.query import (
    DEFAULT_LIMIT,
    MAX_LIMIT,
    OPERATORS,
    Condition,
    Either,
    Expression,
    Filter,
    Group,
    Link,
    Named,
    Other,
    Query,
    Restricted,
    Sort,
    Tally,
    all_of,
)
from records.schema import Entity, Field
from records.values import number

MAX_DEPTH = 20
MAX_CONDITIONS = 500
MAX_VALUES = 10_000
MAX_SORTS = 20
MAX_SELECTED = 1000
MAX_QUERIES = 12
MAX_KEYS = 10
MAX_NAMED = 100

SEARCH_ARGUMENTS = ("filters", "sort", "limit", "offset", "select", "top")
QUERY_ARGUMENTS = (
    "entity", "from", "links", "computed", "group_by", "metrics", "having", "include_empty", *SEARCH_ARGUMENTS,
)  # fmt: skip

_PAST_EVERY_ROW = 10**18
_TOOL_FOR = {
    "group_by": "db_count_by or db_aggregate",
    **dict.fromkeys(
        ("match", "metrics", "pipeline", "aggregations", "having", "computed", "aggregate"), "db_aggregate"
    ),
    "field": "db_distinct",
    "fields": "db_stats",
}
_NAME = re.compile(r"[^\x00-\x1f.`]{1,100}")
_METRICS = '{"revenue": "sum(price * quantity)", "late": {"value": "count()", "where": {"status": "late"}}}'

Json = Mapping[str, Any]


def read_query(entity: Entity, arguments: Json) -> Query:
    """A search of one entity."""
    for key in arguments:
        if key not in SEARCH_ARGUMENTS:
            _refuse_aggregation(key, ())
            raise InvalidError(
                f"A search has no argument {quoted(key)}. Its arguments are: {listed(SEARCH_ARGUMENTS)}. "
                'Conditions on fields go inside "filters". To group or total, use db_aggregate.'
            )
    return _Reader().query({**arguments, "entity": entity.name}, entity.fields)


def read_any_query(given: object) -> Query:
    """One that names its own entity, or the query that it is `from`."""
    return _Reader().query(given)


def read_filter(entity: Entity, given: object) -> Filter | None:
    """Reads both spellings: `{"total": {"gt": 5}}` and `{"field": "total", "op": "gt", "value": 5}`."""
    return _Reader().filter(given, 0, entity.fields)


def read_names(argument: str, given: object, most: int) -> tuple[str, ...]:
    """Fields or formulas: a list of them, or one."""
    given = unwrapped(given)
    names = [given] if isinstance(given, str) and argument != "select" else [] if given is None else given
    if not isinstance(names, list) or not all(isinstance(each, str) and "\0" not in each for each in names):
        raise InvalidError(f'"{argument}" is a list of fields, such as ["name", "customer.country"].')
    if len(names) > most:
        raise LimitError(f'"{argument}" takes at most {most:,} fields.')
    return tuple(dict.fromkeys(names))


def unwrapped(given: object) -> object:
    """Models often send an object or a list as a string of JSON."""
    if isinstance(given, str) and given.lstrip().startswith(("{", "[")):
        try:
            return jsontext.loads(given)
        except ValueError as error:
            raise InvalidError(f"{quoted(given)} is not valid JSON: {error}.") from error
    return given


class _Reader:
    """Keeps the counts that a query shares with those inside it. `fields` are known only for a search."""

    def __init__(self) -> None:
        self._conditions = self._queries = 0

    def query(self, given: object, fields: Collection[str] | None = None, depth: int = 0) -> Query:
        """One inside another starts at the `depth` that it stands at."""
        given, is_inner = self._arguments(unwrapped(given)), depth > 0
        source = self.query(given["from"], None, depth + 1) if "from" in given else None
        limit = _read_count("limit", given.get("limit"), DEFAULT_LIMIT, _PAST_EVERY_ROW)
        # An inner query has no pages, so there a limit can only mean the first so many.
        top = _read_count("top", given.get("top"), limit if is_inner and "limit" in given else 0, _PAST_EVERY_ROW)
        if not isinstance(given.get("include_empty", False), bool) or (is_inner and given.get("offset")):
            raise InvalidError('"include_empty" is true or false, and a query inside another has no "offset".')
        return Query(
            entity=source.entity if source else given["entity"],
            filter=self.filter(given.get("filters"), depth, fields),
            select=read_names("select", given.get("select"), MAX_SELECTED),
            sort=_read_sort(unwrapped(given.get("sort"))),
            limit=DEFAULT_LIMIT if is_inner else min(limit, MAX_LIMIT),
            offset=_read_count("offset", given.get("offset"), 0, _PAST_EVERY_ROW),
            source=source,
            links=_read_links(unwrapped(given.get("links", {}))),
            computed=self._named("computed", unwrapped(given.get("computed", {})), depth),
            group_by=read_names("group_by", given.get("group_by"), MAX_KEYS),
            metrics=self._named("metrics", unwrapped(given.get("metrics", {})), depth),
            having=self.filter(given.get("having"), depth),
            include_empty=given.get("include_empty", False),
            top=top or None,
        )

    def filter(self, given: object, depth: int, fields: Collection[str] | None = None) -> Filter | None:
        given = unwrapped(given)
        return None if given in (None, {}, []) else self._filter(given, depth + 1, fields)

    def _arguments(self, given: object) -> Json:
        self._queries += 1
        if self._queries > MAX_QUERIES:
            raise LimitError(f"A query may hold at most {MAX_QUERIES - 1} others.")
        if not isinstance(given, dict):
            raise InvalidError(f'A query is an object such as {{"entity": "order"}}, not {quoted(given)}.')
        given = {key: value for key, value in given.items() if value is not None}
        if unknown := [key for key in given if key not in QUERY_ARGUMENTS]:
            raise InvalidError(f"A query has no key {quoted(unknown[0])}. Its keys are: {listed(QUERY_ARGUMENTS)}.")
        if isinstance(given.get("entity"), str) == ("from" in given):
            raise InvalidError('A query has either "entity", the name of one, or "from", another query.')
        return given

    def _named(self, argument: str, given: object, depth: int) -> tuple[Named, ...]:
        formulas = [given] if isinstance(given, str) else given
        if isinstance(formulas, list) and all(isinstance(each, str) for each in formulas):
            formulas = {name_for(parse(each))[:100]: each for each in formulas[: MAX_NAMED + 1]}
            if isinstance(given, list) and len(formulas) < min(len(set(given)), MAX_NAMED):
                raise InvalidError(f'Two of these {argument} would get one name. Name each: {{"a": ..., "b": ...}}.')
        if not isinstance(formulas, dict):
            raise InvalidError(f'"{argument}" is a list of formulas, or formulas by name, as in {_METRICS}.')
        if len(formulas) > MAX_NAMED:
            raise LimitError(f'"{argument}" takes at most {MAX_NAMED} formulas.')
        return tuple(Named(_read_name(name), self._expression(each, depth + 1)) for name, each in formulas.items())

    def _expression(self, given: object, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise LimitError(f"Formulas may be nested at most {MAX_DEPTH} deep.")
        if isinstance(given, str) and "\0" not in given:
            return given
        if not isinstance(given, bool | dict | list | str) and given is not None:
            return f"{number(Field('A formula', 'float', ''), given):f}"
        if isinstance(given, dict) and "value" in given and given.keys() <= {"value", "where"}:
            formula, where = self._expression(given["value"], MAX_DEPTH), self.filter(given.get("where"), depth)
            if isinstance(formula, str):
                return formula if where is None else Restricted(formula, where)
        elif isinstance(given, dict) and {"if", "then"} <= given.keys() <= {"if", "then", "else"}:
            otherwise = None if given.get("else") is None else self._expression(given["else"], depth + 1)
            when = self._filter(unwrapped(given["if"]), depth, None)
            return Either(when, self._expression(given["then"], depth + 1), otherwise)
        raise InvalidError(
            f'{quoted(given)} is not a value. Write a formula such as "sum(total)", or {{"value": formula, "where": '
            'filter}, or {"if": filter, "then": formula, "else": formula}. Text in a formula stands in \'quotes\'.'
        )

    def _filter(self, given: object, depth: int, fields: Collection[str] | None) -> Filter:
        def uses(keyword: str) -> bool:
            """Whether the key is grammar here, and not a field that happens to have its name."""
            assert isinstance(given, dict)
            if keyword not in given or "op" in given:
                return keyword in given
            if fields is not None:
                return keyword not in fields
            return isinstance(listing := given[keyword], list) and all(isinstance(x, dict | list) for x in listing)

        if isinstance(given, list):
            given = {"op": "and", "conditions": given}
        if not isinstance(given, dict) or not given:
            raise InvalidError(f'A filter is an object such as {{"status": "open"}}, not {quoted(given)}.')
        if depth > MAX_DEPTH + (not uses("conditions")):
            raise LimitError(f"Filters may be nested at most {MAX_DEPTH} deep.")
        if uses("conditions"):
            return self._group(given, depth, fields)
        if uses("field") and isinstance(given["field"], str) and "op" in given:
            if given.keys() != {"field", "op", "value"} and (given["op"] != "exists" or len(given) > 2):
                raise InvalidError('A condition in this spelling has exactly "field", "op" and "value".')
            return self._condition(given["field"], given["op"], given.get("value", True), depth)
        conditions: list[Filter] = []
        for path, test in given.items():
            if not isinstance(test, dict):
                test = {"in" if isinstance(test, list) else "eq": test}
            if fields is not None:
                _refuse_aggregation(path, fields)
            if not test:
                raise InvalidError(f"The condition on {quoted(path)} has no operator.")
            if "count" in test and test.keys() <= {"count", "where"}:
                conditions += self._tallies(path, test["count"], test.get("where"), depth)
            else:
                conditions += [self._condition(path, op, value, depth) for op, value in test.items()]
        combined = all_of(*conditions)
        assert combined is not None
        return combined

    def _group(self, given: Json, depth: int, fields: Collection[str] | None) -> Group:
        op, conditions = _lowered(given.get("op", "and")), given["conditions"]
        if op not in ("and", "or", "not"):
            raise InvalidError(f"Conditions are combined with and, or, or not; {quoted(op)} is none of them.")
        if extra := given.keys() - {"op", "conditions"}:
            raise InvalidError(f'{quoted(min(extra))} stands beside "conditions". Move it inside them.')
        if not isinstance(conditions, list) or not conditions:
            raise InvalidError('"conditions" is a list of at least one filter.')
        return Group(op, tuple(self._filter(each, depth + 1, fields) for each in conditions))

    def _tallies(self, path: str, given: object, where: object, depth: int) -> list[Condition]:
        tests = given if isinstance(given, dict) else {"eq": given}
        if not tests or not tests.keys() <= set(OPERATORS):
            raise InvalidError('"count" takes a number, or a test of one such as {"gte": 2}.')
        checked = {op: self._condition(path, op, tests[op], depth).value for op in OPERATORS if op in tests}
        # Read for each test, since each counts towards the limits.
        return [Condition(path, "count", Tally(op, value, self.filter(where, depth))) for op, value in checked.items()]

    def _condition(self, path: str, op: Any, value: Any, depth: int) -> Condition:
        if op not in (*OPERATORS, "any", "none"):
            raise InvalidError(
                f"There is no operator {quoted(op)}. The operators are: {listed(OPERATORS)}. "
                'Related rows take "any", "none", or "count" with "where".'
            )
        self._conditions += 1
        if self._conditions > MAX_CONDITIONS:
            raise LimitError(f"A filter may have at most {MAX_CONDITIONS} conditions.")
        if "\0" in path:
            raise InvalidError(f"There is no field {quoted(path)}.")
        if op in ("any", "none"):
            return Condition(path, op, None if value is True else self.filter(value, depth))
        if isinstance(value, dict):
            return Condition(path, op, self._operand(value, depth))
        if op in ("in", "not_in", "between"):
            if not isinstance(value, list) or (op == "between" and len(value) != 2):
                raise InvalidError(f"{op} takes a list of {'two ' if op == 'between' else ''}values.")
            if len(value) > MAX_VALUES:
                raise LimitError(f"{op} takes at most {MAX_VALUES:,} values.")
            if any(isinstance(each, dict | list) for each in value):
                raise InvalidError(f"{op} takes plain values. With a field or a query, use eq, gte or lte.")
            value = tuple(value)
        elif isinstance(value, list):
            raise InvalidError(f'{op} takes one value, not {quoted(value)}. For any of several, use "in".')
        return Condition(path, op, value)

    def _operand(self, given: Json, depth: int) -> Other | Query:
        if given.keys() == {"query"}:
            return self.query(given["query"], None, depth)
        if given.keys() == {"field"} and isinstance(given["field"], str) and "\0" not in given["field"]:
            return Other(given["field"])
        raise InvalidError(
            f'{quoted(given)} is not a value. Compare with a plain value, {{"field": "due"}} or {{"query": {{...}}}}.'
        )


def _refuse_aggregation(key: str, fields: Collection[str]) -> None:
    if key in _TOOL_FOR and key not in fields:
        raise InvalidError(
            f"{quoted(key)} is not part of a search, which selects records and does not group or total them. "
            f'Use {_TOOL_FOR[key]}. To choose fields use "select"; to count, read "total".'
        )


def _lowered(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _read_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InvalidError(f"{quoted(name)} cannot name a value. Use up to 100 characters, and no dot.")
    return name


def _read_links(given: object) -> tuple[Link, ...]:
    links: dict[str, Any] = given if isinstance(given, dict) else {"": None}
    for link in links.values():
        types = {key: type(value) for key, value in ({"one": False} | link).items()} if isinstance(link, dict) else {}
        if types != {"entity": str, "field": str, "to": str, "one": bool} or len(links) > MAX_KEYS:
            example = '{"doctor": {"entity": "staff", "field": "doc_id", "to": "id"}}'
            raise InvalidError(f'"links" has up to {MAX_KEYS} references by name, as in {example}.')
    return tuple(Link(_read_name(name), **link) for name, link in links.items())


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
        sorts.append(Sort(read_names("sort", [entry["field"]], 1)[0], order == "desc"))
    return tuple(sorts)


def _read_count(name: str, given: object, default: int, most: int) -> int:
    if given is None:
        return default
    count = number(Field(name, "integer", name), given)
    if count < 0 or count != count.to_integral_value():
        raise InvalidError(f"{name} takes a whole number, 0 or more, not {quoted(given)}.")
    return min(int(count), most)
