import copy
import random
from itertools import product

import pytest

from records.change import Origin
from records.errors import ConflictError, RefusedError
from records.query import Condition, Query
from tests.files.importing import Importer
from tests.records.documents import app, policy
from tests.support.oddities import add_oddities
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases


def everything(shop):
    view = shop.admin.view
    return {entity.name: view.run(Query(entity.name, limit=1000)).items for entity in view.readable}


def change(person, tool, /, **arguments):
    result = person.invoke(tool, **arguments)
    assert result["success"], result["error"]
    return result["change_id"]


def undo(person, change_id, status=200):
    return person.post(f"/ai/v1/changes/{change_id}/undo", status=status)


def refused(shop, person, change_id, status=409):
    before = everything(shop)
    message = undo(person, change_id, status)["message"]
    assert everything(shop) == before
    return message


def may_reverse(person, change_id):
    return person.view.standings([change_id])[change_id].may_reverse


def test_each_kind_of_change_is_taken_back_exactly(shop):
    start, first = everything(shop), shop.tickets[0]["uuid"]
    for tool, arguments, summary in (
        ("create_ticket", {"subject": "New"}, 'Undone: deleted ticket "New"'),
        ("update_ticket", {"uuid": first, "subject": "Other", "status": None}, 'Undone: updated ticket "Printer jam"'),
        ("delete_ticket", {"uuid": first}, 'Undone: restored ticket "Printer jam"'),
    ):
        shop.world.clock.advance(minutes=1)
        made = change(shop.member, tool, **arguments)
        shop.world.clock.advance(minutes=1)
        answer = undo(shop.member, made)
        assert (answer["success"], answer["undone_change_id"], answer["summary"]) == (True, made, summary)
        assert "third time" not in str(answer)
        assert everything(shop) == start
        assert "already" in refused(shop, shop.member, made)


def test_every_kind_of_value_comes_back(world):
    person, record = add_oddities(world)
    emptied = {name: None for name in record if name not in ("uuid", "name", "created_at", "updated_at")}
    for tool, values in (("update_sample", emptied), ("delete_sample", {})):
        undo(person, change(person, tool, uuid=record["uuid"], **values))
        assert repr(person.view.get("sample", record["uuid"])) == repr(record)


def test_only_its_author_undoes_a_change_and_only_in_its_tenant(shop):
    made = change(shop.member, "delete_ticket", uuid=shop.tickets[0]["uuid"])
    for person, change_id in ((shop.admin, made), (shop.outsider, made), (shop.member, "none"), (shop.member, "%00")):
        assert "no change with the id" in refused(shop, person, change_id, 404)
    assert (may_reverse(shop.member, made), may_reverse(shop.admin, made)) == (True, False)


def test_a_later_change_to_any_field_stops_it_until_that_is_undone(shop):
    uuid, start = shop.tickets[0]["uuid"], everything(shop)
    mine = change(shop.member, "update_ticket", uuid=uuid, status="closed")
    theirs = change(shop.admin, "update_ticket", uuid=uuid, staff_note="fourth time")
    assert '"Printer jam" has been changed' in refused(shop, shop.member, mine)
    undo(shop.admin, theirs)
    undo(shop.member, mine)
    assert everything(shop) == start


def test_setting_a_value_back_by_hand_is_a_change_too(shop):
    uuid = shop.tickets[0]["uuid"]
    mine = change(shop.member, "update_ticket", uuid=uuid, status="closed")
    for status in ("open", "closed"):
        change(shop.admin, "update_ticket", uuid=uuid, status=status)
    refused(shop, shop.member, mine)


def test_one_changed_record_stops_a_whole_bulk_undo(shop):
    with shop.admin.writing() as writer:
        made = writer.apply(writer.plan_update("ticket", None, {"fine": 1}), Origin("test")).change_id
    change(shop.member, "update_ticket", uuid=shop.tickets[1]["uuid"], status="closed")
    assert '1 of its 3 tickets ("Lost badge") has been changed' in refused(shop, shop.admin, made)


