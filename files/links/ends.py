"""The fields that could hold a reference or be its target, and what their names suggest."""

import re
from dataclasses import dataclass
from functools import cached_property

from files.columns import Evidence
from files.naming import KEY_WORDS, SOURCE_UUID, is_key
from records.document import FieldType
from records.names import singular, snake_case

# Words in a file's name that say nothing of what its rows are.
_FILLERS = re.compile(r"_(?:\d+|export|list|data|copy|final)(?=_|$)")
_SUPERIORS = ("parent", "manager", "supervisor", "reports_to")
_TITLES = ("name", "title", "full_name", "company", "company_name")
_SHORT_ID = re.compile(r"[a-z]+id")


@dataclass(frozen=True, eq=False)
class End:
    """A field at one end of a possible reference. A stored one has no `evidence`."""

    entity: str
    field: str
    type: FieldType
    scale: int = 0
    is_first: bool = False
    # By a database, or by its schema.
    is_declared_key: bool = False
    evidence: Evidence | None = None
    # Whether its type is stored, or was chosen by a person.
    is_fixed: bool = True

    def __str__(self) -> str:
        return f"{self.entity}.{self.field}"

    @property
    def is_new(self) -> bool:
        return self.evidence is not None

    @cached_property
    def name(self) -> str:
        return snake_case(self.field)

    @cached_property
    def stem(self) -> str:
        """`customer` of `customer_id`."""
        return self.name.rpartition("_")[0] or self.name if is_key(self.name) else self.name

    @cached_property
    def nouns(self) -> list[str]:
        """What one record may be called: a row of sales_orders_2026 is a sales_order, or an order."""
        noun = singular(_FILLERS.sub("", self.entity.rpartition(":")[2]))
        return [noun, noun.rpartition("_")[2]]

    @cached_property
    def is_own_key(self) -> bool:
        """Whether it is named as its entity's key is: `id`, `customer_id`, `order_number`."""
        # Further right, territory_id in employee_territories is more likely to be another entity's key.
        nouns = self.nouns if self.is_first else self.nouns[:1]
        spellings = (f"{noun}{gap}{word}" for noun in nouns for word in KEY_WORDS for gap in ("_", ""))
        is_namesake = self.is_first and self.name == self.nouns[0] and self.type == "integer"
        return is_namesake or self.name in ("id", SOURCE_UUID) or self.name in spellings

    @cached_property
    def looks_like_key(self) -> bool:
        is_leading = self.is_first and (is_key(self.name) or _SHORT_ID.fullmatch(self.name) is not None)
        return self.is_own_key or self.is_declared_key or is_leading


@dataclass(frozen=True)
class Link:
    holder: End
    key: End


def names_key(holder: End, key: End) -> bool:
    """Whether the holder is named after the key's entity: `customer_id`, `billing_customer`, `shipped_by`."""
    name, stem = holder.name, holder.stem
    if not key.looks_like_key:
        return False
    if holder.entity == key.entity and (holder.is_own_key or stem in _SUPERIORS):
        return (key.is_own_key or key.is_first) and not holder.is_own_key
    if not (key.is_own_key or is_key(key.name)):
        return False
    noun, last_word = key.nouns
    if action := re.fullmatch(r"(\w+?)(?:ed)?_(?:by|via)", name):
        return re.fullmatch(rf"{action[1]}\w?[eo]r", last_word) is not None
    if holder.is_own_key and stem != noun:
        return False
    if not key.is_own_key:
        return name == f"{noun}_{key.name}"
    return stem in (noun, last_word) or name == f"{noun}id" or (stem != name and stem.endswith(f"_{noun}"))


def shares_name(holder: End, key: End) -> bool:
    """As `staff.employee_id` and `shifts.employee_id` do. Two columns called `code` need have nothing in common."""
    name = holder.name
    is_telling = (is_key(name) and ("_" in name or name == "sku")) or _SHORT_ID.fullmatch(name) is not None
    # author_awards refers to author, and never the other way round, even while each author has one award.
    is_reversed = holder.nouns[0] != key.nouns[0] and f"_{holder.nouns[0]}_" in f"_{key.nouns[0]}_"
    return name == key.name and is_telling and key.looks_like_key and not (holder.is_own_key or is_reversed)


def names_title(holder: End, key: End) -> bool:
    """As in a spreadsheet, where an order's `customer` holds the `name` or `email` of a customer."""
    if holder.entity == key.entity or holder.type != "string" or key.type != "string":
        return False
    for noun in key.nouns:
        part = key.name.removeprefix(f"{noun}_")
        is_title = part in _TITLES or key.name == noun
        if (is_title and holder.name == noun) or ((is_title or part == "email") and holder.name == f"{noun}_{part}"):
            return True
    return False


def distance(holder: End, key: End) -> tuple[bool, ...]:
    return holder.stem != key.nouns[0], holder.field != key.field, not key.is_own_key
