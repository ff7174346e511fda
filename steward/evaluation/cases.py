"""A file of questions with their answers, one JSON object a line."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec

from agent.questions import LONGEST_MESSAGE
from records.errors import InvalidError, quoted

Rows = list[list[Any]]


class Case(msgspec.Struct, frozen=True):
    question: str
    db: Annotated[str, msgspec.Meta(min_length=1)]
    answer: Rows
    alt_answers: list[Rows] = []
    ordered: bool = False
    # The sizes of the runs of rows within which any order is right.
    tie_groups: list[Annotated[int, msgspec.Meta(ge=1)]] = []
    shape: str = ""
    hint: str = ""
    # What the clock reads while it is asked.
    today: datetime | None = None
    # Earlier messages of the same conversation.
    before: list[str] = []

    def __post_init__(self) -> None:
        messages = (*self.before, self.question, self.hinted)
        if not all(each.strip() and "\0" not in each and len(each) <= LONGEST_MESSAGE for each in messages):
            raise ValueError(f"a message is 1 to {LONGEST_MESSAGE:,} characters with its hint, and holds no NUL")
        for answer in (self.answer, *self.alt_answers):
            if len(set(map(len, answer))) > 1 or not all(answer):
                raise ValueError("the rows of an answer must each have the same number of values, and at least one")
        if self.tie_groups and sum(self.tie_groups) != len(self.answer):
            raise ValueError(f"tie_groups must add up to the answer's number of rows, which is {len(self.answer)}")

    @property
    def hinted(self) -> str:
        return f"{self.question}\n\n{self.hint}" if self.hint else self.question


def read_cases(path: Path) -> list[Case]:
    """Keys that it does not know, such as `id` and `sql`, are passed over."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InvalidError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    cases = []
    for number, line in enumerate(lines, 1):
        try:
            cases += [_case(line)] if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"Line {number} of {path.name} is not a question: {error}.") from None
    return cases


def _case(line: str) -> Case:
    # A null is how most programs write a key that a row does not have.
    given = {key: value for key, value in msgspec.json.decode(line, type=dict[str, Any]).items() if value is not None}
    if "today" in given:
        given["today"] = _moment(str(given["today"]))
    return msgspec.convert(given, Case)


def _moment(text: str) -> datetime:
    """In UTC unless it names a zone. A bare day is its noon."""
    try:
        moment = datetime.fromisoformat(text if ":" in text else f"{text}T12:00")
    except ValueError:
        raise ValueError(f"today is {quoted(text)}, and not like 2026-07-15 or 2026-07-15 09:30") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
