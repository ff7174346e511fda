"""`steward eval`, with the planner and with a scripted model."""

import json
import signal
import sqlite3
import tempfile
from contextlib import closing

import pytest
from click.testing import CliRunner

from steward.cli import steward
from tests.support.model import KEY, call, refuse, say

PETS = """
CREATE TABLE pet (id INTEGER PRIMARY KEY, name TEXT, born DATE);
INSERT INTO pet VALUES (1, 'Rex', '2020-02-03'), (2, 'Tom', '2021-05-06');
"""
CLUB = """
CREATE TABLE fee (uuid TEXT, member_uuid TEXT, amount REAL, created_at DATETIME);
CREATE TABLE member (uuid TEXT, name TEXT, created_at DATETIME);
INSERT INTO member VALUES ('m1', 'Ann', '2019-01-01T09:00:00Z'), ('m2', 'Bo', '2020-01-01T09:00:00Z');
INSERT INTO fee VALUES ('f1', 'm2', 12.5, '2020-03-01T09:00:00Z');
"""
CLUB_APP = {
    "schemas": [
        {"name": "Member", "aliases": ["zorb"], "attributes": [{"name": "name"}]},
        {"name": "Fee", "attributes": [{"name": "amount", "type": "decimal"}], "references": [{"name": "Member"}]},
    ]
}
COUNT = {"question": "how many pets", "db": "pets", "answer": [[2]], "shape": "single"}


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Runs the command, and checks that it leaves nothing behind, in the operator's home or in its own."""
    for folder in ("databases", "scratch"):
        (tmp_path / folder).mkdir()
    for name, script in {"pets": PETS, "club": CLUB}.items():
        with closing(sqlite3.connect(tmp_path / "databases" / f"{name}.sqlite")) as connection:
            connection.executescript(script)
    (tmp_path / "databases" / "club.json").write_text(json.dumps(CLUB_APP))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    own = {"STEWARD_HOME": str(tmp_path / "home"), "STEWARD_DATABASE_URL": "opening this would be refused"}

    def score(lines, *options, model=None):
        (path := tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, lines or ())))
        llm = {"STEWARD_LLM_URL": f"{model.url}/v1", "STEWARD_LLM_KEY": KEY, "STEWARD_LLM_MODEL": "m"} if model else {}
        done = CliRunner().invoke(steward, ["eval", *[str(path)] * (lines is not None), *options], env=own | llm)
        assert not (tmp_path / "home").exists()
        assert list((tmp_path / "scratch").iterdir()) == []
        return done

    handler = signal.getsignal(signal.SIGTERM)
    yield score
    signal.signal(signal.SIGTERM, handler)


def test_the_planner_is_scored_by_shape_and_its_failures_are_listed(score):
    lines = [
        COUNT | {"hint": "Words that the planner could not read."},
        {"question": "zorbs created last year", "db": "club", "today": "2020-06-01", "answer": [["m1"]]},
        COUNT | {"question": "pets born last year", "today": "2022-01-01", "answer": [["Tom"]]},
        COUNT | {"before": ["pets born in 2020"], "question": "how many is that", "answer": [[1]]},
        COUNT | {"question": "list pets", "answer": [["Rex"]]},
        {"question": "fees for Bo", "db": "club", "answer": [["f1"]], "shape": "join"},
        {"question": "frobnicated fees", "db": "club", "answer": [["f1"]], "shape": "join"},
    ]
    done = score(lines)
    printed = " ".join(done.stdout.split())
    assert "Wrong (pets, single): list pets Read as: pets Expected: Rex Got: 2 rows: Rex; Tom (name)" in printed
    assert 'Asked back (club, join): frobnicated fees Said: I don\'t know the word "frobnicated"' in printed
    assert "single 4 3 75.0% 1 25.0% 0 0.0% join 2 1 50.0% 0 0.0% 1 50.0% all 7 5 71.4% 1 14.3% 1 14.3%" in printed
    assert "at the median" in printed
    assert "Tokens" not in printed
    assert "7 of 7: 5 right, 1 wrong" in done.stderr

    chosen = json.loads(score(lines, "--db=pets", "--shape=single", "--limit=2", "--json", "--no-failures").stdout)
    assert chosen["overall"] == {"questions": 2, "right": 2, "wrong": 0, "asked_back": 0, "failed": 0}
    assert "failures" not in chosen


def test_a_model_gets_the_hint_and_its_writes_reach_no_later_question(score, model):
    counting = (call("search_pet", {"limit": 0}), say("Two."))
    model.will(call("create_pet", {"id": 3, "name": "Kit"}), say("Added."), call("delete_pet", {"filters": {"id": 1}}))
    model.will(call("load_tools", {"names": ["pet"]}), say("Which?"), refuse(400), *counting)
    found = json.loads(score([*[COUNT] * 4, COUNT | {"hint": "All of them."}], "--json", model=model).stdout)
    assert [each["verdict"] for each in found["failures"]] == ["wrong", "asked_back", "asked_back", "failed"]
    assert (found["provider"], found["model"], found["complete"], found["overall"]["right"]) == ("openai", "m", True, 1)
    assert found["tokens"] == {"input": 700, "output": 70}
    assert model.requests[-1]["messages"][1]["content"] == "how many pets\n\nAll of them."


def test_a_provider_that_goes_down_is_an_error_and_not_a_score(score, model):
    model.will(call("search_pet", {"limit": 0}), say("Two."), *[refuse(401)] * 4)
    done = score([COUNT] * 9, model=model)
    assert str(done.exception).startswith("The openai provider is not answering. The model's server refused the key.")
    assert "stopped after 1 of 9 questions" in done.stdout
    assert "Failed" not in done.stdout
    done = score([COUNT], model=model)
    assert (done.exit_code, done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([COUNT, COUNT | {"db": "zoo"}], [], "zoo.sqlite. If they are elsewhere, give --databases."),
        ([COUNT, COUNT | {"db": "text"}], [], "text.sqlite cannot be read"),
        ([COUNT, {}], [], "Line 2 of q.jsonl"),
        ([], [], "q.jsonl has no questions."),
        ([COUNT], ["--shape", "join"], 'has the shape "join". They have: single.'),
        ([COUNT], ["--provider", "mistral"], "Set up here: openai, builtin."),
        ([COUNT], ["--demo"], "Give either"),
        (None, [], "Give either"),
    ],
)
def test_bad_input_is_refused_before_any_question(score, model, tmp_path, lines, options, cause):
    (tmp_path / "databases" / "text.sqlite").write_text("not a database, whatever its name")
    done = score(lines, *options, model=model)
    assert cause in f"{done.exception} {done.stderr}"
    assert (bool(done.exit_code), done.stdout, model.requests) == (True, "", [])


def test_the_demo_s_questions_are_asked_of_the_records_that_they_were_written_for(score):
    found = json.loads(score(None, "--demo", "--limit", "3", "--json").stdout)
    assert found["overall"]["right"] == found["overall"]["questions"] == 3
