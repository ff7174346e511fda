"""Random queries give what a plain Python reference gives for the rows that the caller may see."""

import math
import random
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from models import jsontext
from records.errors import NotFoundError
from records.query_json import read_any_query, read_filter
from records.query_spelling import query_json
from records.readings import describe_filter, describe_query
from tests.records.analysis.company import open_company
from tests.records.analysis.interpreter import Interpreter, key
from tests.records.analysis.questions import Questions

pytestmark = pytest.mark.both_databases

QUERIES = 36


def agree(found, expected):
    if isinstance(found, float) and expected is not None:
        return math.isclose(found, expected, rel_tol=1e-11, abs_tol=1e-9)
    if isinstance(found, datetime):
        return found.astimezone(UTC) == expected
    # A group may go by any of the spellings of its text.
    return key(found) == key(expected) and isinstance(found, bool) == isinstance(expected, bool)


def differences(items, expected):
    assert [list(each) and set(each) for each in items] == [list(each) and set(each) for each in expected]
    pairs = zip(items, expected, strict=True)
    return [(name, item, row) for item, row in pairs for name in row if not agree(item[name], row[name])]


@pytest.mark.parametrize(
    ("seed", "zone"), [(1, "UTC"), (2, "America/New_York"), (3, "Australia/Lord_Howe"), (4, "CET")]
)
def test_answers_agree_with_the_reference(world, seed, zone):
    clerk, seen = open_company(world, seed, zone)
    view, reference, questions = clerk.view, Interpreter(seen, ZoneInfo(zone)), Questions(random.Random(seed))
    sizes = []
    for _ in range(QUERIES):
        asked = questions.next()
        query, (expected, total) = read_any_query(asked), reference.page(asked)
        page = view.run(query)
        assert page.total == total, asked
        assert not differences(page.items, expected), asked
        assert read_any_query(jsontext.loads(jsontext.dumps(query_json(query)))) == query
        assert "\0" not in describe_query(view, query)
        sizes.append(len(expected))
    assert sum(size > 1 for size in sizes) > QUERIES / 3, "too few of the answers had anything in them"


def test_the_whole_answer_has_the_rows_of_all_its_pages(world):
    clerk, seen = open_company(world, 5, "Asia/Kathmandu")
    view, reference, questions = clerk.view, Interpreter(seen, ZoneInfo("Asia/Kathmandu")), Questions(random.Random(5))
    for _ in range(25):
        query = read_any_query(asked := questions.next())
        columns, expected = view.outline(query).entity.fields, [row.values for row in reference.rows(asked)]
        with view.everything(query, 10_000) as (total, batches):
            items = [dict(zip(columns, row, strict=True)) for batch in batches for row in batch]
        assert total == len(expected), asked
        assert not differences(items, expected), asked


def test_an_update_or_a_delete_takes_the_rows_that_a_search_would(world):
    clerk, seen = open_company(world, 6, "Asia/Tokyo")
    reference, questions = Interpreter(seen, ZoneInfo("Asia/Tokyo")), Questions(random.Random(6))
    view = clerk.view
    everything = view.run(read_any_query({"entity": "order"})).items
    numbers, sizes = {row["uuid"]: row["number"] for row in everything}, set()
    with clerk.writing() as writer:
        for turn in range(50):
            asked = questions.filter("order")
            expected = [row.values["number"] for row in reference.rows({"entity": "order", "filters": asked})]
            which = read_filter(view.entity("order"), asked)
            try:
                change = (
                    writer.plan_delete("order", which)
                    if turn % 2
                    else writer.plan_update("order", which, {"total": Decimal(777)})
                )
            except NotFoundError:
                assert not expected, asked
            else:
                assert [numbers[each.uuid] for each in change.records] == expected, asked
                assert describe_filter(writer.view, view.entity("order"), which)
            sizes.add(len(expected))
    assert len(sizes) > 10
