"""Builds a domain's entities from its schema documents, and refuses what does not hold together."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from records.document import MAX_FIELDS, AttributeDocument, ReferenceDocument, SchemaDocument
from records.errors import InvalidError, LimitError, RefusedError, listed, quoted
from records.names import fold, label_for, namespace_of, snake_case
from records.schema import Entity, Field, Operation, Reference, find_entity
from records.values import coerce, coerce_one

ALL_OPERATIONS: frozenset[Operation] = frozenset({"read", "create", "update", "delete"})

_UUID = Field("uuid", "string", "UUID", unique=True, automatic=True, read_only=True)
_STAMPS = (
    Field("created_at", "datetime", "Created at", automatic=True, read_only=True),
    Field("updated_at", "datetime", "Updated at", automatic=True, read_only=True),
)


def qualified(schema: SchemaDocument, *scopes: Collection[str]) -> SchemaDocument:
    """The schema with every entity that it names spelled so that no later schema can capture the name."""
    neighbours = [name for name in scopes[-1] if namespace_of(name) == schema.namespace]

    def spelled(name: str) -> str:
        try:
            found = find_entity(name, neighbours, *scopes)
        except RefusedError as error:
            raise InvalidError(f"In schema {schema.entity}: {error}") from error
        return name if found in neighbours else f"{namespace_of(found)}:{found.rpartition(':')[2]}"

    changes: dict[str, object] = {}
    if schema.parent_type != "tenant":
        changes["parent_type"] = spelled(schema.parent_type)
    if schema.references:
        changes["references"] = tuple(
            each if (target := spelled(each.type or each.name)) == (each.type or each.name)
            else each.model_copy(update={"type": target})
            for each in schema.references
        )  # fmt: skip
    return schema.model_copy(update=changes)


def build_entities(schemas: Collection[SchemaDocument]) -> dict[str, Entity]:
    """`schemas` is the whole domain, each one `qualified`."""
    schemas = [schema for schema in schemas if not schema.deleted]
    declared = {}
    entities = {}
    try:
        for schema in schemas:
            declared[schema.entity] = _declared_fields(schema)
        for schema in schemas:
            entities[schema.entity] = _entity(schema, declared)
    except RefusedError as error:
        raise type(error)(f"In schema {schema.entity}: {error}") from error
    slugs: dict[str, str] = {}
    for name, entity in entities.items():
        if slugs.setdefault(entity.slug, name) != name:
            raise InvalidError(f"{name} and {slugs[entity.slug]} would give their tools the same names.")
    # A reference leads to one record, so whatever it points at is unique.
    for entity in list(entities.values()):
        for reference in entity.references.values():
            target = entities[reference.target]
            key = replace(target.fields[reference.to], unique=True)
            entities[target.name] = replace(target, fields={**target.fields, key.name: key})
    return entities


def _declared_fields(schema: SchemaDocument) -> dict[str, Field]:
    fields = {"uuid": _UUID}
    for attribute in schema.attributes:
        if attribute.name in fields:
            reason = "every record has already" if attribute.name == "uuid" else "is declared twice"
            raise InvalidError(f"{quoted(attribute.name)} is a field that {reason}.")
        fields[attribute.name] = _field(attribute)
    return fields | {stamp.name: stamp for stamp in _STAMPS if stamp.name not in fields}


def _field(attribute: AttributeDocument) -> Field:
    field = Field(
        name=_without_dot(attribute.name),
        type="json" if attribute.type == "Image" or attribute.type == "File" else attribute.type,
        label=attribute.label or label_for(attribute.name),
        description=attribute.description,
        aliases=attribute.aliases,
        scale=attribute.scale if attribute.type == "decimal" else 0,
        required=attribute.mandatory or attribute.required,
        unique=attribute.unique,
        is_list=attribute.list,
    )
    if (field.is_json and field.unique) or (field.type == "json" and attribute.values):
        raise InvalidError(f"{field.name} holds JSON, which cannot be unique or limited to values.")
    now = datetime.now(UTC)
    values = tuple(coerce_one(field, value, now) for value in attribute.values)
    if len({fold(str(value)) for value in values}) < len(values):
        raise InvalidError(f"{field.name} lists a value twice; values compare without case.")
    # The default is kept as written, so that "today" is the day of each write.
    field = replace(field, values=values, default=attribute.default)
    coerce(field, field.default, now)
    return replace(field, value_aliases=tuple(dict.fromkeys(_value_aliases(field, attribute))))


def _value_aliases(field: Field, attribute: AttributeDocument) -> Iterator[tuple[str, str]]:
    texts = {fold(value): value for value in field.values if isinstance(value, str)}
    for written, words in attribute.value_aliases.items():
        if (value := texts.get(fold(written))) is None:
            others = f"They are: {listed(texts.values())}." if texts else "It lists no text values."
            raise InvalidError(
                f"{field.name} has other words for {quoted(written)}, which is not one of its values. {others}"
            )
        for word in words:
            if texts.get(fold(word), value) != value:
                raise InvalidError(f"{quoted(word)} is a value of {field.name}, so it cannot mean {quoted(value)}.")
            yield value, word


def _without_dot(name: str) -> str:
    if "." in name:
        raise InvalidError(f"the name {quoted(name)} has a dot, which is kept for paths.")
    return name


def _entity(schema: SchemaDocument, declared: Mapping[str, Mapping[str, Field]]) -> Entity:
    fields = dict(declared[schema.entity])
    references: dict[str, Reference] = {}
    documents = [(each, False) for each in schema.references]
    if schema.parent_type != "tenant":
        parent = ReferenceDocument(name="parent", type=schema.parent_type, field="parent_uuid")
        documents.insert(0, (parent, True))
    for document, is_parent in documents:
        reference = _reference(document, schema.namespace, declared, is_parent=is_parent)
        if reference.name in references:
            raise InvalidError(f"the reference {quoted(reference.name)} is declared twice.")
        references[reference.name] = reference
        fields[reference.field] = _holder(reference, fields.get(reference.field), declared[reference.target])
    if sum(not field.automatic for field in fields.values()) > MAX_FIELDS:
        raise LimitError(f"an entity may have at most {MAX_FIELDS} fields, those that hold references included.")
    if schema.title_field is not None and schema.title_field not in fields:
        raise InvalidError(f"title_field names {quoted(schema.title_field)}, which is not a field.")
    return Entity(
        namespace=schema.namespace,
        type=schema.type,
        label=schema.label or label_for(schema.name),
        description=schema.description,
        aliases=schema.aliases,
        fields=dict(sorted(fields.items(), key=lambda item: item[1] in _STAMPS)),
        references=references,
        operations=frozenset({"read"}) if schema.read_only else ALL_OPERATIONS,
        title_field=schema.title_field,
    )


def _reference(document: ReferenceDocument, namespace: str, entities: Collection[str], *, is_parent: bool) -> Reference:
    name = snake_case(document.name.rpartition(":")[2])
    written = document.type or document.name
    target = find_entity(written if ":" in written else f"{namespace}:{written}", entities)
    return Reference(
        name=name,
        label=document.label or label_for(target.rpartition(":")[2] if is_parent else name),
        field=_without_dot(document.field or f"{name}_uuid"),
        target=target,
        to=document.to,
        back_name=document.back_ref_name,
        is_parent=is_parent,
    )


def _holder(reference: Reference, declared: Field | None, target_fields: Mapping[str, Field]) -> Field:
    """The field that holds a reference: the declared one if it fits, or else one made to match the key."""
    key = target_fields.get(reference.to)
    if key is None or key.is_json:
        raise InvalidError(
            f"the reference {reference.name} points at {quoted(reference.to)}, "
            f"which is not a single-valued field of {reference.target}."
        )
    if (declared and declared.automatic) or key in _STAMPS:
        raise InvalidError(
            f"the reference {reference.name} cannot be held in a field that Steward sets, or point at one but uuid."
        )
    field = declared or Field(reference.field, key.type, reference.label, scale=key.scale)
    same_type = (field.type, field.scale, field.is_list) == (key.type, key.scale, False)
    if not (same_type or (field.is_text and key.is_text)):
        raise InvalidError(
            f"the reference {reference.name} is held in {field.name} ({field.type}), "
            f"but points at {reference.target}.{key.name} ({key.type}). Give both one type."
        )
    return replace(field, required=True) if reference.is_parent else field
