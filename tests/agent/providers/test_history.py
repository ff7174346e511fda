import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.messages import AssistantMessage, ToolCall, ToolMessage, UserMessage
from agent.providers.base import ProviderError
from agent.providers.history import fitted, turns_of
from agent.providers.samples import Sample
from agent.tokens import estimate

# Model-written texts, each with the highest count of the tokenizers in benchmarks/count_tokens.py.
COUNTED = json.loads(Path(__file__).with_name("token_counts.json").read_text(encoding="utf-8"))


def found(rows, note="short", **more):
    items = [{"uuid": f"u{n}", "note": note, "blank": None, "created_at": "2026-07-15T12:00:00Z"} for n in range(rows)]
    return {"success": True, "items": items, "count": rows, "total": 5000, "query": {"entity": "ticket"}, **more}


def round_of(*results):
    calls = tuple(ToolCall("search_ticket", {}) for _ in results)
    answers = [ToolMessage(call.id, call.name, result) for call, result in zip(calls, results, strict=True)]
    return [AssistantMessage(calls=calls), *answers]


def sampled(result, room):
    sample = Sample(result)
    assert sample.grow(room) <= room
    return json.loads(sample.text)


def fit(messages, room):
    return fitted(turns_of(messages), room, keeps_reasoning=True)


@pytest.mark.parametrize("name", COUNTED)
def test_the_estimate_is_no_lower_than_a_real_count(name):
    assert estimate(COUNTED[name]["text"]) >= COUNTED[name]["most"]


def test_a_result_that_fits_has_its_columns_once_and_every_row():
    rows = [[f"u{n}", "short", "2026-07-15T12:00:00Z"] for n in range(2)]
    assert sampled(found(2), 500) == {
        "success": True,
        "total": 5000,
        "columns": ["uuid", "note", "created_at"],
        "rows": rows,
    }


def test_a_sample_says_that_it_is_one():
    sample = sampled(found(900, "word " * 400), 1000)
    assert f"You see {len(sample['rows'])} of the 900 rows" in sample["note"]
    assert sample["rows"][0][1].endswith("[cut short]")


def test_one_record_can_be_read_in_full():
    assert sampled(found(1, "word " * 400), 1000)["rows"][0][1] == "word " * 400


def test_a_record_too_wide_for_the_room_gives_some_of_its_columns():
    sample = sampled({"success": True, "items": [{f"field_{n}": "value" for n in range(500)}]}, 400)
    assert (sample["columns"][0], "Some columns are left out" in sample["note"]) == ("field_0", True)


def test_what_the_user_decided_outlasts_rows_and_look_ups():
    said = {"summary": "Changed.", "edited_by_user": {"a": None}, "user_note": "ok", "undone": True, "change_id": "c"}
    look_ups = [message for _ in range(20) for message in round_of(found(50))]
    history = fit([UserMessage("go"), *round_of(found(50, **said)), *look_ups], 700)
    assert json.loads(history[2].text).items() >= said.items()
    assert len(history) < 20


def test_the_latest_turns_are_kept_and_the_one_before_keeps_rows():
    turns = [[UserMessage(f"q{n}"), *round_of(found(50)), AssistantMessage("word " * 100)] for n in range(10)]
    history = fit([*(message for turn in turns for message in turn), UserMessage("the third?")], 1500)
    asked = [each.text for each in history if each.role == "user"]
    assert (asked[-2:], "q0" in asked) == (["q9", "the third?"], False)
    assert len(json.loads(history[-3].text)["rows"]) == 50


texts = st.builds(str.__mul__, st.sampled_from(["word ", "請求", "7"]), st.integers(1, 400))
rounds = st.lists(st.builds(found, st.integers(0, 30), texts), min_size=1, max_size=3).map(lambda each: round_of(*each))
begun = st.builds(lambda text, made: [UserMessage(text), *sum(made, [])], texts, st.lists(rounds, max_size=3))  # noqa: RUF017
endings = st.lists(st.builds(AssistantMessage, texts | st.just(""), reasoning=texts), max_size=1)


@settings(max_examples=60)
@given(st.lists(st.builds(list.__add__, begun, endings), max_size=4), begun, st.integers(300, 6000))
def test_any_history_fits_with_its_request_whole_and_each_call_answered(earlier, current, room):
    try:
        history = fit([message for turn in (*earlier, current) for message in turn], room)
    except ProviderError:
        assert estimate(current[0].text) > room - 400
        return
    assert sum(estimate(each.text) + estimate(each.reasoning) + 8 for each in history) <= room
    assert [each.text for each in history if each.role == "user"][-1] == current[0].text
    roles = [each.role for each in history]
    assert (roles[0], {("tool", "user"), ("user", "user")} & set(pairwise(roles))) == ("user", set())
    made = [call.id for each in history if each.role == "assistant" for call in each.calls]
    assert made == [each.calls[0].id for each in history if each.role == "tool"]
