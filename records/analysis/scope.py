"""Rows in which any field may be a formula, and any condition may look at related rows or another query."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import sqlalchemy as sa

from records.analysis import arithmetic, conditions, related
from records.analysis.aggregates import Aggregate, aggregate
from records.analysis.budget import Budget
from records.analysis.formulas import WINDOWS, Call, Literal, Name, Node, is_aggregate, nodes, parsed, written
from records.analysis.functions import Functions, title
from records.analysis.grain import Grain
from records.analysis.routes import HIDDEN, Route, Step, route
from records.errors import InvalidError, LimitError, listed
from records.indexing import Need
from records.predicates import Predicate
from records.query import Condition, Either, Expression, Filter, Group, Query, Restricted
from records.rows import Aliases, Base, Guard, Rows, ordered, stored_base
from records.schema import Field, Reference
from records.storage import Cell, column_type

if TYPE_CHECKING:
    from records.analysis.operands import Operand

# An expression, or a formula that has been parsed already.
Definition = Expression | Node

_VALUES_A_TERM = 50
# A day is in one month, and so on.
_DECIDES = {*combinations(("day", "month", "quarter", "year"), 2), ("day", "week"), ("day", "weekday")}


@dataclass
class Work:
    """What all parts of one query share. `operand` compiles a query that a condition compares with."""

    guard: Guard
    connection: sa.Connection
    operand: Callable[["Work", Query, Field, bool, str], "Operand"]
    # Where only the names and types of the answer are wanted, and nothing may be run.
    is_dry: bool = False
    budget: Budget = field(default_factory=Budget)
    aliases: Aliases = field(default_factory=Aliases)
    # What to index, should the query be slow.
    needs: list[Need] = field(default_factory=list)
    # The indexes that it reads.
    uses: list[Need] = field(default_factory=list)
    # What each query that was compared with came to, by its id and the column.
    answers: dict[tuple[int, str], object] = field(default_factory=dict)

    def scope(self, entity: str) -> "Scope":
        return Scope(self, stored_base(self.guard, self.connection, entity, self.aliases))


@dataclass(frozen=True)
class Held:
    """The path of a field that holds a reference, and that of the reference."""

    field: str
    name: str
    steps: tuple[Reference, ...]


class Scope(Rows):
    def __init__(
        self, work: Work, base: Base, links: Mapping[str, Step] | None = None, grain: Grain | None = None
    ) -> None:
        super().__init__(work.guard, work.connection, base, work.aliases)
        self.work = work
        self.links = links or {}
        self.grain = grain or Grain()
        # The related rows that the query's filter tests without saying "any".
        self.tested: frozenset[str] = frozenset()
        self.definitions: dict[str, Definition] = {}
        # What each definition is called, mid-sentence.
        self.labels: dict[str, str] = {}
        self.functions = Functions(work.connection, work.guard.now, self.evaluate)
        # The definitions being evaluated. Within its own, a name means the field that it hides.
        self._open: list[str] = []
        self._used: set[str] = set()
        self._no_windows_in: str | None = None

    def cell(self, path: str) -> Cell:
        return self.evaluate(self.node(path))

    def node(self, formula: str) -> Node:
        return parsed(formula, lambda name: self.route_of(Name(name)))

    def is_defined(self, name: str) -> bool:
        return name in self.definitions and name not in self._open

    def is_moment(self, name: str) -> bool:
        return name in ("today", "now") and name not in self.entity.fields and not self.is_defined(name)

    def knows(self, name: str) -> bool:
        try:
            self.route_of(Name(name))
        except LimitError:
            raise
        except InvalidError:
            return False
        return True

    def names_in(self, node: Node) -> list[str]:
        """All but `today` and `now`, which are the same to any row."""
        return [each.path for each in nodes(node) if isinstance(each, Name) and not self.is_moment(each.path)]

    def field_of(self, node: Node) -> Field:
        """For the reading of a query, which may ask often and takes nothing from its budget."""
        self.work.budget = Budget()
        return self.evaluate(node).field

    def route_of(self, node: Node) -> Route | None:
        """None for anything but a path. Raises for a path that leads nowhere."""
        if not isinstance(node, Name) or self.is_defined(node.path) or self.is_moment(node.path):
            return None
        return route(self._guard.shape, self.entity, node.path, self.links)

    def holder_of(self, node: Node) -> Held | None:
        """Where it names a reference, or the field that holds one."""
        if isinstance(node, Name) and isinstance(titled := self.definitions.get(node.path), Call):
            # Among groups, a title stands for the key beside it.
            return self.holder_of(titled.arguments[0]) if titled.function == "title" else None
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

    def check_unused(self) -> None:
        """A mistake in a definition is refused also where nothing uses it. This adds no join to these rows."""
        twin = Scope(self.work, self.base, self.links, self.grain)
        twin.definitions, twin._used = self.definitions, self._used
        for name in self.definitions:
            if name not in self._used:
                twin.evaluate(Name(name))

    def defined(self, definition: Definition) -> Cell:
        if isinstance(definition, Either):
            with self.work.budget.deeper():
                branches = [self._branch(each) for each in (definition.then, definition.otherwise) if each is not None]
            return self._weighed(self.functions.chosen(self._predicate(definition.when), branches))
        if isinstance(definition, Restricted):
            node = self.node(definition.formula)
            if not any(map(is_aggregate, nodes(node))):
                return self.defined(Either(definition.where, definition.formula))
            return self.evaluate(node, related.narrowing(self, node, definition.where))
        return self.evaluate(self.node(definition) if isinstance(definition, str) else definition)

    def evaluate(self, node: Node, where: Filter | None = None) -> Cell:
        """`where` narrows the related rows of each aggregate in it, and comes from `related.narrowing`."""
        self.work.budget.spend(1)
        with self.work.budget.deeper():
            cell = self._evaluated(node, where)
        return self._weighed(cell)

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

    def once_in_reach(self, test: Predicate) -> Predicate:
        """For a test that can fail, as by overflow. The database may try conditions in any order, and whether one
        fails must tell nothing of a row out of reach."""
        if self.base.storage is None and not self._sources:
            return test
        joined = (
            sa.or_(source.c.id.is_(None), self._guard.within_reach(self._connection, steps[-1].target, source))
            for steps, source in self._sources.items()
        )
        return sa.type_coerce(sa.case((sa.and_(self.base.reach, *joined), test)), sa.Boolean)

    def _predicate(self, filter_: Filter) -> Predicate:
        if self.work.is_dry:
            return sa.true()
        if isinstance(filter_, Group):
            filter_ = replace(filter_, conditions=conditions.together(self, filter_))
        with self.work.budget.deeper():
            predicate = super()._predicate(filter_)
        self.work.budget.weigh(predicate)
        return predicate

    def _test(self, condition: Condition) -> Predicate:
        if self._open and isinstance(condition.value, tuple):
            # A long list costs again each time that the name is used.
            self.work.budget.spend(len(condition.value) // _VALUES_A_TERM)
        return conditions.test(self, condition)

    def _branch(self, given: Expression) -> Cell:
        if isinstance(given, str) and isinstance(node := self.node(given), Name):
            try:
                self.route_of(node)
            except InvalidError as error:
                raise InvalidError(f"{error} Text stands in 'single quotes'.") from error
        return self.defined(given)

    def _weighed(self, cell: Cell) -> Cell:
        if self.work.is_dry:
            nothing = sa.type_coerce(sa.null(), column_type(cell.field))
            return Cell(cell.field, nothing, nothing)
        self.work.budget.weigh(cell.stored, cell.key)
        return cell

    def _evaluated(self, node: Node, where: Filter | None) -> Cell:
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
        evaluate = partial(self.evaluate, where=where)
        functions = Functions(self._connection, self._guard.now, evaluate, ordered(self.base.ties))
        if node.function not in WINDOWS:
            return functions.call(node)
        if self._no_windows_in:
            raise InvalidError(
                f"{node.function}() compares rows, so it cannot be {self._no_windows_in}. Compute it in a query, "
                'and put that query in "from".'
            )
        with self.without_windows(f"inside {node.function}()"):
            return functions.call(self._window(node))

    def _window(self, call: Call) -> Call:
        """Within each record and not each title, since two records may have one title."""
        start = 1 if call.function in ("share", "rank") else 2
        keyed = [Name(held.field) if (held := self.holder_of(each)) else each for each in call.arguments]
        given = [each.path if isinstance(each, Name) else "" for each in keyed[1:]]
        if start == 2 and given and given[0] in self.grain.keys:
            finest = self.entity.fields[given[0]].form
            left_out = [
                key
                for key in self.grain.keys
                if key not in given and (finest, self.entity.fields[key].form) not in _DECIDES
            ]
            if left_out:
                rest = listed(map(written, (*call.arguments[1:], *map(Name, left_out))))
                raise InvalidError(
                    f"Each {given[0]} has a row for each {listed(left_out)}. Write {call.function}(..., {rest})."
                )
        return Call(call.function, (*call.arguments[:start], *keyed[start:]))

    def _named(self, node: Name) -> Cell:
        if self.is_defined(path := node.path):
            self._open.append(path)
            self._used.add(path)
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
