import re

import pytest

from blueprints.pages.listing import Selection, listing
from records import indexing
from records.query import Query, Sort
from tests.blueprints.pages.visiting import HTMX, rows, signed_in, words


def first_cells(person, path):
    response = signed_in(person).get(path)
    assert response.status_code == 200
    return [row[0] for row in rows(response.text)]


def test_a_list_shows_values_in_words_and_references_as_titles(shop):
    listed = rows(signed_in(shop.admin).get("/records/order").text)
    assert len(listed) == 4
    assert {"1", "open", "10.00", "30 Jun 2026", "Nordlys"} <= set(listed[0])
    assert shop.north["uuid"] not in listed[0]


def test_hidden_fields_and_rows_out_of_reach_are_absent(shop):
    page = signed_in(shop.sales).get("/records/customer").text
    assert [row[0] for row in rows(page)] == ["Nordlys", "Zürich Tools"]
    for secret in ("Credit note", "pays late", "Solana", "Faraway", "Tickets"):
        assert secret not in page
    assert first_cells(shop.outsider, "/records/customer") == ["Faraway"]
    assert first_cells(shop.admin, "/records/customer?q=pays") == ["Nordlys"]
    assert first_cells(shop.sales, "/records/customer?q=pays") == []


def test_what_is_out_of_reach_is_refused_like_what_does_not_exist(shop):
    client = signed_in(shop.sales)
    for path, hidden, status in [
        ("/records/", "ticket", 404),
        ("/counts/", "ticket", 404),
        ("/records/order?sort=", "cost", 422),
    ]:
        real, invented = client.get(path + hidden), client.get(path + "xyzzy")
        assert (real.status_code, real.text) == (status, invented.text.replace("xyzzy", hidden))


def test_counts_follow_the_policy(shop):
    assert [signed_in(each).get("/counts/order").text for each in (shop.admin, shop.sales, shop.outsider)] == list(
        "420"
    )


def test_a_reference_sorts_by_its_title(shop):
    [first] = shop.admin.create("customer", {"name": "Aalto"})
    shop.admin.create("order", {"number": 5, "customer_uuid": first["uuid"]})
    assert first_cells(shop.admin, "/records/order?sort=customer_uuid") == list("51234")
    assert first_cells(shop.admin, "/records/order?sort=total&order=desc") == list("23145")


@pytest.mark.both_databases
@pytest.mark.parametrize("large_from", [1, 1000])
def test_search_wants_every_word_somewhere_in_the_row(shop, monkeypatch, large_from):
    monkeypatch.setattr(indexing, "LARGE_ROWS", large_from)
    found = {"NORD": "12", "nord shipped": "2", "3": "3", "%": "", "9" * 30: "", "  ": "1234"}
    for text, numbers in found.items():
        response = signed_in(shop.admin).get("/records/order", query_string={"q": text})
        assert (response.status_code, [row[0] for row in rows(response.text)]) == (200, list(numbers)), text


@pytest.mark.both_databases
def test_listed_values_sort_as_they_are_listed_on_every_page(shop):
    name, ranks = "Prio (1st-line)", ["low", "Normal", "high", "never", "Ürgent"]
    attributes = [{"name": "number", "type": "integer"}, {"name": name, "values": ranks}]
    shop.world.apply({"schemas": [{"name": "Task", "attributes": attributes}]})
    given = ["Ürgent", None, "high", "low", "Normal", "low", "high", None, "low", "low", "high", "high", "high"]
    shop.admin.create("task", *({"number": number, name: value} for number, value in enumerate(given)))
    view = shop.admin.view
    for order, ranked, size in (("asc", ranks, 3), ("desc", ranks[::-1], 4)):
        pages = (Selection(sort=name, order=order, page=page, filter='{"number": {"ne": 5}}') for page in "1234")
        shown = [row.cells[0] for page in pages for row in listing(view, view.entity("task"), page, size).grid.rows]
        assert shown == [str(n) for rank in (*ranked, None) for n, each in enumerate(given) if each == rank and n != 5]
    assert first_cells(shop.admin, "/records/order?sort=status&order=desc") == list("2134")
    assert first_cells(shop.admin, "/records/order?sort=status&order=desc&q=nord") == list("21")
    assert view.run(Query("task", sort=(Sort(name),))).items[0][name] == "high"


def test_paging(shop):
    shop.admin.create("order", *({"number": number} for number in range(5, 104)))
    client = signed_in(shop.admin)
    page = client.get("/records/order?sort=number&order=desc&page=2", headers=HTMX).text
    assert [row[0] for row in rows(page)] == [str(number) for number in range(53, 3, -1)]
    assert "51–100 of 103" in page
    assert 'href="/records/order?sort=number&amp;order=desc&amp;page=3"' in page
    assert "This list ends on page 3." in client.get("/records/order?page=9").text


def test_a_bad_parameter_is_named(shop):
    messages = {
        "page=0": "page: use a whole number",
        "page=two": "page: use a whole number",
        f"page={10**30}": "page: use a whole number",
        "order=sideways": "'asc' or 'desc'",
        "sort=colour": 'order has no field "colour"',
        "q=" + "x" * 201: "at most 200 characters",
        "q=%00": "NUL",
    }
    for parameters, message in messages.items():
        response = signed_in(shop.admin).get(f"/records/order?{parameters}")
        assert response.status_code == 422
        assert message in words(response.text)


def test_stored_text_stays_text(shop):
    name = '"><script>alert(1)</script><hx-partial hx-target="body">'
    shop.admin.create("customer", {"name": name})
    page = signed_in(shop.admin).get("/records/customer", query_string={"q": name}).text
    assert rows(page)[0][0] == name
    assert "<script>" not in page
    assert "<hx-partial" not in page


def test_namespaces_head_their_entities_and_every_link_opens(shop):
    notes = {"name": "Заметка", "namespace": "desk", "attributes": [{"name": "data", "type": "json"}]}
    shop.world.apply({"schemas": [{"name": "Order", "namespace": "desk", "attributes": []}, notes]})
    shop.admin.create("desk:заметка", {"data": {"a": 1}})
    client = signed_in(shop.admin)
    home = client.get("/").text
    assert "Default Customers Orders Tickets Desk Orders Заметка" in words(home)
    paths = set(re.findall(r'"(/(?:records|counts)/[^"]+)"', home))
    assert len(paths) == 10
    for path in paths:
        assert client.get(path).status_code == client.get(f"{path}?q=a").status_code == 200, path
