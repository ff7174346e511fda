"""The `mistral` provider. Everything peculiar to Mistral's API and SDK stays in here."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import httpx2
from mistralai.client import Mistral, errors, models

from agent.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from agent.providers.base import Context, Part, ProviderError, Reasoning, Text, Usage
from agent.providers.prompt import read_call, result_text, system_prompt
from agent.tools.selection import offered_tools
from models import jsontext

MAX_TOOLS = 128
SILENCE_SECONDS = 120
# Before each further try, unless the server says how long to wait.
RETRY_SECONDS = (0.5, 2.0)
LONGEST_RETRY_WAIT = 20.0

_UNFINISHED = "The model's reply broke off, so none of it was acted on. Ask again."
_REFUSALS = {
    401: "Mistral refused the API key. An administrator should check MISTRAL_API_KEY.",
    403: "Mistral refused the API key. An administrator should check MISTRAL_API_KEY.",
    404: "The model was not found. An administrator should check STEWARD_MISTRAL_MODEL and STEWARD_MISTRAL_URL.",
    429: "The model is taking too many requests. Try again in a moment.",
}

log = logging.getLogger("steward.mistral")


class MistralProvider:
    name = "mistral"

    def __init__(self, key: str, model: str, url: str | None) -> None:
        self._model = model
        # Every open turn holds a connection, and the default pool stops at a hundred.
        http = httpx2.Client(limits=httpx2.Limits(max_connections=None))
        self._client = Mistral(api_key=key, server_url=url, client=http, timeout_ms=SILENCE_SECONDS * 1000)

    def reply(self, context: Context) -> Iterator[Part]:
        try:
            with self._open(context) as stream:
                yield from _parts(event.data for event in stream)
        except errors.MistralError as error:
            # The error's own text holds the server's reply, which may quote the request.
            log.warning("Mistral answered %s (%s).", error.status_code, type(error).__name__)
            fallback = _UNFINISHED if error.status_code == 200 else "The model could not answer. Try again in a moment."
            raise ProviderError(_REFUSALS.get(error.status_code, fallback)) from None
        except httpx2.TimeoutException:
            raise ProviderError("The model took too long to answer. Try again.") from None
        except (httpx2.HTTPError, errors.NoResponseError) as error:
            log.warning("The connection to Mistral failed (%s).", type(error).__name__)
            raise ProviderError("The connection to the model failed. Try again in a moment.") from None

    def _open(self, context: Context) -> Any:
        """Tries again only here, before any output."""
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.parameters}}
            for t in offered_tools(context.tools, context.view, context.messages, MAX_TOOLS)
        ]
        request: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "system", "content": system_prompt(context.view)}, *_history(context.messages)],
        }
        if tools:
            request |= {"tools": tools, "tool_choice": "none" if context.must_answer else "auto"}
        for wait in RETRY_SECONDS:
            try:
                return self._client.chat.stream(**request)
            except errors.MistralError as error:
                asked = error.headers.get("Retry-After", "")
                seconds = float(asked) if asked.isdecimal() else wait
                if not (error.status_code == 429 or error.status_code >= 500) or seconds > LONGEST_RETRY_WAIT:
                    raise
                if context.abandoned.wait(seconds):
                    raise
        return self._client.chat.stream(**request)


def _history(messages: Iterable[Message]) -> Iterator[dict[str, Any]]:
    previous: Message | None = None
    for message in messages:
        match message:
            case UserMessage():
                # The API refuses a user message straight after a tool's.
                if isinstance(previous, ToolMessage):
                    yield {"role": "assistant", "content": "(No reply.)"}
                yield {"role": "user", "content": message.text}
            case ToolMessage():
                content = result_text(message.result)
                yield {"role": "tool", "tool_call_id": message.call_id, "name": message.name, "content": content}
            case AssistantMessage():
                yield _assistant(message)
        previous = message


def _assistant(message: AssistantMessage) -> dict[str, Any]:
    numbered = (f"{number}. {choice.label}" for number, choice in enumerate(message.choices, 1))
    text = "\n".join([message.text, *numbered]) or ("" if message.calls else "(No reply.)")
    sent: dict[str, Any] = {"role": "assistant", "content": text}
    if message.reasoning:
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": message.reasoning}]}
        sent["content"] = [thinking, *([{"type": "text", "text": text}] if text else [])]
    if message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "function": {"name": call.name, "arguments": jsontext.dumps(call.arguments)}}
            for call in message.calls
        ]
    return sent


def _parts(chunks: Iterable[models.CompletionChunk]) -> Iterator[Part]:
    calls: dict[str | None, ToolCall] = {}
    finish_reason = None
    for chunk in chunks:
        if chunk.usage:
            yield Usage(chunk.usage.prompt_tokens or 0, chunk.usage.completion_tokens or 0)
        for choice in chunk.choices[:1]:
            yield from _content(choice.delta.content)
            # Calls come whole, and several may share an index.
            for call in choice.delta.tool_calls or ():
                has_id = call.id not in (None, "", "null")
                calls[call.id if has_id else str(len(calls))] = read_call(call.function.name, call.function.arguments)
            finish_reason = choice.finish_reason or finish_reason
    # The SDK raises nothing when a stream simply ends.
    if finish_reason not in ("stop", "tool_calls"):
        raise ProviderError(_UNFINISHED)
    yield from calls.values()


def _content(content: object) -> Iterator[Part]:
    if isinstance(content, str) and content:
        yield Text(content)
    for chunk in content if isinstance(content, list) else ():
        if isinstance(chunk, models.TextChunk):
            yield Text(chunk.text)
        elif isinstance(chunk, models.ThinkChunk):
            yield from (Reasoning(each.text) for each in chunk.thinking if isinstance(each, models.TextChunk))
