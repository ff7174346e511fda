"""Times the chat in Chromium: its first sign of progress, a long reply, and the list of many conversations."""

import shutil
import statistics
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from agent.conversations import new_conversation, store_message
from agent.messages import AssistantMessage, ToolMessage, UserMessage
from app import Settings
from blueprints.identity import COOKIE
from tests.blueprints.pages.visiting import signed_in
from tests.browser.tab import Tab
from tests.support.model import KEY, ScriptedModel, say, scripted_model
from tests.support.shop import open_shop
from tests.support.world import Person, World

_LENGTHS = (1000, 2000, 4000)
_CONVERSATIONS, _TURNS = 5000, 4
_PARAGRAPH = ["A ", "**bold** ", *["word "] * 35, "\n\n- one ", "\n- two ", "\n\n"]

# A task queued from a frame's callback runs once that frame has been painted.
_WATCH = """() => {
  const chat = document.getElementById("chat");
  window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const painted = () => new Promise((done) =>
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp))));
    let progress;
    new MutationObserver((_, observer) => {
      if (chat.querySelector(".progress")) progress ??= painted();
      if (chat.dataset.state !== "idle") return;
      observer.disconnect();
      resolve(Promise.all([progress, painted()]));
    }).observe(chat, { attributeFilter: ["data-state"] });
  }, { once: true, capture: true }));
}"""


@click.command()
@click.option("--runs", default=5, show_default=True)
def main(runs: int) -> None:
    """Print Markdown tables of milliseconds."""
    with (
        tempfile.TemporaryDirectory() as home,
        scripted_model() as model,
        closing(World(Settings(Path(home), mistral_key=KEY, mistral_url=model.url))) as world,
    ):
        admin = open_shop(world).admin
        _replies(admin, model, runs)
        _history(admin, runs)


def _replies(person: Person, model: ScriptedModel, runs: int) -> None:
    with person.world.serving() as address, sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        cookie = person.world.services.sign_ins.open_for_browser(person.principal)
        context.add_cookies([{"name": COOKIE, "value": cookie, "url": address}])
        tab = Tab(context.new_page(), address)
        tab.page.goto(f"{address}/assistant")
        devtools = context.new_cdp_session(tab.page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1000

        def turn(tokens: int) -> tuple[float, float, float]:
            tab.press("New conversation")
            model.will(say(*(_PARAGRAPH * tokens)[:tokens]))
            tab.box.fill("Tell me.")
            tab.page.evaluate(_WATCH)
            before = busy()
            tab.box.press("Enter")
            progress, whole = tab.page.evaluate("timed")
            assert tab.log.locator(".reply strong").count() == tokens // len(_PARAGRAPH)
            return progress, whole, busy() - before

        turn(len(_PARAGRAPH))
        rounds = [[turn(tokens) for tokens in _LENGTHS] for _ in range(runs)]
    first = [each[0] for turns in rounds for each in turns]
    print(f"Enter to the first sign of progress: median {statistics.median(first):.0f}, worst {max(first):.0f}\n")
    print("| Tokens | Enter to the whole reply | For each token | The page's CPU |\n|---|---|---|---|")
    for tokens, turns in zip(_LENGTHS, zip(*rounds, strict=True), strict=True):
        _, whole, cpu = map(statistics.median, zip(*turns, strict=True))
        print(f"| {tokens:,} | {whole:,.0f} | {whole / tokens:.2f} | {cpu:,.0f} |")


def _history(person: Person, runs: int) -> None:
    me, result = person.principal, ToolMessage("call", "search_order", {"items": ["x" * 4000]})
    with person.world.database.write() as session:
        for number in range(_CONVERSATIONS):
            at = person.world.clock() - timedelta(hours=number)
            conversation = new_conversation(me, None, "chat", at, is_kept=True)
            conversation.title, conversation.turn_count = f"Orders of week {number}", _TURNS
            session.add(conversation)
            session.flush()
            for turn in range(1, _TURNS + 1):
                for message in (UserMessage(f"Orders of week {number} in Zürich"), result, AssistantMessage("There.")):
                    store_message(session, conversation.id, turn, message, at)
    client = signed_in(person)
    print(f"\n| Of {_CONVERSATIONS:,} conversations | Time |\n|---|---|")
    for name, search in {"The latest": "", "A word in all": "ZÜRICH", "A word in none": "absent"}.items():
        taken = []
        for _ in range(runs):
            started = time.perf_counter()
            assert client.get("/chat/conversations", query_string={"q": search}).status_code == 200
            taken.append((time.perf_counter() - started) * 1000)
        print(f"| {name} | {statistics.median(taken):.0f} |")


if __name__ == "__main__":
    main()
