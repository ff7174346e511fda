import base64
import sqlite3
from contextlib import closing

import pytest

from accounts.erasure import ERASED_NAME, erase_tenant
from accounts.principals import console_principal
from accounts.tenancy import Address
from steward.chores import clean_up
from tests.blueprints.pages.managing import Manager
from tests.blueprints.pages.visiting import signed_in, words
from tests.support.agents import Agent
from tests.support.commands import run
from tests.support.furnishing import everything, furnish
from tests.support.vouching import ORIGIN, Host
from tests.support.world import Person

MARK = "quokkaberry"
# They are the domain's, and say nothing of a tenant.
COUNTERS = ("message_counts", "spent_vouchers", "retired_ids")


@pytest.fixture
def shared(shop, model):
    return model, Host(shop.admin, ORIGIN), Agent(shop.admin, "customer")


@pytest.mark.both_databases
def test_erasing_a_tenant_leaves_the_database_as_if_it_had_never_been(shop, shared):
    world, boss = shop.world, Manager(shop.admin)
    furnish(world, "elsewhere", "bystander", *shared)
    before = everything(world)
    doomed = furnish(world, "doomed", MARK, *shared)
    gone = doomed.principal
    unchanged = {name for name, rows in everything(world).items() if rows == before[name]}
    # A new table has to be furnished, or else named here as the domain's own.
    assert unchanged == {
        *("agents", "alembic_version", "allowed_origins", "domains", "embed_secrets", "import_choices", "policies"),
        *("projects", "records_2", "records_3", "retired_ids", "schemas"),
    }

    path = f"/admin/tenants/{gone.tenant.uuid}/erase"
    assert path in boss.client.get("/admin/tenants").text
    counts = "Records 2 Logged changes 3 Conversations 3 Files 1 Pins 1 Uploads 1 Users 2"
    assert counts in words(boss.client.get(path).text)
    stranger = world.user("admin@example.com", "domain_admin", domain="other")
    visitors = [signed_in(each) for each in (shop.sales, stranger, doomed)]
    assert [each.post(path, data={"confirmation": "doomed"}).status_code for each in visitors] == [403, 404, 409]
    assert boss.client.post(path, data={"confirmation": "Doomed"}).status_code == 422
    meanwhile = everything(world)
    assert boss.client.post(path, data={"confirmation": "doomed"}).location == "/admin/tenants?done=erased"

    after = everything(world)
    added_by_visitors = {"domains": 1, "projects": 1, "tenants": 1, "users": 1, "sign_ins": 3}
    for name in after.keys() - COUNTERS:
        assert before[name] <= after[name] <= meanwhile[name], name
        assert len(after[name] - before[name]) == added_by_visitors.get(name, 0), name
    traces = (MARK, base64.b64encode(MARK.encode()).decode(), gone.user_uuid, gone.tenant.uuid)
    assert [trace for trace in traces if trace in str(after)] == []
    assert doomed.request("GET", "/ai/v1/tools").status_code == 401


@pytest.mark.both_databases
def test_what_its_users_did_elsewhere_stays_without_their_names_and_no_id_is_used_again(shop):
    world = shop.world
    doomed = world.user(f"{MARK}@example.com", "domain_admin", "doomed", full_name=MARK)
    with world.database.write() as session:
        console = console_principal(session, Address(tenant="doomed"))
    Person(world, doomed.user_id, shop.admin.tenant_id).create("customer", {"name": "Visitor's"})
    agent, last = Agent(doomed, "customer"), world.user("last@example.com", "sales", "doomed")
    assert erase_tenant(world.database, console.domain.id, console.tenant.uuid)

    assert MARK not in str(everything(world))
    assert ERASED_NAME in signed_in(shop.admin).get("/admin/audit").text
    assert agent.get(shop.admin)["data"]["status"] == "active"
    with world.database.write() as session:
        assert console_principal(session, Address()).user_id == console.user_id
    fresh = [world.user(f"{name}@example.com", "sales", name) for name in ("doomed", "next")]
    assert doomed.tenant_id < fresh[0].tenant_id < fresh[1].tenant_id
    assert last.user_id < fresh[0].user_id < fresh[1].user_id


@pytest.mark.sqlite_only
def test_the_command_states_the_counts_and_leaves_no_text_in_the_files(shop, shared):
    home = shop.world.settings.home

    def is_in_files():
        return any(MARK.encode() in path.read_bytes() for path in home.iterdir())

    furnish(shop.world, "doomed", MARK, *shared)
    # What was deleted earlier stays in free pages, on the builds of SQLite that do not overwrite it.
    with closing(sqlite3.connect(home / "steward.db")) as earlier:
        earlier.executescript(
            f"PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT '{MARK * 90_000}' AS text; DROP TABLE t"
        )
    unconfirmed = run(home, "tenant", "erase", "doomed", fails=True)
    assert "holds 2 records, 3 logged changes, 3 conversations, 1 file, 1 pin, 1 upload, 2 users" in unconfirmed.stdout
    assert ("--yes" in unconfirmed.stderr, is_in_files()) == (True, True)
    run(home, "tenant", "erase", "doomed", "--yes")
    assert not is_in_files()
    assert shop.outsider.invoke("search_customer")["items"][0]["name"] == "Faraway"


@pytest.mark.both_databases
def test_what_has_expired_is_cleaned_up_and_nothing_else(shop, shared):
    world = shop.world
    furnish(world, "elsewhere", MARK, *shared)
    before = everything(world)
    clean_up(world.services)
    assert everything(world) == before
    world.clock.advance(days=400)
    clean_up(world.services)
    after = everything(world)
    assert {name for name, rows in after.items() if before[name] and not rows} == {
        *("export_parts", "exports", "failed_attempts", "gates", "invitations", "known_sources", "sign_ins"),
        *("spent_vouchers", "upload_parts", "uploads"),
    }
    # A conversation with an agent is kept.
    assert {name for name, rows in after.items() if rows and rows != before[name]} == {"conversations", "messages"}


@pytest.mark.both_databases
def test_no_sample_of_its_values_stays_in_the_statistics(shop):
    database, doomed = shop.world.database, shop.outsider.principal
    shop.outsider.create("customer", {"name": MARK}, {"name": MARK})
    if database.is_sqlite:
        # As the builds that keep samples would have it.
        sampling = ["PRAGMA writable_schema = ON", f"CREATE TABLE sqlite_stat4 AS SELECT '{MARK}' AS sample"]
        samples = "SELECT sample FROM sqlite_stat4"
    else:
        sampling, samples = ["ANALYZE"], "SELECT concat(most_common_vals, histogram_bounds) FROM pg_stats"

    def is_sampled():
        with database.snapshot() as connection:
            return MARK in "".join(connection.exec_driver_sql(samples).scalars())

    with database.write() as session:
        for statement in sampling:
            session.connection().exec_driver_sql(statement)
    assert is_sampled()
    assert erase_tenant(database, doomed.domain.id, doomed.tenant.uuid)
    assert not is_sampled()
