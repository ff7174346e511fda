"""Keeps from the user what a server failed to take out of a model's text: its thinking, and tool calls as markup."""

import re
from collections.abc import Collection, Generator, Iterator

from agent.providers.base import Reasoning, Text

# How each family of models begins a call, without case or spaces.
_MARKERS = (
    *("<tool_call", "<toolcall", "<tools>{", "<function=", "<function_call", "<functioncall", "<invokename="),
    *("<start_function_call", "<minimax:tool_call", "<seed:tool_call", "<｜tool", "<｜dsml"),
    *("<|tool", "<|python_tag|>", "<|channel|>", "<|start|>", "<|start_action|>", "<|action_start|>"),
    *("[tool_calls]", "[tool_request]", "```tool_code", "```tool_call", '{"tool_call', '{"function_call"'),
    *('{"arguments":{', '[{"arguments":{'),
)
# Plain JSON, Python or XML, which is a call only if a tool's name comes next.
_WRAPPERS = [fence + bracket for fence in ("", "```", "```json", "```python") for bracket in ("", "[")]
_JSON_STARTS = (
    *('{"name":"', '{"tool":"', '{"function":"', '{"function":{"name":"'),
    *('{"type":"function","name":"', '{"type":"function","function":{"name":"'),
)
_BEFORE_NAME = ("<", *filter(None, _WRAPPERS), *(each + start for each in _WRAPPERS for start in _JSON_STARTS))
_UNDECIDED = frozenset(each[:end] for each in (*_MARKERS, *_BEFORE_NAME) for end in range(len(each) + 1))
_THINKING = {"<think>": "</think>", "<thinking>": "</thinking>", "[THINK]": "[/THINK]"}
_SUSPECT = re.compile(r"[<\[{`]")
_AFTER_NAME = re.compile(r"[^\w-]")
_LONGEST_HELD = 300


class Sieve:
    """Takes a reply's text piece by piece, and holds a piece back only while it could be the start of markup."""

    def __init__(self, tool_names: Collection[str]) -> None:
        self._names = tool_names
        self._held = ""
        self._has_spoken = False
        self._end_of_thinking = ""
        # From then on, nothing more is let through.
        self.found_call = False

    def feed(self, piece: str) -> Iterator[Text | Reasoning]:
        if self.found_call:
            return
        text, self._held = self._held + piece, ""
        if not self._has_spoken:
            text = yield from self._opening(text)
        shown = ""
        while suspect := _SUSPECT.search(text):
            shown, text = shown + text[: suspect.start()], text[suspect.start() :]
            # Where the chat template opened the thinking, only its end is in the text.
            stray = next(filter(text.startswith, _THINKING.values()), "")
            is_call = False if stray else self._begins_call(text)
            if is_call is not False:
                self.found_call, self._held, text = bool(is_call), text, ""
            else:
                shown, text = shown + ("" if stray else text[0]), text[len(stray) or 1 :]
        if shown := shown + text:
            self._has_spoken = True
            yield Text(shown)

    def end(self) -> Iterator[Text | Reasoning]:
        if self._held and not self.found_call:
            yield Reasoning(self._held) if self._end_of_thinking else Text(self._held)

    def _opening(self, text: str) -> Generator[Reasoning, None, str]:
        """What is left of the text once the thinking at the start of a reply is over."""
        while True:
            if end := self._end_of_thinking:
                thought, is_over, text = text.partition(end)
                if not is_over:
                    thought, self._held = thought[: -len(end)], thought[-len(end) :]
                if thought:
                    yield Reasoning(thought)
                if not is_over:
                    return ""
            text = text.lstrip()
            start = next(filter(text.startswith, _THINKING), "")
            self._end_of_thinking, text = _THINKING.get(start, ""), text[len(start) :]
            if not start:
                break
        # A server that drops special tokens leaves the tool's name bare.
        is_call = self._names_call(text) if text[:1].islower() else False
        if is_call is False and not any(each.startswith(text) for each in _THINKING):
            return text
        self.found_call, self._held = bool(is_call), text
        return ""

    def _begins_call(self, text: str) -> bool | None:
        """None while it is too early to tell."""
        squeezed = "".join(text[:_LONGEST_HELD].split()).lower().replace("'", '"')
        if squeezed.startswith(_MARKERS):
            return True
        verdicts = [self._names_call(squeezed[len(each) :]) for each in _BEFORE_NAME if squeezed.startswith(each)]
        if True in verdicts:
            return True
        is_open = None in verdicts or squeezed in _UNDECIDED or any(end.startswith(text) for end in _THINKING.values())
        return None if is_open and len(text) < _LONGEST_HELD else False

    def _names_call(self, text: str) -> bool | None:
        name = _AFTER_NAME.split(text, maxsplit=1)[0]
        rest = text[len(name) :].lstrip()
        if name == text:
            return None if any(each.startswith(name) for each in self._names) else False
        return name in self._names and (rest[0] in '"({[>' if rest else None)
