"""Follows a path both ways: along a reference to one record, and back along it to the many that refer to one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from weakref import WeakKeyDictionary

from records.analysis.formulas import AGGREGATES, BUCKETS
from records.errors import InvalidError, LimitError, listed, quoted
from records.names import plural, snake_case
from records.policy import Shape
from records.query import Condition, Filter, Group
from records.schema import MAX_PATH_STEPS, Entity, Field, Reference

# Begins the name of a value that a query needs along the way. No one can write it.
HIDDEN = "\0"


@dataclass(frozen=True)
class Back:
    """The records of `target` whose field `to` holds the value of `field` here."""

    name: str
    label: str
    field: str
    target: str
    to: str


Step = Reference | Back


@dataclass(frozen=True)
class Route:
    """`field` is None where the path ends at a step: `customer`, or `customer.orders`."""

    steps: tuple[Step, ...]
    # As the path spelled them.
    names: tuple[str, ...]
    entity: Entity
    field: Field | None

    @property
    def path(self) -> str:
        return ".".join((*self.names, *([self.field.name] if self.field else ())))

    @property
    def first_back(self) -> int | None:
        return next((place for place, step in enumerate(self.steps) if isinstance(step, Back)), None)

    @property
    def references(self) -> tuple[Reference, ...]:
        """Those before any step back."""
        return tuple(step for step in self.steps[: self.first_back] if isinstance(step, Reference))

    @property
    def many(self) -> str:
        """The path through its first step back, or "" if it takes none."""
        return "" if self.first_back is None else ".".join(self.names[: self.first_back + 1])

    @property
    def back(self) -> Step:
        """Of a route that takes one."""
        return self.steps[len(self.references)]


_backs: WeakKeyDictionary[Shape, dict[str, dict[str, Back]]] = WeakKeyDictionary()


def backs_of(shape: Shape, entity: Entity) -> Mapping[str, Back]:
    """By name: `orders`, or `orders_by_billing` where orders refer to it in several ways. Only visible ones count."""
    if shape.entities.get(entity.name) is not entity:
        return {}
    known = _backs.setdefault(shape, {})
    if entity.name not in known:
        known[entity.name] = _named_backs(shape, entity)
    return known[entity.name]


def route(shape: Shape, entity: Entity, path: str, own: Mapping[str, Step]) -> Route:
    """`own` are steps that a query adds to its entity. A result's own names may hold dots."""
    steps: list[Step] = []
    names: list[str] = []
    while path not in entity.fields:
        ways: Mapping[str, Step] = {**backs_of(shape, entity), **entity.references, **({} if steps else own)}
        name = max((each for each in ways if f"{path}.".startswith(f"{each}.")), key=len, default=None)
        if name is None:
            raise _unknown(entity, path, ways, is_result=shape.entities.get(entity.name) is not entity)
        # Related rows may follow as many references as they could if they were asked themselves.
        in_a_row = list(takewhile(lambda step: isinstance(step, Reference), (ways[name], *reversed(steps))))
        if len(in_a_row) > MAX_PATH_STEPS or sum(isinstance(step, Back) for step in steps) > MAX_PATH_STEPS:
            raise LimitError(f"A path may follow at most {MAX_PATH_STEPS} references.")
        steps.append(ways[name])
        names.append(name)
        entity = shape.entities[ways[name].target]
        if path == name:
            return Route(tuple(steps), tuple(names), entity, None)
        path = path[len(name) + 1 :]
    return Route(tuple(steps), tuple(names), entity, entity.fields[path])


def rebased(filter_: Filter | None, prefix: str) -> Filter | None:
    """`orders.status` as the orders themselves call it. A path that does not begin so is theirs already."""
    if isinstance(filter_, Condition):
        return Condition(filter_.path.removeprefix(f"{prefix}."), filter_.op, filter_.value)
    return filter_ and Group(filter_.op, tuple(filter(None, (rebased(each, prefix) for each in filter_.conditions))))


def _named_backs(shape: Shape, entity: Entity) -> dict[str, Back]:
    found = [
        (source, reference, snake_case(reference.back_name) or plural(source.type))
        for source in shape.entities.values()
        for reference in source.references.values()
        if reference.target == entity.name and "read" in source.operations
    ]
    taken = Counter([*entity.fields, *entity.references, *(name for *_, name in found)])
    backs = {}
    for source, reference, name in found:
        label = name.replace("_", " ") if reference.back_name else source.noun(2)
        if taken[name] > 1:
            name, label = f"{plural(source.slug)}_by_{reference.name}", f"{label} (as {reference.label.lower()})"
        backs[name] = Back(name, label, reference.to, source.name, reference.field)
    return backs


def _unknown(entity: Entity, path: str, ways: Mapping[str, Step], *, is_result: bool) -> InvalidError:
    references = [name for name, step in ways.items() if isinstance(step, Reference)]
    related = [name for name, step in ways.items() if isinstance(step, Back)]
    more = f" Its related rows are: {listed(related)}." if related else ""
    if path in (*AGGREGATES, *BUCKETS):
        more += f" As a function it is written {path}({'' if path == 'count' else '<field>'})."
    if "." in path and not is_result:
        first = quoted(path.partition(".")[0])
        return InvalidError(f"{entity.type} has no reference {first}. Its references are: {listed(references)}.{more}")
    fields = listed(
        [*(name for name in entity.fields if not name.startswith(HIDDEN)), *(f"{name}.<field>" for name in references)]
    )
    if is_result:
        return InvalidError(f"The result being read has no column {quoted(path)}. Its columns are: {fields}.{more}")
    return InvalidError(f"{entity.type} has no field {quoted(path)}. Its fields are: {fields}.{more}")
