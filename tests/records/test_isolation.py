"""Non-interference: what a caller cannot see makes no difference to any answer, and is never changed.

The same random calls go to two domains. One has another tenant, rows out of reach, hidden fields and an entity that
is not granted. In the other, none of these exist.
"""

import random
import re
from dataclasses import replace

import pytest

from models import jsontext
from records.change import Origin
from records.query import OPERATORS, Query
from tests.support.model import call, say

pytestmark = pytest.mark.both_databases

ME, THEM = "me@example.com", "them@example.com"
STEPS = 120
VISIBLE = {
    "customer": ["code", "name", "region"],
    "order": ["title", "total", "customer_code"],
    "line": ["title", "total", "parent_uuid"],
    "ticket": ["title", "total", "owner_username", "customer_code", "order_uuid"],
}
# `name` would be the title of an order or a ticket, and `vault_uuid` holds a reference.
HIDDEN = {"customer": ["cost", "memo"], "order": ["cost", "name"], "line": ["memo"], "ticket": ["name", "vault_uuid"]}
ROW_FILTERS = {
    "customer": ("region", "$user.region"),
    "order": ("customer.region", "$user.region"),
    "line": ("parent.customer.region", "$user.region"),
    "ticket": ("owner_username", "$user.name"),
}
PATHS = {
    "customer": {},
    "order": {"customer.": "customer"},
    "line": {"parent.": "order", "parent.customer.": "customer"},
    "ticket": {"customer.": "customer", "order.": "order", "order.customer.": "customer"},
}
WORDS = ["alpha", "Beta", "gämma", "secret"]
CODES = [f"{letter}{n}" for letter in "sufn" for n in range(6)]
CLASH = re.compile(r'code is unique, and another customer already has "u\d"\.')
BLOCKED = re.compile(r"Cannot (delete|change) .* while other records refer to it\.")


def document(*, crowded, linked):
    by_code = {"name": "Customer", "field": "customer_code", "to": "code"}
    links = {
        "order": {"references": [by_code]},
        "line": {"parent_type": "order"},
        "ticket": {"references": [by_code, {"name": "Order"}, *[{"name": "Vault"}] * crowded]},
    }
    extras = {"total": {"type": "decimal"}, "cost": {"type": "decimal"}, "memo": {"mandatory": True}}
    schemas, rules = [{"name": "vault", "attributes": [{"name": "name"}]}] * crowded, []
    for entity, (field, match) in ROW_FILTERS.items():
        hidden = HIDDEN[entity] * crowded
        attributes = [{"name": name, **extras.get(name, {})} for name in (*hidden, *VISIBLE[entity])]
        schemas.append({"name": entity, "attributes": attributes, **(links.get(entity, {}) if linked else {})})
        rights = dict.fromkeys(("can_create", "can_update", "can_delete"), True)
        rules.append({"entity": entity, "filter_field": field, "filter_match": match, "hidden_fields": hidden} | rights)
    return {"schemas": schemas, "policies": [{"role": "clerk", "rules": rules}] * linked}


def rows(chance, letter, regions, owner):
    """Six of each entity: `s` are seen, `u` unseen, and `f` in the other tenant, where they reuse the seen keys."""
    own = "s" if letter == "f" else letter
    for entity in VISIBLE:
        for n in range(6):
            # A ticket is within reach by its owner alone, so it may point across the line either way.
            side = chance.choice("su") if entity == "ticket" else own
            values = {name: chance.choice(WORDS) for name in ("name", "title", "memo")} | {
                "code": f"{own if n % 2 else letter}{n}",
                "region": chance.choice(regions),
                "total": chance.choice([None, 1, 2, 3]),
                "cost": chance.randrange(4),
                "owner_username": owner,
                "customer_code": f"{side}{chance.randrange(4)}",
                "order_uuid": f"order-{side}{chance.randrange(3)}",
                "parent_uuid": f"order-{own}{chance.randrange(3)}",
                "vault_uuid": "vault-1",
            }
            yield entity, f"{entity}-{letter}{n}", values


def load(person, loaded, *, crowded):
    with person.writing() as writer:
        for entity, uuid, values in loaded:
            change = writer.plan_create(entity, [{k: values[k] for k in VISIBLE[entity] + HIDDEN[entity] * crowded}])
            writer.apply(replace(change, records=(replace(change.records[0], uuid=uuid),)), Origin("test"))


def everything(person):
    view = person.view
    return {row["uuid"]: row for entity in VISIBLE for row in view.run(Query(entity, limit=1000)).items}


