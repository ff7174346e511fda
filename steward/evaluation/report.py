"""What an evaluation found: its figures, and what went wrong with each question that was not answered rightly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import median
from typing import Any, get_args

from steward.evaluation.asking import Marked, Verdict
from steward.evaluation.marking import closest_columns

Json = dict[str, Any]

_SHOWN_ROWS, _LONGEST_LINE = 4, 240


def figures(results: Sequence[Marked]) -> Json:
    """`tokens` is None where the provider reports none. A turn that failed has no part in the latency."""
    shapes = sorted({each.case.shape for each in results} - {""}, key=_plainest_first)
    times = sorted(1000 * each.seconds for each in results if each.verdict != "failed")
    read, written = sum(each.input_tokens for each in results), sum(each.output_tokens for each in results)
    latency = (
        {"median": round(median(times), 1), "p95": round(times[ceil(0.95 * len(times)) - 1], 1)} if times else None
    )
    return {
        "overall": _tally(results),
        "shapes": {shape: _tally([each for each in results if each.case.shape == shape]) for shape in shapes},
        "latency_ms": latency,
        "tokens": {"input": read, "output": written} if read + written else None,
    }


def failure_json(marked: Marked) -> Json:
    case = marked.case
    asked = {"db": case.db, "shape": case.shape, "before": case.before, "question": case.question}
    outcome = {"verdict": marked.verdict, "reading": marked.reading or None, "said": marked.said}
    return asked | outcome | {"expected": case.answer, "got": marked.items}


def failure_lines(marked: Marked) -> Iterator[str]:
    case = marked.case
    where = ", ".join(filter(None, (case.db, case.shape)))
    yield f"{_heading(marked.verdict)} ({where}): {_brief(' → '.join((*case.before, case.question)))}"
    yield f"  Read as:  {_brief(marked.reading)}" if marked.reading else f"  Said:     {_brief(marked.said)}"
    yield f"  Expected: {_rows(case.answer)}{', in this order' * (case.ordered and len(case.answer) > 1)}"
    if marked.items is not None:
        names = closest_columns(case, marked.items)
        yield f"  Got:      {_rows([[item.get(name) for name in names] for item in marked.items], names)}"


def figure_lines(found: Json) -> Iterator[str]:
    overall = found["overall"]
    verdicts = [each for each in get_args(Verdict) if each != "failed" or overall[each]]
    rows = [["Shape", "Questions", *map(_heading, verdicts)]]
    for name, tally in (*found["shapes"].items(), ("all", overall)):
        shares = (f"{tally[each]:,} {tally[each] / tally['questions']:6.1%}" for each in verdicts)
        rows.append([name, f"{tally['questions']:,}", *shares])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "    ".join([name.ljust(first), *map(str.rjust, cells, widths)])
    yield ""
    if latency := found["latency_ms"]:
        yield "A turn took {median:,.0f} ms at the median, and {p95:,.0f} ms at the 95th percentile.".format(**latency)
    if tokens := found["tokens"]:
        each = (tokens["input"] + tokens["output"]) / overall["questions"]
        yield f"Tokens: {tokens['input']:,} in and {tokens['output']:,} out, or {each:,.0f} a question."


def _plainest_first(shape: str) -> tuple[int, str]:
    return {"single": 0, "join": 1, "nested": 2}.get(shape, 3), shape


def _tally(results: Sequence[Marked]) -> dict[str, int]:
    counts = Counter(each.verdict for each in results)
    return {"questions": len(results)} | {verdict: counts[verdict] for verdict in get_args(Verdict)}


def _heading(verdict: str) -> str:
    return verdict.replace("_", " ").capitalize()


def _rows(rows: Sequence[Sequence[Any]], names: Sequence[str] = ()) -> str:
    if not rows:
        return "no rows"
    shown = "; ".join(", ".join("blank" if cell is None else str(cell) for cell in row) for row in rows[:_SHOWN_ROWS])
    count = f"{len(rows):,} rows: " * (len(rows) > 1)
    return count + _brief(shown + "; …" * (len(rows) > _SHOWN_ROWS) + f" ({', '.join(names)})" * bool(names))


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…"
