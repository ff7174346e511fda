"""One request to a language model, fitted to its context, whichever server it is behind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from string import Template

from agent.custom.settings import AgentSettings
from agent.messages import Message, UserMessage
from agent.providers.base import Context
from agent.providers.history import LEAST_SAMPLE, Said, fitted, least_tokens, turns_of
from agent.tokens import estimate
from agent.tools.briefs import Brief
from agent.tools.selection import Room, offered_tools
from models import jsontext
from records.query import OPERATORS
from records.view import View

# In tokens. A larger context would only make every round slower and dearer.
LARGEST_CONTEXT = 32_768
# The system prompt with all the tools; and with a selection of them, where all would take more.
MOST_FOR_ALL_TOOLS, MOST_FOR_SELECTION = 12_000, 3_950

_TOOLS_SHARE = 0.6
# What a chat template says of its own about calling tools.
_TEMPLATE_TOKENS = 120
_LEAST_FOR_TOOLS = 600
_SYSTEM_PROMPT = Template(
    Template((Path(__file__).parent / "system_prompt.txt").read_text(encoding="utf-8")).safe_substitute(
        operators=" ".join(OPERATORS)
    )
)
# One user's system prompt stays the same for a minute.
_estimate_again = lru_cache(1024)(estimate)
_LAST_ROUND = "You can make no more calls. Answer from what you have, and say what is left undone."
_AS_AGENT = 'You act as "{name}". The rules above still hold. An administrator gave you these instructions:\n{prompt}\n'
_IN_WORDS = "This user wants answers in words: say in full sentences what the results show.\n"


@dataclass(frozen=True)
class Prompt:
    system: str
    tools: Sequence[Brief]
    history: Sequence[Said]
    must_answer: bool = False
    # A custom agent's, which picks the model.
    tier: str | None = None


def room_for_prompt(window: int) -> int:
    """The rest of a context of that many tokens is left for the reply."""
    window = min(window, LARGEST_CONTEXT)
    return window - min(window // 7, 4096) - _TEMPLATE_TOKENS


def prompt_for(context: Context, window: int, *, keeps_reasoning: bool) -> Prompt:
    """With `keeps_reasoning`, the model gets back its thinking from earlier turns as well as from this one."""
    agent, usual = context.agent, _system_prompt(context.view)
    instructions, last = _instructions(agent) if agent else "", _LAST_ROUND * context.must_answer
    turns, told = turns_of(_with_contexts(context)), _estimate_again(usual + last)
    room = room_for_prompt(window) - told - estimate(instructions)
    for_tools = min(int(window * _TOOLS_SHARE) - told, room - least_tokens(turns[-1]) - LEAST_SAMPLE)
    for_tools = max(for_tools, _LEAST_FOR_TOOLS)
    limits = Room(min(for_tools, MOST_FOR_ALL_TOOLS - told), min(for_tools, MOST_FOR_SELECTION - told))
    tools = offered_tools(
        context.tools, context.view.shape, turns, limits, may_draw=not agent or agent.output_preferences.chart_enabled
    )
    history = fitted(turns, room - sum(tool.tokens for tool in tools), keeps_reasoning=keeps_reasoning)
    return Prompt(usual + instructions + last, tools, history, context.must_answer, agent.model if agent else None)


def _instructions(agent: AgentSettings) -> str:
    in_words = _IN_WORDS * (agent.output_preferences.default_format == "text")
    return _AS_AGENT.format(name=agent.name, prompt=agent.system_prompt) + in_words


def _with_contexts(context: Context) -> list[Message]:
    """A context is the caller's own text, so it goes with their message and never among the instructions."""
    messages, focus = list(context.messages), context.focus
    for at in reversed(range(len(messages))):
        if isinstance(message := messages[at], UserMessage):
            notes = [f"[On the user's screen: {jsontext.dumps(message.context)}]"] * bool(message.context)
            if focus and focus.uuids:
                notes.append(f"[That is {focus.entity}, uuid {', '.join(focus.uuids)}]")
            messages[at], focus = replace(message, text="\n".join([message.text, *notes])), None
    return messages


def _system_prompt(view: View) -> str:
    """What changes comes last, so that a server can reuse its work on the rest."""
    who = view.principal
    return _SYSTEM_PROMPT.substitute(
        name=f"{who.full_name} <{who.email}>", role=who.role, now=f"{view.now:%A, %Y-%m-%d %H:%M}", zone=who.timezone
    )