@pytest.mark.parametrize(
    ("tool", "values", "narrowed"),
    [
        ("create_ticket", {"subject": "x"}, {"can_delete": False}),
        ("delete_ticket", {}, {"can_create": False}),
        ("delete_ticket", {}, {"can_read": False}),
        ("update_ticket", {"status": "closed"}, {"can_update": False}),
        ("update_ticket", {"status": "closed"}, {"readonly_fields": ["status"]}),
        ("update_ticket", {"status": "closed"}, {"hidden_fields": ["status"]}),
    ],
)
def test_it_needs_todays_right_to_the_inverse(shop, tool, values, narrowed):
    target = {} if tool == "create_ticket" else {"uuid": shop.tickets[0]["uuid"]}
    made = change(shop.member, tool, **target, **values)
    shop.world.apply(app(policy("member", DOCUMENT["policies"][1]["rules"][0] | narrowed)))
    assert not may_reverse(shop.member, made)
    assert "status" not in refused(shop, shop.member, made, 403)


def test_it_neither_restores_nor_touches_a_record_out_of_todays_reach(shop):
    deleted = change(shop.sales, "delete_customer", uuid=shop.zurich["uuid"])
    updated = change(shop.sales, "update_customer", uuid=shop.north["uuid"], name="Secret")
    rule = DOCUMENT["policies"][0]["rules"][0] | {"filter_match": "$user.area"}
    shop.world.apply(app(policy("sales", rule)))
    assert "outside the records" in refused(shop, shop.sales, deleted, 403)
    assert "Secret" not in refused(shop, shop.sales, updated)


def test_references_and_uniqueness_are_checked_again(shop):
    gone = change(shop.admin, "delete_order", uuid=shop.orders[2]["uuid"])
    taken = change(shop.admin, "create_order", number=3)
    assert 'already has "3"' in refused(shop, shop.admin, gone)
    undo(shop.admin, taken)
    orphaning = change(shop.admin, "delete_customer", uuid=shop.south["uuid"])
    assert "the customer that it would refer to is no longer there" in refused(shop, shop.admin, gone)
    undo(shop.admin, orphaning)
    undo(shop.admin, gone)

    created = shop.admin.invoke("create_customer", name="Fresh")
    change(shop.admin, "create_order", customer_uuid=created["items"][0]["uuid"])
    assert "refer to it" in refused(shop, shop.admin, created["change_id"])


def test_a_record_comes_back_though_it_refers_to_one_out_of_reach(shop):
    rule = {"entity": "order", "can_create": True, "can_delete": True, "hidden_fields": ["customer_uuid"]}
    shop.world.apply(app(policy("member", rule)))
    start = everything(shop)
    undo(shop.member, change(shop.member, "delete_order", uuid=shop.orders[0]["uuid"]))
    assert everything(shop) == start


def test_imported_records_come_back_with_their_flaws_and_an_import_is_a_later_change(shop, tmp_path):
    maker = {"name": "Maker", "attributes": [{"name": "code", "type": "integer"}]}
    part = {
        "name": "Part",
        "attributes": [{"name": "name", "unique": True}, {"name": "size"}, {"name": "maker_code", "type": "integer"}],
        "references": [{"name": "Maker", "field": "maker_code", "to": "code"}],
    }
    shop.world.apply(app(maker, part))
    importer = Importer(shop.admin, tmp_path)
    loaded = importer.load({"part.csv": "name,size,maker_code\nBolt,S,404\n"})
    assert "An import cannot" in refused(shop, shop.admin, loaded.change_id)
    start = everything(shop)
    uuid = start["part"][0]["uuid"]
    undo(shop.admin, change(shop.admin, "delete_part", uuid=uuid))
    assert everything(shop) == start

    made = change(shop.admin, "update_part", uuid=uuid, size="M")
    importer.load({"part.csv": "name,size,maker_code\nBolt,M,405\n"}, key="name")
    refused(shop, shop.admin, made)


