"""Turns a file of questions into scored lines, by running each one's SQL."""

import re
import sqlite3
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.everyday.apps import RefusedError
from benchmarks.everyday.values import NOW

MAX_ROWS = 50
_ORDER = re.compile(r"(?P<query>.*) ORDER BY (?P<keys>.+?)(?: LIMIT (?P<limit>\d+))?", re.IGNORECASE)


def answer_file(questions: Path, database: Path) -> tuple[list[dict[str, Any]], list[str]]:
    """The lines of the questions that can be used, and a complaint for each of the others."""
    lines: list[dict[str, Any]] = []
    complaints = []
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA query_only = ON")
        for number, text in enumerate(questions.read_text(encoding="utf-8").splitlines(), 1):
            if not text.strip() or text.startswith("#"):
                continue
            try:
                line = _line(connection, text)
            except (RefusedError, sqlite3.Error) as error:
                complaints.append(f"{questions.name}:{number}: {error}: {text}")
            else:
                lines.append({"id": f"everyday-{questions.stem}-{len(lines) + 1:03}", "db": questions.stem, **line})
    return lines, complaints


def _line(connection: sqlite3.Connection, text: str) -> dict[str, Any]:
    cells = text.split("\t")
    if len(cells) < 3 or cells[3:] not in ([], ["ordered"]):
        raise RefusedError("expected a kind, a question, SQL and perhaps `ordered`, with tabs between")
    kind, messages, sql = cells[:3]
    *before, question = (message.strip() for message in messages.split(">>"))
    ordered = len(cells) == 4
    answer = connection.execute(sql).fetchall()
    if all(value is None for row in answer for value in row):
        raise RefusedError("the answer is empty")
    if len(answer) > MAX_ROWS:
        raise RefusedError(f"the answer has {len(answer)} rows")
    ties = _tie_groups(connection, sql, len(answer[0]))
    if ordered and not ties:
        raise RefusedError("it is ordered, but has no ORDER BY")
    bare = re.sub(r"'[^']*'", "", sql).upper()
    return {
        "question": question,
        **({"before": before} if before else {}),
        "today": f"{NOW:%Y-%m-%d %H:%M:%S}",
        "sql": sql,
        "answer": [[round(value, 6) if isinstance(value, float) else value for value in row] for row in answer],
        "ordered": ordered,
        **({"tie_groups": ties} if ordered else {}),
        "shape": "nested" if bare.count("SELECT ") > 1 else "join" if " JOIN " in bare else "single",
        "kind": kind,
    }


def _tie_groups(connection: sqlite3.Connection, sql: str, width: int) -> list[int]:
    """Sizes of the runs of rows that the outermost ORDER BY leaves tied. Refuses a LIMIT that cuts one."""
    found = _ORDER.fullmatch(sql)
    if not found or found["query"].count("(") != found["query"].count(")"):
        if re.search(r"\bLIMIT \d", sql, re.IGNORECASE):
            raise RefusedError("a LIMIT must end the query, after an ORDER BY")
        return []
    query = found["query"]
    start = next(
        each.start()
        for each in re.finditer(" FROM ", query, re.IGNORECASE)
        if query.count("(", 0, each.start()) == query.count(")", 0, each.start())
    )
    keys = re.sub(r" (ASC|DESC)\b", "", found["keys"], flags=re.IGNORECASE)
    if any(key.strip().isdigit() for key in re.sub(r"\(.*\)", "", keys).split(",")):
        raise RefusedError("ORDER BY must spell out its keys")
    rows = connection.execute(f"{query[:start]}, {keys}{query[start:]} ORDER BY {found['keys']}")
    sizes: list[int] = []
    limit = int(found["limit"] or MAX_ROWS)
    for key, run in groupby(rows, lambda row: [round(v, 6) if isinstance(v, float) else v for v in row[width:]]):
        if sum(sizes) == limit:
            break
        if None in key:
            raise RefusedError("it sorts by a blank, whose place is a matter of taste")
        sizes.append(len(list(run)))
        if sum(sizes) > limit:
            raise RefusedError("there is a tie at the LIMIT")
    return sizes
