import pytest

from tests.blueprints.pages.managing import Manager, value_of
from tests.blueprints.pages.visiting import HTMX, rows, signed_in, words


@pytest.fixture
def boss(shop):
    return Manager(shop.admin)


def listed(boss):
    return [row[:2] for row in rows(boss.client.get("/admin/tenants").text)]


@pytest.mark.both_databases
def test_tenants_are_added_and_renamed(shop, boss):
    def save(name, tenant=None):
        return boss.client.post("/admin/tenants", data={"name": name, "tenant": tenant and boss.tenant(tenant)})

    assert [save(" Łódź ").status_code, save("Elsewhere", "elsewhere").status_code] == [303, 303]
    refusals = [save("ŁÓDŹ"), save("łódź", "Elsewhere"), save("main", "default-tenant"), save(" "), save("a\0b")]
    assert [response.status_code for response in refusals] == [409, 409, 409, 422, 422]
    assert value_of(refusals[0].text, 'name="name"') == "ŁÓDŹ"
    assert listed(boss) == [["default-tenant", "3"], ["Elsewhere", "1"], ["Łódź", "0"]]
    assert shop.outsider.invoke("search_customer")["items"][0]["name"] == "Faraway"


def test_a_switch_moves_this_browser_alone(shop, boss):
    other_browser = signed_in(shop.admin)
    assert boss.switch("elsewhere").location == "/"
    page = boss.client.get("/records/customer").text
    assert ("Faraway" in page, "Nordlys" in page, "Tenant: elsewhere" in words(page)) == (True, False, True)
    assert "Tenant: default-tenant" in words(other_browser.get("/").text)


def test_the_switch_is_offered_only_to_an_administrator_of_several(shop, boss):
    alone = shop.world.user("solo@example.com", "domain_admin", domain="other")
    offered = ["/admin/tenants/switch" in signed_in(each).get("/").text for each in (shop.admin, shop.sales, alone)]
    assert offered == [True, False, False]


def test_a_former_administrator_leaves_other_tenants_for_good(shop, boss):
    guest = Manager(shop.outsider)
    guest.switch("default-tenant")
    for role in ("sales", "domain_admin"):
        assert boss.edit("outsider@example.com", role=role).status_code == 303
        assert guest.client.get("/").status_code == 302


def test_a_page_from_before_a_switch_does_nothing_until_the_switch_is_undone(shop, boss):
    stamp = value_of(boss.client.get("/account").text.partition('action="/account"')[2], 'name="Steward-Tenant"')
    form = {"Steward-Tenant": stamp, "full_name": "Changed"}
    boss.switch("elsewhere")
    message = {"session_id": "new", "message": "add a customer called Stray"}
    for response in (
        boss.client.post("/account", data=form),
        boss.client.post("/chat/messages", data=message, headers=HTMX | {"Steward-Tenant": stamp}),
    ):
        assert (response.status_code, "you are now in elsewhere" in response.text) == (409, True)
    assert shop.admin.principal.full_name == "admin"
    boss.client.post("/admin/tenants/switch", data={"Steward-Tenant": stamp, "tenant": stamp})
    boss.client.post("/account", data=form)
    assert shop.admin.principal.full_name == "Changed"
