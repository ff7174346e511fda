"""Chooses the tools for one request, where a domain has more than a model takes."""

from collections.abc import Iterator, Sequence

from agent.lexicon.names import entities_implied, entities_named, lexicon
from agent.lexicon.tokens import tokenize
from agent.messages import AssistantMessage, Message, UserMessage
from agent.tools.shared import SHARED, SharedTool
from agent.tools.tool import Tool
from agent.tools.toolbox import Toolbox
from agent.tools.undo import UndoTool, may_write
from records.view import View

# Common fields such as "status" point at most entities, so only the best few count.
MOST_IMPLIED = 3
MOST_MESSAGES_READ = 10


def offered_tools(
    tools: Toolbox, view: View, messages: Sequence[Message], most: int
) -> list[Tool | SharedTool | UndoTool]:
    shared: list[SharedTool | UndoTool] = [*SHARED.values()] if view.readable else []
    shared += [UndoTool()] * may_write(view.shape)
    return [*_of_entities(tools, view, messages, most - len(shared)), *shared]


def _of_entities(tools: Toolbox, view: View, messages: Sequence[Message], most: int) -> list[Tool]:
    """An entity's tools come all together or not at all, so that a model never mistakes what it may do."""
    if len(tools) <= most:
        return list(tools.values())
    by_entity: dict[str, list[Tool]] = {}
    for tool in tools.values():
        by_entity.setdefault(tool.entity.name, []).append(tool)
    topics = list(_topics(tools, view, messages))
    referred = [reference.target for name in topics for reference in view.entity(name).references.values()]
    offered: list[Tool] = []
    for name in dict.fromkeys((*topics, *referred, *by_entity)):
        if len(offered) + len(by_entity.get(name, ())) <= most:
            offered += by_entity.get(name, ())
    return offered


def _topics(tools: Toolbox, view: View, messages: Sequence[Message]) -> Iterator[str]:
    """The entities of the latest message, then those already called, then those of earlier messages."""
    texts = [message.text for message in reversed(messages) if isinstance(message, UserMessage)]
    mentions = [lexicon(view.shape).mentions(tokenize(text)) for text in texts[:MOST_MESSAGES_READ]]
    for latest in mentions[:1]:
        yield from entities_named(latest)
        yield from entities_implied(latest)[:MOST_IMPLIED]
    for message in reversed(messages):
        if isinstance(message, AssistantMessage):
            yield from (tools[call.name].entity.name for call in message.calls if call.name in tools)
            named = (call.arguments.get("entity") for call in message.calls if call.name in SHARED)
            yield from (name for name in named if isinstance(name, str) and name in view.shape.entities)
    for earlier in mentions[1:]:
        yield from entities_named(earlier)
