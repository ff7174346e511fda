"""Rows in which any field may be a formula, and any condition may look at related rows or another query."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from records.analysis import arithmetic, conditions, related
from records.analysis.aggregates import Aggregate, aggregate
from records.analysis.formulas import WINDOWS, Call, Literal, Name, Node, is_aggregate, nodes, parsed
from records.analysis.functions import Functions, title
from records.analysis.routes import HIDDEN, Route, Step, route
from records.errors import InvalidError, LimitError
from records.predicates import Predicate
from records.query import Condition, Either, Expression, Filter, Query, Restricted
from records.rows import Base, Guard, Rows, stored_base
from records.schema import Reference
from records.storage import Cell

MAX_TERMS = 3000

# An expression, or a formula that has been parsed already.
Definition = Expression | Node


@dataclass
class Work:
    """What all parts of one query share. The two functions compile a query that a condition compares with."""

    guard: Guard
    connection: sa.Connection
    value_of: Callable[["Work", Query], Any]
    values_of: Callable[["Work", Query], tuple[Cell, sa.FromClause]]
    # Where only the names and types of the answer are wanted, and nothing may be run.
    is_dry: bool = False
    # A name may stand for a formula of other names, so a short query could otherwise grow without end.
    terms: int = 0
    answers: dict[int, Any] = field(default_factory=dict)

    def scope(self, entity: str) -> "Scope":
        return Scope(self, stored_base(self.guard, self.connection, entity, aliased=True))


@dataclass(frozen=True)
class Held:
    """The path of a field that holds a reference, and that of the reference."""

    field: str
    name: str
    steps: tuple[Reference, ...]


class Scope(Rows):
    def __init__(self, work: Work, base: Base, links: Mapping[str, Step] | None = None) -> None:
        super().__init__(work.guard, work.connection, base)
        self.work = work
        self.links = links or {}
        self.definitions: dict[str, Definition] = {}
        # What each definition is called, mid-sentence.
        self.labels: dict[str, str] = {}
        self.functions = Functions(work.connection, work.guard.now, self.evaluate)
        # The definitions being evaluated. Within its own, a name means the field that it hides.
        self._open: list[str] = []
        self._no_windows_in: str | None = None

    def cell(self, path: str) -> Cell:
        return self.evaluate(self.node(path))

    def node(self, formula: str) -> Node:
        return parsed(formula, lambda name: self.route_of(Name(name)))

    def is_defined(self, name: str) -> bool:
        return name in self.definitions and name not in self._open

    def route_of(self, node: Node) -> Route | None:
        """None for anything but a path. Raises for a path that leads nowhere."""
        if not isinstance(node, Name) or self.is_defined(node.path) or self._is_moment(node.path):
            return None
        return route(self._guard.shape, self.entity, node.path, self.links)

    def holder_of(self, node: Node) -> Held | None:
        """Where it names a reference, or the field that holds one."""
        found = self.route_of(node)
        if found is None or found.many:
            return None
        if found.field is None:
            return Held(".".join((*found.names[:-1], found.steps[-1].field)), ".".join(found.names), found.references)
        reference = found.entity.reference_in(found.field.name)
        if self.base.storage is None and not found.steps:
            # In a result, a title stands for the key beside it.
            reference = reference or self.entity.references.get(found.field.name)
        if reference is None:
            return None
        field, name = (".".join((*found.names, each)) for each in (reference.field, reference.name))
        return Held(field, name, (*found.references, reference))

    def keyed(self, node: Node) -> Cell:
        """With a reference as its key, and not its title."""
        held = self.holder_of(node)
        return self.evaluate(Name(held.field) if held else node)

    def defined(self, definition: Definition) -> Cell:
        if isinstance(definition, Either):
            branches = [self.defined(each) for each in (definition.then, definition.otherwise) if each is not None]
            return self.functions.chosen(self._predicate(definition.when), branches)
        if isinstance(definition, Restricted):
            node = self.node(definition.formula)
            if not any(map(is_aggregate, nodes(node))):
                return self.defined(Either(definition.where, definition.formula))
            return self.evaluate(node, definition.where)
        return self.evaluate(self.node(definition) if isinstance(definition, str) else definition)

    def evaluate(self, node: Node, where: Filter | None = None) -> Cell:
        """`where` narrows the related rows of each aggregate in it."""
        self.work.terms += 1
        if self.work.terms > MAX_TERMS:
            raise LimitError(f"A query may have at most {MAX_TERMS:,} terms, with every name written out.")
        if isinstance(node, Literal):
            return arithmetic.literal(node.value)
        if isinstance(node, Name):
            return self._named(node)
        if is_aggregate(node):
            return related.for_each_row(self, node, where)
        if node.function == "title":
            if len(node.arguments) != 1 or not (held := self.holder_of(node.arguments[0])):
                raise InvalidError("It is written title(reference).")
            return self._title(held.steps)
        functions = Functions(self._connection, self._guard.now, partial(self.evaluate, where=where))
        if node.function not in WINDOWS:
            return functions.call(node)
        if self._no_windows_in:
            raise InvalidError(
                f"{node.function}() compares rows, so it cannot be {self._no_windows_in}. Compute it in a query, "
                'and put that query in "from".'
            )
        with self.without_windows(f"inside {node.function}()"):
            return functions.call(node)

    def aggregate(self, call: Call, where: Filter | None) -> Aggregate:
        """Over these rows."""
        if len(call.arguments) > 1 or not (call.arguments or call.function == "count"):
            raise InvalidError(f"{call.function}() takes one field or formula.")
        with self.without_windows(f"inside {call.function}()"):
            if (rolled_up := related.rolled_up(self, call, where)) is not None:
                return rolled_up
            value = self.keyed(call.arguments[0]) if call.arguments else None
            return aggregate(self._connection, call.function, value).only(self.condition(where))

    def condition(self, filter_: Filter | None) -> Predicate | None:
        with self.without_windows("tested by a filter"):
            return super().condition(filter_)

    @contextmanager
    def without_windows(self, place: str) -> Iterator[None]:
        earlier, self._no_windows_in = self._no_windows_in, place
        try:
            yield
        finally:
            self._no_windows_in = earlier

    def _test(self, condition: Condition) -> Predicate:
        return sa.true() if self.work.is_dry else conditions.test(self, condition)

    def _is_moment(self, name: str) -> bool:
        return name in ("today", "now") and name not in self.entity.fields

    def _named(self, node: Name) -> Cell:
        if self.is_defined(path := node.path):
            self._open.append(path)
            try:
                cell = self.defined(self.definitions[path])
            finally:
                self._open.pop()
            return cell if path.startswith(HIDDEN) else replace(cell, field=replace(cell.field, name=path))
        if (found := self.route_of(node)) is None:
            return self.functions.moment(path)
        if many := found.many:
            raise InvalidError(
                f"Each {self.entity.noun()} may have several {many}. Use an aggregate such as count({many}) or "
                f'max({many}.<field>), or the condition {{"{many}": {{"any": {{...}}}}}}, or ask '
                f"{found.back.target} instead."
            )
        return self.cell_at(found.references, found.field.name) if found.field else self._title(found.references)

    def _title(self, steps: tuple[Reference, ...]) -> Cell:
        """Of the record that the references lead to. One with no title goes by its key."""
        target = self._guard.shape.entities[steps[-1].target]
        return title([self.cell_at(steps, name) for name in target.title_fields or (steps[-1].to,)])
