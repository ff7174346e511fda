from contextlib import closing

import pytest

from app import Settings
from blueprints.identity import COOKIE
from blueprints.services import SampleUser
from tests.blueprints.pages.visiting import signed_in, words
from tests.support.shop import DOCUMENT
from tests.support.world import World

ADA = {"email": "ada@example.com", "password": "correct horse"}


@pytest.fixture
def ada(world):
    return world.user(ADA["email"], "domain_admin", password=ADA["password"])


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_signing_in_sets_a_cookie_that_scripts_and_other_sites_cannot_use(world, ada, scheme):
    response = world.client.post("/login", data=ADA, base_url=f"{scheme}://localhost")
    cookie = world.client.get_cookie(COOKIE)
    assert (response.status_code, response.location) == (303, "/")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", scheme == "https")
    assert "Role: Domain admin" in words(world.client.get("/").text)


def test_a_wrong_password_says_so_and_keeps_all_but_the_password(world, ada):
    response = world.client.post("/login", data=ADA | {"password": "battery staple", "next": "/assistant"})
    assert response.status_code == 401
    assert "The email or password is wrong." in response.text
    assert 'value="ada@example.com"' in response.text
    assert 'value="/assistant"' in response.text
    assert "battery staple" not in response.text
    assert world.client.get_cookie(COOKIE) is None


def test_an_administrator_may_name_a_tenant(world, ada):
    world.user("bo@example.com", "member", tenant="annex")
    assert "cannot sign in to that project and tenant" in world.client.post("/login", data=ADA | {"tenant": "x"}).text
    page = world.client.post("/login", data=ADA | {"tenant": "annex", "domain_name": ""}, follow_redirects=True)
    assert "Tenant: annex" in words(page.text)


def test_signing_in_leads_only_to_this_site(world, ada):
    elsewhere = ["https://other.example", "//other.example", "/\\other.example", "/\t/other.example", "javascript:1"]
    for wanted in elsewhere:
        assert world.client.post("/login", data=ADA | {"next": wanted}).location == "/", wanted
    own = "/records/order?sort=total&page=2"
    assert world.client.post("/login", data=ADA | {"next": own}).location == own


@pytest.mark.parametrize("path", ["/logout", "/login"])
def test_a_cookie_is_dead_once_signed_out_or_replaced(world, ada, path):
    client = signed_in(ada)
    world.client.set_cookie(COOKIE, client.get_cookie(COOKIE).value)
    assert world.client.get("/").status_code == 200
    client.post(path, data=ADA)
    assert world.client.get("/").status_code == 302


def test_the_setup_link_works_once(world):
    token = world.services.sign_ins.setup_token()
    form = ADA | {"token": token, "timezone": "Asia/Tokyo"}
    assert "There are no users yet" in world.client.get("/login").text
    short = world.client.post("/setup", data=form | {"password": "short"})
    assert (short.status_code, "A password has 8 to" in short.text) == (422, True)
    assert 'value="ada@example.com"' in short.text

    assert world.client.post("/setup", data=form).location == "/import"
    assert world.client.get("/").status_code == 200
    who = world.services.sign_ins.authenticate(**ADA)
    assert (who.role, who.timezone.key) == ("domain_admin", "Asia/Tokyo")
    assert world.client.get(f"/setup?token={token}").status_code == 409
    assert world.client.post("/setup", data=form | {"email": "eve@example.com"}).status_code == 409


def test_setup_leads_to_the_dashboard_where_there_are_entities_already(world):
    world.apply(DOCUMENT)
    assert world.client.post("/setup", data=ADA | {"token": world.services.sign_ins.setup_token()}).location == "/"


def test_setup_refuses_a_missing_wrong_or_old_token(world):
    old = world.services.sign_ins.setup_token()
    world.clock.advance(days=2)
    for token in ("", "guess", old):
        for response in (
            world.client.get(f"/setup?token={token}"),
            world.client.post(f"/setup?token={token}", data=ADA),
        ):
            assert (response.status_code, "Restart Steward for a new one" in response.text) == (403, True)
    assert world.services.sign_ins.setup_token() is not None


def test_one_click_sign_in_does_not_exist_outside_the_demo(shop):
    assert shop.world.client.post("/login/sample", data={"email": "admin@example.com"}).status_code == 404
    assert "/login/sample" not in shop.world.client.get("/login").text + signed_in(shop.admin).get("/").text


def test_one_click_sign_in_reaches_only_the_sample_users(tmp_path):
    samples = (SampleUser("sam@example.com", "Sam", "Sees little."),)
    with closing(World(Settings(tmp_path, sample_users=samples))) as world:
        world.user("sam@example.com", "member")
        world.user("boss@example.com", "domain_admin")
        for form in ({"email": "boss@example.com"}, {}):
            assert world.client.post("/login/sample", data=form).status_code == 403
        page = world.client.post("/login/sample", data={"email": "sam@example.com"}, follow_redirects=True)
        assert "Role: Member" in words(page.text)
        assert "Your role cannot read any records yet" in page.text
