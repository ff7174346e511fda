import pytest

from records.change import Origin
from records.errors import DeniedError, InvalidError, NotFoundError
from tests.records.documents import app, column, item, policy, refusal, schema, tool_names, typed
from tests.support.shop import DOCUMENT

pytestmark = pytest.mark.both_databases

EVERYTHING = {"can_create": True, "can_update": True, "can_delete": True}


def operations(person, entity):
    return [name.partition("_")[0] for name in tool_names(person) if name.partition("_")[2] == entity]


def test_default_access_and_the_rule_that_replaces_it(world):
    read = ["search", "get"]
    levels = {
        "none": [],
        "read": read,
        "write": [*read, "create", "update"],
        "full": [*read, "create", "update", "delete"],
    }
    rules = [
        {"entity": "loan"},
        {"entity": "fine", "can_read": False},
        {"entity": "tip", "can_read": False} | EVERYTHING,
    ]
    policies = [policy(level, *rules, default_access=level) for level in levels]
    world.apply(app(*map(schema, ("Book", "Loan", "Fine", "Tip")), *policies))
    for level, allowed in levels.items():
        person = world.user(f"{level}@example.com", level)
        assert [operations(person, each) for each in ("book", "loan", "fine", "tip")] == [allowed, read, [], ["create"]]
    assert tool_names(world.user("boss@example.com", "tenant_admin")) == []


def test_a_policy_that_names_domain_admin_binds_it_in_that_namespace_alone(world):
    world.apply(app(schema("Book", namespace="library")))
    world.apply(app(schema("Pay", "amount", namespace="hr"), schema("Leave", namespace="hr")))
    world.apply(app(policy("domain_admin", {"entity": "pay", "hidden_fields": ["amount"]})))
    admin = world.user("admin@example.com", "domain_admin")
    assert [len(operations(admin, each)) for each in ("library_book", "hr_pay", "hr_leave")] == [5, 2, 0]
    assert "amount" not in admin.view.entity("pay").fields


def test_a_document_replaces_only_its_own_roles_in_its_own_namespaces(world):
    for namespace in ("gym", "spa"):
        visit = schema("Visit", namespace=namespace)
        world.apply(app(visit, policy("coach", {"entity": "visit"}), policy("guest", default_access="read")))
    coach, guest = world.user("coach@example.com", "coach"), world.user("guest@example.com", "guest")
    world.apply(app(visit, policy("coach")))
    assert tool_names(coach) == ["search_gym_visit", "get_gym_visit"]
    assert len(tool_names(guest)) == 4
    with pytest.raises(InvalidError, match="outside its namespaces"):
        world.apply(app(visit, policy("coach", {"entity": "gym:visit"})))


def test_a_policy_with_no_rules_revokes_or_asks_where(world):
    world.apply(app(schema("Visit", namespace="gym"), policy("coach", default_access="full")))
    coach = world.user("coach@example.com", "coach")
    world.apply(app(policy("coach", default_access="none")))
    assert tool_names(coach) == []
    world.apply(app(schema("Visit", namespace="spa")))
    with pytest.raises(InvalidError, match='needs a "namespace", one of: gym, spa'):
        world.apply(app(policy("coach", default_access="read")))


def test_applying_reports_the_access_gained_and_lost(world):
    def apply(**rule):
        applied = world.apply(
            app(schema("Loan", "owner", "note", "fine"), policy("member", {"entity": "loan", **rule}))
        )
        return [(change.gained, change.lost) for change in applied.access]

    own = {"filter_field": "owner", "filter_match": "$user.name"}
    assert apply(**own, hidden_fields=["note"]) == [(["read (only rows where owner is $user.name; note hidden)"], [])]
    assert apply(**own, hidden_fields=["note"]) == []
    assert apply(can_update=True, hidden_fields=["fine"]) == [(["update", "all rows", "seeing note"], ["seeing fine"])]
    assert apply(can_read=False) == [([], ["read, update (fine hidden)"])]


