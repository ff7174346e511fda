"""Compiled filters, sorting and paging against the plain Python of `reference.py`."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.records.reference import PERIODS, Reference

pytestmark = pytest.mark.both_databases

# Clocks change at 02:00, at midnight, and by half an hour.
ZONES = ["America/New_York", "America/Santiago", "Australia/Lord_Howe"]
CHANGES_OF_CLOCK = ["2026-03-08", "2026-11-01", "2026-04-04", "2026-04-05", "2026-09-06", "2026-10-04"]
DAYS = [*CHANGES_OF_CLOCK, "2024-07-15", "2026-03-31", "2026-06-30", "2026-07-14", "2026-07-15", "2026-07-29"]
MIDNIGHTS = [
    datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone)).astimezone(UTC) for day in DAYS for zone in ZONES
]
AROUND = [timedelta(0), *(timedelta(hours=hours) for hours in (1.5, 2.5, 23, 24, 24.5)), timedelta(microseconds=-1)]
TEXTS = [
    *("Straße", "STRASSE", "strasse", "İstanbul", "istanbul", "ISTANBUL", "ıi", "ΟΔΟΣ", "οδος", "οδοσ"),
    *("Café", "Cafe\u0301", "CAFÉ", "cafe", "100%", "100", "a_b", "aXb", "a/b", "a\\b", "a/%b", "東京", "😀", " ", "Z"),
    "it's",
]
PIECES = ["ss", "ß", "İ", "i", "Σ", "ς", "é", "e\u0301", "E", "%", "_", "/", "\\", "/%", "a_", "0%", "京", "'", "caf"]
PATTERNS = ["^str", "e$", "a.b", r"\d+%?$", "^(caf|οδ)", "[x-z]", r"a\\b", "東|😀", "^.$", "É"]
STORED = {
    "string": TEXTS,
    "enum": ["Open", "on hold", "Größe"],
    "integer": [0, 1, -1, 2, 3, 10, 2**53, 2**53 + 1, -(2**63) + 1, 2**63 - 1],
    "decimal": [Decimal(each) for each in ("0", "0.10", "0.11", "-0.10", "-0.11", "2", "9999999999999999.99")],
    "float": [0.0, 0.1, 0.1 + 0.2, 0.3, -2.5, 1e300, 5e-324],
    "boolean": [True, False],
    "date": [date.fromisoformat(day) for day in (*DAYS, "0001-01-01", "9999-12-31")],
    "datetime": [midnight + span for midnight in MIDNIGHTS for span in AROUND],
    "list": [["Straße"], ["a_b", "100%"], ["aXb", "Café", "100"], ["a", "b"]],
    "json": [{"a": 1}, [], 0, False],
}
ANY_DAY = [*DAYS, *PERIODS, "0001-01-01", "9999-12-31"]
ASKED = STORED | {
    "enum": ["open", "ON HOLD", "GRÖSSE"],
    "integer": [*STORED["integer"], Decimal("1.5"), Decimal("-0.5"), Decimal("2.0"), "3"],
    "decimal": [*STORED["decimal"], Decimal("0.105"), Decimal("-0.105"), Decimal("9999999999999999.98"), 2, "0.1"],
    "date": ANY_DAY,
    "datetime": [
        *ANY_DAY * 3,
        *(moment.isoformat() for moment in STORED["datetime"][::5]),
        *("2026-11-01T01:30:00", "2026-11-01T01:30:00-05:00", "2026-07-15T00:00", "9999-12-31T23:59:59Z"),
    ],
    "list": ["STRASSE", "a_b", "100", "cafe\u0301", "a", "%"],
}
# They match little, and make a list long enough to be sent another way.
PADDING = {
    "string": [f"pad {n}" for n in range(60)],
    "integer": list(range(100, 160)),
    "decimal": list(range(100, 160)),
    "float": [n / 7 for n in range(100, 160)],
    "date": [f"{year}-02-03" for year in range(1900, 1960)],
    "datetime": [f"{year}-02-03{time}" for year in range(1900, 1960) for time in ("", "T10:00:00Z")],
}
EQUALITY = ["eq", "ne", "in", "not_in", "exists"]
ORDERED = [*EQUALITY, "gt", "gte", "lt", "lte", "between"]
OPERATORS = dict.fromkeys(STORED, ORDERED) | {
    "string": [*ORDERED, "contains", "starts_with", "ends_with", "regex"],
    "boolean": EQUALITY,
    "list": ["eq", "ne", "contains", "exists"],
    "json": ["exists"],
}
FIELDS = {kind: kind for kind in STORED} | {"text": "string"}
KINDS = {prefix + name: kind for prefix in ("", "box.", "box.shelf.") for name, kind in FIELDS.items()}


def schema(name, *references):
    special = {"enum": {"type": "string", "values": STORED["enum"]}, "list": {"type": "string", "list": True}}
    attributes = [{"name": field, **special.get(field, {"type": field})} for field in FIELDS]
    return {"name": name, "attributes": [*attributes, {"name": "code"}], "references": list(references)}


@pytest.fixture
def items(world):
    """Each item as one flat row, with a key for every path."""
    shelf = {"name": "Shelf", "field": "shelf_code", "to": "code"}
    world.apply({"schemas": [schema("Shelf"), schema("Box", shelf), schema("Item", {"name": "Box"})]})
    admin, chance = world.user("admin@example.com", "domain_admin"), random.Random(1)

    def drawn(count):
        return [
            {name: chance.choice(STORED[kind]) if chance.random() < 0.85 else None for name, kind in FIELDS.items()}
            for _ in range(count)
        ]

    shelves, boxes, rows = drawn(12), drawn(40), drawn(150)
    admin.create("shelf", *(row | {"code": f"größe {n}"} for n, row in enumerate(shelves)))
    on = [chance.choice([None, *range(12)]) for _ in boxes]
    codes = [None if n is None else f"GRÖSSE {n}" for n in on]
    stored = admin.create("box", *(row | {"shelf_code": code} for row, code in zip(boxes, codes, strict=True)))
    inside = [chance.choice([None] * 5 + list(range(40))) for _ in rows]
    uuids = [None if n is None else stored[n]["uuid"] for n in inside]
    admin.create("item", *(row | {"code": str(n), "box_uuid": uuids[n]} for n, row in enumerate(rows)))
    for code, (row, n) in enumerate(zip(rows, inside, strict=True)):
        box = {} if n is None else boxes[n]
        shelf = {} if n is None or on[n] is None else shelves[on[n]]
        row |= {f"box.{name}": box.get(name) for name in FIELDS} | {"code": str(code)}
        row |= {f"box.shelf.{name}": shelf.get(name) for name in FIELDS}
    return rows


@pytest.fixture
def askers(world):
    return [
        (world.user(f"user{n}@example.com", "domain_admin", timezone=zone), Reference(KINDS, ZoneInfo(zone)))
        for n, zone in enumerate(ZONES)
    ]


def operand(chance, kind, op):
    def one(or_empty=False):
        return chance.choice([None, ""]) if or_empty and chance.random() < 0.08 else chance.choice(ASKED[kind])

    if op in ("in", "not_in"):
        padding = PADDING.get(kind, []) if chance.random() < 0.3 else []
        return [one(or_empty=True) for _ in range(chance.randrange(6))] + padding
    if op in ("contains", "starts_with", "ends_with") and kind == "string":
        return chance.choice(PIECES + TEXTS[:14])
    if op == "between":
        return [one(), one()]
    if op in ("regex", "exists"):
        return chance.choice(PATTERNS if op == "regex" else [True, False])
    return one(or_empty=op in ("eq", "ne"))


def drawn_filter(chance, depth):
    """A filter as the reference reads it, and in one of its JSON spellings."""
    if depth and chance.random() < 0.7:
        op = chance.choice(["and", "or", "not"])
        parts, spelled = zip(*(drawn_filter(chance, depth - 1) for _ in range(chance.randint(1, 3))), strict=True)
        return (op, parts), {"op": op, "conditions": list(spelled)}
    flat = {}
    for path in chance.sample(list(KINDS), chance.choice([1, 1, 1, 2])):
        ops = OPERATORS[KINDS[path]]
        flat[path] = {op: operand(chance, KINDS[path], op) for op in chance.choices(ops, k=chance.choice([1, 1, 2]))}
    parts = [(path, op, value) for path, tests in flat.items() for op, value in tests.items()]
    if len(parts) == 1 and chance.random() < 0.5:
        return parts[0], dict(zip(("field", "op", "value"), parts[0], strict=True))
    return ("and", parts), {path: tests["eq"] if list(tests) == ["eq"] else tests for path, tests in flat.items()}


def search(person, **arguments):
    result = person.invoke("search_item", select=["code"], **arguments)
    assert result["success"], result["error"]
    return [item["code"] for item in result["items"]], result["total"]


def test_nested_filters_sorting_and_paging_match_the_reference(items, askers):
    sortable = [path for path, kind in KINDS.items() if kind not in ("list", "json")]

    @settings(max_examples=150)
    @given(
        asker=st.sampled_from(askers),
        drawn=st.builds(drawn_filter, st.randoms(use_true_random=True), st.integers(0, 3)),
        sorts=st.lists(st.tuples(st.sampled_from(sortable), st.booleans()), max_size=3),
        limit=st.sampled_from([1000, 1000, 40, 7, 0]),
        offset=st.sampled_from([0, 0, 0, 7, 140]),
    )
    def check(asker, drawn, sorts, limit, offset):
        (person, reference), (filter_, spelled) = asker, drawn
        kept = [row["code"] for row in reference.sorted([row for row in items if reference.keeps(filter_, row)], sorts)]
        sort = [{"field": path, "order": "desc" if descending else "asc"} for path, descending in sorts]
        found = search(person, filters=spelled, sort=sort, limit=limit, offset=offset)
        assert found == (kept[offset : offset + limit], len(kept))

    check()


def test_every_operator_on_every_type_matches_the_reference(items, askers):
    """One condition at a time, so that no fault hides behind another condition."""
    chance = random.Random(2)
    for kind, ops in OPERATORS.items():
        for op in ops * (6 if kind in ("string", "datetime") else 3):
            (person, reference), value = chance.choice(askers), operand(chance, kind, op)
            kept = [row["code"] for row in items if reference.keeps((kind, op, value), row)]
            assert search(person, filters={kind: {op: value}}, limit=1000)[0] == kept, (kind, op, value)


def test_a_day_is_whole_where_the_clocks_change(world, askers):
    world.apply({"schemas": [{"name": "Item", "attributes": [{"name": "code"}, {"name": "at", "type": "datetime"}]}]})
    moments = sorted(set(STORED["datetime"]))
    askers[0][0].create("item", *({"code": str(n), "at": moment} for n, moment in enumerate(moments)))
    for person, reference in askers:
        for day in CHANGES_OF_CLOCK:
            local = [moment.astimezone(reference.zone).date().isoformat() for moment in moments]
            assert search(person, filters={"at": day})[0] == [str(n) for n, each in enumerate(local) if each == day]


def test_pages_neither_repeat_nor_skip_among_ties(items, askers):
    sort = [{"field": "boolean", "order": "desc"}]
    pages = [search(askers[0][0], sort=sort, limit=40, offset=offset) for offset in range(0, 200, 40)]
    assert sorted(code for codes, _ in pages for code in codes) == sorted(row["code"] for row in items)
    assert {total for _, total in pages} == {150}


@pytest.mark.both_databases
def test_a_no_break_space_is_kept_and_matches_a_plain_one(shop):
    shop.admin.create("customer", {"name": "Alder\u00a0Lodge"})
    [found] = shop.admin.invoke("search_customer", filters={"name": "alder lodge"})["items"]
    assert found["name"] == "Alder\u00a0Lodge"
