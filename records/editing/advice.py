"""The row filters that an entity could have, and those that a role's other filters call for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from records.editing.policies import Draft
from records.names import singular, snake_case
from records.policy import Grant, RowFilter
from records.principal import BUILT_IN_ATTRIBUTES
from records.schema import MAX_PATH_STEPS, Entity, Path, Reference

# Every field of the widest entity, and as many again along its references.
_MOST_PATHS = 1000


@dataclass(frozen=True)
class Advice:
    """`entity` refers to `limited`, of which the role reads only some rows. `row_filter` would make it follow."""

    entity: Entity
    limited: Entity
    row_filter: RowFilter
    # The role reaches every row of `entity`. Otherwise it reaches none.
    is_open: bool

    @property
    def key(self) -> str:
        return f"{self.entity.name}.{self.row_filter.written}"


def filter_paths(entities: Mapping[str, Entity], entity: Entity) -> dict[str, Path]:
    """By how a rule writes them, the nearest first."""
    return {_written(path): path for path in islice(_paths(entities, entity), _MOST_PATHS)}


def advice_for(draft: Draft) -> list[Advice]:
    """Nothing is offered where a rule of the entity's own keeps the role out."""
    found = []
    for source, reference in draft.definitions.links():
        own, limit = draft.grants.get(source.name, Grant()), _read_limit(draft.grants.get(reference.target))
        if limit is None or own.row_filter or len(limit.path.steps) == MAX_PATH_STEPS:
            continue
        is_open = "read" in own.operations
        if is_open or draft.rule(source.name) is None:
            path = Path((reference, *limit.path.steps), limit.path.entity, limit.path.field)
            limited = draft.definitions.entities[reference.target]
            found.append(Advice(source, limited, RowFilter(_written(path), path, limit.attribute), is_open))
    return found


def likely_attribute(path: Path) -> str:
    """What of a user's a field would be compared with: `region` with their region, `owner_email` with their email."""
    name = snake_case(path.field.name)
    if name.endswith(("email", "e_mail", "username", "owner")):
        return "email"
    return f"{singular(path.entity.type)}_{name}" if name in BUILT_IN_ATTRIBUTES else name


def _read_limit(grant: Grant | None) -> RowFilter | None:
    return grant.row_filter if grant and "read" in grant.operations else None


def _paths(entities: Mapping[str, Entity], start: Entity) -> Iterator[Path]:
    level: list[tuple[tuple[Reference, ...], Entity]] = [((), start)]
    for _ in range(MAX_PATH_STEPS + 1):
        further = []
        for steps, entity in level:
            for field in entity.fields.values():
                if not (field.is_json or field.automatic):
                    yield Path(steps, entity, field)
            unused = (each for each in entity.references.values() if each not in steps)
            further += [((*steps, each), entities[each.target]) for each in unused]
        level = further


def _written(path: Path) -> str:
    return ".".join((*(step.name for step in path.steps), path.field.name))
