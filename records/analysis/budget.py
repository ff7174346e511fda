"""Bounds the work of one query. A name may stand for a formula of other names, and SQL repeats what a function uses
twice, so a short query could otherwise grow without end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from records.errors import LimitError

MAX_TERMS = 3000

# The first two keep well within Python's own limit on recursion, here and in SQLAlchemy.
_DEEPEST_TERM, _DEEPEST_SQL = 60, 130
_MOST_SQL = 60_000
_ADVICE = 'Simplify it, or work out a part in a query and put that in "from".'


class Budget:
    def __init__(self) -> None:
        self._terms = self._depth = self._sql = 0
        # By id: each piece of SQL, kept so that its id stays its own, with its size when written out and its depth.
        self._measured: dict[int, tuple[object, int, int]] = {}

    def spend(self, terms: int) -> None:
        self._terms += terms
        if self._terms > MAX_TERMS:
            raise LimitError(f"A query may have at most {MAX_TERMS:,} terms, with every name written out.")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self._depth == _DEEPEST_TERM:
            raise _too_deep()
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def weigh(self, *pieces: sa.ClauseElement) -> None:
        """Call it on each piece as it is made, before it is built into a larger one."""
        sizes, depths = zip(*map(self._measure, pieces), strict=True)
        if max(depths) > _DEEPEST_SQL:
            raise _too_deep()
        if self._sql + max(sizes) > _MOST_SQL:
            raise LimitError(f"The query is too large, with every name and function written out. {_ADVICE}")
        self._sql += 0 if self._depth else max(sizes)

    def _measure(self, piece: Any) -> tuple[int, int]:
        if isinstance(piece, sa.ColumnClause | sa.BindParameter | sa.Alias | sa.Table | sa.Values):
            return 1, 1
        if id(piece) not in self._measured:
            size = depth = 0
            for child in piece.get_children():
                its_size, its_depth = self._measure(child)
                size, depth = size + its_size, max(depth, its_depth)
            # A common table is written once, and was paid for when it was made.
            self._measured[id(piece)] = (piece, 1 if isinstance(piece, sa.CTE) else size + 1, depth + 1)
        return self._measured[id(piece)][1:]


def _too_deep() -> LimitError:
    return LimitError(f"The query is too deeply nested, with every name written out. {_ADVICE}")
