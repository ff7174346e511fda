"""Finds the keys and references among staged plans and stored entities. A name needs the values to bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from files.links.ends import End, Link, distance, names_key, names_title, shares_name
from files.links.joining import Joins, Typed
from files.plans import Plan
from files.sheets import Declared, ForeignKey
from records.document import ReferenceDocument, SchemaDocument
from records.errors import InvalidError, RefusedError, listed, quoted
from records.loading import Loader
from records.names import DEFAULT_NAMESPACE, fold, namespace_of, snake_case

_JOINABLE = ("string", "integer")


@dataclass(frozen=True)
class Findings:
    # New fields that are to be unique.
    keys: Sequence[End]
    links: Sequence[Link]
    # Those that were chosen or declared, whatever their values.
    unchecked: Sequence[Link]
    retyped: Mapping[End, Typed]
    # What a person could link a column to.
    targets: Sequence[End]
    # By entity.
    notes: Mapping[str, Sequence[str]]
    # Why a chosen link cannot be made.
    problems: Mapping[End, RefusedError]

    def applied_to(self, schema: SchemaDocument) -> SchemaDocument:
        keys = {key.field for key in self.keys if key.entity == schema.entity}
        attributes = [
            each.model_copy(update={"unique": True}) if each.name in keys else each for each in schema.attributes
        ]
        references = list(schema.references)
        for link in self.links:
            if link.holder.entity == schema.entity:
                taken = {snake_case(each.name) for each in references}
                taken |= {"parent"} if schema.parent_type != "tenant" else set()
                choices = (link.holder.stem, link.holder.name, f"{link.holder.name}_{len(references)}")
                name = next(each for each in choices if each not in taken)
                target = link.key.entity if ":" in link.key.entity else f"{DEFAULT_NAMESPACE}:{link.key.entity}"
                references.append(ReferenceDocument(name=name, type=target, field=link.holder.field, to=link.key.field))
        return schema.model_copy(update={"attributes": tuple(attributes), "references": tuple(references)})


def find_links(
    loader: Loader, plans: Sequence[Plan], chosen_keys: Mapping[str, str | None], *, is_watched: bool
) -> Findings:
    """One end of each reference is a new field. `chosen_keys` are by entity."""
    if not any(plan.new_columns for plan in plans):
        return Findings((), (), (), {}, (), {}, {})
    return _Finder(loader, plans, chosen_keys).findings(is_watched=is_watched)


class _Finder:
    def __init__(self, loader: Loader, plans: Sequence[Plan], chosen_keys: Mapping[str, str | None]) -> None:
        self._loader = loader
        self._plans = {plan.entity: plan for plan in plans}
        self._new = [end for plan in plans for end in _new_ends(plan, chosen_keys[plan.entity])]
        self._stored = list(_stored_ends(loader))
        self._joins = Joins()
        self._notes: dict[str, list[str]] = {}
        self._problems: dict[End, RefusedError] = {}
        # Holders whose reference, or the lack of one, is not to be guessed.
        self._settled: set[End] = set()

    def findings(self, *, is_watched: bool) -> Findings:
        for end in self._new:
            if (target := self._plans[end.entity].choice.column(end.field).link) is not None:
                self._settled.add(end)
                if target:
                    self._link_as_chosen(end, target)
        for plan in self._plans.values():
            for foreign_key in _declared(plan).foreign_keys:
                self._link_as_declared(plan, foreign_key)
        unchecked = list(self._joins.links)
        self._guess(is_watched=is_watched)
        links = self._joins.links
        # A column that refers to another entity is that one's key, even if no value has come twice yet.
        held = {link.holder for link in links}
        own = (end for end in self._new if end.is_declared_key or (self._is_own_key(end) and end not in held))
        keys = [*(end for end in own if self._is_unique(end)), *(link.key for link in links if link.key.looks_like_key)]
        offered = (end for end in self._new if end.looks_like_key or end.type == "string")
        targets = [*(end for end in self._stored if end.is_declared_key), *filter(_may_be_unique, offered)]
        return Findings(keys, links, unchecked, self._joins.retyped(), targets, self._notes, self._problems)

    def _link_as_chosen(self, holder: End, target: str) -> None:
        key = next((end for end in (*self._new, *self._stored) if str(end) == target), None)
        if key is None:
            reason = "there is no such field"
        elif not self._is_unique(key):
            reason = "its values are not unique, so a row could lead to several records"
        elif not self._joins.allows(Link(holder, key)):
            reason = f"its values are not those of a field of type {key.type}"
        else:
            self._joins.add(Link(holder, key))
            return
        self._problems[holder] = InvalidError(f"{holder} cannot refer to {quoted(target)}: {reason}.")

    def _link_as_declared(self, plan: Plan, foreign_key: ForeignKey) -> None:
        """Of a composite key, one column will do if it names a record by itself."""
        titled = (each for each in self._plans.values() if fold(each.sheets[0].title) == fold(foreign_key.table))
        target = next(titled, None)
        holders = [self._end(plan, header) for header in foreign_key.columns]
        if not any(end and end.is_new and end not in self._settled for end in holders):
            return
        keys = (
            [self._end(target, header) for header in foreign_key.to or _declared(target).primary_key] if target else []
        )
        reason = "that table or column is not being imported"
        for holder, key in zip(holders, keys, strict=False):
            if holder is None or key is None or holder in self._settled or not holder.is_new:
                continue
            if not self._is_unique(key):
                reason = "the key has several columns" if len(holders) > 1 else f"the values of {key.field} repeat"
            elif self._joins.allows(Link(holder, key)):
                self._settled.add(holder)
                self._joins.add(Link(holder, key))
                return
            else:
                reason = f"it cannot be joined to {key}"
        self._notes.setdefault(plan.entity, []).append(
            f"The foreign key from {listed(foreign_key.columns)} to {foreign_key.table} was not kept: {reason}."
        )

    def _guess(self, *, is_watched: bool) -> None:
        keys = [end for end in (*self._new, *self._stored) if end.type in _JOINABLE and _may_be_unique(end)]
        holders = [end for end in self._new if end.evidence and end.evidence.profile.first] + [
            end for end in self._stored if self._may_come_to_hold(end)
        ]
        holders = [end for end in holders if end.type in _JOINABLE and end not in self._settled]
        for holder in holders:
            near = [key for key in keys if _may_meet(holder, key)]
            named = sorted((key for key in near if names_key(holder, key)), key=lambda key: distance(holder, key))
            self._link_if_contained(holder, named or [key for key in near if shares_name(holder, key)])
        for holder in holders:
            # A name that stands beside an id is only a copy of it.
            reached = {link.key.entity for link in self._joins.links if link.holder.entity == holder.entity}
            if holder.is_new and holder not in self._settled:
                titles = [key for key in keys if key.entity not in reached and names_title(holder, key)]
                self._link_if_contained(holder, [key for key in titles if is_watched or self._may_bind(key)])

    def _may_bind(self, key: End) -> bool:
        """A reference keeps its target unique. Two customers may share a name, unless that is all they go by."""
        has_id = any(end.entity == key.entity and end.looks_like_key for end in self._new)
        return not (key.is_new and has_id) or key.name.endswith("email")

    def _link_if_contained(self, holder: End, keys: Sequence[End]) -> None:
        near_miss = None
        for key in keys:
            if not self._joins.allows(Link(holder, key)) or not self._is_unique(key):
                continue
            overlap = self._loader.overlap(holder.entity, holder.field, key.entity, key.field)
            if overlap.found and not overlap.missing:
                self._settled.add(holder)
                self._joins.add(Link(holder, key))
                return
            if overlap.found >= overlap.missing > 0:
                near_miss = (
                    f"{holder} was not made a reference to {key.entity}, which lacks "
                    f"{overlap.missing:,} of its values, such as {quoted(overlap.first_missing)}."
                )
                about = holder.entity if holder.is_new else key.entity
        if near_miss:
            self._notes.setdefault(about, []).append(near_miss)

    def _end(self, plan: Plan, header: str) -> End | None:
        """SQLite matches names without case."""
        name = next((each.name for each in plan.columns.values() if fold(each.header) == fold(header)), None)
        return next(
            (end for end in (*self._new, *self._stored) if (end.entity, end.field) == (plan.entity, name)), None
        )

    def _is_unique(self, end: End) -> bool:
        if not end.is_new:
            return end.is_declared_key
        return end.type not in ("json", "text") and not self._loader.has_repeats(end.entity, end.field)

    def _is_own_key(self, end: End) -> bool:
        """A guess, so never for a part of a declared key, or for a field that stored records do not have."""
        plan = self._plans[end.entity]
        is_open = plan.stored is None and len(_declared(plan).primary_key) < 2
        return is_open and end.is_own_key and end.type in _JOINABLE and _may_be_unique(end)

    def _may_come_to_hold(self, end: End) -> bool:
        entity, schema = self._loader.entities[end.entity], self._loader.schemas[end.entity]
        held = ("parent_uuid", *(each.field or f"{snake_case(each.name)}_uuid" for each in schema.references))
        return not (entity.fields[end.field].values or entity.fields[end.field].automatic or end.field in held)


def _declared(plan: Plan) -> Declared:
    return plan.sheets[0].declared or Declared()


def _new_ends(plan: Plan, chosen_key: str | None) -> Iterator[End]:
    declared = _declared(plan)
    keys = {*declared.unique, *(declared.primary_key if len(declared.primary_key) == 1 else ())}
    first = next(iter(plan.evidence))
    for name, column in plan.new_columns.items():
        if not column.is_list:
            is_key = name == chosen_key or column.header in keys
            evidence, is_fixed = plan.evidence[name], plan.choice.column(name).type is not None
            yield End(plan.entity, name, column.type, column.scale, name == first, is_key, evidence, is_fixed)


def _stored_ends(loader: Loader) -> Iterator[End]:
    for entity in loader.entities.values():
        for name, field in entity.fields.items():
            if "read" in entity.operations and not (field.is_json or field.automatic):
                yield End(entity.name, name, field.type, field.scale, field.unique, field.unique)


def _may_be_unique(end: End) -> bool:
    """Short of asking the database."""
    if end.evidence is None or end.is_declared_key:
        return end.is_declared_key
    profile = end.evidence.profile
    is_few = profile.words is not None and len(profile.words) < profile.rows
    return profile.first is not None and not (profile.empty or profile.nulls or is_few)


def _may_meet(holder: End, key: End) -> bool:
    # orders_2025 and orders_2026 are of one kind, however many ids they share.
    if holder.entity != key.entity and holder.nouns[0] == key.nouns[0]:
        return False
    if not holder.is_new and holder.is_own_key:
        return False
    # An app in another namespace is not this import's to change.
    return holder.is_new or (key.is_new and namespace_of(holder.entity) == namespace_of(key.entity))
