"""Drives a demo server with the hosted service's own SDK. `benchmarks.clients` runs it where `supero` is installed."""

import sys

from supero.ai_manager import AIManager
from supero.platform_client import PlatformClient

address, token = sys.argv[1:]
# With no address of its own, the SDK would call its maker's servers.
assert address.startswith("http://127.0.0.1:")
ai = AIManager(PlatformClient(base_url=address, jwt_token=token))

assert ai.is_available()
assert "search_customer" in [tool.name for tool in ai.tools.list()]
assert len(ai.tools.for_schema("order")) == 5
assert ai.tools.refresh()
found = ai.tools.invoke("search_customer", filters={"country": "Germany"}, limit=2)
assert (found.success, found.result["count"]) == (True, 2)
assert not ai.tools.invoke("search_customer", filters={"colour": "red"}).success

session = ai.sessions.create({"purpose": "check"})
reply = ai.chat("how many customers are in Germany", session_id=session.id)
assert (str(found.result["total"]) in reply.content, reply.session_id) == (True, session.id)
assert "".join(ai.chat_stream("how many customers are in Germany", session_id=session.id)) == reply.content
assert [message.role.value for message in ai.sessions.get_history(session.id)] == ["user", "assistant"] * 2
assert [(each.id, each.message_count, each.metadata) for each in ai.sessions.list()] == [
    (session.id, 4, {"purpose": "check"})
]
assert ai.sessions.clear_history(session.id)
assert ai.sessions.get(session.id).message_count == 0
assert ai.sessions.delete(session.id)
assert ai.sessions.list() == []
sys.stdout.write("The SDK listed and invoked tools, chatted, streamed and managed a session.\n")
