"""The records that refer to the subject, and how a phrase about them becomes a span of the subject's own chart."""

from collections.abc import Iterator
from dataclasses import dataclass

from agent.lexicon import sales
from agent.planner.chart import Chart, Edge
from agent.planner.figures import Summary
from agent.planner.filters import denies_needlessly
from agent.planner.meanings import Selection
from records.analysis.routes import backs_of
from records.policy import Shape
from records.query import Filter, all_of, conditions_in, conjuncts
from records.schema import Entity


@dataclass(frozen=True)
class Relative:
    """`path` leads from the subject to records of `entity`, and `way_back` from those to the subject."""

    path: str
    entity: Entity
    way_back: str
    # They are lines: of the subject itself, or of something else.
    is_line: bool
    is_content: bool
    restates: bool


@dataclass(frozen=True)
class Related:
    """Some of a relative's records; or with `through`, the records that those refer to by that name."""

    relative: Relative
    filter: Filter | None
    through: str = ""


def relatives(shape: Shape, entity: Entity) -> Iterator[Relative]:
    """Those one step back, and their lines."""
    for near in _one_step(shape, entity):
        yield near
        for far in _one_step(shape, near.entity):
            if far.is_line and far.entity is not entity:
                path, way_back = f"{near.path}.{far.path}", far.way_back + near.way_back
                yield Relative(path, far.entity, way_back, is_line=True, is_content=False, restates=near.restates)


def _one_step(shape: Shape, entity: Entity) -> Iterator[Relative]:
    for back in backs_of(shape, entity).values():
        target = shape.entities[back.target]
        if target is not entity and (reference := target.reference_in(back.to)):
            held = sales.container(shape, target)
            restates = not held and any(each.restates for each in sales.takings(shape, target))
            yield Relative(back.name, target, f"{reference.name}.", bool(held), held == reference, restates)


BORROWED = ("SET", "CONTENTS", "DEALING", "GROUPS")


def borrowed(relative: Relative, chart: Chart, length: int) -> Iterator[Edge]:
    """What the relative's own chart made of the words, as RELATED, DEALT and CONTENT spans."""
    categories = {
        "SET": "RELATED",
        "CONTENTS" if relative.is_content else "DEALING": "CONTENT" if relative.is_content else "DEALT",
    }
    if relative.is_line:
        categories["GROUPS"] = "RELATED"
    cost = ("second_step",) * relative.path.count(".")
    for start in range(length):
        for own, category in categories.items():
            for edge in chart.edges(start, own):
                if edge.start == start and "no_noun" not in edge.features and (found := _related(relative, edge.value)):
                    extra = ("restated",) * (relative.restates and category == "DEALT") + ("second_step",) * bool(
                        found.through
                    )
                    yield Edge(start, edge.end, category, found, edge.features + cost + extra)


def _related(relative: Relative, value: Selection | Summary) -> Related | None:
    rows, through = value, ""
    if isinstance(value, Summary):
        onward = value.keys[0].onward
        if value.top or not onward or onward.startswith(relative.way_back) or relative.way_back.startswith(onward):
            return None
        rows, through = value.rows, onward[:-1]
    assert isinstance(rows, Selection)
    filter_ = all_of(*rows.filters)
    # In "customers with no orders in Germany", it is not the order's customer who is in Germany.
    is_circular = any(each.path.startswith(relative.way_back) for each in conditions_in(filter_))
    if denies_needlessly(list(conjuncts(filter_))):
        return None
    if is_circular or rows.select or rows.sort or rows.rank or rows.limit:
        return None
    return Related(relative, filter_, through)
