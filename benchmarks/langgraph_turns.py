"""LangGraph's side of turn_cpu.py. It runs in an environment of its own.

That needs `pip install langchain langchain-openai langgraph-checkpoint-sqlite`. The first line read describes the work;
each further one asks for so many turns, and is answered with the CPU seconds that they took.
"""

import json
import sqlite3
import sys
import time
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver

if __name__ == "__main__":
    work = json.loads(input())
    # The rows are ready made: only Steward pays for a query and a policy.
    rows = json.dumps(work["rows"])
    tools = [
        StructuredTool(name=t["name"], description=t["description"], args_schema=t["parameters"], func=lambda **_: rows)
        for t in work["tools"]
    ]
    model = ChatOpenAI(base_url=f"{work['url']}/v1", api_key="none", model="instant")
    saver = SqliteSaver(sqlite3.connect(work["database"], check_same_thread=False))
    agent = create_agent(model, tools, system_prompt="Answer from the records.", checkpointer=saver)
    for line in sys.stdin:
        started = time.process_time()
        for _ in range(int(line)):
            asked = {"messages": [{"role": "user", "content": work["question"]}]}
            parts = agent.stream(asked, {"configurable": {"thread_id": str(uuid4())}}, stream_mode="messages")
            contents = [part.content for part, _ in parts if part.content]
            assert (contents[0], len(contents)) == (rows, 1 + work["chunks"])
        print(time.process_time() - started, flush=True)
