"""Each limit, at its edge and one past it."""

import sqlite3
from datetime import date, timedelta
from itertools import cycle, islice

import pytest

from records.change import Origin
from records.errors import LimitError
from records.query import Condition
from tests.records.documents import app, column, item, refusal, schema, typed

pytestmark = pytest.mark.both_databases


@pytest.fixture
def admin(world):
    fields = typed("n", "integer"), typed("real", "float"), typed("at", "datetime"), "name"
    world.apply(app(schema("Node", *fields, references=[{"name": "Next", "type": "Node"}])))
    person = world.user("admin@example.com", "domain_admin")
    person.create("node", *({"n": n, "real": n / 7, "at": f"2026-01-0{n}T12:00Z", "name": f"é{n}"} for n in (1, 2, 3)))
    return person


def days(count, step=2):
    return [str(date(2026, 1, 1) + timedelta(days=step * n)) for n in range(count)]


def nested(ops, innermost, beside):
    """Each level wraps the last, and keeps or inverts what it matches."""
    for op in ops:
        neutral = [{"n": {"exists": op != "or"}}] * beside
        innermost = {"op": op, "conditions": [*neutral, innermost]}
    return innermost


def test_filters_go_20_deep_with_500_conditions(admin):
    # The deepest conditions are those that take the most SQL to say.
    heavy = [{"name": {"not_in": [None, "É2", *map(str, range(60))]}}, {"at": {"not_in": [None, *days(60)[2:]]}}]
    for ops in (["not"], ["and", "or"], ["not", "or"], ["or", "not", "not", "and"], ["and"]):
        for innermost, kept in zip(heavy, ([1, 3], [1, 2, 3]), strict=True):
            deepest = nested(islice(cycle(ops), 19), innermost, 25)
            filters = nested([ops[19 % len(ops)]], deepest, 24)
            assert column(admin, "node", "n", filters=filters) == kept, ops
    assert "at most 20 deep" in refusal(admin, "search_node", filters=nested(["not"] * 21, {"n": 1}, 0))
    assert "at most 500 conditions" in refusal(admin, "search_node", filters=nested(["or"], {"n": 1}, 500))
    assert column(admin, "node", "n", filters=nested(["or"], {"n": 1}, 499)) == [1]


def test_a_filter_may_branch_at_every_level(admin):
    def tree(level):
        if level == 20:
            return {"name": {"not_in": [None, "É2", *map(str, range(60))]}}
        rest = [tree(level + 1)] * 2 if level < 7 else [{"n": {"exists": True}}] * (level % 7 == 0) + [tree(level + 1)]
        return {"op": "not", "conditions": rest}

    assert column(admin, "node", "n", filters=tree(0)) == [1, 3]


def test_a_list_takes_10000_values_of_any_type(admin):
    lists = {
        "n": list(range(-9997, 3)),
        "real": [n / 7 for n in range(-9997, 3)],
        "name": [f"É{n}" for n in range(-9997, 3)],
        "at": days(10_000, -1)[1:-1] + days(2, 1),
    }
    for name, values in lists.items():
        assert column(admin, "node", "n", filters={name: {"in": values}}) == [1, 2]
        assert column(admin, "node", "n", filters={name: {"not_in": values}}) == [3]
        assert "at most 10,000 values" in refusal(admin, "search_node", filters={name: {"in": [*values, values[0]]}})


def test_500_conditions_may_each_hold_a_list(admin):
    filters = {"op": "or", "conditions": [{"at": {"in": days(25)}}] * 499 + [{"at": {"in": days(500)}}]}
    assert column(admin, "node", "n", filters=filters) == [1, 3]
    assert column(admin, "node", "n", filters=[{"n": {"between": [2, 3]}}] * 500) == [2, 3]


def test_more_values_than_a_build_of_sqlite_takes_are_refused(world, admin):
    if world.database.is_sqlite:
        with world.database.connect() as connection:
            connection.connection.driver_connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
    result = admin.invoke("search_node", filters=[{"real": {"not_in": list(range(9000))}}] * 4)
    assert "more values in all" in result["error"] if world.database.is_sqlite else result["total"] == 3


