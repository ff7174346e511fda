"""The right value, or the refusal, where a query could be read in two ways or count something twice."""

import re
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from records.errors import InvalidError, LimitError
from records.query_json import read_any_query
from records.query_spelling import query_json
from records.readings import describe_query
from tests.records.analysis.company import document
from tests.records.documents import app, schema, typed

pytestmark = pytest.mark.both_databases

LOCAL = {"local": {"entity": "order", "field": "city", "to": "city"}}


class Asker:
    def __init__(self, person):
        self.view = person.view

    def __call__(self, entity, **arguments):
        """The rows as tuples, or as bare values where there is one column."""
        query = self.query(entity, arguments)
        rows = [tuple(item.values()) for item in self.view.run(query).items]
        assert describe_query(self.view, query)
        assert read_any_query(query_json(query)) == query
        return [row[0] if len(row) == 1 else row for row in rows]

    def query(self, entity, arguments):
        return read_any_query({"from" if isinstance(entity, dict) else "entity": entity, **arguments})

    def reading(self, entity, **arguments):
        return describe_query(self.view, self.query(entity, arguments))

    def refusal(self, entity, **arguments):
        with pytest.raises(InvalidError) as refused:
            self(entity, **arguments)
        return str(refused.value)


@pytest.fixture
def ask(world):
    world.apply(document(crowded=False, linked=True))
    admin = world.user("admin@example.com", "domain_admin")
    admin.fill(
        "customer",
        "code name city status credit",
        ("a", "Acme", "Oslo", "open", 100),
        ("b", "Acme", "Oslo", "void", 5),
    )
    admin.fill("customer", "code name city boss_code", ("c", "Cole", "Rome", "a"))
    admin.fill("customer", "code name city boss_code", ("d", "Dunn", "Lima", "c"))
    admin.fill(
        "order",
        "number customer_code status total due city",
        (1, "a", "open", 50, "2026-01-10", "Oslo"),
        (2, "a", "paid", 500, "2026-03-20", "Oslo"),
        (3, "b", "open", 70, "2026-06-05", "Rome"),
        (4, "b", "paid", 1, None, None),
    )
    lines = [
        (1, "tea", "void", 1),
        (1, "tea", "void", 2),
        (1, "milk", "void", 4),
        (2, "tea", "open", 8),
        (3, "tea", "open", 16),
    ]
    admin.fill("line", "order_number item status qty", *lines)
    return Asker(admin)


def test_a_link_to_one_record_is_refused_where_a_value_finds_two(world):
    names = [{"name": "name"}, {"name": "tier"}]
    sales = [{"name": "client_name"}, {"name": "amount", "type": "integer"}]
    rule = {"entity": "client", "filter_field": "tier", "filter_match": "$user.tier"}
    schemas = [{"name": "Client", "attributes": names}, {"name": "Sale", "attributes": sales}]
    world.apply({"schemas": schemas, "policies": [{"role": "rep", "rules": [rule, {"entity": "sale"}]}]})
    admin = world.user("admin@example.com", "domain_admin")
    admin.fill("client", "name tier", ("Ash", "gold"), ("Elm", "gold"), ("Yew", "tin"), ("Fir", "tin"), ("Fir", "tin"))
    admin.fill("sale", "client_name amount", ("Ash", 1), ("Elm", 2), ("Yew", 4), ("Oak", 8))
    link = {"entity": "client", "field": "client_name", "to": "name", "one": True}
    by_tier = {"links": {"client": link}, "group_by": ["client.tier"], "metrics": ["sum(amount)"]}
    assert Asker(admin)("sale", **by_tier) == [("gold", 3), ("tin", 4), (None, 8)]
    admin.fill("client", "name tier", ("ASH", "tin"))
    assert re.match('2 clients have "Ash" as their name', Asker(admin).refusal("sale", **by_tier), re.IGNORECASE)
    # A namesake that is hidden is neither counted nor given away.
    assert Asker(world.user("rep@example.com", "rep", attributes={"tier": "gold"}))("sale", **by_tier) == [
        ("gold", 3),
        (None, 12),
    ]