class Calls:
    """Mostly sensible calls, which often name hidden fields, unseen records and their values."""

    def __init__(self, chance):
        self.chance = chance
        self.created = {entity: [] for entity in VISIBLE}

    def next(self):
        chance, entity = self.chance, self.chance.choice(list(VISIBLE))
        operation = chance.choices(["search", "get", "create", "update", "delete"], [8, 1, 3, 5, 2])[0]
        by_filter = operation in ("update", "delete") and chance.random() < 0.35
        if operation == "search":
            arguments = {"filters": self.filter(entity)} if chance.random() < 0.7 else {}
            arguments["sort"] = [{"field": self.path(entity), "order": chance.choice(["asc", "desc"])}]
            arguments["select"] = [self.path(entity) for _ in range(chance.randrange(3))]
            arguments |= {"limit": chance.choice([0, 2, 50]), "offset": chance.choice([0, 0, 3])}
        elif operation == "create":
            arguments = self.fields(entity, [name for name in VISIBLE[entity] if chance.random() < 0.8])
        else:
            arguments = {"filters": self.filter(entity)} if by_filter else {"uuid": self.uuid(entity)}
            if operation == "update":
                arguments |= self.fields(entity, [chance.choice(VISIBLE[entity])])
        return operation, entity, arguments, by_filter

    def uuid(self, entity):
        return self.chance.choice(
            [f"{entity}-{letter}{n}" for letter in "sssuf" for n in range(6)] + self.created[entity]
        )

    def fields(self, entity, names):
        probe = [self.chance.choice(HIDDEN[entity])] * (self.chance.random() < 0.08)
        return {name: self.value(entity, name) for name in names + probe}

    def path(self, entity):
        prefix, target = self.chance.choice([("", entity), *PATHS[entity].items()])
        probes = [*HIDDEN[target], "vault.name", "tenant_id", "version"]
        return prefix + self.chance.choice(probes if self.chance.random() < 0.08 else [*VISIBLE[target], "uuid"])

    def value(self, entity, path):
        name = path.rpartition(".")[2]
        if name.endswith("uuid"):
            return self.uuid(entity if name == "uuid" else "order")
        known = {"region": ["North", "north", "East", "South", None], "owner_username": [ME, ME, THEM, None]}
        known |= {"total": [1, 2, 3, None], "cost": [1, 2], "code": CODES, "customer_code": CODES[:6] * 3 + CODES}
        return self.chance.choice(known.get(name, WORDS))

    def filter(self, entity):
        if self.chance.random() < 0.3:
            conditions = [self.filter(entity) for _ in range(self.chance.randint(1, 2))]
            return {"op": self.chance.choice(["and", "or", "not"]), "conditions": conditions}
        path, op = self.path(entity), self.chance.choice(OPERATORS)
        pair = [self.value(entity, path), self.value(entity, path)]
        return {
            path: {op: {"in": pair, "not_in": pair, "between": pair, "exists": pair[0] != pair[1]}.get(op, pair[0])}
        }


def answer(person, model, tool, arguments, by_filter):
    """The result, and the gate on the way to it, with the random ids taken out."""
    gate = None
    if by_filter:
        model.will(call(tool, arguments), say("Done."))
        if gate := (reply := person.chat("change them")).get("confirmation"):
            person.confirm(reply)
        [result] = model.results()
    else:
        result = person.invoke(tool, **arguments)
    return result | {"change_id": "change_id" in result, "gate": gate and gate | {"gate_id": None}}


@pytest.mark.parametrize(("seed", "region"), [(1, "North"), (2, ["North", "East"])])
def test_what_cannot_be_seen_changes_no_answer_and_is_never_changed(world, model, monkeypatch, seed, region):
    chance = random.Random(seed)
    regions = region if isinstance(region, list) else [region]
    seen, unseen = list(rows(chance, "s", regions, ME)), list(rows(chance, "u", ["South", None], THEM))
    admins, clerks = {}, {}
    for domain, crowded in (("crowded", True), ("bare", False)):
        # References come last, so that a seen record may point at one that this domain lacks.
        world.apply(document(crowded=crowded, linked=False), domain)
        admins[domain] = world.user("admin@example.com", "domain_admin", domain=domain)
        clerks[domain] = world.user(ME, "clerk", domain=domain, attributes={"region": region})
        load(admins[domain], unseen[::2] * crowded + seen + unseen[1::2] * crowded, crowded=crowded)
        if crowded:
            outsider = world.user("outsider@example.com", "domain_admin", tenant="elsewhere", domain=domain)
            load(outsider, rows(chance, "f", regions, ME), crowded=True)
        world.apply(document(crowded=crowded, linked=True), domain)
    before, foreign = everything(admins["crowded"]), everything(outsider)
    unseen_before = {uuid: before[uuid] for _, uuid, _ in unseen}
    referred = {row.get(name) for row in unseen_before.values() for name in ("customer_code", "order_uuid")}

    listings = [clerk.request("GET", "/ai/v1/tools").json["tools"] for clerk in clerks.values()]
    assert listings[0] == listings[1]

    calls, succeeded = Calls(chance), set()
    for step in range(STEPS):
        monkeypatch.setattr("records.writer.record_uuids", lambda step=step: iter([f"new-{step}"]))
        operation, entity, arguments, by_filter = calls.next()
        asked = (model, f"{operation}_{entity}", arguments, by_filter)
        result = answer(clerks["crowded"], *asked)
        # The two signals that cannot be avoided. Nothing was written, so the domains stay in step.
        if CLASH.fullmatch(result.get("error", "")):
            continue
        if BLOCKED.fullmatch(result.get("error", "")):
            which = arguments.get("filters") or {"uuid": arguments["uuid"]}
            targets = clerks["bare"].invoke(f"search_{entity}", filters=which)["items"]
            assert referred & {row.get("code") or row["uuid"] for row in targets}
            continue
        assert jsontext.dumps(result) == jsontext.dumps(answer(clerks["bare"], *asked)), asked[1:]
        if result["success"]:
            succeeded.add((operation, by_filter))
            calls.created[entity] += [f"new-{step}"] * (operation == "create")

    assert len(succeeded) == 7, "each tool, by uuid and by filter, should have done something"
    after = everything(admins["crowded"])
    assert everything(outsider) == foreign
    assert {uuid: after.get(uuid) for uuid in unseen_before} == unseen_before
    assert after.keys() - unseen_before.keys() == everything(clerks["crowded"]).keys(), "no write left its reach"
    for uuid in after.keys() & before.keys():
        hidden = HIDDEN[uuid.partition("-")[0]]
        assert [after[uuid][name] for name in hidden] == [before[uuid][name] for name in hidden]
