from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.blueprints.pages.filling import Screen
from tests.blueprints.pages.visiting import rows, signed_in
from tests.records.documents import app, column, policy, schema, tool_names

both = pytest.mark.both_databases


def policies(shop):
    return shop.admin.request("GET", "/api/v1/app").json["policies"]


def editor(shop, role, query=""):
    return Screen(shop.admin, f"/admin/roles/{role}?{query}")


def press(screen, status=200, **changes):
    return screen.submit(status, form="drawn", **changes)


def test_roles_are_those_with_policies_and_those_that_users_hold(shop):
    shop.world.user("temp@example.com", "temp")
    screen = Screen(shop.admin, "/admin/roles").submit(name="Night / weekend")
    assert "They would see no records at all" in screen.text
    assert rows(Screen(shop.admin, "/admin/roles").html) == [
        ["Domain admin", "3 of 3 entities", "2"],
        ["Member", "1 of 3 entities 1 limited to some rows", "1"],
        ["Night / weekend", "Nothing yet", "0"],
        ["Sales", "2 of 3 entities 2 limited to some rows", "1"],
        ["Temp", "Nothing yet", "1"],
    ]
    assert 'already a role "sales"' in Screen(shop.admin, "/admin/roles").submit(409, name="Sales").text
    Screen(shop.admin, "/admin/roles").submit(409, name="sales", delete="")
    screen.submit(form="name", delete="")
    assert [each["role"] for each in policies(shop)] == ["sales", "member"]
    assert editor(shop, "nobody").status == 404


@both
def test_a_wide_open_referrer_is_named_and_can_be_made_to_follow(shop):
    shop.world.apply(app(schema("Line", references=[{"name": "Order"}])))
    rep = shop.world.user("rep@example.com", "rep", attributes={"region": "South"})
    screen = press(editor(shop, "rep"), **{"default.default": "read"}, open="customer")
    press(screen, filter_field="region")
    assert "sees only some customers, but all orders" in screen.text
    assert "Orders 4 of 4 rows" in screen.text
    press(screen, follow=screen.button("follow"))
    assert "Orders 1 of 4 rows" in screen.text
    assert "Limit to rows where Order › Customer › Region is the user’s region" in screen.text
    press(screen, follow=screen.button("follow"))
    assert ("wide open" in screen.text, tool_names(rep)) == (False, [])
    press(screen, save="")
    assert "Orders Gained read (only rows where Customer › Region is the user’s region)" in screen.text
    assert (column(rep, "customer", "name"), column(rep, "order", "number")) == (["Solana"], [3])


def test_saving_reports_what_was_gained_and_lost(shop):
    screen = editor(shop, "sales", "open=order")
    press(screen, can=["read", "delete"], hidden_fields=["due"], readonly_fields=["total"], filter_field="", save="")
    assert "Gained delete, all rows, seeing Cost Lost create, update, seeing Due, setting Total" in screen.text
    assert column(shop.sales, "order", "cost") == [4, 90, 70, None]
    press(press(editor(shop, "sales", "open=order"), reset="on"), save="")
    assert "search_order" not in tool_names(shop.sales)


@both
def test_the_preview_reads_under_the_draft_while_another_write_is_open(shop):
    before, screen = policies(shop), editor(shop, "sales", f"open=customer&as={shop.sales.principal.user_uuid}")
    assert "Customers 2 of 3 rows Read, create, update, delete" in screen.text
    assert ("Nordlys" in screen.text, "Solana" in screen.text, "Faraway" in screen.text) == (True, False, False)
    with ThreadPoolExecutor(1) as pool, shop.admin.writing():
        pool.submit(press, screen, filter_field="", hidden_fields=["email"]).result(timeout=20)
    assert "Customers 3 of 3 rows" in screen.text
    assert ("Solana" in screen.text, "hola@" in screen.text, "Faraway" in screen.text) == (True, False, False)
    assert (policies(shop), len(column(shop.sales, "customer", "name"))) == (before, 2)


