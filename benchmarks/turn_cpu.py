"""The CPU that one turn costs, with an instant model in another process: a tool call, then 100 chunks of text."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

import click

from agent.events import ToolFinished
from agent.providers.base import Text
from agent.runner import Question
from app import Settings
from benchmarks.instant_model import CHUNKS
from models import jsontext
from tests.support.world import Person, World

HERE = Path(__file__).parent
TOOL, QUESTION, ROWS = "search_ticket", "show the open tickets", 10
TURNS_A_ROUND = 10
ATTRIBUTES = [
    {"name": "subject", "mandatory": True},
    {"name": "status", "values": ["open", "closed"]},
    {"name": "owner"},
    {"name": "amount", "type": "decimal"},
    {"name": "due", "type": "date"},
    {"name": "note", "type": "text"},
]

# Runs so many turns, and gives the CPU seconds that they took.
Contender = Callable[[int], float]


@click.command()
@click.option("--langgraph", type=click.Path(exists=True), help="A Python that can run langgraph_turns.py.")
@click.option("--rounds", default=20, show_default=True)
def main(langgraph: str | None, rounds: int) -> None:
    """Print the median CPU milliseconds of a turn, as a Markdown table. The contenders take turns."""
    click.echo(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    with process(sys.executable, HERE / "instant_model.py", TOOL) as model:
        url = model.stdout.readline().strip()
        few, many = (measure(url, entities, langgraph, rounds) for entities in (2, 24))
    click.echo("| CPU, ms | 10 tools | 120 tools |\n|---|--:|--:|")
    for name in few:
        click.echo(f"| {name} | {few[name]:.1f} | {many[name]:.1f} |")


@contextmanager
def process(python: str, script: Path, *arguments: str) -> Iterator[subprocess.Popen]:
    line = [python, "-P", str(script), *arguments]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as started:
        try:
            yield started
        finally:
            started.terminate()


def measure(url: str, entities: int, langgraph: str | None, rounds: int) -> dict[str, float]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = Settings(home, llm_url=f"{url}/v1", llm_model="instant", mistral_key="none", mistral_url=url)
        clerk = furnish(stack.enter_context(closing(World(settings))), entities)
        contenders: dict[str, Contender] = {
            "Steward, `openai`": partial(timed, partial(in_process, clerk, "openai")),
            "Steward, `openai`, through `/ai/v1/chat` as a stream": partial(timed, partial(through_api, clerk)),
            "Steward, `mistral`": partial(timed, partial(in_process, clerk, "mistral")),
        }
        if langgraph:
            peer = stack.enter_context(process(langgraph, HERE / "langgraph_turns.py"))
            tools = clerk.request("GET", "/ai/v1/tools").json["tools"]
            assert len(tools) == 5 * entities
            work = {"url": url, "tools": tools, "rows": clerk.invoke(TOOL), "question": QUESTION, "chunks": CHUNKS}
            print(jsontext.dumps(work | {"database": str(home / "peer.db")}), file=peer.stdin)
            contenders["LangGraph with a SQLite checkpointer"] = partial(asked, peer)
        taken = [{name: run(TURNS_A_ROUND) for name, run in contenders.items()} for _ in range(1 + rounds)]
    return {name: statistics.median(each[name] for each in taken[1:]) * 1000 / TURNS_A_ROUND for name in contenders}


def furnish(world: World, entities: int) -> Person:
    names = [*(f"Register{number}" for number in range(entities - 1)), "Ticket"]
    policy = {"role": "clerk", "default_access": "full"}
    world.apply({"schemas": [{"name": name, "attributes": ATTRIBUTES} for name in names], "policies": [policy]})
    clerk = world.user("clerk@example.com", "clerk")
    ticket = {"status": "open", "owner": "Ann Lee", "amount": "12.50", "due": "2026-07-20", "note": "Call back."}
    clerk.create("ticket", *(ticket | {"subject": f"Printer {number} is jammed"} for number in range(ROWS)))
    return clerk


def timed(turn: Callable[[], None], turns: int) -> float:
    started = time.process_time()
    for _ in range(turns):
        turn()
    return time.process_time() - started


def asked(peer: subprocess.Popen, turns: int) -> float:
    print(turns, file=peer.stdin)
    return float(peer.stdout.readline())


def in_process(clerk: Person, provider: str) -> None:
    question = Question(QUESTION, "api", provider=provider)
    events = list(clerk.world.services.runner.ask(clerk.principal, question, "benchmark"))
    assert [each.result["count"] for each in events if isinstance(each, ToolFinished)] == [ROWS]
    assert sum(isinstance(each, Text) for each in events) == CHUNKS


def through_api(clerk: Person) -> None:
    with clerk.request("POST", "/ai/v1/chat", {"message": QUESTION, "stream": True}) as response:
        assert response.data.count(b'"type":"content"') == CHUNKS


if __name__ == "__main__":
    main()
