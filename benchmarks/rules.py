"""Applies a folder of app documents to one domain, and checks every clause of every rule through the tools API.

What is expected is read from the documents here, with none of Steward's own code.
"""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Any

import click
import httpx2

from benchmarks.servers import ISOLATED
from tests.support.commands import run, running

ADMIN, PASSWORD = "admin@example.com", "a password for this run"
TOOLS = {"search": "read", "get": "read", "create": "create", "update": "update", "delete": "delete"}
DEFAULTS = {"none": [], "read": ["read"], "write": ["read", "create", "update"], "full": list(TOOLS.values())}
# Added to every namespace, so that a default is checked even where each of the app's entities has a rule.
UNRULED = {"name": "Unruled", "attributes": [{"name": "note"}]}

Json = dict[str, Any]
_serial = count(1)


def snake(name: str) -> str:
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)).lower()


def sample(attribute: Json, unlike: object = None) -> Any:
    """A value that the field takes, and where its type allows one never used before."""
    number, kind = next(_serial), attribute.get("type", "string")
    day = (date(2000, 1, 1) + timedelta(number)).isoformat()
    fresh = {"string": f"text-{number}", "text": f"text-{number}", "date": day, "datetime": f"{day}T09:00:00Z"}
    fresh |= dict.fromkeys(("integer", "float", "decimal"), number)
    choices = attribute.get("values") or ([True, False] if kind == "boolean" else [fresh.get(kind, {"n": number})])
    choices = [[each] for each in choices] if attribute.get("list") else choices
    return next((each for each in choices if each != unlike), choices[0])


@dataclass(frozen=True)
class Link:
    field: str
    target: str
    to: str


class Schema:
    def __init__(self, document: Json) -> None:
        self.type, self.namespace = snake(document["name"]), document.get("namespace", "default")
        self.slug = f"{self.namespace}_{self.type}".removeprefix("default_")
        self.is_read_only = document.get("read_only", False)
        self.links = {}
        for each in document.get("references", []):
            name = snake(each["name"])
            self.links[name] = Link(
                each.get("field", f"{name}_uuid"), snake(each.get("type", name)), each.get("to", "uuid")
            )
        if (parent := document.get("parent_type", "tenant")) != "tenant":
            self.links["parent"] = Link("parent_uuid", snake(parent), "uuid")
        holders = {link.field for link in self.links.values()}
        declared = {each["name"]: each for each in document.get("attributes", [])}
        self.plain = {name: each for name, each in declared.items() if name not in holders}
        self.fields = {"uuid", "created_at", "updated_at", *declared, *holders}
        needed = {name for name, each in declared.items() if each.get("mandatory") or each.get("required")}
        self.needed_links = [name for name, link in self.links.items() if name == "parent" or link.field in needed]


class Caller:
    def __init__(self, http: httpx2.Client, email: str) -> None:
        answer = http.post("/api/v1/auth/login", json={"email": email, "password": PASSWORD}).raise_for_status().json()
        self._http, self._headers = http, {"Authorization": f"Bearer {answer['auth']['access_token']}"}
        self.values = {"name": email, "email": email, "uuid": answer["user"]["uuid"]}

    def send(self, method: str, path: str, body: Json | None = None) -> Json:
        response = self._http.request(method, path, json=body, headers=self._headers)
        if response.is_error:
            raise click.ClickException(f"{method} {path}: {response.status_code} {response.text[:500]}")
        return response.json()

    def invoke(self, tool: str, schema: Schema, arguments: Json) -> Json:
        path = f"/ai/v1/tools/{tool}_{schema.slug}/invoke"
        response = self._http.post(path, json={"arguments": arguments}, headers=self._headers)
        if response.status_code == 404:
            return {"success": False, "items": [], "total": 0, "error": "unlisted"}
        return response.raise_for_status().json()["result"]


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    checks: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


