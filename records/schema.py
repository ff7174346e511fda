"""Entities, fields and references as the rest of Steward sees them."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from typing import Any, Literal

from records.document import FieldType
from records.errors import InvalidError, LimitError, listed, quoted
from records.names import entity_name, in_sentence, plural, singular, snake_case

MAX_PATH_STEPS = 4

_IDENTIFIERS = {"id", "number", "no", "code", "year", "zip", "postcode", "extension", "phone"}
_MONEY = {
    "price",
    "cost",
    "amount",
    "total",
    "subtotal",
    "fee",
    "fine",
    "tax",
    "balance",
    "salary",
    "wage",
    "budget",
    "revenue",
    "freight",
    "charge",
    "rent",
    "paid",
    "deposit",
    "premium",
}
_IS_CODE = re.compile(
    r"^(?!.*(?:zip|post|phone|country|currency|type|status))(?:.*_)?(?:no|number|ref|reference|code|sku)$"
)
_UNTELLING = re.compile(r"username|(?:^|_)(?:status|state|stage)$")

# Before "time", these make it a moment and not a length.
_MOMENTS = frozenset({"start", "end", "begin", "finish", "call", "arrival", "departure", "pickup", "date", "scheduled"})

Operation = Literal["read", "create", "update", "delete"]
Record = dict[str, Any]
# What a computed value stands for. A week is the date of its Monday, a month "2026-03", a quarter "2026-Q1",
# a weekday 1 for Monday to 7, and a percentage runs to 100. A label is a whole number that is not a quantity.
Form = Literal["", "day", "week", "month", "quarter", "year", "weekday", "percent", "label"]


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType
    label: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    values: tuple[Any, ...] = ()
    default: Any = None
    # A computed float has one too: the places that are worth showing.
    scale: int = 0
    required: bool = False
    unique: bool = False
    is_list: bool = False
    # Steward's own `uuid`, `created_at` and `updated_at`, unless the schema declares the last two.
    automatic: bool = False
    read_only: bool = False
    form: Form = ""
    # False for an average, a ratio and their like, whose sum over several rows would mean nothing.
    adds_up: bool = True
    # A product has the places of all its factors together, and is shown with no more than the finest of them.
    places: int | None = None
    # Other words for listed values, as pairs of a value and one word for it.
    value_aliases: tuple[tuple[str, str], ...] = ()

    def aliases_of(self, value: object) -> list[str]:
        return [word for listed_value, word in self.value_aliases if listed_value == value]

    @property
    def shown_places(self) -> int:
        return self.scale if self.places is None else self.places

    @property
    def must_be_given(self) -> bool:
        """By whoever creates a record."""
        return self.required and self.default is None and not self.read_only

    @property
    def is_text(self) -> bool:
        return self.type in ("string", "text") and not self.is_list

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "float", "decimal") and not self.is_list

    @cached_property
    def is_quantity(self) -> bool:
        """Whether it is a number to count with, and not an id or a year."""
        is_label = self.unique or snake_case(self.name).rpartition("_")[2] in _IDENTIFIERS
        return self.is_number and (self.form == "percent" or not (self.form or is_label))

    @cached_property
    def may_be_money(self) -> bool:
        words = snake_case(self.name).split("_")
        return not _MONEY.isdisjoint(words) or words[-2:] in (
            ["hourly", "rate"],
            ["daily", "rate"],
            ["nightly", "rate"],
        )

    @property
    def is_time(self) -> bool:
        return self.type in ("date", "datetime") and not self.is_list

    @cached_property
    def is_dated(self) -> bool:
        """A date or a time; or text that is named as one, and may begin with its day as 2026-03-15."""
        words = snake_case(self.name).split("_")
        is_so_named = words[-1] in ("at", "on", "date", "dob") or words[:2] == ["date", "of"]
        is_so_named = is_so_named or (words[-1] == "time" and _MOMENTS.issuperset(words[-2:-1]))
        return self.is_time or (is_so_named and self.type == "string" and not (self.values or self.is_list))

    @property
    def is_json(self) -> bool:
        return self.type == "json" or self.is_list


@dataclass(frozen=True)
class Reference:
    """`field` here holds the value of `to` in one record of `target`."""

    name: str
    label: str
    field: str
    target: str
    to: str
    back_name: str = ""
    is_parent: bool = False


@dataclass(frozen=True, eq=False)
class Entity:
    """In a view it holds only what the caller may see, and `operations` only what they may do."""

    namespace: str
    type: str
    label: str
    description: str
    aliases: tuple[str, ...]
    fields: Mapping[str, Field]
    references: Mapping[str, Reference]
    operations: frozenset[Operation]
    title_field: str | None = None

    @cached_property
    def name(self) -> str:
        """`namespace:type`, or the bare type in the default namespace."""
        return entity_name(self.namespace, self.type)

    @cached_property
    def slug(self) -> str:
        """The name as it ends a tool's name, where models allow 64 ASCII characters in all."""
        spelled = self.name.replace(":", "_")
        if spelled.isascii() and len(spelled) <= 57:
            return spelled
        digest = hashlib.sha256(self.name.encode()).hexdigest()[:8]
        return f"{re.sub(r'[^a-z0-9]+', '_', spelled)[:48].strip('_')}_{digest}".lstrip("_")

    @cached_property
    def title_fields(self) -> tuple[str, ...]:
        """The fields that name a record to a person."""
        if self.title_field is not None and self.title_field in self.fields:
            return (self.title_field,)
        return _likely_title(self)

    def title(self, record: Mapping[str, Any]) -> str:
        parts = [str(record[name]) for name in self.title_fields if record.get(name) is not None]
        return " ".join(parts) or f"{self.noun()} {str(record.get('uuid', ''))[-8:]}".strip()

    def noun(self, count: int = 1) -> str:
        """ "order line" for one, "order lines" for any other number."""
        words = in_sentence(self.label)
        return singular(words) if count == 1 else plural(words)

    def counted(self, count: int) -> str:
        return f"{count:,} {self.noun(count)}"

    def field(self, name: str) -> Field:
        if name not in self.fields:
            paths = (f"{reference}.<field>" for reference in self.references)
            raise InvalidError(
                f"{self.type} has no field {quoted(name)}. Its fields are: {listed([*self.fields, *paths])}."
            )
        return self.fields[name]

    def reference_in(self, field: str) -> Reference | None:
        return next((each for each in self.references.values() if each.field == field), None)


