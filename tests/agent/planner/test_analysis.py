"""Totals, groups, rankings and related rows. The requests are model-written."""

from contextlib import closing
from decimal import Decimal

import pytest

from agent.planner.planning import plan, read
from app import Settings
from tests.agent.planner.conftest import NAME, NUMBER, attributes
from tests.support.world import World

SCHEMAS = [
    {"name": "Customer", "attributes": attributes(name=NAME, country="string", segment=["shop", "hotel"])},
    {"name": "Product", "attributes": attributes(name=NAME, category=["hardware", "tea"], price="decimal")},
    {
        "name": "Order",
        "attributes": attributes(
            number=NUMBER,
            status=["open", "shipped", "cancelled"],
            total="decimal",
            freight="decimal",
            order_date="date",
            shipped_date="date",
        ),
        "references": [{"name": "Customer"}],
    },
    {
        "name": "OrderLine",
        "parent_type": "order",
        "attributes": attributes(quantity="integer", unit_price="decimal"),
        "references": [{"name": "Product"}],
    },
]

# Customer, status, freight, ordered, shipped, and the lines' products and quantities.
ORDERS = [
    ("Acme", "shipped", 10, "2025-03-05", "2025-04-01", {"Bolt": 5, "Drill": 1}),
    ("Acme", "shipped", 20, "2025-12-20", "2026-01-02", {"Sencha": 10}),
    ("Acme", "open", 1, "2026-03-10", None, {"Bolt": 1}),
    ("Bravo", "open", 40, "2026-03-11", None, {"Drill": 3, "Sencha": 2}),
    ("Cosy Inn", "cancelled", 4, "2026-05-01", None, {"Sencha": 1}),
]
PRODUCTS = {"Bolt": ("hardware", 2), "Drill": ("hardware", 100), "Sencha": ("tea", 5), "Matcha": ("tea", 9)}
CUSTOMERS = {
    "Acme": ("Germany", "shop"),
    "Bravo": ("France", "shop"),
    "Cosy Inn": ("Germany", "hotel"),
    "Dormant": ("Spain", "shop"),
}


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    """The orders come to 110, 50, 2, 310 and 5."""
    with closing(World(Settings(tmp_path_factory.mktemp("trade")))) as world:
        world.apply({"schemas": SCHEMAS})
        person = world.user("admin@example.com", "domain_admin")
        customers = ({"name": name, "country": a, "segment": b} for name, (a, b) in CUSTOMERS.items())
        products = ({"name": name, "category": a, "price": b} for name, (a, b) in PRODUCTS.items())
        records = (*person.create("customer", *customers), *person.create("product", *products))
        uuids = {each["name"]: each["uuid"] for each in records}
        for number, (customer, status, freight, ordered, shipped, lines) in enumerate(ORDERS, 1):
            total = sum(PRODUCTS[name][1] * count for name, count in lines.items())
            values = {"status": status, "total": total, "freight": freight, "order_date": ordered}
            [order] = person.create(
                "order", values | {"number": number, "shipped_date": shipped, "customer_uuid": uuids[customer]}
            )
            for name, count in lines.items():
                line = {"product_uuid": uuids[name], "quantity": count, "unit_price": PRODUCTS[name][1]}
                person.create("order_line", line | {"parent_uuid": order["uuid"]})
        yield person


def talk(person, *messages):
    """The last reply."""
    reply = person.chat(messages[0])
    for message in messages[1:]:
        reply = person.chat(message, session_id=reply["session_id"])
    return reply


def rows(reply):
    """Groups as tuples and records by their name or number. A lone figure stands bare."""
    assert reply["tool_calls"], reply["response"]
    items = reply["tool_calls"][0]["result"]["items"]
    if items and "uuid" in items[0]:
        return [item.get("name") or item["number"] for item in items]
    found = [tuple(value for name, value in item.items() if not name.endswith("uuid")) for item in items]
    return [each[0] if len(each) == 1 else each for each in found]