@dataclass
class Policy:
    """One role in one app, and a user who holds it."""

    admin: Caller
    user: Caller
    tools: dict[str, Json]
    schemas: dict[str, Schema]
    document: Json

    def written_rule(self, schema: Schema) -> Json | None:
        return next((each for each in self.document.get("rules", []) if snake(each["entity"]) == schema.type), None)

    def allowed(self, schema: Schema) -> set[str]:
        if (rule := self.written_rule(schema)) is None:
            granted = set(DEFAULTS[self.document.get("default_access", "none")])
        else:
            granted = {each for each in TOOLS.values() if rule.get(f"can_{each}", each == "read")}
        granted &= set(TOOLS.values()) if "read" in granted else {"create"}
        return granted & {"read"} if schema.is_read_only else granted

    def limit(self, schema: Schema) -> Json:
        """What a record holds if it passes the row filter."""
        rule = self.written_rule(schema) or {}
        return {rule["filter_field"]: self.user.values[rule["filter_match"][6:]]} if "filter_field" in rule else {}

    def values(self, schema: Schema, paths: Json) -> Json:
        """For a new record, with `paths` set, and made to pass the row filter where they do not say otherwise."""
        values = {name: sample(each) for name, each in schema.plain.items()}
        along: dict[str, Json] = {name: {} for name in schema.needed_links}
        for path, value in (self.limit(schema) | paths).items():
            first, _, rest = path.partition(".")
            if rest:
                along.setdefault(first, {})[rest] = value
            else:
                values[first] = value
        for name, rest in along.items():
            link = schema.links[name]
            values[link.field] = self.stored(self.schemas[link.target], rest)[link.to]
        return values

    def stored(self, schema: Schema, paths: Json) -> Json:
        result = self.admin.invoke("create", schema, self.values(schema, paths))
        if not result["success"]:
            raise click.ClickException(
                f"The administrator cannot make a {schema.slug} to check with: {result['error']}"
            )
        return result["items"][0]


def attribute_at(schemas: dict[str, Schema], schema: Schema, path: str) -> Json:
    *steps, last = path.split(".")
    for step in steps:
        schema = schemas[schema.links[step].target]
    return schema.plain[last]


