"""The ten tools that every entity shares: analytics, exports and charts. Only a turn can call them."""

from agent.tools.shared import analytics, outputs
from agent.tools.shared.desk import Desk, SharedTool, query_of

SHARED: dict[str, SharedTool] = {tool.name: tool for tool in (*analytics.TOOLS, *outputs.TOOLS)}

__all__ = ["SHARED", "Desk", "SharedTool", "query_of"]
