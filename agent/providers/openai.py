"""The `openai` provider: Ollama, vLLM, llama.cpp, and any other server with their chat API."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from decimal import Decimal
from itertools import chain
from typing import Any

import httpx2
import msgspec

from agent.providers.base import Reasoning, Usage
from agent.providers.connection import bare_url, http_client
from agent.providers.endpoint import Endpoint, SettingNames
from agent.providers.faults import LONGEST_BODY_READ, Fault, refusal
from agent.providers.history import Said
from agent.providers.model import Json, LanguageModel
from agent.providers.prompt import Prompt
from agent.providers.replies import LONGEST_REPLY, Finish, Fragment, Piece
from models import jsontext


# Structs, because a reply is hundreds of chunks, and these are checked as they are parsed.
class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Call(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Content(msgspec.Struct):
    text: str | None = None
    thinking: "str | list[_Content] | None" = None


class _Delta(msgspec.Struct):
    content: str | list[_Content] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(msgspec.Struct):
    delta: _Delta | None = None
    # From a server that answers whole, though it was asked to stream.
    message: _Delta | None = None
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None
    object: str | None = None
    code: Any = None


_decode = msgspec.json.Decoder(_Chunk, float_hook=Decimal).decode


class OpenAIProvider(LanguageModel):
    name = "openai"
    settings = SettingNames(
        "STEWARD_LLM_URL", "STEWARD_LLM_MODEL", "STEWARD_LLM_KEY", "STEWARD_LLM_CONTEXT", "STEWARD_LLM_TIMEOUT"
    )

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        base = bare_url(endpoint)
        self._url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        self._http = http_client(endpoint)
        self._headers = {"Content-Type": "application/json", "Accept": "text/event-stream"}
        if endpoint.key:
            self._headers["Authorization"] = f"Bearer {endpoint.key}"

    def _pieces(self, prompt: Prompt) -> Generator[Piece, None, None]:
        body: Json = {"messages": self._messages(prompt), "stream": True, "stream_options": {"include_usage": True}}
        if model := self.endpoint.model_for(prompt.tier):
            body["model"] = model
        # Ollama ignores `tool_choice`, so the only way to an answer is to offer nothing.
        if prompt.tools and not prompt.must_answer:
            body["tools"] = [tool.as_sent for tool in prompt.tools]
        with closing(self._send(body)) as response:
            kind = response.headers.get("Content-Type", "").lower()
            if "text/event-stream" in kind:
                for data in _events(response, self.endpoint.timeout):
                    yield from _read(data)
            elif "json" in kind:
                yield from _read(response.read())
            else:
                raise Fault("address")

    def _send(self, body: Json) -> httpx2.Response:
        request = self._http.build_request("POST", self._url, content=jsontext.dumps(body), headers=self._headers)
        response = self._http.send(request, stream=True)
        if response.status_code == 200:
            return response
        with closing(response):
            said = next(response.iter_text(LONGEST_BODY_READ), "")
        if response.status_code in (400, 422) and "stream_options" in said and body.pop("stream_options", None):
            return self._send(body)
        raise refusal(response.status_code, response.headers, said)

    def _with_reasoning(self, said: Said) -> Json:
        # llama.cpp reads the first, and Ollama the second.
        return {"reasoning_content": said.reasoning, "reasoning": said.reasoning}


def _events(response: httpx2.Response, timeout: float) -> Iterator[bytes]:
    """Each is one line of JSON. httpx's own reader of events takes a tenth of a turn's CPU, and drops `error:`."""
    rest, heard_at = b"", time.monotonic()
    # The line break is for a last line that lacks its own.
    for received in chain(response.iter_bytes(), [b"\n"]):
        *lines, rest = (rest + received).split(b"\n")
        if len(rest) > LONGEST_REPLY:
            raise Fault("length")
        for line in filter(None, lines):
            field, _, data = line.partition(b":")
            if field == b"error":
                # As llama.cpp has reported a failure.
                yield b'{"error":%s}' % data
            elif field == b"data" and (data := data.strip()):
                if data == b"[DONE]":
                    return
                yield data
                heard_at = time.monotonic()
        # Comments keep the connection open, and say nothing of the model.
        if time.monotonic() - heard_at > timeout:
            raise Fault("silent")


def _read(data: bytes) -> Iterator[Piece]:
    try:
        chunk = _decode(data)
    except (ValueError, RecursionError, ArithmeticError):
        raise Fault("unfinished") from None
    if chunk.error or chunk.object == "error":
        code = chunk.error.get("code") if isinstance(chunk.error, dict) else chunk.code
        raise refusal(code if isinstance(code, int) and code >= 400 else 200, {}, data.decode(errors="replace"))
    if chunk.usage:
        yield Usage(chunk.usage.prompt_tokens or 0, chunk.usage.completion_tokens or 0)
    for choice in (chunk.choices or [])[:1]:
        if delta := choice.delta or choice.message:
            # vLLM has sent the same thinking under both names.
            if thought := delta.reasoning_content or delta.reasoning:
                yield Reasoning(thought)
            if isinstance(delta.content, str):
                yield delta.content
            elif delta.content:
                yield from _parts(delta.content)
            for call in delta.tool_calls or ():
                function = call.function or _Function()
                yield Fragment(call.index, call.id, function.name, function.arguments)
        if choice.finish_reason:
            yield Finish(choice.finish_reason)


def _parts(content: list[_Content]) -> Iterator[Piece]:
    for part in content:
        if isinstance(part.thinking, list):
            yield Reasoning("".join(each.text or "" for each in part.thinking))
        else:
            yield Reasoning(part.thinking) if part.thinking else part.text or ""
