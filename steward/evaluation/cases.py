"""A file of questions with their answers, one JSON object a line."""

from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from records.errors import InvalidError

Rows = list[list[Any]]


class Case(msgspec.Struct, frozen=True):
    question: str
    db: str
    answer: Rows
    alt_answers: list[Rows] = []
    ordered: bool = False
    # The sizes of the runs of rows within which any order is right.
    tie_groups: list[int] = []
    shape: str = ""
    hint: str = ""
    today: date | None = None
    # Earlier messages of the same conversation.
    before: list[str] = []


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            cases += [msgspec.json.decode(line, type=Case)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise InvalidError(f"Line {number} of {path.name} is not a question: {error}.") from None
    return cases