@dataclass(frozen=True)
class Path:
    """A field of an entity, or of a record that it leads to."""

    steps: tuple[Reference, ...]
    entity: Entity
    field: Field

    @property
    def label(self) -> str:
        if not self.steps:
            return self.field.label
        first, *rest = (*(step.label for step in self.steps), self.field.label)
        words = " ".join((first, *map(in_sentence, rest))).split()
        # `category.category_name` is "Category name".
        return " ".join(next(same) for _, same in groupby(words, str.casefold))


def follow(entities: Mapping[str, Entity], entity: Entity, path: str) -> Path:
    """Resolves `customer.country` among `entities` and no others."""
    *names, last = path.split(".")
    if len(names) > MAX_PATH_STEPS:
        raise LimitError(f"A path may follow at most {MAX_PATH_STEPS} references: {quoted(path)}.")
    steps = []
    for name in names:
        if name not in entity.references:
            raise InvalidError(
                f"{entity.type} has no reference {quoted(name)}. Its references are: {listed(entity.references)}."
            )
        steps.append(entity.references[name])
        entity = entities[steps[-1].target]
    return Path(tuple(steps), entity, entity.field(last))


def find_entity(name: str, *scopes: Collection[str]) -> str:
    """The full name of the entity that `name` means in the first scope that has one."""
    namespace, _, type_ = (snake_case(part) for part in name.rpartition(":"))
    for scope in scopes:
        if namespace:
            found = [each for each in scope if each == entity_name(namespace, type_)]
        else:
            found = [each for each in scope if each.rpartition(":")[2] == type_]
        if len(found) == 1:
            return found[0]
        if found:
            candidates = (each if ":" in each else f"default:{each}" for each in sorted(found))
            raise InvalidError(f"{quoted(name)} could mean any of: {listed(candidates)}.")
    raise InvalidError(f"There is no entity {quoted(name)}. The entities are: {listed(sorted(scopes[-1]))}.")


def _likely_title(entity: Entity) -> tuple[str, ...]:
    own = {
        snake_case(field.name): field
        for field in entity.fields.values()
        if (field.is_text or field.type == "integer")
        and not (field.automatic or field.values or field.is_list or entity.reference_in(field.name))
    }
    noun = singular(entity.type)
    last_word = noun.rpartition("_")[2]
    usual = [
        *((name,) for name in ("name", "full_name", "display_name", f"{noun}_name")),
        *((name,) for name in (f"{last_word}_name", "company_name", "business_name")),
        *product(("first_name", "firstname", "f_name", "fname"), ("last_name", "lastname", "l_name", "lname")),
        *((name,) for name in ("title", "subject", f"{noun}_title", f"{noun}_number", "number")),
        (f"{noun}_description",),
        ("company",),
        (noun,),
        *((f"{noun[:cut]}{gap}name",) for cut in range(1, len(noun) + 1) for gap in ("", "_")),
    ]
    present = [[own[name] for name in names] for names in usual if all(name in own for name in names)]
    if present:
        # One that every record has comes before a likelier name that may be empty.
        best = max(present, key=lambda fields: any(field.required for field in fields))
        return tuple(field.name for field in best)
    strings = [field for name, field in own.items() if field.type == "string" and not _UNTELLING.search(name)]
    fallbacks = [
        # A number plate says more than a row's number does.
        *(field for field in own.values() if field.unique and field.is_text),
        *(field for field in strings[:1] if _IS_CODE.search(snake_case(field.name))),
        *(field for field in own.values() if field.unique),
        *(field for field in strings if field.required),
        *(field for field in strings if field.name.endswith("name")),
        *strings,
    ]
    return (fallbacks[0].name,) if fallbacks else ()
