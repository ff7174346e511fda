"""Whole turns with the built-in provider, through the API."""

import pytest


def closed(firm):
    return [each["number"] for each in firm.admin.invoke("search_ticket", filters={"status": "closed"})["items"]]


def test_an_answer_shows_how_the_question_was_read(firm):
    answers = {
        "how many customers are in Switzerland": "There are 2 customers where country is Switzerland.",
        "how many customers are in Germany": "There is 1 customer where country is Germany.",
        "how many closed tickets": "There are no tickets where status is closed.",
        "orders": "Showing 50 of 60 orders.",
        "top 2 orders": 'Found 2 orders, sorted by total (highest first). First is order "60", with total 60.00.',
        "orders over 57, highest first": "Found 3 orders where total is over 57, sorted by total (highest first).",
        "price of Chai": "Found 1 product where name is Chai. Unit price: 18.00.",
    }
    assert {question: firm.admin.chat(question)["response"] for question in answers} == answers


def test_help_gives_examples(firm):
    for message in ("hello!", "What can I ask?"):
        assert "• How many pending orders are there?" in firm.admin.chat(message)["response"]


@pytest.mark.parametrize("pick", ["2", 'update customer "Zurich Toys": active No'])
def test_a_choice_is_picked_by_number_or_label(firm, pick):
    session = firm.admin.chat("deactivate zurich")["session_id"]
    assert "No customer or choice has that number" in firm.admin.chat("7", session_id=session)["response"]
    waiting = firm.admin.chat(pick, session_id=session)
    assert firm.admin.confirm(waiting)["response"] == 'Updated customer "Zurich Toys".'


def test_a_rejected_change_is_not_made(firm):
    assert firm.admin.confirm(firm.admin.chat("close ticket 7"), approved=False)["response"] == "Nothing was changed."
    assert closed(firm) == []


def test_a_note_on_one_record_is_not_passed_over(firm):
    reply = firm.admin.confirm(firm.admin.chat("close ticket 7"), user_message="and tell Bo")
    assert reply["response"].startswith('Updated ticket "Printer jam". I have not acted on your note.')


@pytest.mark.parametrize(
    ("note", "left"),
    [
        ("only the high priority ones", [7]),
        ("except ticket 8", [7, 9]),
        ("only those from July, but not Door code", [7, 8]),
    ],
)
def test_a_note_narrows_a_change_to_several(firm, note, left):
    again = firm.admin.confirm(firm.admin.chat("close all open tickets"), user_message=note)
    assert closed(firm) == []
    firm.admin.confirm(again)
    assert closed(firm) == left


def test_a_note_that_is_not_understood_changes_nothing(firm):
    again = firm.admin.confirm(firm.admin.chat("close all open tickets"), user_message="only the easy ones")
    assert "I could not apply your note" in again["response"]
    assert len(again["confirmation"]["affected_records"]) == 3
    assert closed(firm) == []


def test_a_note_that_matches_nothing_is_not_used(firm):
    again = firm.admin.confirm(firm.admin.chat("close all open tickets"), user_message="only those from March")
    assert "is in March 2026. None of these tickets match that" in again["response"]
    assert len(again["confirmation"]["affected_records"]) == 3
    assert closed(firm) == []


@pytest.mark.parametrize("word", ["yes", "OK", "approve", "Yes, please!"])
def test_a_typed_yes_proposes_the_change_again(firm, word):
    session = firm.admin.chat("close ticket 7")["session_id"]
    again = firm.admin.chat(word, session_id=session)
    assert "Only the Approve button" in again["response"]
    assert closed(firm) == []
    firm.admin.confirm(again)
    assert closed(firm) == [7]


@pytest.mark.parametrize("word", ["no", "cancel", "never mind"])
def test_a_typed_no_drops_the_change(firm, word):
    session = firm.admin.chat("close ticket 7")["session_id"]
    reply = firm.admin.chat(word, session_id=session)
    assert "Only the Approve button" in reply["response"]
    assert not reply.get("confirmation")
    assert "No change is waiting" in firm.admin.chat("yes", session_id=session)["response"]
    assert closed(firm) == []


def test_a_create_states_what_was_saved(firm):
    assert firm.admin.chat("create a ticket for Acme called Lift with refund 5")["response"] == (
        'Created ticket "Lift". Status: open. Priority: normal. Refund: 5.00. Customer: Acme Corp.'
    )


def test_ignored_fields_and_failures_are_reported(firm):
    assert firm.agent.chat("create a ticket called Lift with refund 5")["response"] == (
        'Created ticket "Lift". Status: open. Priority: normal. Assignee: agent@example.com. '
        "You cannot set refund, so it was left out."
    )
    assert 'already has status "open"' in firm.admin.chat("reopen ticket 7")["response"]