ANSWERS = {
    "total freight": [75],
    "average order total last year": [80],
    "lowest and highest freight": [(1, 40)],
    "min, max and average freight": [(5, 1, 40, 15)],
    "how many different countries": [3],
    "total price times quantity": [477],
    "revenue": [477],
    "what were our sales in March": [312],
    "how much did Acme spend": [162],
    "tea revenue this year": [15],
    "revenue from hotels": [5],
    "total value of open orders": [312],
    "total of orders that contain hardware": [422],
    "total freight of the top 2 orders": [50],
    "how many Sencha did we sell": [13],
    "average orders per customer": [Decimal("1.25")],
    "what percentage of orders are open": [(40, 2, 5)],
    "how much did we pay in freight": [75],
    "add up the open orders": [312],
    "average order size by year": [(2025, 80), (2026, pytest.approx(Decimal(317) / 3))],
    "average yearly revenue": [Decimal("238.5")],
    "products that sold more than 10 units": [("Sencha", 13)],
    "which shops have open orders": ["Acme", "Bravo"],
    "what categories are there": ["hardware", "tea"],
    "orders by status": [("open", 2), ("shipped", 2), ("cancelled", 1)],
    "revenue by country": [("France", 310), ("Germany", 167)],
    "revenue by customer segment, by year": [("hotel", 2026, 5), ("shop", 2025, 160), ("shop", 2026, 312)],
    "freight broken down by customer": [("Bravo", 40), ("Acme", 31), ("Cosy Inn", 4)],
    "monthly sales in 2025": [("2025-03", 110), ("2025-12", 50)],
    "revenue by category last year": [("hardware", 110), ("tea", 50)],
    "orders shipped per month in 2026": [("2026-01", 1)],
    "orders per customer, including those with no orders": [("Acme", 3), ("Bravo", 1), ("Cosy Inn", 1), ("Dormant", 0)],
    "countries with total freight over 36": [("France", 40)],
    "customers with revenue under 10": [("Cosy Inn", 5), ("Dormant", 0)],
    "customers with above average revenue": [("Bravo", 310), ("Acme", 162)],
    "how many customers have revenue over 100": [2],
    "top 2 customers by total freight": [("Bravo", 40), ("Acme", 31)],
    "top 5 customers in Germany": [("Acme", 162), ("Cosy Inn", 5)],
    "which product sold the most": [("Sencha", 13)],
    "which customer has the fewest orders": [("Dormant", 0)],
    "freight as a percentage of revenue by country": [("Germany", 21), ("France", Decimal("12.9"))],
    "best month": [("2026-03", 312)],
    "share of freight by year": [(2025, 30, 40), (2026, 45, 60)],
    "customers with more than 2 orders": ["Acme"],
    "customers with fewer than 2 orders": ["Bravo", "Cosy Inn", "Dormant"],
    "customers with no orders": ["Dormant"],
    "customers with no orders in 2025": ["Bravo", "Cosy Inn", "Dormant"],
    "customers who haven't ordered since April": ["Acme", "Bravo", "Dormant"],
    "customers in Germany with no open orders": ["Cosy Inn"],
    "customers who bought Drill": ["Acme", "Bravo"],
    "products that were never sold": ["Matcha"],
    "orders that contain hardware": [1, 3, 4],
    "orders with at least 2 products": [1, 4],
    "orders above average": [1, 4],
    "orders with freight above the average": [2, 4],
    "orders with freight over total": [],
}


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_a_question_gets_the_right_rows(admin, question, expected):
    assert rows(talk(admin, question)) == expected


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ("open orders; total those", [312]),
        ("open orders; sum their freight", [41]),
        ("open orders; total those; and the average?", [156]),
        ("open orders; total those; list them", [3, 4]),
        ("open orders; group that by country", [("France", 1), ("Germany", 1)]),
        ("open orders; what about shipped", [1, 2]),
        ("open orders; which of those are shipped", []),
        ("open orders; total of those that are shipped", [0]),
        ("open orders; the shipped ones", [1, 2]),
        ("open orders; customers in Spain", ["Dormant"]),
        ("orders; just the open ones; top 1 of those", [4]),
        ("orders over 3; only under 100", [2, 5]),
        ("orders in 2025; only March", [1]),
        ("top 2 orders; just the shipped ones", [1]),
        ("top 2 orders; only last year", [1, 2]),
        ("top 2 orders; average freight of those", [25]),
        ("revenue by country; now by year", [(2025, 160), (2026, 317)]),
        ("revenue by country; only last year", [("Germany", 160)]),
        ("revenue by country; what about freight", [("France", 40), ("Germany", 35)]),
        ("revenue by country; only the ones over 200", [("France", 310)]),
        ("revenue by year; break that down by segment", [(2025, "shop", 160), (2026, "hotel", 5), (2026, "shop", 312)]),
        ("revenue in 2025; now by product", [("Drill", 100), ("Sencha", 50), ("Bolt", 10)]),
        ("orders shipped in 2026; by year", [(2026, 1)]),
        ("freight by year; what is the growth", [(2025, 30, None), (2026, 45, 50)]),
        ("freight by year; running total", [(2025, 30, 30), (2026, 45, 75)]),
        (
            "freight by year; as percentages; only Germany",
            [(2025, 30, pytest.approx(Decimal(600) / 7)), (2026, 5, pytest.approx(Decimal(100) / 7))],
        ),
        ("freight by year; rank them; just 2025", [(2025, 30, 2)]),
        ("freight by year; as percentages; only 2025", [(2025, 30, 40)]),
        ("freight by year; as percentages; only 2025; what about 2026", [(2026, 45, 60)]),
        ("freight by year; as percentages; only 2025; total those", [30]),
        ("freight by year; as percentages; only 2026; only hotels", [(2026, 4, 100)]),
        ("freight by year; as percentages; only the ones over 40", [(2026, 45, 60)]),
        ("freight by country; rank them; just Germany", [("Germany", 35, 2)]),
        ("freight by customer; rank them; only Acme", [("Acme", 31, 2)]),
        ("freight by customer; rank them; only Acme; by year", [(2025, 30), (2026, 1)]),
        ("freight by month in 2026; what is the growth; only April", [("2026-04", 0, -100)]),
        ("freight by month in 2025; running total; what about May 2026", [("2026-05", 4, 75)]),
        ("top 2 customers by freight; sort by name", [("Acme", 31), ("Bravo", 40)]),
        ("bottom 3 customers by freight; sort by customer", [("Acme", 31), ("Cosy Inn", 4), ("Dormant", 0)]),
        ("best month; what about the worst", [("2026-05", 5)]),
        ("top 2 customers by freight; sort by name; and the bottom", [("Cosy Inn", 4), ("Acme", 31)]),
        ("most expensive product; what about the cheapest", ["Bolt"]),
        ("freight by year; rank them", [(2026, 45, 1), (2025, 30, 2)]),
        ("top 2 customers by freight; total those", [71]),
        ("top 2 customers by freight; bottom 1 of those", [("Acme", 31)]),
        ("top 2 customers by freight; group those by year", [(2025, 30), (2026, 41)]),
    ],
)
def test_a_follow_up_goes_on_from_the_latest_result(admin, messages, expected):
    assert rows(talk(admin, *messages.split("; "))) == expected


