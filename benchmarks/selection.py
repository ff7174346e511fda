"""With a folder of apps in one domain: does a request hold the entity that is asked about, and how large is it?"""

import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click

from agent.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage
from agent.providers.base import Context
from agent.providers.prompt import Prompt, prompt_for
from agent.tokens import estimate
from agent.tools.toolbox import toolbox
from app import Settings
from models import jsontext
from records.schema import Entity, Field
from records.view import View
from tests.support.world import World

HERE = Path(__file__).parent
WINDOWS = (32_768, 8192, 4096)

NAMING = (
    "show all {plural}",
    "how many {plural} were created last month?",
    "what is the {field} of the latest {noun}?",
    "count {plural} by {field} and draw a bar chart",
    "export the {plural} with no {field} to Excel",
)
CHANGING = {
    "create": "add a new {noun} for Maria Lopez",
    "update": "change the {field} of that {noun}",
    "delete": "delete the oldest {noun}",
}
BY_FIELD = ("which ones have no {field}?", "what is the {field} for Maria Lopez?", "break it down by {field}")


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    # Each of these must be offered.
    tools: tuple[str, ...]


@click.command()
@click.argument("apps", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--written", type=click.File(), help="Lines of: kind, entities, question; with tabs between.")
@click.option("--tokenizers", type=click.Path(exists=True), help="A Python that can run count_tokens.py.")
@click.option("--misses", is_flag=True, help="Print each question that missed.")
def main(apps: Path, written: Iterator[str] | None, tokenizers: str | None, misses: bool) -> None:
    """Print Markdown tables."""
    with tempfile.TemporaryDirectory() as home, closing(World(Settings(Path(home)))) as world:
        for path in sorted(apps.glob("*.json")):
            world.apply(jsontext.loads(path.read_bytes()))
        view = world.user("admin@example.com", "domain_admin").view
        questions = [*by_rule(view), *read(view, written or ())]
        click.echo(f"{len(view.shape.entities)} entities, {len(toolbox(view.shape))} tools")
        prompts = {window: [ask(view, window, UserMessage(each.text)) for each in questions] for window in WINDOWS}
        report_hits(questions, prompts, misses)
        if tokenizers:
            report_sizes(tokenizers, view, prompts)
            report_estimates(tokenizers)


def ask(view: View, window: int, *messages: Message) -> Prompt:
    return prompt_for(Context(messages, toolbox(view.shape), view), window, keeps_reasoning=False)


def words(name: str) -> str:
    return name.replace("_", " ").lower()


def by_rule(view: View) -> Iterator[Question]:
    """Where apps share a name, each of their entities has its own question, so all must be offered."""
    draw, entities = random.Random(1), list(view.shape.entities.values())
    holders = Counter(name for entity in entities for name in entity.fields)
    for entity in entities:
        own = [field for field in entity.fields.values() if not (field.automatic or entity.reference_in(field.name))]
        search = (f"search_{entity.slug}",)

        def filled(form: str, field: Field, entity: Entity = entity) -> str:
            return form.format(noun=entity.noun(), plural=entity.noun(2), field=words(field.name))

        for form in NAMING:
            yield Question("By rule: names the entity", filled(form, draw.choice(own)), search)
        for operation, form in CHANGING.items():
            if operation in entity.operations:
                text, tools = filled(form, draw.choice(own)), (*search, f"{operation}_{entity.slug}")
                yield Question("By rule: a change, and its tool is offered too", text, tools)
        for field in (each for each in own if holders[each.name] == 1):
            for form in BY_FIELD:
                yield Question("By rule: names only a field particular to it", filled(form, field), search)


def read(view: View, lines: Iterator[str]) -> Iterator[Question]:
    for line in lines:
        kind, names, text = line.rstrip("\n").split("\t")
        yield Question(f"Model-written: {kind}", text, tuple(f"search_{view.entity(n).slug}" for n in names.split()))


def report_hits(questions: list[Question], prompts: dict[int, list[Prompt]], misses: bool) -> None:
    hits: dict[str, Counter[int]] = defaultdict(Counter)
    for window, made in prompts.items():
        for question, prompt in zip(questions, made, strict=True):
            is_hit = {tool.name for tool in prompt.tools}.issuperset(question.tools)
            hits[question.kind][window] += is_hit
            if misses and not is_hit:
                click.echo(f"{window}: {question.text} {question.tools}", err=True)
    click.echo(f"\n| Questions | Number | {' | '.join(f'{each:,}' for each in WINDOWS)} |\n|---|--:|--:|--:|--:|")
    for kind, count in Counter(each.kind for each in questions).items():
        click.echo(f"| {kind} | {count:,} | {' | '.join(f'{hits[kind][each] / count:.1%}' for each in WINDOWS)} |")


def as_text(prompt: Prompt) -> str:
    """With the tools as chat templates write them, which is with spaces."""
    said = (each.text + "".join(f"{c.name}{json.dumps(c.arguments)}" for c in each.calls) for each in prompt.history)
    return "\n".join([prompt.system, *(json.dumps(tool.as_sent, ensure_ascii=False) for tool in prompt.tools), *said])


def counted(python: str, texts: list[str]) -> dict[str, list[int]]:
    line = [python, "-P", str(HERE / "count_tokens.py")]
    return json.loads(
        subprocess.run(line, input=json.dumps(texts), stdout=subprocess.PIPE, text=True, check=True).stdout
    )


def report_sizes(python: str, view: View, prompts: dict[int, list[Prompt]]) -> None:
    rows = {}
    for window, made in prompts.items():
        rows[f"{window:,}: prompt and tools"] = list(set(map(as_text, made)))
        answering = [ask(view, window, *with_result(entity)) for entity in view.readable]
        shown = sorted(len(json.loads(each.history[-1].text).get("rows", ())) for each in answering)
        sample = f"{shown[0]} to {shown[-1]} rows, median {shown[len(shown) // 2]}"
        rows[f"{window:,}: with a sample of a result ({sample})"] = list(map(as_text, answering))
    for at, (name, texts) in enumerate(rows.items()):
        counts = counted(python, texts)
        if not at:
            click.echo(f"\n| Largest request, in tokens | {' | '.join(counts)} |\n|---|--:|--:|--:|")
        click.echo(f"| {name} | {' | '.join(f'{max(each):,}' for each in counts.values())} |")


def with_result(entity: Entity) -> list[Message]:
    draw, call = random.Random(2), ToolCall(f"search_{entity.slug}", {})

    def value(field: Field) -> object:
        if field.name.endswith("uuid"):
            return "-".join(draw.randbytes(size).hex() for size in (4, 2, 2, 2, 6))
        if field.is_number or field.is_time:
            return draw.randrange(10**5) if field.is_number else "2026-03-15T09:30:00Z"
        return draw.choice(field.values or ("Maria Lopez", "Call back about the second delivery", "Wróblewski & Söhne"))

    items = [{name: value(field) for name, field in entity.fields.items()} for _ in range(50)]
    result = {"success": True, "items": items, "count": 50, "total": 5000}
    asked = UserMessage(f"show all {entity.noun(2)}")
    return [asked, AssistantMessage(calls=(call,)), ToolMessage(call.id, call.name, result)]


def report_estimates(python: str) -> None:
    samples = json.loads(
        (HERE.parent / "tests" / "agent" / "providers" / "token_counts.json").read_text(encoding="utf-8")
    )
    counts = counted(python, [each["text"] for each in samples.values()])
    click.echo(f"\n| Text | Steward's estimate | {' | '.join(counts)} |\n|---|--:|--:|--:|--:|")
    for at, (name, sample) in enumerate(samples.items()):
        click.echo(f"| {name} | {estimate(sample['text'])} | {' | '.join(str(each[at]) for each in counts.values())} |")


if __name__ == "__main__":
    main()
