"""Changes that take more than one message, as whole turns through the API. The dialogues are model-written.

Steps are parted by " | ". "!" approves the card and "~" rejects it, each with any note that follows.
"""

import pytest

from agent.gates import find_gate
from agent.messages import AssistantMessage, UserMessage
from agent.planner.dialogue import respond
from agent.planner.replies import Gap, Reply, Unfinished, memo
from records.query import Query
from records.wording import named
from tests.agent.planner.conftest import NAME, attributes

BOOKING = {
    "name": "Booking",
    "attributes": attributes(
        title=NAME,
        room={"type": "string", "values": ["attic", "cellar"], "mandatory": True},
        seats={"type": "integer", "mandatory": True},
        starts_at={"type": "datetime", "mandatory": True},
        customer_uuid={"type": "string", "mandatory": True},
    ),
    "references": [{"name": "Customer"}],
}


@pytest.fixture
def admin(request, steps):
    """A firm of the test's own only where the steps write to it."""
    return request.getfixturevalue("firm" if "!" in steps else "still").admin


def talk(person, steps, reply=None):
    for step in steps.split(" | "):
        if step[0] in "!~":
            reply = person.confirm(reply, approved=step[0] == "!", **({"user_message": step[1:]} if step[1:] else {}))
        else:
            reply = person.chat(step, **({"session_id": reply["session_id"]} if reply else {}))
    return reply


def card(person, steps):
    """The change that waits after the steps."""
    reply, world = talk(person, steps), person.world
    assert reply.get("confirmation"), reply["response"]
    with world.database.read() as session:
        return find_gate(session, reply["session_id"], reply["confirmation"]["gate_id"], world.clock()).change


def shown(change):
    return change.operation, {each.title: each.after for each in change.records}


def column(person, entity, field):
    return [each[field] for each in person.view.items(Query(entity))]


CLOSED = {"status": "closed"}
TICKETS = ["Printer jam", "Lost badge", "Door code"]


@pytest.mark.parametrize(
    "words", ["undo", "Oops, undo that!", "take that back", "change it back", "can I revert that?", "my mistake"]
)
def test_everyday_words_undo_the_latest_change(firm, words):
    assert talk(firm.admin, f"close ticket 7 | ! | {words} | !")["response"] == 'Undone: updated ticket "Printer jam".'
    assert column(firm.admin, "ticket", "status") == ["open"] * 3


@pytest.mark.parametrize(
    ("words", "operation", "title"),
    [
        ("undo the delete", "create", "Door code"),
        ("bring it back", "create", "Door code"),
        ("restore Door code", "create", "Door code"),
        ("undo the change to ticket 7", "update", "Printer jam"),
        ("revert the price increase", "update", "Chai"),
        ("undo | ! | undo", "update", "Chai"),
    ],
)
def test_an_undo_finds_the_change_that_is_meant(firm, words, operation, title):
    made = "close ticket 7 | ! | delete ticket 9 | ! | raise the price of Chai by 5% | ! | close ticket 8 | !"
    change = card(firm.admin, f"{made} | {words}")
    assert change.undoes
    assert (change.operation, [each.title for each in change.records]) == (operation, [title])


@pytest.mark.parametrize(
    ("steps", "title"),
    [
        ('close ticket 7 | ! | rename ticket 8 to "Tray 7" | ! | undo ticket 7', "Printer jam"),
        ('close ticket 7 | ! | rename ticket 8 to "Tray 7" | ! | undo 7', "Printer jam"),
        ("close ticket 7 | ! | delete ticket 8 | undo ticket 7", "Printer jam"),
        ("close ticket 7 | ! | close ticket 8 | ! | undo | undo ticket 7", "Printer jam"),
        ("close ticket 7 | ! | close ticket 8 | ! | undo the last ticket change", "Lost badge"),
    ],
)
def test_a_named_undo_is_of_that_record(firm, steps, title):
    change = card(firm.admin, steps)
    assert change.undoes
    assert shown(change) == ("update", {title: {"status": "open"}})


def test_a_value_held_out_of_reach_is_asked_for_again(firm):
    question = talk(firm.agent, 'add a ticket called "Lift" with number 9')
    assert question["response"] == "Another ticket already has the number 9. What is the new ticket's number?"
    talk(firm.agent, "10", question)
    assert column(firm.agent, "ticket", "number") == [7, 8, 10]


