"""A query that a condition compares with: its one value, or its one column."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from records.analysis.readers import value_reader
from records.analysis.results import Compiled
from records.errors import InvalidError, listed
from records.query import Query
from records.schema import Field
from records.storage import Cell


@dataclass(frozen=True)
class Operand:
    compiled: Compiled
    column: str

    def values(self) -> tuple[Cell, sa.FromClause]:
        base = self.compiled.as_base(is_tested=True)
        return base.cell(self.column), base.table

    def value(self) -> Any:
        """Runs it. None where it has no row."""
        compiled, work = self.compiled, self.compiled.answer.work
        cell = compiled.cells[self.column]
        work.budget.weigh(statement := compiled.select([cell.stored]))
        found = work.connection.scalars(statement.limit(min(2, compiled.top or 2))).all()
        if len(found) > 1:
            raise InvalidError(
                'The query to compare with gives several rows. Use "in", a metric, or a sort with "top": 1.'
            )
        if not found or found[0] is None:
            return None
        # A float is compared as it is, not as it would be shown.
        read = None if cell.field.type == "float" else value_reader(cell, work.guard.now, is_computed=True)
        return read(found[0]) if read else found[0]


def operand(compile_: Callable[[Query], Compiled], query: Query, subject: Field, is_key: bool, op: str) -> Operand:
    """`subject` is compared with it, and `is_key` if that identifies a record. A reference stands for its key."""
    compiled = compile_(query)
    if len(compiled.cells) == 1:
        [name], answer = compiled.cells, compiled.answer
        node = answer.node(compiled.query.select[0] if query.select else name)
        # A field that is no key is compared with the title, as a name with "customer".
        if (held := answer.holder_of(node)) and (is_key or not subject.is_text):
            compiled = replace(compiled, cells={name: answer.cell(held.field)})
        return Operand(compiled, name)
    outline = compiled.outline
    names = [name for name in compiled.cells if name not in outline.titles.values()]
    alike = [name for name in names if _kind(compiled.cells[name].field) == _kind(subject)]
    keys, figures = ([name for name in alike if (name in outline.keys) == each] for each in (True, False))
    same = [name for name in keys if is_key or name.rpartition(".")[2] == subject.name]
    # Where a key and a figure are both numbers, "in" and "eq" could mean either.
    likely = same if op in ("in", "eq") else figures
    for choice in (names, alike, likely) if query.is_summary else (names,):
        if len(choice) == 1:
            is_about_title = choice[0] in outline.titles and subject.is_text and not is_key
            if not is_about_title or subject.name == choice[0].rpartition(".")[2]:
                return Operand(compiled, choice[0])
    raise InvalidError(f'A query to compare with must give one column. "select" one of: {listed(compiled.cells)}.')


def _kind(field: Field) -> str:
    return "number" if field.is_number else "time" if field.is_time else "text" if field.is_text else field.type
