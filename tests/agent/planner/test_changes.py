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
        ("new ticket: Lift is stuck", {"subject": "Lift is stuck"}),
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
    ("request_", "said"),
    [
        ("create a ticket with priority high", "A new ticket needs its subject"),
        ("create an order", "Say what the new order should hold"),
        ("close ticket 99", "There is no ticket where number is 99"),
        ("update order 7 with freight", '"set the … of order … to …". The fields of orders are: number'),
        ("delete an order", "There are 60 orders"),
        ("set the status of ticket 7 to banana", "Status can be: open, in_progress, closed"),
    ],
)
def test_a_write_that_cannot_be_made_says_why(planned, request_, said):
    assert said in planned(request_).text