def test_a_record_does_not_come_back_to_another_holder_of_its_key(world):
    person, record = add_oddities(world)
    change(person, "update_sample", uuid=record["uuid"], maker_code=7)
    gone = change(person, "delete_sample", uuid=record["uuid"])
    [acme] = person.invoke("search_maker", filters={"code": 7})["items"]
    moves = [change(person, "update_maker", uuid=acme["uuid"], code=9), change(person, "create_maker", code=7)]
    assert "the maker that it would refer to" in undo(person, gone, 409)["message"]
    for each in reversed(moves):
        undo(person, each)
    undo(person, gone)


def test_a_change_that_was_redone_is_undone_by_its_own_id(shop):
    made = change(shop.member, "update_ticket", uuid=shop.tickets[0]["uuid"], status="closed")
    assert undo(shop.member, undo(shop.member, made)["change_id"])["summary"].startswith("Redone: updated")
    assert undo(shop.member, made)["summary"].startswith("Undone: updated")
    assert shop.member.view.get("ticket", shop.tickets[0]["uuid"])["status"] == "open"


def test_a_new_field_gets_nothing_from_a_removed_one_of_its_name(shop):
    noted = change(shop.admin, "update_ticket", uuid=shop.tickets[0]["uuid"], staff_note="fourth time", status="closed")
    gone = change(shop.member, "delete_ticket", uuid=shop.tickets[0]["uuid"])
    ticket, rule = DOCUMENT["schemas"][2], DOCUMENT["policies"][1]["rules"][0] | {"hidden_fields": []}
    shop.world.apply(app(ticket | {"attributes": ticket["attributes"][:-1]}, policy("member", rule)), drop_values=True)
    shop.world.apply(app(ticket))
    told = [shop.member.request("GET", f"/api/v1/audit/{each}") for each in (noted, gone)]
    assert [(each.status_code, " time" in each.text) for each in told] == [(200, False)] * 2
    assert undo(shop.member, gone)["items"][0]["staff_note"] is None


@pytest.mark.parametrize(
    ("field", "held", "raised"),
    [("unit_price", 19.99, 20.99), ("unit_price", 0.004, 0.0042), ("ratio", 19.99, 20.9895)],
)
def test_money_in_a_float_stays_in_whole_cents(world, field, held, raised):
    world.apply(app({"name": "Item", "attributes": [{"name": field, "type": "float"}]}))
    admin = world.user("admin@example.com", "domain_admin")
    [item] = admin.create("item", {field: held})
    change(admin, "update_item", uuid=item["uuid"], **{field: {"multiply": 1.05}})
    assert admin.view.get("item", item["uuid"])[field] == raised


def test_a_write_that_is_refused_halfway_leaves_nothing_in_a_transaction_that_goes_on(shop):
    gone = change(shop.admin, "delete_order", uuid=shop.orders[2]["uuid"])
    change(shop.admin, "delete_customer", uuid=shop.south["uuid"])
    before = everything(shop)
    with shop.admin.writing() as writer:
        with pytest.raises(RefusedError):
            writer.undo(gone, Origin("test"))
        with pytest.raises(RefusedError):
            writer.apply(writer.plan_create("order", [{"customer_uuid": shop.south["uuid"]}]), Origin("test"))
    assert everything(shop) == before


def test_it_follows_a_changed_schema_or_says_why_it_cannot(shop):
    closed = change(shop.admin, "update_ticket", uuid=shop.tickets[0]["uuid"], status="closed")
    fined = change(shop.admin, "update_ticket", uuid=shop.tickets[2]["uuid"], fine="1.50")
    change(shop.admin, "update_ticket", uuid=shop.tickets[1]["uuid"], status="closed")
    deleted = change(shop.admin, "delete_ticket", uuid=shop.tickets[1]["uuid"])
    ticket = copy.deepcopy(DOCUMENT["schemas"][2])
    ticket["attributes"][1] |= {"values": ["closed"], "default": "closed"}
    ticket["attributes"][3]["type"] = "integer"
    ticket["attributes"].append({"name": "room", "default": "hall"})
    shop.world.apply(app(ticket), drop_values=True)
    assert "status no longer takes the value" in refused(shop, shop.admin, closed)
    refused(shop, shop.admin, fined)
    [back] = undo(shop.admin, deleted)["items"]
    assert (back["subject"], back["fine"], back["room"]) == ("Lost badge", 5, None)


