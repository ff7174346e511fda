"""No input, however odd, is an internal error."""

import copy
import random
import sys
from decimal import Decimal

import pytest

from models import jsontext
from records.query import OPERATORS
from tests.records.documents import app, policy, schema, typed

pytestmark = pytest.mark.both_databases

TYPES = ["string", "text", "integer", "float", "decimal", "boolean", "date", "datetime", "json"]
ODD = [
    *(None, True, False, 0, -1, 1, 2026, 2**31, 2**63, -(2**63), 10**400, Decimal("1.5"), Decimal("-0.0")),
    *(Decimal(each) for each in ("1e-400", "1e308", "1e400", "1e999999999", "0e999", "0." + "3" * 200)),
    *("", " ", "\0", "a\0b", "\x1f", "x" * 3000, "İ" * 150, "%", "\\", "(", r"\C", "a{999}{999}", "٣", "NaN", "inf"),
    *("0001-01-01", "9999-12-31", "0001", "9999", "0000", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"),
    *("0001-01-03T00:00Z", "2026-W01-1", "2026-01-01T00:00:00+00:00:01.5", "now", "99999 years ago", "next 0 days"),
    *("{", "[]", '{"a": 1}', "a.b", ".", ":", "a:b:c", "uuid", "created_at", "tenant", "default", "and", "eq"),
    *([], {}, [None], [[]], [{}], [1, 2], ["a", None], [None, None], {"a": 1}, {"add": 1}, {"multiply": 10**300}),
    *({"add": {}}, {"eq": {"eq": 1}}, {"op": [], "conditions": [{}]}, {"field": "a", "op": {}, "value": 1}),
]
FIELDS = [
    *(typed(each, each) for each in TYPES),
    *(typed(f"{each}s", each, list=True) for each in TYPES),
    *(typed(f"{each}_key", each, unique=True) for each in TYPES[:-1]),
    typed("state", "string", values=["on", "off"], default="on"),
    typed("stars", "integer", values=[1, 2]),
]
KEYS = [*(f"{each}_key" for each in TYPES[:-1]), "stars"]
DOCUMENT = app(
    schema("Thing", *FIELDS, references=[{"name": f"by {key}", "type": "Thing", "to": key} for key in KEYS]),
    schema("Part", "owner", typed("price", "decimal", scale=3, default=1), parent_type="thing", title_field="owner"),
    policy(
        "member",
        {"entity": "part", "filter_field": "owner", "filter_match": "$user.name", "hidden_fields": ["price"]},
        default_access="read",
    ),
)


@pytest.fixture
def admin(world):
    world.apply(DOCUMENT)
    return world.user("admin@example.com", "domain_admin", timezone="Pacific/Kiritimati")


def places(value):
    """Every container in the value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutated(chance, value):
    value = copy.deepcopy(value)
    container, key = chance.choice(list(places(value)))
    container[key] = chance.choice(ODD)
    return value


def test_any_call_is_answered_or_refused(admin):
    chance = random.Random(3)
    names = list(admin.view.entity("thing").fields)
    [thing] = admin.create("thing", {"string": "é", "integer": 5, "float": 1e300, "decimal": 1})
    outcomes = set()
    for _ in range(525):
        name, op, value = chance.choice(names), chance.choice(OPERATORS), chance.choice(ODD)
        listed = [value, chance.choice([value, chance.choice(ODD)])]
        filters = {"op": "not", "conditions": [{"field": name, "op": "exists", "value": True}, {"integer": {"gt": 1}}]}
        search = {
            "filters": filters,
            "sort": [{"field": name, "order": "asc"}],
            "select": [name],
            "limit": 1,
            "offset": 0,
        }
        tool, arguments = chance.choice(
            [
                *[("search", {"filters": {name: {op: listed if op in ("in", "not_in", "between") else value}}})] * 3,
                ("search", mutated(chance, search)),
                ("create", {name: listed if name.endswith("s") else value}),
                ("update", {"uuid": thing["uuid"], name: value}),
                (chance.choice(["get", "update", "delete"]), {chance.choice(["uuid", "filters", str(value)]): value}),
            ]
        )
        outcomes.add((tool, admin.invoke(f"{tool}_thing", **arguments)["success"]))
    assert outcomes >= {(tool, success) for tool in ("search", "create", "update") for success in (True, False)}
    assert admin.invoke("search_thing", limit=1000)["success"], "whatever was stored can be read"


def test_any_depth_of_nesting_is_refused(admin):
    shapes = ['{"string": X}', '{"boolean": X}', '{"json": X}', '{"date": X}']
    calls = [("create", shape) for shape in shapes] + [("search", f'{{"filters": {shape}}}') for shape in shapes]
    calls += [("search", shape) for shape in ('{"limit": X}', '{"filters": X}', '{"sort": {"field": "a", "order": X}}')]
    headers = {"Authorization": f"Bearer {admin.token}"}
    # Somewhere in this range the body can still be parsed, with little of the stack to spare.
    for depth in range(sys.getrecursionlimit() - 100, sys.getrecursionlimit() - 20, 5):
        for tool, shape in calls:
            body = '{"arguments": X}'.replace("X", shape.replace("X", "[" * depth + "]" * depth))
            response = admin.world.client.post(f"/ai/v1/tools/{tool}_thing/invoke", data=body, headers=headers)
            assert response.status_code == 422 or response.json["success"] is False, shape


def test_any_document_is_applied_or_refused(world):
    chance = random.Random(4)
    small = app(
        schema("Thing", typed("code", "string", unique=True, label="Code", aliases=["key"]), namespace="a"),
        schema(
            "Part",
            "owner",
            typed("price", "decimal", scale=3, default=1, values=[1, 2], list=False),
            typed("extra", "json", default={"a": 1}),
            namespace="a",
            parent_type="thing",
            title_field="owner",
            references=[{"name": "Spare", "type": "Thing", "field": "spare_code", "to": "code"}],
        ),
        DOCUMENT["policies"][0] | {"namespace": "a"},
    )
    statuses = set()
    for n in range(8):
        admin = world.user("admin@example.com", "domain_admin", domain=f"domain{n}")
        world.apply(small, f"domain{n}")
        [thing] = admin.create("thing", {"code": "x"})
        admin.create("part", {"parent_uuid": thing["uuid"], "spare_code": "x"})
        for _ in range(40):
            response = admin.request("PUT", "/api/v1/app?drop_values=true", mutated(chance, small))
            assert response.status_code in (200, 409, 422), response.text
            statuses.add(response.status_code)
        stored = jsontext.loads(admin.request("GET", "/api/v1/app").data)
        assert admin.request("PUT", "/api/v1/app", stored).json["updated"] == []
        assert admin.request("GET", "/ai/v1/tools").status_code == 200
    assert statuses >= {200, 422}
