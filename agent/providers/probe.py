"""An administrator's test of a model: real requests, made of nothing but invented text."""

import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from agent.messages import ToolCall
from agent.providers.base import Abandonment, Text, Usage
from agent.providers.faults import Cause, Fault
from agent.providers.history import Said
from agent.providers.model import LanguageModel
from agent.providers.prompt import Prompt, room_for_prompt
from agent.tools.briefs import TEXT, Brief
from agent.tools.descriptions import object_of
from models import jsontext

STEPS = ("Calls a tool", "Answers from the tool’s result", "Reads a long request whole")

_SYSTEM = "You answer questions about parcels. Use the tool to look a parcel up, then answer in one sentence."
_TOOL = Brief("find_parcel", "Find where a parcel is, by its code.", object_of({"code": TEXT}, ["code"]))
_CITY = "Lisbon"
# Each is one token to any tokenizer, so the least that a server should count is known.
_FILLER = "the old man and the boy went down to the sea in a small boat and came back home at night"
_WORDS_AROUND = 80
_TOOL_SET_UP = (
    "Choose a model that was trained to call tools. Start llama.cpp with --jinja, and vLLM with "
    "--enable-auto-tool-choice and the --tool-call-parser for the model."
)
_EXPLANATIONS: dict[Cause, str] = {
    "unreachable": "Nothing answers at {host}. Check that the server is running, and that {url} is right.",
    "certificate": "The certificate of {host} is not one that this machine trusts.",
    "key": "The server refused the key. Check {key}.",
    "model": "The server has no model by that name. Check {model}, and that the model has been downloaded.",
    "address": "Something answers at {host}, but not as a model server does. Check {url} and {model}.",
    "redirect": "The server redirects to another address, which Steward never follows. Put that address in {url}.",
    "tools": f"The server says that it cannot call tools with this model. {_TOOL_SET_UP}",
    "markup": f"The model wrote its tool call as text, and the server did not read it as a call. {_TOOL_SET_UP}",
    "refused": "The server refused the request, with status {status}. Its own log says why.",
    "failing": "The server failed, with status {status}. It may still be loading the model; its own log says why.",
    "length": "The model went on until it reached its length limit. It may be too small for this work.",
    "silent": "The server was silent for {seconds:g} seconds. It may be loading the model, or too slow for it.",
}


@dataclass(frozen=True)
class Finding:
    verdict: Literal["passed", "doubtful", "failed"]
    words: str
    seconds: float


@dataclass
class _Answer:
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    input_tokens: int = 0
    fault: Fault | None = None


_Outcome = tuple[Literal["passed", "doubtful", "failed"], str]


class Probe:
    def __init__(self, model: LanguageModel, abandoned: Abandonment) -> None:
        self._model = model
        self._abandoned = abandoned
        self._code = _code()
        self._question = Said("user", f"Where is parcel {self._code}?")
        self._first = _Answer()

    def findings(self) -> Iterator[Finding]:
        """One for each of `STEPS`, up to the first that fails."""
        for step in (self._calls_a_tool, self._answers, self._reads_whole):
            started = time.monotonic()
            verdict, words = step()
            yield Finding(verdict, words, time.monotonic() - started)
            if verdict == "failed":
                return

    def _calls_a_tool(self) -> _Outcome:
        self._first = answer = self._ask(Prompt(_SYSTEM, [_TOOL], [self._question]))
        if answer.fault:
            return "failed", self._explain(answer.fault)
        if not answer.calls:
            return "failed", f"The model answered without calling the tool that it was given. {_TOOL_SET_UP}"
        if (answer.calls[0].name, answer.calls[0].arguments) != (_TOOL.name, {"code": self._code}):
            return "doubtful", "The model made a call, but not the one asked for. Expect wrong answers from it."
        return "passed", "The model asked for the right parcel."

    def _answers(self) -> _Outcome:
        calls = (ToolCall(_TOOL.name, {"code": self._code}),)
        result = Said("tool", jsontext.dumps({"code": self._code, "city": _CITY}), calls)
        answer = self._ask(Prompt(_SYSTEM, [_TOOL], [self._question, Said("assistant", "", calls), result]))
        if answer.fault:
            return "failed", self._explain(answer.fault)
        if _CITY.lower() not in answer.text.lower():
            return "doubtful", "The model was given the result, but did not answer from it."
        return "passed", "The model said where the parcel is."

    def _reads_whole(self) -> _Outcome:
        """The server's count of tokens decides. Where it gives none, the model must repeat codes from the text."""
        size, codes = room_for_prompt(self._model.endpoint.context), (_code(), _code())
        half = " ".join([_FILLER] * ((size - _WORDS_AROUND) // 2 // len(_FILLER.split())))
        text = f"The first code is {codes[0]}. {half}. The second code is {codes[1]}. {half}. What are the two codes?"
        answer = self._ask(Prompt("Answer in one short sentence.", [], [Said("user", text)]))
        if answer.fault and answer.fault.cause == "overflow":
            has = f"{answer.fault.window:,} tokens" if answer.fault.window else "too small"
            return "failed", f"The server refused about {size:,} tokens: its context is {has}. {self._enlarge()}"
        if self._first.input_tokens < answer.input_tokens < 2 * len(half.split()):
            return "failed", (
                f"The server cuts long requests short without saying so: of about {size:,} tokens it read "
                f"{answer.input_tokens:,}. The model would lose its instructions. {self._enlarge()}"
            )
        if answer.input_tokens >= 2 * len(half.split()):
            return "passed", f"The server read all {answer.input_tokens:,} tokens."
        if answer.fault:
            return "failed", self._explain(answer.fault)
        if all(code in answer.text for code in codes):
            return "passed", f"The model found what was hidden in about {size:,} tokens."
        return "doubtful", (
            f"The model missed what was hidden in about {size:,} tokens, so the server may cut long requests short. "
            f"{self._enlarge()}"
        )

    def _ask(self, prompt: Prompt) -> _Answer:
        answer = _Answer()
        try:
            for part in self._model.exchange(prompt, [_TOOL.name], self._abandoned):
                if isinstance(part, Text):
                    answer.text += part.text
                elif isinstance(part, ToolCall):
                    answer.calls.append(part)
                elif isinstance(part, Usage):
                    answer.input_tokens = part.input_tokens
        except Fault as fault:
            answer.fault = fault
        return answer

    def _explain(self, fault: Fault) -> str:
        endpoint, settings = self._model.endpoint, self._model.settings
        if fault.cause not in _EXPLANATIONS:
            return fault.message(settings)
        facts = {"host": endpoint.host, "status": fault.status, "seconds": endpoint.timeout}
        more = f" {settings.timeout} allows it longer." if fault.cause == "silent" and settings.timeout else ""
        return _EXPLANATIONS[fault.cause].format_map(vars(settings) | facts) + more

    def _enlarge(self) -> str:
        if not (setting := self._model.settings.context):
            return "Choose a model with a larger context."
        return (
            f"Give the server a context of {self._model.endpoint.context:,} tokens (OLLAMA_CONTEXT_LENGTH for Ollama, "
            f"-c for llama.cpp, --max-model-len for vLLM), or set {setting} to what it has."
        )


def _code() -> str:
    return f"PX{secrets.randbelow(9000) + 1000}"
