import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from models.conversations import StoredMessage
from models.exports import ExportPart
from tests.blueprints.pages.visiting import Chat
from tests.records.documents import app, column, policy
from tests.support.model import call, say
from tests.support.world import Person, World

pytestmark = pytest.mark.both_databases


def get(person, path, status=200):
    response = person.request("GET", f"/ai/v1/{path}")
    assert response.status_code == status, response.text
    return response.json


def stored(world, kind):
    with world.database.read() as session:
        return session.scalar(select(func.count()).select_from(kind))


def close_ticket(shop):
    return call("update_ticket", {"uuid": shop.tickets[0]["uuid"], "status": "closed"})


def test_a_session_is_created_read_listed_cleared_and_deleted(shop, model):
    created = shop.admin.post("/ai/v1/sessions", {"metadata": {"page": 3}})
    assert (created["messages"], created["message_count"], created["metadata"]) == ([], 0, {"page": 3})
    session_id, who = created["session_id"], shop.admin.principal
    model.will(call("search_customer", {"filters": {"region": "North"}}), say("Two."))
    shop.world.clock.advance(seconds=2)
    shop.admin.chat("northern customers", session_id=session_id)

    read = get(shop.admin, f"sessions/{session_id}")
    at = "2026-07-15T12:00:02Z"
    searched = {"name": "search_customer", "arguments": {"filters": {"region": "North"}}}
    assert read.pop("messages") == [
        {"role": "user", "content": "northern customers", "timestamp": at},
        {"role": "assistant", "content": "Two.", "timestamp": at, "tool_calls": [searched]},
    ]
    assert read == {
        "session_id": session_id,
        "title": "northern customers",
        "domain": "default",
        "domain_name": "default",
        "project": who.project.uuid,
        "project_name": "default-project",
        "tenant_uuid": who.tenant.uuid,
        "tenant_name": "default-tenant",
        "message_count": 2,
        "metadata": {"page": 3},
        "created_at": "2026-07-15T12:00:00Z",
        "updated_at": at,
        "expires_at": "2026-07-16T12:00:02Z",
    }
    assert get(shop.admin, "sessions") == {"sessions": [read], "count": 1, "total": 1}

    shop.admin.post(f"/ai/v1/sessions/{session_id}/clear")
    assert get(shop.admin, f"sessions/{session_id}")["messages"] == []
    model.will(say("Hello."))
    shop.admin.chat("hi", session_id=session_id)
    assert [each["role"] for each in model.requests[-1]["messages"]] == ["system", "user"]

    assert shop.admin.request("DELETE", f"/ai/v1/sessions/{session_id}").json["success"]
    assert get(shop.admin, f"sessions/{session_id}", 404)["error"] == "not_found"
    assert stored(shop.world, StoredMessage) == 0


def test_the_list_is_paged_with_the_latest_first(shop):
    for name in ("a", "b/c", "d"):
        shop.world.clock.advance(seconds=1)
        shop.admin.chat("hello", session_id=name)
    page = get(shop.admin, "sessions?limit=1&offset=1")
    assert ([each["session_id"] for each in page["sessions"]], page["total"]) == (["b/c"], 3)
    assert get(shop.admin, "sessions/b/c")["message_count"] == 2
    assert "limit" in get(shop.admin, "sessions?limit=0", 422)["message"]


def test_no_one_else_finds_a_session_not_even_its_user_in_another_tenant(shop):
    shop.admin.chat("hello", session_id="mine")
    for person in (shop.member, shop.outsider, Person(shop.world, shop.admin.user_id, shop.outsider.tenant_id)):
        assert get(person, "sessions")["sessions"] == []
        for method, path in (
            ("GET", "sessions/mine"),
            ("DELETE", "sessions/mine"),
            ("POST", "sessions/mine/clear"),
            ("GET", "loop/session/mine"),
            ("POST", "loop/session/mine/close"),
        ):
            assert person.request(method, f"/ai/v1/{path}").status_code == 404
    assert get(shop.admin, "loop/session/mine")["status"] == "active"


