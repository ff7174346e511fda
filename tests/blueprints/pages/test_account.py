from tests.blueprints.pages.managing import value_of
from tests.blueprints.pages.visiting import signed_in


def test_anyone_changes_their_own_name_and_time_zone_and_nothing_else(shop):
    client = signed_in(shop.sales)
    form = {"full_name": "山田\u3000花子", "timezone": "Asia/Tokyo", "role": "domain_admin", "email": "x@example.com"}
    refused = client.post("/account", data=form | {"timezone": "Tokyo"})
    assert (refused.status_code, value_of(refused.text, 'name="timezone"')) == (422, "Tokyo")
    assert shop.sales.principal.full_name == "sales"
    client.post("/account", data=form)
    who = shop.sales.principal
    assert (who.full_name, who.timezone.key) == ("山田 花子", "Asia/Tokyo")
    assert (who.role, who.email) == ("sales", "sales@example.com")


def test_a_new_password_needs_the_old_one_and_ends_other_sign_ins(world):
    ada = world.user("ada@example.com", "member", password="the old one")
    here, elsewhere = signed_in(ada), signed_in(ada)
    form = {"current": "the old one", "password": "the new one"}
    for mistake in ({"current": "a guess"}, {"password": "short"}):
        assert here.post("/account/password", data=form | mistake).status_code == 422
    assert elsewhere.get("/").status_code == 200
    assert "Your password is changed" in here.post("/account/password", data=form, follow_redirects=True).text
    assert (elsewhere.get("/").status_code, ada.request("GET", "/ai/v1/tools").status_code) == (302, 401)
    assert world.services.sign_ins.authenticate("ada@example.com", "the new one").user_id == ada.user_id


def test_signing_out_everywhere_ends_all_of_one_users_sign_ins(world):
    ada, bo = world.user("ada@example.com", "member"), world.user("bo@example.com", "member")
    here, elsewhere = signed_in(ada), signed_in(ada)
    refresh = {"Authorization": f"Bearer {world.services.sign_ins.open_for_api(ada.principal).refresh_token}"}
    assert "You sign in without a Steward password" in here.get("/account").text
    assert "You are signed out everywhere." in here.post("/account/sign-out", follow_redirects=True).text
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (302, 302)
    assert world.client.post("/api/v1/auth/refresh", headers=refresh).status_code == 401
    assert [each.request("GET", "/ai/v1/tools").status_code for each in (ada, bo)] == [401, 200]
