from playwright.sync_api import expect

from tests.support.model import call, say

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def test_setup_takes_the_browsers_time_zone_and_signs_in(world, visit):
    tab = visit(f"/setup?token={world.services.sign_ins.setup_token()}", timezone_id="Asia/Tokyo")
    tab.page.get_by_label("Email").fill("ada@example.com")
    tab.page.get_by_label("Password").fill("correct horse")
    tab.button("Create account").click()
    tab.page.wait_for_url("**/import")
    assert world.services.sign_ins.authenticate("ada@example.com", "correct horse").timezone.key == "Asia/Tokyo"

    tab.button("Sign out").click()
    tab.page.get_by_label("Email").fill("ada@example.com")
    tab.page.get_by_label("Password").fill("correct horse")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("heading", name="Dashboard")).to_be_visible()


def test_a_list_keeps_its_sort_and_search_through_a_change_and_a_reload(shop, model, visit):
    shop.admin.create("order", *({"number": n, "customer_uuid": shop.south["uuid"]} for n in range(5, 60)))
    tab = visit("/records/order", shop.admin)
    first, pager = tab.page.locator("#listing td").first, tab.page.get_by_role("navigation", name="Pages")
    by_number = tab.page.get_by_role("columnheader", name="Number")
    for order in ("ascending", "descending"):
        by_number.get_by_role("link").click()
        expect(by_number).to_have_attribute("aria-sort", order)
    pager.get_by_role("link", name="Next page").click()
    expect(first).to_have_text("9")
    tab.page.get_by_role("searchbox").fill("nordlys")
    expect(pager).to_have_text("1–2 of 2")

    model.will(call("create_order", {"number": 99, "customer_uuid": shop.north["uuid"]}), say("Added."))
    tab.press("Ask Steward")
    tab.ask("add an order")
    for _ in ("live", "reloaded"):
        expect(first).to_have_text("99")
        expect(pager).to_have_text("1–3 of 3")
        expect(tab.log).to_contain_text("Added.")
        tab.reload()
    tab.page.go_back()
    expect(pager).to_have_text("1–50 of 60")


def test_the_dashboard_counts_only_what_is_in_sight_and_follows_changes(shop, model, visit):
    shop.world.apply({"schemas": [{"name": f"Thing{n:02}", "namespace": "many", "attributes": []} for n in range(40)]})
    tab = visit("/", shop.admin)
    counts = tab.page.locator(".counts strong")
    expect(tab.page.get_by_role("link", name="Tickets 3")).to_be_visible()
    model.will(call("create_ticket", {"subject": "Leak"}), say("Added."))
    tab.ask("add a ticket")
    expect(tab.page.get_by_role("link", name="Tickets 4")).to_be_visible()
    expect(counts.last).to_have_text("–")
    counts.last.scroll_into_view_if_needed()
    expect(counts.last).to_have_text("0")


def test_a_change_can_be_approved_on_a_phone(shop, model, visit):
    model.will(call("search_order", {}), call("delete_ticket", {"uuid": shop.tickets[0]["uuid"]}), say("Gone."))
    tab = visit("/", shop.admin, **PHONE)
    tab.button("Menu").tap()
    tab.page.get_by_role("link", name="Tickets", exact=True).tap()
    tab.button("Ask Steward").tap()
    tab.ask("delete the printer jam")
    expect(tab.button("Approve")).to_be_in_viewport(ratio=1)
    tab.press("Approve")
    tab.button("Close the assistant").tap()
    expect(tab.page.locator("#listing td:first-child")).to_have_text(["Lost badge", "Door code"])
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
