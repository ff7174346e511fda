from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from html import unescape

import pytest
import sqlalchemy as sa

from models import jsontext
from records.query import Query
from tests.blueprints.pages.record_forms import Form
from tests.blueprints.pages.visiting import signed_in, words
from tests.support.oddities import add_oddities
from tests.support.shop import DOCUMENT


def editing(person, entity, record):
    return Form(signed_in(person), f"/records/{entity}/{record['uuid']}/edit")


def written_by_forms(world):
    with world.database.read() as session:
        return list(session.scalars(sa.text("SELECT operation FROM journal WHERE channel = 'form' ORDER BY id")))


def test_every_type_goes_in_through_its_own_control(world):
    person, _ = add_oddities(world)
    form = Form(signed_in(person), "/records/sample/new")
    kinds = {name: each.get("type", each["tag"]) for name, each in form.controls.items()}
    expected = {"notes": "textarea", "price": "number", "passed": "select", "made": "date", "seen": "datetime-local"}
    assert {name: kinds[f"field.{name}"] for name in expected} == expected
    assert (form.controls["field.price"]["step"], form.sent["field.made"]) == ("0.001", "2026-07-15")
    assert "As on its label." in form.response.text
    form.fill(name="Nut", notes="a\nb", price="0.125", passed="false", seen="2026-07-01T09:30", grade="B")
    form.fill(tags="x\n\ny", sizes=["S", "L"], extra='{"n": 1.10}', ticket="mine", maker_code="7")
    uuid = form.fill(**{'a "b"\n&c=%20 名': "odd"}).send().location.partition("?")[0].rpartition("/")[2]
    stored = person.view.get("sample", uuid)
    assert {name: value for name, value in stored.items() if value is not None and not name.endswith("_at")} == {
        "uuid": uuid,
        "name": "Nut",
        "notes": "a\nb",
        "count": 1,
        "price": Decimal("0.125"),
        "passed": False,
        "made": date(2026, 7, 15),
        "seen": datetime(2026, 7, 1, 13, 30, tzinfo=UTC),
        "grade": "B",
        "tags": ["x", "y"],
        "sizes": ["S", "L"],
        "extra": {"n": Decimal("1.10")},
        "ticket": "mine",
        'a "b"\n&c=%20 名': "odd",
        "maker_code": 7,
    }


def test_an_edit_writes_only_what_was_changed(world):
    person, record = add_oddities(world)
    assert editing(person, "sample", record).send().location.endswith("done=unchanged")
    assert written_by_forms(world) == []
    editing(person, "sample", record).fill(grade="A", passed="").send()
    assert jsontext.dumps(person.view.get("sample", record["uuid"])) == jsontext.dumps(
        record | {"grade": "A", "passed": None}
    )
    assert written_by_forms(world) == ["update"]


def test_a_changed_value_keeps_what_its_text_cannot_say(world):
    person, record = add_oddities(world)
    form = editing(person, "sample", record)
    form.fill(seen="2026-11-01T01:45", notes="a\nb", visits=form.sent["field.visits"] + "\n2026-01-01 10:00")
    form.fill(tags=form.sent["field.tags"].replace("[", '["new",')).send()
    stored = person.view.get("sample", record["uuid"])
    assert stored["seen"].astimezone(UTC) == datetime(2026, 11, 1, 6, 45, tzinfo=UTC)
    assert (stored["notes"], stored["tags"]) == ("a\r\nb", ["new", "a\nb", "", " c"])
    assert stored["visits"][0].isoformat() == record["visits"][0].isoformat()


def test_each_problem_is_beside_its_field_and_the_input_is_kept(world):
    person, _ = add_oddities(world)
    typed = {"name": " ", "price": "1.2345", "seen": "2026-03-08T02:30", "extra": "{oops", "grade": "Z", "line": "kept"}
    form = Form(signed_in(person), "/records/sample/new").fill(**typed)
    form.send(422)
    assert {name: form.sent[f"field.{name}"] for name in typed} == typed
    problems = {
        "name": "Name is required",
        "price": "at most 3 decimal",
        "seen": "skip",
        "extra": "JSON",
        "grade": "A, B",
    }
    for field, problem in problems.items():
        assert problem in form.problem(field)
    assert written_by_forms(world) == []


def test_the_stores_refusals_reach_their_fields(shop):
    form = editing(shop.sales, "order", shop.orders[0])
    form.fill(number="2").send(422)
    assert unescape(form.problem("number")) == 'Number is unique, and another order already has "2".'
    pages = []
    for uuid in (shop.south["uuid"], "nowhere"):
        form.fill(number="1", customer_uuid=uuid).send(422)
        pages.append(form.response.text.replace(uuid, ""))
    assert form.problem("customer_uuid") == "Customer must be a record that you can see."
    assert pages[0] == pages[1]
    assert "outside the records" in form.fill(customer_uuid="").send(422).text


