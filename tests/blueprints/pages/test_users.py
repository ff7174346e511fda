from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from threading import Barrier

import pytest

from accounts.principals import console_principal
from accounts.tenancy import Address
from tests.blueprints.pages.managing import Manager, value_of
from tests.blueprints.pages.visiting import rows, signed_in, words

SALES, ADMIN = "sales@example.com", "admin@example.com"


@pytest.fixture
def boss(shop):
    return Manager(shop.admin)


def customers(person):
    return [each["name"] for each in person.invoke("search_customer")["items"]]


def test_the_list_shows_each_user_but_never_the_console(shop, boss):
    with shop.world.database.write() as session:
        console = console_principal(session, Address())
    boss.invite("new@example.com", full_name="<b>Émile</b>", role="", new_role="auditor")
    boss.invite("lost@example.com")
    boss.disable("member@example.com")
    listed = {row[0].split()[-1]: row[1:] for row in rows(boss.client.get("/admin/users").text)}
    assert len(listed) == 6
    assert listed[SALES][1:] == ["Sales", "region North", "default-tenant"]
    assert listed["new@example.com"][:2] == ["Invited", "Auditor No access yet"]
    assert listed["lost@example.com"][2] == "No region"
    assert listed["member@example.com"][0] == "Disabled"
    assert boss.client.get(f"/admin/users/{console.user_uuid}").status_code == 404
    for query, found in {"q=ÉMILE": "<b>Émile</b>", "q=north+sal": SALES, "state=disabled": "member@"}.items():
        [row] = rows(boss.client.get(f"/admin/users?{query}").text)
        assert found in row[0]
    assert "No users match" in boss.client.get("/admin/users?q=%25").text


def test_the_list_is_paged(shop, boss):
    for number in range(55):
        shop.world.user(f"user{number:02}@example.com", "member")
    first, last = (boss.client.get(f"/admin/users?q=user&page={page}").text for page in (1, 9))
    assert (len(rows(first)), len(rows(last))) == (50, 5)
    assert 'href="/admin/users?q=user&amp;page=2"' in first
    assert "51–55 of 55" in last


@pytest.mark.both_databases
def test_a_change_takes_effect_on_the_next_request(shop, boss):
    assert customers(shop.sales) == ["Nordlys", "Zürich Tools"]
    values = "South\r\n\r\n Washington, D.C. \r\nSouth"
    saved = boss.edit(SALES, values=[values], full_name="Sam Sales", timezone="Asia/Tokyo", email="x@example.com")
    who = shop.sales.principal
    assert (saved.status_code, who.email, who.full_name, who.timezone.key) == (303, SALES, "Sam Sales", "Asia/Tokyo")
    assert who.attributes == {"region": ["South", "Washington, D.C."]}
    assert customers(shop.sales) == ["Solana"]
    boss.edit(SALES, role="member", values=[""])
    assert shop.sales.principal.attributes == {}
    shop.sales.post("/ai/v1/tools/search_customer/invoke", {"arguments": {}}, 404)


@pytest.mark.both_databases
def test_values_given_through_the_api_survive_other_edits(shop, boss):
    given = {"level": 3, "rate": Decimal("1.50"), "lead": True, "none": None, "empty": [], "one": ["a"]}
    given |= {"odd": " two\nlines ", "mixed": [1, "1b"], "digits": "007", "blank": ""}
    person = shop.world.user("api@example.com", "sales", attributes=given)
    assert boss.edit("api@example.com", full_name="Renamed").status_code == 303
    assert repr(person.principal.attributes) == repr(given)
    boss.edit("api@example.com", attribute=["mixed"], values=["1\n2"])
    assert person.principal.attributes == {"mixed": [1, "2"]}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"timezone": "Mars/Olympus"}, "is not a time zone"),
        ({"role": ""}, "Choose a role"),
        ({"role": "", "new_role": "!!"}, "a name needs a letter or a digit"),
        ({"attribute": ["%%"]}, "cannot name an attribute"),
        ({"attribute": ["email"]}, "cannot name an attribute"),
        ({"attribute": [""]}, "needs the name of an attribute"),
        ({"attribute": ["region", "region"], "values": ["a", "b"]}, "is here twice"),
    ],
)
def test_a_refused_edit_keeps_what_was_typed_and_saves_nothing(boss, fields, message):
    before = boss.member(SALES)
    response = boss.edit(SALES, full_name="Typed Name", **fields)
    assert (response.status_code, message in words(response.text)) == (422, True)
    assert value_of(response.text, 'name="full_name"') == "Typed Name"
    assert boss.member(SALES) == before


def test_an_email_never_passes_to_another_user(boss):
    boss.disable(SALES)
    response = boss.invite("SALES@example.com")
    assert (response.status_code, "already a user" in response.text) == (409, True)
    assert value_of(response.text, 'name="email"') == "SALES@example.com"


def test_a_typed_role_that_exists_already_is_that_role(boss):
    boss.invite("a@example.com", role="", new_role=" Sales ")
    assert boss.member("a@example.com").details.role == "sales"


