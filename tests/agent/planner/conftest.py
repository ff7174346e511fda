import shutil
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from agent.messages import ToolCall
from agent.planner.planning import plan, read
from app import Settings
from tests.support.world import Person, World


def attributes(**types):
    """A list gives a text field's values, and a dict all of its settings."""

    def settings(given):
        if isinstance(given, list):
            return {"type": "string", "values": given, "default": given[0]}
        return given if isinstance(given, dict) else {"type": given}

    return [{"name": name, **settings(given)} for name, given in types.items()]


NAME = {"type": "string", "mandatory": True}
NUMBER = {"type": "integer", "unique": True}

DOCUMENT = {
    "schemas": [
        {
            "name": "Customer",
            "attributes": attributes(
                name=NAME,
                email={"type": "string", "unique": True},
                city="string",
                country="string",
                segment=["shop", "hotel"],
                active={"type": "boolean", "default": True},
                credit_limit="decimal",
                signup_date="date",
            ),
        },
        {"name": "Product", "attributes": attributes(name=NAME, UnitPrice="decimal", UnitsInStock="integer")},
        {
            "name": "Order",
            "attributes": attributes(
                number=NUMBER,
                status=["pending", "shipped", "delivered", "cancelled"],
                total="decimal",
                freight="decimal",
                order_date="date",
                shipped_date="date",
            ),
            "references": [{"name": "Customer"}],
        },
        {
            "name": "Invoice",
            "attributes": attributes(
                number={"type": "string", "unique": True}, status=["sent", "paid", "void"], due_date="date"
            ),
        },
        {
            "name": "Ticket",
            "attributes": attributes(
                number=NUMBER,
                subject=NAME,
                status=["open", "in_progress", "closed"],
                priority=["normal", "high"],
                assignee="string",
                refund="decimal",
            ),
            "references": [{"name": "Customer"}],
        },
        {
            "name": "Staff",
            "label": "Employees",
            "attributes": attributes(
                first_name="string", last_name="string", title="string", status="string", birth_date="date"
            ),
        },
    ],
    "policies": [
        {
            "role": "agent",
            "rules": [
                {
                    "entity": "ticket",
                    "can_create": True,
                    "can_update": True,
                    "filter_field": "assignee",
                    "filter_match": "$user.email",
                    "readonly_fields": ["refund"],
                },
                {
                    "entity": "customer",
                    "hidden_fields": ["credit_limit"],
                    "filter_field": "country",
                    "filter_match": "$user.country",
                },
            ],
        }
    ],
}


def open_firm(world):
    world.apply(DOCUMENT)
    admin = world.user("admin@example.com", "domain_admin")
    acme, tools, toys, _ = admin.create(
        "customer",
        {"name": "Acme Corp", "email": "orders@acme.example", "city": "Berlin", "country": "Germany"},
        {"name": "Zürich Tools AG", "city": "Genève", "country": "Switzerland"},
        {"name": "Zurich Toys", "city": "Bern", "country": "Switzerland"},
        {"name": "Big Cheese", "city": "New York", "country": "USA", "segment": "hotel"},
    )
    [chai] = admin.create("product", {"name": "Chai", "UnitPrice": 18, "UnitsInStock": 39})
    admin.create("order", *({"number": n, "total": n, "customer_uuid": acme["uuid"]} for n in range(1, 61)))
    [invoice] = admin.create("invoice", {"number": "INV-1004"})
    tickets = admin.create(
        "ticket",
        {"number": 7, "subject": "Printer jam", "assignee": "agent@example.com", "priority": "high"},
        {"number": 8, "subject": "Lost badge", "assignee": "agent@example.com"},
        {"number": 9, "subject": "Door code", "assignee": "other@example.com"},
    )
    ann, _ = admin.create(
        "staff",
        {"first_name": "Ann", "last_name": "Lee", "title": "Sales Manager", "status": "Active"},
        {"first_name": "Bo", "last_name": "Lee", "title": "Owner", "status": "Suspended"},
    )
    agent = world.user("agent@example.com", "agent", attributes={"country": "Germany"})
    records = {"acme": acme, "tools": tools, "toys": toys, "chai": chai, "invoice": invoice, "ann": ann}
    uuids = {name: record["uuid"] for name, record in (records | {"jam": tickets[0]}).items()}
    return SimpleNamespace(world=world, admin=admin, agent=agent, uuids=uuids)


@pytest.fixture(scope="session")
def founded(tmp_path_factory, migrated_home):
    """Firms on SQLite begin as copies of this one, which is quicker than filling each."""
    home = shutil.copytree(migrated_home, tmp_path_factory.mktemp("founded") / "home")
    with closing(World(Settings(home))) as world:
        return home, open_firm(world)


@contextmanager
def copy_of(founded, folder):
    home, firm = founded
    with closing(World(Settings(shutil.copytree(home, folder / "firm")))) as world:
        admin, agent = (Person(world, each.user_id, each.tenant_id) for each in (firm.admin, firm.agent))
        yield SimpleNamespace(world=world, admin=admin, agent=agent, uuids=firm.uuids)


@pytest.fixture
def firm(tmp_path, database_url, founded):
    if database_url:
        with closing(World(Settings(tmp_path, database_url))) as world:
            yield open_firm(world)
    else:
        with copy_of(founded, tmp_path) as copy:
            yield copy


@pytest.fixture(scope="session")
def still(tmp_path_factory, founded):
    """The firm, for tests that only plan. Today is Wednesday 15 July 2026."""
    with copy_of(founded, tmp_path_factory.mktemp("still")) as copy:
        yield copy


@pytest.fixture
def planned(still):
    def planning(text, person=still.admin):
        outcome = plan(read(person.view, text))
        return (outcome.name, outcome.arguments) if isinstance(outcome, ToolCall) else outcome

    return planning


def talk(person, messages):
    """The reply to the last of some messages, which " | " separates."""
    reply = {}
    for message in messages.split(" | "):
        reply = person.chat(message, **({"session_id": reply["session_id"]} if reply else {}))
    return reply
