import base64
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from sqlalchemy import update

from accounts.principals import AuthenticationError
from models.tenancy import User

PASSWORD = "correct horse"


@pytest.fixture
def ana(world):
    return world.user("Ana@Example.com", "clerk", tenant="north", password=PASSWORD, full_name="Front desk")


def login(world, email="ana@example.com", password=PASSWORD, **extra):
    return world.client.post("/api/v1/auth/login", json={"email": email, "password": password, **extra})


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def tools_status(world, token):
    return world.client.get("/ai/v1/tools", headers=bearer(token)).status_code


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


@pytest.mark.both_databases
def test_login_answers_tokens_the_user_and_the_context(world, ana):
    body = login(world, " ANA@example.COM ").json
    assert body["success"] is True
    assert body["auth"]["expires_in"] == 3600
    uuid = ana.principal.user_uuid
    assert body["user"] == {"uuid": uuid, "email": "ana@example.com", "role": "clerk", "full_name": "Front desk"}
    assert body["context"] == {"domain": "default", "project": "default-project", "tenant": "north"}
    claims = claims_of(body["auth"]["access_token"])
    places = {f"{place}_{part}" for place in ("domain", "project", "tenant") for part in ("name", "uuid")}
    assert claims.keys() >= {"sub", "exp", "scope", "role", "username", "user_email", "user_uuid", *places}
    assert (claims["scope"], claims["tenant_name"]) == ("agents:read agents:chat", "north")
    assert tools_status(world, body["auth"]["access_token"]) == 200


def test_every_wrong_login_gets_the_same_answer(world, ana):
    world.user("nopassword@example.com", "clerk")
    attempts = [{"password": "wrong"}, {"email": "who@example.com"}, {"domain_name": "other"}, {"email": "console"}]
    answers = [login(world, **each) for each in [*attempts, {"email": "nopassword@example.com", "password": ""}]]
    assert {(each.status_code, each.json["message"]) for each in answers} == {(401, "The email or password is wrong.")}


def test_one_email_in_two_domains_is_two_users(world, ana):
    world.user("ana@example.com", "domain_admin", domain="other", password=PASSWORD)
    assert login(world).json["user"]["role"] == "clerk"
    assert login(world, domain_name="other").json["user"]["role"] == "domain_admin"


def test_only_a_domain_admin_signs_in_to_another_tenant_and_only_while_one(world, ana):
    admin = world.user("admin@example.com", "domain_admin", password=PASSWORD)
    world.user("far@example.com", "clerk", domain="other", tenant="far")
    assert login(world, tenant="default-tenant").status_code == 403
    assert login(world, "admin@example.com", tenant="far").status_code == 403
    body = login(world, "admin@example.com", tenant="north").json
    assert body["context"]["tenant"] == "north"
    with world.database.write() as session:
        session.execute(update(User).filter_by(id=admin.user_id).values(role="clerk"))
    assert tools_status(world, body["auth"]["access_token"]) == 401


@pytest.mark.both_databases
def test_a_refresh_token_is_good_once_and_for_nothing_else(world, ana):
    first = login(world).json["auth"]
    assert tools_status(world, first["refresh_token"]) == 401
    assert world.client.post("/api/v1/auth/refresh", headers=bearer(first["access_token"])).status_code == 401
    world.clock.advance(hours=1, seconds=1)
    assert "expired" in world.client.get("/ai/v1/tools", headers=bearer(first["access_token"])).json["message"]
    second = world.client.post("/api/v1/auth/refresh", headers=bearer(first["refresh_token"])).json
    assert tools_status(world, second["access_token"]) == 200
    assert world.client.post("/api/v1/auth/refresh", headers=bearer(first["refresh_token"])).status_code == 401
    assert world.client.post("/api/v1/auth/refresh", headers=bearer(second["refresh_token"])).status_code == 200


def test_a_disabled_user_is_out_on_the_next_request(world, ana):
    tokens = login(world).json["auth"]
    with world.database.write() as session:
        session.execute(update(User).values(disabled=True))
    assert tools_status(world, tokens["access_token"]) == 401
    assert world.client.post("/api/v1/auth/refresh", headers=bearer(tokens["refresh_token"])).status_code == 401
    assert login(world).status_code == 401


def test_a_token_that_steward_did_not_sign_is_refused(world, ana):
    claims = claims_of(ana.token)
    unsigned = base64.urlsafe_b64encode(b'{"alg":"none"}').decode().rstrip("=") + f".{ana.token.split('.')[1]}."
    foreign = jwt.encode({"alg": "HS256"}, claims, OctKey.import_key("another installation's secret key"))
    for token in (unsigned, foreign, ana.token[:-3], "a.b.c", "MQ.MQ.MQ", "W10.e30.e30", "ünï", "."):
        assert tools_status(world, token) == 401


def test_the_apis_take_no_cookie(world, ana):
    world.client.set_cookie("steward_sign_in", world.services.sign_ins.open_for_browser(ana.principal))
    assert world.client.get("/ai/v1/tools").status_code == 401
    assert world.client.get("/").status_code == 200


def test_a_new_password_stops_a_sign_in_that_is_under_way(world, ana):
    sign_ins = world.services.sign_ins
    checked = sign_ins.authenticate("ana@example.com", PASSWORD)
    sign_ins.change_password(ana.principal, PASSWORD, "the new one")
    for opening in (sign_ins.open_for_api, sign_ins.open_for_browser):
        with pytest.raises(AuthenticationError, match="password is wrong"):
            opening(checked)


def refresh(world, tokens):
    return world.app.test_client().post("/api/v1/auth/refresh", headers=bearer(tokens["refresh_token"]))


def test_either_token_signs_out_its_own_login_and_no_other(world, ana):
    for kind in ("access_token", "refresh_token"):
        tokens = login(world).json["auth"]
        for _ in range(2):
            assert world.client.post("/api/v1/auth/logout", headers=bearer(tokens[kind])).json == {"success": True}
        assert (tools_status(world, tokens["access_token"]), refresh(world, tokens).status_code) == (401, 401)
    assert world.client.post("/api/v1/auth/logout", headers=bearer(ana.token[:-3])).status_code == 401
    assert tools_status(world, ana.token) == 200


@pytest.mark.both_databases
def test_a_spent_refresh_token_ends_its_sign_in_unless_it_only_lost_a_race(world, ana):
    first = login(world).json["auth"]
    with ThreadPoolExecutor(6) as pool:
        [second] = [each.json for each in pool.map(refresh, [world] * 6, [first] * 6) if each.status_code == 200]
    assert tools_status(world, second["access_token"]) == 200
    world.clock.advance(seconds=11)
    assert "its sign-in has ended" in refresh(world, first).json["message"]
    assert (tools_status(world, second["access_token"]), refresh(world, second).status_code) == (401, 401)

    # Refreshing all the time does not keep an older token within the race.
    first = login(world).json["auth"]
    third = refresh(world, refresh(world, first).json).json
    assert (refresh(world, first).status_code, refresh(world, third).status_code) == (401, 401)
    assert tools_status(world, ana.token) == 200
