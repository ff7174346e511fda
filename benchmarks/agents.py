"""Times the first page of a long list in /v1/agents beside the last."""

import json
from pathlib import Path

from benchmarks.client import Client, medians
from benchmarks.report import Report
from benchmarks.servers import steward
from benchmarks.turns import agent_settings

COUNT = 2000


def time_cursors(report: Report, folder: Path) -> None:
    with steward(folder, "demo") as server:
        client = server.client()
        settings = agent_settings(client)
        agent = f"/v1/agents/{client.post('/v1/agents', settings)['data']['id']}"
        for _ in range(COUNT):
            client.post("/v1/agents", settings)
            client.post(f"{agent}/messages", {"message": "thanks"})
        for title, path in (("Agents", "/v1/agents"), ("One agent's conversations", f"{agent}/conversations")):
            cursor = _cursor_of_last_full_page(client, path)
            taken = medians(lambda p=path: client.get(p), lambda p=path, c=cursor: client.get(p, cursor=c))
            for column, milliseconds in zip(("First page", "Last full page"), taken, strict=True):
                report.add(f"A list of {COUNT:,}, ms", title, column, milliseconds)


def _cursor_of_last_full_page(client: Client, path: str) -> str:
    cursors = [""]
    while cursor := json.loads(client.get(path, cursor=cursors[-1]))["meta"]["next_cursor"]:
        cursors.append(cursor)
    return cursors[-2]
