"""benchmarks/rules.py passes on a document with every kind of clause, and fails where one is not enforced."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from benchmarks import rules
from records import policy as enforcement
from tests.records.documents import app, policy, schema, typed

WRITES = {"can_create": True, "can_update": True}
DOCUMENT = app(
    schema("Client", "name", "region", "credit_note", namespace="desk"),
    schema("Job", "title", typed("cost", "decimal"), namespace="desk", references=[{"name": "Client"}]),
    schema("JobNote", "body", "author", typed("pinned", "boolean"), namespace="desk", parent_type="job"),
    schema("Rate", "name", namespace="desk", read_only=True),
    policy(
        "agent",
        {"entity": "client", "filter_field": "region", "filter_match": "$user.region"},
        {"entity": "job", **WRITES, "filter_field": "client.region", "filter_match": "$user.region"}
        | {"hidden_fields": ["cost"]},
        {"entity": "job_note", **WRITES, "can_delete": True, "filter_field": "author", "filter_match": "$user.uuid"}
        | {"readonly_fields": ["pinned"]},
    ),
    policy("visitor", {"entity": "client", "can_read": False, "can_create": True}, default_access="read"),
)


def test_every_clause_holds_on_a_real_server(tmp_path):
    (tmp_path / "desk.json").write_text(json.dumps(DOCUMENT))
    result = CliRunner().invoke(rules.main, [str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert "4 of 4 rules enforced\n2 of 2 policies' default access enforced" in result.output
    for clause in ("operations", "row filter", "owner stamp", "hidden fields", "readonly fields", "default access"):
        assert f"  {clause}: " in result.output


@pytest.mark.parametrize(
    ("lapse", "finding"),
    [
        ({"row_filter": None}, "agent on desk_job: not so that a search finds and counts only own rows"),
        ({"hidden": frozenset()}, "agent on desk_job: not so that cost is not in what search returns"),
        ({"read_only": frozenset()}, "agent on desk_job_note: not so that update ignores pinned"),
        ({"operations": enforcement.ALL_OPERATIONS}, "agent on desk_job: not so that delete is refused"),
    ],
)
def test_a_clause_that_is_not_enforced_is_found(world, monkeypatch, lapse, finding):
    grant_of = enforcement.grant_of
    monkeypatch.setattr(enforcement, "grant_of", lambda *rule: replace(grant_of(*rule), **lapse))
    world.user(rules.ADMIN, "domain_admin", password=rules.PASSWORD)
    with world.serving() as address:
        report = rules.check(address, [DOCUMENT | {"policies": DOCUMENT["policies"][:1]}])
    assert finding in report.failures
    assert report.counts["rules enforced"] < report.counts["rules"]
