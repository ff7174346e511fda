"""What a query means, in plain Python over lists of rows. It shares no code with `records/`.

Python's own parser reads the formulas. Numbers are fractions, so nothing here is ever rounded.
"""

import ast
import math
import operator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import product

from tests.records.analysis.company import REFERENCES, TIERS
from tests.records.reference import Reference, caseless

TODAY = date(2026, 7, 15)
AGGREGATES = ("count", "count_distinct", "sum", "avg", "min", "max")
WINDOWS = ("share", "rank", "previous", "change", "growth", "running")
CALENDAR = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{math.ceil(day.month / 3)}",
    "year": lambda day: day.year,
    "weekday": date.isoweekday,
    "month_number": lambda day: day.month,
    "day_number": lambda day: day.day,
}
SIGNS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: Fraction(a) / b if b else None,
}
ORDERS = {"eq": operator.eq, "gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


@dataclass(eq=False)
class Row:
    """`ways` are name: (own field, entity, its field, whether many). A group has `members`."""

    values: dict
    ways: dict
    computed: dict = field(default_factory=dict)
    members: list | None = None
    peers: list | None = None


def key(value):
    return caseless(value) if isinstance(value, str) else value


@cache
def parse(formula):
    return ast.parse(formula, mode="eval").body


@cache
def dotted(node):
    return ast.unparse(node) if isinstance(node, ast.Name | ast.Attribute) else None


def paths(node):
    """Those outside any aggregate."""
    if dotted(node):
        return [dotted(node)]
    if isinstance(node, ast.Call):
        return [] if node.func.id in AGGREGATES else [path for each in node.args for path in paths(each)]
    return [path for each in ast.iter_child_nodes(node) for path in paths(each)]


def ways_of(entity):
    ways = {name: (own, target, to, False) for name, own, target, to, _ in REFERENCES[entity]}
    for source, references in REFERENCES.items():
        ways |= {back: (to, source, own, True) for _, own, target, to, back in references if target == entity}
    return ways


class Interpreter:
    def __init__(self, tables, zone):
        self.zone = zone
        self.tables = {
            entity: [
                Row({k: Fraction(v) if isinstance(v, Decimal | float) else v for k, v in row.items()}, ways_of(entity))
                for row in rows
            ]
            for entity, rows in tables.items()
        }
        self.matching = cache(
            lambda entity, name, value: [
                row for row in self.tables[entity] if value is not None and key(row.values[name]) == value
            ]
        )
        self.answers = {}

    def page(self, query):
        rows, start = self.rows(query), query.get("offset", 0)
        return [row.values for row in rows[start : start + query.get("limit", 50)]], len(rows)

    def rows(self, query):
        source = self.rows(query["from"]) if "from" in query else self.tables[query["entity"]]
        links = {
            name: (to["field"], to["entity"], to["to"], to["to"] != "code")
            for name, to in query.get("links", {}).items()
        }
        rows = [Row(row.values, row.ways | links, query.get("computed", {})) for row in source]
        rows = [row for row in rows if self.keeps(query.get("filters"), row)]
        if "group_by" in query or "metrics" in query:
            rows = [row for row in self.groups(query, rows) if self.keeps(query.get("having"), row)]
        for row in rows:
            row.peers = rows
        ordered = self.sorted(rows, [(each["field"], each["order"] == "desc") for each in query.get("sort", ())])
        return [self.shown(query, row) for row in ordered[: query.get("top")]]

    def shown(self, query, row):
        names = query.get("select") or [*row.values, *row.computed]
        ways = {name: way for name, way in row.ways.items() if way[0] in names and not way[3]}
        return Row({name: self.value(name, row) for name in names}, ways)

    def sorted(self, rows, sorts):
        for formula, descending in reversed(sorts):
            pairs = [(key(self.value(formula, row)), row) for row in rows]
            filled = sorted(
                (pair for pair in pairs if pair[0] is not None), key=lambda pair: pair[0], reverse=descending
            )
            rows = [row for _, row in filled] + [row for value, row in pairs if value is None]
        return rows

    def groups(self, query, rows):
        """A reference gives two columns, its key and its title, and is in the order of the title."""
        columns, ways, order = {}, {}, []
        for formula in query.get("group_by", ()):
            way, _, last = formula.rpartition(".")
            held = next((each for references in REFERENCES.values() for each in references if each[0] == last), None)
            name = f"{way}.{held[1]}".lstrip(".") if held else formula.partition("(")[0]
            columns[name] = name if held else formula
            ways |= {formula: (name, held[2], held[3], False)} if held else {}
            order += [formula, name] if held else [name]
        found = {(): ((), [])} if not columns else {}
        for row in rows:
            values = tuple(self.value(formula, row) for formula in columns.values())
            found.setdefault(tuple(map(key, values)), (values, []))[1].append(row)
        if query.get("include_empty"):
            for values in product(*(self.possible(query, formula) for formula in query["group_by"])):
                found.setdefault(tuple(map(key, values)), (values, []))
        groups = [
            Row(dict(zip(columns, values, strict=True)), ways, query.get("metrics", {}), members)
            for values, members in found.values()
        ]
        for group in groups:
            group.values |= {name: self.path(name, group) for name in ways}
        return self.sorted(groups, [(name, False) for name in order])

    def possible(self, query, formula):
        """For the keys and filters of `Questions.with_empty_groups`, whose dates lie in the past two years."""
        tests = query["filters"]
        if formula in ("customer", "customer.tier"):
            own = {path[9:]: test for path, test in tests.items() if path.startswith("customer.")}
            if formula == "customer":
                return [row.values["code"] for row in self.tables["customer"] if self.keeps(own, row)]
            own = {path: test for path, test in own.items() if path == "tier"}
            return [tier for tier in TIERS if self.keeps(own, Row({"tier": tier}, {}))]
        if formula == "status":
            own = {path: test for path, test in tests.items() if path == "status"}
            return {row.values["status"] for row in self.tables["order"] if self.keeps(own, row)} - {None}
        unit, path = formula[:-1].split("(")
        days = (TODAY - timedelta(days=n) for n in range(800))
        return {CALENDAR[unit](day) for day in days if self.keeps({path: tests[path]}, Row({path: day}, {}))}

    def keeps(self, filter_, row):
        if filter_ and "conditions" in filter_:
            results = [self.keeps(each, row) for each in filter_["conditions"]]
            return {"and": all(results), "or": any(results), "not": not all(results)}[filter_["op"]]
        bare = {}
        for path, test in (filter_ or {}).items():
            if not test.keys() & {"any", "none", "count"} and (way := self.way_to_many(path, row)):
                bare.setdefault(way, {})[path.removeprefix(f"{way}.")] = test
            elif not self.passes(path, test, row):
                return False
        return all(any(self.keeps(tests, each) for each in self.reached(way, row)) for way, tests in bare.items())

    def passes(self, path, test, row):
        for op in test.keys() & {"any", "none"}:
            return any(self.keeps(test[op], each) for each in self.reached(path, row)) == (op == "any")
        if "count" in test:
            value, test = sum(self.keeps(test.get("where"), each) for each in self.reached(path, row)), test["count"]
        else:
            value = self.value(path, row)
        return all(self.holds(value, op, given, row) for op, given in test.items())

    def holds(self, value, op, given, row):
        if not isinstance(given, dict):
            kind = {date: "date", datetime: "datetime", bool: "boolean"}.get(type(value), "other")
            return Reference({"it": kind}, self.zone).keeps(("it", op, given), {"it": value})
        if op in ("ne", "not_in"):
            return not self.holds(value, "eq", given, row)
        others = [self.value(given["field"], row)] if "field" in given else self.column(given["query"])
        pairs = ((value, other) for other in others if None not in (value, other))
        pairs = (map(self.day, pair) if {*map(type, pair)} == {date, datetime} else map(key, pair) for pair in pairs)
        return any(ORDERS.get(op, operator.eq)(*pair) for pair in pairs)

    def column(self, query):
        if repr(query) not in self.answers:
            self.answers[repr(query)] = [next(iter(row.values.values())) for row in self.rows(query)]
        return self.answers[repr(query)]

    def reached(self, path, row):
        rows = [row]
        for name in [path] if path in row.ways else path.split("."):
            rows = [
                found
                for each in rows
                for found in self.matching(*each.ways[name][1:3], key(each.values[each.ways[name][0]]))
            ]
        return rows

    def way_to_many(self, path, row):
        """As far as its first step to many rows."""
        ways, names = row.ways, path.split(".")
        for place, name in enumerate(names):
            if name not in ways:
                break
            if ways[name][3]:
                return ".".join(names[: place + 1])
            ways = ways_of(ways[name][1])
        return None

    def path(self, path, row):
        if path in row.computed:
            return self.value(row.computed[path], row)
        if path in row.values or path == "today":
            return row.values.get(path, TODAY)
        way = max((name for name in row.ways if f"{path}.".startswith(f"{name}.")), key=len)
        for target in self.reached(way, row):
            if path != way:
                return self.path(path[len(way) + 1 :], target)
            return target.values["name"] if "name" in target.values else str(target.values["number"])
        return None

    def value(self, given, row, where=None):
        if isinstance(given, str):
            return row.values[given] if given in row.values else self.worked_out(parse(given), row, where)
        if "if" in given:
            chosen = given["then"] if self.keeps(given["if"], row) else given.get("else")
            return chosen and self.value(chosen, row)
        return self.value(given["value"], row, given["where"])

    def worked_out(self, node, row, where):
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else Fraction(str(node.value))
        if dotted(node):
            return self.path(dotted(node), row)
        if isinstance(node, ast.Call) and node.func.id in AGGREGATES:
            return self.aggregate(node, row, where)
        if isinstance(node, ast.Call) and node.func.id in WINDOWS:
            return self.windowed(node, row)
        parts = {
            ast.BinOp: lambda: (node.left, node.right),
            ast.UnaryOp: lambda: (node.operand,),
            ast.Call: lambda: node.args,
        }
        values = [self.worked_out(each, row, where) for each in parts[type(node)]()]
        name = node.func.id if isinstance(node, ast.Call) else None
        if name == "coalesce":
            return next((each for each in values if each is not None), None)
        if name == "concat":
            return "".join(str(each) for each in values if each is not None) or None
        if None in values:
            return None
        if name:
            return self.called(name, *values)
        if isinstance(node, ast.UnaryOp):
            return -values[0]
        left, right = values
        if isinstance(right, date):
            return (self.day(left) - self.day(right)).days
        if isinstance(left, date):
            left, right = self.day(left), timedelta(days=int(right))
        return SIGNS[type(node.op)](left, right)

    def called(self, name, first, second=0):
        if name in CALENDAR:
            return CALENDAR[name](self.day(first))
        match name:
            case "hour":
                return first.astimezone(self.zone).hour
            case "abs":
                return abs(first)
            case "length":
                return len(first)
            case "round":
                return (
                    math.floor(abs(first) * 10**second + Fraction(1, 2))
                    / Fraction(10**second)
                    * (-1 if first < 0 else 1)
                )
            case "hours_between":
                return Fraction((second - first) // timedelta(microseconds=1), 3_600_000_000)
        start, end = self.day(first), self.day(second)
        early, late = sorted((start, end))
        months = (late.year - early.year) * 12 + late.month - early.month - (late.day < early.day)
        size = {"days_between": (late - early).days, "months_between": months, "years_between": months // 12}[name]
        return size if start <= end else -size

    def day(self, value):
        return value.astimezone(self.zone).date() if isinstance(value, datetime) else value

    def aggregate(self, node, row, where):
        """Each condition of `where` has its whole path, and is about the last rows that the path goes through."""
        rows = [row] if row.members is None else row.members
        formula, tests = ast.unparse(node.args[0]) if node.args else "1", dict(where or {})
        while rows and formula and (way := self.way_to_many([*paths(parse(formula)), ""][0], rows[0])):
            own = {path: tests.pop(path) for path in list(tests) if not path.startswith(f"{way}.")}
            rows = [found for each in rows if self.keeps(own, each) for found in self.reached(way, each)]
            tests = {path.removeprefix(f"{way}."): test for path, test in tests.items()}
            formula = "1" if formula == way else self.shortened(formula, way)
        values = [
            value for each in rows if self.keeps(tests, each) and (value := self.value(formula, each)) is not None
        ]
        match node.func.id:
            case "count":
                return len(values)
            case "count_distinct":
                return len(set(map(key, values)))
            case "sum":
                return sum(values)
            case "avg":
                return Fraction(sum(values), len(values)) if values else None
        return (min if node.func.id == "min" else max)(values, key=key, default=None)

    def shortened(self, formula, way):
        return " ".join(word.removeprefix(f"{way}.") for word in formula.split())

    def windowed(self, node, row):
        name, (figure, *rest) = node.func.id, map(ast.unparse, node.args)
        order, within = (None, rest) if name in ("share", "rank") else (rest[0], rest[1:])
        peers = [each for each in row.peers if all(key(self.value(k, each)) == key(self.value(k, row)) for k in within)]
        value = self.value(figure, row)
        if order:
            if (place := key(self.value(order, row))) is None:
                return None
            peers = [each for each in peers if (its := key(self.value(order, each))) is not None and its <= place]
            peers = self.sorted(peers, [(order, False)])
        values = [self.value(figure, each) for each in peers]
        filled = [each for each in values if each is not None]
        before = values[peers.index(row) - 1] if peers.index(row) else None
        if name in ("running", "previous"):
            return before if name == "previous" else sum(filled) if filled else None
        if value is None or (order and before is None):
            return None
        if name == "rank":
            return 1 + sum(each > value for each in filled)
        if name == "change":
            return value - before
        part, whole = (value, sum(filled)) if name == "share" else (value - before, abs(before))
        return Fraction(100 * part) / whole if whole else None
