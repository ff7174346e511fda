import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from joserfc.jwk import RSAKey

from accounts.directory import set_disabled
from accounts.invitations import issue_token
from accounts.tenancy import Address
from app import Settings, SettingsError
from blueprints.identity import COOKIE
from models.embedding import HostUser
from tests.blueprints.pages.managing import Manager
from tests.blueprints.pages.visiting import words
from tests.support.identity_provider import identity_provider, worker_of

ADA = "ada@example.com"


@pytest.fixture(scope="module")
def running():
    with identity_provider() as provider:
        yield provider


@pytest.fixture
def provider(running):
    running.rewrites, running.wrong_claims = {}, {}
    running.allow("http://localhost", "https://steward.example")
    running.add("ada", "Ada@Example.com")
    return running


@pytest.fixture
def site(world, provider):
    """Starts a worker with single sign-on."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(worker_of(world, single_sign_on=provider.settings(**options)))


def sign_on(worker, provider, subject, wanted="/", alter=str):
    """The principal who is signed in afterwards, or else the status and the words of the refusal."""
    browser = worker.app.test_client()
    there = browser.get("/login/sso", query_string={"next": wanted}).location
    response = browser.get(provider.answer(alter(there), sub=subject))
    if cookie := browser.get_cookie(COOKIE):
        return worker.services.sign_ins.identify("cookie", cookie.value)
    return refusal(response)


def refusal(response):
    assert 'name="password"' in response.text
    assert COOKIE not in str(response.headers)
    return f"{response.status_code} " + words(re.search(r'role="alert">(.*?)</div>', response.text, re.DOTALL)[1])


@pytest.mark.both_databases
def test_an_email_finds_its_user_once_and_never_passes_to_someone_else(world, provider, site):
    admin, ada, worker = world.user("admin@example.com", "domain_admin"), world.user(ADA, "member"), site()
    with world.database.write() as session:
        invitation = issue_token(session, ada.user_id, world.clock())
    assert sign_on(worker, provider, "ada") == ada.principal
    assert world.client.get(f"/invitation?token={invitation}").status_code == 404

    provider.add("ada", "admin@example.com")
    provider.add("successor", ADA)
    assert sign_on(worker, provider, "ada") == ada.principal
    assert "403 In Steward, ada@example.com belongs to a different account" in sign_on(worker, provider, "successor")

    who, uuid = admin.principal, ada.principal.user_uuid
    with world.database.write() as session:
        set_disabled(session, who, uuid, disabled=True)
    assert "403 The account of ada@example.com is disabled" in sign_on(worker, provider, "ada")


def test_only_a_verified_email_of_the_domains_own_user_gets_in(world, provider, site):
    ada, strict, trusting = world.user(ADA, "member"), site(), site(trusts_email=True)
    world.user("far@example.com", "member", domain="other")
    world.user("bo@strasse.example", "member")
    guest = world.user("guest@example.com", "member").principal
    with world.database.write() as session:
        session.add(HostUser(user_id=guest.user_id, domain_id=guest.domain.id, subject="7"))
    for worker, email, verified, reason in [
        (strict, "far@example.com", True, "has no account in Steward"),
        (strict, "guest@example.com", True, "through another app"),
        (strict, "bo@straße.example", True, "from similar emails"),
        (strict, None, True, "did not give your email"),
        (trusting, ADA, False, "has not verified"),
        (trusting, ADA, "false", "has not verified"),
        (strict, ADA, None, "STEWARD_OIDC_TRUST_EMAIL"),
    ]:
        provider.add("someone", email, email_verified=verified)
        assert re.match(f"403 .*{reason}", sign_on(worker, provider, "someone"))
    assert sign_on(trusting, provider, "someone") == ada.principal

    # The ID token has no email, and userinfo has.
    provider.add("far", None, email_verified=None)
    provider.rewrites["/userinfo"] = lambda said: said | {"email": "far@example.com", "email_verified": "true"}
    assert sign_on(site(address=Address("other")), provider, "far").email == "far@example.com"


@pytest.mark.both_databases
def test_a_role_in_the_settings_creates_people_on_first_sight(world, provider, site):
    worker = site(role="member", address=Address(tenant="north"), email_domains=("example.com",))
    provider.add("nia", "nia@example.com", name="Nia\u00a0Okafor")
    provider.add("outsider", "nia@not-example.com")
    assert "has no account" in sign_on(worker, provider, "nia")
    admin = world.user(ADA, "domain_admin")
    assert "has no account" in sign_on(worker, provider, "outsider")
    with ThreadPoolExecutor(3) as pool:
        nia, *again = pool.map(lambda _: sign_on(worker, provider, "nia"), range(3))
    assert (nia.role, nia.tenant.name, nia.full_name, again) == ("member", "north", "Nia Okafor", [nia, nia])
    assert Manager(admin).member("nia@example.com").state == "active"
    assert sign_on(worker, provider, "ada") == admin.principal


def test_any_worker_takes_the_callback_behind_a_proxy_and_leads_only_to_this_site(world, provider, site):
    world.user(ADA, "member")
    first, second, host = site(), site(), "http://steward.example"
    for wanted, reached, headers in [
        ("/assistant?a=1&b=2", "/assistant?a=1&b=2", {"X-Forwarded-Proto": "https"}),
        ("//other.example", "/", {"Referer": "https://steward.example/login"}),
    ]:
        left = first.client.get("/login/sso", query_string={"next": wanted}, base_url=host, headers=headers)
        back = provider.answer(left.location, sub="ada")
        assert back.startswith("https://steward.example/login/sso/callback?")
        cookie = {"Cookie": left.headers["Set-Cookie"].partition(";")[0]}
        response = second.app.test_client(use_cookies=False).get(back.replace("https:", "http:"), headers=cookie)
        assert (response.status_code, response.location) == (303, reached)
        assert any(line.startswith(COOKIE) and "Secure" in line for line in response.headers.getlist("Set-Cookie"))


def test_a_callback_counts_once_in_time_and_in_the_browser_that_began_it(world, provider, site):
    world.user(ADA, "member")
    worker, stale = site(), "401 That sign-in took too long, or did not begin in this browser. Try again."
    browser = worker.client
    first, second, third = (browser.get("/login/sso?next=/assistant").location for _ in range(3))
    denied = browser.get(provider.answer(third, sub="unknown there"))
    assert refusal(denied).startswith("403 The sign-in was cancelled")
    assert 'value="/assistant"' in denied.text

    back = provider.answer(first, sub="ada")
    assert refusal(worker.app.test_client().get(back)) == stale
    assert refusal(browser.get(back.replace("state=", "state=x"))) == stale
    assert browser.get(back).location == "/assistant"
    assert refusal(browser.get(back)) == stale
    world.clock.advance(minutes=16)
    assert refusal(browser.get(provider.answer(second, sub="ada"))) == stale


def test_an_answer_that_does_not_check_out_signs_nobody_in(world, provider, site, caplog):
    ada, worker, unconfirmed = world.user(ADA, "member"), site(), "502 Steward could not confirm your sign-in"
    for name in ("nonce", "code_challenge"):
        altered = sign_on(worker, provider, "ada", alter=lambda url, name=name: url.replace(f"&{name}=", f"&{name}=x"))
        assert altered.startswith(unconfirmed)
    assert sign_on(site(client_secret="mistyped"), provider, "ada").startswith(unconfirmed)
    assert "invalid_client" in caplog.text
    other_key = RSAKey.generate_key(auto_kid=False).as_dict(private=False)
    for path, rewrite in [
        ("/jwks", lambda said: {"keys": [said["keys"][0] | other_key]}),
        ("/jwks", lambda said: []),
        ("/token", lambda said: {"access_token": said["access_token"], "token_type": "Bearer"}),
    ]:
        provider.rewrites = {path: rewrite}
        assert sign_on(worker, provider, "ada").startswith(unconfirmed)
    provider.rewrites = {"/.well-known/openid-configuration": lambda said: said | {"issuer": f"{provider.issuer}/x"}}
    assert refusal(worker.client.get("/login/sso")).startswith(unconfirmed)
    provider.rewrites = {}
    for wrong in ({"aud": "another app"}, {"iss": f"{provider.issuer}/x"}, {"exp": 1}):
        provider.wrong_claims = wrong
        assert sign_on(worker, provider, "ada").startswith(unconfirmed)
    provider.wrong_claims = {}
    for provider.client.method, taker in (("client_secret_post", worker), ("none", site(client_secret=None))):
        assert sign_on(taker, provider, "ada") == ada.principal


def test_passwords_work_while_the_provider_is_down(world):
    world.user(ADA, "member", password="correct horse")
    assert world.client.get("/login/sso").status_code == 404
    with ExitStack() as stack:
        with identity_provider() as provider:
            browser = stack.enter_context(worker_of(world, single_sign_on=provider.settings())).client
            provider.allow("http://localhost")
            provider.add("ada", ADA)
            back = provider.answer(browser.get("/login/sso").location, sub="ada")
        for path in (back, "/login/sso"):
            assert refusal(browser.get(path)).startswith("502 Your sign-in provider is not answering")
        assert browser.post("/login", data={"email": ADA, "password": "correct horse"}).status_code == 303


def test_the_settings_are_safe_by_default_and_checked_at_the_start():
    def read(**given):
        given = {"ISSUER": "https://id.example", "CLIENT_ID": "steward", **given}
        return Settings.from_environment({f"STEWARD_OIDC_{name}": value for name, value in given.items()})

    plain = read().single_sign_on
    assert (plain.role, plain.trusts_email, plain.address) == (None, False, Address())
    full = read(TRUST_EMAIL="on", EMAIL_DOMAINS="A.example, @b.example", CLIENT_SECRET="hush")
    assert (full.single_sign_on.trusts_email, full.single_sign_on.email_domains) == (True, ("a.example", "b.example"))
    assert "hush" not in repr(full)
    wrong = {"ISSUER": "http://id.example", "CLIENT_ID": "", "ROLE": " domain_admin", "TRUST_EMAIL": "?", "TENANT": " "}
    for name, value in wrong.items():
        with pytest.raises(SettingsError, match=f"STEWARD_OIDC_{name}"):
            read(**{name: value})
