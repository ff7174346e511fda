"""The tests of a sequence as one filter, with the scope that "not", "or" and "both" have among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from agent.planner.assembly.joins import Hop, Tree, Way
from agent.planner.assembly.pieces import Column, Figure, Mark, Piece, Placed, Test, Thing, Threshold, Versus
from agent.planner.assembly.scoping import (
    BREAKS,
    Both,
    MisfitError,
    Term,
    about,
    alternatives,
    by_negation,
    clashing,
    goes_on,
)
from agent.planner.figures import Quantity, tested
from agent.planner.filters import any_of, members, negated, one_of, routed
from agent.planner.grammar.comparisons import operands
from agent.planner.meanings import Attribute, Number, spelled
from records.query import Condition, Filter, Group, Named, Operator, Query, Tally, all_of, conditions_in
from records.schema import Entity


class Conditions:
    """Seen from the records of `root`. If `subject` is given, the question is about the values of that column."""

    def __init__(self, tree: Tree, root: Entity, subject: Column | None = None) -> None:
        self._tree, self._root, self._subject = tree, root, subject
        self.features: list[str] = []
        # Each with whether its record is shown, and not only tested.
        self.undeclared: dict[Hop, bool] = {}

    def filter(self, placed: Sequence[Placed]) -> Filter | None:
        kept, dropped = by_negation(self._within_rows(list(self._compared(placed))))
        parts = [self._negation(each, kept) for each in dropped]
        return all_of(*dict.fromkeys((*self._holding(kept), *parts)))

    def route(self, entity: Entity) -> str:
        if (route := self._tree.route(self._root, entity)) is None:
            raise MisfitError
        self.undeclared |= {hop: True for hop in self._way(entity)[:1] if not hop.is_declared}
        return route

    def reaches(self, entity: Entity) -> bool:
        return self._tree.route(self._root, entity) is not None

    def related(self, entity: Entity) -> str:
        """The path to records that refer to the root's."""
        if len(way := self._way(entity)) != 1 or way[0].up:
            raise MisfitError
        return way[0].name

    def query(self, filter_: Filter | None) -> Query:
        return Query(
            self._root.name,
            filter_,
            links=tuple(hop.link(is_shown=is_shown) for hop, is_shown in self.undeclared.items()),
        )

    def _way(self, entity: Entity) -> Way:
        way = self._tree.way(self._root, entity)
        if way is None:
            raise MisfitError
        self.undeclared = {hop: False for hop in way[:1] if not hop.is_declared} | self.undeclared
        return way

    def _is_many(self, piece: Piece) -> bool:
        return piece.entity is not None and any(hop.is_many for hop in self._way(piece.entity))

    def _compared(self, placed: Sequence[Placed]) -> Iterator[Placed]:
        """With each `Versus` as a test against a query, which takes the tests that follow it."""
        rest = list(placed)
        while rest:
            each = rest.pop(0)
            if not isinstance(versus := each.piece, Versus):
                yield each
                continue
            inner = []
            while rest and BREAKS.isdisjoint(rest[0].lead) and not isinstance(rest[0].piece, Mark):
                inner.append(rest.pop(0))
            own = Conditions(self._tree, versus.figure.entity or versus.entity)
            figure = own.query(own.filter(inner))
            # Nothing is above the highest of all.
            if not figure.filter and (versus.op[:2], versus.figure.function) in (("gt", "max"), ("lt", "min")):
                raise MisfitError
            if versus.figure.function:
                figure = replace(figure, metrics=(metric_of(versus.figure),))
            elif figure.filter:
                figure = replace(figure, select=versus.column.paths())
            else:
                raise MisfitError
            self.features.append(f"versus {versus.figure.function} of {'some' if figure.filter else 'all'}")
            test = Condition(versus.column.paths()[0], cast(Operator, versus.op), figure)
            yield Placed(Test(versus.entity, test), each.lead)

    def _within_rows(self, placed: list[Placed]) -> list[Placed]:
        """A "not" between two pieces about the same related rows.

        "A document that isn't signed" is one that exists. "Those that Ann has no tours of" may have others'.
        """
        for at in range(1, len(placed) - 1):
            before, mark, after = (each.piece for each in placed[at - 1 : at + 2])
            if mark != Mark("not") or before.entity is not after.entity or not self._is_many(after):
                continue
            is_single = placed[at + 2 : at + 3] == [] or not goes_on(placed[at + 1], placed[at + 2])
            is_clause = is_single and not {"that", "which", "who"}.isdisjoint(placed[at].lead)
            if isinstance(before, Thing | Threshold) and isinstance(after, Test) and after.filter and is_clause:
                self.features.append("a related row that is not")
                return [*placed[:at], Placed(Test(after.entity, negated(after.filter))), *placed[at + 2 :]]
            if isinstance(before, Test) and isinstance(after, Thing) and BREAKS.isdisjoint(placed[at].lead):
                self.features.append("none of the rows just described")
                return [*placed[: at - 1], *placed[at : at + 2], Placed(before), *placed[at + 2 :]]
        return placed

    def _holding(self, placed: Sequence[Placed]) -> list[Filter]:
        terms: Both = []
        filters = []
        for either in alternatives(placed):
            entities = {term.entity for both in either for term in both}
            if len(either) == 1:
                terms += either[0]
            elif len(entities) == 1 and not any(term.tally for both in either for term in both):
                terms.append(Term(entities.pop(), _any([all_of(*(term.filter for term in both)) for both in either])))
            else:
                self.features.append("or across entities")
                filters.append(_any([all_of(*self._nested(both)) for both in either]))
        is_both = any("both" in each.lead for each in placed)
        if not (clash := clashing(terms, is_both=is_both)):
            return [*self._nested(terms), *filters]
        rest = [each for each in terms if each not in clash]
        if any(hop.is_many for hop in self._way(clash[0].entity)):
            self.features.append(f"each in a related row{', both' * is_both}")
            return [*(part for each in clash for part in self._nested([*rest, each])), *filters]
        self.features.append(f"{'each in a row' if self._subject else 'and as or'}{', both' * is_both}")
        if self._subject:
            if cast(Condition, clash[0].filter).path in self._subject.names:
                raise MisfitError
            others = (self._among("in", all_of(*self._nested([*rest, each]))) for each in clash[1:])
            return [*self._nested([*rest, clash[0]]), *others, *filters]
        if is_both:
            raise MisfitError
        return [*self._nested([*rest, Term(clash[0].entity, _any([each.filter for each in clash]))]), *filters]

    def _among(self, op: Operator, filter_: Filter | None) -> Filter:
        assert self._subject is not None
        [path, *others] = self._subject.paths(self.route(self._subject.entity))
        if others or filter_ is None:
            raise MisfitError
        return Condition(path, op, replace(self.query(filter_), select=(path,)))

    def _negation(self, placed: list[Placed], kept: list[Placed]) -> Filter:
        """What the "not" does not reach is added to `kept`."""
        tests = [at for at, each in enumerate(placed) if isinstance(each.piece, Test | Threshold)]
        many = [each for each in placed if self._is_many(each.piece)]
        is_about_subject = self._subject and any(self._subject.names[0] in (about(each.piece) or ()) for each in placed)
        if self._subject and tests and not many and not is_about_subject:
            self.features.append(f"not in any row{', with a noun' * isinstance(placed[0].piece, Thing)}")
            return self._among("not_in", all_of(*self._holding(placed)))
        if many and not (tests and tests[0] < placed.index(many[0])):
            self.features.append(f"no related row{', tested' * bool(tests)}")
            scope = [each for each in placed if each in many or isinstance(each.piece, Mark)]
        elif tests:
            self.features.append(f"not a test{', with a noun' * isinstance(placed[0].piece, Thing)}")
            is_before_noun = any(each.piece.entity is self._root for each in placed if isinstance(each.piece, Thing))
            self.features += ["not a test, before its noun"] * is_before_noun
            end = tests[0] + 1
            while end + 1 < len(placed) and goes_on(placed[end - 1], placed[end]):
                end += 1 + isinstance(placed[end].piece, Mark)
            end += (
                end < len(placed) and not isinstance(placed[end].piece, Mark) and goes_on(placed[end - 1], placed[end])
            )
            scope = placed[:end]
        else:
            ways = [way for each in placed if each.piece.entity and (way := self._way(each.piece.entity))]
            if not ways or any(hop.is_many for hop in ways[0]) or not all(hop.is_declared for hop in ways[0][1:-1]):
                raise MisfitError
            self.features.append("no referred record")
            *before, last = ways[0]
            return Condition("".join(f"{hop.name}." for hop in before) + last.here, "exists", False)
        kept += [each for each in placed if each not in scope]
        parts = self._holding(scope)
        if not parts:
            raise MisfitError
        is_neither = len(parts) > 1 and len({part.path for part in parts if isinstance(part, Condition)}) == 1
        if is_neither:
            return cast(Filter, all_of(*map(negated, parts)))
        whole = cast(Filter, all_of(*parts))
        is_own = isinstance(whole, Condition) and whole.path in self._root.fields
        return negated(whole, Attribute("", cast(Condition, whole).path, self._root) if is_own else None)

    def _nested(self, terms: Both) -> list[Filter]:
        if any(each.is_denial and self._is_many(Thing(each.entity)) for each in terms):
            raise MisfitError
        return _nested([(self._way(each.entity), each) for each in terms], is_root=True)