@pytest.mark.parametrize(
    ("messages", "tool", "arguments"),
    [
        ("freight stats", "db_stats", {"fields": ["freight"]}),
        ("how many orders per week in 2025", "db_count_by", {"group_by": ["week(order_date)"]}),
        ("list the distinct countries", "db_distinct", {"field": "country"}),
        ("top 3 customers by freight", "db_aggregate", {"top": 3}),
        ("orders; total those", "aggregate_data", {}),
        ("revenue by month with growth", "calculate_metrics", {"calculate": ["growth"]}),
        ("orders; to CSV", "export_to_csv", {}),
        ("orders; export that", "export_to_excel", {}),
        (
            "export open orders to Excel",
            "export_to_excel",
            {"query": {"entity": "order", "filters": {"status": "open"}}},
        ),
        ("orders by status; as a PDF report", "generate_report", {}),
        ("chart revenue by month", "render_chart", {}),
        ("orders by status as a pie chart", "render_chart", {"type": "pie"}),
        ("revenue by month; as an area chart", "render_chart", {"type": "area"}),
        ("revenue by year; growth; plot it", "render_chart", {"y": ["growth"]}),
        ("revenue by year with growth; chart that; chart the growth", "render_chart", {"y": ["growth"]}),
        ("revenue by year with growth; chart the revenue; as a bar chart", "render_chart", {"y": ["revenue"]}),
        ("orders by status as a pie chart; to CSV; as a pdf", "generate_report", {"chart": {"type": "pie"}}),
        (
            "plot freight against total; as a pdf",
            "generate_report",
            {"chart": {"type": "scatter", "x": "total", "y": ["freight"]}},
        ),
        ("plot freight against total", "render_chart", {"type": "scatter", "x": "total", "y": ["freight"]}),
    ],
)
def test_each_tool_is_reached(admin, messages, tool, arguments):
    [call] = talk(admin, *messages.split("; "))["tool_calls"]
    assert (call["name"], call["result"]["success"]) == (tool, True)
    assert arguments.items() <= call["arguments"].items()


