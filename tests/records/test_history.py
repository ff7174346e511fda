from copy import deepcopy
from datetime import UTC, date, datetime

import pytest
import sqlalchemy as sa

from models.journal import JournalEntry, JournalRecord
from records.change import Origin
from records.editing.deletion import delete_entity
from records.editing.editor import open_editor
from records.errors import ConflictError, InvalidError, LimitError, NotFoundError
from records.history import Criteria
from records.loading import keeping
from records.query import Condition, Query
from tests.files.importing import Importer
from tests.support.changing import delete, history_of, undo, update
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases


def log(person, /, **criteria):
    return history_of(person).log(Criteria(**criteria), 100).entries


def summaries(person, **criteria):
    return [entry.summary for entry in log(person, **criteria)]


def told(person, change_id):
    """By title, each field's before and after in words."""
    entry = history_of(person).change(change_id, 100)
    return {
        each.record.title: {s.label: (s.words(s.before, entry.at), s.words(s.after, entry.at)) for s in each.shifts}
        for each in entry.records
    }


def is_hidden(person, change_id):
    try:
        history_of(person).change(change_id, 1)
    except NotFoundError:
        return change_id not in [entry.id for entry in log(person)]
    return False


def order(shop, number):
    return shop.admin.view.run(Query("order", Condition("number", "eq", number))).items[0]


def test_a_reader_gets_only_their_rows_and_fields(shop):
    change = update(shop.admin, "order", *shop.orders, total=7, cost=4, request="set cost to 4")
    assert told(shop.sales, change) == {"1": {"Total": ("10.00", "7.00")}, "2": {"Total": ("250.50", "7.00")}}
    assert told(shop.admin, change)["2"] == {"Total": ("250.50", "7.00"), "Cost": ("90.00", "4.00")}
    assert summaries(shop.sales) == ["Updated 2 orders", "Created 2 orders", "Created 2 customers"]
    assert summaries(shop.outsider) == ["Created 1 customer"]
    assert is_hidden(shop.member, change)
    assert is_hidden(shop.outsider, change)


def test_a_change_to_hidden_fields_alone_is_not_there(shop):
    assert is_hidden(shop.sales, update(shop.admin, "order", *shop.orders, cost=1))
    mixed = update(shop.admin, "order", *shop.orders, cost=2, status="shipped")
    assert told(shop.sales, mixed) == {"1": {"Status": ("open", "shipped")}}
    assert summaries(shop.sales, record=shop.orders[1]["uuid"]) == ["Created 1 order"]


def test_a_title_is_never_made_of_a_hidden_field(shop):
    document = deepcopy(DOCUMENT)
    document["schemas"][0]["title_field"] = "credit_note"
    shop.world.apply(document)
    moved = update(shop.admin, "order", shop.orders[2], customer_uuid=shop.north["uuid"])
    assert told(shop.admin, moved)["3"]["Customer"][1] == "pays late"
    assert told(shop.sales, moved) == {"3": {"Customer": ("Not available", "Nordlys")}}


def test_the_request_goes_to_its_author_and_administrators(shop):
    other = shop.world.user("other@example.com", "sales", attributes={"region": "North"})
    update(shop.sales, "customer", shop.north, name="Nord", request="Rename it, as ÄRGER threatens")
    assert [log(person)[0].request[:6] for person in (shop.sales, shop.admin, other)] == ["Rename", "Rename", ""]
    assert [len(log(person, text="ärger rename")) for person in (shop.sales, shop.admin, other)] == [1, 1, 0]
    assert log(shop.admin, text="%") == []


def test_reach_is_that_of_today_and_an_author_keeps_the_page(shop):
    change = update(shop.sales, "order", shop.orders[0], total=11)
    update(shop.admin, "customer", shop.north, region="South")
    entry = history_of(shop.sales).change(change, 10)
    assert (entry.summary, entry.records, entry.counts.total) == ("Updated orders", [], 0)
    assert summaries(shop.sales) == ["Created 1 customer"]


def test_a_deleted_record_is_judged_as_it_last_stood(shop):
    gone = delete(shop.admin, "order", *shop.orders)
    assert list(told(shop.sales, gone)) == ["1", "2"]
    assert "Cost" not in told(shop.sales, gone)["1"]
    update(shop.admin, "customer", shop.south, region="North")
    assert list(told(shop.sales, gone)) == ["1", "2", "3"]
    update(shop.admin, "customer", shop.north, region="South")
    delete(shop.admin, "customer", shop.north, shop.south)
    assert list(told(shop.sales, gone)) == ["3"]
    assert told(shop.sales, gone)["3"]["Customer"] == ("Solana", "")


