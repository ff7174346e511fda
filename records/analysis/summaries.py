"""The groups of a query as rows, in which its metrics, its `having` and its order are worked out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import sqlalchemy as sa

from records.analysis import labels, related
from records.analysis.aggregates import Aggregate
from records.analysis.formulas import BUCKETS, Call, Name, Node, is_aggregate, nodes, parsed, rewritten
from records.analysis.functions import check_function
from records.analysis.grain import Grain
from records.analysis.grouping import grouped
from records.analysis.results import result_entity
from records.analysis.routes import HIDDEN
from records.analysis.scope import Definition, Held, Scope
from records.analysis.spines import Spine
from records.analysis.times import PARTS
from records.errors import InvalidError, quoted
from records.names import in_sentence, label_for
from records.predicates import Predicate
from records.query import (
    Condition,
    Either,
    Expression,
    Filter,
    Named,
    Other,
    Query,
    Restricted,
    Sort,
)
from records.rows import Base
from records.storage import Cell


@dataclass(frozen=True)
class Key:
    name: str
    # As it was written, and as it is grouped by: a reference by the field that holds it.
    written: Node
    node: Node
    label: str
    held: Held | None

    @property
    def title(self) -> str | None:
        """The name of the column that has the referred record's title."""
        if self.held is None:
            return None
        return f"{self.held.name}_title" if self.held.name == self.name else self.held.name