@pytest.mark.both_databases
def test_a_colleagues_change_is_kept_or_asked_about(shop):
    order = shop.orders[0]

    def stored(*names):
        return [str(shop.admin.view.get("order", order["uuid"])[name]) for name in names]

    mine = editing(shop.sales, "order", order).fill(total="11", due="2026-08-01", number="9")
    editing(shop.admin, "order", order).fill(total="12", status="shipped", number="9").send()
    assert "Keep theirs 12.00 Use mine 11.00" in words(mine.send(409).text)
    assert stored("total", "due") == ["12.00", "2026-06-30"]
    _, (question, overwrite) = mine.radios
    mine.sent[question] = overwrite
    editing(shop.admin, "order", order).fill(total="13").send()
    assert "Keep theirs 13.00" in words(mine.send(409).text)
    mine.sent[question] = "theirs"
    mine.send()
    assert stored("total", "due", "status") == ["13.00", "2026-08-01", "shipped"]
    mine.sent[question] = mine.radios[1][1]
    mine.send()
    assert stored("total") == ["11.00"]


@pytest.mark.both_databases
def test_a_form_sent_twice_makes_one_record(shop):
    form = Form(signed_in(shop.member), "/records/ticket/new").fill(subject="Leak")
    clients = [signed_in(shop.member) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        places = set(pool.map(lambda client: client.post("/records/ticket/new", data=form.sent).location, clients))
    assert (len(places), written_by_forms(shop.world)) == (1, ["create"])
    form.fill(subject="Another").send()
    Form(signed_in(shop.member), "/records/ticket/new").fill(subject="Leak").send()
    assert shop.member.view.run(Query("ticket")).total == 5


def test_hidden_and_read_only_fields_cannot_be_set(shop):
    ticket = shop.tickets[1]
    form = editing(shop.member, "ticket", ticket)
    assert "Fine Read-only 5.00" in words(form.response.text)
    assert "staff" not in form.response.text.lower()
    form.fill(staff_note="mine", subject="Found badge").send()
    assert "Fine cannot be changed" in editing(shop.member, "ticket", ticket).fill(fine="0").send(422).text
    assert shop.admin.view.get("ticket", ticket["uuid"]) == ticket | {"subject": "Found badge"}


def test_a_reference_out_of_reach_outlives_an_edit(shop):
    rules = [DOCUMENT["policies"][0]["rules"][0], {"entity": "order", "can_update": True}]
    shop.world.apply({"policies": [{"role": "sales", "rules": rules}]})
    form = editing(shop.sales, "order", shop.orders[2])
    assert "Solana" not in form.response.text
    form.fill(total="1").send()
    assert shop.admin.view.get("order", shop.orders[2]["uuid"])["customer_uuid"] == shop.south["uuid"]


def test_a_text_too_long_to_send_back_is_left_alone(shop):
    [customer] = shop.admin.create("customer", {"name": "Wordy", "credit_note": "語" * 200_000})
    editing(shop.admin, "customer", customer).fill(name="Brief").send()
    assert shop.admin.view.get("customer", customer["uuid"]) == customer | {"name": "Brief"}


def test_a_role_that_only_creates_finds_the_form_and_sees_no_record(shop):
    rules = [{"entity": "ticket", "can_read": False, "can_create": True}]
    shop.world.apply({"policies": [{"role": "member", "rules": rules}]})
    client = signed_in(shop.member)
    assert 'href="/records/ticket/new"' in client.get("/").text
    form = Form(client, "/records/ticket/new").fill(subject="Idea")
    form.send()
    assert "The ticket was created." in client.get(form.send().location).text
    assert written_by_forms(shop.world) == ["create"]
    assert client.get(f"/records/ticket/{shop.tickets[0]['uuid']}").status_code == 404


def test_deleting_names_the_record_and_spares_one_that_is_referred_to(shop):
    client = signed_in(shop.sales)
    used, unused = (f"/records/customer/{each['uuid']}/delete" for each in (shop.north, shop.zurich))
    assert "Delete the customer “Zürich Tools”?" in client.get(unused).text
    assert written_by_forms(shop.world) == []
    assert "among them 2 orders" in Form(client, used).send(409).text
    assert "The customer was deleted." in client.get(Form(client, unused).send().location).text
    assert written_by_forms(shop.world) == ["delete"]
    assert client.post(f"/records/order/{shop.orders[0]['uuid']}/delete").status_code == 403


def test_what_is_out_of_reach_is_missing_on_every_route(shop):
    client = signed_in(shop.sales)
    ends = [("GET", ""), *((method, end) for method in ("GET", "POST") for end in ("/edit", "/delete"))]
    cases = [
        (method, "/records/customer/{}" + end, r["uuid"]) for method, end in ends for r in (shop.south, shop.foreign)
    ]
    cases += [(method, "/records/{}/x" + end, "ticket") for method, end in ends]
    cases += [("GET", "/records/{}/" + end, "ticket") for end in ("new", "filter", "filtered", "choices")]
    cases += [("GET", f"/records/order/{end}?path={{}}", "cost") for end in ("filter", "filtered", "choices")]
    cases += [
        ("GET", f'/{root}/order?filter={{{{"customer.{{}}":1}}}}', "credit_note") for root in ("records", "counts")
    ]
    for method, path, secret in cases:
        real, invented = (client.open(path.format(each), method=method) for each in (secret, "xyzzy"))
        assert real.status_code in (404, 422), path
        assert real.text == invented.text.replace("xyzzy", secret), path
