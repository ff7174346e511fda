import csv
import io
import re
from decimal import Decimal

import pytest
from openpyxl import load_workbook

from files import audit
from models import jsontext
from records.query import Query
from tests.blueprints.pages.record_forms import Form
from tests.blueprints.pages.visiting import HTMX, rows, signed_in, words
from tests.files.importing import Importer
from tests.support.changing import update


def main(response):
    return words(re.search(r"<main.*</main>", response.text, re.DOTALL)[0])


def undo_form(response):
    """The Undo button's label, and what it posts where."""
    found = re.search(r'action="(/changes/[^"]*)".*?value="([^"]*)"(.*?)</form>', response.text, re.DOTALL)
    return found and (words(found[3].partition(">")[2]), found[1], {"latest": found[2]})


def test_the_log_says_who_when_how_and_what(shop):
    update(shop.sales, "order", shop.orders[0], total=12, request="make <b>it</b> twelve")
    client = signed_in(shop.admin)
    page = client.get("/admin/audit")
    [first, *rest] = rows(page.text)
    assert first[0] == "15 Jul 2026, 12:00"
    assert first[1].endswith(" Chat")
    assert first[2:] == ["Updated order “ 1 ” “make <b>it</b> twelve”", "Total from 10.00 → to 12.00"]
    assert [row[2] for row in rest] == ["Created 3 tickets", "Created 4 orders", "Created 3 customers"]
    narrowed = client.get("/admin/audit?entity=ticket&person=", headers=HTMX)
    assert (len(rows(narrowed.text)), narrowed.headers["HX-Replace-Url"]) == (1, "/admin/audit?entity=ticket")
    assert "No changes match" in client.get("/admin/audit?q=nothing").text


def test_only_administrators_get_the_log(shop):
    client = signed_in(shop.sales)
    assert [client.get(f"/admin/audit{path}").status_code for path in ("", "/export.csv")] == [403, 403]
    assert shop.sales.request("GET", "/api/v1/audit").status_code == 403
    assert "/admin/audit" not in client.get(f"/records/customer/{shop.north['uuid']}").text


@pytest.mark.both_databases
def test_a_wrong_filter_is_named(shop):
    faults = {
        "since=soon": "since",
        "since=2026-02-01&until=2026-01-01": "is after the last",
        "persn=a": "persn: unknown key",
        "record=%00": "record",
        "cursor=nope": "not a place in this log",
        "channel=fax": "The channels are: chat",
    }
    client = signed_in(shop.admin)
    for query, reason in faults.items():
        for response in (client.get(f"/admin/audit?{query}"), shop.admin.request("GET", f"/api/v1/audit?{query}")):
            assert (response.status_code, reason in words(response.text)) == (422, True), query
    assert client.get("/changes/%00").status_code == 404
    assert client.get("/admin/audit?q=%00").status_code == 200


def test_exports_have_a_row_for_each_field_and_keep_text_as_text(shop, monkeypatch):
    update(shop.admin, "ticket", *shop.tickets[:2], subject="=1+1", fine="-1250.5", request="@all")
    client = signed_in(shop.admin)
    with client.get("/admin/audit/export.csv?operation=update") as response:
        assert "Audit log 2026-07-15.csv" in response.headers["Content-Disposition"]
        lines = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
    assert [(line["Field"], line["Before"], line["After"], line["Request"]) for line in lines] == [
        ("Subject", "Printer jam", "'=1+1", "'@all"),
        ("Fine", "", "-1250.50", "'@all"),
        ("Subject", "Lost badge", "'=1+1", "'@all"),
        ("Fine", "5.00", "-1250.50", "'@all"),
    ]
    with client.get("/admin/audit/export.xlsx?operation=update") as response:
        sheet = load_workbook(io.BytesIO(response.data)).active
    assert (sheet.max_row, sheet["A2"].is_date, sheet["K2"].value, sheet["K2"].data_type) == (5, True, "=1+1", "s")
    monkeypatch.setattr(audit, "MAX_EXPORT_ROWS", 3)
    refused = client.get("/admin/audit/export.csv?operation=update")
    assert (refused.status_code, "limit of 3 rows" in refused.text) == (422, True)


def test_the_api_pages_the_log_and_a_change(shop):
    change = update(shop.admin, "order", *shop.orders, customer_uuid=shop.zurich["uuid"], total="0.10")
    first = shop.admin.request("GET", "/api/v1/audit?limit=3").json
    rest = shop.admin.request("GET", f"/api/v1/audit?cursor={first['next_cursor']}").json
    assert ([each["count"] for each in first["changes"] + rest["changes"]], rest["next_cursor"]) == ([4, 3, 4, 3], None)
    body = jsontext.loads(shop.sales.request("GET", f"/api/v1/audit/{change}?limit=1&offset=2").data)
    assert (body["next_offset"], body["user"]["email"], body["at"]) == (3, None, "2026-07-15T12:00:00Z")
    customer, total = body["records"][0]["fields"]
    assert total == {"name": "total", "before": Decimal("99.99"), "after": Decimal("0.10")}
    assert (customer["before_title"], customer["after_title"]) == (None, "Zürich Tools")
    assert shop.member.request("GET", f"/api/v1/audit/{change}").status_code == 404


