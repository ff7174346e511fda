"""The likeliest ways to cover a message from its first word to its last, found with a beam."""

from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from agent.lexicon import roles
from agent.lexicon.english import VERBS, english
from agent.planner.assembly.joins import Graph
from agent.planner.assembly.names import FUZZY
from agent.planner.assembly.pieces import (
    Column,
    Extreme,
    Figure,
    Figures,
    Mark,
    Order,
    Per,
    Piece,
    Placed,
    Test,
    Thing,
    Threshold,
)
from agent.planner.chart import Edge, Features
from agent.planner.ranker import Ranker
from records.query import Condition, Filter, conditions_in
from records.schema import Entity

MOST_EDGES = 14

# A loose name matters more for some pieces than for others.
_LOOSE = (
    *FUZZY,
    "link:synonym",
    "field:no",
    "field:only",
    "field:synonym",
    "noun:no",
    "column of unnamed",
    "column over",
)
_AFTER_CLAUSE = ("end", "direction", "order", "per", "per noun", "each", "or")
_TESTS = ("test", "period", "tally", "threshold", "versus", "thing")


class _State(NamedTuple):
    score: float
    placed: tuple[Placed, ...]
    features: Features
    lead: tuple[str, ...]
    kind: str
    # The latest piece's, and all so far.
    entity: Entity | None
    entities: frozenset[Entity]
    # Whether the latest piece stands in a clause that says which records, as after "who" or "with".
    in_clause: bool


def kind_of(piece: Piece) -> str:
    match piece:
        case Mark(word):
            return word
        case Figures(each):
            return "count" if each[0].function.startswith("count") else "figure"
        case Extreme(by) if not isinstance(by, Column):
            return "most"
        case Per(key):
            return "per noun" if isinstance(key, Thing) else "per" if key else "each"
        case Order(None):
            return "direction"
        case Test(entity, filter_) if _is_period(entity, filter_):
            return "period"
        case Threshold(figure) if figure.function.startswith("count"):
            return "tally"
    return type(piece).__name__.lower()


def _is_period(entity: Entity, filter_: Filter | None) -> bool:
    fields = [entity.fields.get(each.path) for each in conditions_in(filter_)]
    return bool(fields) and all(field and (field.is_dated or roles.is_year(field)) for field in fields)


def sequences(
    pieces: Sequence[Sequence[Edge]],
    small: Mapping[int, Sequence[Edge]],
    graph: Graph,
    ranker: Ranker,
    beam: int,
    subject: Entity | None,
) -> Iterator[tuple[tuple[Placed, ...], Features]]:
    """`pieces` and `small` words are by the position at which they start."""
    score, length = ranker.score, len(pieces)
    start = _State(0.0, (), (), (), "start", None, frozenset(), False)
    if subject:
        start = start._replace(placed=(Placed(Thing(subject, True)),), entity=subject, entities=frozenset({subject}))
    reached: list[list[_State]] = [[start], *([] for _ in pieces)]
    passable, same = _passable(pieces, small), dict[Piece, Piece]()
    for position in range(length):
        states = _best(reached[position], beam)
        for edge in small.get(position, ()) if states else ():
            own = score(edge.features)
            reached[edge.end] += [
                _State(
                    each.score + own, each.placed, each.features + edge.features, (*each.lead, edge.value), *each[4:]
                )
                for each in states
            ]
        edges = [(score(edge.features), edge) for edge in pieces[position] if states and edge.end in passable]
        for own, edge in _likeliest(edges):
            piece, kind = same.setdefault(edge.value, edge.value), kind_of(edge.value)
            loose = tuple(f"{name} as {kind}" for name in edge.features if name.startswith(_LOOSE))
            loose += (f"a participle as {kind}",) * (isinstance(piece, Column) and piece.is_event)
            entity, steps = piece.entity, dict[tuple[object, ...], tuple[float, Features] | None]()
            for state in states:
                if (context := (*state[3:], state.placed[-1].lead if state.placed[1:] else None)) not in steps:
                    step = _step(graph, state, kind, entity)
                    steps[context] = (own + score(loose + step), edge.features + loose + step) if step else None
                if (found := steps[context]) is not None and not _repeats(state, piece):
                    entities = (
                        state.entities if entity is None or entity in state.entities else state.entities | {entity}
                    )
                    placed = (*state.placed, Placed(piece, state.lead))
                    reached[edge.end].append(
                        _State(
                            state.score + found[0],
                            placed,
                            state.features + found[1],
                            (),
                            kind,
                            entity or state.entity,
                            entities,
                            _is_in_clause(state),
                        )
                    )
    for state in _best(reached[length], beam):
        if state.entities and not _drops_verb(state, "end", None):
            yield state.placed, (*state.features, f"{state.kind} > end")


def _passable(pieces: Sequence[Sequence[Edge]], small: Mapping[int, Sequence[Edge]]) -> set[int]:
    """The positions from which the end can be reached."""
    passable = {len(pieces)}
    for position in reversed(range(len(pieces))):
        if any(edge.end in passable for edge in (*small.get(position, ()), *pieces[position])):
            passable.add(position)
    return passable


