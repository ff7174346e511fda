"""What the writers share: headers, the limit on an export, and a count of the cells that need a remark."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, count

from files.output.table import Table
from records.errors import LimitError, listed, quoted
from records.names import fold

MAX_EXPORT_ROWS = 1_000_000
# Names the group of rows that have no value.
EMPTY_KEY = "(empty)"

_MOST_NAMED = 5


def check_size(table: Table) -> None:
    if table.total > MAX_EXPORT_ROWS:
        raise LimitError(
            f"An export holds at most {MAX_EXPORT_ROWS:,} rows, and {quoted(table.title)} has {table.total:,}. "
            "Add a filter, or export it in parts."
        )


def headers(table: Table) -> list[str]:
    """The columns' labels, with a number after any that repeats an earlier one."""
    names: dict[str, str] = {}
    for field in table.columns:
        label = field.label.strip() or field.name
        spellings = chain([label], (f"{label} ({number})" for number in count(2)))
        name = next(each for each in spellings if fold(each) not in names)
        names[fold(name)] = name
    return list(names.values())


class Remarks:
    """A remark is a sentence with `{cells}` in it, which becomes such as `3 cells in "Name"`."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = {}

    def add(self, remark: str, column: str) -> None:
        if remark not in self._counts:
            self._counts[remark] = Counter()
        self._counts[remark][column] += 1

    def notes(self) -> list[str]:
        return [
            remark.format(cells=f"{counts.total():,} cell{'s' * (counts.total() > 1)} in {some(map(quoted, counts))}")
            for remark, counts in self._counts.items()
        ]


def some(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    every = list(names)
    more = len(every) - _MOST_NAMED
    return listed(every[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
