"""The document covers every API route, and real answers are as it says."""

import io
import re

from flask import request
from pydantic import TypeAdapter

from blueprints.openapi import answers
from blueprints.openapi.document import operations, refusal_of
from blueprints.openapi.operations import JSON, operation_of
from models import jsontext
from tests.support.shop import DOCUMENT, open_shop
from tests.support.vouching import Host


def test_every_api_route_is_described_and_every_reference_resolves(world):
    response = world.client.get("/openapi.json")
    described = {(method.upper(), path) for path, methods in response.json["paths"].items() for method in methods}
    assert described == {
        (method, re.sub(r"<(?:path:)?(\w+)>", r"{\1}", rule.rule))
        for rule in world.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/api/", "/ai/", "/v1/")) and not rule.rule.startswith("/api/v1/ai/")
    }
    schemas = response.json["components"]["schemas"]
    assert {each.rpartition("/")[2] for each in re.findall(r'"\$ref":"([^"]+)"', response.text)} <= schemas.keys()
    assert schemas["Chat"]["properties"]["message"]["maxLength"] == 10_000
    names = [each["operationId"] for methods in response.json["paths"].values() for each in methods.values()]
    assert len(names) == len(set(names))


def test_every_route_asks_for_the_token_that_it_says(shop):
    # Signing out comes last, since it ends the token.
    for rule, method, operation in sorted(operations(shop.world.app), key=lambda each: "logout" in each[0].rule):
        path = re.sub(r"<[^>]+>", "x", rule.rule)
        anonymous = shop.world.client.open(path, method=method).status_code
        assert (anonymous == 401) == (operation.access != "anyone"), path
        assert (shop.member.request(method, path).status_code == 403) == (operation.access == "administrator"), path


def test_the_reference_page_needs_no_sign_in_and_nothing_from_elsewhere(world):
    page = world.client.get("/docs").text
    assert "at most 10,000 characters" in page
    assert not re.findall(r'(?:src|href)="(?![/#])', page)
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))


def test_real_answers_fit_the_document_and_have_no_other_keys(world):
    visited, events, answered = set(), set(), []

    def check(kind, text):
        value = TypeAdapter(kind).validate_json(text, strict=True)
        dumped = TypeAdapter(kind).dump_python(value, mode="json", by_alias=True, exclude_unset=True)
        assert keys(dumped) == keys(jsontext.loads(text)), text
        return value

    @world.app.after_request
    def note(response):
        operation = operation_of(world.app.view_functions.get(request.endpoint))
        if operation and response.mimetype == JSON:
            answered.append((operation, request.path, response.status_code, response.get_data()))
        visited.add(operation and response.status_code < 300 and operation.summary)
        return response

    shop = open_shop(world)
    admin = shop.admin
    admin.post("/api/v1/users", {"email": "new@example.com", "password": "pass phrase", "role": "member"}, 201)
    tokens = admin.post("/api/v1/auth/login", {"email": "new@example.com", "password": "pass phrase"})["auth"]
    world.client.post("/api/v1/auth/refresh", headers={"Authorization": f"Bearer {tokens['refresh_token']}"})
    world.client.post("/api/v1/auth/logout", headers={"Authorization": f"Bearer {tokens['access_token']}"})
    admin.request("PUT", "/api/v1/app", DOCUMENT)
    upload = {"file": (io.BytesIO(b"name\nBolt\n"), "parts.csv")}
    world.client.post("/api/v1/import", data=upload, headers={"Authorization": f"Bearer {admin.token}"})
    admin.create("customer", {"name": "Zurich Toys"})
    for message in ("orders by status", "as a bar chart", "export that", "delete customer zurich", "delete order 4"):
        for event in admin.stream(message, session_id="s"):
            events.add(type(check(answers.Event, jsontext.dumps(event))))
        reply = admin.chat(message, session_id="t")
    admin.chat("hello", mode="single")
    admin.request("GET", admin.chat("export orders to csv")["files"][0]["url"])
    admin.request("GET", "/ai/v1/loop/session/t")
    change_id = admin.confirm(reply)["changes"][0]["change_id"]
    for status in (200, 409):
        admin.post(f"/ai/v1/changes/{change_id}/undo", status=status)
    admin.invoke("search_order", filters={"colour": "red"})
    for path in ("health", "app", "audit", f"audit/{change_id}", "quotas"):
        admin.request("GET", f"/api/v1/{path}")
    for path in ("tools", "sessions", "sessions/t"):
        admin.request("GET", f"/ai/v1/{path}")
    for path in ("tools/refresh", "sessions", "sessions/t/stop", "loop/session/t/close", "sessions/t/clear"):
        admin.post(f"/ai/v1/{path}")
    admin.request("DELETE", "/ai/v1/sessions/t")
    settings = {"name": "A", "system_prompt": "B", "data_scope": {"tables": ["order"], "fields": {"order": ["number"]}}}
    agent = f"/v1/agents/{admin.post('/v1/agents', settings, 201)['data']['id']}"
    thread = (
        f"{agent}/conversations/{admin.post(f'{agent}/messages', {'message': 'orders'})['data']['conversation_id']}"
    )
    for path in ("/v1/agents", agent, f"{agent}/conversations", thread, "/v1/agents/none"):
        admin.request("GET", path)
    for method, path in (("PATCH", agent), ("DELETE", thread), ("DELETE", agent)):
        admin.request(method, path)
    Host(admin).exchange()
    admin.request("GET", "/api/v1/embedding")
    admin.request("DELETE", "/api/v1/embedding/secret")
    admin.request("PUT", "/api/v1/quotas", {"domain": 0})
    admin.chat("hello", status=402)

    for operation, path, status, text in answered:
        check(operation.answers[JSON] if status == operation.status else refusal_of(path, status), text)
    assert visited >= {operation.summary for _, _, operation in operations(world.app)}
    assert events == set(answers.Event.__args__) - {answers.ErrorEvent}


def keys(value):
    if isinstance(value, dict):
        return {name: keys(each) for name, each in value.items()}
    return [keys(each) for each in value] if isinstance(value, list) else None