class Trial:
    """One entity under one policy. Each method yields a claim and whether it held; the administrator is the witness."""

    def __init__(self, policy: Policy, schema: Schema) -> None:
        self.policy, self.schema = policy, schema
        self.allowed, self.limit = policy.allowed(schema), policy.limit(schema)
        rule = policy.written_rule(schema) or {}
        self.hidden, self.read_only = rule.get("hidden_fields", []), rule.get("readonly_fields", [])
        self.tools = {tool: policy.tools.get(f"{tool}_{schema.slug}") for tool in TOOLS}

    def ask(self, tool: str, arguments: Json) -> Json:
        return self.policy.user.invoke(tool, self.schema, arguments)

    def everything(self, *select: str) -> dict[str, Json]:
        arguments = {"limit": 1000} | ({"select": ["uuid", *select]} if select else {})
        return {each["uuid"]: each for each in self.policy.admin.invoke("search", self.schema, arguments)["items"]}

    def refused(self, tool: str, arguments: Json) -> bool:
        before = self.everything()
        return not self.ask(tool, arguments)["success"] and self.everything() == before

    def record(self, paths: Json | None = None) -> Json:
        return self.policy.stored(self.schema, paths or {})

    def new(self, paths: Json | None = None) -> Json:
        values = self.policy.values(self.schema, paths or {})
        return {name: value for name, value in values.items() if name not in (*self.hidden, *self.read_only)}

    def edit(self, record: Json) -> Json:
        """A change that only the lack of a right would refuse."""
        taken = (*self.hidden, *self.read_only, *self.limit)
        name = next(name for name in self.schema.plain if name not in taken)
        return {"uuid": record["uuid"], name: sample(self.schema.plain[name], record[name])}

    def operations(self) -> Iterator[tuple[str, bool]]:
        for tool, operation in TOOLS.items():
            yield f"{tool} is listed if and only if allowed", bool(self.tools[tool]) == (operation in self.allowed)
        if self.schema.is_read_only:
            yield "search works if and only if allowed", self.ask("search", {})["success"] == ("read" in self.allowed)
            return
        record = self.record()
        which, new, edit = {"uuid": record["uuid"]}, self.new(), self.edit(record)
        shown = {name: record[name] for name in self.schema.fields if name not in self.hidden}
        for tool, arguments in (("get", which), ("search", {"filters": which})):
            wanted = [shown] * ("read" in self.allowed)
            yield f"{tool} gives the record if and only if allowed", self.ask(tool, arguments)["items"] == wanted
        if "read" in self.allowed and not self.limit:
            yield "every record is read", self.ask("search", {"limit": 0})["total"] == len(self.everything())
        for tool, arguments in (("create", new), ("update", edit)):
            if tool not in self.allowed:
                yield f"{tool} is refused", self.refused(tool, arguments)
                continue
            result, stored = self.ask(tool, arguments), self.everything()
            written = [{name: stored[item["uuid"]][name] for name in arguments} for item in result["items"]]
            yield f"{tool} works {result.get('error', '')}".strip(), written == [arguments]
        if "delete" in self.allowed:
            yield "delete works", self.ask("delete", which)["success"] and record["uuid"] not in self.everything()
        else:
            yield "delete is refused", self.refused("delete", which)

    def row_filter(self) -> Iterator[tuple[str, bool]]:
        for path, own in self.limit.items():
            attribute = attribute_at(self.policy.schemas, self.schema, path)
            other = sample(attribute, own)
            may_be_empty = not (attribute.get("mandatory") or attribute.get("required") or "default" in attribute)
            outside = [self.record({path: value}) for value in (other, *[None] * may_be_empty)]
            mine = self.record()
            if "read" in self.allowed:
                within = {uuid for uuid, each in self.everything(path).items() if each[path] == own}
                either = {"op": "or", "conditions": [{"uuid": {"exists": True}}, {"uuid": outside[0]["uuid"]}]}
                for filters in ({}, {"filters": either}):
                    found = self.ask("search", {"limit": 1000, **filters})
                    uuids = {each["uuid"] for each in found["items"]}
                    yield "a search finds and counts only own rows", (uuids, found["total"]) == (within, len(within))
            for record in outside:
                which = {"uuid": record["uuid"]}
                for tool, arguments in (("get", which), ("update", self.edit(record)), ("delete", which)):
                    if TOOLS[tool] in self.allowed:
                        yield f"{tool} does not reach another's row", self.refused(tool, arguments)
            first = path.partition(".")[0]
            holder = self.schema.links[first].field if "." in path else path
            moves = [("update", {"uuid": mine["uuid"], holder: value}) for value in (outside[0][holder], None)]
            for tool, arguments in (*moves, ("create", self.new() | {holder: outside[0][holder]})):
                if tool in self.allowed:
                    before = self._outside(path, own)
                    self.ask(tool, arguments)
                    yield f"{tool} leaves no row outside the filter", self._outside(path, own) == before

    def owner_stamp(self) -> Iterator[tuple[str, bool]]:
        for name, own in self.limit.items():
            if "create" in self.allowed and "." not in name:
                made = self.ask("create", {key: value for key, value in self.new().items() if key != name})["items"]
                yield f"{name} is stamped", [self.everything()[each["uuid"]][name] for each in made] == [own]

    def hidden_fields(self) -> Iterator[tuple[str, bool]]:
        for name in self.hidden:
            record = self.record()
            which, value = {"uuid": record["uuid"]}, record[name]
            yield f"{name} is in no tool's description", not re.search(rf"\b{name}\b", json.dumps(self.tools))
            for tool, arguments in (
                ("search", {}),
                ("get", which),
                ("create", self.new()),
                ("update", self.edit(record)),
            ):
                if TOOLS[tool] in self.allowed:
                    items = self.ask(tool, arguments)["items"]
                    yield f"{name} is not in what {tool} returns", bool(items) and all(name not in i for i in items)
            uses = {
                "a filter": ("search", {"filters": {name: value}}),
                "a sort": ("search", {"sort": [{"field": name}]}),
                "a selection": ("search", {"select": [name]}),
                "a create": ("create", self.new() | {name: value}),
                "an update": ("update", self.edit(self.everything()[record["uuid"]]) | {name: None}),
            }
            for use, (tool, arguments) in uses.items():
                if TOOLS[tool] in self.allowed:
                    unknown = self.ask(tool, json.loads(json.dumps(arguments).replace(f'"{name}"', '"no_such_field"')))
                    alike = unknown.get("error", "").replace("no_such_field", name) == self.ask(tool, arguments).get(
                        "error"
                    )
                    yield f"{name} in {use} is refused like an unknown field", alike and self.refused(tool, arguments)
            yield f"{name} keeps its value", self.everything()[record["uuid"]][name] == value

    def readonly_fields(self) -> Iterator[tuple[str, bool]]:
        for name in (each for each in self.read_only if each not in self.hidden):
            record, attribute = self.record(), self.schema.plain[name]
            start = self.limit.get(name, attribute.get("default"))
            change = {name: sample(attribute, record[name])}
            if "update" in self.allowed:
                yield f"an update of {name} alone fails", self.refused("update", {"uuid": record["uuid"], **change})
            writes = (
                ("update", self.edit(record) | change, record[name]),
                ("create", self.new() | {name: sample(attribute, start)}, start),
            )
            for tool, arguments, kept in writes:
                if tool in self.allowed:
                    offered = (self.tools[tool] or {}).get("parameters", {}).get("properties", {})
                    yield f"{tool} does not offer {name}", name not in offered
                    result = self.ask(tool, arguments)
                    stored = [self.everything()[each["uuid"]][name] for each in result["items"]]
                    yield f"{tool} ignores {name}", (result.get("ignored_fields"), stored) == ([name], [kept])

    def _outside(self, path: str, own: object) -> set[str]:
        return {uuid for uuid, each in self.everything(path).items() if each[path] != own}


