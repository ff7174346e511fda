"""Each edit of an entity, a field or a reference, as the app document that makes it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from records.document import AppDocument, AttributeDocument, PolicyDocument, ReferenceDocument, SchemaDocument
from records.editing.editor import Definitions
from records.errors import ConflictError, InvalidError, NotFoundError, listed, quoted
from records.names import entity_name, fold, label_for, singular, snake_case
from records.schema import Entity, Field, Reference, follow


def new_entity(definitions: Definitions, **settings: object) -> AppDocument:
    schema = SchemaDocument.checked(**settings)
    if schema.entity in definitions.schemas:
        raise ConflictError(f"There is already an entity {quoted(schema.entity)}. Choose another name.")
    return AppDocument(schemas=(schema,))


class SchemaEdit:
    """Collects the changes that one edit of an entity brings, to it and to others."""

    def __init__(self, definitions: Definitions, name: str) -> None:
        self.definitions = definitions
        self.entity = definitions.entity(name)
        self._schemas: dict[str, SchemaDocument] = {}
        self._policies: list[PolicyDocument] = []

    @property
    def document(self) -> AppDocument:
        return AppDocument(schemas=tuple(self._schemas.values()), policies=tuple(self._policies))

    def schema(self, entity: str | None = None) -> SchemaDocument:
        name = entity or self.entity.name
        return self._schemas.get(name) or self.definitions.schemas[name]

    def field(self, name: str) -> Field:
        field = self.entity.fields.get(name)
        if field is None or field.automatic:
            raise NotFoundError(f"{self.entity.label} has no field {quoted(name)} to edit. It may have been removed.")
        return field

    def reference(self, name: str) -> Reference:
        if name not in self.entity.references:
            raise NotFoundError(f"{self.entity.label} has no reference {quoted(name)}. It may have been removed.")
        return self.entity.references[name]

    def attribute(self, name: str, entity: str | None = None) -> AttributeDocument:
        """As it is declared; or as it would be, where only a reference implies the field."""
        if declared := next((each for each in self.schema(entity).attributes if each.name == name), None):
            return declared
        field = self.definitions.entities[entity or self.entity.name].fields[name]
        return AttributeDocument.checked(name=name, label=field.label, required=field.required, **_type_of(field))

    def linked(self, name: str, entity: str | None = None) -> list[tuple[Entity, Field]]:
        """The other fields that references join to this one, directly or not. They all share one type."""
        pairs = [{(source.name, each.field), (each.target, each.to)} for source, each in self.definitions.links()]
        start = (entity or self.entity.name, name)
        joined = {start}
        while more := {end for pair in pairs if pair & joined for end in pair} - joined:
            joined |= more
        entities = self.definitions.entities
        return [(entities[owner], entities[owner].fields[field]) for owner, field in sorted(joined - {start})]

    def change_settings(self, **changes: object) -> None:
        self._schemas[self.entity.name] = self.schema().revised(**changes)

    def add_field(self, label: str, **settings: object) -> None:
        if not (name := snake_case(label)):
            raise InvalidError("A field’s name needs a letter or a digit.")
        if name in map(snake_case, self.entity.fields):
            raise ConflictError(f"{self.entity.label} already has a field {quoted(name)}. Choose another name.")
        self._declare(AttributeDocument.checked(name=name, label=label * (label != label_for(name)), **settings))

    def change_field(self, name: str, **changes: object) -> None:
        """A new type passes to the linked fields, so that their references still join."""
        before = self.attribute(self.field(name).name)
        after = before.revised(**changes)
        self._declare(after)
        if (before.type, before.scale) != (after.type, after.scale):
            self._retype_linked(name, self.entity.name, {"type": after.type, "scale": after.scale})

    def add_alias(self, word: str, field: str | None = None, value: str | None = None) -> None:
        """Another word for the entity, for its `field`, or for that field's listed `value`."""

        def with_word(words: Sequence[str]) -> list[str]:
            return [*words, *[word] * (fold(word) not in map(fold, words))]

        if field is None:
            self.change_settings(aliases=with_word(self.schema().aliases))
        elif value is None:
            self.change_field(field, aliases=with_word(self.field(field).aliases))
        else:
            held = self.field(field)
            aliases = {each: held.aliases_of(each) for each, _ in held.value_aliases}
            self.change_field(field, value_aliases=aliases | {value: with_word(held.aliases_of(value))})

    def remove_field(self, name: str) -> None:
        """It also leaves the rules that hide it or make it read-only."""
        field = self.field(name)
        for source, each in self.definitions.links():
            if (self.entity.name, name) in ((source.name, each.field), (each.target, each.to)):
                raise ConflictError(
                    f"The reference {quoted(each.label)} of {source.label} uses {field.label}. Remove that first."
                )
        self._refuse_if_filtered_by(field, field.label)
        schema = self.schema()
        self.change_settings(
            attributes=[each for each in schema.attributes if each.name != name],
            title_field=None if schema.title_field == name else schema.title_field,
        )
        self._policies += self._policies_without(name)

    def add_reference(self, target: str, to: str, field: str | None, label: str, back_name: str, as_text: bool) -> str:
        """Returns its name. `field` takes the type of the key `to`, unless both are to be stored `as_text`.

        With no `field`, one is added.
        """
        if (other := self.definitions.entities.get(target)) is None:
            raise InvalidError("Choose the entity that it points at.")
        key = other.field(to)
        holder = None if field is None else self.field(field)
        if holder and (taken := self.entity.reference_in(holder.name)):
            raise ConflictError(f"{holder.label} already holds the reference {quoted(taken.label)}.")
        if holder and holder.is_json:
            raise InvalidError(f"{holder.label} holds a list or JSON, and a reference leads to one record.")
        if holder is key:
            raise InvalidError(f"{key.label} cannot point at itself. Choose another field to match.")
        name = snake_case(label) or singular(other.type)
        if name in self.entity.references:
            raise ConflictError(f"{self.entity.label} already has a reference {quoted(name)}. Give this one a name.")
        held_in = holder.name if holder else f"{name}_{to.removeprefix(f'{name}_')}"
        if holder is None and held_in in self.entity.fields:
            raise ConflictError(f"{self.entity.label} already has a field {quoted(held_in)}. Choose it, or a new name.")
        if holder and not key.is_json:
            shared = {"type": "string"} if as_text else _type_of(key)
            for owner, each in ((self.entity, holder), (other, key)):
                self._retype(owner, each, shared)
                self._retype_linked(each.name, owner.name, shared)
        spelled = other.type if other.namespace == self.entity.namespace else f"{other.namespace}:{other.type}"
        reference = ReferenceDocument.checked(
            name=name, type=spelled, field=held_in, to=to, label=label, back_ref_name=back_name
        )
        self.change_settings(references=[*self.schema().references, reference])
        return name

    def change_reference(self, name: str, **changes: object) -> None:
        if self.reference(name).is_parent:
            raise InvalidError("A parent is called after its entity, whose label can be changed.")
        references = self.schema().references
        self.change_settings(references=[each.revised(**changes) if _is(each, name) else each for each in references])

    def remove_reference(self, name: str) -> None:
        """The field that held it stays, with its values."""
        reference = self.reference(name)
        self._refuse_if_filtered_by(reference, reference.label)
        self._declare(self.attribute(reference.field))
        if reference.is_parent:
            self.change_settings(parent_type="tenant")
        else:
            self.change_settings(references=[each for each in self.schema().references if not _is(each, name)])

    def _declare(self, attribute: AttributeDocument, entity: str | None = None) -> None:
        schema = self.schema(entity)
        attributes = {each.name: each for each in schema.attributes} | {attribute.name: attribute}
        self._schemas[schema.entity] = schema.revised(attributes=list(attributes.values()))

    def _retype_linked(self, name: str, entity: str, shared: Mapping[str, Any]) -> None:
        for owner, field in self.linked(name, entity):
            self._retype(owner, field, shared)

    def _retype(self, owner: Entity, field: Field, shared: Mapping[str, Any]) -> None:
        if field.is_text and shared["type"] in ("string", "text"):
            return
        if field.automatic:
            raise InvalidError(f"That needs a new type for {field.label} of {owner.label}, which Steward sets itself.")
        if _type_of(field) != shared:
            self._declare(self.attribute(field.name, owner.name).revised(**shared), owner.name)

    def _refuse_if_filtered_by(self, part: Field | Reference, label: str) -> None:
        entities, roles = self.definitions.entities, dict[str, None]()
        for policy in self.definitions.policies:
            for rule in (each for each in policy.rules if each.filter_field):
                start = entities[entity_name(policy.namespace or "", rule.entity)]
                path = follow(entities, start, rule.filter_field or "")
                if any(each is part for each in (*path.steps, path.field)):
                    roles[policy.role] = None
        if roles:
            raise ConflictError(f"{label} decides which rows these roles see: {listed(roles)}. Change that first.")

    def _policies_without(self, field: str) -> Iterator[PolicyDocument]:
        for policy in self.definitions.policies:
            for rule in policy.rules if policy.namespace == self.entity.namespace else ():
                if rule.entity == self.entity.type and field in (*rule.hidden_fields, *rule.readonly_fields):
                    revised = rule.revised(
                        hidden_fields=[each for each in rule.hidden_fields if each != field],
                        readonly_fields=[each for each in rule.readonly_fields if each != field],
                    )
                    yield policy.revised(rules=[revised if each is rule else each for each in policy.rules])


def _type_of(field: Field) -> dict[str, Any]:
    return {"type": field.type, "scale": field.scale} if field.type == "decimal" else {"type": field.type}


def _is(document: ReferenceDocument, name: str) -> bool:
    return snake_case(document.name.rpartition(":")[2]) == name