def _nested(terms: Sequence[tuple[Way, Term]], *, is_root: bool = False) -> list[Filter]:
    """Tests of the same related rows hold in one row. Only the root has links, so others look their records up."""

    def is_looked_up(way: Way) -> bool:
        return not (way[-1].is_declared or (is_root and len(way) == 1))

    filters: list[Filter] = []
    related: dict[Way, list[tuple[Way, Term]]] = {}
    for way, term in terms:
        cut = next((at + 1 for at, hop in enumerate(way) if hop.is_many or is_looked_up(way[: at + 1])), 0)
        if cut:
            related.setdefault(way[:cut], []).append((way[cut:], term))
        elif term.tally:
            raise MisfitError
        elif term.filter:
            filters.append(_routed(term.filter, way))
    for way, inner in related.items():
        path, tallies = ".".join(hop.name for hop in way), [(rest, term.tally) for rest, term in inner if term.tally]
        where = all_of(*_nested([(rest, replace(term, tally=None)) for rest, term in inner]))
        if is_looked_up(way):
            if tallies:
                raise MisfitError
            among = Query(way[-1].target.name, where, select=(way[-1].there,))
            filters.append(Condition("".join(f"{hop.name}." for hop in way[:-1]) + way[-1].here, "in", among))
            continue
        filters += [_tallied(path, rest, tally, where) for rest, tally in tallies] or [Condition(path, "any", where)]
    return filters