def test_an_owner_is_stamped_and_cannot_be_given_away(shop):
    ticket = item(shop.member, "create_ticket", subject="Mine")
    assert ticket["owner_username"] == "member@example.com"
    assert "outside the records" in refusal(shop.member, "create_ticket", subject="x", owner_username="b@example.com")
    for owner in ("b@example.com", None):
        assert "outside the records" in refusal(shop.member, "update_ticket", uuid=ticket["uuid"], owner_username=owner)
    assert column(shop.member, "ticket", "subject") == ["Printer jam", "Lost badge", "Mine"]
    assert len(column(shop.admin, "ticket", "subject")) == 4


def test_a_row_filter_works_on_a_field_that_is_hidden(world):
    rule = {"entity": "note", "filter_field": "owner", "filter_match": "$user.uuid", "hidden_fields": ["owner"]}
    world.apply(app(schema("Note", "body", "owner"), policy("member", rule | EVERYTHING)))
    one, two = (world.user(f"{name}@example.com", "member") for name in ("one", "two"))
    assert "owner" not in item(one, "create_note", body="first")
    assert (column(one, "note", "body"), column(two, "note", "body")) == (["first"], [])


def test_an_attribute_may_have_no_value_one_or_several(shop):
    def clerk(n, **attributes):
        return shop.world.user(f"clerk{n}@example.com", "sales", attributes=attributes)

    for nobody in (clerk(1), clerk(2, region=[]), clerk(3, region=""), clerk(4, region=None)):
        assert column(nobody, "customer", "name") == column(nobody, "order", "number") == []
        assert "outside the records" in refusal(nobody, "create_customer", name="New")
    assert column(clerk(5, region="SOUTH"), "order", "number") == [3]
    both = clerk(6, region=["North", "South"])
    assert column(both, "order", "number") == [1, 2, 3]
    assert "must be one of: North, South" in refusal(both, "create_customer", name="New")


def test_no_write_leaves_a_record_outside_a_filter_along_a_path(shop):
    assert "outside the records" in refusal(shop.sales, "create_order", number=9)
    assert "outside the records" in refusal(shop.sales, "update_order", uuid=shop.orders[0]["uuid"], customer_uuid=None)
    assert column(shop.admin, "order", "customer.name") == ["Nordlys", "Nordlys", "Solana", None]


def test_a_record_out_of_reach_fails_as_a_missing_one(shop):
    def errors(uuid):
        found = [refusal(shop.sales, f"{verb}_customer", uuid=uuid) for verb in ("get", "delete")]
        found.append(refusal(shop.sales, "update_customer", uuid=uuid, name="x"))
        found.append(refusal(shop.sales, "create_order", customer_uuid=uuid))
        return [error.replace(uuid, "") for error in found]

    assert errors(shop.south["uuid"]) == errors(shop.foreign["uuid"]) == errors("0000")


def test_a_path_through_a_record_out_of_reach_reads_empty(shop):
    [customers, _] = DOCUMENT["policies"][0]["rules"]
    shop.world.apply(app(policy("sales", customers, {"entity": "order"})))
    assert column(shop.sales, "order", "customer.name") == ["Nordlys", "Nordlys", None, None]
    assert column(shop.sales, "order", "number", filters={"customer.name": "Solana"}) == []
    assert column(shop.sales, "order", "number", filters={"customer.name": {"exists": False}}) == [3, 4]
    shop.world.apply(app(policy("sales", {"entity": "order"})))
    assert 'no reference "customer"' in refusal(shop.sales, "search_order", select=["customer.name"])


def test_a_blocked_delete_counts_only_the_referrers_that_can_be_seen(shop):
    said = 'Cannot delete "Nordlys" while other records refer to it'
    assert refusal(shop.sales, "delete_customer", uuid=shop.north["uuid"]) == f"{said}, among them 2 orders."
    shop.world.apply(app(policy("sales", DOCUMENT["policies"][0]["rules"][0])))
    assert refusal(shop.sales, "delete_customer", uuid=shop.north["uuid"]) == f"{said}."


