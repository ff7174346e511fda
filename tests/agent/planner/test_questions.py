"""The questions here are model-written."""

import re
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.planner.planning import Reply, plan, read
from agent.tools.shared import SHARED
from agent.tools.toolbox import read as run_tool
from agent.tools.toolbox import toolbox

READINGS = {
    "Could you show me all the clients, please?": "customers",
    "customers in germany": "customers where country is Germany",
    "german customers": "customers where country is Germany",
    "customers in the United States": "customers where country is USA",
    "customers in Germany and Switzerland": "customers where country is Germany or Switzerland",
    "customers outside New York": "customers where city is not New York",
    "customers in geneve": "customers where city is Genève",
    "customers where country is Narnia": "customers where country is Narnia",
    "hotels in the USA": "customers where segment is hotel and country is USA",
    "inactive customers": "customers where active is No",
    "customers that aren't active": "customers where active is No",
    "customers without an email": "customers where email is empty",
    "customers who have an email address": "customers where email is not empty",
    "customers with no email or city": "customers where email is empty and city is empty",
    "customers starting with A": 'customers where name starts with "A"',
    "customers whose email ends with .example": 'customers where email ends with ".example"',
    "customers with a credit limit of at least $2k": "customers where credit limit is at least 2,000",
    "customers who joined in Q1": "customers where signup date is in Q1 2026",
    "show Acme": "customers where name is Acme Corp",
    "order 7": "orders where number is 7",
    "open ticket #7": "tickets where number is 7",
    "tickets 7, 8 and 9": "tickets where number is 7 or 8 or 9",
    "invoice 1004": "invoices where number is INV-1004",
    "orders over 1,200.50": "orders where total is over 1,200.50",
    "orders with freight between 10 and 20": "orders where freight is from 10 to 20",
    "orders with freight of 5 or less": "orders where freight is at most 5",
    "orders over 500 or cancelled": "orders where total is over 500 or status is cancelled",
    "orders over 2000": "orders where total is over 2,000",
    "orders from 2024 to 2025": "orders where order date is from 2024 to 2025",
    "orders 3 to 5": "orders where number is from 3 to 5",
    "all orders but the pending ones": "orders where status is not pending",
    "does Acme have any open tickets?": "tickets where status is open and customer name is Acme Corp",
    "canceled orders": "orders where status is cancelled",
    "orders not yet shipped": "orders where status is pending",
    "orders where status is not shipped": "orders where status is not shipped",
    "orders with no shipped date": "orders where shipped date is empty",
    "orders shipped last month": "orders where shipped date is last month",
    "orders shipped to Acme in 2025": "orders where customer name is Acme Corp and shipped date is in 2025",
    "orders shipped to Acme with freight over 5 before 2025": (
        "orders where customer name is Acme Corp and freight is over 5 and shipped date is before 2025"
    ),
    "orders sent to Acme in 2025": "orders where customer name is Acme Corp and shipped date is in 2025",
    "orders placed by Acme in 2025": "orders where customer name is Acme Corp and order date is in 2025",
    "customers who joined from Berlin in 2025": "customers where city is Berlin and signup date is in 2025",
    "products that cost over 20": "products where unit price is over 20",
    "which products cost over 20": "products where unit price is over 20",
    "orders in the last 2 years": "orders where order date is in the last 2 years",
    "orders placed more than 30 days ago": "orders where order date is before 30 days ago",
    "orders since 3 March": "orders where order date is on or after 3 Mar 2026",
    "orders in December": "orders where order date is in December 2025",
    "orders from January to March 2025": "orders where order date is from January 2025 to March 2025",
    "orders on 25/12/2025": "orders where order date is 25 Dec 2025",
    "orders for zurich tools": "orders where customer name is Zürich Tools AG",
    "Acme's orders": "orders where customer name is Acme Corp",
    "orders where customer country is Germany": "orders where customer country is Germany",
    "orders from hotel customers": "orders where customer segment is hotel",
    "invoices due in December": "invoices where due date is in December 2026",
    "invoices due by Friday": "invoices where due date is on or before 17 Jul 2026",
    "unpaid invoices": "invoices where status is sent",
    "overdue invoices": "invoices where due date is before today and status is sent",
    "in-progress tickets with high priority": "tickets where status is in_progress and priority is high",
    "unassigned tickets": "tickets where assignee is empty",
    "my tickets": "tickets where assignee is admin@example.com",
    "tickets about printer": 'tickets where subject contains "printer"',
    "products with fewer than 10 units in stock": "products where units in stock is under 10",
    "products with stock under 20": "products where units in stock is under 20",
    "products with price from 20": "products where unit price is at least 20",
    "whats out of stock": "products where units in stock is 0 or units in stock is empty",
    "who is inactive": "customers where active is No",
    "tickets nobody is assigned to": "tickets where assignee is empty",
    "tickets under priority high": "tickets where priority is high",
    "employees whose title is owner": "employees where title is Owner",
    "Ann Lee": "employees where first name is Ann and last name is Lee",
    "orders with freight over 50, highest first": "orders where freight is over 50, sorted by freight (highest first)",
    "top 5 orders by freight": "orders, sorted by freight (highest first), first 5",
    "the 3 most recent orders": "orders, sorted by order date (latest first), first 3",
    "cheapest product": "products, sorted by unit price (lowest first), first 1 only",
    "oldest employee": "employees, sorted by birth date (earliest first), first 1 only",
    "sort customers by country then name descending": "customers, sorted by country (A to Z), then name (Z to A)",
}


@pytest.mark.parametrize(("question", "expected"), READINGS.items())
def test_a_question_is_read_as_meant(still, planned, question, expected):
    name, arguments = planned(question)
    view = still.admin.view
    result = run_tool(toolbox(view.shape)[name], view, arguments)
    assert re.sub(r" \([0-9][^)]*\)", "", result["reading"]) == expected