def _routed(filter_: Filter, way: Way) -> Filter:
    """A test of the key that a reference holds needs no join."""
    if (
        way
        and isinstance(filter_, Condition)
        and filter_.path == way[-1].there
        and members(filter_)
        and way[-1].is_declared
    ):
        filter_, way = replace(filter_, path=way[-1].here), way[:-1]
    route = "".join(f"{hop.name}." for hop in way)
    if route and any("(" in each.path for each in conditions_in(filter_)):
        raise MisfitError
    return routed(filter_, route)


def _tallied(path: str, rest: Way, threshold: Threshold, where: Filter | None) -> Filter:
    figure, test = threshold.figure, threshold.test
    if isinstance(test, Group):
        return Group(
            test.op, tuple(_tallied(path, rest, replace(threshold, test=each), where) for each in test.conditions)
        )
    if not all(isinstance(each, Number) for each in operands(test)) or any(
        hop.is_many or not hop.is_declared for hop in rest
    ):
        raise MisfitError
    if figure.function == "count" and not figure.column:
        value = (
            tuple(int(each.value) for each in test.value) if isinstance(test.value, tuple) else int(test.value.value)
        )
        return Condition(path, "count", Tally(cast(Operator, test.op), value, where))
    if where or not figure.column or (rest and figure.function in ("sum", "avg")):
        raise MisfitError
    formula = metric_of(figure, f"{path}." + "".join(f"{hop.name}." for hop in rest)).expression
    return tested(Query(""), Named(str(formula), formula), test)


def metric_of(figure: Figure, route: str = "") -> Named:
    if figure.formula:
        if route:
            raise MisfitError
        return Quantity(figure.formula, "revenue").metric(figure.function)
    assert figure.column is not None
    [path, *_] = figure.column.paths(route)
    return Quantity(path if figure.column.template else spelled(path)).metric(figure.function)


def _any(filters: Sequence[Filter | None]) -> Filter:
    present = [each for each in filters if each is not None]
    if len(present) < len(filters):
        raise MisfitError
    paths = {each.path if isinstance(each, Condition) and members(each) else None for each in present}
    if len(paths) == 1 and (path := paths.pop()):
        return one_of(path, [value for each in present for value in members(each)])
    return any_of(*present)