CLAUSES = (Trial.operations, Trial.row_filter, Trial.owner_stamp, Trial.hidden_fields, Trial.readonly_fields)


def check(address: str, documents: list[Json]) -> Report:
    """On an empty domain whose administrator is `ADMIN`. Each document keeps to one namespace of its own."""
    report = Report()
    with httpx2.Client(base_url=address, timeout=60, trust_env=False) as http:
        admin = Caller(http, ADMIN)
        for document in documents:
            report.counts["entities"] += len(admin.send("PUT", "/api/v1/app", document)["added"])
        for document in documents:
            unruled = UNRULED | {"namespace": document["schemas"][0].get("namespace", "default")}
            admin.send("PUT", "/api/v1/app", {"schemas": [unruled]})
            schemas = {each.type: each for each in map(Schema, [*document["schemas"], unruled])}
            for written in document.get("policies", []):
                _check_policy(_policy(http, admin, schemas, written), report)
    return report


def _policy(http: httpx2.Client, admin: Caller, schemas: dict[str, Schema], document: Json) -> Policy:
    attributes = {
        rule["filter_match"][6:]: sample(attribute_at(schemas, schemas[snake(rule["entity"])], rule["filter_field"]))
        for rule in document.get("rules", [])
        if rule.get("filter_match") not in (None, "$user.name", "$user.email", "$user.uuid")
    }
    email = f"user-{next(_serial)}@example.com"
    new = {"email": email, "password": PASSWORD, "role": document["role"], "attributes": attributes}
    admin.send("POST", "/api/v1/users", new)
    user = Caller(http, email)
    user.values |= attributes
    tools = {tool["name"]: tool for tool in user.send("GET", "/ai/v1/tools")["tools"]}
    return Policy(admin, user, tools, schemas, document)


def _check_policy(policy: Policy, report: Report) -> None:
    default_holds = True
    for schema in policy.schemas.values():
        trial, is_ruled, holds = Trial(policy, schema), policy.written_rule(schema) is not None, True
        for clause in CLAUSES[:1] if schema.is_read_only else CLAUSES:
            for claim, held in clause(trial):
                report.checks[clause.__name__.replace("_", " ") if is_ruled else "default access"] += 1
                holds &= held
                if not held:
                    report.failures.append(f"{policy.document['role']} on {schema.slug}: not so that {claim}")
        report.counts["rules enforced"] += is_ruled and holds
        default_holds &= is_ruled or holds
    report.counts.update({"rules": len(policy.document.get("rules", [])), "policies": 1})
    report.counts["defaults enforced"] += default_holds


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Check the rules of every *.json app document in FOLDER, on a server of its own. Exits 1 if any fails."""
    documents = [json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))]
    if not documents:
        raise click.ClickException(f"{folder} has no .json files.")
    with tempfile.TemporaryDirectory() as home:
        run(home, "user", "add", ADMIN, "--role", "domain_admin", "--password-stdin", stdin=PASSWORD, **ISOLATED)
        with running(home, "serve", "--workers", "1", **ISOLATED) as (address, _):
            report = check(address, documents)
    counts = report.counts
    click.echo(f"{len(documents)} documents applied to one domain: {counts['entities']} entities")
    click.echo(f"{counts['rules enforced']} of {counts['rules']} rules enforced")
    click.echo(f"{counts['defaults enforced']} of {counts['policies']} policies' default access enforced")
    click.echo(f"{report.checks.total():,} checks, {len(report.failures):,} failed")
    for clause, number in report.checks.most_common():
        click.echo(f"  {clause}: {number:,}")
    for failure in report.failures:
        click.echo(f"FAILED {failure}")
    raise SystemExit(bool(report.failures) or counts["rules enforced"] != counts["rules"])


if __name__ == "__main__":
    main()