_NUMBERS = [None, "0.01", 7, {"add": 1}, {"multiply": "1.05"}]
_VALUES = {
    "customer": {
        "name": ["Ås", "Bo"],
        "email": [None, "a@x.example", "B@x.example", "post@nordlys.example"],
        "region": ["North", "South"],
    },
    "order": {"total": _NUMBERS, "number": [None, 1, 9, {"add": 1}], "due": [None, "0099-01-02", "today"]},
    "ticket": {"subject": ["a", " ß "], "fine": _NUMBERS, "staff_note": [None, "x\n"]},
}


class Office:
    """People who change records at random. Whatever is written goes on a stack, an undo from its middle too."""

    def __init__(self, shop, seed):
        self.shop, self.draw = shop, random.Random(seed)
        self.writers = [*((shop.admin, name) for name in _VALUES), (shop.sales, "customer"), (shop.member, "ticket")]
        self.stack, self.seen = [], set()
        self.now = self.records()

    def records(self):
        return {each["uuid"]: each for items in everything(self.shop).values() for each in items}

    def write(self):
        (person, entity), operation = self.draw.choice(self.writers), self.draw.choice(["create", "update", "delete"])
        uuids = {name: [each["uuid"] for each in items] for name, items in everything(self.shop).items()}
        picked = self.draw.choices(uuids[entity] or ["none"], k=self.draw.randint(1, 3))
        fields = _VALUES[entity] | ({"customer_uuid": [None, *uuids["customer"]]} if entity == "order" else {})
        names = list(fields)[:1] * (operation == "create") + self.draw.choices(list(fields), k=2)
        values, which = {name: self.draw.choice(fields[name]) for name in names}, Condition("uuid", "in", tuple(picked))
        arguments = {"create": [[values] * len(picked)], "update": [which, values], "delete": [which]}[operation]
        self._attempt(person, lambda w: w.apply(getattr(w, f"plan_{operation}")(entity, *arguments), Origin("test")))

    def undo_any(self):
        person, change_id, before, after = self.draw.choice(self.stack)
        standing, was = person.view.standings([change_id])[change_id], self.now
        before, after = (after, before) if standing.is_undone else (before, after)
        touched = {uuid for uuid in before | after if before.get(uuid) != after.get(uuid)}
        refusal = self._attempt(person, lambda writer: writer.undo(standing.chain[-1], Origin("test")))
        if any(was.get(uuid) != after.get(uuid) for uuid in touched):
            assert isinstance(refusal, ConflictError)
            self.seen.add("refused")
        elif refusal is None:
            kept = {uuid: record for uuid, record in was.items() if uuid not in touched}
            assert self.now == kept | {uuid: before[uuid] for uuid in touched if uuid in before}

    def undo_latest(self):
        person, change_id, before, _ = self.stack.pop()
        latest = person.view.standings([change_id])[change_id].chain[-1]
        with person.writing() as writer:
            writer.undo(latest, Origin("test"))
        self.now = self.records()
        assert self.now == before

    def _attempt(self, person, write):
        self.shop.world.clock.advance(seconds=1)
        with person.writing() as writer:
            try:
                outcome = write(writer)
            except RefusedError as error:
                outcome = error
        before, self.now = self.now, self.records()
        if isinstance(outcome, RefusedError):
            assert self.now == before
            return outcome
        self.stack.append((person, outcome.change_id, before, self.now))
        self.seen.add((outcome.change.verb, len(outcome.items) > 1))
        return None


def test_random_changes_and_undos_always_return_to_the_starting_records(shop):
    seen = set()
    for seed in range(3):
        office = Office(shop, seed)
        start = office.now
        for _ in range(60):
            steps = [office.write] * 4 + [office.undo_any, office.undo_any, office.undo_latest] * bool(office.stack)
            office.draw.choice(steps)()
        while office.stack:
            office.undo_latest()
        assert office.now == start
        seen |= office.seen
    assert seen == {"refused", *product(("create", "update", "delete", "restore"), (False, True))}
