"""How the entities of a question are connected: by references either way, or by a field that holds another's name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from weakref import WeakKeyDictionary

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import key_of, name_words
from agent.planner.chart import Features
from records.analysis.routes import backs_of
from records.names import plural, snake_case
from records.policy import Shape
from records.query import Link
from records.schema import MAX_PATH_STEPS, Entity, Field

MOST_TREES = 3


@dataclass(frozen=True, slots=True)
class Hop:
    """From `source`, whose field `here` holds what `there` does in `target`. If `up`, `source` does the referring."""

    name: str
    source: Entity
    target: Entity
    here: str
    there: str
    up: bool
    # Where no schema declares it, a query has to, and can only from its own entity.
    is_declared: bool = True

    @property
    def is_many(self) -> bool:
        if self.is_declared or self.up:
            return not self.up
        return not (self.there == "uuid" or self.target.fields[self.there].unique)

    def link(self, *, is_shown: bool) -> Link:
        """A test of the other record holds whichever of two namesakes is meant. Showing it needs there to be one."""
        is_unique = self.there == "uuid" or self.target.fields[self.there].unique
        return Link(self.name, self.target.name, self.here, self.there, one=is_shown and not is_unique)


Way = tuple[Hop, ...]


class Graph:
    def __init__(self, shape: Shape) -> None:
        readable = [each for each in shape.entities.values() if "read" in each.operations]
        self.hops: dict[Entity, list[Hop]] = {each: [] for each in readable}
        self._reverse: dict[Hop, Hop] = {}
        self._ways: dict[Entity, dict[Entity, list[Way]]] = {}
        for target in readable:
            for back in backs_of(shape, target).values():
                source = shape.entities[back.target]
                if source is not target and (reference := source.reference_in(back.to)):
                    self._add(Hop(reference.name, source, target, back.to, back.field, up=True), back.name)
        for source in readable:
            for hop in _undeclared(source, readable, {each.target for each in self.hops[source] if each.is_declared}):
                self._add(hop, _free_name(hop.target, plural(source.type)))

    def _add(self, up: Hop, back_name: str) -> None:
        down = Hop(back_name, up.target, up.source, up.there, up.here, False, up.is_declared)
        self._reverse |= {up: down, down: up}
        self.hops[up.source].append(up)
        self.hops[down.source].append(down)

    def reversed(self, hop: Hop) -> Hop:
        return self._reverse[hop]

    def ways(self, start: Entity) -> dict[Entity, list[Way]]:
        """To each entity within reach, the nearest first: its shortest ways, and any that are one step longer."""
        if start not in self._ways:
            found: dict[Entity, list[Way]] = {start: [()]}
            frontier: list[Way] = [()]
            for length in range(1, MAX_PATH_STEPS + 1):
                longer = []
                for way in frontier:
                    for hop in self.hops[way[-1].target if way else start]:
                        known = found.setdefault(hop.target, [])
                        is_short = not known or (len(known) < 8 and 0 < len(known[0]) >= length - 1)
                        if is_short and all(each.target is not hop.target for each in way):
                            known.append((*way, hop))
                            longer.append(known[-1])
                frontier = longer
            self._ways[start] = found
        return self._ways[start]


_graphs: WeakKeyDictionary[Shape, Graph] = WeakKeyDictionary()


def graph_of(shape: Shape) -> Graph:
    if shape not in _graphs:
        _graphs[shape] = Graph(shape)
    return _graphs[shape]


def _undeclared(source: Entity, entities: Sequence[Entity], joined: set[Entity]) -> Iterator[Hop]:
    """One for each entity that a field of `source` alone can be taken to refer to. A uuid is best, an email least."""
    others = [each for each in entities if each is not source and each.namespace == source.namespace]
    found: dict[Entity, Hop] = {}
    for field in (each for each in roles.plain_fields(source) if each.is_text and not each.values):
        *noun, kind = map(key_of, name_words(field.name))
        # `home_club` holds a club's name.
        if (
            english().wordy.signs["own"].issuperset(noun)
            and kind not in english().wordy.kinds
            and any(_nouns(each)[-1] == kind for each in others)
        ):
            noun, kind = [kind], "name"
        if not noun or noun[-1] in _nouns(source)[-1:]:
            continue
        fitting = [each for each in others if set(noun) <= set(_nouns(each))]
        fitting = [each for each in fitting if _nouns(each)[-len(noun) :] == tuple(noun)] or fitting
        if not fitting and field is not _first(source):
            fitting = [each for each in others if (first := _first(each)) and first.name == field.name]
        if len(fitting) == 1 and (target := fitting[0]) not in joined and (there := _held(target, field, kind)):
            hop = Hop(_free_name(source, "_".join(noun)), source, target, field.name, there, up=True, is_declared=False)
            found[target] = min(
                found.get(target, hop), hop, key=lambda each: (each.there != "uuid", each.there == "email")
            )
    return iter(found.values())


def _nouns(entity: Entity) -> tuple[str, ...]:
    return tuple(map(key_of, name_words(entity.label)))


def _first(entity: Entity) -> Field | None:
    """A schema usually begins with what tells its records apart."""
    return next((each for each in roles.plain_fields(entity)[:1] if each.required and each.is_text), None)


def _held(target: Entity, field: Field, kind: str) -> str | None:
    """`customer_uuid` holds a customer's uuid, `customer_name` its name, and `policy_number` that of a policy."""
    if kind == "uuid":
        return kind
    if kind == "email" and kind in target.fields and field.name not in target.fields:
        return kind if target.fields[kind].is_text else None
    if same := target.fields.get(field.name):
        is_own = same is _first(target) or same in roles.identifying_fields(target) or kind in english().roles["key"]
        return field.name if is_own and same.is_text else None
    names = roles.name_fields(target)
    is_name = len(names) == 1 and name_words(names[0].name)[-1] != "uuid"
    return names[0].name if is_name and kind in ("name", "title") else None