def test_nothing_is_counted_twice(ask):
    assert ask("order", filters={"lines.item": "tea"}, metrics=["sum(total)"]) == [620]
    assert ask("customer", metrics=["sum(credit)", "sum(orders.total)", "sum(orders.lines.qty)"]) == [(105, 621, 31)]
    for formula in ("sum(order.total)", "avg(today - order.due)", "sum(count(order.lines))"):
        assert "once for each of its lines" in ask.refusal("line", metrics=[formula])
    listing = {"entity": "line", "select": ["item", "order.total"]}
    assert "once for each" in ask.refusal(listing, metrics=["sum(order.total)"])
    assert not ask.view.outline(read_any_query(listing)).entity.fields["order.total"].adds_up
    assert "count twice" in ask.refusal("customer", links=LOCAL, metrics=["sum(local.total)"])
    assert ask("line", computed={"each": "order.total"}, metrics=["sum(each)"]) == [720]
    # Here each order, and each city, has only one row.
    assert ask({"entity": "line", "group_by": ["order"]}, metrics=["sum(order.total)"]) == [620]
    assert ask({"entity": "customer", "group_by": ["city"]}, links=LOCAL, metrics=["sum(local.total)"]) == [620]


def test_a_condition_beside_an_aggregate_is_about_the_rows_that_it_names(ask):
    def total(where, formula="sum(orders.lines.qty)"):
        return {"metrics": {"it": {"value": formula, "where": where}}}

    assert ask("customer", **total({"orders.status": "open"})) == [23]
    assert (
        ask("customer", **total({"orders.lines.status": "open"}))
        == ask("customer", **total({"status": "open"}))
        == [24]
    )
    assert ask("customer", **total({"credit": {"gt": 50}, "orders.status": "open"})) == [7]
    assert ask.reading("customer", **total({"orders.status": "open", "status": "void"})) == (
        "it (total qty of lines) (only orders where status is open, and their lines where status is void), "
        "over all customers"
    )
    assert ask(
        "customer", **total({"orders.total * orders.number": {"gt": {"field": "orders.total"}}}, "count(orders)")
    ) == [3]
    assert "unclear" in ask.refusal("customer", **total({"status": "open"}, "sum(orders.total) / count()"))
    assert "mixes" in ask.refusal("customer", **total({"orders.total": {"gt": {"field": "credit"}}}))
    assert "mixes" in ask.refusal("customer", computed={"total": "2"}, metrics=["sum(orders.number * total)"])
    assert "move the condition" in ask.refusal(
        "customer", filters={"orders.status": "open"}, metrics=["sum(orders.total)"]
    )
    assert ask("customer", filters={"orders": {"any": {"status": "open"}}}, metrics=["sum(orders.total)"]) == [621]


def test_conditions_on_related_rows(ask):
    def codes(filters):
        return ask("customer", filters=filters, select=["code"])

    assert codes({"orders.total": {"gt": 60, "lt": 80}}) == ["b"]
    assert codes({"orders.status": "paid", "orders.total": {"gt": 60}}) == ["a"]
    assert ask.reading("customer", filters={"orders.total": {"gt": 60, "lt": 80}}) == (
        "customers where there are some orders (where total is over 60 and total is under 80)"
    )
    assert ask("order", filters=[{"lines.item": "tea"}, {"lines.item": "milk"}], select=["number"]) == [1]
    assert codes({"orders.lines": {"any": {"orders.status": "paid", "status": "open"}}}) == ["a"]
    assert codes({"orders.lines": {"count": 3, "where": {"orders.status": "open"}}}) == ["a"]
    # Inside "any", a filter means what it would if those rows were asked themselves.
    assert codes({"reports": {"any": {"reports.city": "Lima"}}}) == ["a"]
    assert codes({"orders": {"any": {"orders.total": 70}}}) == ["b"]
    assert codes({"orders.customer": {"any": {"status": {"eq": {"field": "status"}}, "credit * credit": 25}}}) == ["b"]
    assert codes({"orders": {"exists": False}}) == ["c", "d"]
    assert "say which is meant" in ask.refusal("customer", filters={"orders.due": {"exists": False}})


