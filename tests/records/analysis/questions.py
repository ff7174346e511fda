"""Random queries about the company that all make sense, as the JSON that a model would send."""

from tests.records.analysis.company import CITIES, STATES, TIERS
from tests.records.reference import PERIODS

OWN = {
    "team": {"text": ["name", "code"], "number": ["budget"], "time": []},
    "customer": {"text": ["name", "city", "status", "code"], "number": ["credit"], "time": ["since"]},
    "order": {
        "text": ["status", "city", "customer_code"],
        "number": ["total", "weight", "number"],
        "time": ["placed", "sent", "due"],
    },
    "line": {"text": ["item", "status"], "number": ["qty", "price"], "time": []},
}
TO_ONE = {
    "team": {},
    "customer": {"team": "team", "boss": "customer", "boss.boss": "customer"},
    "order": {"customer": "customer", "customer.team": "team"},
    "line": {"order": "order", "order.customer": "customer", "order.customer.team": "team"},
}
TO_MANY = {
    "team": {"customers": "customer", "customers.orders": "order"},
    "customer": {"orders": "order", "orders.lines": "line", "reports": "customer", "reports.orders": "order"},
    "order": {"lines": "line"},
    "line": {},
}
# Rows that several of the entity's own may share.
SIBLINGS = {
    "team": {},
    "customer": {"team.customers": "customer"},
    "order": {"customer.orders": "order"},
    "line": {"order.lines": "line"},
}
UNITS = ("day", "week", "month", "quarter", "year")
ORDERS = ("eq", "ne", "gt", "gte", "lt", "lte")
VALUES = {
    "text": [*CITIES, *STATES, *STATES, "ACME", "émile", "Ç1", "ç3"],
    "number": ["0", "1", "2", "0.1", "0.15", "-0.35", "2.5", "10.05", "25"],
    "time": [*PERIODS, "2026-03-29", "2026-01-01", "2025-12-31"],
}