def test_a_uuid_reads_as_its_record_only_within_reach(still):
    uuid = still.uuids["tools"]
    for person, words in ((still.admin, "Zürich Tools AG"), (still.agent, uuid)):
        view = person.view
        assert named(view, view.path("customer", "uuid"), uuid) == words
        assert named(view, view.path("ticket", "customer.uuid"), uuid) == words
        assert named(view, view.path("customer", "uuid"), "no such") == "no such"


def test_redo_goes_forward_in_the_order_of_the_changes(firm):
    reply = talk(firm.admin, "close ticket 7 | ! | close ticket 8 | ! | undo | ! | undo | ! | redo | !")
    assert reply["response"] == 'Redone: updated ticket "Printer jam".'
    talk(firm.admin, "redo | !", reply)
    assert column(firm.admin, "ticket", "status") == ["closed", "closed", "open"]


def test_an_undo_by_button_can_be_redone_in_words(firm):
    reply = talk(firm.admin, "close ticket 7 | !")
    firm.admin.post(f"/ai/v1/changes/{firm.admin.view.latest_change(reply['session_id'])}/undo")
    talk(firm.admin, "redo that | !", reply)
    assert column(firm.admin, "ticket", "status")[0] == "closed"


def test_a_typed_yes_shows_the_undo_again(firm):
    again = talk(firm.admin, "close ticket 7 | ! | undo | yes")
    assert "Only the Approve button" in again["response"]
    assert column(firm.admin, "ticket", "status")[0] == "closed"
    talk(firm.admin, "!", again)
    assert column(firm.admin, "ticket", "status")[0] == "open"


def test_a_refused_undo_says_why(firm):
    assert "which you may not do" in talk(firm.agent, "add a ticket called Lift | undo")["response"]


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("undo", "nothing to undo"),
        ("redo", "nothing to redo"),
        ("close ticket 7 | ! | close ticket 8 | undo", "That change is dropped"),
        ("close ticket 7 | ! | close ticket 8 | undo ticket 8", "nothing of it to undo"),
        ("delete ticket 7 | ! | delete ticket 8 | undo the delete", "nothing of it to undo"),
        ('rename ticket 8 to "Tray 7" | ! | undo ticket 7', "I can't tell which recent change"),
        ('rename ticket 8 to "Printer ink" | ! | close ticket 7 | ! | undo printer', "Which change do you mean?"),
        ("close all tickets | ! | close tickets 7 and 8", 'The 2 tickets already have status "closed"'),
        ("make ticket 7 high priority", 'The ticket "Printer jam" already has priority "high"'),
        ("Don't close ticket 7", "Nothing was changed."),
        ("no, please do not add a ticket", "Nothing was changed."),
        ("close ticket 7 | don't close ticket 7", "That change is dropped"),
        ("close ticket 7 | ! | don't close ticket 7", 'say "undo"'),
        ("add a ticket | don't create it", "nothing was created"),
        ("change ticket 8 from closed to in progress", "There is no ticket where number is 8 and status is closed"),
        ("close ticket 7 | ! | undo the change to ticket 8", "I can't tell which recent change"),
        ("close ticket 7 | ! | undo and close ticket 8", "I can't tell which recent change"),
        ("close all tickets | ! | undo the change to ticket 8", "can only be undone as a whole"),
        ("close ticket 7 | ! | undo | ! | undo the change to ticket 7", "undone already"),
        ("deactivate zurich", "Which customer do you mean?"),
        ("deactivate zurich | never mind", "nothing was changed"),
        ("tickets | delete it", "Which ticket do you mean?"),
        ("tickets | delete the fifth one", "I can't tell which of the tickets shown"),
        ("close ticket 7 | ~still in progress", "I have not acted on your note"),
        ("close ticket 7 | ~add a customer called Foo", "I have not acted on your note"),
        ("close all tickets | ~only those from March", "None of these tickets match that"),
        ("raise all prices by 5% | ~make it 10", "Which do you mean?"),
    ],
)
def test_no_card_comes_of_it_and_the_reply_says_why(admin, steps, said):
    reply = talk(admin, steps)
    assert said in reply["response"]
    assert not reply.get("confirmation")


