"""What the user has before them, as whole turns through an agent's API. The cases are model-written.

Steps are parted by " | ", and all are sent with the same context.
"""

from contextlib import closing
from types import SimpleNamespace

import pytest

from agent.gates import find_gate
from app import Settings
from tests.agent.planner.conftest import NAME, NUMBER, attributes
from tests.support.agents import Agent
from tests.support.world import World

OF_CUSTOMER = [{"name": "Customer"}]
DOCUMENT = {
    "schemas": [
        {"name": "Customer", "attributes": attributes(name=NAME, email="string", city="string")},
        {
            "name": "Order",
            "attributes": attributes(number=NUMBER, status=["open", "shipped"], total="decimal", order_date="date"),
            "references": OF_CUSTOMER,
        },
        {"name": "Invoice", "attributes": attributes(number=NUMBER, amount="decimal"), "references": OF_CUSTOMER},
        {
            "name": "Ticket",
            "attributes": attributes(
                number=NUMBER, subject=NAME, status=["open", "closed"], priority=["normal", "high"], assignee="string"
            ),
            "references": OF_CUSTOMER,
        },
    ],
    "policies": [
        {
            "role": "local",
            "rules": [
                {"entity": "customer", "filter_field": "city", "filter_match": "$user.city"},
                {"entity": "order"},
            ],
        }
    ],
}
CUSTOMERS = {"fjord": ("Fjord Foods", "Oslo"), "lark": ("Lark Inn", "Leeds"), "twin": ("Lark Inn", "York")}
ORDERS = [
    ("fjord", "open", 100, "2026-07-02"),
    ("fjord", "shipped", 20, "2026-06-10"),
    ("fjord", "open", 3, "2025-03-01"),
    ("lark", "open", 4000, "2026-07-03"),
    ("twin", "shipped", 50000, "2025-05-05"),
]


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with closing(World(Settings(tmp_path_factory.mktemp("desk")))) as world:
        world.apply(DOCUMENT)
        admin, uuids = world.user("admin@example.com", "domain_admin"), {}

        def add(key, entity, customer=None, **values):
            [record] = admin.create(entity, values | ({"customer_uuid": uuids[customer]} if customer else {}))
            uuids[key] = record["uuid"]

        for key, (name, city) in CUSTOMERS.items():
            add(key, "customer", name=name, city=city, email=f"post@{key}.example")
        for number, (customer, status, total, day) in enumerate(ORDERS, 1):
            add(f"o{number}", "order", customer, number=number, status=status, total=total, order_date=day)
        for number, (customer, amount) in enumerate((("fjord", 70), ("fjord", 7), ("lark", 900)), 1):
            add(f"i{number}", "invoice", customer, number=number, amount=amount)
        add("jam", "ticket", "fjord", number=7, subject="Paper jam")
        add("leak", "ticket", "lark", number=8, subject="Roof leak")
        agent = Agent(admin, "customer", "order", "invoice", "ticket", read_only=False)
        local = world.user("local@example.com", "local", attributes={"city": "Oslo"})
        yield SimpleNamespace(world=world, admin=admin, local=local, agent=agent, uuids=uuids)


def talk(desk, selected, steps, person=None):
    reply, context = None, {"selected": [desk.uuids.get(each, each) for each in selected.split()]}
    for step in steps.split(" | "):
        going_on = {"conversation_id": reply["conversation_id"]} if reply else {}
        reply = desk.agent.ask(person or desk.admin, step, context=context, **going_on)
    return reply


def said(desk, selected, steps, person=None):
    """The reply's words, or the change that waits on its card."""
    reply = talk(desk, selected, steps, person)
    if not reply.get("confirmation"):
        return reply["content"]
    with desk.world.database.read() as session:
        change = find_gate(session, reply["session_id"], reply["confirmation"]["gate_id"], desk.world.clock()).change
    return f"{change.operation} {sorted((each.title, each.after) for each in change.records)}"


FJORD = "customer name is Fjord Foods"
WHICH = 'Which customer do you mean by "this customer"? Ask again with its name or number.'