def test_a_query_to_compare_with_gives_the_column_that_is_meant(ask):
    busiest = {"entity": "line", "group_by": ["order"], "metrics": {"n": "count()"}, "top": 1}
    busiest["sort"] = [{"field": "n", "order": "desc"}]
    for query in (busiest, busiest | {"select": ["order"]}):
        assert ask("order", filters={"number": {"eq": {"query": query}}}, select=["total"]) == [50]
        having = {"order": {"in": {"query": query}}}
        assert ask("line", group_by=["order"], having=having, select=["sum(qty)"]) == [7]
    assert ask("line", filters={"qty": {"gt": {"query": busiest}}}, select=["qty"]) == [4, 8, 16]
    assert '"select" one of' in ask.refusal("line", filters={"qty": {"in": {"query": busiest}}})
    payers = {"entity": "order", "filters": {"total": 70}, "group_by": ["customer"], "select": ["customer"]}
    assert ask("customer", filters={"code": {"in": {"query": payers}}}, select=["code"]) == ["b"]
    assert ask("customer", filters={"name": {"in": {"query": payers}}}, select=["code"]) == ["a", "b"]
    # Order 4 has no city, which in SQL would leave no customer at all.
    cities = {"query": {"entity": "order", "select": ["city"]}}
    assert ask("customer", filters={"city": {"not_in": cities}}, select=["code"]) == ["d"]


def test_a_bucket_is_tested_with_any_date(ask):
    def numbers(filters):
        return ask("order", filters=filters, select=["number"])

    assert numbers({"month(due)": "last month"}) == numbers({"quarter(due)": "2026-05"}) == [3]
    assert numbers({"week(due)": "2026-03-20"}) == numbers({"month(due)": {"in": ["2026-03", "2025"]}}) == [2]
    assert numbers({"year(due)": "this year"}) == numbers({"year(due)": 2026}) == [1, 2, 3]
    assert numbers({"weekday(due)": "Friday"}) == [2, 3]
    assert ask("order", group_by=["month(due)"], having={"month": {"gte": "2026-03-01"}}) == ["2026-03", "2026-06"]
    assert "month_number" in ask.refusal("order", filters={"month(due)": 3})
    assert ask("order", filters={"number": 1}, select=["due - 2026-01-01", "concat(due, ' x')", "1 + due"]) == [
        (9, "2026-01-10 x", date(2026, 1, 11))
    ]


def test_empty_groups_are_only_those_that_could_have_had_rows(ask):
    def counts(keys, filters=None, entity="order", metric="count()"):
        return ask(entity, group_by=keys, filters=filters, metrics=[metric], include_empty=True)

    assert counts(["customer.code", "customer.city"]) == [
        ("a", "Oslo", 2),
        ("b", "Oslo", 2),
        ("c", "Rome", 0),
        ("d", "Lima", 0),
    ]
    either = {"op": "or", "conditions": [{"customer.city": "Lima"}, {"customer_code": "a"}]}
    assert counts(["customer.code"], either) == [("a", 2), ("d", 0)]
    assert counts(["name"], {"city": "Rome"}, "customer", "count(orders)") == [("Cole", 0)]
    assert counts(["month(due)"], {"due": ["2026-01", "2026-04"]}) == [("2026-01", 1), ("2026-04", 0)]
    assert counts(["year(due)", "quarter(due)"], {"due": {"gte": "2025-Q4"}}) == [
        *((2025, "2025-Q4", 0), (2026, "2026-Q1", 2), (2026, "2026-Q2", 1), (2026, "2026-Q3", 0))
    ]
    assert counts(["weekday(due)"], {"number": 1}) == [(day, int(day == 6)) for day in range(1, 8)]
    assert counts(["week(due)"], {"due": {"between": ["9999-12-26", "9999-12-31"]}}) == [
        (date(9999, 12, 20), 0),
        (date(9999, 12, 27), 0),
    ]


