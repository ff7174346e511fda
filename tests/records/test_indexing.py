import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count, product
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from records import indexing, paging
from records.query import Condition, Group, Query, Sort, all_of
from records.query_json import read_any_query
from tests.support.shop import DOCUMENT
from tests.support.world import World

pytestmark = pytest.mark.both_databases


@pytest.fixture(autouse=True)
def every_query_is_slow(monkeypatch):
    for name in ("SLOW_SECONDS", "PAUSE_SECONDS", "RETRY_SECONDS"):
        monkeypatch.setattr(indexing, name, 0)
    monkeypatch.setattr(indexing, "LARGE_ROWS", 2)


def ask(person, query):
    page = person.view.run(query)
    person.world.services.records.indexer.wait()
    return page


def built(person, entity):
    storage = person.world.services.records.guard(person.principal).catalog.storage(entity)
    fields = {column: name for name, column in storage.layout.columns.items()}
    with person.world.database.read() as session:
        names = indexing.built(session.connection(), storage)
    return [" ".join(fields.get(part, part) for part in name.split("_")[3:]) for name in names]


@contextmanager
def plans(world):
    """Gathers the plan of each statement that reads a page or groups."""
    found = []

    def explain(_connection, cursor, statement, parameters, *_):
        if statement.startswith(("SELECT records_", "WITH")):
            cursor.execute(("EXPLAIN QUERY PLAN " if world.database.is_sqlite else "EXPLAIN ") + statement, parameters)
            found.append(str(cursor.fetchall()))

    sa.event.listen(world.database.engine, "before_cursor_execute", explain)
    yield found
    sa.event.remove(world.database.engine, "before_cursor_execute", explain)


def add_orders(shop, count):
    pick = random.Random(3).choice
    customers = shop.admin.create(
        "customer", *({"name": f"{pick('aÄbB')}{n // 2}", "region": pick(["North", "South", None])} for n in range(30))
    )
    keys = [None, *(each["uuid"] for each in customers)]
    orders = (
        {
            "number": 10 + n,
            "total": pick([None, *range(40)]),
            "status": pick(["open", "shipped"]),
            "due": pick([None, "2026-06-01", "2026-07-01"]),
            "customer_uuid": pick(keys),
        }
        for n in range(count)
    )
    shop.admin.create("order", *orders)
    shop.outsider.create("order", *({"total": n} for n in range(20)))
    return keys


def test_only_a_slow_query_on_a_large_table_builds_an_index(shop, monkeypatch):
    query = Query("order", Condition("total", "gt", 5), sort=(Sort("due", descending=True),))
    for name, value in (("SLOW_SECONDS", 1000), ("LARGE_ROWS", 1000)):
        with monkeypatch.context() as patch:
            patch.setattr(indexing, name, value)
            ask(shop.admin, query)
    for needless in (("number", "eq", 1), ("customer_uuid", "eq", "x"), ("status", "contains", "p")):
        ask(shop.admin, Query("order", Condition(*needless)))
    assert built(shop.admin, "order") == []
    for _ in range(2):
        ask(shop.admin, query)
        assert built(shop.admin, "order") == ["total asc", "due desc"]


def test_the_planner_reads_both_directions_from_an_index_without_sorting(shop):
    add_orders(shop, 3000)
    for field, descending in product(("total", "status"), (False, True)):
        query = Query("order", sort=(Sort(field, descending),), limit=5)
        before = ask(shop.admin, query)
        with plans(shop.world) as found:
            assert ask(shop.admin, query) == before
        [plan] = found
        assert f"_{'desc' if descending else 'asc'} " in plan
        assert "TEMP B-TREE" not in plan
        assert "Sort" not in plan


def test_an_index_is_not_read_for_a_query_that_it_would_slow_down(shop):
    add_orders(shop, 300)
    ask(shop.admin, Query("order", sort=(Sort("total"),)))
    with plans(shop.world) as found:
        ask(shop.admin, Query("order", Condition("status", "contains", "zz"), sort=(Sort("due"),)))
    assert found
    assert not any("_auto_" in plan for plan in found)


def test_every_way_to_a_page_gives_the_same_rows(shop, monkeypatch):
    keys = add_orders(shop, 300)
    filters = [
        None,
        Condition("status", "eq", "OPEN"),
        Condition("total", "gt", 37),
        Condition("total", "exists", False),
        Condition("customer_uuid", "eq", keys[3]),
        Condition("customer.region", "eq", "North"),
        Condition("customer.region", "in", ("South", None)),
        Condition("customer.region", "ne", "North"),
        Group("or", (Condition("customer.name", "contains", "1"), Condition("total", "lt", 3))),
        all_of(Condition("due", "eq", "last month"), Condition("total", "between", (3, 30))),
    ]
    sorts = [(), *((Sort(*each),) for each in product(("total", "customer.name"), (False, True)))]
    queries = [
        Query("order", where, sort=sort, limit=4, offset=offset)
        for where, sort, offset in product(filters, [*sorts, (Sort("status"), Sort("due"))], (0, 25))
    ]

    def pages():
        return [view.run(query) for view in (shop.admin.view, shop.sales.view) for query in queries]

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "LARGE_ROWS", 10**9)
        patch.setattr(indexing, "SLOW_SECONDS", 1000)
        plain = pages()
    for name, value in {"_FEW": 20, "_MANY": 120, "_LATE": 20, "_FIRST_TARGETS": (1, 3, 9)}.items():
        monkeypatch.setattr(paging, name, value)
    for query in queries[::2]:
        ask(shop.admin, query)
    assert {"total asc", "total desc", "due asc"} <= set(built(shop.admin, "order"))
    monkeypatch.setattr(indexing, "SLOW_SECONDS", 1000)
    assert pages() == plain


