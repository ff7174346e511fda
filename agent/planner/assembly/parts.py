"""A sequence's pieces by their job, and what the forms of a query have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from agent.lexicon import roles
from agent.planner.assembly.conditions import Conditions, metric_of
from agent.planner.assembly.joins import Tree
from agent.planner.assembly.pieces import (
    Column,
    Extreme,
    Figure,
    Figures,
    Limit,
    Mark,
    Order,
    Per,
    Placed,
    Test,
    Thing,
    Threshold,
    Versus,
)
from agent.planner.assembly.scoping import MisfitError
from agent.planner.chart import Features
from records.query import Condition, Filter, Query, conditions_in
from records.schema import Entity

Built = tuple[Query, Features]
Kind = TypeVar("Kind")


class Parts:
    """A sequence's pieces by their job."""

    def __init__(self, placed: Sequence[Placed]) -> None:
        self.placed, self.pieces = placed, [each.piece for each in placed]
        self.things, self.thresholds = self._all(Thing), self._all(Threshold)
        self.columns = list({(each.entity, each.names, each.template): each for each in self._all(Column)}.values())
        self.figures = list(dict.fromkeys(figure for each in self._all(Figures) for figure in each.each))
        self.pers, orders = self._all(Per), self._all(Order)
        self.extreme, limit = _only(self._all(Extreme)), _only(self._all(Limit))
        self.top = limit.count if limit else self.extreme.top if self.extreme else None
        self.is_distinct = Mark("distinct") in self.pieces
        self.orders = [each for each in orders if each.by]
        ways = [each.descending for each in orders if each.descending is not None and not each.by]
        if orders and not self.orders and not self.extreme:
            self.orders = [Order(self._sorted_by(orders))]
        if self.orders and self.orders[0].descending is None:
            self.orders[0] = replace(self.orders[0], descending=any(ways) or bool(limit and not ways))
        if (self.extreme and any(each.by != self.extreme.by for each in self.orders)) or len(set(ways)) > 1:
            raise MisfitError
        if self.top and not (self.extreme or self.orders):
            raise MisfitError
        if self.extreme:
            self.orders = [Order(self.extreme.by, self.extreme.high)]

    def _all(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.pieces if isinstance(each, kind)]

    def _sorted_by(self, orders: Sequence[Order]) -> Column | Figure:
        """Where only the way is said."""
        is_text, is_size = any(each.is_alphabetical for each in orders), any(each.is_of_size for each in orders)
        titles = [Column(each.entity, each.entity.title_fields) for each in self.things[:1] if each.entity.title_fields]
        keys = [each.key for each in self.pers if isinstance(each.key, Column)]
        texts = [each for each in (*self.columns, *keys, *titles) if each.field.is_text]
        others: list[Column | Figure] = [*self.figures, *(each for each in self.columns if not each.field.is_text)]
        if texts and (is_text or not (others or is_size)):
            return texts[0]
        if is_text or len(others) != 1:
            raise MisfitError
        return others[0]

    @property
    def tested(self) -> list[tuple[Test, set[str]]]:
        return [(test, {each.path for each in conditions_in(test.filter)}) for test in self._all(Test)]

    @property
    def entities(self) -> list[Entity]:
        further = [each.figure.entity for each in self._all(Versus)] + [each.entity for each in self.figures]
        return [each for each in dict.fromkeys([*(each.entity for each in self.pieces), *further]) if each]

    def terms(self, *, tallies: bool, without: Sequence[Entity | None] = ()) -> list[Placed]:
        """The pieces that say which records. A noun says no more than that there are some."""
        kinds = (Test, Thing, Versus, Mark, *[Threshold] * tallies)
        after_not = next((at for at, each in enumerate(self.pieces) if each == Mark("not")), len(self.pieces))
        return [
            each
            for at, each in enumerate(self.placed)
            if isinstance(each.piece, kinds) and each.piece != Mark("distinct")
            if not (isinstance(each.piece, Thing) and each.piece.entity in without and at < after_not)
        ]


def _only(found: Sequence[Kind]) -> Kind | None:
    if len(set(found)) > 1:
        raise MisfitError
    return next(iter(found), None)


def identifies(column: Column) -> bool:
    entity = column.entity
    return column.names[0] in entity.title_fields or column.field.unique or column.field in roles.key_fields(entity)


def with_counted_named(terms: list[Placed], tree: Tree, root: Entity) -> list[Placed]:
    """ "More than twice" counts the rows next to the root."""
    below = [hop.target for hop in tree.hops if hop.source is root and hop.is_many]
    return [
        replace(each, piece=replace(each.piece, figure=Figure("count", below[0])))
        if isinstance(each.piece, Threshold) and not each.piece.entity and len(below) == 1
        else each
        for each in terms
    ]


def idle_nouns(parts: Parts, tree: Tree, root: Entity) -> list[str]:
    """For each noun that nothing else is said of, what it does to the answer."""
    used = {each.entity for each in parts.pieces if not isinstance(each, Thing)} | {root}
    for each in parts.placed:
        # "Customers and their orders" asks to see the orders.
        if isinstance(each.piece, Thing) and each.piece.entity not in used and each.lead[-2:] == ("and", "their"):
            raise MisfitError
    features = []
    for entity in dict.fromkeys(each.entity for each in parts.things if each.entity not in used):
        is_end = sum(hop.source is entity for hop in tree.hops) == 1
        features.append(f"bare noun, {'many' if tree.route(root, entity) is None else 'one'}")
        features += [f"bare noun, {'a link table' if is_link_table(entity) else 'a table'} at the end"] * is_end
    return features


def is_link_table(entity: Entity) -> bool:
    """Whether it does little but pair the records of others."""
    return len(entity.references) > 1 and len(roles.plain_fields(entity)) < 3 and not roles.name_fields(entity)


def at_extreme(extreme: Extreme, seen: Conditions, filter_: Filter | None) -> Filter:
    assert isinstance(extreme.by, Column)
    [path, *_] = extreme.by.paths(route := seen.route(extreme.by.entity))
    end = metric_of(Figure("max" if extreme.high else "min", extreme.by.entity, extreme.by), route)
    return Condition(path, "eq", replace(seen.query(filter_), metrics=(end,)))


def keys_of(key: Column | Thing, seen: Conditions) -> tuple[str, ...]:
    route = seen.route(key.entity)
    if isinstance(key, Thing):
        if not route:
            raise MisfitError
        return (route[:-1],)
    return (route + key.reference.name,) if key.reference and not key.template else key.paths(route)
