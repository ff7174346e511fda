"""PostgreSQL restarting under a server, and two servers on one database."""

import pytest

from models.outages import UNAVAILABLE, UNCERTAIN
from tests.blueprints.pages.managing import Manager
from tests.faults.servers import Caller, until
from tests.faults.traps import trap
from tests.records.documents import app, column, schema, typed
from tests.support.model import HangUp, call, say

pytestmark = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


def creating(person, subject):
    return person.request("POST", "/ai/v1/tools/create_ticket/invoke", {"arguments": {"subject": subject}})


def is_told_to_retry(response):
    return (response.status_code, response.headers.get("Retry-After"), UNAVAILABLE in response.text) == (503, "5", True)


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_a_restart_is_a_503_meanwhile_and_then_nothing(shop, serve, model, postgres, pool, mode):
    admin, silence = Caller(shop.admin, serve()), HangUp()
    model.will(call("delete_ticket", {"filters": {"subject": "Door code"}}), say("Half a sen", silence), say("Gone."))
    waiting = admin.chat("delete it")
    assert creating(admin, "Acknowledged").status_code == 200
    asking = pool.submit(admin.chat, "tell me a story")
    assert silence.waiting.wait(60)

    with trap(shop.world, "INSERT", "journal") as wait:
        writing = pool.submit(creating, admin, "Cut off")
        wait()
        with postgres.stopped(mode):
            assert is_told_to_retry(writing.result())
            assert UNAVAILABLE in asking.result()["response"]
            assert is_told_to_retry(admin.request("GET", "/ai/v1/tools"))
            assert is_told_to_retry(admin.visit("/records/ticket"))
            assert is_told_to_retry(admin.load("a.csv", "n\n1\n"))
            assert admin.confirm(waiting, status=503)["error"] == "service_unavailable"

    assert admin.confirm(waiting)["status"] == "completed"
    assert column(admin, "ticket", "subject") == ["Printer jam", "Lost badge", "Acknowledged"]
    assert "Unexpected error" not in admin.server.log


def test_a_connection_lost_in_a_commit_is_not_to_be_retried_blindly(shop, serve, pool):
    admin = Caller(shop.admin, serve())
    with trap(shop.world, "INSERT", "journal", at_commit=True) as wait:
        writing = pool.submit(creating, admin, "Perhaps")
        wait()
        with shop.world.database.connect() as connection:
            connection.exec_driver_sql("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
        lost = writing.result()
    assert (lost.status_code, lost.json()["message"], lost.headers.get("Retry-After")) == (503, UNCERTAIN, None)
    assert creating(admin, "Next").status_code == 200


def test_two_servers_share_everything(shop, serve, model, pool, tmp_path):
    # As on two machines, they have only the database and the key in common.
    key = (shop.world.settings.home / "secret_key").read_text()
    first, second = (serve(STEWARD_HOME=str(tmp_path / name), STEWARD_SECRET_KEY=key) for name in "ab")
    ada = shop.world.user("ada@example.com", "domain_admin", password="correct horse")
    here, there = Caller(ada, first), Caller(ada, second)

    given = {"email": "ada@example.com", "password": "correct horse"}
    here.token = there.token = first.client.post("/api/v1/auth/login", json=given).json()["auth"]["access_token"]
    assert tool_names_at(there) == tool_names_at(here)

    model.will(call("update_order", {"filters": {"number": 1}, "total": {"add": 1}}), say("Raised."))
    waiting = here.chat("raise it")
    assert [each.confirm(waiting)["status"] for each in (there, here)] == ["completed", "already_resolved"]
    assert column(here, "order", "total")[0] == 11

    model.will(call("export_to_csv", {"query": {"entity": "customer"}}), say("Made."))
    [file] = here.chat("export them")["files"]
    assert "Zürich Tools" in there.request("GET", f"/ai/v1/files/{file['id']}").text

    path, form = here.previewed("parts.csv", "code\nA\nB\n")
    there.visit(path, "POST", data=form)
    until(lambda: "search_parts" in tool_names_at(here))
    assert column(here, "parts", "code") == ["A", "B"]

    assert there.request("PUT", "/api/v1/app", app(schema("Bin", "size"))).status_code == 200
    assert here.invoke("create_bin", size="7")["success"]
    assert here.request("PUT", "/api/v1/app", app(schema("Bin", typed("size", "integer")))).status_code == 200
    assert column(there, "bin", "size") == [7]

    silence = HangUp()
    model.will(say("Once upon", silence))
    asking = pool.submit(here.chat, "tell me a story", session_id="story")
    assert silence.waiting.wait(60)
    assert "still answering" in there.chat("another", 409, session_id="story")["message"]
    assert there.post("/ai/v1/sessions/story/stop")["stopped"]
    assert silence.seen.wait(60)
    assert "Once upon" in asking.result()["response"]

    member, manager = Caller(shop.member, second), Manager(ada)
    assert member.invoke("search_ticket")["total"] == 2
    assert here.visit(f"{manager.path('member@example.com')}/state", "POST").status_code == 303
    assert member.request("GET", "/ai/v1/tools").status_code == 401
    assert member.visit("/records/ticket").headers["Location"].startswith("/login")

    assert there.request("POST", "/api/v1/auth/logout").status_code == 200
    assert here.request("GET", "/ai/v1/tools").status_code == 401


def tool_names_at(caller):
    return [tool["name"] for tool in caller.request("GET", "/ai/v1/tools").json()["tools"]]