def test_one_index_serves_a_filter_with_a_sort_or_a_whole_total(shop):
    if not shop.world.database.is_sqlite:
        pytest.skip("Only SQLite is given such indexes.")
    add_orders(shop, 300)
    total = {"entity": "order", "metrics": {"sum": "sum(total)"}}
    queries = {
        "status total desc": Query("order", Condition("status", "eq", "OPEN"), sort=(Sort("total", True),), limit=5),
        "status total total": read_any_query(total | {"group_by": ["status"]}),
        "due status total total": read_any_query(total | {"group_by": ["month(due)"], "filters": {"status": "open"}}),
    }
    for name, query in queries.items():
        before = ask(shop.admin, query)
        assert built(shop.admin, "order")[-1] == name
        with plans(shop.world) as found:
            assert ask(shop.admin, query) == before
        [plan] = found
        assert ("COVERING INDEX" if query.is_grouped else "_desc (tenant_id=? AND <expr>=?)") in plan
    order = DOCUMENT["schemas"][1]
    kept = [each for each in order["attributes"] if each["name"] != "total"]
    shop.world.apply({"schemas": [order | {"attributes": kept}]}, drop_values=True)
    assert built(shop.admin, "order") == []


def test_a_row_filter_gets_its_index_too(shop):
    shop.admin.create("ticket", *({"subject": "Other", "owner_username": f"{n}@example.com"} for n in range(2000)))
    before = ask(shop.member, Query("ticket"))
    with plans(shop.world) as found:
        assert ask(shop.member, Query("ticket")) == before
    assert (before.total, ["_auto_" in plan for plan in found]) == (2, [True])


def test_the_index_that_is_least_needed_makes_room(shop, monkeypatch):
    clock = SimpleNamespace(monotonic=count().__next__, sleep=lambda _: None)
    monkeypatch.setattr(indexing, "time", clock)
    monkeypatch.setattr(indexing, "MOST_A_TABLE", 2)

    def sort_by(*fields, day=None, slow=True):
        if day:
            clock.monotonic = count(day * 86_400).__next__
        monkeypatch.setattr(indexing, "SLOW_SECONDS", 0 if slow else 1000)
        for field in fields:
            ask(shop.admin, Query("order", sort=(Sort(field),)))
        return built(shop.admin, "order")

    sort_by("total", "due")
    sort_by("total", slow=False)
    assert sort_by("cost") == ["total asc", "cost asc"]
    sort_by("total", day=1, slow=False)
    assert sort_by("status", "created_at", "placed_at") == ["total asc", "placed_at asc"]
    assert sort_by("due", "cost", day=10) == ["due asc", "cost asc"]


def test_workers_that_want_the_same_index_build_it_once(shop, caplog):
    principal, query = shop.admin.principal, Query("order", sort=(Sort("total"),))

    def work(world):
        world.services.records.view(principal).run(query)
        world.services.records.indexer.wait()

    with closing(World(shop.world.settings)) as second, ThreadPoolExecutor() as pool:
        list(pool.map(work, (shop.world, second)))
    assert built(shop.admin, "order") == ["total asc"]
    assert caplog.records == []


def test_a_schema_change_drops_the_indexes_of_the_columns_that_go(shop, caplog):
    for field in ("total", "due", "status"):
        ask(shop.admin, Query("order", sort=(Sort(field),)))
    stale = shop.world.services.records.guard(shop.admin.principal).catalog
    order = DOCUMENT["schemas"][1]
    attributes = [each | {"type": "float"} if each["name"] == "total" else each for each in order["attributes"]]
    kept = [each for each in attributes if each["name"] != "status"]
    shop.world.apply({"schemas": [order | {"attributes": kept}]}, drop_values=True)
    indexer = shop.world.services.records.indexer
    indexer.ask(
        shop.admin.principal.domain.id,
        stale.revision,
        [indexing.Need(stale.storage("order"), "status", "asc", stale.storage("order"))],
    )
    indexer.wait()
    assert built(shop.admin, "order") == ["due asc"]
    assert caplog.records == []


def test_an_index_refuses_no_text_however_long(shop):
    start = random.Random(1).randbytes(10_000).hex()
    query = Query("customer", Condition("name", "gte", start), sort=(Sort("name"),), limit=2)
    ask(shop.admin, query)
    assert "name asc" in built(shop.admin, "customer")
    shop.admin.create("customer", {"name": start + "b"}, {"name": start + "a"})
    assert [each["name"] for each in ask(shop.admin, query).items] == [start + "a", start + "b"]
