"""Gathers figures in any order, and prints them as Markdown tables."""

from collections import defaultdict


def figure(number: float) -> str:
    return f"{number:,.1f}" if number < 100 else f"{number:,.0f}"


class Report:
    def __init__(self) -> None:
        self._tables: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, table: str, row: str, column: str, ours: float | str, theirs: float | None = None) -> None:
        """A peer's figure goes in brackets."""
        cell = ours if isinstance(ours, str) else figure(ours)
        self._tables[table][row][column] = cell if theirs is None else f"{cell} ({figure(theirs)})"

    def __str__(self) -> str:
        lines = []
        for title, rows in self._tables.items():
            columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
            lines += ["", f"| {title} | {' | '.join(columns)} |", f"|---|{'--:|' * len(columns)}"]
            lines += [f"| {row} | {' | '.join(rows[row].get(each, '') for each in columns)} |" for row in rows]
        return "\n".join(lines)