def test_the_loop_shows_its_waiting_gate_and_closing_drops_it_with_the_context(shop, model):
    model.will(close_ticket(shop))
    reply = shop.member.chat("close the printer ticket", session_id="s")
    assert get(shop.member, "loop/session/s") == {
        "session_id": "s",
        "status": "waiting_confirmation",
        "turn_count": 1,
        "metrics": {"tool_calls": 0, "changes": 0} | {k: reply["usage"][k] for k in ("input_tokens", "output_tokens")},
        "pending_confirmation": reply["confirmation"],
    }
    assert get(shop.member, "sessions/s")["messages"][1]["content"] == reply["confirmation"]["prompt"]
    for _ in range(2):
        assert shop.member.post("/ai/v1/loop/session/s/close")["status"] == "closed"
    loop = get(shop.member, "loop/session/s")
    assert (loop["status"], loop["pending_confirmation"]) == ("closed", None)
    assert shop.member.confirm(reply)["status"] == "expired"

    model.will(say("Hello."))
    shop.member.chat("hi", session_id="s")
    assert [each["role"] for each in model.requests[-1]["messages"]] == ["system", "user"]
    assert (get(shop.member, "loop/session/s")["status"], get(shop.member, "sessions/s")["message_count"]) == (
        "active",
        4,
    )
    assert column(shop.member, "ticket", "status") == ["open", "open"]


@pytest.mark.parametrize(("method", "path"), [("DELETE", "sessions/s"), ("POST", "loop/session/s/close")])
def test_a_running_turn_writes_nothing_once_its_session_is_closed_or_deleted(shop, model, method, path):
    go_on, creating = threading.Event(), call("create_ticket", {"subject": "Late"})
    model.will(replace(creating, steps=[{"content": "Wait. "}, go_on, *creating.steps]))
    events = shop.member.stream("add a ticket", session_id="s")
    next(event for event in events if event["type"] == "content")
    with ThreadPoolExecutor(1) as elsewhere:
        assert elsewhere.submit(get, shop.member, "loop/session/s").result()["status"] == "running"
        elsewhere.submit(shop.member.post, "/ai/v1/sessions/s/clear", status=409).result()
        assert elsewhere.submit(shop.member.request, method, f"/ai/v1/{path}").result().status_code == 200
    go_on.set()
    assert list(events)[-1]["type"] in ("done", "error")
    assert "Late" not in column(shop.member, "ticket", "subject")


def test_history_and_gate_are_withheld_once_access_has_narrowed(shop, model):
    model.will(say("The printer is jammed."), close_ticket(shop))
    for text in ("what is wrong", "close it"):
        shop.member.chat(text, session_id="s")
    shop.world.apply(app(policy("member")))
    seen = str([get(shop.member, "sessions/s"), get(shop.member, "loop/session/s")])
    assert ("rinter" in seen, shop.tickets[0]["uuid"] in seen, "what is wrong" in seen) == (False, False, True)


def test_a_session_goes_with_its_files_a_day_after_its_last_message(shop):
    def later(**span):
        shop.world.clock.advance(**span)
        return Person(shop.world, shop.admin.user_id, shop.admin.tenant_id)

    Chat(shop.admin, "in the browser").send("hello")
    [file] = shop.admin.chat("export all orders to csv", session_id="s")["files"]
    later(hours=23).chat("hello", session_id="s")
    assert get(later(hours=23, minutes=59), "sessions/s")["message_count"] == 4
    admin = later(minutes=1)
    assert admin.request("GET", file["url"]).status_code == 404
    assert [each["session_id"] for each in get(admin, "sessions")["sessions"]] == ["in the browser"]
    assert (stored(shop.world, StoredMessage), stored(shop.world, ExportPart)) == (2, 0)
    admin.chat("hello", session_id="s")
    assert get(admin, "loop/session/s")["turn_count"] == 1


def test_a_setting_keeps_sessions_for_good(shop):
    shop.admin.chat("hello", session_id="s")
    shop.world.clock.advance(days=400)
    with closing(World(replace(shop.world.settings, session_hours=0), shop.world.clock)) as world:
        assert get(Person(world, shop.admin.user_id, shop.admin.tenant_id), "sessions/s")["expires_at"] is None