def test_a_change_is_paged(shop):
    tickets = shop.admin.create("ticket", *({"subject": f"T{number}"} for number in range(120)))
    change, client = update(shop.admin, "ticket", *tickets, status="closed"), signed_in(shop.admin)
    second = main(client.get(f"/changes/{change}?page=2"))
    assert re.findall(r"T\d+", second) == [f"T{number}" for number in range(50, 100)]
    assert "101–120 of 120" in main(client.get(f"/changes/{change}?page=9"))


@pytest.mark.both_databases
def test_undo_and_redo_happen_once_however_often_they_are_sent(shop):
    change, client = update(shop.sales, "order", shop.orders[0], total=12), signed_in(shop.sales)
    assert undo_form(signed_in(shop.admin).get(f"/changes/{change}")) is None
    for expected, total in (("Undo", 10), ("Redo", 12)):
        label, address, form = undo_form(client.get(f"/changes/{change}"))
        pages = [client.post(address, data=form, follow_redirects=True) for _ in range(2)]
        assert (label, [page.status_code for page in pages]) == (expected, [200, 200])
        assert ("This change has been undone." in main(pages[1])) == (expected == "Undo")
        assert shop.sales.view.get("order", shop.orders[0]["uuid"])["total"] == total
    redo, undone, _ = (each["change_id"] for each in shop.admin.request("GET", "/api/v1/audit?limit=3").json["changes"])
    assert "Undo of Updated 1 order" in main(client.get(f"/changes/{undone}"))
    assert "Redo of Updated 1 order" in main(client.get(f"/changes/{redo}"))


def test_a_refused_undo_says_why(shop):
    change, client = update(shop.sales, "order", shop.orders[0], total=12), signed_in(shop.sales)
    _, address, form = undo_form(client.get(f"/changes/{change}"))
    assert [signed_in(each).post(address, data=form).status_code for each in (shop.admin, shop.member)] == [404, 404]
    update(shop.admin, "order", shop.orders[0], total=13)
    refused = client.post(address, data=form)
    assert (refused.status_code, "has been changed or deleted since" in main(refused)) == (409, True)


def test_each_form_gives_a_receipt(shop):
    client = signed_in(shop.member)
    created = client.get(Form(client, "/records/ticket/new").fill(subject="Leak").send().location)
    own = created.request.path
    saved = client.get(Form(client, f"{own}/edit").fill(status="closed").send().location)
    deleted = client.post(f"{own}/delete", follow_redirects=True)
    for page, said in ((created, "was created."), (saved, "were saved."), (deleted, "was deleted.")):
        assert (f"{said} View the change" in main(page), undo_form(page)[0]) == (True, "Undo")
    assert "was deleted" not in signed_in(shop.admin).get(deleted.request.full_path).text
    _, address, form = undo_form(deleted)
    client.post(address, data=form)
    assert "was deleted." not in client.get(deleted.request.full_path).text
    assert "Leak" in main(client.get(own))


def test_a_receipt_has_no_undo_where_the_policy_forbids_it(shop):
    client = signed_in(shop.sales)
    page = client.get(Form(client, "/records/order/new").fill(customer_uuid=shop.north["uuid"]).send().location)
    assert ("View the change" in main(page), undo_form(page)) == (True, None)


def test_a_record_shows_its_latest_changes_and_the_older_on_request(shop, tmp_path):
    importer = Importer(shop.admin, tmp_path)
    for name in ("Fjord", "Fjord AS"):
        importer.load({"customer.csv": f"name,email,region\n{name},f@x.example,North\n"}, key="email")
    record = shop.admin.view.items(Query("customer"))[-1]
    for number in range(5):
        update(shop.admin, "customer", record, name=f"N{number}", credit_note=f"secret {number}", request="secret")
    client = signed_in(shop.sales)
    page = client.get(f"/records/customer/{record['uuid']}", headers=HTMX)
    assert re.findall(r"→ to (\w+)", words(page.text)) == ["N4", "N3", "N2", "N1", "N0"]
    assert "secret" not in page.text
    older = re.search(r'hx-get="([^"]*/history[^"]*)"', page.text)[1]
    lines = words(client.get(older).text)
    assert re.search("changed it in an import .* from Fjord → to Fjord AS .* added it in an import", lines)
    assert "Show older" not in lines
    assert signed_in(shop.member).get(older).status_code == 404
