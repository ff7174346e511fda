from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.blueprints.pages.visiting import Chat, rows, signed_in, words
from tests.support.world import Person, World

pytestmark = pytest.mark.both_databases


def put(person, status=200, **quotas):
    response = person.request("PUT", "/api/v1/quotas", quotas)
    assert response.status_code == status, response.text
    return response.json


def used(shop):
    found = shop.admin.request("GET", "/api/v1/quotas").json
    return found["used"], {each["email"].partition("@")[0]: each["used"] for each in found["users"] if each["used"]}


def test_a_used_up_quota_is_a_402_that_stores_nothing_until_the_next_month(shop):
    put(shop.admin, each_user=2)
    for _ in range(2):
        shop.member.chat("hello")
    refusal = shop.member.chat("hello", status=402, stream=True, session_id="late")
    assert refusal["detail"] == {
        "error": "quota_exceeded",
        "upgrade_required": True,
        "meter": "agent.prompt",
        "limit": 2,
        "used": 2,
        "remaining": 0,
        "message": refusal["message"],
    }
    assert "allowance of 2 messages is used up. It starts again on 1 August" in refusal["message"]
    assert refusal["message"] in words(Chat(shop.member).send("hello", status=402))
    assert shop.member.request("GET", "/ai/v1/sessions/late").status_code == 404
    shop.sales.chat("hello")
    assert used(shop) == (3, {"member": 2, "sales": 1})
    shop.world.clock.advance(days=16, hours=12)
    Person(shop.world, shop.member.user_id, shop.member.tenant_id).chat("hello")


def test_only_messages_that_begin_a_turn_count(shop):
    put(shop.admin, domain=1)
    shop.member.chat(" ", status=422)
    waiting = shop.member.chat("close ticket printer jam")
    [change] = shop.member.confirm(waiting)["changes"]
    shop.member.post(f"/ai/v1/changes/{change['change_id']}/undo")
    assert shop.member.invoke("search_ticket")["success"]
    assert "organisation" in shop.outsider.chat("hello", status=402)["message"]
    shop.world.user("other@example.com", "domain_admin", domain="another").chat("hello")
    assert used(shop) == (1, {"member": 1})


def test_a_users_own_limit_comes_before_that_of_each_user(shop):
    put(shop.admin, each_user=0, users={"Member@Example.com": 1})
    shop.member.chat("hello")
    for person in (shop.member, shop.sales):
        person.chat("hello", status=402)
    for nothing in ({}, {"users": {}}):
        assert "names no limit" in put(shop.admin, 422, **nothing)["message"]
    assert shop.admin.request("PUT", "/api/v1/quotas").status_code == 422
    kept = put(shop.admin, domain=9, users={"sales@example.com": 3})
    assert (kept["each_user"], [user["limit"] for user in kept["users"] if user["is_own"]]) == (0, [1, 3])
    assert sum(user["is_own"] for user in put(shop.admin, users={"sales@example.com": None})["users"]) == 1
    assert put(shop.admin, each_user=None, users=None)["domain"] == 9
    for person in (shop.member, shop.sales):
        person.chat("hello")


def test_counts_are_exact_when_many_ask_at_once_on_two_workers(shop):
    put(shop.admin, domain=11, users={"member@example.com": 4})
    with closing(World(shop.world.settings, shop.world.clock)) as second, ThreadPoolExecutor(12) as pool:
        people = [shop.member, shop.sales, *(Person(second, p.user_id, p.tenant_id) for p in (shop.member, shop.admin))]
        statuses = pool.map(lambda p: p.request("POST", "/ai/v1/chat", {"message": "hello"}).status_code, people * 8)
        assert Counter(statuses) == {200: 11, 402: 21}
    total, by_user = used(shop)
    assert total == sum(by_user.values()) == 11
    assert by_user.get("member", 0) <= 4


def test_only_an_administrator_sets_them_and_a_mistake_changes_none(shop):
    put(shop.admin, domain=5)
    put(shop.member, 403)
    assert signed_in(shop.member).post("/admin/quotas", data={"domain": "", "was.domain": "5"}).status_code == 403
    for mistake in ({"domian": 1}, {"domain": -1}, {"domain": True}, {"users": {"nobody@example.com": 1}}):
        put(shop.admin, 422, **mistake)
    assert shop.admin.request("GET", "/api/v1/quotas").json["domain"] == 5


def test_the_page_shows_use_and_saves_only_what_was_typed_over(shop):
    put(shop.admin, domain=9)
    shop.member.chat("hello")
    client, own = signed_in(shop.admin), "user.member@example.com"
    form = {"domain": "3", "was.domain": "3", own: "1", f"was.{own}": ""}
    page = client.post("/admin/quotas", data=form, follow_redirects=True).text
    assert "Messages this month 1 of 9" in words(page)
    assert rows(page)[0][:2] == ["member", "1 of 1 Used up"]
    refused = client.post("/admin/quotas", data=form | {own: "many"})
    assert (refused.status_code, 'value="many"' in refused.text) == (422, True)