def test_windows_keep_to_their_own_rows(ask):
    # Both customers are called Acme.
    shares = {"t": "sum(total)", "part": "round(share(t, customer))"}
    assert ask("order", group_by=["customer", "status"], metrics=shares, select=["part"]) == [9, 91, 99, 1]
    growth = {"group_by": ["month(due)", "status"], "metrics": {"it": "growth(count(), month)"}}
    assert "Write growth(..., month, status)" in ask.refusal("order", **growth)
    assert "two columns" in ask.refusal("order", computed={"month": "1"}, group_by=["month", "month(due)"])


def test_numbers_are_exact_or_refused(ask):
    def one(formula):
        return ask("order", filters={"number": 1}, select=[formula])[0]

    assert one("round(1234567890123456.75, 1)") == Decimal("1234567890123456.8")
    assert one("round(0.4999999)") == 0
    assert (one("round(-2.5)"), one("round(201 / 200, 2)")) == (-3, Decimal("1.01"))
    assert one("due + 3000000") is one("due - 740000") is None
    for formula in ("total * 999999999999999999", "round(total / 1 * 999999999999999999)"):
        with pytest.raises(LimitError):
            one(formula)
    with pytest.raises(LimitError):
        ask("order", metrics={"it": "sum(1 / 1" + " * 100000000000000000" * 18 + ")"})


def test_mistakes_are_refused_with_their_correction(ask):
    assert "'single quotes'" in ask.refusal("order", computed={"size": {"if": {"total": 1}, "then": "big"}})
    assert 'no field "nothing"' in ask.refusal("order", computed={"unused": "nothing + 1"}, select=["number"])
    assert "Its columns are: status." in ask.refusal({"entity": "order", "group_by": ["status"]}, select=["total"])
    assert "A condition goes beside it" in ask.refusal("order", select=["total > 5"])


def test_fields_may_have_any_name(world):
    names = ["price (net)", "unit price", "count", "today", "conditions", "op", "a-b", "2026", "Größe", "it's", "`x`"]
    thing = schema("thing", *(typed(name, "integer") for name in names), references=[{"name": "box"}])
    world.apply(app(schema("box", typed("weight", "decimal"), title_field="weight"), thing))
    admin = world.user("admin@example.com", "domain_admin")
    [box] = admin.create("box", {"weight": "1.5"})
    admin.create("thing", *(dict.fromkeys(names, n) | {"box_uuid": box["uuid"]} for n in (1, 2)))
    ask = Asker(admin)
    assert ask("thing", group_by=["box"], select=["box"]) == [Decimal("1.5")]
    for name in names:
        inside = name.replace("`", "``")
        test = {"field": name, "op": "gt", "value": 1}
        assert ask("thing", filters=test, group_by=[name], metrics={"it": f"sum(`{inside}` * 2)"}) == [(2, 4)], name
        narrowed = {"value": f"sum(`things.{inside}`)", "where": {f"`{inside}` + 1": 3}}
        assert ask("box", filters={"things": {"any": test}}, metrics={"it": narrowed}) == [2], name


def test_every_kind_of_zone_name_has_its_own_days_and_hours(world):
    world.apply(app(schema("event", typed("at", "datetime"))))
    moments = [
        datetime(year, month, 15, 23, 40, tzinfo=UTC) for year in (1, 1880, 1975, 2026, 2099) for month in (1, 7)
    ]
    moments.append(datetime(9999, 12, 29, 23, 59, 59, 999999, UTC))
    world.user("admin@example.com", "domain_admin").create("event", *({"at": each} for each in moments))
    zones = [
        "CET",
        "EET",
        "EST",
        "EST5EDT",
        "GMT+0",
        "Etc/GMT+5",
        "Israel",
        "Asia/Calcutta",
        "Europe/Dublin",
        "Pacific/Apia",
    ]
    for number, zone in enumerate(zones):
        ask = Asker(world.user(f"{number}@example.com", "domain_admin", timezone=zone))
        local = [each.astimezone(ZoneInfo(zone)) for each in moments]
        assert ask("event", select=["day(at)", "hour(at)"]) == [(each.date(), each.hour) for each in local], zone