def test_the_preview_is_of_the_chosen_user_in_their_own_tenant(shop):
    screen = editor(shop, "sales", f"as={shop.member.principal.user_uuid}")
    assert "member has no region, and so sees no rows" in screen.text
    assert "Customers 0 of 3 rows" in screen.text
    far = shop.world.user("far@example.com", "sales", tenant="elsewhere", attributes={"region": ["North", "East"]})
    press(screen, **{"as": far.principal.user_uuid})
    assert ("Customers 1 of 1 row" in screen.text, "North or East" in screen.text) == (True, True)
    assert "Customers 3 of 3 rows" in press(screen, **{"as": "-", "try.region": "north, South"}).text
    stranger = shop.world.user("stranger@example.com", "sales", domain="other", attributes={"region": "North"})
    assert "does not exist or is disabled" in editor(shop, "sales", f"as={stranger.principal.user_uuid}").text
    assert "Tickets 1 of 3 rows" in press(editor(shop, "member"), **{"as": "-", "try.email": "other@example.com"}).text


@both
def test_two_administrators_rules_merge_unless_they_clash(shop):
    first, second, third = (editor(shop, "sales", f"open={name}") for name in ("order", "ticket", "order"))
    press(third, hidden_fields=[])
    press(first, can=["read"], save="")
    press(second, can=["read"], save="")
    assert ("update_order" in tool_names(shop.sales), "search_ticket" in tool_names(shop.sales)) == (False, True)
    saved = policies(shop)
    press(press(third, open=""), 409, save="")
    assert "the rule for orders now allows read (only" in third.text
    assert policies(shop) == saved
    press(third, save="")
    assert {"update_order", "search_ticket"} <= set(tool_names(shop.sales))


def test_a_rule_for_a_field_that_went_meanwhile_is_not_saved(shop):
    screen = press(editor(shop, "sales", "open=order"), hidden_fields=["cost", "placed_at"], open="")
    Screen(shop.admin, "/admin/entities/order/field?name=placed_at").submit(action="remove")
    before = policies(shop)
    assert "so set their rules again: order" in press(screen, 422, save="").text
    assert policies(shop) == before


def test_an_attribute_needs_a_name_and_a_damaged_form_is_refused(shop):
    screen = press(editor(shop, "sales", "open=customer"), 422, attribute="+", new_attribute="?", save="")
    assert "Name the attribute" in screen.text
    press(screen, new_attribute="Sales Area", save="")
    assert policies(shop)[0]["rules"][0]["filter_match"] == "$user.sales_area"
    for drawn in ("", "{", '{"edits": {"rules": {"order": 1}}}'):
        assert signed_in(shop.admin).post("/admin/roles/sales", data={"drawn": drawn, "save": ""}).status_code == 422


def test_a_first_rule_for_administrators_leaves_them_the_rest(shop):
    press(editor(shop, "domain_admin", "open=ticket"), can=[], save="")
    assert {"delete_order", "search_ticket"} & set(tool_names(shop.admin)) == {"delete_order"}
    assert Screen(shop.admin, "/admin/entities/ticket").status == 200


def test_a_large_domain_fits_the_form_and_a_save_leaves_the_rest_alone(shop):
    names = [f"field_{n}" for n in range(500)]
    limits = {"can_read": False, "can_update": True, "filter_field": "owner", "filter_match": "$user.name"}
    kept = [{"entity": f"thing_{n}", "readonly_fields": ["uuid"], **limits} for n in range(115)]
    things = [schema(f"thing_{n}", "owner", namespace="big") for n in range(115)]
    shop.world.apply(app(*things, schema("wide", *names, namespace="big"), policy("sales", *kept)))
    before, screen = policies(shop), editor(shop, "sales", "open=big:thing_3")
    press(press(screen, open="big:wide"), can=["read"], hidden_fields=names, readonly_fields=names)
    press(screen, save="")
    wide = {"entity": "wide", "hidden_fields": names, "readonly_fields": names}
    *others, big = policies(shop)
    assert (others, big["rules"][115:]) == (before[:-1], [wide])
    assert big["rules"][:115] == kept