@pytest.mark.parametrize(
    ("question", "arguments"),
    [
        ("how many customers do we have?", {"entity": "customer", "metrics": {"count": "count()"}}),
        ("# of open tickets", {"entity": "ticket", "filters": {"status": "open"}, "metrics": {"count": "count()"}}),
        ("names and emails of customers", {"select": ["name", "email"]}),
        ("employee names", {"select": ["first_name", "last_name"]}),
        ("what's Acme's email", {"filters": {"name": "Acme Corp"}, "select": ["email"]}),
        ("how many Chai in stock", {"filters": {"name": "Chai"}, "select": ["UnitsInStock"]}),
        ("who is assigned to ticket 7", {"filters": {"number": 7}, "select": ["assignee"]}),
        ("what is the email at Acme", {"filters": {"name": "Acme Corp"}, "select": ["email"]}),
        ("total of order 7", {"filters": {"number": 7}, "select": ["total"]}),
        ("highest priority tickets", {"filters": {"priority": "high"}}),
        ("tickets with the lowest priority", {"filters": {"priority": "normal"}}),
        ("yesterdays orders", {"filters": {"order_date": "yesterday"}}),
        ("last months orders", {"filters": {"order_date": "last month"}}),
        ("tickets with no assignee assigned", {"filters": {"assignee": {"exists": False}}}),
        ("orders under $1.5k", {"filters": {"total": {"lt": Decimal(1500)}}}),
    ],
)
def test_counts_and_chosen_fields(planned, question, arguments):
    assert planned(question)[1] == arguments


@pytest.mark.parametrize(
    ("question", "plainly"),
    [
        ("anything out of stock?", "products out of stock"),
        ("is there anything out of stock", "products out of stock"),
        ("orders that haven't shipped, not counting cancelled", "unshipped orders except cancelled ones"),
        ("what ticket statuses are there", "distinct status of tickets"),
        ("orders by customer in March", "number of orders per customer where order date is in March"),
        ("Find the orders that have not shipped yet, along with their totals", "unshipped orders"),
    ],
)
def test_it_is_read_as_the_plainer_question(planned, question, plainly):
    one, other = planned(question)[1], planned(plainly)[1]
    assert [one.get(key) for key in ("filters", "group_by")] == [other.get(key) for key in ("filters", "group_by")]


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("median freight of orders", "I can't work out medians"),
        ("only the open ones", "There is no earlier result"),
        ("customers with no invoices", "I can't relate customers and invoices"),
        ("refunded invoices", "Status can be: sent, paid, void."),
        ("tickets where status is pending", '"pending" for tickets. Status can be: open, in_progress, closed.'),
        ("vip customers in Germany", 'I don\'t know the word "vip"'),
        ("highest status tickets", 'but not how "highest status" fits'),
        ("don't delete ticket 7", """but not how "don't delete" fits"""),
        ("x " * 5000, "at most 60 words"),
    ],
    ids=lambda text: text[:30],
)
def test_what_it_cannot_read_is_said_plainly(planned, question, said):
    reply = planned(question)
    assert said in reply.text
    assert reply.choices == ()


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("orders on 3/4/2026", ["3 Apr 2026", "4 Mar 2026"]),
        ("orders for zurich", ["Zurich Toys", "Zürich Tools AG"]),
        (
            "orders cancelled or over 5 and under 9 days old",
            ["(status is cancelled or total is over 5) and", "or (total is over 5 and"],
        ),
        ("big orders", ["customer name is Big Cheese"]),
        ("tickets closed last week", ["status is closed and created at is last week"]),
        ("list orders by status", ["sorted by status", "Number of orders by status"]),
        ("top 5 tickets", ["sorted by refund"]),
        ("custmers in Germany", ["customers where country is Germany"]),
        ("customers in Germny", ["customers where country is Germany"]),
    ],
)
def test_a_doubtful_reading_is_offered_and_not_run(planned, question, labels):
    offered = [choice.label for choice in planned(question).choices]
    assert len(offered) == len(labels)
    assert all(any(label in each for each in offered) for label in labels)


@settings(max_examples=150)
@given(question=st.sampled_from(sorted(READINGS)), place=st.integers(0, 12))
def test_an_unknown_word_is_never_dropped(still, question, place):
    words = question.split()
    words.insert(place % (len(words) + 1), "zorply")
    outcome = plan(read(still.admin.view, " ".join(words)))
    calls = [choice.call for choice in outcome.choices] if isinstance(outcome, Reply) else [outcome]
    assert all("zorply" in str(call.arguments) for call in calls)


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(sorted({word for each in READINGS for word in each.split()})) | st.text(max_size=4), max_size=7
    )
)
def test_any_words_get_a_reply_or_a_call_that_runs(still, words):
    view = still.admin.view
    outcome = plan(read(view, " ".join(words).replace("\0", "")))
    if isinstance(outcome, Reply):
        assert outcome.text
    elif outcome.name not in SHARED:
        assert run_tool(toolbox(view.shape)[outcome.name], view, outcome.arguments)["success"]


@pytest.mark.parametrize(
    ("question", "offered"),
    [
        ("products with cost over 20", "unit price is over 20"),
        ("products where cost > 20", "unit price is over 20"),
        ("orders with amount over 20", "total is over 20"),
        ("orders cancelled by Acme in 2025", "order date is in 2025"),
    ],
)
def test_a_field_that_the_words_only_suggest_is_offered(planned, question, offered):
    reply = planned(question)
    assert reply.text == "Did you mean this?"
    assert offered in reply.choices[0].label
