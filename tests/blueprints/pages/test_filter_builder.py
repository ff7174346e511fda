import re
from html import unescape

from blueprints.pages.listing import list_url
from records import indexing
from records.query import Condition, Group, all_of
from tests.blueprints.pages.visiting import HTMX, rows, signed_in, words
from tests.support.oddities import add_oddities


def options(html, name):
    select = re.search(f'name="{name}".*?</select>', html, re.DOTALL)[0]
    return [unescape(value) for value in re.findall(r'<option value="([^"]*)"', select)]


def shown(html):
    chips = [unescape(each) for each in re.findall(r'class="chip">\s*<span title="([^"]*)"', html)]
    return "".join(row[0] for row in rows(html)), chips


def test_a_condition_is_added_and_worded(shop):
    client = signed_in(shop.admin)
    for path, test, value, numbers, chip in [
        ("total", "gt", "99.985", "23", "Total is over 99.985"),
        ("total", "empty", "", "4", "Total is empty"),
        ("total", "between", "10", "13", "Total is from 10 to 100"),
        ("status", "in", ["shipped", "cancelled"], "2", "Status is shipped or cancelled"),
        ("due", "period", "last month", "1", "Due is last month (1 Jun 2026 to 30 Jun 2026)"),
        ("due", "gte", "2026-07-20", "3", "Due is on or after 20 Jul 2026"),
        ("customer_uuid", "ne", shop.north["uuid"], "34", "Customer is not Nordlys"),
        ("customer.region", "contains", "OUT", "3", 'Customer region contains "OUT"'),
    ]:
        asked = {"path": path, "test": test, "value": value, "until": "100"}
        page = client.get("/records/order/filtered", query_string=asked, follow_redirects=True)
        assert shown(page.text) == (numbers, [chip])


def test_every_field_and_test_on_offer_can_be_used(world):
    person, _ = add_oddities(world)
    client = signed_in(person)
    values = {"passed": "false", "grade": "A", "sizes": "S"}
    for path in options(client.get("/records/sample/filter").text, "path"):
        is_time = path in ("made", "seen", "founded", "visits") or path.endswith("_at")
        value = values.get(path, "2026-01-01" if is_time else "7")
        for test in options(client.get("/records/sample/filter", query_string={"path": path}).text, "test"):
            asked = {"path": path, "test": test, "value": value, "until": value}
            page = client.get("/records/sample/filtered", query_string=asked, headers=HTMX, follow_redirects=True)
            assert (page.status_code, len(shown(page.text)[1])) == (200, 1), asked


def test_a_bad_value_comes_back_with_its_reason(shop):
    for path, value, reason in [
        ("total", "lots", "Total takes a number"),
        ("due", "soon", "not a date"),
        ("due", "", "Give a"),
    ]:
        page = signed_in(shop.admin).get(f"/records/order/filtered?path={path}&test=gt&value={value}")
        assert (page.status_code, reason in words(page.text), f'value="{value}"' in page.text) == (422, True, True)


def test_any_filter_has_an_address_and_its_chips_come_off_one_by_one(shop):
    either = Group("or", (Condition("number", "eq", 1), Condition("number", "gt", 2)))
    address = list_url(
        shop.admin.view.entity("order"), all_of(either, Condition("total", "exists", True)), sort="total", order="desc"
    )
    client = signed_in(shop.admin)
    page = client.get(address).text
    assert shown(page) == ("31", ["Number is 1 or number is over 2", "Total is not empty"])
    without = [unescape(url) for url in re.findall(r'Remove the filter[^>]*? href="([^"]+)"', page)]
    assert [shown(client.get(url).text)[0] for url in without] == ["231", "314"]


def test_a_filter_that_was_mistyped_in_the_address_is_refused(shop):
    for text in ("{", "7", '{"total":{"gt":{}}}', '{"customer_uuid":{"eq":[]}}', '{"due":{"gt":null}}', "[[]]"):
        assert signed_in(shop.admin).get("/records/order", query_string={"filter": text}).status_code == 422, text


def test_a_large_list_shows_its_rows_and_fetches_its_total_afterwards(shop, monkeypatch):
    shop.admin.create("order", *({"number": number} for number in range(5, 104)))
    monkeypatch.setattr(indexing, "LARGE_ROWS", 10)
    monkeypatch.setattr(indexing, "SLOW_SECONDS", 1000)
    client = signed_in(shop.admin)
    page = client.get('/records/order?filter={"number":{"gt":3}}&q=open').text
    assert (len(rows(page)), "1–50 of many" in words(page)) == (50, True)
    assert client.get(unescape(re.search('hx-get="(/counts/[^"]+)"', page)[1])).text == "100"
