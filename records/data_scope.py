"""A limit on a view that is not the user's own, such as a custom agent's. It only ever takes away."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from records.errors import InvalidError, listed, quoted
from records.names import snake_case
from records.schema import Entity


@dataclass(frozen=True)
class DataScope:
    """Each entity's name, with the fields that it is limited to, or None for all."""

    entities: tuple[tuple[str, frozenset[str] | None], ...]
    read_only: bool

    def covers(self, other: "DataScope") -> bool:
        own = dict(self.entities)
        return self.read_only <= other.read_only and all(
            name in own and ((mine := own[name]) is None or (fields is not None and fields <= mine))
            for name, fields in other.entities
        )


def entity_called(name: str, entities: Iterable[Entity]) -> str:
    spellings = {each.name: (each.name, f"{each.namespace}:{each.type}", each.type, each.label) for each in entities}
    return _called(name, spellings, "table")


def field_called(name: str, entity: Entity) -> str:
    spellings = {}
    for field in entity.fields.values():
        holder = entity.reference_in(field.name) or field
        spellings[field.name] = (field.name, field.label, holder.name, holder.label)
    return _called(name, spellings, f"field of {entity.name}")


def _called(name: str, spellings: Mapping[str, tuple[str, ...]], kind: str) -> str:
    """Whatever its case and punctuation. A name that is spelled exactly comes first."""
    if name in spellings and not any(name == each.rpartition(":")[2] != each for each in spellings):
        return name
    for plain in (snake_case, _letters):
        found = [each for each, known in spellings.items() if plain(name) and plain(name) in map(plain, known)]
        if len(found) == 1:
            return found[0]
        if found:
            candidates = (f"default:{each}" if kind == "table" and ":" not in each else each for each in found)
            raise InvalidError(f"{quoted(name)} could mean any of: {listed(candidates)}.")
    raise InvalidError(f"{quoted(name)} is not a {kind}. There are: {listed(spellings)}.")


def _letters(name: str) -> str:
    return snake_case(name).replace("_", "")
