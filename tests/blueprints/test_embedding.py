import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from accounts.directory import members_of
from models.base import Base
from models.tenancy import Tenant, User
from tests.blueprints.pages.visiting import HTMX, signed_in, words
from tests.support.vouching import ORIGIN, Host

ALLOW = "Access-Control-Allow-Origin"


@pytest.fixture
def host(shop):
    return Host(shop.admin, ORIGIN)


def customers(world, headers):
    """Their names, or else the status."""
    response = world.client.post("/ai/v1/tools/search_customer/invoke", json={}, headers=headers)
    found = response.status_code == 200 and response.json["result"]["items"]
    return sorted(each["name"] for each in found) if found is not False else response.status_code


def refusal(response):
    return response.status_code, response.json["message"]


def alter(world, **values):
    with world.database.write() as session:
        session.execute(update(User).filter_by(email="guest@example.com").values(**values))


@pytest.mark.both_databases
def test_a_user_is_made_once_kept_current_and_each_jwt_is_good_once(world, host):
    token = host.voucher(name="A Guest")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(host.exchange, [token, token, token, host.voucher(name="A Guest")]))
    assert sorted(each.status_code for each in answers) == [200, 200, 401, 401]
    [user] = {tuple(each.json["user"].values()) for each in answers if each.status_code == 200}
    assert user[1:] == ("guest@example.com", "sales", "A Guest")

    first = host.bearer()
    assert customers(world, first) == ["Nordlys", "Zürich Tools"]
    as_bearer = {"Authorization": f"Bearer {host.voucher(attributes={'region': 'South'}, email='new@example.com')}"}
    assert tuple(world.client.post("/api/v1/auth/exchange", headers=as_bearer).json["user"].values()) == user
    assert customers(world, first) == ["Solana"]
    assert customers(world, host.bearer(role="unheard of")) == customers(world, first) == 404
    assert customers(world, host.bearer(tenant="brand new")) == []
    assert customers(world, host.bearer(tenant="elsewhere")) == ["Faraway"]
    host.exchange()
    assert customers(world, first) == 401


def test_a_refused_jwt_names_its_cause_and_stores_nothing(shop, world, host):
    now = int(world.clock().timestamp())
    other = Host(world.user("boss@example.com", "domain_admin", domain="other"))
    unsigned = "eyJhbGciOiJub25lIn0." + host.voucher().split(".")[1] + "."
    for given, status, cause in [
        ({"token": "nonsense"}, 401, "not a JWT"),
        ({"token": unsigned}, 401, "HS256"),
        ({"algorithm": "HS512"}, 401, "HS256"),
        ({"token": shop.admin.token}, 401, "aud"),
        ({"token": other.voucher(aud="default")}, 401, "not signed with the embed secret"),
        ({"aud": "nowhere"}, 401, "not signed with the embed secret"),
        ({"aud": ["default", "other"]}, 401, "one Steward domain"),
        ({"exp": now}, 401, "expired"),
        ({"exp": now + 301}, 401, "within five minutes"),
        ({"nbf": now + 30}, 401, "nbf"),
        *(({name: None}, 422, name) for name in ("sub", "email", "tenant", "role", "jti", "exp")),
        ({"email": "console"}, 422, "not an email"),
        ({"attributes": {"email": "x"}, "tenant": "unborn"}, 422, "cannot name an attribute"),
        ({"role": "domain_admin"}, 403, "never gives the role"),
        ({"email": "ADMIN@example.com"}, 409, "belongs to another user"),
        ({"email": "sales@example.com", "sub": shop.sales.principal.user_uuid}, 409, "belongs to another user"),
        ({"headers": {"Origin": "https://other.example"}}, 403, "does not allow the origin"),
    ]:
        found, message = refusal(host.exchange(**given))
        assert (found, cause in message) == (status, True), (given, message)
    with world.database.read() as session:
        assert session.scalar(select(User).filter_by(email="guest@example.com")) is None
        assert session.scalar(select(func.count()).where(Tenant.name == "unborn")) == 0
    assert host.exchange(aud=["default"], name="", timezone="").status_code == 200
    assert host.exchange(sub="8").status_code == 409
    with world.database.read() as session:
        states = {each.email: each.state for each in members_of(session, shop.admin.principal.domain.id)}
    assert states["guest@example.com"] == "active"