class Summary:
    """`query` is the given one, with each formula over groups turned into a name that `scope` knows."""

    def __init__(self, rows: Scope, query: Query, condition: Predicate | None) -> None:
        self._rows = rows
        self.keys = list({key.node: key for key in _keys(rows, query)}.values())
        self.columns = [name for key in self.keys for name in (key.name, key.title) if name]
        self.columns += [metric.name for metric in query.metrics]
        if twice := [name for name in self.columns if self.columns.count(name) > 1]:
            advice = 'Give the metric another name, or name the key in "computed".'
            raise InvalidError(f"{quoted(twice[0])} names two columns of the answer. {advice}")
        if bare := [each.name for each in query.metrics if each.expression == each.name]:
            raise _ungrouped(bare[0])
        self._calls: list[tuple[Call, Filter | None]] = []
        self._definitions: dict[str, Definition] = {}
        self._free: list[Name] = []
        metrics = tuple(Named(each.name, self._lifted(each.expression)) for each in query.metrics)
        self._definitions |= {each.name: each.expression for each in metrics}
        self.query = replace(
            query,
            metrics=metrics,
            select=tuple(map(self._formula, query.select)),
            having=self._filter(query.having),
            sort=tuple(Sort(self._formula(each.path), each.descending) for each in query.sort),
        )
        self.scope = self._scope(query, condition)

    def _scope(self, query: Query, condition: Predicate | None) -> Scope:
        rows = self._rows
        wanted = [rows.aggregate(call, where) for call, where in self._calls]
        keys = {key.name: key.node for key in self.keys}
        groups = grouped(rows, condition, keys, wanted or [rows.aggregate(Call("count", ()), None)])
        if query.include_empty and keys and not rows.work.is_dry:
            is_of_related = any(related.way_to_rows(rows, call) for call, _ in self._calls)
            written = {key.name: key.written for key in self.keys}
            groups = groups.with_keys_of(Spine(rows, query.filter, groups).table(written, is_of_related))
        cells = {key.name: _labelled(groups.keys[key.name], key.label) for key in self.keys}
        folded = (part.value for part in groups.parts if part.value is not None)
        for number, ((call, _), each) in enumerate(zip(self._calls, wanted, strict=True)):
            cells[f"{HIDDEN}{number}"] = _labelled(_finished(each, folded), labels.words(rows, call))
        references = {
            key.held.name: replace(
                key.held.steps[-1], name=key.held.name, field=key.name, label=labels.heading(key.label)
            )
            for key in self.keys
            if key.held
        }
        entity = result_entity(rows.entity, cells, references, "Group")
        ties = tuple((cells[name].key, False) for name in keys)
        grain = Grain(tuple(keys), frozenset(keys if len(keys) == 1 else ()))
        scope = Scope(rows.work, Base(entity, groups.table, sa.true(), cells.__getitem__, ties), grain=grain)
        scope.definitions = self._definitions
        for key in self.keys:
            if key.title:
                scope.definitions[key.title] = Call("title", (Name(key.name),))
                scope.labels[key.title] = key.label
        self._refuse_ungrouped(scope)
        scope.labels |= {each.name: in_sentence(label_for(each.name)) for each in query.metrics}
        for given, lifted in zip(query.metrics, self.query.metrics, strict=True):
            is_unnamed = (
                isinstance(given.expression, str) and labels.name_for(self._node(given.expression)) == given.name
            )
            if is_unnamed and isinstance(lifted.expression, str):
                scope.labels[given.name] = labels.words(scope, Name(lifted.expression))
        return scope

    def _refuse_ungrouped(self, scope: Scope) -> None:
        for name in self._free:
            try:
                scope.route_of(name)
            except InvalidError as error:
                self._rows.route_of(name)
                raise _ungrouped(name.path) from error

    def _node(self, formula: str) -> Node:
        return parsed(formula, lambda name: name in self.columns or self._rows.route_of(Name(name)))

    def _lifted(self, expression: Expression) -> str | Either:
        if isinstance(expression, Either):
            otherwise = None if expression.otherwise is None else self._lifted(expression.otherwise)
            return Either(self._filter(expression.when) or expression.when, self._lifted(expression.then), otherwise)
        if isinstance(expression, Restricted):
            if not any(map(is_aggregate, nodes(node := self._node(expression.formula)))):
                raise InvalidError(f'"where" narrows an aggregate, and {quoted(expression.formula)} has none.')
            return self._formula(expression.formula, related.narrowing(self._rows, node, expression.where))
        return self._formula(expression)

    def _formula(self, formula: str, where: Filter | None = None) -> str:
        def lift(node: Node) -> Node | None:
            if isinstance(node, Name) and node.path in self.columns:
                return node
            if key := next((key for key in self.keys if key.written == node), None):
                return Name(key.name)
            if isinstance(node, Call):
                check_function(node.function)
            if isinstance(node, Name):
                self._free.append(node)
            if not (isinstance(node, Call) and is_aggregate(node)):
                return None
            self._rows.work.budget.spend(1)
            if (node, where) not in self._calls:
                self._calls.append((node, where))
            return Name(f"{HIDDEN}{self._calls.index((node, where))}")

        lifted = rewritten(self._node(formula), lift)
        if isinstance(lifted, Name) and not lifted.path.startswith(HIDDEN):
            return lifted.path
        name = f"{HIDDEN}f{len(self._definitions)}"
        self._definitions[name] = lifted
        return name

    def _filter(self, filter_: Filter | None) -> Filter | None:
        if isinstance(filter_, Condition):
            value = Other(self._formula(filter_.value.formula)) if isinstance(filter_.value, Other) else filter_.value
            return Condition(self._formula(filter_.path), filter_.op, value)
        return filter_ and replace(filter_, conditions=tuple(self._filter(each) or each for each in filter_.conditions))


def _keys(rows: Scope, query: Query) -> Iterator[Key]:
    written = [rows.node(formula) for formula in query.group_by]
    units = [node.function for node in written if isinstance(node, Call)]
    for node in written:
        held, label = rows.holder_of(node), labels.words(rows, node)
        name = held.field if held else node.path if isinstance(node, Name) else labels.name_for(node)
        if isinstance(node, Call) and node.function in (*BUCKETS, *PARTS) and units.count(node.function) == 1:
            name = node.function
        yield Key(name, node, Name(held.field) if held else node, label, held)


def _ungrouped(path: str) -> InvalidError:
    advice = f"Add it to group_by, or aggregate it, as in sum({path}) or max({path})."
    return InvalidError(f"A group has many values of {quoted(path)}. {advice}")


def _finished(aggregate: Aggregate, folded: Iterator[sa.ColumnElement[object]]) -> Cell:
    return aggregate.finish(list(islice(folded, len(aggregate.parts))))


def _labelled(cell: Cell, words: str) -> Cell:
    return replace(cell, field=replace(cell.field, label=labels.heading(words)))
