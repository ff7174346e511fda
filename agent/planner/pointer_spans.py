"""What "this customer" is to the grammar: a noun where customers are the subject, and elsewhere a name."""

from collections.abc import Iterator

from agent.planner.chart import Edge
from agent.planner.filters import routed
from agent.planner.meanings import Attribute, Pointer, Predicate, Selection, Value
from agent.planner.scope import Scope
from agent.planner.scoring import hops_of
from records.query import conditions_in


def pointer_spans(scope: Scope, pointer: Pointer) -> Iterator[Edge]:
    if pointer.filter is None:
        return
    place, entity = (pointer.start, pointer.end), scope.view.entity(pointer.entity)
    field = next(iter(conditions_in(pointer.filter))).path
    for route in scope.routes.get(pointer.entity, ()):
        filter_, features = routed(pointer.filter, route), ("named", *hops_of(route, "hop_name"))
        if route and pointer.role == "owner":
            yield Edge(*place, "ADJECTIVE", Predicate(filter_), features)
        elif route:
            value = Value(Attribute(route, field, entity), filter_, "name")
            yield from (Edge(*place, category, value, features) for category in ("VALUE", "POINTED"))
        elif pointer.role != "onward":
            rows = Selection((filter_,), singular=pointer.is_one, named=True)
            yield Edge(*place, "OWNED" if pointer.role == "owner" else "NOUN", rows, features)