def test_steward_has_the_last_word_on_an_exchanged_user(shop, world, host):
    def refresh(tokens):
        return world.client.post("/api/v1/auth/refresh", headers={"Authorization": f"Bearer {tokens['refresh_token']}"})

    earlier = host.bearer()
    for change, cause in (({"role": "domain_admin"}, "now an administrator"), ({"disabled": True}, "disabled")):
        alter(world, **change)
        status, message = refusal(host.exchange())
        assert (status, cause in message, customers(world, earlier)) == (403, True, 401)
        alter(world, role="sales", disabled=False)

    tokens = host.exchange().json["auth"]
    world.clock.advance(hours=7)
    tokens = refresh(tokens).json
    world.clock.advance(hours=1)
    assert "vouch for its user again" in refresh(tokens).json["message"]

    admin, earlier = world.user("second@example.com", "domain_admin"), host.bearer()
    replaced = Host(admin, ORIGIN)
    assert (customers(world, earlier), host.exchange().status_code) == (401, 401)
    earlier = replaced.bearer()
    with world.database.read() as session:
        stored = str([session.execute(table.select()).all() for table in Base.metadata.sorted_tables])
    assert replaced.secret not in stored + admin.request("GET", "/api/v1/embedding").text
    assert admin.request("DELETE", "/api/v1/embedding/secret").json["secret_created_at"] is None
    assert (customers(world, earlier), replaced.exchange().status_code) == (401, 401)


def test_only_a_domains_own_origins_may_call_with_its_tokens_or_frame_its_chat(shop, world, host):
    theirs, unknown = "https://theirs.example", "https://app.example.com:8443"
    Host(world.user("boss@example.com", "domain_admin", domain="other"), theirs)
    bearer = host.bearer()

    def answer(method, path, origin, **headers):
        response = world.client.open(path, method=method, headers={"Origin": origin, **headers})
        assert "Access-Control-Allow-Credentials" not in response.headers
        return response.status_code, response.headers.get(ALLOW)

    for path in ("/ai/v1/tools", "/api/v1/ai/v1/tools", "/v1/agents"):
        assert answer("OPTIONS", path, ORIGIN) == (204, ORIGIN)
        assert answer("GET", path, ORIGIN, **bearer) == (200, ORIGIN)
        assert answer("GET", path, ORIGIN) == (401, ORIGIN)
        assert answer("GET", f"{path}/none/such", ORIGIN, **bearer) == (404, ORIGIN)
        assert answer("GET", path, theirs, **bearer) == (403, None)
        assert answer("OPTIONS", path, unknown)[1] is answer("GET", path, unknown, **bearer)[1] is None
    for path in ("/api/v1/auth/login", "/api/v1/embedding", "/chat"):
        assert answer("OPTIONS", path, ORIGIN)[1] is None

    for origin, status, ancestors in ((ORIGIN, 200, ORIGIN), (unknown, 403, "'none'"), (f"{ORIGIN} *", 403, "'none'")):
        response = world.client.get("/embed/frame", query_string={"origin": origin})
        assert response.status_code == status
        assert response.headers["Content-Security-Policy"].endswith(f"; frame-ancestors {ancestors}")
    for path in ("/embed/chat", "/chat"):
        for origin, token, status in ((ORIGIN, bearer, 200), (theirs, bearer, 403), (ORIGIN, {}, 401)):
            response = signed_in(shop.admin).get(path, headers=HTMX | token | {"Steward-Host": origin})
            assert response.status_code == status
    shop.admin.request("PUT", "/api/v1/embedding", {"origins": []})
    assert world.client.get("/chat", headers=HTMX | bearer | {"Steward-Host": ORIGIN}).status_code == 403
    assert answer("OPTIONS", "/ai/v1/chat", ORIGIN)[1] is None


def test_the_administrators_page(shop):
    client, path = signed_in(shop.admin), "/admin/embedding"
    for typed in ("HTTPS://App.Example.com:443/", ORIGIN, "http://localhost:3000", "http://gone.example"):
        assert client.post(f"{path}/origins", data={"origin": typed}).status_code == 303
    client.post(f"{path}/origins", data={"remove": "http://gone.example"})
    for typed in (
        "*",
        "null",
        "https://*.example.com",
        f"{ORIGIN}/app",
        "app.example.com",
        "https://a:99999",
        "https://a;b",
    ):
        response = client.post(f"{path}/origins", data={"origin": typed})
        assert (response.status_code, f'value="{typed}"' in response.text) == (422, True)
        assert "is not an origin" in words(response.text)
    assert shop.admin.request("GET", "/api/v1/embedding").json["origins"] == ["http://localhost:3000", ORIGIN]

    secret = re.search(r'id="new-secret">(\w+)', client.post(f"{path}/secret").text)[1]
    assert secret not in client.get(path).text
    assert "There is none" in client.post(f"{path}/secret/remove").text
    for action in ("origins", "secret", "secret/remove"):
        assert signed_in(shop.sales).post(f"{path}/{action}").status_code == 403
