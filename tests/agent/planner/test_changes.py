"""The requests here are model-written."""

from decimal import Decimal

import pytest

from agent.planner.planning import Reply


@pytest.mark.parametrize(
    ("request_", "tool", "record", "values"),
    [
        ("close ticket 7", "update_ticket", "jam", {"status": "closed"}),
        (
            "close ticket 7 and set priority to normal",
            "update_ticket",
            "jam",
            {"status": "closed", "priority": "normal"},
        ),
        ("bump ticket 7 to high", "update_ticket", "jam", {"priority": "high"}),
        ("mark invoice INV-1004 as paid", "update_invoice", "invoice", {"status": "paid"}),
        ("void invoice 1004", "update_invoice", "invoice", {"status": "void"}),
        ("set the due date of INV-1004 to Monday", "update_invoice", "invoice", {"due_date": "2026-07-20"}),
        ("set the price of Chai to 19", "update_product", "chai", {"UnitPrice": 19}),
        ("raise the price of Chai by 5%", "update_product", "chai", {"UnitPrice": {"multiply": Decimal("1.05")}}),
        ("reduce Chai stock by 3", "update_product", "chai", {"UnitsInStock": {"add": -3}}),
        ("change Acme's email to A@b.c", "update_customer", "acme", {"email": "A@b.c"}),
        ("rename Acme Corp to The McAcme Co.", "update_customer", "acme", {"name": "The McAcme Co."}),
        ("make customer Acme inactive", "update_customer", "acme", {"active": False}),
        ("deactivate Acme", "update_customer", "acme", {"active": False}),
        ("remove Acme's email", "update_customer", "acme", {"email": None}),
        ("unassign ticket 7", "update_ticket", "jam", {"assignee": None}),
        ("assign ticket 7 to me", "update_ticket", "jam", {"assignee": "admin@example.com"}),
        ("suspend Ann Lee", "update_staff", "ann", {"status": "Suspended"}),
        ("rename employee Ann Lee to Ann Smith", "update_staff", "ann", {"first_name": "Ann", "last_name": "Smith"}),
        ("delete customer Zurich Toys", "delete_customer", "toys", {}),
    ],
)
def test_one_record_is_changed_by_its_uuid(still, planned, request_, tool, record, values):
    assert planned(request_) == (tool, {"uuid": still.uuids[record], **values})


SHIPPED = {"status": "shipped", "shipped_date": "2026-07-15"}


@pytest.mark.parametrize(
    ("request_", "values"),
    [
        ("Mark order 7 as shipped, with shipped date today", SHIPPED),
        ("ship order 7 with shipped date today", SHIPPED),
        ("mark order 7 shipped today", SHIPPED),
        ("update ticket 7: priority normal, status closed", {"priority": "normal", "status": "closed"}),
        ("close ticket 7 and assign it to me", {"status": "closed", "assignee": "admin@example.com"}),
    ],
)
def test_one_request_makes_several_edits(planned, request_, values):
    _, arguments = planned(request_)
    assert arguments.pop("uuid")
    assert arguments == values


def test_a_detail_of_several_records_says_which(planned):
    assert planned("close tickets with priority high")[1] == {"status": "closed", "filters": {"priority": "high"}}


def test_a_reference_is_set_by_name(still, planned):
    acme = still.uuids["acme"]
    assert planned("set the customer of ticket 7 to Acme")[1]["customer_uuid"] == acme
    assert planned("create a ticket for Acme called Late Delivery")[1] == {
        "customer_uuid": acme,
        "subject": "Late Delivery",
    }


def test_several_records_are_changed_by_a_filter(planned):
    conditions = [{"status": "open"}, {"created_at": {"lt": "90 days ago"}}]
    assert planned("close all open tickets older than 90 days") == (
        "update_ticket",
        {"status": "closed", "filters": {"op": "and", "conditions": conditions}},
    )
    assert planned("delete every ticket except ticket 7") == ("delete_ticket", {"filters": {"number": {"ne": 7}}})


def test_a_name_that_fits_several_records_asks_which(still, planned):
    calls = [choice.call.arguments for choice in planned("Deactivate zurich").choices]
    assert calls == [{"uuid": still.uuids[name], "active": False} for name in ("tools", "toys")]


