"""What every language model's provider does: fit the request, try again, and put a failure into words."""

import logging
import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from itertools import chain
from typing import Any, ClassVar

import httpx2

from agent.providers.base import Abandonment, Context, Part, ProviderError, Usage
from agent.providers.connection import hanging_up
from agent.providers.endpoint import SMALLEST_CONTEXT, Endpoint, SettingNames
from agent.providers.faults import Fault, broken
from agent.providers.history import Said
from agent.providers.prompt import LARGEST_CONTEXT, Prompt, prompt_for
from agent.providers.replies import Piece, assembled
from agent.tools.selection import GENERAL_NAMES
from models import jsontext

# Before each further try, unless the server says how long to wait.
RETRY_SECONDS = (0.5, 2.0)
LONGEST_RETRY_WAIT = 30.0
MOST_SHRINKINGS = 2

_USUAL_CONTEXTS, _CUT_MARGIN = (2048, 4096, 8192, 16_384), 1

Json = dict[str, Any]

log = logging.getLogger("steward.model")


class LanguageModel(ABC):
    name: str
    settings: ClassVar[SettingNames]
    # Whether the server wants a model's thinking from earlier turns back, and not only this turn's.
    keeps_reasoning: ClassVar[bool] = False

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # By model: a smaller context than the setting's, which the server has named.
        self._windows: dict[str | None, int] = {}

    def reply(self, context: Context) -> Iterator[Part]:
        model = self.endpoint.model_for(context.agent.model if context.agent else None)
        window, has_output = self._windows.get(model, min(self.endpoint.context, LARGEST_CONTEXT)), False
        names = {*context.tools, *GENERAL_NAMES}
        for shrinkings in range(MOST_SHRINKINGS + 1):
            prompt = prompt_for(context, window, keeps_reasoning=self.keeps_reasoning)
            try:
                for part in self.exchange(prompt, names, context.abandoned):
                    has_output = True
                    if isinstance(part, Usage):
                        self._warn_if_cut(part.input_tokens, window)
                    yield part
                return
            except Fault as fault:
                window = min(fault.window or window // 2, window * 3 // 4)
                may_shrink = window >= SMALLEST_CONTEXT and shrinkings < MOST_SHRINKINGS and not has_output
                if not (fault.cause == "overflow" and may_shrink):
                    raise ProviderError(fault.message(self.settings)) from None
                if fault.window:
                    self._windows[model] = min(fault.window, self.endpoint.context, LARGEST_CONTEXT)

    def exchange(self, prompt: Prompt, tool_names: Collection[str], abandoned: Abandonment) -> Iterator[Part]:
        """Raises `Fault`. It tries again only while the server has sent nothing, and just ends once abandoned."""
        waits = iter(RETRY_SECONDS)
        while not abandoned.is_set():
            first = None
            try:
                with hanging_up(abandoned), closing(self._pieces(prompt)) as pieces:
                    first = next(filter(None, pieces), "")
                    yield from assembled(chain([first], pieces), tool_names, may_call=not prompt.must_answer)
                return
            except (Fault, httpx2.HTTPError) as error:
                if abandoned.is_set():
                    return
                fault = error if isinstance(error, Fault) else broken(error)
                log.warning("The %s provider's server at %s failed: %s.", self.name, self.endpoint.host, fault)
                usual = next(waits, None)
                if first is not None or not fault.may_pass or usual is None or (fault.wait or 0) > LONGEST_RETRY_WAIT:
                    raise fault from None
                # Spread out, so that turns which failed together do not return together.
                abandoned.wait(usual * random.uniform(1, 1.25) if fault.wait is None else fault.wait)

    @abstractmethod
    def _pieces(self, prompt: Prompt) -> Generator[Piece, None, None]:
        """Sends one request. Whatever is wrong with the answer is a `Fault`, or an error of httpx's."""

    @abstractmethod
    def _with_reasoning(self, said: Said) -> Json:
        """The keys that give a reply's thinking back."""

    def _warn_if_cut(self, counted: int, window: int) -> None:
        """A server that cuts a request says only how much it read. That may be chance, so the turn goes on."""
        if counted < window and any(size - _CUT_MARGIN <= counted <= size for size in _USUAL_CONTEXTS):
            advice = "It may be cutting requests short: run the test on the Model page."
            log.warning("The server at %s read %s tokens, a common limit. %s", self.endpoint.host, counted, advice)

    def _messages(self, prompt: Prompt) -> list[Json]:
        messages: list[Json] = [{"role": "system", "content": prompt.system}]
        for said in prompt.history:
            message: Json = {"role": said.role, "content": said.text}
            if said.role == "tool":
                message |= {"tool_call_id": said.calls[0].id, "name": said.calls[0].name}
            elif said.calls:
                message["tool_calls"] = [
                    {
                        "id": call.id,
                        "type": "function",
                        "function": {"name": call.name, "arguments": jsontext.dumps(call.arguments)},
                    }
                    for call in said.calls
                ]
            messages.append(message | self._with_reasoning(said) if said.reasoning else message)
        return messages
