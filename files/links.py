"""Finds keys and references: a name suggests one, and the values must bear it out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from files.naming import KEY_WORDS, SOURCE_UUID, is_key
from files.plans import Plan
from records.document import ReferenceDocument, SchemaDocument
from records.errors import quoted
from records.loading import Loader
from records.names import DEFAULT_NAMESPACE, namespace_of, singular, snake_case

_JOINABLE = ("string", "integer")
# Words in a file's name that say nothing of what its rows are.
_FILLERS = re.compile(r"_(?:\d+|export|list|data|copy|final)(?=_|$)")
_SUPERIORS = ("parent", "manager", "supervisor", "reports_to")


@dataclass(frozen=True)
class End:
    """A field at one end of a possible reference."""

    entity: str
    field: str
    type: str
    is_new: bool
    is_first: bool = False

    @property
    def nouns(self) -> list[str]:
        """What one record may be called: a row of sales_orders_2026 is a sales_order, or an order."""
        noun = singular(_FILLERS.sub("", self.entity.rpartition(":")[2]))
        return [noun, noun.rpartition("_")[2]]

    @property
    def is_own_key(self) -> bool:
        """Whether it is named as its entity's key is: `id`, `customer_id`, `order_number`."""
        name = snake_case(self.field)
        # Further right, territory_id in employee_territories is more likely to be another entity's key.
        nouns = self.nouns if self.is_first else self.nouns[:1]
        spellings = (f"{noun}{gap}{word}" for noun in nouns for word in KEY_WORDS for gap in ("_", ""))
        return name in ("id", SOURCE_UUID) or name in spellings


@dataclass(frozen=True)
class Link:
    holder: End
    key: End


@dataclass(frozen=True)
class Findings:
    keys: Sequence[End]
    links: Sequence[Link]
    # By entity.
    notes: Mapping[str, Sequence[str]]

    def applied_to(self, schema: SchemaDocument) -> SchemaDocument:
        keys = {key.field for key in self.keys if key.entity == schema.entity}
        attributes = [
            each.model_copy(update={"unique": True}) if each.name in keys else each for each in schema.attributes
        ]
        references = list(schema.references)
        for link in self.links:
            if link.holder.entity == schema.entity:
                name, taken = _stem(link.holder.field), {"parent"} if schema.parent_type != "tenant" else set()
                if name in taken | {snake_case(each.name) for each in references}:
                    name = link.holder.field
                target = link.key.entity if ":" in link.key.entity else f"{DEFAULT_NAMESPACE}:{link.key.entity}"
                references.append(ReferenceDocument(name=name, type=target, field=link.holder.field, to=link.key.field))
        return schema.model_copy(update={"attributes": tuple(attributes), "references": tuple(references)})


def find_links(loader: Loader, plans: Sequence[Plan], chosen_keys: Mapping[str, str | None]) -> Findings:
    """Among staged `plans` and the stored entities. One end of each reference is in an entity that is new."""
    new = [plan for plan in plans if plan.schema]
    if not new:
        return Findings((), (), {})
    holders: list[End] = []
    keys: list[End] = []
    # Unique today, but keys only if something refers to them.
    possible_keys: list[End] = []
    for plan in new:
        chosen_key = chosen_keys[plan.entity]
        for position, (name, column) in enumerate(plan.columns.items()):
            end, profile = End(plan.entity, name, column.type, True, position == 0), plan.profiles[name]
            if name == chosen_key:
                keys.append(end)
            if column.type not in _JOINABLE or profile.first is None:
                continue
            holders.append(end)
            leads = end.is_first and is_key(name)
            is_candidate = name != chosen_key and (end.is_own_key or leads) and not (profile.empty or profile.nulls)
            if is_candidate and not loader.has_repeats(plan.entity, name):
                (keys if end.is_own_key else possible_keys).append(end)
    stored_holders, stored_keys = _stored_ends(loader)
    targets = [key for key in (*keys, *stored_keys, *possible_keys) if key.type in _JOINABLE]
    links: list[Link] = []
    notes: dict[str, list[str]] = {}
    for holder in (*holders, *stored_holders):
        candidates = [key for key in targets if _may_join(holder, key, links)]
        named = [key for key in candidates if _names(holder, key)]
        alike = [key for key in candidates if _shares_name(holder, key) and not (named or holder.is_own_key)]
        near_miss = None
        for key in sorted(named, key=lambda key: _distance(holder, key)) or alike:
            overlap = loader.overlap(holder.entity, holder.field, key.entity, key.field)
            if overlap.found and not overlap.missing:
                links.append(Link(holder, key))
                break
            if overlap.found >= overlap.missing > 0:
                near_miss = (
                    f"{holder.entity}.{holder.field} was not made a reference to {key.entity}, which lacks "
                    f"{overlap.missing:,} of its values, such as {quoted(overlap.first_missing)}."
                )
        else:
            if near_miss:
                notes.setdefault(holder.entity if holder.is_new else key.entity, []).append(near_miss)
    # A column that refers to another entity is that one's key, even if no value has come twice yet.
    held = {link.holder for link in links} - {link.key for link in links}
    keys = [key for key in keys if key not in held or key.field == chosen_keys[key.entity]]
    return Findings([*keys, *(link.key for link in links if link.key in possible_keys)], links, notes)


