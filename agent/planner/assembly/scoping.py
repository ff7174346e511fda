"""How far a "not" or an "or" reaches among the pieces of a sequence."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from agent.planner.assembly.pieces import Mark, Piece, Placed, Test, Thing, Threshold
from agent.planner.filters import members
from records.query import Condition, Filter, Query, conditions_in
from records.schema import Entity

BREAKS = frozenset({"and", "but", "?", ".", ";"})


class MisfitError(Exception):
    """The pieces do not make a query in this way."""


@dataclass(frozen=True)
class Term:
    """Some record of the entity passes. With `tally`, the figure of those that do passes that."""

    entity: Entity
    filter: Filter | None = None
    tally: Threshold | None = None
    is_denial: bool = False


# Terms that must all hold, one of several such that must, and so on.
Both = list[Term]
_Either = list[Both]


def by_negation(placed: Sequence[Placed]) -> tuple[list[Placed], list[list[Placed]]]:
    """The pieces that no "not" comes before, and those after each one, up to where its clause ends."""
    kept: list[Placed] = []
    dropped: list[list[Placed]] = []
    current = kept
    for at, each in enumerate(placed):
        if each.piece == Mark("not"):
            # In "but Ann did not", what is denied has been said already.
            said = [current.pop()] if current and _is_denied(current[-1], each, placed[at + 1 :]) else []
            dropped.append(current := said)
            continue
        if current is not kept and current and not BREAKS.isdisjoint(each.lead) and not _is_listing(current[-1], each):
            current = kept
        current.append(each)
    return kept, dropped


def _is_denied(before: Placed, negation: Placed, rest: Sequence[Placed]) -> bool:
    opens_clause = not {"but", "that", "which"}.isdisjoint(before.lead) and isinstance(before.piece, Test)
    return (
        opens_clause
        and {"do", "does", "did", "has", "have"}.issuperset(negation.lead)
        and not any(isinstance(each.piece, Test) for each in rest)
    )


def about(piece: Piece) -> tuple[object, ...] | None:
    """The field that a test is of."""
    if isinstance(piece, Test) and piece.filter:
        return piece.entity, *{each.path for each in conditions_in(piece.filter)}
    return None


def _is_listing(before: Placed, each: Placed) -> bool:
    """Whether it is one more value of the same field."""
    is_same = about(each.piece) is not None and about(each.piece) == about(before.piece)
    return is_same and {",", "and", "in", "the", "a"}.issuperset(each.lead)


def goes_on(before: Placed, each: Placed) -> bool:
    return each.piece == Mark("or") or _is_listing(before, each)


def _term(piece: Piece) -> Term:
    if isinstance(piece, Threshold):
        if piece.entity is None:
            raise MisfitError
        return Term(piece.entity, tally=piece)
    assert piece.entity is not None
    return (
        Term(piece.entity, piece.filter, is_denial=piece.is_denial) if isinstance(piece, Test) else Term(piece.entity)
    )


def alternatives(placed: Sequence[Placed]) -> list[_Either]:
    """An "or" joins the tests next to it; or as many on each side as are of the same fields."""
    found: list[_Either] = [[[_term(each.piece)]] for each in placed if isinstance(each.piece, Thing)]
    runs: list[list[Piece]] = [[]]
    for at, each in enumerate(placed):
        if each.piece == Mark("or"):
            # "Authors or tutors", where one entity is both.
            sides = [other.piece for other in (*placed[at - 1 : at], *placed[at + 1 : at + 2])]
            if (
                len(sides) == 2
                and all(isinstance(side, Thing) for side in sides)
                and sides[0].entity is sides[1].entity
            ):
                continue
            runs.append([])
        elif isinstance(each.piece, Test | Threshold):
            runs[-1].append(each.piece)
    if len(runs) > 1 and not all(runs):
        raise MisfitError
    # In "neither paid nor void", the "not" is of both.
    if any(isinstance(run[-1], Test) and run[-1].is_denial for run in runs[:-1]):
        raise MisfitError
    tests: list[list[list[Piece]]] = [[[each]] for each in runs[0]]
    for run in runs[1:]:
        before = [either[0][0] for either in tests if len(either) == 1]
        sizes = (n for n in range(min(len(run), len(before)), 1, -1) if _are_parallel(before[-n:], run[:n]))
        if size := next(sizes, 0):
            tests[-size:] = [[before[-size:], run[:size]]]
        else:
            # "A, B or C".
            while (
                len(tests) > 1 and about(run[0]) and about(tests[-2][0][0]) == about(tests[-1][0][0]) == about(run[0])
            ):
                tests[-2:] = [tests[-2] + tests[-1]]
            tests[-1].append(run[:1])
        tests += [[[each]] for each in run[size or 1 :]]
    return found + [[[_term(each) for each in both] for both in either] for either in tests]


def _are_parallel(one: Sequence[Piece], other: Sequence[Piece]) -> bool:
    fields = set(map(about, one))
    return len(fields) == len(one) and fields == set(map(about, other))


def clashing(terms: Both, *, is_both: bool) -> Both:
    """Tests of one field that no one row can be meant to pass together."""
    by_field: dict[object, Both] = {}
    for term in dict.fromkeys(terms):
        if isinstance(term.filter, Condition):
            by_field.setdefault((term.entity, term.filter.path), []).append(term)
    for same in (each for each in by_field.values() if len(each) > 1):
        tests = [cast(Condition, each.filter) for each in same]
        floors = [each.value for each in tests if each.op in ("gt", "gte") and not isinstance(each.value, Query)]
        ceilings = [each.value for each in tests if each.op in ("lt", "lte") and not isinstance(each.value, Query)]
        is_apart = any(type(low) is type(high) and not low < high for low in floors for high in ceilings)
        if is_both or is_apart or all(map(members, tests)):
            return same
    return []