def _free_name(entity: Entity, name: str) -> str:
    name = snake_case(name)
    return f"linked_{name}" if name in entity.fields or name in entity.references else name


@dataclass(frozen=True)
class Tree:
    """`hops` holds each of its joins both ways."""

    entities: tuple[Entity, ...]
    hops: frozenset[Hop] = frozenset()
    features: Features = ()

    def way(self, start: Entity, end: Entity, behind: Entity | None = None) -> Way | None:
        if start is end:
            return ()
        for hop in self.hops:
            if (
                hop.source is start
                and hop.target is not behind
                and (rest := self.way(hop.target, end, start)) is not None
            ):
                return hop, *rest
        return None

    def route(self, start: Entity, end: Entity) -> str | None:
        """How paths to the fields of `end` begin, if it is one record from `start`."""
        way = self.way(start, end)
        if way is None or any(hop.is_many for hop in way) or not all(hop.is_declared for hop in way[1:]):
            return None
        return "".join(f"{hop.name}." for hop in way)

    def roots(self, needed: Sequence[Entity]) -> list[Entity]:
        """Those from which each needed entity is one record, the nearest first."""
        routes = {root: [self.route(root, each) for each in needed] for root in self.entities}
        reaching = (root for root, found in routes.items() if None not in found)
        return sorted(reaching, key=lambda root: sum(str(each).count(".") for each in routes[root]))


def trees(graph: Graph, entities: Sequence[Entity], given: Sequence[Hop]) -> list[Tree]:
    """The few cheapest ways to connect the entities, each with the `given` hops."""
    grown = [(0.0, Tree(tuple(entities[:1])))]
    for _ in entities[1:]:
        grown = sorted(
            (each for cost, tree in grown for each in _grown(graph, cost, tree, entities, given)),
            key=lambda each: each[0],
        )
        cheap = {tree.hops: (cost, tree) for cost, tree in reversed(grown) if cost <= grown[0][0] + 1}
        grown = sorted(cheap.values(), key=lambda each: each[0])[:MOST_TREES]
    whole = [(cost, tree) for cost, tree in grown if tree.hops.issuperset(given)]
    rivals = ["join:has a rival"] * (len(whole) > 1 and whole[1][0] == whole[0][0])
    return [
        Tree(tree.entities, tree.hops, (*tree.features, *(rivals if cost == whole[0][0] else ["join:longer"])))
        for cost, tree in whole
    ]


def _grown(
    graph: Graph, cost: float, tree: Tree, entities: Sequence[Entity], given: Sequence[Hop]
) -> Iterator[tuple[float, Tree]]:
    """With the nearest entity that it lacks."""
    ways = {
        end: sorted(
            (
                (sum(map(_COSTS.__getitem__, own := _features(graph, way, entities, given))), own, way)
                for start in tree.entities
                for way in graph.ways(start).get(end, ())
                if not any(hop.target in tree.entities for hop in way)
            ),
            key=lambda each: each[0],
        )
        for end in entities
        if end not in tree.entities
    }
    if not ways:
        yield cost, tree
    for extra, own, way in islice(
        min(ways.values(), key=lambda each: each[0][0] if each else -9, default=()), MOST_TREES
    ):
        hops = tree.hops.union(way, map(graph.reversed, way))
        yield cost + extra, Tree((*tree.entities, *(hop.target for hop in way)), hops, tree.features + own)


_COSTS = {"join:hop": 1.0, "join:unnamed": 0.25, "join:sideways": 1.0, "join:undeclared": 0.5, "join:named": -2.0}


def _features(graph: Graph, way: Way, entities: Sequence[Entity], given: Sequence[Hop]) -> Features:
    """Going up and then down leads only to records that have something in common."""
    features = []
    for before, hop in zip((None, *way), way, strict=False):
        features += [
            "join:hop",
            *["join:undeclared"] * (not hop.is_declared),
            *["join:unnamed"] * (hop.target not in entities),
        ]
        features += ["join:sideways"] * bool(before and before.up and not hop.up and hop.source not in entities)
        features += ["join:named"] * (hop in given or graph.reversed(hop) in given)
    return tuple(features)
