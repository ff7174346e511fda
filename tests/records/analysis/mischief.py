"""Queries that mostly make no sense: sound ones with a part swapped, and formulas put together at random."""

import copy
import re
from decimal import Decimal

from tests.records.analysis.questions import Questions

NAMES = [
    *("total", "weight", "placed", "due", "status", "city", "number", "customer", "customer.name", "customer.vip"),
    *("lines", "lines.qty", "lines.order", "orders", "orders.total", "orders.lines.qty", "reports", "customer.orders"),
    *("credit", "tier", "since", "qty", "order.total", "today", "now", "uuid", "part", "label", "t", "a", "month"),
    *("cost", "zone", "vault", "vault.name", "customer.zone", "orders.cost", "tenant_id", "`total`", "customer.", ""),
]
LEAVES = {
    "number": [
        "total",
        "weight",
        "number",
        "customer.credit",
        "customer.vip",
        "0",
        "2",
        "0.000000000001",
        "3000000",
        "999999999999999999",
    ],
    "time": ["placed", "due", "customer.since", "today", "now", "day(9999-12-31)", "day('0001-01-01')"],
    "text": ["status", "city", "customer", "customer.tier", "uuid", "''", "'é'"],
}
# By what they give, with a letter for what each argument takes.
SHAPES = {
    "number": [
        *(
            "(N + N)",
            "(N - N)",
            "(N * N)",
            "(N * N)",
            "(N / N)",
            "(T - T)",
            "abs(N)",
            "round(N)",
            "round(N, 3)",
            "length(X)",
        ),
        *("year(T)", "weekday(T)", "hour(T)", "hours_between(T, T)", "years_between(T, T)", "coalesce(N, N)", "sum(N)"),
        *("avg(N)", "count_distinct(X)", "avg(lines.price)", "share(N)", "rank(X, T)", "growth(N, T)", "running(N, X)"),
    ],
    "time": [
        "(T + 3000000)",
        "(T - 740000)",
        "(T + round(N))",
        "week(T)",
        "day(T)",
        "coalesce(T, T)",
        "max(T)",
        "previous(T, N)",
    ],
    "text": [
        "month(T)",
        "quarter(T)",
        "concat(X, X)",
        "concat(day(T), ' ')",
        "coalesce(X, X)",
        "min(X)",
        "max(lines.item)",
    ],
}
VALUES = {
    "number": [0, 1, 9, "2026", "Monday", 10**17],
    "time": ["9999", "0001", "last month", "9999-12-31", "now"],
    "text": ["a", "2026-03", "last year"],
}
KEYS = [
    *("entity", "from", "links", "computed", "group_by", "metrics", "having", "include_empty", "filters", "sort"),
    *("select", "top", "limit", "offset", "any", "none", "count", "where", "value", "if", "then", "else", "query"),
    *("field", "op", "conditions", "eq", "ne", "in", "not_in", "between", "exists", "regex", "contains", "gt", "lte"),
]
ATOMS = [
    None,
    True,
    False,
    0,
    -1,
    9,
    2**40,
    10**30,
    Decimal("1e-30"),
    "",
    " ",
    "\0",
    "\ud800",
    "(",
    "9999",
    "0001",
    "last month",
    "Monday",
    [],
    {},
    [[]],
    [None, {}],
]


class Mischief:
    def __init__(self, chance):
        self.chance = chance
        self.questions = Questions(chance)

    def next(self):
        chance = self.chance
        if chance.random() < 0.35:
            return self.spoiled(self.questions.next())
        kind = chance.choice(list(LEAVES))
        formula, (first, second) = self.formula(chance.randint(1, 3), kind), chance.choices(VALUES[kind], k=2)
        tests = [{"eq": first}, {"gt": first}, {"lt": first}, {"between": [first, second]}, {"not_in": [first, None]}]
        tests += [{"lte": {"field": self.formula(1, kind)}}, {chance.choice(KEYS[-10:]): chance.choice(ATOMS)}]
        test, other = chance.choice(tests), self.formula(chance.randrange(2))
        return {"entity": "order"} | chance.choice(
            [
                {"select": [formula], "sort": [{"field": formula}]},
                {"select": ["number"], "filters": {formula: test}},
                {"metrics": {"a": f"{chance.choice(['max', 'sum', 'count_distinct'])}({formula})"}},
                {"metrics": {"a": {"value": "count()", "where": {formula: test}}}},
                {"group_by": [formula, other], "include_empty": True, "filters": {"placed": "2026"}},
                {"group_by": [formula], "include_empty": True, "filters": {formula: test}},
                {"group_by": [formula], "having": {formula: test}},
            ]
        )

    def formula(self, depth, kind=None):
        """Mostly of the kind asked for."""
        chance = self.chance
        if kind is None or chance.random() < 0.03:
            kind = chance.choice(list(LEAVES))
        if not depth:
            return chance.choice(NAMES if chance.random() < 0.04 else LEAVES[kind])
        kinds = {"N": "number", "T": "time", "X": "text"}
        return re.sub(
            "[NTX]", lambda found: self.formula(chance.randrange(depth), kinds[found[0]]), chance.choice(SHAPES[kind])
        )

    def spoiled(self, query):
        chance, query = self.chance, copy.deepcopy(query)
        places = list(_places(query))
        holder, place = chance.choice(places)
        other, its = chance.choice(places)
        new = chance.choice([chance.choice(ATOMS), chance.choice(NAMES), self.formula(1), copy.deepcopy(other[its])])
        if isinstance(holder, dict) and chance.random() < 0.4:
            holder[chance.choice([*KEYS, *NAMES])] = chance.choice([new, holder.pop(place)])
        else:
            holder[place] = new
        return query


def _places(value):
    for place in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, place
        yield from _places(value[place])