def _stored_ends(loader: Loader) -> tuple[list[End], list[End]]:
    """The stored fields that could come to hold a reference, and those that are unique."""
    holders, keys = [], []
    for entity in loader.entities.values():
        for name, field in entity.fields.items():
            if "read" in entity.operations and field.type in _JOINABLE and not (field.is_list or field.automatic):
                end = End(entity.name, name, field.type, False, field.unique)
                if field.unique:
                    keys.append(end)
                if not (field.values or any(name == each for each in _held_in(loader.schemas[entity.name]))):
                    holders.append(end)
    return holders, keys


def _held_in(schema: SchemaDocument) -> Iterator[str]:
    yield "parent_uuid"
    yield from (each.field or f"{snake_case(each.name)}_uuid" for each in schema.references)


def _may_join(holder: End, key: End, links: Sequence[Link]) -> bool:
    if holder == key or Link(key, holder) in links:
        return False
    if not holder.is_new:
        # A stored field keeps its type, and an app in another namespace is not this import's to change.
        return key.is_new and holder.type == key.type and namespace_of(holder.entity) == namespace_of(key.entity)
    # Whole numbers can become text to match a key, unless other fields match them as they are.
    return holder.type == key.type or (key.type == "string" and not any(link.key == holder for link in links))


def _names(holder: End, key: End) -> bool:
    """Whether the holder is named after the key's entity: `customer_id`, `billing_customer`, `shipped_by`."""
    name, stem = snake_case(holder.field), _stem(holder.field)
    if holder.entity == key.entity and (holder.is_own_key or stem in _SUPERIORS):
        return (key.is_own_key or key.is_first) and not holder.is_own_key
    if not (key.is_own_key or is_key(snake_case(key.field))):
        return False
    noun, last_word = key.nouns
    if action := re.fullmatch(r"(\w+?)(?:ed)?_(?:by|via)", name):
        return re.fullmatch(rf"{action[1]}\w?[eo]r", last_word) is not None
    if holder.is_own_key and stem != noun:
        return False
    if not key.is_own_key:
        return name == f"{noun}_{snake_case(key.field)}"
    return stem in (noun, last_word) or name == f"{noun}id" or (stem != name and stem.endswith(f"_{noun}"))


def _distance(holder: End, key: End) -> tuple[bool, ...]:
    return _stem(holder.field) != key.nouns[0], holder.field != key.field, not key.is_own_key


def _shares_name(holder: End, key: End) -> bool:
    """As `staff.employee_id` and `shifts.employee_id` do. Two columns called `code` need have nothing in common."""
    name = snake_case(holder.field)
    return name == snake_case(key.field) and is_key(name) and ("_" in name or name == "sku")


def _stem(field: str) -> str:
    name = snake_case(field)
    return name.rpartition("_")[0] or name if is_key(name) else name