def test_a_path_leads_through_a_deleted_record_by_any_key(shop):
    document = deepcopy(DOCUMENT)
    document["schemas"][1]["references"] = [{"name": "Customer", "field": "buyer", "to": "email"}]
    shop.world.apply(document, drop_values=True)
    update(shop.admin, "order", shop.orders[0], buyer="POST@nordlys.example")
    gone = delete(shop.admin, "order", *shop.orders)
    delete(shop.admin, "customer", shop.north)
    assert list(told(shop.sales, gone)) == ["1"]


def test_fields_that_were_removed_or_retyped(shop):
    note = update(shop.admin, "ticket", shop.tickets[0], fine=3)
    code = update(shop.admin, "customer", shop.north, name="today", email="007")
    update(shop.admin, "order", shop.orders[0], due="2026-01-02", placed_at="2026-01-02T10:00", total=3)
    document = deepcopy(DOCUMENT)
    customer, orders, ticket = (schema["attributes"] for schema in document["schemas"])
    customer[0]["type"], customer[1]["type"] = "date", "integer"
    orders[2]["list"], orders[4]["type"], orders[5]["type"] = True, "datetime", "boolean"
    del ticket[3], document["policies"][1]["rules"][0]["readonly_fields"]
    shop.world.apply(document, drop_values=True)
    assert told(shop.admin, note) == {"Printer jam": {}}
    assert is_hidden(shop.member, note)
    assert [*told(shop.sales, code).values()] == [
        {"Name": ("Nordlys", "today"), "Email": ("post@nordlys.example", "007")}
    ]
    assert all(told(shop.admin, entry.id) for entry in log(shop.admin))


def test_a_deleted_entity_leaves_counts_to_administrators(shop):
    change = update(shop.member, "ticket", shop.tickets[0], status="closed")
    with open_editor(shop.world.services.records, shop.admin.principal) as editor:
        delete_entity(editor, "ticket", 3, Origin("form"))
    [name] = [each.name for each in history_of(shop.admin).entities if not each.operations]
    entries = log(shop.admin, entity=name)
    assert [(entry.summary, entry.records) for entry in entries] == [
        ("Deleted the entity Ticket, with 3 records", []),
        ("Updated 1 ticket", []),
        ("Created 3 tickets", []),
    ]
    assert summaries(shop.admin, record=shop.tickets[0]["uuid"]) == ["Updated 1 ticket", "Created 1 ticket"]
    assert log(shop.member) == []
    assert history_of(shop.member).change(change, 10).summary == "Updated records"


def test_an_undo_and_its_change_name_each_other(shop):
    change = delete(shop.admin, "ticket", shop.tickets[0])
    back = undo(shop.admin, change)
    assert [(e.summary, e.undoes, e.undone_by) for e in log(shop.member)[:2]] == [
        ("Restored 1 ticket", change, None),
        ("Deleted 1 ticket", None, back),
    ]
    again = undo(shop.admin, back)
    assert [(e.is_redo, e.undone_by) for e in log(shop.member)[:3]] == [(True, None), (False, again), (False, None)]
    assert [entry.id for entry in log(shop.admin, operation="undo")] == [again, back]


def test_filters(shop):
    tokyo = shop.world.user("tokyo@example.com", "domain_admin", timezone="Asia/Tokyo")
    shop.world.clock.now = datetime(2026, 7, 16, 15, 0, tzinfo=UTC)
    change = update(shop.sales, "customer", shop.north, name="Nord", channel="page")
    for criteria in ({"person": "SALES@example.com"}, {"channel": "import"}, {"operation": "update"}):
        assert [entry.id for entry in log(tokyo, **criteria)] == [change]
    day = {"since": date(2026, 7, 17), "until": date(2026, 7, 17)}
    assert (len(log(tokyo, **day)), len(log(shop.admin, **day))) == (1, 0)
    assert len(log(tokyo, since=date.min, until=date.max, entity="customer")) == 2
    assert len(log(tokyo, until=date(2026, 7, 16))) == 3
    for wrong in ("person", "entity", "operation", "channel"):
        with pytest.raises(InvalidError, match=f'There is no (user with the email|{wrong}) "nope"'):
            log(tokyo, **{wrong: "nope"})


