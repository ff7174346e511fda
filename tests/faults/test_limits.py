"""Each limit at its true size, on a server that may use only so much memory and processor time."""

import resource
import socket
from itertools import chain, repeat
from urllib.parse import urlencode

from blueprints.pages.drafts import control_name
from tests.blueprints.pages.record_forms import Form
from tests.blueprints.pages.visiting import signed_in
from tests.faults.servers import Caller
from tests.records.documents import app, refusal, schema
from tests.records.test_limits import days, nested
from tests.support.model import call, say

CAPS = {resource.RLIMIT_DATA: 400 * 2**20, resource.RLIMIT_CPU: 100}
MILLION = 1_000_000


def refused(response, status):
    assert response.status_code == status, response.text
    return response.json()["message"]


def answer_to_announcing(caller, path, kind, size, sent=""):
    """Announces a body of that size, and hangs up after `sent`."""
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {caller.token}\r\nConnection: close\r\n"
    with socket.create_connection(("127.0.0.1", caller.server.client.base_url.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Type: {kind}\r\nContent-Length: {size}\r\n\r\n{sent}".encode())
        connection.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(4096), b"")).decode()


def test_a_request_past_a_limit_is_refused_by_name(shop, serve):
    admin, form = Caller(shop.admin, serve(CAPS)), "multipart/form-data; boundary=b"
    workers = admin.server.workers

    assert "limit of 1 MB" in answer_to_announcing(admin, "/ai/v1/chat", "application/json", 2**40)
    assert "limit of 500 MB" in answer_to_announcing(admin, "/api/v1/import", form, 2**40)
    # These come in chunks, with no length announced.
    padded = chain([b'{"message": "hello"}'], repeat(b" " * 2**16, 16))
    assert "limit of 1 MB" in refused(admin.request("POST", "/ai/v1/chat", content=padded), 413)
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    endless = chain([start], repeat(b"x" * 2**19, 1001))
    sent = admin.request("POST", "/api/v1/import", content=endless, headers={"Content-Type": form})
    assert "limit of 500 MB" in refused(sent, 413)
    assert list(admin.server.temporary.iterdir()) == []

    names = [f"f{n}" for n in range(50_000)]
    assert "500 fields" in refused(admin.request("PUT", "/api/v1/app", app(schema("Wide", *names))), 422)
    assert "500" in refused(admin.load("wide.csv", ",".join(names) + "\n" + ",".join(names)), 422)

    one = {"number": 1}
    assert "20 deep" in refusal(admin, "search_order", filters=nested(["not"] * 100, one, 0))
    bottomless = b'{"arguments": {"filters": ' + b"[" * 400_000 + b"]" * 400_000 + b"}}"
    assert "nested" in refused(admin.request("POST", "/ai/v1/tools/search_order/invoke", content=bottomless), 422)
    assert "500 conditions" in refusal(admin, "search_order", filters=[one] * 60_000)
    assert "10,000 values" in refusal(admin, "search_order", filters={"number": {"in": [1] * 300_000}})
    assert admin.server.workers == workers


def test_a_form_that_is_cut_off_is_not_saved_as_far_as_it_came(shop, serve):
    admin, path = Caller(shop.admin, serve()), "/records/ticket/new"
    form = Form(signed_in(shop.admin), path).sent
    form.pop(control_name("subject"))
    sent = urlencode([*form.items(multi=True), (control_name("subject"), "The first half")])
    kind = "application/x-www-form-urlencoded"
    assert answer_to_announcing(admin, path, kind, len(sent) + 9, sent).startswith("HTTP/1.1 400")
    assert admin.invoke("search_ticket")["total"] == 3
    assert answer_to_announcing(admin, path, kind, len(sent), sent).startswith("HTTP/1.1 303")


def test_a_million_rows_are_loaded_and_exported_and_no_more(shop, serve, model, pool):
    admin = Caller(shop.admin, serve(CAPS))
    workers = admin.server.workers
    # Each row is compared with each day, which would take minutes. Its ten seconds pass beside the rest.
    assert admin.load("beats.csv", "at\n" + "2020-01-01 09:30\n" * 50_000).status_code == 200
    slow = pool.submit(refusal, admin, "search_beats", filters=[{"at": {"not_in": days(9000)}}] * 4)
    assert admin.load("counts.csv", "n\n" + "7\n" * MILLION).status_code == 200

    def outcome(tool, **arguments):
        model.will(call(tool, arguments), say("Done."))
        return admin.chat("do it")["files"] or model.results()[-1]["error"]

    query = {"entity": "counts", "select": ["n"]}
    [file] = outcome("export_to_csv", query=query)
    assert admin.request("GET", f"/ai/v1/files/{file['id']}").text.count("\n") == MILLION + 1
    assert "5,000" in outcome("generate_report", query=query)
    assert admin.invoke("create_counts", n=7)["success"]
    for tool in ("export_to_csv", "export_to_excel"):
        assert "1,000,000" in outcome(tool, query=query)
    assert "10,000 records" in outcome("delete_counts", filters={"n": 7})
    assert "10,000 records" in outcome("update_counts", filters={"n": 7}, n=8)
    assert "limit of 10 seconds" in slow.result()
    assert admin.server.workers == workers
