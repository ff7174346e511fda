from playwright.sync_api import expect

from tests.support.model import call, say

# What a page served over plain http to another computer finds.
NO_CLIPBOARD = "delete Navigator.prototype.clipboard"


def test_on_a_phone_no_column_of_users_or_quotas_is_out_of_sight(shop, visit):
    shop.world.user("maria.gonzalez.de.la.fuente@northwind-trading.example", "auditor")
    page = visit("/admin/users", shop.admin, viewport={"width": 360, "height": 740}).page
    overflow = "box => box.scrollWidth - box.clientWidth"
    assert page.locator("#found .scroll").evaluate(overflow) == 0
    page.goto("/admin/quotas")
    assert page.locator("#found .scroll").evaluate(overflow) == 0


def test_a_colleague_is_invited_to_their_regions_and_joins(shop, visit):
    tab = visit("/admin/users", shop.admin)
    page = tab.page
    page.add_init_script(NO_CLIPBOARD)
    page.get_by_role("link", name="Invite a user").click()
    page.get_by_label("Email").fill("nia@example.com")
    page.get_by_label("Name of the new role").fill("auditor")
    expect(page.get_by_role("link", name="Grant access")).to_have_attribute("href", "/admin/roles/auditor")
    page.get_by_label("Role", exact=True).select_option("sales")
    expect(page.get_by_label("Attribute", exact=True)).to_have_value("region")
    expect(page.locator("#advice")).to_contain_text("they will see no customers or orders")
    page.get_by_label("Values").fill("South\nWashington, D.C.")
    expect(page.locator("#advice")).to_be_hidden()
    tab.button("Make an invitation link").click()
    expect(tab.button("Copy link")).to_be_visible()
    page.wait_for_load_state()
    tab.button("Copy link").click()
    expect(tab.button("Copied")).to_be_visible()
    link, scratch = page.get_by_label("Link", exact=True).input_value(), page.get_by_label("Name", exact=True)
    scratch.fill("")
    scratch.press("ControlOrMeta+v")
    expect(scratch).to_have_value(link)

    guest = visit(link, timezone_id="Asia/Tokyo")
    guest.page.get_by_label("Password").fill("correct horse")
    guest.button("Join").click()
    guest.page.get_by_role("link", name="Customers", exact=True).click()
    expect(guest.page.get_by_role("row")).to_contain_text(["Name", "Solana"])
    who = shop.world.services.sign_ins.authenticate("nia@example.com", "correct horse")
    assert (who.timezone.key, who.attributes) == ("Asia/Tokyo", {"region": ["South", "Washington, D.C."]})

    page.goto("/admin/users")
    page.get_by_role("searchbox").fill("washington")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("Active")


def test_an_old_tab_cannot_write_into_the_tenant_that_another_switched_to(shop, model, visit):
    old = visit("/assistant", shop.admin)
    old.wait()
    old.expect_errors("409")
    other = old.page.context.new_page()

    def switch(name):
        other.goto("/")
        other.get_by_role("button", name="Tenant:").click()
        other.get_by_role("button", name=name, exact=True).click()
        expect(other.get_by_role("button", name=f"Tenant: {name}")).to_be_visible()

    switch("elsewhere")
    old.ask("add a ticket")
    expect(old.notice).to_contain_text("you are now in elsewhere")
    expect(old.box).to_have_value("add a ticket")
    switch("default-tenant")
    model.will(call("create_ticket", {"subject": "Leak"}), say("Added."))
    old.ask("add a ticket")
    assert [each.invoke("search_ticket")["total"] for each in (shop.admin, shop.outsider)] == [4, 0]


def test_managing_stays_in_sight_among_115_entities(world, visit):
    world.apply({"schemas": [{"name": f"Thing{n:03}", "attributes": []} for n in range(115)]})
    page = visit("/records/thing110", world.user("ada@example.com", "domain_admin")).page
    for link in (page.get_by_role("link", name="Tenants"), page.locator("nav [aria-current]")):
        expect(link).to_be_in_viewport(ratio=1)
