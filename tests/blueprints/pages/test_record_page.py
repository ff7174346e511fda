import re
from html import unescape

import pytest

from records import indexing
from records.change import Origin
from records.commit import journal_entry
from tests.blueprints.pages.record_forms import Form
from tests.blueprints.pages.visiting import HTMX, rows, signed_in, words
from tests.support.oddities import add_oddities


def link(html, text):
    return next(
        unescape(url) for url, inner in re.findall(r'href="([^"]+)"[^>]*>(.*?)</a>', html) if words(inner) == text
    )


def choices(person, path, find, entity="order", **more):
    html = signed_in(person).get(f"/records/{entity}/choices", query_string={"path": path, "find": find, **more}).text
    return [unescape(title) for title in re.findall(r'<span dir="auto">(.*?)</span>', html)]


def test_links_lead_from_a_list_to_a_record_and_on_to_its_related_ones(shop):
    client = signed_in(shop.sales)
    order = client.get(link(client.get("/records/order").text, "2")).text
    assert "Status shipped Total 250.50" in words(order)
    assert "Cost" not in order
    customer = client.get(link(order, "Nordlys")).text
    assert "Orders 2 View all Add order" in words(customer)
    assert [row[0] for row in rows(customer)] == ["1", "2"]
    assert "Customer is Nordlys" in client.get(link(customer, "View all")).text
    form = Form(client, link(customer, "Add order"))
    assert form.controls["field.customer_uuid"]["value"] == "Nordlys"
    form.fill(number="8").send()
    assert "Orders 3" in words(client.get(link(order, "Nordlys"), headers=HTMX).text)


def test_related_records_that_the_reader_may_not_see_are_absent(shop):
    shop.world.apply({"policies": [{"role": "member", "rules": [{"entity": "customer"}]}]})
    page = words(signed_in(shop.member).get(f"/records/customer/{shop.north['uuid']}").text)
    assert "Nordlys" in page
    assert not {"Orders", "Edit"} & set(page.split())


def test_children_are_listed_under_their_parent_and_open_even_with_no_title(shop):
    shop.world.apply({"schemas": [{"name": "Visit", "parent_type": "customer", "attributes": []}]})
    [visit] = shop.admin.create("visit", {"parent_uuid": shop.north["uuid"]})
    client = signed_in(shop.admin)
    assert re.search("Visits 1 .* Orders 2", words(client.get(f"/records/customer/{shop.north['uuid']}").text))
    for path in ("/records/visit", f"/records/customer/{shop.north['uuid']}"):
        assert f'href="/records/visit/{visit["uuid"]}" aria-label="Open"' in client.get(path).text


def test_pages_say_when_their_tenants_records_were_last_loaded(shop):
    paths = ("/", "/records/customer", f"/records/customer/{shop.north['uuid']}")
    assert not any("Last loaded" in signed_in(shop.sales).get(path).text for path in paths)
    for person in (shop.admin, shop.admin, shop.outsider):
        shop.world.clock.advance(hours=1)
        guard = shop.world.services.records.guard(person.principal)
        with shop.world.database.write() as session:
            journal_entry(session, guard, guard.catalog.storage("customer"), "import", 1, Origin("test"))
    for path in paths:
        assert signed_in(shop.sales).get(path).text.count("Last loaded 15 Jul 2026, 14:00") == 1


@pytest.mark.parametrize("is_large", [False, True])
def test_a_picker_offers_only_records_within_reach(shop, monkeypatch, is_large):
    monkeypatch.setattr(indexing, "LARGE_ROWS", 2 if is_large else 1000)
    monkeypatch.setattr(indexing, "SLOW_SECONDS", 1000)
    assert choices(shop.sales, "customer_uuid", "") == ["Nordlys", "Zürich Tools"]
    assert choices(shop.sales, "customer_uuid", "ZÜR") == ["Zürich Tools"]
    assert choices(shop.sales, "customer_uuid", "tools") == ["Zürich Tools"] * (not is_large)
    assert choices(shop.sales, "customer_uuid", "tools", everywhere=1) == ["Zürich Tools"]
    for secret in ("Sol", "Faraway", "pays late", shop.south["uuid"]):
        assert choices(shop.sales, "customer_uuid", secret, everywhere=1) == []


def test_a_picker_finds_a_key_and_leaves_out_records_that_have_none(world):
    person, _ = add_oddities(world)
    found = {text: choices(person, "maker_code", text, "sample") for text in ("", "8", "key")}
    assert found == {"": ["Acme", "Acorn"], "8": ["Acorn"], "key": []}