@pytest.mark.parametrize(
    ("messages", "said"),
    [
        ("total freight", "Total freight is 75.00, over all orders."),
        ("revenue", "Here revenue means sum of total. Any cancelled orders are included"),
        ("top 2 customers by freight", "Bravo is highest, with total freight 40.00."),
        ("most common status", "open is tied for highest, with 2 orders."),
        ("top 2 orders", 'First is order "4", with total 310.00.'),
        ("export open orders as csv", 'Exported 2 rows to "Orders 2026-07-15.csv"'),
        ("average freight by status as a pie chart", "does not add up to a whole"),
        ('total freight where customer name is "Akme"', 'Did you mean "Acme"?'),
        ("freight by country; rank them; just Germany", "Germany has total freight 35.00 and rank 2."),
        ("orders by year; total those", "Total number of orders is 5,"),
        ("freight by year; total those", "Grand total freight is 75.00,"),
        ("average freight by year; and the average?", "Mean of the freight averages is 15.00,"),
        ("total those", "There is no earlier result"),
        ("as a bar chart", "There is no earlier result"),
        ("orders by status; growth", "needs figures over time"),
        ("average freight by status; total those", "I can't do that with the latest result"),
        ("orders by status; delete those", "The latest result is figures, not records"),
        ("open orders; only the zorply ones", '"zorply"'),
    ],
)
def test_the_reply_says_it(admin, messages, said):
    assert said in talk(admin, *messages.split("; "))["response"]


@pytest.mark.parametrize(
    ("messages", "labels"),
    [
        ("total orders", ["Count orders", "Sum of total"]),
        ("revenue by customer over 100", ["where total is over 100", "keeping those where revenue is over 100"]),
        ("orders containing Bolt and Drill", ["is Bolt or Drill", "is Bolt) and there are"]),
        ("customers with freight over 30", ["keeping those where total freight is over 30"]),
        ("products that sold over 10", ["total quantity is over 10", "revenue is over 10"]),
        ("average revenue by country", ["Average revenue per country", "by customer country, over all orders, sorted"]),
        ("freight percentage by country", ["Share of total freight", "Freight as a percentage of revenue"]),
        ("percent freight by month", ["Share of total freight", "Freight as a percentage of revenue"]),
        ("price by category", ["Average price by category"]),
        ("open orders; what is the total freight", ["where status is open", "over all orders"]),
    ],
)
def test_a_doubtful_figure_is_offered_and_not_run(admin, messages, labels):
    reply = talk(admin, *messages.split("; "))
    assert not reply["tool_calls"]
    assert all(label in reply["response"] for label in labels)


@pytest.mark.parametrize("question", sorted(ANSWERS))
def test_an_unknown_word_is_never_dropped(admin, question):
    words, view = question.split(), admin.view
    for place in {0, len(words) // 2, len(words)}:
        outcome = plan(read(view, " ".join([*words[:place], "zorply", *words[place:]])))
        calls = [each.call for each in outcome.choices] if hasattr(outcome, "choices") else [outcome]
        assert all("zorply" in str(call.arguments) for call in calls)


def sale(name, **fields):
    return {"name": name, "attributes": attributes(**fields)}


@pytest.mark.parametrize(
    ("schemas", "records", "expected"),
    [
        ([sale("Order", total="decimal"), sale("Payment", amount="decimal")], [], ["sum(total)", "sum(amount)"]),
        ([sale("Order", total="decimal"), sale("PurchaseOrder", amount="decimal")], [], ["sum(total)"]),
        ([sale("Order", total="decimal", net={"type": "decimal", "aliases": ["revenue"]})], [], ["sum(net)"]),
        ([sale("Expense", amount="decimal")], [], []),
        (
            [sale("Sale", price="decimal", qty="integer", discount={"type": "decimal", "mandatory": True})],
            [{"discount": "0.1"}],
            ["sum(price * qty * (1 - discount))"],
        ),
        (
            [sale("Sale", price="decimal", qty="integer", discount={"type": "decimal", "mandatory": True})],
            [{"discount": 10}],
            ["sum(price * qty * (1 - discount * 0.01))", "sum(price * qty - discount)"],
        ),
    ],
)
def test_revenue_is_what_the_schema_makes_plain(world, schemas, records, expected):
    world.apply({"schemas": schemas})
    person = world.user("admin@example.com", "domain_admin")
    for record in records:
        person.create("sale", record)
    outcome = plan(read(person.view, "total revenue"))
    calls = [each.call for each in outcome.choices] if hasattr(outcome, "choices") else [outcome]
    assert sorted(formula for call in calls for formula in call.arguments["metrics"].values()) == sorted(expected)
    assert hasattr(outcome, "choices") == (len(expected) != 1)