@pytest.mark.parametrize(
    ("answer", "saved"),
    [
        ("Printer on fire", {"subject": "Printer on fire"}),
        ("Order arrived late", {"subject": "Order arrived late"}),
        ("the subject is Lift stuck", {"subject": "Lift stuck"}),
        ('"show open tickets"', {"subject": "show open tickets"}),
        ("Lift stuck, priority high", {"subject": "Lift stuck", "priority": "high"}),
        ("I don't know | Lift stuck", {"subject": "Lift stuck"}),
        ("Cancel my plan | yes", {"subject": "Cancel my plan"}),
        ("Cancel my plan | no | Lift stuck", {"subject": "Lift stuck"}),
    ],
)
def test_the_next_message_completes_a_create(firm, answer, saved):
    question = talk(firm.admin, "open a ticket")
    assert question["response"] == "What is the new ticket's subject?"
    talk(firm.admin, answer, question)
    [new] = firm.admin.view.items(Query("ticket"))[3:]
    assert saved.items() <= new.items()


def test_several_missing_fields_are_asked_for_in_turn(firm):
    firm.world.apply({"schemas": [BOOKING]})
    reply = talk(firm.admin, "new booking | Spring party")
    assert [each["label"] for each in reply["choices"]] == ["attic", "cellar"]
    for step, said in [
        ("roof", '"roof" is not one of its values. What is the new booking\'s room?'),
        ("2", "seats?"),
        ("lots", '"lots" is not a whole number'),
        ("2.5", "Seats takes a whole number"),
        ("1", "starts at?"),
        ("tomorrow at 3pm", "customer?"),
        ("Acme Crop", "Did you mean this?"),
        ("no", "customer?"),
        ("zurich", "Which customer do you mean?"),
    ]:
        reply = talk(firm.admin, step, reply)
        assert said in reply["response"]
    assert column(firm.admin, "booking", "title") == []
    talk(firm.admin, "Toys", reply)
    [new] = firm.admin.view.items(Query("booking"))
    assert (new["title"], new["room"], new["seats"]) == ("Spring party", "cellar", 1)
    assert (new["starts_at"].isoformat(), new["customer_uuid"]) == ("2026-07-16T15:00:00+00:00", firm.uuids["toys"])


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("show open tickets", "No ticket was created."),
        ("how many orders", "There are 60 orders."),
        ("close ticket 7", "No ticket was created."),
        ("never mind | Lift stuck", "I don't know"),
        ("undo", "nothing was created"),
        ("revenue by month", "the new ticket's subject?"),
        ("shwo open tickets", "the new ticket's subject?"),
        ("list the flurbs", "the new ticket's subject?"),
        ("close ticket 99", "the new ticket's subject?"),
        ("add a customer called Foo", "the new ticket's subject?"),
        ("what do you mean?", "the new ticket's subject?"),
        ("Acme Corp", "the new ticket's subject?"),
        ("on second thought, don't", "the new ticket's subject?"),
        ("stock of Blorp", "the new ticket's subject?"),
        ("Do not close my account", "the new ticket's subject?"),
        ("thanks", "the new ticket's subject?"),
        ("Lost badge", "already exists"),
        ("Lift stuck and high", "Which do you mean?"),
    ],
)
def test_what_may_be_no_answer_never_becomes_a_value(still, answer, said):
    assert said in talk(still.admin, f"add a ticket | {answer}")["response"]
    assert column(still.admin, "ticket", "subject") == TICKETS
    assert len(column(still.admin, "customer", "name")) == 4


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ("add a customer called Acme Crop", 'The customer "Acme Corp" already exists.'),
        ("add a customer called Zurich Tools AG", 'The customer "Zürich Tools AG" already exists.'),
        ("add a customer called Foo Ltd with country Germny", 'Other customers have the country "Germany".'),
        ("add a customer called Foo Ltd with email 12345", "is not an email address"),
        ("add a customer called Foo Ltd with email orders@acme.example", "Another customer already has the email"),
        ("add a customer called Foo Ltd with signup date Friday", "Which do you mean?"),
        ("add a customer called Foo Ltd with signup date 03/04/2026", "Which do you mean?"),
        ("add a customer called Foo?", "Do you want this?"),
    ],
)
def test_a_create_in_doubt_is_asked_about(planned, request_, said):
    assert said in planned(request_).text


def test_a_question_outlives_no_change_of_rights(still):
    begun = Unfinished(respond(still.admin.view, "add a product", []).unfinished.call, (Gap("name"),))
    messages = [AssistantMessage("?", markdown=False, reasoning=memo(begun)), UserMessage("Fizz")]
    assert respond(still.admin.view, "Fizz", messages).arguments == {"name": "Fizz"}
    assert respond(still.agent.view, "Fizz", messages) == Reply(
        "That change can no longer be made as it was begun, so nothing was changed. Ask again."
    )


