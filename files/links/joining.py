"""Gives the fields that references join one type, however each was stored."""

from collections.abc import Collection

from files.columns import NUMBER_TYPES, TEXT_TYPES, TIME_TYPES
from files.links.ends import End, Link
from records.document import FieldType

Typed = tuple[FieldType, int]


class Joins:
    def __init__(self) -> None:
        self.links: list[Link] = []
        # Each end, with all that must share its type.
        self._groups: dict[End, frozenset[End]] = {}

    def allows(self, link: Link) -> bool:
        is_circular = link.holder == link.key or Link(link.key, link.holder) in self.links
        return not is_circular and _common(self._joined(link)) is not None

    def add(self, link: Link) -> None:
        group = self._joined(link)
        self._groups |= dict.fromkeys(group, group)
        self.links.append(link)

    def retyped(self) -> dict[End, Typed]:
        """The new fields that need another type than the one that they have."""
        wanted = {end: _common(group) for end, group in self._groups.items()}
        return {end: typed for end, typed in wanted.items() if typed and typed != _typed(end)}

    def _joined(self, link: Link) -> frozenset[End]:
        return frozenset().union(*(self._groups.get(end, {end}) for end in (link.holder, link.key)))


def _typed(end: End) -> Typed:
    return ("string", 0) if end.type in TEXT_TYPES else (end.type, end.scale)


def _common(ends: Collection[End]) -> Typed | None:
    """A fixed type is kept. None where some value would not survive the type that it must take."""
    stored = {_typed(end) for end in ends if end.is_fixed}
    if len(stored) > 1 or any(end.type == "json" for end in ends):
        return None
    filled = [end for end in ends if end.evidence and end.evidence.profile.first]
    types = {_typed(end) for end in filled} or {_typed(end) for end in ends}
    widest = max(scale for _, scale in types)
    choices: list[Typed] = [*sorted(types), ("decimal", widest), ("string", 0)]
    if len(types) > 1 and all(type_ in NUMBER_TYPES for type_, _ in types):
        choices.insert(0, ("integer", 0))
    return next((typed for typed in stored or choices if all(_fits(end, typed) for end in filled)), None)


def _fits(end: End, typed: Typed) -> bool:
    type_, scale = typed
    if typed == _typed(end) or type_ == "string":
        return True
    if type_ == "datetime":
        return end.type in TIME_TYPES
    if type_ in NUMBER_TYPES and end.evidence and end.evidence.is_whole:
        return True
    return end.type == "decimal" and (type_ == "float" or (type_ == "decimal" and end.scale <= scale))
