"""Ways in which SQLite could make a query take the square of its time."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import event

from records.query_json import read_any_query


def plan_of(shop, query):
    ran = []
    event.listen(shop.world.database.engine, "before_cursor_execute", lambda *call: ran.append(call[2:4]))
    shop.admin.view.run(read_any_query(query))
    sql, parameters = ran[-1]
    with closing(sqlite3.connect(shop.world.settings.home / "steward.db")) as stored:
        return " ".join(row[3] for row in stored.execute(f"EXPLAIN QUERY PLAN {sql}", parameters))


@pytest.mark.sqlite_only
def test_related_rows_are_found_through_the_index_of_their_reference(shop):
    assert "_lookup" in plan_of(shop, {"entity": "customer", "filters": {"orders": {"any": {"status": "open"}}}})
