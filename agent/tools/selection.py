"""Chooses the tools for one request, where a domain has more than a model takes."""

from collections.abc import Sequence

from agent.messages import Message
from agent.tools.tool import Tool
from agent.tools.toolbox import Toolbox
from records.view import View


def offered_tools(tools: Toolbox, view: View, messages: Sequence[Message], most: int) -> list[Tool]:
    return list(tools.values())[:most]
