"""A small app with every kind of rule, shared by many tests."""

from copy import deepcopy
from types import SimpleNamespace

DOCUMENT = {
    "schemas": [
        {
            "name": "Customer",
            "attributes": [
                {"name": "name", "type": "string", "mandatory": True},
                {"name": "email", "type": "string", "unique": True},
                {"name": "region", "type": "string"},
                {"name": "credit_note", "type": "text"},
            ],
        },
        {
            "name": "Order",
            "attributes": [
                {"name": "number", "type": "integer", "unique": True},
                {"name": "status", "type": "string", "values": ["open", "shipped", "cancelled"], "default": "open"},
                {"name": "total", "type": "decimal"},
                {"name": "cost", "type": "decimal"},
                {"name": "due", "type": "date"},
                {"name": "placed_at", "type": "datetime"},
            ],
            "references": [{"name": "Customer", "back_ref_name": "orders"}],
        },
        {
            "name": "Ticket",
            "attributes": [
                {"name": "subject", "type": "string", "mandatory": True},
                {"name": "status", "type": "string", "values": ["open", "closed"], "default": "open"},
                {"name": "owner_username", "type": "string"},
                {"name": "fine", "type": "decimal"},
                {"name": "staff_note", "type": "text"},
            ],
        },
    ],
    "policies": [
        {
            "role": "sales",
            "rules": [
                {
                    "entity": "customer",
                    "can_create": True,
                    "can_update": True,
                    "can_delete": True,
                    "filter_field": "region",
                    "filter_match": "$user.region",
                    "hidden_fields": ["credit_note"],
                },
                {
                    "entity": "order",
                    "can_create": True,
                    "can_update": True,
                    "filter_field": "customer.region",
                    "filter_match": "$user.region",
                    "hidden_fields": ["cost"],
                },
            ],
        },
        {
            "role": "member",
            "rules": [
                {
                    "entity": "ticket",
                    "can_create": True,
                    "can_update": True,
                    "can_delete": True,
                    "filter_field": "owner_username",
                    "filter_match": "$user.name",
                    "hidden_fields": ["staff_note"],
                    "readonly_fields": ["fine"],
                }
            ],
        },
    ],
}

_STORAGES = {}


def open_shop(world):
    """Three customers, four orders and three tickets; and a second tenant with one customer."""
    world.apply(DOCUMENT)
    admin = world.user("admin@example.com", "domain_admin")
    north, south, zurich = admin.create(
        "customer",
        {"name": "Nordlys", "email": "post@nordlys.example", "region": "North", "credit_note": "pays late"},
        {"name": "Solana", "email": "hola@solana.example", "region": "South"},
        {"name": "Zürich Tools", "region": "North"},
    )
    orders = admin.create(
        "order",
        {"number": 1, "total": "10.00", "cost": 4, "customer_uuid": north["uuid"], "due": "2026-06-30"},
        {"number": 2, "total": "250.50", "cost": 90, "customer_uuid": north["uuid"], "status": "shipped"},
        {"number": 3, "total": "99.99", "cost": 70, "customer_uuid": south["uuid"], "due": "2026-07-20"},
        {"number": 4},
    )
    tickets = admin.create(
        "ticket",
        {"subject": "Printer jam", "owner_username": "member@example.com", "staff_note": "third time"},
        {"subject": "Lost badge", "owner_username": "member@example.com", "fine": 5},
        {"subject": "Door code", "owner_username": "other@example.com"},
    )
    outsider = world.user("outsider@example.com", "domain_admin", tenant="elsewhere")
    [foreign] = outsider.create("customer", {"name": "Faraway", "email": "post@nordlys.example", "region": "North"})
    return SimpleNamespace(
        world=world,
        admin=admin,
        sales=world.user("sales@example.com", "sales", attributes={"region": "North"}),
        member=world.user("member@example.com", "member"),
        outsider=outsider,
        north=north,
        south=south,
        zurich=zurich,
        foreign=foreign,
        orders=orders,
        tickets=tickets,
    )


def reopen_shop(shop, world):
    """The same shop, in a world that began as a copy of its own."""
    copy = deepcopy(shop, {id(shop.world): world})
    records = world.services.records
    catalog = records.guard(copy.admin.principal).catalog
    # With the same table objects, statements that were compiled for one copy serve the next.
    catalog._storages = _STORAGES.setdefault(catalog.revision, {})
    return copy
