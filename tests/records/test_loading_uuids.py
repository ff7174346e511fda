import pytest

from records.change import Origin
from records.history.search import Criteria
from records.query import Condition
from tests.files.importing import Importer
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases

A, B = "aaaaaaaa-1111-4111-8111-111111111111", "bbbbbbbb-2222-4222-8222-222222222222"
CUSTOMERS = {"customer.csv": f"uuid,name,region\n{A.upper()},Ann,North\n{B},Bo,South\n"}
ORDERS = {"order.csv": f"number,customer_uuid\n11,{A.upper()}\n12,{B}\n"}
LINKED = [(11, "Ann"), (12, "Bo")]


@pytest.fixture
def admin(shop, tmp_path):
    return Importer(shop.admin, tmp_path)


def links(importer):
    return [row for row in importer.rows("order", "number", "customer.name") if row[0] > 10]


def log(person, **criteria):
    history = person.world.services.records.history(person.principal)
    return [entry.summary for entry in history.log(Criteria(entity="customer", **criteria), 9).entries]


def test_free_uuids_are_kept_and_serve_as_a_key(shop, admin):
    assert admin.load(CUSTOMERS, append=True).notes == ()
    admin.load(ORDERS, append=True)
    assert (admin.rows("customer", "uuid")[3:], links(admin)) == ([(A,), (B,)], LINKED)
    assert log(shop.admin, record=A) == log(shop.sales, operation="import") == ["Imported customers: 1 added"]
    renamed = {"customer.csv": f"uuid,name\n{A},Anna\n{B},Bo\n"}
    assert admin.preview(renamed, key="uuid").sheets[0].forecast.changed == admin.load(renamed, key="uuid").changed == 1
    stored = "".join(f"{uuid},{name}!\n" for uuid, name in admin.rows("customer", "uuid", "name"))
    assert admin.load({"customer.csv": f"uuid,name\n{stored}"}, replace=True).removed == 5
    assert links(admin) == [(11, "Anna!"), (12, "Bo!")]
    assert log(shop.admin, record=A)[0] == "Imported customers: 1 changed"
    assert "that orders refer to" in admin.refusal(CUSTOMERS, replace=True)
    assert '"7" is not a uuid' in admin.refusal({"customer.csv": "uuid,name\n7,Cy\n"}, key="uuid")


def test_a_new_row_does_not_take_on_a_deleted_records_history(shop, admin):
    [gone] = shop.admin.create("customer", {"name": "Hid", "region": "South"})
    with shop.admin.writing() as writer:
        writer.apply(writer.plan_delete("customer", Condition("uuid", "eq", gone["uuid"])), Origin("test"))
    admin.load({"customer.csv": f"uuid,name,region\n{gone['uuid']},New,North\n"}, append=True)
    assert (gone["uuid"],) not in admin.rows("customer", "uuid")
    nulls = {"customer.csv": "uuid,name\nNULL,Ann\n", "order.csv": "number,customer_uuid\n11,NULL\n"}
    assert "points at no record" in admin.refusal(nulls, append=True)


def test_links_follow_rows_that_cannot_keep_their_uuids(shop, admin, tmp_path):
    outsider = Importer(shop.outsider, tmp_path)
    outsider.load(CUSTOMERS, append=True)
    theirs = outsider.rows("customer", "uuid", "name", "updated_at")
    assert "in use in another tenant" in admin.refusal(CUSTOMERS, key="uuid")
    [note] = admin.preview(CUSTOMERS | ORDERS, append=True).sheets[0].notes
    assert note.startswith("The uuid of 2 rows is in use, repeated or not valid")
    assert admin.load(CUSTOMERS, append=True).notes == (note,)
    assert "import it together with this one" in admin.refusal(ORDERS, append=True)
    # Two are found by their key, one has no real uuid, and one repeats that.
    files = {
        "order.csv": f"{ORDERS['order.csv']}13,C-1\n",
        "customer.csv": f"{CUSTOMERS['customer.csv']}c-1,Cy,\nc-1,Di,\n",
    }
    admin.load(files, sheets={"order": {"mode": "append"}, "customer": {"mode": "update", "key": "name"}})
    assert links(admin) == [*LINKED, (13, "Cy")]
    assert outsider.rows("customer", "uuid", "name", "updated_at") == theirs


def test_a_row_filter_hides_which_uuids_are_in_use(shop, tmp_path):
    sales = Importer(shop.sales, tmp_path)
    hidden, free = (
        sales.load({"customer.csv": f"uuid,name\n{uuid},Ann\n"}, append=True).notes for uuid in (shop.south["uuid"], A)
    )
    assert hidden == free != ()
    assert "uuid cannot be the key" in sales.refusal(CUSTOMERS, key="uuid")
    assert "points at no record" in sales.refusal({"order.csv": "number,Customer\n11,Solana\n"}, append=True)


def test_a_reference_may_be_a_title_that_one_record_has(admin):
    files = {"order.csv": "Number,Customer\n11,ann\n12,ZÜRICH TOOLS\n", "customer.csv": "Name\nAnn\nSolana\n"}
    admin.load(files, append=True)
    assert links(admin) == [(11, "Ann"), (12, "Zürich Tools")]
    assert "a title that no other has" in admin.refusal({"order.csv": "Number,Customer\n13,Solana\n"}, append=True)
    exported = {"Orders 2026-07-15.csv": "Number,Customer\n13,Ann\n"}
    assert admin.preview(exported).sheets[0].entity == "order"
    assert "--entity order or" in admin.refusal(exported, append=True)


def test_a_record_with_the_same_uuid_in_another_domain_does_not_stop_an_undo(shop, admin, tmp_path):
    admin.load(CUSTOMERS, append=True)
    with shop.admin.writing() as writer:
        change = writer.plan_update("customer", Condition("uuid", "eq", A), {"name": "Anna"})
        receipt = writer.apply(change, Origin("test"))
    other = shop.world.user("other@example.com", "domain_admin", domain="another")
    shop.world.apply(DOCUMENT, domain="another")
    assert Importer(other, tmp_path).load(CUSTOMERS).notes == ()
    assert shop.admin.post(f"/ai/v1/changes/{receipt.change_id}/undo")["success"]
