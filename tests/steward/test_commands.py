import json
import os
import pty
import signal
import socket
import subprocess
import sys
import threading
from decimal import Decimal

import httpx2
import pytest

from models.base import utc_now
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.support.commands import COMMAND, environment_for, run, running
from tests.support.model import KEY, say
from tests.support.postgres import free_port
from tests.support.shop import DOCUMENT


@pytest.fixture
def home(world):
    return world.settings.home


def bearer(address, email, password):
    body = httpx2.post(f"{address}/api/v1/auth/login", json={"email": email, "password": password}).json()
    return {"Authorization": f"Bearer {body['auth']['access_token']}"}


def test_apply_says_what_was_added_and_the_access_gained_and_lost(home, tmp_path):
    path = tmp_path / "app.json"
    path.write_text(json.dumps(DOCUMENT), encoding="utf-8-sig")
    lines = run(home, "apply", path).stdout.splitlines()
    assert lines[0] == "Added: customer, order, ticket"
    assert "sales gained on order: read, create, update (only rows where customer.region is" in lines[2]
    assert run(home, "apply", path).stdout == "Nothing changed.\n"
    path.write_text(json.dumps({"policies": [{"role": "member", "rules": [{"entity": "ticket"}]}]}))
    assert run(home, "apply", path).stdout.splitlines() == [
        "member gained on ticket: all rows, seeing staff_note, setting fine",
        "member lost on ticket: create, update, delete",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schemas": [\n,', "line 2"),
        ('{"schemas": [], "schemas": []}', '"schemas" twice'),
        ('{"policies": [{"role": "r", "rules": [{"entity": "e", "hiden_fields": []}]}]}', "hiden_fields: unknown key"),
    ],
)
def test_apply_refuses_a_bad_document_in_one_line(home, tmp_path, text, cause):
    (tmp_path / "app.json").write_text(text)
    [message] = run(home, "apply", tmp_path / "app.json", fails=True).stderr.splitlines()
    assert cause in message


def test_user_add_takes_a_password_and_attributes(shop, home):
    regions = ["--attribute", "region=North", "--attribute", "region=South"]
    run(home, "user", "add", "both@example.com", "--role", "sales", *regions, "--password-stdin", stdin="pass phrase\n")
    who = shop.world.services.sign_ins.authenticate("both@example.com", "pass phrase")
    assert who.attributes == {"region": ["North", "South"]}
    assert "already a user" in run(home, "user", "add", "both@example.com", "--role", "sales", fails=True).stderr


def test_user_add_makes_up_a_password_where_it_cannot_ask(world, home):
    done = run(home, "user", "add", "ana@example.com", "--role", "clerk", "--tenant", "north")
    assert world.services.sign_ins.authenticate("ana@example.com", done.stdout.split()[-1]).tenant.name == "north"
    assert "No policy gives clerk" in done.stderr


def test_ask_answers_as_the_administrator_or_as_a_named_user(shop, home):
    shop.admin.create("customer", {"name": "[bold]Plain\x1b[2J", "region": "South"})
    everything = run(home, "ask", "list customers").stdout
    assert "Solana" in everything
    assert "[bold]Plain[2J" in everything
    body = json.loads(run(home, "ask", "list customers", "--as", "sales@example.com", "--json").stdout)
    assert [customer["name"] for customer in body["tool_calls"][0]["result"]["items"]] == ["Nordlys", "Zürich Tools"]
    assert "no user" in run(home, "ask", "hi", "--as", "who@example.com", fails=True).stderr


def test_ask_makes_a_change_only_when_it_is_approved_at_a_terminal(shop, home):
    def total():
        return shop.admin.invoke("search_order", filters={"number": 1})["items"][0]["total"]

    question = "set the total of order 1 to 12.50"
    assert "Nothing was changed" in run(home, "ask", question, stdin="y\n").stdout
    assert total() == Decimal("10.00")
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    environment = environment_for(home)
    subprocess.run([*COMMAND, "ask", question], env=environment, stdin=theirs, stdout=theirs, check=True, timeout=60)
    os.close(ours)
    os.close(theirs)
    assert total() == Decimal("12.50")