def test_the_form_warns_of_what_would_leave_a_user_with_nothing(boss):
    def advice(**form):
        return boss.client.post("/admin/users/advice", data=form).text

    assert "“region” they will see no customers or orders" in words(advice(role="sales", attribute="region"))
    assert words(advice(role="sales", attribute="region", values="North")) == words(advice(role="member")) == ""
    assert 'href="/admin/roles/night%20shift"' in advice(new_role="night shift")


def test_an_old_form_does_not_undo_a_colleagues_change_unnoticed(boss):
    old = boss.form(SALES)
    boss.edit(SALES, role="member")
    mistyped = boss.client.post(boss.path(SALES), data=old | {"role": ""})
    assert value_of(mistyped.text, 'name="version"') == old["version"]
    refused = boss.client.post(boss.path(SALES), data=old)
    assert (refused.status_code, boss.member(SALES).details.role) == (409, "member")
    boss.client.post(boss.path(SALES), data=old | {"version": value_of(refused.text, 'name="version"')})
    assert boss.member(SALES).details.role == "sales"


@pytest.mark.parametrize("how", ["moving", "disabling"])
def test_sign_ins_end_for_good(shop, boss, how):
    browser = signed_in(shop.sales)
    if how == "moving":
        for tenant in ("elsewhere", "default-tenant"):
            assert boss.edit(SALES, tenant=boss.tenant(tenant)).status_code == 303
    else:
        for disabled in (True, False):
            assert boss.disable(SALES, disabled).status_code == 303
    assert browser.get("/").status_code == 302
    assert shop.sales.request("GET", "/ai/v1/tools").status_code == 401
    assert signed_in(shop.sales).get("/").status_code == 200


def test_the_last_active_administrator_stays(shop, boss):
    with shop.world.database.write() as session:
        console_principal(session, Address())
    boss.invite("maybe@example.com", role="domain_admin")
    shop.world.user("foreign@example.com", "domain_admin", domain="other", password="correct horse")
    for response in (boss.disable(ADMIN), boss.edit(ADMIN, role="sales")):
        assert (response.status_code, "only active administrator" in response.text) == (409, True)
    shop.world.user("heir@example.com", "domain_admin", password="correct horse")
    assert boss.edit(ADMIN, role="sales").location == "/"
    assert boss.client.get("/admin/users").status_code == 403


@pytest.mark.both_databases
@pytest.mark.parametrize("whom", ["themselves", "each other"])
def test_administrators_who_step_down_at_once_leave_one(world, whom):
    for domain in "abc":
        emails = ["one@example.com", "two@example.com"]
        pair = [Manager(world.user(each, "domain_admin", domain=domain, password="correct horse")) for each in emails]
        disabled, demoted = emails if whom == "themselves" else emails[::-1]
        posts = [
            (pair[0].client, f"{pair[0].path(disabled)}/state", {"disabled": "true"}),
            (pair[1].client, pair[1].path(demoted), pair[1].form(demoted) | {"role": "sales"}),
        ]

        def post(client, path, form, start=Barrier(2)):  # noqa: B008
            start.wait()
            return client.post(path, data=form).status_code

        with ThreadPoolExecutor(2) as pool:
            statuses = sorted(pool.map(post, *zip(*posts, strict=True)))
        assert statuses[0] == 303
        assert statuses[1] in (401, 403, 409)
        left = [(member.state, member.details.role) for member in map(pair[0].member, emails)]
        assert left.count(("active", "domain_admin")) == 1


@pytest.mark.both_databases
def test_another_domains_administrator_sees_and_touches_nothing(shop, boss):
    rival = Manager(shop.world.user("rival@example.com", "domain_admin", domain="other"))
    before, path, ours = boss.member(SALES), boss.path(SALES), boss.tenant("elsewhere")
    for page in ("/admin/users", "/admin/users/new", "/admin/tenants"):
        assert not any(word in rival.client.get(page).text for word in (SALES, "elsewhere", 'value="sales"'))
    attempts = [
        rival.client.get(path),
        rival.client.get("/admin/users/%00"),
        rival.client.get(f"/admin/tenants?rename={ours}"),
        *(rival.client.post(path + end, data=boss.form(SALES)) for end in ("", "/state", "/link")),
        rival.invite("spy@example.com", tenant=ours),
        rival.edit("rival@example.com", tenant=ours),
        rival.client.post("/admin/tenants", data={"tenant": ours, "name": "mine"}),
        rival.client.post("/admin/tenants/switch", data={"tenant": ours}),
    ]
    assert {response.status_code for response in attempts} == {404}
    assert boss.member(SALES) == before


def test_only_an_administrator_manages(shop, boss):
    client, uuid = signed_in(shop.sales), boss.member(SALES).uuid
    routes = [
        (method, rule.rule.replace("<uuid>", uuid))
        for rule in shop.world.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/admin/users", "/admin/tenants"))
    ]
    assert {client.open(path, method=method).status_code for method, path in routes} == {403}
