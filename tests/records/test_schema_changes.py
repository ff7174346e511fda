import copy
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from records.errors import ConflictError, InvalidError
from tests.records.documents import app, column, item, policy, refusal, schema, typed
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases


@pytest.fixture
def admin(world):
    return world.user("admin@example.com", "domain_admin")


def holding(type_, **extra):
    return typed("value", type_, **extra)


# The field before and after, what it held, and what is left where the values that do not fit are dropped.
CONVERSIONS = [
    (holding("integer"), holding("decimal"), [1, None, 2**62], [1, None, None]),
    (holding("integer"), holding("float"), [3, 2**53 + 1], [3, None]),
    (holding("integer"), holding("string"), [7], ["7"]),
    (holding("float"), holding("decimal"), [19.99, 0.125], [Decimal("19.99"), None]),
    (holding("decimal"), holding("decimal", scale=4), ["0.10"], [Decimal("0.1")]),
    (holding("decimal"), holding("decimal", scale=1), ["0.10", "0.15", "0.25"], [Decimal("0.1"), None, None]),
    (holding("string"), holding("text"), ["Größe"], ["Größe"]),
    (holding("string"), holding("integer"), ["12", "0", "twelve", "02134"], [12, 0, None, None]),
    (holding("string"), holding("date"), ["2026-03-15", "today"], ["2026-03-15", None]),
    (holding("string"), holding("string", values=["open"]), ["OPEN", "lost"], ["open", None]),
    (holding("string", values=["a"]), holding("string", values=["a", "b"]), ["a"], ["a"]),
    (holding("string"), holding("string", list=True), ["a"], [["a"]]),
    (holding("string", list=True), holding("string"), [["a"], ["a", "b"]], ["a", '["a","b"]']),
    (holding("string", list=True), holding("integer", list=True), [["1", "2"], ["1", "007"]], [[1, 2], None]),
    (holding("date"), holding("datetime"), ["2026-03-15"], ["2026-03-15T00:00:00Z"]),
    (holding("datetime"), holding("date"), ["2026-03-15T00:00Z", "2026-03-15T09:00Z"], ["2026-03-15", None]),
    (holding("boolean"), holding("string"), [True], ["true"]),
    (holding("json"), holding("integer"), [5, {"a": 1}], [5, None]),
]


def test_a_new_type_keeps_every_value_or_is_refused_with_the_count(world, admin):
    world.apply(app(*(schema(f"t{n}", old) for n, (old, *_) in enumerate(CONVERSIONS))))
    for n, (_, new, stored, kept) in enumerate(CONVERSIONS):
        admin.create(f"t{n}", *({"value": value} for value in stored))
        document, before = app(schema(f"t{n}", new)), column(admin, f"t{n}", "value")
        if lost := kept.count(None) - stored.count(None):
            with pytest.raises(ConflictError, match=rf"t{n}\.value has {lost} stored value"):
                world.apply(document)
            assert column(admin, f"t{n}", "value") == before
        assert world.apply(document, drop_values=bool(lost)).updated == [f"t{n}"]
        assert column(admin, f"t{n}", "value") == kept
        assert (
            column(admin, f"t{n}", "value", filters={"value": kept[0][0] if new.get("list") else kept[0]}) == kept[:1]
        )


def test_removing_a_field_counts_every_tenant_and_its_values_never_come_back(world, admin):
    world.apply(app(schema("Book", "title", "note", "unused")))
    admin.create("book", {"title": "Emma", "note": "torn"}, {"title": "Ulysses"})
    world.user("other@example.com", "domain_admin", tenant="elsewhere").create("book", {"note": "wet"})
    world.apply(app(schema("Book", "title", "note")))
    smaller = app(schema("Shelf"), schema("Book", "title"))
    refused = admin.request("PUT", "/api/v1/app", smaller)
    assert (refused.status_code, "book.note has 2 stored values" in refused.json["message"]) == (409, True)
    assert (column(admin, "book", "note"), list(admin.view.shape.entities)) == (["torn", None], ["book"])
    assert admin.request("PUT", "/api/v1/app?drop_values=true", smaller).json["added"] == ["shelf"]
    world.apply(app(schema("Book", "title", "note")))
    assert (column(admin, "book", "title"), column(admin, "book", "note")) == (["Emma", "Ulysses"], [None, None])


def test_a_field_becomes_unique_only_where_no_tenant_repeats_it(world, admin):
    plain, unique = app(schema("Book", "isbn")), app(schema("Book", typed("isbn", "string", unique=True)))
    world.apply(plain)
    _, twin = admin.create("book", {"isbn": "x1"}, {"isbn": "X1"})
    world.user("other@example.com", "domain_admin", tenant="elsewhere").create("book", {"isbn": "x1"})
    for document in (unique, app(schema("Loan", references=[{"name": "Book", "to": "isbn"}]))):
        with pytest.raises(ConflictError, match="1 of its values"):
            world.apply(document)
    item(admin, "delete_book", uuid=twin["uuid"])
    world.apply(unique)
    assert "is unique" in refusal(admin, "create_book", isbn="X1")
    world.apply(plain)
    assert item(admin, "create_book", isbn="X1")["isbn"] == "X1"


def test_a_field_that_a_rule_or_a_reference_names_cannot_be_removed(world):
    loan = schema("Loan", references=[{"name": "Book", "to": "isbn"}])
    world.apply(
        app(schema("Book", "isbn", "note"), loan, policy("reader", {"entity": "book", "hidden_fields": ["note"]}))
    )
    with pytest.raises(InvalidError, match=r'rule of reader for book: .* no field "note"'):
        world.apply(app(schema("Book", "isbn", "remark")))
    with pytest.raises(InvalidError, match=r'In schema loan: .*"isbn"'):
        world.apply(app(schema("Book", "note")))


def test_readers_that_join_go_on_through_schema_changes(shop):
    document, done = copy.deepcopy(DOCUMENT), threading.Event()

    def read():
        while not done.is_set():
            assert shop.sales.invoke("search_order", select=["customer.name"])["total"] == 2

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read) for _ in range(3)]
        try:
            for number in range(6):
                for each in document["schemas"]:
                    each["attributes"].append({"name": f"extra_{number}"})
                shop.world.apply(document)
        finally:
            done.set()
        for reader in readers:
            reader.result()