def test_pages_are_full_whatever_lies_between(shop):
    shown = []
    for number in range(70):
        update(shop.admin, "order", shop.orders[0], cost=number + 100)
        if number % 10 == 0:
            shown.insert(0, update(shop.admin, "order", shop.orders[0], total=number + 100))
    history, criteria = history_of(shop.sales), Criteria(operation="update")
    pages = [history.log(criteria, 3)]
    while pages[-1].older:
        pages.append(history.log(criteria, 3, pages[-1].older))
    assert [[entry.id for entry in page.entries] for page in pages] == [shown[:3], shown[3:6], shown[6:]]
    back = history.log(criteria, 3, pages[2].newer, upward=True)
    assert back == pages[1]
    assert history.log(criteria, 3, back.newer, upward=True) == pages[0]


def test_an_export_is_refused_by_what_its_reader_would_get(shop):
    update(shop.admin, "order", *shop.orders, total=7, cost=1)
    criteria = Criteria(operation="update")
    with history_of(shop.sales).everything(criteria, 2) as (total, _):
        assert total == 2
    for most in (3, 7):
        with (
            pytest.raises(LimitError, match=f"limit of {most} rows"),
            history_of(shop.admin).everything(criteria, most),
        ):
            pass


REFRESH = {"order.csv": "number,total,cost\n1,12,4\n2,250.50,91\n3,1,70\n5,50,\n"}


def test_an_import_keeps_what_it_changed_and_removed(shop, tmp_path):
    edit = update(shop.admin, "order", shop.orders[0], status="shipped")
    change = Importer(shop.admin, tmp_path).load(REFRESH, key="number", replace=True).change_id
    assert summaries(shop.admin)[0] == "Imported orders: 1 added, 3 changed, 1 removed"
    assert told(shop.admin, change) == {
        "1": {"Total": ("10.00", "12.00")},
        "2": {"Cost": ("90.00", "91.00")},
        "3": {"Total": ("99.99", "1.00")},
        "4": {"Number": ("4", ""), "Status": ("open", "")},
    }
    assert summaries(shop.sales)[0] == "Imported orders: 1 changed"
    with shop.world.database.read() as session:
        kept = sa.select(JournalRecord.version).join(JournalEntry).filter_by(uuid=change)
        assert session.scalars(kept.order_by(JournalRecord.record_uuid)).all() == [3, 2, 2, 1]
    with pytest.raises(ConflictError, match="changed or deleted since"):
        undo(shop.admin, edit)
    with pytest.raises(ConflictError, match="An import cannot"):
        undo(shop.admin, change)


def test_a_record_that_an_import_added_begins_with_that(shop, tmp_path):
    importer = Importer(shop.admin, tmp_path)
    first = importer.load(REFRESH, key="number").change_id
    importer.load({"order.csv": "number\n6\n"}, key="number")
    added = order(shop, 5)
    assert [(entry.id, entry.records) for entry in log(shop.admin, record=added["uuid"])] == [(first, [])]
    assert log(shop.admin, record=added["uuid"][:-3] + "xyz") == []
    assert log(shop.sales, record=added["uuid"]) == []
    update(shop.admin, "order", added, customer_uuid=shop.north["uuid"])
    delete(shop.admin, "order", added)
    assert summaries(shop.sales, record=added["uuid"])[-1] == "Imported orders: 1 added"
    assert summaries(shop.sales, operation="import") == ["Imported orders: 1 added, 1 changed"]


def test_an_import_too_large_to_list_keeps_its_counts(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(keeping, "MAX_RECORDS", 3)
    edit = update(shop.admin, "order", shop.orders[0], status="shipped")
    change = Importer(shop.admin, tmp_path).load(REFRESH, key="number", replace=True).change_id
    entry = history_of(shop.admin).change(change, 10)
    assert (str(entry.counts), entry.is_too_large, entry.records) == ("1 added, 3 changed, 1 removed", True, [])
    assert is_hidden(shop.sales, change)
    with pytest.raises(ConflictError, match="changed or deleted since"):
        undo(shop.admin, edit)


def test_an_import_is_not_taken_for_a_colleagues_edit(shop, tmp_path):
    importer = Importer(shop.admin, tmp_path)
    importer.load({"order.csv": "number,total\n1,12\n2,5\n5,5\n"}, key="number", replace=True)
    update(shop.sales, "order", shop.orders[1], total=6)
    again = importer.load({"order.csv": "number,total\n1,13\n2,5\n3,1\n"}, key="number", replace=True)
    assert [edit.difference.title for edit in again.overwritten.edits] == ["2"]