def test_an_entity_takes_500_fields(world, admin):
    names = [f"f{n}" for n in range(500)]
    world.apply(app(schema("Wide", *names)))
    made = item(admin, "create_wide", **dict.fromkeys(names, "é"))
    assert item(admin, "search_wide", filters=dict.fromkeys(names, "É")) == made
    for wider in (schema("Wide", *names, "more"), schema("Wide", *names, references=[{"name": "Node"}])):
        with pytest.raises(LimitError, match="at most 500 fields"):
            world.apply(app(wider))
    # A row of PostgreSQL holds about 8,000 bytes of values that are too short to be stored apart.
    full = admin.invoke("create_wide", **dict.fromkeys(names, "twenty letters long."))
    assert full["success"] if world.database.is_sqlite else "larger than the database can store" in full["error"]


def test_a_change_takes_10000_records(admin):
    admin.create("node", *({"n": 7} for _ in range(10_000)))
    with admin.writing() as writer:
        for plan in (
            lambda: writer.plan_create("node", [{}] * 10_001),
            lambda: writer.plan_update("node", Condition("n", "gte", 3), {"n": 8}),
            lambda: writer.plan_delete("node", Condition("n", "gte", 3)),
        ):
            with pytest.raises(LimitError, match="at most 10,000 records"):
                plan()
        writer.apply(writer.plan_update("node", Condition("n", "eq", 7), {"n": {"add": 1}}), Origin("test"))
    for limit, count in ((None, 50), (1000, 1000), (1001, 1000), (10**30, 1000), (1e3, 1000), (0, 0)):
        page = admin.invoke("search_node", filters={"n": 8}, limit=limit)
        assert (page["count"], len(page["items"]), page["total"]) == (count, count, 10_000)
    with admin.writing() as writer:
        writer.apply(writer.plan_delete("node", Condition("n", "eq", 8)), Origin("test"))
    assert column(admin, "node", "n") == [1, 2, 3]


def test_a_slow_query_is_stopped_and_the_next_one_runs(admin, monkeypatch):
    admin.create("node", *({"name": f"{n:0200}", "at": "2020-01-01"} for n in range(2000)))
    slow = [{"at": {"in": days(5000)}}, {"op": "or", "conditions": [{"name": {"regex": f"x{n}"}} for n in range(500)]}]
    with monkeypatch.context() as patch:
        patch.setattr("records.dialects.QUERY_SECONDS", 0.05)
        for filters in slow:
            assert "limit of 0.05 seconds" in refusal(admin, "search_node", filters=filters)
        with admin.writing() as writer:
            with pytest.raises(LimitError, match="seconds"):
                writer.plan_delete("node", Condition("at", "in", tuple(days(5000))))
            patch.undo()
            writer.apply(writer.plan_delete("node", Condition("n", "eq", 1)), Origin("test"))
    assert column(admin, "node", "n", filters={"n": {"exists": True}}) == [2, 3]


def test_a_pattern_that_would_backtrack_for_ever_is_answered(admin):
    admin.create("node", {"name": "a" * 5000 + "!"})
    assert column(admin, "node", "n", filters={"name": {"regex": "^(a+)+$"}}) == []


def test_paths_sorts_and_search_text_are_bounded(admin):
    assert column(admin, "node", "next." * 4 + "n", sort=[{"field": "n"}] * 20) == [None] * 3
    assert column(admin, "node", "n", filters={"name": {"contains": "😀" * 10_000}}) == []
    assert "at most 4 references" in refusal(admin, "search_node", select=["next." * 5 + "n"])
    assert "at most 20 fields" in refusal(admin, "search_node", sort=[{"field": "n"}] * 21)
    assert "at most 10,000 characters" in refusal(admin, "search_node", filters={"name": {"contains": "x" * 10_001}})
