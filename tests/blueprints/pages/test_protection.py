import re
from pathlib import Path

import pytest

from models.outages import DatabaseUnavailableError
from tests.blueprints.pages.visiting import HTMX, signed_in, words

OPEN_TO_ALL = {"/login", "/logout", "/setup", "/invitation"}


def page_routes(app):
    routes = [
        (method, rule.rule.replace("<name>", "customer"))
        for rule in app.url_map.iter_rules()
        if app.view_functions[rule.endpoint].__module__.startswith("blueprints.pages")
        for method in rule.methods - {"HEAD", "OPTIONS"}
    ]
    assert {("GET", "/"), ("GET", "/records/customer"), ("POST", "/chat/decisions")} <= set(routes)
    return routes


def test_every_page_needs_a_sign_in(shop):
    for method, path in page_routes(shop.world.app):
        if path not in OPEN_TO_ALL:
            response = shop.world.client.open(path, method=method)
            where = response.headers.get("Location", "").partition("?")[0]
            assert (response.status_code, where) == ((302, "/login") if method == "GET" else (401, "")), path


def test_every_page_carries_the_policy_and_is_not_cached(shop):
    for method, path in page_routes(shop.world.app):
        for client in (shop.world.client, signed_in(shop.admin)):
            response = client.open(path, method=method)
            policy = response.headers["Content-Security-Policy"]
            assert response.status_code < 500, path
            assert policy.startswith("default-src 'none'"), path
            assert "unsafe" not in policy, path
            assert response.headers["Cache-Control"] == "no-store", path


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "http://other.example"}]
)
def test_a_post_from_another_site_is_refused(shop, headers):
    client = signed_in(shop.admin)
    for method, path in page_routes(shop.world.app):
        if method == "POST":
            response = client.post(path, headers=headers)
            assert (response.status_code, "came from another site" in response.text) == (403, True), path
    assert client.get("/").status_code == 200


def test_no_template_holds_what_the_policy_would_refuse(world):
    refused = re.compile(r"""<style|\sstyle=|<script(?![^>]*\ssrc=)|\son[a-z]+=|hx-on|["']data:|https?://""")
    templates = list(Path(world.app.root_path, "templates").rglob("*.html"))
    assert templates
    assert [path.name for path in templates if refused.search(path.read_text(encoding="utf-8"))] == []


def test_the_error_page_needs_neither_a_user_nor_the_database(shop, monkeypatch):
    assert "There is nothing at this address." in shop.world.client.get("/nowhere").text
    client = signed_in(shop.admin)

    def unreachable():
        raise DatabaseUnavailableError("no answer")

    monkeypatch.setattr(shop.world.database, "read", unreachable)
    response = client.get("/")
    assert response.status_code == 503
    assert "Steward is unavailable The database is busy or out of reach." in words(response.text)


def test_htmx_gets_an_error_as_a_fragment_that_leads_back_to_its_page(world):
    headers = HTMX | {"HX-Current-URL": "http://localhost/records/order?page=2"}
    response = world.client.get("/chat", headers=headers)
    assert response.status_code == 401
    assert words(response.text) == "Your sign-in has ended. Sign in again"
    assert 'href="/login?next=%2Frecords%2Forder%3Fpage%3D2"' in response.text
