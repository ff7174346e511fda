import pytest

from agent.messages import ToolCall
from agent.providers import replies
from agent.providers.base import Text
from agent.providers.faults import Fault
from agent.providers.replies import Finish, Fragment, assembled

CALL = '{"name": "search_ticket", "arguments": {}}'


def parts(*pieces):
    return assembled([*pieces, Finish("stop")], ["search_ticket"], may_call=True)


def in_every_size(text):
    return [[text[at : at + size] for at in range(0, len(text), size)] for size in (1, 2, 3, 7, len(text))]


@pytest.mark.parametrize(
    "markup",
    [
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"[TOOL_CALLS][{CALL}]",
        f"<|python_tag|>{CALL}",
        "<function=search_ticket>{}</function>",
        "<｜tool▁calls▁begin｜>function",
        "<|channel|>commentary to=functions.search_ticket",
        "```tool_code\nsearch_ticket()\n```",
        f"```json\n{CALL}\n```",
        f"[\n  {CALL}]",
        CALL,
        '{"type": "function", "function": {"name": "search_ticket"}}',
        "[search_ticket(limit=3)]",
        "<search_ticket>\n<limit>3</limit>",
    ],
)
@pytest.mark.parametrize("before", ["", "Let me look. "])
def test_no_part_of_a_call_as_markup_is_let_through(markup, before):
    for pieces in in_every_size(before + markup):
        shown = []
        with pytest.raises(Fault, match="markup"):
            shown.extend(part.text for part in parts(*pieces))
        assert "".join(shown) == before


@pytest.mark.parametrize("markup", ['search_ticket{"limit": 3}', "search_ticket[ARGS]{}", "search_ticket (limit=3)"])
def test_a_reply_that_is_a_bare_call_is_markup(markup):
    for pieces in in_every_size(markup):
        with pytest.raises(Fault, match="markup"):
            next(parts(*pieces))


@pytest.mark.parametrize(
    "text",
    [
        "3 < 4, and [a link](https://example.com) has `code` and {braces}.",
        'The note reads {"name": "Ann", "role": "clerk"}.',
        "```json\n[1, 2]\n```\nIt ends with <",
        "search results: none. I used `search_ticket` for [search] and <b>that</b>.",
        "Use <think> tags?",
        "[" + " " * 400 + "]",
        "search",
    ],
)
def test_other_text_passes_unchanged(text):
    for pieces in in_every_size(text):
        assert "".join(part.text for part in parts(*pieces)) == text


@pytest.mark.parametrize("text", ["\n<think>a <tool_call></think>\n\nYes.", "[THINK]a[/THINK]Yes.", "</think>Yes."])
def test_thinking_in_the_text_is_taken_out(text):
    for pieces in in_every_size(text):
        assert "".join(part.text for part in parts(*pieces) if isinstance(part, Text)) == "Yes."


def test_markup_beside_a_call_that_the_server_did_read_is_only_dropped():
    assert [type(part) for part in parts("<tool_call>", Fragment(0, "a", "one", "{}"))] == [ToolCall]


A, B = ("one", {"a": 1}), ("two", {"b": 2})


@pytest.mark.parametrize(
    ("fragments", "calls"),
    [
        pytest.param(
            [(0, "x", "one", '{"a"'), (1, "y", "two", '{"b"'), (0, None, None, ":1}"), (1, None, None, ":2}")],
            [A, B],
            id="interleaved",
        ),
        pytest.param(
            [(0, "x", "one", '{"a"'), (0, "y", "two", '{"b"'), (0, "x", None, ":1}"), (0, "y", None, ":2}")],
            [A, B],
            id="interleaved under one index",
        ),
        pytest.param([(None, None, "one", {"a": 1}), (None, None, "two", '{"b":2}')], [A, B], id="no index or id"),
        pytest.param([(0, "x", "one", '{"a"'), (0, "x", "one", ":1}"), (0, "x", "one", "")], [A], id="name repeated"),
        pytest.param([(0, "x", "one", '{"a"'), (0, "y", None, ":1}")], [A], id="a new id for each fragment"),
        pytest.param([(0, "x", "o", None), (0, None, "ne", None), (0, None, None, '{"a":1}')], [A], id="name in parts"),
        pytest.param([(0, "x", "one", '{"a":1}')] * 2, [A], id="sent twice"),
        pytest.param([(0, None, "one", '{"a":1}')] * 2, [A, A], id="twice with no id"),
        pytest.param([(0, "x", "one", '{"a":1}'), (1, None, None, "")], [A], id="an empty tail"),
        pytest.param([(0, "x", "one", ""), (0, "y", "two", "")], [("one", {}), ("two", {})], id="no arguments"),
    ],
)
def test_fragments_make_each_call_once(fragments, calls):
    assert [(each.name, each.arguments) for each in parts(*(Fragment(*each) for each in fragments))] == calls


def test_a_reply_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(replies, "LONGEST_REPLY", 100)
    with pytest.raises(Fault, match="length"):
        list(assembled(iter(lambda: "again ", None), [], may_call=True))
