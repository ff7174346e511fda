"""A small company with awkward data, and a clerk who may see only part of it."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from tests.records.documents import app, policy, schema, typed

ME = "me@example.com"
TIERS, STATES = ["gold", "Silver", "bronze", "tin"], ["open", "paid", "void"]
CITIES = ["Zürich", "ZÜRICH", "zurich", "Łódź", "łódź", "Oslo", "oslo", "Straße", "STRASSE", "t1", "T2"]
# Three entities have a `status`, so that a condition on the wrong rows would not be an error.
FIELDS = {
    "team": [typed("code", "string", unique=True), "name", typed("budget", "decimal")],
    "customer": [
        *(typed("code", "string", unique=True), "name", "city", typed("tier", "string", values=TIERS), "status"),
        *(typed("credit", "decimal"), typed("vip", "boolean"), typed("since", "date"), "team_code", "boss_code"),
    ],
    "order": [
        *(typed("number", "integer", unique=True), "status", "city", typed("total", "decimal"), "customer_code"),
        *(typed("weight", "float"), typed("placed", "datetime"), typed("sent", "datetime"), typed("due", "date")),
        "owner",
    ],
    "line": [
        "item",
        "status",
        typed("qty", "integer"),
        typed("price", "decimal", scale=3),
        typed("order_number", "integer"),
    ],
}
HIDDEN = {"team": [], "customer": ["zone", "vault_uuid"], "order": ["cost"], "line": ["cost"]}
# Name, field, target, its key, and what the target calls the way back.
REFERENCES = {
    "team": [],
    "customer": [
        ("team", "team_code", "team", "code", "customers"),
        ("boss", "boss_code", "customer", "code", "reports"),
    ],
    "order": [("customer", "customer_code", "customer", "code", "orders")],
    "line": [("order", "order_number", "order", "number", "lines")],
}
ROW_FILTERS = {"order": ("owner", "$user.name"), "line": ("order.owner", "$user.name")}
# Where clocks change, or a year, a quarter or a week begins, in some zone.
EDGES = [
    *("2026-03-08T07:00", "2026-03-29T01:00", "2026-04-04T15:00", "2025-10-26T01:00", "2025-11-02T06:00"),
    *("2026-01-01T00:00", "2026-04-01T00:00", "2026-06-01T00:00", "2026-07-01T00:00", "2026-07-13T00:00"),
    *("1987-07-01T00:00", "2013-12-31T23:00", "2029-01-01T00:00", "2071-08-01T00:00", "2024-03-01T00:00"),
]


def document(*, crowded, linked):
    schemas, rules = [schema("vault", "name")] * crowded, []
    for entity, fields in FIELDS.items():
        references = [
            {"name": name, "field": field, "type": target, "to": to, "back_ref_name": back}
            for name, field, target, to, back in REFERENCES[entity]
        ] + [{"name": "vault"}] * (crowded and entity == "customer")
        hidden = HIDDEN[entity] * crowded
        schemas.append(schema(entity, *fields, *hidden, references=references * linked))
        field, match = (ROW_FILTERS | ({"customer": ("zone", "$user.zone")} if crowded else {})).get(
            entity, (None, None)
        )
        rights = {"can_update": True, "can_delete": True, "hidden_fields": hidden}
        rules.append({"entity": entity, "filter_field": field, "filter_match": match} | rights)
    return app(*schemas, *[policy("clerk", *rules)] * linked)


def invented(chance):
    """By entity: each row, and whether the clerk may see it."""

    def maybe(*values):
        return chance.choice(values) if chance.random() < 0.85 else None

    def money(scale):
        return maybe(
            *(Decimal(units).scaleb(-scale) for units in (0, 10, 20, -35, 1005, 2500, chance.randint(-900, 9000)))
        )

    def instant():
        shift = timedelta(minutes=15 * chance.randint(-56, 40), microseconds=chance.choice([0, 0, -1]))
        return maybe(datetime.fromisoformat(chance.choice(EDGES)).replace(tzinfo=UTC) + shift)

    def day():
        return maybe(date.fromisoformat(chance.choice(EDGES)[:10]) + timedelta(days=chance.randint(-3, 3)))

    def code(letter, count):
        """Some lead nowhere, and some are in another case."""
        return maybe(*(f"{each}{n}" for each in (letter, letter, letter.upper()) for n in range(count + 1)))

    def name():
        return maybe("Acme", "acme", "Émile", "émile", "Zed", "Ωmega", "bolt")

    teams = [({"code": f"t{n}", "name": name(), "budget": money(2)}, True) for n in range(4)]
    customers = [
        (
            {"code": f"ç{n}", "name": name(), "city": maybe(*CITIES), "tier": maybe(*TIERS[:3]), "credit": money(2)}
            | {"status": maybe(*STATES), "vip": maybe(True, False), "since": day()}
            | {"team_code": code("t", 4), "boss_code": code("ç", 6)},
            n % 4 != 2,
        )
        for n in range(16)
    ]
    orders = [
        (
            {"number": n, "status": maybe(*STATES, "OPEN"), "city": maybe(*CITIES), "total": money(2), "due": day()}
            | {"weight": maybe(0.0, 0.25, -1.5, 2.5, 1024.125), "placed": instant(), "sent": instant()}
            | {"customer_code": code("ç", 12), "owner": ME if n % 5 else "them@example.com"},
            n % 5 != 0,
        )
        for n in range(50)
    ]
    lines = []
    for _ in range(90):
        number = maybe(*range(36), 99)
        row = {"item": name(), "status": maybe(*STATES), "qty": maybe(0, 1, 2, 3, -2, 10), "price": money(3)}
        lines.append((row | {"order_number": number}, number not in (None, 99) and number % 5 != 0))
    return {"team": teams, "customer": customers, "order": orders, "line": lines}


def open_company(world, seed, zone="UTC", *, crowded=True):
    """The clerk, and the rows that they may see. Unless `crowded`, nothing else exists, not even a hidden field."""
    domain, rows = "crowded" if crowded else "bare", invented(random.Random(seed))
    # References come last, so that some may lead nowhere.
    world.apply(document(crowded=crowded, linked=False), domain)
    tenants = {"elsewhere": invented(random.Random(-seed - 1000))} if crowded else {}
    for tenant, held in (tenants | {"here": rows}).items():
        admin = world.user(f"admin@{tenant}.example", "domain_admin", tenant=tenant, domain=domain)
        for entity, pairs in held.items():
            secrets = [dict.fromkeys(HIDDEN[entity] * crowded, "north" if is_seen else "south") for _, is_seen in pairs]
            admin.create(
                entity, *(row | more for (row, seen), more in zip(pairs, secrets, strict=True) if seen or crowded)
            )
    world.apply(document(crowded=crowded, linked=True), domain)
    clerk = world.user(ME, "clerk", tenant="here", domain=domain, attributes={"zone": "north"}, timezone=zone)
    return clerk, {entity: [row for row, is_seen in pairs if is_seen] for entity, pairs in rows.items()}
