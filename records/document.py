"""The app document: schemas and policies as an administrator writes them."""

import json
from collections import Counter
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from models import jsontext
from records.errors import InvalidError, problems, quoted
from records.names import DEFAULT_NAMESPACE, entity_name, snake_case

MAX_FIELDS = 500
LONGEST_NAME = 200
MAX_SCALE = 12

FieldType = Literal["string", "text", "integer", "float", "decimal", "boolean", "date", "datetime", "json"]


def _usable(name: str) -> str:
    if not snake_case(name):
        raise ValueError("a name needs a letter or a digit")
    if max(len(name), len(snake_case(name))) > LONGEST_NAME:
        raise ValueError(f"a name may have at most {LONGEST_NAME} characters, in snake case too")
    return name


def _usable_with_namespace(name: str) -> str:
    namespace, _, type_ = name.rpartition(":")
    _usable(namespace or DEFAULT_NAMESPACE)
    _usable(type_)
    return name


Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]
Name = Annotated[Text, StringConstraints(strip_whitespace=True), AfterValidator(_usable)]
EntityName = Annotated[Text, StringConstraints(strip_whitespace=True), AfterValidator(_usable_with_namespace)]
Namespace = Annotated[Name, AfterValidator(snake_case)]


class Strict(BaseModel):
    """An unknown key is refused by name: a mistyped `hidden_fields` must never pass."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    def as_written(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    @classmethod
    def checked(cls, **given: object) -> Self:
        """As someone would write it: without the keys that only repeat a default."""
        try:
            return cls.model_validate(cls.model_validate(given).model_dump(exclude_defaults=True))
        except ValidationError as error:
            raise InvalidError(f"That cannot be saved. {problems(error)}.") from error

    def revised(self, **changes: object) -> Self:
        return self.checked(**self.as_written() | changes)


class AttributeDocument(Strict):
    name: Name
    type: Literal[FieldType, "Image", "File"] = "string"
    mandatory: bool = False
    required: bool = False
    unique: bool = False
    list: bool = False
    values: tuple[Any, ...] = ()
    default: Any = None
    scale: Annotated[int, Field(ge=0, le=MAX_SCALE)] = 2
    label: Text = ""
    description: Text = ""
    aliases: tuple[Text, ...] = ()
    value_aliases: dict[Text, tuple[Name, ...]] = Field(default_factory=dict)


class ReferenceDocument(Strict):
    name: Name
    type: EntityName | None = None
    field: Name | None = None
    to: Name = "uuid"
    cardinality: Literal["one"] = "one"
    back_ref_name: Text = ""
    label: Text = ""


class SchemaDocument(Strict):
    name: Name
    namespace: Namespace = DEFAULT_NAMESPACE
    schema_type: Literal["object"] = "object"
    parent_type: EntityName = "tenant"
    read_only: bool = False
    label: Text = ""
    description: Text = ""
    aliases: tuple[Text, ...] = ()
    title_field: Name | None = None
    attributes: tuple[AttributeDocument, ...] = ()
    references: tuple[ReferenceDocument, ...] = ()
    # Only in the schema store, where the journal still needs the schema of an entity that is gone.
    deleted: bool = False

    @property
    def type(self) -> str:
        return snake_case(self.name)

    @property
    def entity(self) -> str:
        return entity_name(self.namespace, self.type)


class RuleDocument(Strict):
    entity: EntityName
    can_read: bool = True
    can_create: bool = False
    can_update: bool = False
    can_delete: bool = False
    filter_field: Name | None = None
    filter_match: Annotated[str, StringConstraints(pattern=r"^\$user\.\w+$")] | None = None
    hidden_fields: tuple[Name, ...] = ()
    readonly_fields: tuple[Name, ...] = ()

    @model_validator(mode="after")
    def _filter_is_whole(self) -> Self:
        if (self.filter_field is None) != (self.filter_match is None):
            raise ValueError("filter_field and filter_match go together")
        return self


class PolicyDocument(Strict):
    role: Name
    namespace: Namespace | None = None
    default_access: Literal["none", "read", "write", "full"] = "none"
    rules: tuple[RuleDocument, ...] = ()


class AppDocument(Strict):
    schemas: tuple[SchemaDocument, ...] = ()
    policies: tuple[PolicyDocument, ...] = ()

    @model_validator(mode="after")
    def _deletes_nothing(self) -> Self:
        for index, schema in enumerate(self.schemas):
            if "deleted" in schema.model_fields_set:
                raise ValueError(f"schemas[{index}].deleted: unknown key")
        return self


def parse_document(text: bytes) -> AppDocument:
    try:
        # The standard library's reader takes a byte order mark and UTF-16, and names a bad line.
        data = json.loads(text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=_without_repeats)
        # It also lets through NaN and broken Unicode, which could not be stored.
        data = jsontext.plain(data)
    except (ValueError, RecursionError, ArithmeticError) as error:
        raise InvalidError(f"The app document is not valid JSON: {error}.") from error
    return read_document(data)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second `hidden_fields` would otherwise replace the first in silence."""
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"an object has the key {quoted(repeated[0])} twice")
    return dict(pairs)


def read_document(data: object) -> AppDocument:
    try:
        return AppDocument.model_validate(data)
    except ValidationError as error:
        raise InvalidError(f"The app document is not valid. {problems(error)}.") from error
