"""The manual's examples, taken from its pages and run as they are written."""

import json
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from openpyxl import Workbook

from records.query_json import read_any_query
from steward.cli import steward
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.records.documents import app, schema, typed
from tests.test_docs import PAGES, ROOT

ORDERS = [("order_id", "customer_id", "freight", "weight"), (1, 1, 700.5, 2), (2, 2, 12.25, 3)]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def command_lines(page):
    """The arguments of each `steward` command in the page's shell examples."""
    text = "".join(blocks(page, "sh")).replace("$(date +%F)", "2027-01-01").replace("/backups/", "")
    return [shlex.split(line, comments=True) for line in re.findall(r"^(?:\w+=\S+ )*steward (.*)", text, re.MULTILINE)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The reader's own, with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    Path("customers.csv").write_text("customer_id,name,country\n1,Alfa,Germany\n2,Beta,France\n")
    Path("orders.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in ORDERS))
    workbook = Workbook()
    for row in ORDERS:
        workbook.active.append(row)
    workbook.save("orders.xlsx")
    Path("questions.jsonl").write_text(blocks("docs/evaluation.md", "json")[0])
    Path("steward-2027-01-01.backup").touch()


def run(arguments, home="home"):
    done = CliRunner(env={"STEWARD_HOME": str(home)}).invoke(steward, arguments)
    assert done.exit_code == 0, (arguments, done.output, done.exception)
    return done.stdout


@pytest.mark.usefixtures("folder")
def test_every_command_line_is_one_that_the_command_takes():
    lines = [line for page in PAGES for line in command_lines(page)]
    assert {line[0] for line in lines} >= {"serve", "move", "eval"}
    for name, *arguments in lines:
        with steward.commands[name].make_context(name, arguments, click.Context(steward)):
            pass


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("page", "ending"),
    [
        ("README.md", "Found 1 order where freight is over 500"),
        ("docs/running.md", "1 customer"),
        ("docs/importing.md", "2 added"),
    ],
)
def test_the_first_commands_work(migrated_home, page, ending):
    shutil.copytree(migrated_home, "home")
    outputs = [run(line) for line in command_lines(page) if line != ["serve"]]
    assert ending in outputs[-1]


@pytest.mark.sqlite_only
@pytest.mark.usefixtures("folder")
def test_a_backup_comes_back(shop):
    backup, restore = (line for line in command_lines("docs/deployment.md") if line != ["move"])
    Path(backup[1]).unlink()
    run(backup, shop.world.settings.home)
    assert "11 records of 3 entities" in run(restore, "elsewhere")


@pytest.mark.usefixtures("folder")
def test_the_file_of_questions_is_scored():
    Path("databases").mkdir()
    rows = [(1042, "open", "2026-06-10"), *((n, "open" if n < 2 else "closed", "2026-01-10") for n in range(11))]
    with closing(sqlite3.connect("databases/shop.sqlite")) as shop, shop:
        shop.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, placed DATE)")
        shop.executemany("INSERT INTO orders VALUES (?, ?, ?)", rows)
    scores = json.loads(run([*command_lines("docs/evaluation.md")[-1], "--json"]))
    assert (scores["complete"], scores["failures"]) == (True, [])


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl and jq are not both installed")
@pytest.mark.usefixtures("folder")
def test_the_calls_with_curl_work(world):
    admin = world.user(SAMPLE_USERS[0].email, "domain_admin", password=PASSWORD)
    world.apply(app(schema("Invoice", {"name": "status", "values": ["unpaid", "paid"]}, typed("amount", "decimal"))))
    admin.create("invoice", {"status": "unpaid", "amount": 2500}, {"status": "paid", "amount": 2500})
    script = "echo\n".join(blocks("docs/api.md", "sh") + blocks("docs/importing.md", "sh")[-1:])
    with world.serving() as address:
        script = "export no_proxy='*'\n" + script.replace("localhost:8000", address)
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True, timeout=60)
    reply, report = (json.loads(line) for line in done.stdout.splitlines() if line)
    assert reply["tool_calls"][0]["result"]["total"] == 1
    assert report["entities"][0]["added"] == 2


def test_the_search_finds_what_it_says(shop):
    shop.admin.invoke("update_order", uuid=shop.orders[2]["uuid"], total=100)
    found = shop.admin.invoke("search_order", **json.loads(blocks("docs/filters.md", "json")[0]))
    assert [(each["number"], each["customer.name"]) for each in found["items"]] == [(2, "Nordlys")]


def test_the_total_is_worked_out(world):
    order = schema("Order", "status", typed("placed", "date"), references=[{"name": "Customer"}])
    amounts = typed("price", "decimal"), typed("quantity", "integer")
    world.apply(app(schema("Customer", "region"), order, schema("OrderLine", *amounts, references=[{"name": "Order"}])))
    admin = world.user("admin@example.com", "domain_admin")
    [north] = admin.create("customer", {"region": "North"})
    placed = {"customer_uuid": north["uuid"], "placed": "2025-03-04"}
    orders = admin.create("order", placed | {"status": "late"}, placed)
    admin.create("order_line", *({"order_uuid": each["uuid"], "price": 300, "quantity": 2} for each in orders))
    [row] = admin.view.run(read_any_query(json.loads(blocks("docs/analytics.md", "json")[0]))).items
    assert list(row.values()) == ["North", "2025-03", 1200, 1, 0.5]


def test_the_audit_logs_entry_has_the_keys_that_are_shown(shop):
    shop.sales.invoke("update_order", uuid=shop.orders[0]["uuid"], status="shipped")
    shown = json.loads(blocks("docs/audit.md", "json")[0])
    entry = shop.admin.request("GET", "/api/v1/audit").json["changes"][0]
    assert entry.keys() == shown.keys()
    assert entry["records"][0] | {"uuid": ""} == shown["records"][0] | {"uuid": ""}
