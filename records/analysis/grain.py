"""What one row stands for, which decides whether adding up a value would count anything twice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from records.analysis.formulas import Name, Node
from records.analysis.routes import Step

if TYPE_CHECKING:
    from records.analysis.scope import Scope


@dataclass(frozen=True)
class Grain:
    """Of the rows of a result. Those of an entity need none, since its fields tell."""

    # The columns that it is grouped by.
    keys: tuple[str, ...] = ()
    # Those in which no two rows have one value.
    unique: frozenset[str] = frozenset()
    # Those that repeat a value of another record in several rows, each with the step to that record.
    repeating: Mapping[str, Step] = field(default_factory=dict)


def shared_step(scope: "Scope", steps: Sequence[Step]) -> Step | None:
    """The first that may lead several rows of the scope to the same record."""
    entity = scope.entity
    for place, step in enumerate(steps):
        is_stored = place or scope.base.storage is not None
        if not (entity.fields[step.field].unique if is_stored else step.field in scope.grain.unique):
            return step
        entity = scope.work.guard.shape.entities[step.target]
    return None


def repeated_from(scope: "Scope", node: Node) -> Step | None:
    """Where the value owes nothing to the row itself, and several rows may have it from one record: the step there."""
    steps: list[Step | None] = []
    for name in scope.names_in(node):
        found = scope.route_of(Name(name))
        if found is None or not found.steps:
            steps.append(scope.grain.repeating.get(name) if found else None)
        else:
            steps.append(shared_step(scope, found.references))
    return steps[0] if steps and all(steps) else None


def grain_of(scope: "Scope", columns: Mapping[str, Node], keys: tuple[str, ...]) -> Grain:
    """Of a result with these columns, worked out in `scope`."""
    unique = set()
    for name, node in columns.items():
        if (found := scope.route_of(node)) and found.field and not found.steps:
            is_unique = found.field.unique if scope.base.storage else found.field.name in scope.grain.unique
            unique |= {name} if is_unique else set()
    repeating = {name: step for name, node in columns.items() if (step := repeated_from(scope, node))}
    return Grain(keys, frozenset(unique), repeating)
