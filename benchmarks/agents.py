"""Times a message through a custom agent beside the same turn without one, and the first page beside the last."""

import json
import tempfile
from itertools import cycle
from pathlib import Path

import click

from benchmarks.client import Client, medians
from benchmarks.speed import DEMO_QUESTIONS, ISOLATED
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.support.commands import running


@click.command()
@click.option("--count", default=5000, show_default=True, help="Of agents, and of one agent's conversations.")
def main(count: int) -> None:
    """Print Markdown tables of median milliseconds."""
    with tempfile.TemporaryDirectory() as name, running(Path(name), "demo", **ISOLATED) as (address, _):
        client = Client(address).log_in(SAMPLE_USERS[0].email, PASSWORD)
        tables = sorted({tool["schema_name"] for tool in json.loads(client.get("/ai/v1/tools"))["tools"]})
        settings = {"name": "Timed", "system_prompt": "Be brief.", "status": "active", "data_scope": {"tables": tables}}
        agent = f"/v1/agents/{client.post('/v1/agents', settings)['data']['id']}"
        plain, custom = cycle(DEMO_QUESTIONS), cycle(DEMO_QUESTIONS)
        chat, message = medians(
            lambda: client.post("/ai/v1/chat", {"message": next(plain)}),
            lambda: client.post(f"{agent}/messages", {"message": next(custom)}),
        )
        click.echo("| A turn with the planner | ms |\n|---|--:|")
        click.echo(f"| `/ai/v1/chat` | {chat:.1f} |\n| Through an agent | {message:.1f} ({message / chat:.2f}x) |")
        for _ in range(count):
            client.post("/v1/agents", settings)
            client.post(f"{agent}/messages", {"message": "thanks"})
        click.echo(f"\n| Over {count:,} | First page, ms | Last full page, ms |\n|---|--:|--:|")
        for title, path in (("Agents", "/v1/agents"), ("Conversations", f"{agent}/conversations")):
            cursor = _cursor_of_last_full_page(client, path)
            first, last = medians(lambda p=path: client.get(p), lambda p=path, c=cursor: client.get(p, cursor=c))
            click.echo(f"| {title} | {first:.1f} | {last:.1f} |")


def _cursor_of_last_full_page(client: Client, path: str) -> str:
    cursors = [""]
    while cursor := json.loads(client.get(path, cursor=cursors[-1]))["meta"]["next_cursor"]:
        cursors.append(cursor)
    return cursors[-2]


if __name__ == "__main__":
    main()