@pytest.mark.parametrize(
    ("request_", "values"),
    [
        ("create a ticket called Follow up with Acme", {"subject": "Follow up with Acme"}),
        ("new ticket: Lift stuck", {"subject": "Lift stuck"}),
        ("add a customer called 'Made in Germany'", {"name": "Made in Germany"}),
        ("add a customer called Foo, in Germany", {"name": "Foo", "country": "Germany"}),
        ("add a customer called Foo, Inc.", {"name": "Foo, Inc."}),
        ("add a customer called Joe's Diner please", {"name": "Joe's Diner"}),
        ("open a high priority ticket 'Door is open'", {"priority": "high", "subject": "Door is open"}),
        ("add a customer named Bank of Germany", {"name": "Bank of Germany"}),
        ("add a customer named Grand Hotel", {"name": "Grand Hotel"}),
        (
            "add a customer named Foo Ltd in germany with email x@y.z",
            {"name": "Foo Ltd", "country": "Germany", "email": "x@y.z"},
        ),
        ("add customer Jo Park, jo@park.example", {"name": "Jo Park", "email": "jo@park.example"}),
        ("add product oat milk, price 3", {"name": "oat milk", "UnitPrice": 3}),
        ("add product Oat Milk for $3.50", {"name": "Oat Milk", "UnitPrice": Decimal("3.50")}),
    ],
)
def test_a_create_keeps_the_words_as_typed(planned, request_, values):
    name, arguments = planned(request_)
    assert name.startswith("create_")
    assert arguments == values


@pytest.mark.parametrize(
    "request_",
    [
        "add a customer named Foo in Narnia",
        "add a customer named Foo with colour red",
        "create a ticket called Shop closed",
        "create a ticket called Prepare quote for Acme Corp",
        "add product Chai to order 7",
        "new order for Acme",
        "add product Fizz to stock 7",
        "add a customer named Zed if it does not exist",
        "add a customer named Zed unless it exists",
        "add a customer named Zed asap",
        "add a product named Zed tomorrow",
        "add a customer named Zed and Yon",
        "add a customer named Test without email",
        "add a customer named Zed with city Oslo if possible",
        "add a customer named Zed with limit 5",
        "add a product called Fizz with cost 3",
        "add a product called Fizz cost 3",
        "new ticket: Lift is stuck",
        "add 3 customers",
        "create a customer report",
        "add ticket asap",
        "add customer jo@park.example",
        "mark tickets as closed with priority high",
        "remove Acme from Germany",
        "set email of Acme to a@b.c and colour to red",
    ],
)
def test_a_doubtful_write_is_never_made(planned, request_):
    assert isinstance(planned(request_), Reply)


@pytest.mark.parametrize(
    ("request_", "splits"),
    [
        (
            "add a customer called Made in Germany",
            [{"name": "Made", "country": "Germany"}, {"name": "Made in Germany"}],
        ),
        ("add a customer called Members Only", [{"name": "Members"}, {"name": "Members Only"}]),
    ],
)
def test_a_name_that_splits_two_ways_is_offered_in_both(planned, request_, splits):
    assert [choice.call.arguments for choice in planned(request_).choices] == splits


@pytest.mark.parametrize(
    "request_", ["add product Chai", "create a product called chai", 'add product "Chai", price 3']
)
def test_a_second_record_of_one_name_is_offered(planned, request_):
    reply = planned(request_)
    assert reply.text == 'The product "Chai" already exists. Do you want to create another?'
    assert reply.choices[0].call.name == "create_product"


def test_a_namesake_out_of_reach_is_not_revealed(still, planned):
    assert planned("create a ticket called Door code", still.agent) == ("create_ticket", {"subject": "Door code"})


def test_a_piece_of_a_name_fills_no_field_until_it_is_confirmed(still, planned):
    reply = planned("set the credit of Acme to 5")
    assert reply.text == '"credit" is only part of a field\'s name. Did you mean "credit limit"?'
    assert [choice.call.arguments for choice in reply.choices] == [{"uuid": still.uuids["acme"], "credit_limit": 5}]


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ("create a ticket with priority high", "What is the new ticket's subject?"),
        ("create an order", "What should the new order hold?"),
        ("close ticket 99", "There is no ticket where number is 99"),
        ("update order 7 with freight", '"set the … of order … to …". The fields of orders are: number'),
        ("delete an order", "There are 60 orders"),
        ("set the status of ticket 7 to banana", "Status can be: open, in_progress, closed"),
    ],
)
def test_a_write_that_cannot_be_made_says_why(planned, request_, said):
    assert said in planned(request_).text
