"""The `mistral` provider. Everything peculiar to Mistral's API and SDK stays in here."""

from collections.abc import Generator, Iterator

from mistralai.client import Mistral, errors, models

from agent.providers.base import Reasoning, Usage
from agent.providers.connection import bare_url, http_client
from agent.providers.endpoint import Endpoint, SettingNames
from agent.providers.faults import Fault, refusal
from agent.providers.history import Said
from agent.providers.model import Json, LanguageModel
from agent.providers.prompt import Prompt
from agent.providers.replies import Finish, Fragment, Piece

# In tokens: the least that any of its chat models has.
MISTRAL_CONTEXT = 32_768
# From the cheapest to the dearest.
MISTRAL_TIERS = {"Smart": "mistral-large-latest", "Expert": "mistral-medium-latest", "Premium": "mistral-medium-latest"}


class MistralProvider(LanguageModel):
    name = "mistral"
    settings = SettingNames("STEWARD_MISTRAL_URL", "STEWARD_MISTRAL_MODEL", "MISTRAL_API_KEY")
    keeps_reasoning = True

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._client = Mistral(
            api_key=endpoint.key,
            server_url=str(bare_url(endpoint)),
            client=http_client(endpoint),
            timeout_ms=int(endpoint.timeout * 1000),
        )

    def _pieces(self, prompt: Prompt) -> Generator[Piece, None, None]:
        request: Json = {"model": self.endpoint.model_for(prompt.tier), "messages": self._messages(prompt)}
        if prompt.tools:
            request["tools"] = [tool.as_sent for tool in prompt.tools]
            request["tool_choice"] = "none" if prompt.must_answer else "auto"
        try:
            with self._client.chat.stream(**request) as stream:
                try:
                    for event in stream:
                        yield from _read(event.data)
                except ValueError:
                    raise Fault("unfinished") from None
        except errors.MistralError as error:
            is_stream = "text/event-stream" in error.headers.get("Content-Type", "")
            is_misplaced = error.status_code == 200 and not is_stream
            raise Fault("address") if is_misplaced else refusal(error.status_code, error.headers, error.body) from None
        except errors.NoResponseError:
            raise Fault("dropped") from None

    def _with_reasoning(self, said: Said) -> Json:
        thinking = {"type": "thinking", "thinking": [{"type": "text", "text": said.reasoning}]}
        return {"content": [thinking, *([{"type": "text", "text": said.text}] if said.text else [])]}


def _read(chunk: models.CompletionChunk) -> Iterator[Piece]:
    if chunk.usage:
        yield Usage(chunk.usage.prompt_tokens or 0, chunk.usage.completion_tokens or 0)
    for choice in chunk.choices[:1]:
        content = choice.delta.content
        if isinstance(content, str):
            yield content
        for part in content if isinstance(content, list) else ():
            if isinstance(part, models.TextChunk):
                yield part.text
            elif isinstance(part, models.ThinkChunk):
                yield from (Reasoning(each.text) for each in part.thinking if isinstance(each, models.TextChunk))
        for call in choice.delta.tool_calls or ():
            yield Fragment(call.index, call.id, call.function.name, call.function.arguments)
        if choice.finish_reason:
            yield Finish(choice.finish_reason)
