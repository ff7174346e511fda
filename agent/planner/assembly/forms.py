"""The queries that a sequence of pieces may be: in each form, and by each way of joining its entities."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import cast

from agent.lexicon import roles
from agent.planner.assembly.joins import Graph, Tree, trees
from agent.planner.assembly.listings import of_records
from agent.planner.assembly.parts import Built, Parts
from agent.planner.assembly.pieces import (
    Column,
    Extreme,
    Figure,
    Figures,
    Limit,
    Mark,
    Per,
    Piece,
    Placed,
    Test,
    Thing,
    Threshold,
    Versus,
    Via,
)
from agent.planner.assembly.scoping import MisfitError
from agent.planner.assembly.summaries import of_groups, of_totals
from agent.planner.chart import Features
from agent.planner.filters import members
from records.query import Condition
from records.schema import Entity


def queries(graph: Graph, placed: Sequence[Placed]) -> Iterator[Built]:
    placed, counted = _with_noun_counted(placed)
    for variant, features in _variants(placed):
        with suppress(MisfitError):
            yield from ((query, counted + features + own) for query, own in _queries(graph, Parts(variant)))


def _with_noun_counted(placed: Sequence[Placed]) -> tuple[Sequence[Placed], Features]:
    """ "How many completed shifts" counts shifts, whatever else is named later."""
    for at, each in enumerate(placed):
        if each.piece == Figures((Figure("count"),)):
            phrase = takewhile(lambda other: {"the", "and", ","}.issuperset(other.lead), placed[at + 1 :])
            head = next((other.piece for other in phrase if not isinstance(other.piece, Test | Mark)), None)
            if isinstance(head, Thing) and isinstance(placed[at + 1].piece, Test):
                count = replace(each, piece=Figures((Figure("count", head.entity),)))
                return [*placed[:at], count, *placed[at + 1 :]], ("count of a described noun",)
    return placed, ()


def _variants(placed: Sequence[Placed]) -> Iterator[tuple[Sequence[Placed], Features]]:
    """A superlative may pick the answer's first record, or be one more test: "those in the largest dorm"."""
    pieces = [each.piece for each in placed]
    found = [at for at, each in enumerate(pieces) if isinstance(each, Extreme) and isinstance(each.by, Column)]
    is_denied = bool(found) and Mark("not") in pieces[: found[0]]
    if not is_denied:
        yield placed, ()
    if not is_denied and (key := _compared_by(pieces)):
        yield [*placed, Placed(Per(key))], ("a group for each value",)
    if figured := _with_figure(placed):
        yield figured
    for at in found[:1]:
        extreme = cast(Extreme, pieces[at])
        column = cast(Column, extreme.by)
        has_figures = any(isinstance(each, Figures) for each in pieces)
        is_first = next(each.entity for each in pieces if each.entity) is column.entity
        if not (extreme.top or any(isinstance(each, Limit | Per) for each in pieces)) and (
            is_denied or has_figures or not is_first
        ):
            test = Versus(column, "eq", Figure("max" if extreme.high else "min", column.entity, column))
            rest = [replace(each, lead=(*each.lead, "and")) for each in placed[at + 1 : at + 2]]
            yield [*placed[:at], Placed(test, placed[at].lead), *rest, *placed[at + 2 :]], ("superlative as a test",)


def _with_figure(placed: Sequence[Placed]) -> tuple[Sequence[Placed], Features] | None:
    """ "Bookings per room" are counted, and "hours per room" added up."""
    pieces = [each.piece for each in placed]
    if any(isinstance(each, Figures | Extreme | Threshold) for each in pieces) or not any(
        isinstance(each, Per) and each.key for each in pieces
    ):
        return None
    columns = [(at, each) for at, each in enumerate(pieces) if isinstance(each, Column)]
    things = [(at, each) for at, each in enumerate(pieces) if isinstance(each, Thing) and each.plural]
    if len(columns) == 1 and (column := columns[0][1]).field in roles.measures(column.entity):
        function = "sum" if roles.adds_up(column.entity, column.field) else "avg"
        at, figure = columns[0][0], Figure(function, column.entity, column)
    elif things and not columns:
        at, figure = things[0][0], Figure("count", things[0][1].entity)
    elif not columns and isinstance(pieces[0], Test):
        count = Placed(Figures((Figure("count", pieces[0].entity),)))
        return [count, *placed], ("per, with an unsaid count of a value",)
    else:
        return None
    figured = replace(placed[at], piece=Figures((figure,)))
    return [*placed[:at], figured, *placed[at + 1 :]], (f"per, with an unsaid {figure.function}",)


def _compared_by(pieces: Sequence[Piece]) -> Column | None:
    """The field of "the average for men and women"."""
    if Mark("or") in pieces or not any(isinstance(each, Figures) for each in pieces):
        return None
    tests = (each for each in dict.fromkeys(pieces) if isinstance(each, Test))
    held = Counter(
        (each.entity, each.filter.path) for each in tests if isinstance(each.filter, Condition) and members(each.filter)
    )
    return next(
        (Column(entity, (path,)) for (entity, path), count in held.items() if count > 1 and path in entity.fields), None
    )


def _queries(graph: Graph, parts: Parts) -> Iterator[Built]:
    vias = [each for each in parts.pieces if isinstance(each, Via)]
    given = [hop for each in vias for hop in graph.hops[each.entity] if hop.up and hop.here == each.reference.field]
    if len(given) < len(vias):
        return
    named = list(dict.fromkeys([*parts.entities, *(hop.target for hop in given)]))
    for entities, extra in _with_counted(graph, parts, named):
        for tree in trees(graph, entities, given):
            # Records that only have something in common are related only if both are named.
            if "join:sideways" in tree.features and len({each.entity for each in parts.things}) < 2:
                continue
            for form in _FORMS:
                with suppress(MisfitError):
                    for query, features in form(parts, tree):
                        yield query, (*features, *tree.features, *extra)


def _with_counted(graph: Graph, parts: Parts, named: list[Entity]) -> Iterator[tuple[list[Entity], Features]]:
    """ "The most popular room" does not say what a room has the most of."""
    is_open = any(each.by == Figure("count") for each in parts.orders) or any(
        not each.entity for each in parts.thresholds
    )
    below = [hop.target for hop in graph.hops[named[0]] if not hop.up] if is_open and len(named) == 1 else []
    yield named, ()
    for entity in dict.fromkeys(below[:3]):
        yield [*named, entity], (f"counts what is not named, {'one' if len(below) == 1 else 'several'}",)


_FORMS: tuple[Callable[[Parts, Tree], Iterator[Built]], ...] = (of_records, of_totals, of_groups)
