"""What `steward ask` prints and saves for totals, charts and files."""

import json

import pytest

from tests.support.commands import run
from tests.support.model import KEY, call, say

BY_CUSTOMER = {"entity": "order", "group_by": ["customer"], "metrics": {"revenue": "sum(total)"}}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    return folder


def ask(shop, model, *options):
    settings = {"MISTRAL_API_KEY": KEY, "STEWARD_MISTRAL_URL": model.url}
    return run(shop.world.settings.home, "ask", "Please.", *options, **settings).stdout


def test_totals_and_a_chart_are_printed_and_a_file_overwrites_nothing(shop, model, folder):
    (folder / "Revenue.csv").write_text("mine")
    export = call("export_to_csv", {"title": "Revenue"})
    model.will(call("db_aggregate", BY_CUSTOMER), call("render_chart", {}), export, say("There."))
    printed = " ".join(ask(shop, model).split())
    assert "by customer, over all orders (3 rows)" in printed
    assert "Nordlys 260.50 Solana 99.99 (empty) 0.00" in printed
    assert "Bar chart: Revenue by customer. Revenue: Nordlys, 260.50;" in printed
    assert f"Saved {folder / 'Revenue (2).csv'}" in printed
    assert "Nordlys,260.50" in (folder / "Revenue (2).csv").read_text("utf-8")
    assert (folder / "Revenue.csv").read_text() == "mine"


def test_json_saves_nothing(shop, model, folder):
    model.will(call("export_to_csv", {"query": BY_CUSTOMER}), say("There."))
    assert json.loads(ask(shop, model, "--json"))["files"][0]["file_data"]
    assert list(folder.iterdir()) == []
