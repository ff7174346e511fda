"""The real server's log, and how it stops."""

import logging
import re
import socket
import sys
import threading
import time
from urllib.parse import urlsplit

import httpx2
import pytest
import sqlalchemy as sa

from models.base import utc_now
from models.tenancy import SignIn, User
from steward.logs import Formatter
from tests.support.commands import running
from tests.support.model import KEY, call, refuse, say

# The server's own, with a route that fails the way a bug would, and with its log sent to a file.
SERVER = """
import os, sys, steward.cli, agent.calls
os.dup2(os.open(os.environ["LOG"], os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
agent.calls.read = lambda *arguments: {}[repr(arguments)]
steward.cli.main()
"""


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_refusing(address):
    with socket.socket() as probe:
        return bool(probe.connect_ex(("127.0.0.1", urlsplit(address).port)))


def test_a_server_cleans_up_logs_no_contents_and_finishes_its_turns_when_stopped(shop, model, tmp_path):
    world, log, thought = shop.world, tmp_path / "log", threading.Event()
    lapsed = sa.select(SignIn.id).filter_by(user_id=shop.sales.user_id)
    with world.database.write() as session:
        session.execute(sa.update(SignIn).values(expires_at=utc_now().replace(year=2001, day=1)))
    world.clock.now = utc_now()
    ana = world.user("ana@example.com", "domain_admin")

    def is_cleaned_up():
        with world.database.read() as session:
            return not session.scalar(lapsed)

    settings = {"MISTRAL_API_KEY": KEY, "STEWARD_MISTRAL_URL": model.url, "STEWARD_PROXIES": "1", "LOG": str(log)}
    server = running(world.settings.home, "serve", "--workers", "1", command=[sys.executable, "-c", SERVER], **settings)
    headers = {"Authorization": f"Bearer {ana.token}", "X-Forwarded-For": "MARKED", "User-Agent": "MARKED"}
    with server as (address, process), httpx2.Client(base_url=address, headers=headers, timeout=60) as client:
        until(is_cleaned_up)
        client.post("/api/v1/auth/login", json={"email": "MARKED@example.com", "password": "MARKED password"})
        for path in ("/invitation?token=MARKED", "/records/customer?q=MARKED", "/MARKED", "/ai/v1/sessions/MARKED"):
            client.get(path)
        client.request("MARKED", "/login")
        client.post("/ai/v1/tools/create_customer/invoke", json={"arguments": {"name": "MARKED"}})
        with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as malformed:
            malformed.sendall(b"GET /login?token=MARKED\r\n\r\n")
            assert b"400" in malformed.recv(100)
        model.will(refuse(400, "MARKED"), call("search_customer", {"filters": {"name": "MARKED"}}))
        refused, failed = (client.post("/ai/v1/chat", json={"message": "MARKED"}) for _ in range(2))

        model.will(say("Let me think. ", thought, "MARKED is the answer."))
        with client.stream("POST", "/ai/v1/chat", json={"message": "MARKED", "stream": True}) as reply:
            lines = reply.iter_lines()
            next(line for line in lines if "Let me think" in line)
            process.terminate()
            until(lambda: is_refusing(address))
            # Past the turn's next look at whether it must end.
            time.sleep(0.7)
            thought.set()
            rest = "".join(lines)
        assert ("is the answer" in rest, "stopping" in rest, process.wait()) == (True, False, 0)

    text = log.read_text()
    assert [secret for secret in ("MARKED", "ana@", KEY, ana.token) if secret in text] == []
    assert len(re.findall(r"INFO steward.request: .* \d+ms from=.* \[\w{8}\]", text)) == 10
    assert "Invalid request" in text
    assert "GET /ai/v1/sessions/<path:session_id> 404" in text
    assert f"user={ana.principal.user_uuid}" in text
    assert f"failed: refused (HTTP 400). [{refused.headers['X-Request-Id']}]" in text
    assert f"Unexpected error [{failed.json()['correlation_id']}]\n  KeyError\n" in text


@pytest.mark.both_databases
def test_a_databases_error_is_logged_by_its_code_without_the_values_that_it_quotes(shop):
    with pytest.raises(sa.exc.IntegrityError) as raised, shop.world.database.write() as session:
        session.execute(sa.update(User).values(email="MARKED"))
    caught = (raised.type, raised.value, raised.tb)
    text = Formatter().format(logging.LogRecord("steward", logging.ERROR, "", 0, "%s", (raised.value,), caught))
    assert "MARKED" not in text
    assert re.search("SQLITE_CONSTRAINT_UNIQUE|23505, uq_users_email_domain_id", text)