@pytest.mark.parametrize(
    ("selected", "steps", "words"),
    [
        ("fjord", "this customer", "Found 1 customer where name is Fjord Foods."),
        ("twin", "orders for this client", "1 order where customer name is Lark Inn and customer email is post@twin"),
        ("fjord", "this customer's open orders", f"Found 2 orders where status is open and {FJORD}."),
        ("fjord", "this customers orders", f"Found 3 orders where {FJORD}."),
        ("fjord", "how many orders does this customer have?", f"There are 3 orders where {FJORD}."),
        ("fjord", "total of their invoices", f"is 77.00, over invoices where {FJORD}."),
        ("fjord", "orders for this customer | what is its email", "Fjord Foods. Email: post@fjord.example."),
        ("fjord", "revenue by month for this customer", "Jul 2026 is highest, with revenue 100.00. Found 3 groups"),
        ("fjord", "orders this year", "Found 3 orders where order date is this year"),
        ("fjord", "orders for this customer | only last year", f"Found 1 order where {FJORD} and order date is last"),
        ("fjord", "orders for this customer | export that", "Exported 3 rows"),
        ("fjord", "list customers | total of their invoices", "is 977.00"),
        ("", "customers in Leeds or York | their tickets", "Found 1 ticket where customer city is"),
        ("", "customers in Oslo or York | orders for these customers", "Found 4 orders where customer city is"),
        ("", "customers not in Oslo | orders for those customers", "Found 2 orders"),
        ("", "customers not in Oslo | how many orders do they have", "There are 2 orders"),
        ("", "customers with invoices | their orders", "Found 4 orders"),
        ("", "customers in Oslo | orders for these customers", "Found 3 orders where customer city is Oslo."),
        ("", "top 2 customers by total order total | their orders", "Found 2 orders"),
        ("o1 o4", "list orders | total of these orders", "is 4,100.00, over orders where number is 1 or 4."),
        ("o1 o4", "list orders | total of those orders", "is 54,123.00, over all orders."),
        ("o2", "show the current order", "Found 1 order where number is 2."),
        ("o4", "who is this order's customer", "Customer: Lark Inn."),
        ("o1", "invoices for this customer", f"Found 2 invoices where {FJORD}."),
        ("o1", "invoices for this order's customer", f"Found 2 invoices where {FJORD}."),
        ("", "show customer Fjord Foods | orders for this customer | invoices for that customer", "2 invoices"),
        ("", "top customer by number of orders | invoices for that customer", f"2 invoices where {FJORD}."),
        ("lark", "add a ticket for this customer | Door stuck", "Customer: Lark Inn."),
    ],
)
def test_a_question_is_about_the_record_at_hand(desk, selected, steps, words):
    assert words in said(desk, selected, steps).partition("\n")[0]


def test_a_pronoun_with_a_noun_of_its_own_is_not_the_record_at_hand(desk):
    assert said(desk, "fjord", "customers and their orders") == said(desk, "", "customers and their orders")


@pytest.mark.parametrize(
    ("selected", "steps", "change"),
    [
        ("jam", "show ticket 8 | close this ticket", "update [('Paper jam', {'status': 'closed'})]"),
        ("jam", "show ticket 8 | close it", "update [('Roof leak', {'status': 'closed'})]"),
        ("jam", "list orders | delete this", "delete [('Paper jam', {})]"),
        ("jam", "set the priority to high", "update [('Paper jam', {'priority': 'high'})]"),
        ("jam", "set the assignee to bob for ticket 8", "update [('Roof leak', {'assignee': 'bob'})]"),
        ("jam", "close ticket 8 | no, delete that ticket instead", "delete [('Roof leak', {})]"),
        ("jam", "close ticket 8 | sorry, I meant this ticket", "update [('Paper jam', {'status': 'closed'})]"),
        ("o1 o4", "delete the selected orders", "delete [('1', {}), ('4', {})]"),
        ("o1", "remove this order's customer", "update [('1', {'customer_uuid': None})]"),
    ],
)
def test_a_card_shows_the_record_that_was_meant(desk, selected, steps, change):
    assert said(desk, selected, steps) == change


def test_it_is_not_the_page_just_after_a_card_for_another_record(desk):
    assert not talk(desk, "jam", "close ticket 8 | no | delete it").get("confirmation")


@pytest.mark.parametrize(
    ("selected", "steps"),
    [
        ("", "how many orders for this customer"),
        ("", "add a ticket for this customer"),
        ("", "list customers | export this customer"),
        ("", "show customer Fjord Foods | orders for Lark Inn | tickets for this customer"),
        ("fjord lark", "show this customer"),
        ("o1 o4", "orders for this customer"),
    ],
)
def test_with_no_one_record_it_asks(desk, selected, steps):
    assert said(desk, selected, steps) == WHICH


def test_a_record_out_of_reach_reads_as_a_missing_one(desk):
    missing = "00000000-0000-7000-8000-000000000000"
    assert FJORD in said(desk, "fjord", "orders for this customer", desk.local)
    for selected in ("lark", "o4", missing):
        assert said(desk, selected, "orders for this customer", desk.local) == WHICH


@pytest.mark.parametrize(
    ("answer", "is_offered"),
    [
        *((each, True) for each in ("email Bob the report", "remind me tomorrow", "ping bob about it", "this order")),
        *(
            (each, False)
            for each in ("Email not working", "Phone line down", "Print queue stuck", "Email bounces to spam")
        ),
    ],
)
def test_an_errand_is_offered_as_a_subject_and_not_taken_for_one(desk, answer, is_offered):
    opening = f'Is "{answer}" the new' if is_offered else f'Created ticket "{answer}"'
    assert said(desk, "", f"add a ticket | {answer}").startswith(opening)