def test_a_read_only_field_is_left_out_and_listed(shop):
    created = shop.member.invoke("create_ticket", subject="New", fine=1, created_at="2020-01-01", uuid="mine")
    assert (created["ignored_fields"], created["items"][0]["fine"]) == (["fine", "created_at", "uuid"], None)
    updated = shop.member.invoke("update_ticket", uuid=shop.tickets[1]["uuid"], fine=0, status="closed")
    assert (updated["ignored_fields"], updated["items"][0]["fine"]) == (["fine"], 5)
    assert "fine cannot be changed" in refusal(shop.member, "update_ticket", uuid=shop.tickets[1]["uuid"], fine=0)


def test_a_hidden_field_gets_its_default_and_its_clash_is_not_named(world):
    secret = typed("serial", "string", default="s1", unique=True)
    world.apply(
        app(schema("Key", secret), policy("member", {"entity": "key", "hidden_fields": ["serial"]} | EVERYTHING))
    )
    member = world.user("member@example.com", "member")
    item(member, "create_key")
    assert refusal(member, "create_key") == "This key cannot be saved as it is. Ask an administrator."
    assert column(world.user("admin@example.com", "domain_admin"), "key", "serial") == ["s1"]


def test_a_change_is_checked_again_for_whoever_applies_it(shop):
    with shop.admin.writing() as writer:
        costs = writer.plan_update("order", None, {"cost": 1})
        fines = writer.plan_update("ticket", None, {"fine": 1})
    for person, change, error in ((shop.sales, costs, InvalidError), (shop.member, fines, DeniedError)):
        with pytest.raises(error), person.writing() as writer:
            writer.apply(change, Origin("test"))
    with pytest.raises(NotFoundError), shop.outsider.writing() as writer:
        writer.plan_delete("order", None)


def test_a_view_knows_whether_it_still_covers_an_earlier_one(shop):
    wide, narrow = shop.admin.view, shop.sales.view
    southern = shop.world.user("south@example.com", "sales", attributes={"region": "South"}).view
    assert [view.covers(narrow.reach()) for view in (wide, narrow, southern, shop.member.view)] == [1, 1, 0, 0]
    assert not narrow.covers(wide.reach())


def test_a_new_key_does_not_bring_rows_that_point_at_it_within_reach(world):
    def schemas(*references):
        site = {"name": "Site", "attributes": [{"name": "code", "unique": True}, {"name": "region"}]}
        return [site, {"name": "Visit", "attributes": [{"name": "site_code"}], "references": references}]

    world.apply({"schemas": schemas()})
    admin = world.user("admin@example.com", "domain_admin")
    admin.create("visit", {"site_code": "S1"})
    by_region = {"filter_match": "$user.region"}
    rules = [
        {"entity": "site", "can_create": True, "can_update": True, "filter_field": "region", **by_region},
        {"entity": "visit", "filter_field": "site.region", **by_region},
    ]
    linked = schemas({"name": "Site", "field": "site_code", "to": "code"})
    world.apply({"schemas": linked, "policies": [{"role": "agent", "rules": rules}]})
    agent = world.user("agent@example.com", "agent", attributes={"region": "North"})
    assert "code is unique" in agent.invoke("create_site", code="s1")["error"]
    assert agent.invoke("create_site", code="S2")["success"]
    assert agent.invoke("search_visit")["total"] == 0
    assert admin.invoke("create_site", code="S1", region="North")["success"]
    assert agent.invoke("search_visit")["total"] == 1
    [site] = agent.invoke("search_site", filters={"code": "S1"})["items"]
    assert agent.invoke("update_site", uuid=site["uuid"], code="s1")["items"][0]["code"] == "s1"