class Questions:
    """Only figures that a float holds without error are compared, sorted or ranked."""

    def __init__(self, chance):
        self.chance = chance

    def next(self):
        makers = (self.records, self.groups, self.over_a_result, self.with_empty_groups, self.windows, self.linked)
        query = self.chance.choices(makers, [5, 8, 3, 2, 2, 1])[0]()
        return query | self.often(0.2, {"limit": self.one(0, 1, 3, 1000), "offset": self.one(0, 0, 2, 70)})

    def one(self, *choices):
        return self.chance.choice(choices)

    def often(self, share, keys):
        return keys if self.chance.random() < share else {}

    def entity(self):
        return self.one("team", "customer", "customer", "order", "order", "order", "line", "line")

    def own(self, entity, kind):
        return self.one(*OWN[entity][kind])

    def path(self, entity, kind):
        ways = {"": entity} | self.often(0.4 if OWN[entity][kind] else 1, TO_ONE[entity])
        return self.one(*(f"{way}.{name}".lstrip(".") for way, target in ways.items() for name in OWN[target][kind]))

    def kind(self, entity):
        return self.one("text", "number", *["time"] * (entity != "team"))

    def number(self, entity):
        """It has a field of the row itself, so it may be added up."""
        own, other = self.own(entity, "number"), self.path(entity, "number")
        # A float and a decimal together are inexact.
        other = own if "weight" in own + other else other
        choices = [own, own, f"{own} * {other}", f"{own} - {other} * 2", f"-({own} + 1.5)", f"abs({own})"]
        choices += [f"round({own} * 0.5, 1)", f"coalesce({own}, {other}, 7)", f"length({self.own(entity, 'text')})"]
        if OWN[entity]["time"]:
            start, end = self.own(entity, "time"), self.one(self.path(entity, "time"), "today")
            choices += [f"{self.one('days', 'months', 'years')}_between({start}, {end})", f"{end} - {start}"]
        return self.one(*choices)

    def formula(self, entity, kind):
        path = self.path(entity, kind)
        if self.chance.random() < 0.6:
            return path
        if kind == "number":
            return self.one(self.number(entity), self.related(entity, SIBLINGS[entity]) or path)
        other = self.path(entity, kind)
        if kind == "text":
            return self.one(f"coalesce({path}, {other}, 'Ünknown')", f"concat({path}, '-É', {other})")
        return self.one(f"{path} + 3", f"{path} - 400", f"day({path})")

    def related(self, entity, more=()):
        """A figure of the related rows."""
        ways = TO_MANY[entity] | dict(more)
        if not ways:
            return None
        way = self.one(*ways)
        first, second = (f"{way}.{self.own(ways[way], 'number')}" for _ in range(2))
        second = first if "weight" in first + second else second
        function = self.one("sum", "avg", "min", "max", "count")
        return self.one(f"count({way})", f"{function}({first})", f"{function}({first} * {second})")

    def narrowed(self, entity, formula):
        """With a condition on the rows at each step of its way."""
        way = max((each for each in TO_MANY[entity] if f"({each})" in formula or f"({each}." in formula), key=len)
        steps = {"": entity} | {
            each: target for each, target in TO_MANY[entity].items() if f"{way}.".startswith(f"{each}.")
        }
        where = {}
        for step in self.chance.sample(list(steps), self.chance.randint(1, len(steps))):
            # A bare name would be taken for the related rows' own.
            name = (
                self.own(steps[step], "text")
                if step
                else {"team": "budget", "customer": "credit", "order": "total"}[entity]
            )
            if step or steps[way] != entity:
                where[f"{step}.{name}".lstrip(".")] = self.test("text" if step else "number")
        return {"value": formula, "where": where} if where else formula

    def test(self, kind):
        first, second = self.chance.choices(VALUES[kind], k=2)
        op = self.one(*ORDERS, "in", "not_in", "between", "exists", *["contains", "regex"] * (kind == "text"))
        special = {
            "in": [first, second, None],
            "not_in": [first, second],
            "between": [first, second],
            "exists": first < second,
        }
        return {op: (special | {"regex": "^[oa]", "contains": first[1:3]}).get(op, first)}

    def filter(self, entity, depth=2):
        roll, kind, ways = self.chance.random(), self.kind(entity), TO_MANY[entity] | SIBLINGS[entity]
        if depth and roll < 0.2:
            parts = [self.filter(entity, depth - 1) for _ in range(2)]
            # Beside another test of the same rows, a bare one would be about the same row.
            return {
                "op": self.one("and", "or", "or", "not"),
                "conditions": [{"op": "or", "conditions": parts[:1]}, parts[1]],
            }
        if depth and roll < 0.5:
            way = self.one(*ways)
            inner = self.filter(ways[way], depth - 1 - way.count(".")) if "." not in way else self.filter(ways[way], 0)
            tally = {"count": {self.one(*ORDERS): self.one(0, 1, 2, 3)}} | self.often(0.6, {"where": inner})
            return {way: self.one({"any": inner}, {"none": inner}, {"none": {}}, tally)}
        if depth and roll < 0.56:
            way = self.one(*ways)
            text, number = (f"{way}.{self.own(ways[way], each)}" for each in ("text", "number"))
            bare = {text: {"gte": "open"}, number: {"gt": "0", "lte": self.one("2", "25")}}
            return {"op": "or", "conditions": [bare]}
        subject = self.formula(entity, kind) if depth else self.path(entity, kind)
        if roll > 0.9:
            return {
                subject: {
                    self.one(*ORDERS): {"field": self.formula(entity, kind) if depth else self.path(entity, kind)}
                }
            }
        if depth and roll > 0.75:
            return {subject: self.against_a_query(kind, depth - 1)}
        return {subject: self.test(kind)}

    def against_a_query(self, kind, depth):
        entity = self.one("customer", "order", "line")
        query = {"entity": entity} | self.often(0.5, {"filters": self.filter(entity, depth)})
        if self.chance.random() < 0.5:
            return {self.one("in", "not_in"): {"query": query | {"select": [self.path(entity, kind)]}}}
        figure = (
            f"avg({self.own(entity, kind)})"
            if kind == "number"
            else f"{self.one('min', 'max')}({self.path(entity, kind)})"
        )
        return {self.one(*ORDERS): {"query": query | {"metrics": {"it": figure}}}}

    def ordering(self, names):
        chosen = self.chance.sample(names, self.chance.randint(1, min(2, len(names))))
        sort = [{"field": name, "order": self.one("asc", "desc")} for name in chosen]
        return self.often(0.6, {"sort": sort}) | self.often(0.25, {"top": self.one(1, 3, 8)})

    def rows(self, entity):
        either = {"if": self.filter(entity, 1), "then": self.number(entity)} | self.often(0.5, {"else": "1"})
        label = {"if": self.filter(entity, 0), "then": "'Big'", "else": self.path(entity, "text")}
        return {"entity": entity, "computed": {"part": either, "label": label}} | self.often(
            0.65, {"filters": self.filter(entity)}
        )

    def records(self):
        query = self.rows(entity := self.entity())
        names = [self.formula(entity, self.kind(entity)) for _ in range(3)] + [
            self.one("part", "label", *TO_ONE[entity])
        ]
        if figure := self.related(entity):
            query["computed"]["theirs"] = self.narrowed(entity, figure)
            names.append("theirs")
        shown = [*names, f"({self.number(entity)}) / {self.path(entity, 'number')}"]
        shown += ["hours_between(placed, sent)", "round(total / 8, 2)"] * (entity == "order")
        return query | {"select": list(dict.fromkeys(shown))} | self.ordering(names)

    def keys(self, entity):
        """Each with the name of its column."""
        choices = {
            path: path for path in (self.path(entity, "text"), self.path(entity, "number"), "label", *TO_ONE[entity])
        }
        choices |= {"vip": "vip", "tier": "tier"} if entity == "customer" else {}
        for function in self.chance.sample(
            [*UNITS, *UNITS, "weekday", "month_number", "day_number"], 3 * (entity != "team")
        ):
            if function not in choices.values():
                choices[f"{function}({self.path(entity, 'time')})"] = function
        choices |= {"hour(placed)": "hour"} if entity == "order" else {}
        # That field is the same key as its reference.
        choices = {path: name for path, name in choices.items() if not path.endswith("customer_code")}
        return dict(self.chance.sample(list(choices.items()), self.one(0, 1, 1, 1, 2, 2)))

    def metric(self, entity):
        if self.chance.random() < 0.3 and (figure := self.related(entity)):
            return self.one(figure, self.narrowed(entity, figure), f"avg(count({self.one(*TO_MANY[entity])}))")
        anything = self.formula(entity, self.kind(entity))
        function = self.one("sum", "avg")
        formula = self.one(
            "count()",
            f"{function}({self.number(entity)})",
            f"{function}({self.own(entity, 'number')})",
            f"{self.one('count', 'count_distinct', 'min', 'max')}({anything})",
            "count(part)",
        )
        return self.one(formula, {"value": formula, "where": self.filter(entity, 1)})

    def groups(self):
        query, keys = self.rows(entity := self.entity()), self.keys(entity)
        metrics = {"a": self.metric(entity), "b": self.metric(entity), "t": f"sum({self.own(entity, 'number')})"}
        more = {"mean": "t / count()", "size": {"if": {"count()": {"gt": 2}}, "then": "t * 2", "else": "0.5"}}
        query |= {"metrics": metrics | self.often(0.3, more)} | ({"group_by": list(keys)} if keys else {})
        having = {self.one("t", "count()"): self.one(self.test("number"), {"gt": {"field": "count()"}})}
        return query | self.often(0.3, {"having": having}) | self.ordering([*metrics, *keys.values(), "count()"])

    def over_a_result(self):
        entity, key = self.one(("order", "customer"), ("customer", "team"), ("line", "order.customer"))
        inner = self.rows(entity) | self.ordering(["t"])
        if self.chance.random() < 0.3:
            inner["computed"]["t"] = self.number(entity)
            inner, keys = inner | {"select": ["t", "label"]}, ["label"]
        else:
            inner |= {"group_by": [key], "metrics": {"t": f"sum({self.number(entity)})"}}
            keys = [f"{key}.name", f"{key}.code"]
        above = {"gt": {"query": {"from": inner, "metrics": {"it": "avg(t)"}}}}
        outer = {"from": inner} | self.often(0.5, {"filters": {"t": self.one(self.test("number"), above)}})
        summary = {"metrics": {"n": "count()", "m": f"{self.one('avg', 'sum', 'max')}(t)"}}
        summary |= self.often(0.6, {"group_by": [self.one(*keys)]})
        return outer | self.one(summary, summary, {"select": [*keys, "t * 2"]} | self.ordering(["t", *keys]))

    def with_empty_groups(self):
        field = self.one("placed", "due")
        periods = ["last month", "2026-03", "2026-Q2", "2026", "15 days ago", "this week", "2025-12-31"]
        first, second = self.chance.sample(periods, 2)
        test = self.one({"eq": first}, {"in": [first, second]}, {"gte": "2026-03", "lte": "today", "ne": second})
        if "2026" in (first, second) or "this week" in (first, second):
            test["lte"] = "today"
        filters = {field: test} | self.often(0.4, {"customer.tier": {"ne": self.one(*TIERS)}})
        filters |= self.often(0.3, {"customer.city": self.test("text")}) | self.often(
            0.3, {"status": self.test("text")}
        )
        keys = [f"{self.one(*UNITS)}({field})", self.one("customer", "customer.tier", "status")]
        metrics = {
            "n": "count()",
            "t": "sum(total)",
            "w": "avg(weight)",
            "c": self.one("count_distinct(city)", "max(city)"),
        }
        keys = self.chance.sample(keys, self.one(1, 2))
        return {"entity": "order", "filters": filters, "group_by": keys, "metrics": metrics, "include_empty": True}

    def windows(self):
        unit, within = self.one(*UNITS), self.one([], ["status"])
        inner = {"entity": "order", "group_by": [f"{unit}({self.one('placed', 'due')})", *within]}
        inner |= {"metrics": {"t": self.one("sum(total)", "count()", "max(weight)")}}
        columns = {name: f"{name}({', '.join(['t', *within])})" for name in ("share", "rank")}
        columns |= {
            name: f"{name}({', '.join(['t', unit, *within])})" for name in ("previous", "change", "growth", "running")
        }
        columns = {f"its_{name}": formula for name, formula in self.chance.sample(list(columns.items()), 3)}
        records = {
            "entity": "order",
            "select": ["number", "previous(total, due, status)", "rank(total)", "running(total, due)"],
        }
        query = self.one({"from": inner, "computed": columns}, inner | {"metrics": inner["metrics"] | columns})
        return self.one(query | self.ordering(["t"]), query, query, records | {"filters": self.filter("order", 1)})

    def linked(self):
        links = {
            "local": {"entity": "order", "field": "city", "to": "city"},
            "desk": {"entity": "team", "field": "city", "to": "code"},
        }
        query = {"entity": "customer", "links": links}
        query |= self.often(0.6, {"filters": {"local": {self.one("any", "none"): self.filter("order", 1)}}})
        summary = {"group_by": ["desk.name"], "metrics": {"n": "count()", "m": "max(local.total)"}}
        return query | self.one(summary, {"select": ["code", "desk.budget", "sum(local.total)", "count(local.lines)"]})
