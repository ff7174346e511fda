"""What SQL converts by itself must come out exactly as it would through Python."""

import pytest

from records import conversion
from tests.records.documents import app, column, schema, typed

pytestmark = pytest.mark.both_databases

LARGEST = 2**63 - 1
WHOLE = [0, 7, 7, -7, None, LARGEST, -LARGEST, LARGEST // 100, LARGEST // 100 + 1, -(LARGEST // 100) - 1, 9223372]
CENTS = ["0.00", "0.10", "-0.10", "-0.15", "12.00", "-12.00", None, "92233720368547758.07", "92233720368547758.00"]
TEXTS = ["7", "7", "0", "007", "-7", "+7", " 7", "7.0", "7a", "a7", "1e3", "٣", "9" * 18, "9" * 19, str(LARGEST), None]
CASES = [
    (("integer", {}), ("decimal", {}), WHOLE),
    (("integer", {}), ("decimal", {"scale": 12}), WHOLE),
    (("integer", {}), ("decimal", {"scale": 0}), WHOLE),
    (("integer", {}), ("string", {}), WHOLE),
    (("decimal", {}), ("decimal", {"scale": 4}), CENTS),
    (("decimal", {}), ("decimal", {"scale": 1}), CENTS),
    (("decimal", {}), ("integer", {}), CENTS),
    (("string", {}), ("integer", {}), TEXTS),
]


def test_sql_and_python_agree_on_every_value_and_every_loss(world, monkeypatch):
    admin = world.user("admin@example.com", "domain_admin")

    def converted(name, old, new, stored):
        world.apply(app(schema(name, typed("value", old[0], **old[1]))))
        admin.create(name, *({"value": value} for value in stored))
        applied = world.apply(app(schema(name, typed("value", new[0], **new[1]))), drop_values=True)
        values = column(admin, name, "value")
        assert sum(loss.count for loss in applied.dropped) == values.count(None) - stored.count(None)
        return values

    quick = [converted(f"quick{n}", *case) for n, case in enumerate(CASES)]
    monkeypatch.setattr(conversion, "_in_sql", lambda *_: None)
    monkeypatch.setattr(conversion, "_BATCH", 3)
    assert [converted(f"slow{n}", *case) for n, case in enumerate(CASES)] == quick


def test_a_refusal_counts_every_field_that_would_lose_values(world):
    admin = world.user("admin@example.com", "domain_admin")
    world.apply(app(schema("Book", "isbn", "note"), schema("Shelf", "place")))
    admin.create("book", {"isbn": "x", "note": "torn"}, {"isbn": "x"})
    admin.create("shelf", {"place": "attic"})
    refusal = admin.request("PUT", "/api/v1/app", app(schema("Book", typed("isbn", "integer")), schema("Shelf")))
    for count in ("book.isbn has 2", "book.note has 1", "shelf.place has 1"):
        assert count in refusal.json["message"]
