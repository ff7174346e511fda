from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from accounts.principals import AuthenticationError
from tests.blueprints.pages.managing import Manager, value_of
from tests.blueprints.pages.visiting import signed_in, words
from tests.support.commands import run

NEW = "new@example.com"


@pytest.fixture
def boss(shop):
    return Manager(shop.admin)


def link_in(response):
    return value_of(response.text, 'id="link"')


def accept(world, link, client=None, **fields):
    form = {"token": link.rpartition("=")[2], "password": "correct horse", **fields}
    return (client or world.app.test_client()).post("/invitation", data=form)


@pytest.mark.both_databases
def test_a_link_is_good_once_and_looking_uses_nothing_up(world, boss):
    link = link_in(boss.invite(NEW, attribute="region", values="South"))
    for method in ("HEAD", "GET", "GET"):
        assert world.client.open(link, method=method).status_code == 200
    for mistake in ({"password": "short"}, {"timezone": "Nowhere"}):
        refused = accept(world, link, full_name="Nia New", **mistake)
        assert (refused.status_code, value_of(refused.text, 'name="full_name"')) == (422, "Nia New")

    assert accept(world, link, world.client, full_name="Nia New", timezone="Asia/Tokyo").location == "/"
    page = world.client.get("/records/customer").text
    assert ("Solana" in page, "Nordlys" in page) == (True, False)
    who = world.services.sign_ins.authenticate(NEW, "correct horse")
    assert (who.full_name, who.timezone.key, boss.member(NEW).state) == ("Nia New", "Asia/Tokyo", "active")
    assert (world.client.get(link).status_code, accept(world, link).status_code) == (404, 404)


@pytest.mark.both_databases
def test_of_several_who_use_a_link_at_once_one_gets_in(world, boss):
    link = link_in(boss.invite(NEW))
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda n: accept(world, link, password=f"password {n}").status_code, range(4)))
    assert sorted(statuses) == [303, 404, 404, 404]
    assert world.services.sign_ins.authenticate(NEW, f"password {statuses.index(303)}").email == NEW


@pytest.mark.parametrize("how", ["expired", "replaced", "disabled", "enabled again", "cut short"])
def test_a_dead_link_says_so_and_names_no_one(world, boss, how):
    link = link_in(boss.invite(NEW))
    if how == "expired":
        world.clock.advance(days=7)
        assert "Invited, needs a link" in boss.client.get(boss.path(NEW)).text
    elif how == "replaced":
        assert world.client.get(link_in(boss.new_link(NEW))).status_code == 200
    elif how == "cut short":
        link = link[:-1]
    else:
        boss.disable(NEW)
        assert boss.new_link(NEW).status_code == 409
        boss.disable(NEW, how == "disabled")
    for response in (world.client.get(link), accept(world, link)):
        assert (response.status_code, "no longer works" in response.text, NEW in response.text) == (404, True, False)


def test_a_link_is_shown_once_and_is_not_in_the_database(world, boss):
    link = link_in(boss.invite(NEW))
    token = link.rpartition("=")[2]
    assert token not in boss.client.get(boss.path(NEW)).text
    assert world.client.get(link).status_code == 200
    assert not any(token.encode() in file.read_bytes() for file in world.settings.home.glob("steward.db*"))
    with world.database.read() as session:
        assert accept(world, session.scalar(text("SELECT digest FROM invitations"))).status_code == 404


def test_a_reset_ends_the_old_password_and_earlier_sign_ins_once_it_is_used(world, boss):
    ada = world.user("ada@example.com", "sales", password="the old one", full_name="Ada", timezone="Asia/Tokyo")
    browser, late = signed_in(ada), link_in(boss.new_link("ada@example.com"))
    world.clock.advance(days=1)
    assert accept(world, late).status_code == 404
    link = link_in(boss.new_link("ada@example.com"))
    assert browser.get("/").status_code == 200
    assert "You are signed in as admin@example.com" in boss.client.get(link).text
    accept(world, link)
    assert browser.get("/").status_code == 302
    with pytest.raises(AuthenticationError):
        world.services.sign_ins.authenticate("ada@example.com", "the old one")
    who = world.services.sign_ins.authenticate("ada@example.com", "correct horse")
    assert (who.full_name, who.timezone.key) == ("Ada", "Asia/Tokyo")


@pytest.mark.parametrize(
    ("origin", "is_loopback"),
    [
        ("https://steward.example.com", False),
        ("http://192.168.1.20:8000", False),
        ("http://127.0.0.1:8000", True),
        ("http://[::1]:8000", True),
        ("http://localhost:8000", True),
    ],
)
def test_a_link_has_the_address_that_the_browser_used(boss, origin, is_loopback):
    page = boss.new_link("sales@example.com", headers={"Origin": origin, "Sec-Fetch-Site": "same-origin"})
    assert link_in(page).startswith(f"{origin}/invitation?token=")
    assert ("Colleagues cannot reach this address" in words(page.text)) == is_loopback


def test_the_command_invites_and_lets_an_only_administrator_back_in(world):
    def printed(*arguments):
        return run(world.settings.home, "user", *arguments).stdout.split()[-1]

    link = printed("add", NEW, "--role", "domain_admin", "--invite", "--url", "https://steward.example.com/")
    assert link.startswith("https://steward.example.com/invitation?token=")
    assert accept(world, link, password="soon forgotten").status_code == 303
    assert accept(world, printed("link", "NEW@example.com")).status_code == 303
    assert world.services.sign_ins.authenticate(NEW, "correct horse").is_admin
    assert "has no user" in run(world.settings.home, "user", "link", "console", fails=True).stderr