def _likeliest(edges: list[tuple[float, Edge]]) -> list[tuple[float, Edge]]:
    """Some of each length, since a short edge's score says nothing of a long one's."""
    by_end: dict[int, list[tuple[float, Edge]]] = {}
    for each in sorted(edges, key=itemgetter(0), reverse=True):
        rivals = by_end.setdefault(each[1].end, [])
        if not rivals or (len(rivals) < MOST_EDGES and each[0] > rivals[0][0] - 5):
            rivals.append(each)
    return [each for rivals in by_end.values() for each in rivals]


def _best(states: list[_State], beam: int) -> list[_State]:
    best: dict[object, _State] = {}
    for state in sorted(states, key=itemgetter(0), reverse=True):
        best.setdefault(tuple(id(each.piece) for each in state.placed), state)
        if len(best) == beam:
            break
    return list(best.values())


def _step(graph: Graph, state: _State, kind: str, entity: Entity | None) -> Features | None:
    """What speaks for a piece where it stands. None if its entity has no connection with the others."""
    if (state.kind == "or" and kind not in _TESTS) or (kind == "or" and state.kind not in _TESTS):
        return None
    # In "highest priority", the superlative is of that column or of none.
    if _drops_verb(state, kind, entity) or (
        state.kind in ("extreme", "figure") and kind == "column" and not state.lead
    ):
        return None
    words = [word for word in state.lead[-2:] if word not in ("the", "a", "an")]
    # "All orders but the paid ones" leaves those out.
    if state.kind == "thing" and words == ["but"] and kind in ("test", "period"):
        return None
    features = [f"{state.kind} > {kind}" if words else f"{state.kind} >> {kind}"]
    features += [f"{words[-1]} + {kind}"] if words else []
    features += [f"{kind} in a clause"] * _is_in_clause(state)
    if entity is None or state.entity is None:
        return tuple(features)
    ways = graph.ways(entity)
    if entity not in state.entities:
        distances = [len(ways[each][0]) for each in state.entities if each in ways]
        if not distances:
            return None
        features += [f"new entity, {min(distances)} away", f"new entity by {kind}"]
    way = ways.get(state.entity, [None])[0]
    relation = "same" if way == () else "far" if way is None or len(way) > 1 else "below" if way[0].up else "above"
    features.append(f"{state.kind} > {kind}: {relation}")
    return tuple(features)


def _drops_verb(state: _State, kind: str, entity: Entity | None) -> bool:
    """Whether a verb that was passed over relates nothing, and so is a condition: "orders that were reviewed"."""
    at = next((at for at, word in reversed(list(enumerate(state.lead))) if word in VERBS), None)
    if at is None:
        return False
    signs, verb, before, after = english().wordy.signs, state.lead[at], state.lead[:at], state.lead[at + 1 :]
    if state.entity is None:
        return "who" not in before
    if kind in _AFTER_CLAUSE or not signs["stop"].isdisjoint(after):
        if after and after[0] in signs["object"] and len(state.placed) > 1:
            return False
        is_stranded = bool(after) and after[0] in signs["preposition"] and _has_two_nouns(state)
        is_passive = not signs["copula"].isdisjoint(before)
        has_subject = not signs["subject"].isdisjoint(before) or (
            not signs["before_subject"].isdisjoint(state.placed[-1].lead)
            and len(state.placed) > 1
            and not signs["opens_clause"] & set(before) - {"has", "have"}
        )
        # "How many lessons did the customer called Ray take".
        has_subject |= not signs["opens_clause"] & set(before) and any(
            not signs["inverting"].isdisjoint(each.lead) and each.piece != Mark("not") for each in state.placed[1:]
        )
        # "With no tour booked".
        is_denied = verb == "light_verb" and not before and Mark("not") in (each.piece for each in state.placed[-3:-1])
        has_subject |= not before and _is_said_of(state)
        return not (verb == "idle_verb" or is_denied or is_stranded or (has_subject and not is_passive))
    if kind == "thing" and not after and entity is state.entity:
        return verb == "verb" or state.kind == "extreme"
    is_own = (
        entity is state.entity
        and not (not before and _is_said_of(state))
        and not (signs["preposition"] - {"by", "as"}).isdisjoint(after)
    )
    return verb == "verb" and (kind == "period" or (kind == "test" and is_own))


def _is_said_of(state: _State) -> bool:
    """Whether a verb may follow the latest piece at once: "the amount billed", "the languages Ann speaks"."""
    match state.placed[-1].piece:
        case (Column() as column) | Figures((Figure(column=Column() as column),)) | Order(Column() as column):
            return column.field in roles.measures(column.entity)
        case Test(entity, Condition(path, "eq", str())) if len(state.placed) > 1 and path in entity.fields:
            return not (state.placed[-1].lead or entity.fields[path].values)
    return False


def _has_two_nouns(state: _State) -> bool:
    """One for each end of "the cities that people live in". "Users that are logged in" has one."""
    return sum(each.piece.entity is not None for each in state.placed) > 1


def _is_in_clause(state: _State) -> bool:
    in_clause, signs = state.in_clause, english().wordy.signs
    for word in state.lead if state.entity else ():
        in_clause = word in signs["opens_clause"] or word in VERBS or (in_clause and word not in signs["ends_clause"])
    return in_clause


def _repeats(state: _State, piece: Piece) -> bool:
    """A question has one superlative."""
    return isinstance(piece, Extreme) and any(
        isinstance(each.piece, Extreme) and each.piece != piece for each in state.placed
    )
