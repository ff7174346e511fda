"""Whatever is asked gets an answer or a refusal, and what the caller cannot see makes no difference to either."""

import json
import random
import re
from contextlib import suppress
from functools import reduce

import pytest

from records.errors import LimitError, RefusedError
from records.query_json import read_any_query
from records.query_spelling import query_json
from records.readings import describe_query
from tests.records.analysis.company import open_company
from tests.records.analysis.mischief import Mischief
from tests.records.analysis.questions import Questions
from tests.records.documents import app, policy, schema, typed

pytestmark = pytest.mark.both_databases

HUGE = "999999999999999999"


def outcome(view, asked):
    """Tools may put a query into words before they run it, so that must not crash either."""
    try:
        query = read_any_query(asked)
    except RefusedError as error:
        return str(error)
    assert read_any_query(query_json(query)) == query, asked
    try:
        page = view.run(query)
    except RefusedError as error:
        with suppress(RefusedError):
            describe_query(view, query)
        return str(error)
    items = [{name: value for name, value in item.items() if "uuid" not in name} for item in page.items]
    return describe_query(view, query), page.total, len(items) if "uuid" in str(asked) else items


def test_what_cannot_be_seen_changes_no_answer_reading_or_error(world):
    crowded, bare = (open_company(world, 7, "Europe/Paris", crowded=each)[0].view for each in (True, False))
    chance = random.Random(7)
    questions, mischief, refused = Questions(chance), Mischief(chance), 0
    for turn in range(132):
        asked = mischief.next() if turn % 11 else questions.next()
        found = outcome(crowded, asked)
        assert found == outcome(bare, asked), asked
        assert "\0" not in str(found if isinstance(found, str) else found[0]), asked
        refused += isinstance(found, str)
    assert 38 < refused < 97


def test_an_overflow_tells_nothing_of_a_row_out_of_reach(world):
    rule = {"entity": "box", "filter_field": "shelf.owner", "filter_match": "$user.name"}
    boxes = schema("box", typed("size", "integer"), references=[{"name": "shelf"}])
    tags = schema("tag", "name", references=[{"name": "box"}])
    world.apply(app(schema("shelf", "owner"), boxes, tags, policy("clerk", rule, {"entity": "tag"})))
    admin = world.user("admin@example.com", "domain_admin")
    for owner, size in (("me@example.com", 0), ("them@example.com", 100)):
        [shelf] = admin.create("shelf", {"owner": owner})
        [box] = admin.create("box", {"size": size, "shelf_uuid": shelf["uuid"]})
        admin.create("tag", {"box_uuid": box["uuid"]})
    # Once it knows how small the tables are, PostgreSQL tests every box before it looks at the shelves.
    with world.database.write() as session:
        session.connection().exec_driver_sql("ANALYZE")
    view = world.user("me@example.com", "clerk").view
    # With a size of 100, the first fails on PostgreSQL and the second on SQLite too.
    for formula in (f"size * {HUGE}", f"abs(0 - size - {HUGE} * 9 - 223372036854775717)"):
        test, named = {"gte": 0}, {"entity": "box", "computed": {"it": formula}}
        for asked in (
            {"entity": "box", "filters": {formula: test}},
            named | {"filters": {"it": test}},
            named | {"group_by": ["it"], "having": {"it": test}},
            {"from": named, "filters": {"it": test}},
            {"from": {"entity": "box"}, "filters": {formula: test}},
            {"entity": "tag", "filters": {formula.replace("size", "box.size"): test, "box.size": test}},
        ):
            assert view.run(read_any_query(asked)).total == 1, asked


def chain(first, next_, length):
    """Each name stands for a formula of the one before."""
    computed = {"v0": first} | {f"v{n + 1}": json.loads(json.dumps(next_).replace("@", f"v{n}")) for n in range(length)}
    return {"entity": "order", "computed": computed, "select": [f"v{length}"]}


def nested(levels, wrap, innermost):
    return reduce(lambda inner, _: wrap(inner), range(levels), innermost)


def growing(size):
    """Ways to make a large statement of a short query."""
    yield chain("total", "@ + @", size)
    yield chain("total", "@ + 1 + 1 + 1 + 1", size)
    yield chain("due", "due + months_between(@, placed)", size)
    yield chain("placed", {"if": {"hour(@)": 1}, "then": "sent", "else": "placed"}, size)
    yield chain("city", "concat(city, length(@))", size)
    yield chain("weight", "round(@ / 3, 2)", size)
    yield chain("total", {"if": {"@": {"in": list(range(9000))}}, "then": "@"}, min(size, 10))
    yield {"entity": "order", "select": [nested(size, "abs({})".format, "total")]}
    yield {"entity": "order", "metrics": {"it": "sum(" + nested(size, "1-({})".format, "weight") + ")"}}
    hops = "reports.reports.reports.reports"
    yield {"entity": "customer", "filters": nested(size, lambda inner: {hops: {"any": inner}}, {"vip": True})}
    tally = {"count": {"gt": 0, "lt": 9, "ne": 3}}
    yield {"entity": "customer", "filters": nested(size, lambda inner: {"reports": tally | {"where": inner}}, {})}
    group = {"group_by": ["city"], "metrics": {"total": "avg(total)"}, "include_empty": True}
    yield nested(min(size, 11), lambda inner: {"from": inner} | group, {"entity": "order"})
    yield nested(min(size, 11), lambda inner: {"from": inner}, {"entity": "order"})
    among = {"entity": "order", "select": ["total"]}
    yield nested(min(size, 11), lambda inner: among | {"filters": {"total": {"in": {"query": inner}}}}, among)


def test_a_short_query_cannot_grow_without_end(world):
    view = open_company(world, 1, "Europe/Paris")[0].view
    for asked in growing(1):
        assert not isinstance(found := outcome(view, asked), str), found
    for size in (9, 99):
        for asked in growing(size):
            found = outcome(view, asked)
            assert not isinstance(found, str) or re.search("at most|too (large|deep)|deeply nested|brackets", found), (
                found
            )
    with pytest.raises(LimitError):
        view.run(read_any_query(chain("total", "@ + @", 99)))