def tickets(values, *places):
    return "update", {TICKETS[place]: values for place in places}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("Unassign ticket 7", tickets({"assignee": None}, 0)),
        ("deactivate zurich | the one in Bern", ("update", {"Zurich Toys": {"active": False}})),
        ("deactivate zurich | the second one", ("update", {"Zurich Toys": {"active": False}})),
        ("deactivate zurich | update Zurich Toys", ("update", {"Zurich Toys": {"active": False}})),
        ("deactivate zurich | delete customer Zurich Toys", ("delete", {"Zurich Toys": {}})),
        ("deactivate zurich | update Zurich Toys segment hotel", ("update", {"Zurich Toys": {"segment": "hotel"}})),
        ("close all tickets | ~delete ticket 9", ("delete", {"Door code": {}})),
        ("change status from open to closed for high priority tickets", tickets(CLOSED, 0)),
        ("change the priority of tickets from high to normal", tickets({"priority": "normal"}, 0)),
        ("move all tickets from normal to high", tickets({"priority": "high"}, 1, 2)),
        ("change the stock of Chai from 39 to 5", ("update", {"Chai": {"UnitsInStock": 5}})),
        ("delete an order | over 50 | 57", ("delete", {"57": {}})),
        ("tickets | close them", tickets(CLOSED, 0, 1, 2)),
        ("tickets | close the high priority ones", tickets(CLOSED, 0)),
        ("tickets | close all of them except the first one", tickets(CLOSED, 1, 2)),
        ("tickets | close the first one | ! | close the last one", tickets(CLOSED, 2)),
        ("high priority tickets | close all tickets", tickets(CLOSED, 0, 1, 2)),
        ("subjects of tickets | delete the second one", ("delete", {"Lost badge": {}})),
        ("close ticket 8 | ! | make it high priority", tickets({"priority": "high"}, 1)),
        ("orders | delete the last one", ("delete", {"50": {}})),
        ("top 2 orders | delete those", ("delete", {"59": {}, "60": {}})),
        ("top customer by number of orders | deactivate it", ("update", {"Acme Corp": {"active": False}})),
        ("reassign other's tickets to agent", tickets({"assignee": "agent@example.com"}, 2)),
        ("add 3 to the stock of Chai", ("update", {"Chai": {"UnitsInStock": 42}})),
        ("take agent off ticket 8", tickets({"assignee": None}, 1)),
        ("double the stock of Chai", ("update", {"Chai": {"UnitsInStock": 78}})),
        ("close ticket 7 | ~set it to in progress instead", tickets({"status": "in_progress"}, 0)),
        ("close ticket 7 | ~sorry, I meant ticket 8", tickets(CLOSED, 1)),
        ("close ticket 8 | ~also make it high priority", tickets(CLOSED | {"priority": "high"}, 1)),
        ("delete ticket 7 | ~just close it instead", tickets(CLOSED, 0)),
        ("close all tickets | ~not the high priority ones", tickets(CLOSED, 1, 2)),
        ("close all tickets | only ticket 9", tickets(CLOSED, 2)),
    ],
)
def test_the_card_shows_what_the_dialogue_asks_for(admin, steps, expected):
    assert shown(card(admin, steps)) == expected


@pytest.mark.parametrize(
    ("steps", "price"),
    [
        ("products | raise these prices by 5%", "18.90"),
        ("take 10% off all products", "16.20"),
        ("put prices up 50%", "27.00"),
        ("cut the price of Chai by 5% | ~no, make it 10%", "16.20"),
        ("products | bump those up by 50 cents", "18.50"),
        ("cut all prices by 20% | ~too much, do 10%", "16.20"),
        ("raise the price of Chai by 1 | no, 2", "20.00"),
        ("raise all prices by 5% | ~6% | ~7% | ~8% | ~9% | ~10%", "19.80"),
    ],
)
def test_a_relative_change_comes_to_the_right_price(firm, steps, price):
    talk(firm.admin, f"{steps} | !")
    assert str(column(firm.admin, "product", "UnitPrice")[0]) == price


def test_a_note_with_another_verb_does_not_narrow(still):
    reply = talk(still.admin, "close all tickets | only delete ticket 9")
    assert "closed" not in str(reply.get("confirmation"))


def test_those_are_all_of_a_paged_list(firm):
    assert len(card(firm.admin, "orders over 5 | mark those as shipped").records) == 55