def test_an_unusable_database_is_one_message(tmp_path):
    url = f"postgresql://u:hunter2@127.0.0.1:{free_port()}/x"
    [message] = run(tmp_path, "ask", "hi", fails=True, STEWARD_DATABASE_URL=url).stderr.splitlines()
    assert "database is unavailable" in message
    assert "hunter2" not in message
    (tmp_path / "steward.db").write_text("not a database, whatever its name says")
    assert "not a database. Move it aside" in run(tmp_path, "ask", "hi", fails=True).stderr


def test_serve_offers_the_setup_link_only_while_there_are_no_users(tmp_path):
    with running(tmp_path, "serve", "--workers", "2") as (address, process):
        process.stdout.readline()
        link = process.stdout.readline().strip()
        assert httpx2.get(link).status_code == 200
        run(
            tmp_path,
            "user",
            "add",
            "ana@example.com",
            "--role",
            "domain_admin",
            "--password-stdin",
            stdin="pass phrase",
        )
        assert httpx2.get(link).status_code == 409
        question = {"message": "hello", "stream": True}
        reply = httpx2.post(
            f"{address}/ai/v1/chat", json=question, headers=bearer(address, "ana@example.com", "pass phrase")
        )
        assert reply.text.startswith('data: {"type":"turn_start"')


def test_serve_names_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in run(tmp_path, "serve", "--port", taken.getsockname()[1], fails=True).stderr


def test_the_demo_has_its_own_database_and_its_users_see_different_things(tmp_path):
    elsewhere = {
        "STEWARD_DATABASE_URL": "postgresql://127.0.0.1:1/x",
        "STEWARD_SECRET_KEY": "short",
        "TMPDIR": str(tmp_path),
    }
    with running(tmp_path / "home", "demo", **elsewhere) as (address, _):
        seen = []
        for user in SAMPLE_USERS:
            url, headers = f"{address}/ai/v1/tools/search_customer/invoke", bearer(address, user.email, PASSWORD)
            seen.append(
                httpx2.post(url, json={"arguments": {"limit": 1000}}, headers=headers).json()["result"]["items"]
            )
        assert httpx2.get(f"{address}/login", headers={"Host": "rebound.example"}).status_code == 400
    admin, sales, support, summit = seen
    assert len(admin) == len(support) == 140
    assert {customer["region"] for customer in sales} == {"North"}
    assert ("credit_limit" in admin[0], "credit_limit" in support[0]) == (True, False)
    assert summit
    assert not {customer["uuid"] for customer in summit} & {customer["uuid"] for customer in admin}
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_server_that_is_stopped_ends_its_turns_and_frees_their_sessions(world, home, model, how):
    world.clock.now = utc_now()
    ana, silence = world.user("ana@example.com", "domain_admin"), threading.Event()
    model.will(say("Let me", silence), say("Hello."))
    settings = {"MISTRAL_API_KEY": KEY, "STEWARD_MISTRAL_URL": model.url}
    # Ctrl+C does not wait.
    settings["STEWARD_STOP_SECONDS"] = "0.5" if how == signal.SIGTERM else "3600"
    with running(home, "serve", **settings) as (address, process):
        question = {"message": "slow one", "session_id": "a/b", "stream": True, "mode": None}
        headers = {"Authorization": f"Bearer {ana.token}"}
        with httpx2.stream("POST", f"{address}/ai/v1/chat", json=question, headers=headers, timeout=60) as reply:
            lines = reply.iter_lines()
            next(line for line in lines if "Let me" in line)
            process.send_signal(how)
            assert "The server is stopping" in "".join(lines)
        assert process.wait() == 0
    silence.set()
    assert ana.post("/ai/v1/sessions/a%2Fb/stop")["stopped"] is False
    assert ana.chat("hi", session_id="a/b")["response"] == "Hello."


def test_cheroot_serves_where_gunicorn_cannot(tmp_path):
    script = "import sys, steward.cli, steward.server; steward.server.ON_WINDOWS = True; steward.cli.main()"
    with running(tmp_path, "serve", command=[sys.executable, "-c", script]) as (address, _):
        assert httpx2.get(f"{address}/api/v1/health").headers["Server"].startswith("Cheroot")
