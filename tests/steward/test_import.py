"""The command, run as a person runs it."""

import os
import sqlite3
from contextlib import closing

import pytest

from tests.support.commands import COMMAND, outcome


@pytest.fixture
def steward(tmp_path):
    def run(*arguments, command=None, **environment):
        environment = os.environ | {"STEWARD_HOME": str(tmp_path / "home")} | environment
        return outcome(["import", *arguments], environment, command=command, cwd=tmp_path)

    (tmp_path / "Customers.csv").write_text("CustomerID,Name\nA,Anna\nB,Bo\n")
    (tmp_path / "Orders.csv").write_text("OrderID,CustomerID,Total,At\n1,A,9.5,2026-03-01 09:30\n2,B,3,\n")
    return run


def test_a_first_import_and_a_refresh_say_what_they_did(steward, tmp_path):
    first = steward("Orders.csv", "Customers.csv", "--timezone", "Europe/Paris", "--tenant", "north shop")
    assert (first.returncode, first.stderr) == (0, "")
    assert first.stdout.splitlines() == [
        "orders (created from Orders.csv): 2 added",
        "  Fields: order_id (integer, unique), customer_id (string), total (decimal), at (datetime)",
        "  Reference: orders.customer_id -> customers.customer_id",
        '  Note: Times with no zone in "At" were read in Europe/Paris.',
        "customers (created from Customers.csv): 2 added",
        "  Fields: customer_id (string, unique), name (string)",
        "",
        "Try: steward ask \"how many customers\" --tenant 'north shop'",
    ]
    (tmp_path / "next.csv").write_text("OrderID,Total\n2,4\n3,1\n")
    refresh = steward("next.csv", "--entity", "orders", "--tenant", "north shop", "--replace", "--key", "OrderID")
    assert refresh.stdout.startswith("orders (from next.csv): 1 added, 1 changed, 1 removed\n")


def test_a_preview_shows_values_and_leaves_nothing_behind(steward, tmp_path):
    shown = steward("Orders.csv", "--preview", "--domain", "typo")
    assert "  total (decimal): 9.50 | 3.00; total 12.50\n" in shown.stdout
    with closing(sqlite3.connect(tmp_path / "home" / "steward.db")) as stored:
        assert stored.execute("SELECT name FROM domains").fetchall() == []
    steward("Orders.csv")
    again = steward("Orders.csv", "--preview")
    assert (again.returncode, "Use --append" in again.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Orders.csv", "book.xlsx"], "book.xlsx cannot be read as a workbook"),
        (["Orders.csv", "./Orders.csv"], "Orders.csv is given twice."),
    ],
)
def test_a_refusal_is_one_line(steward, tmp_path, arguments, message):
    (tmp_path / "book.xlsx").write_bytes(b"PK\x03\x04")
    result = steward(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_a_terminal_shows_progress_and_obeys_nothing_in_the_file(steward, tmp_path):
    (tmp_path / "[red]odd.csv").write_text("名前,size\nA,1\nB,2\nC,\x1b[2J\n", "utf-8")
    result = steward("[red]odd.csv", command=COMMAND, TTY_COMPATIBLE="1", TERM="xterm", PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    assert "Saving" in result.stderr
    assert "[2J" in result.stdout
    assert "\x1b" not in result.stdout
