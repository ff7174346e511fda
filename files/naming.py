"""Names and labels for what a file calls its columns, and what those names suggest."""

import re
from collections.abc import Sequence

from records.errors import UndecidedError, listed, quoted
from records.names import fold, label_for, snake_case
from records.schema import Entity

# What a column called uuid is loaded as, since every record has a uuid of Steward's own.
SOURCE_UUID = "source_uuid"
KEY_WORDS = ("id", "uuid", "key", "code", "number", "no", "nr", "ref", "sku")

_LONGEST_NAME = 100
_CODES = re.compile(
    r"(?:^|_)(?:(?:tele)?phone|tel|mobile|fax|zip|zip_?code|postal_?code|post_?code|plz|isbn|ean|upc|iban|barcode|sku"
    r"|ssn|version)(?:_number|_no)?(?:_?\d+)?$"
)
_AMOUNTS = re.compile(
    r"(?:^|_)(?:price|cost|amount|total|subtotal|fee|fine|salary|wage|balance|revenue|profit|budget|tax|vat|freight"
    r"|discount|payment|charge|rate|weight|hour)s?(?:_(?:usd|eur|gbp|net|gross|due|paid|kg))?$"
)
_FLAGS = re.compile(r"(?:is|has|can)_.+|.+_flag|active|[a-z]{3,}[a-df-z]ed")
_COORDINATES = re.compile(r"(?:^|_)(?:lat|latitude|lon|lng|long|longitude)$")


def field_names(headers: Sequence[str]) -> list[str]:
    """A different name for each header, whether it is blank, repeated or reserved."""
    wanted = [snake_case(header)[:_LONGEST_NAME].rstrip("_") for header in headers]
    names: list[str] = []
    for position, own in enumerate(wanted, 1):
        name = base = SOURCE_UUID if own == "uuid" else own or f"column_{position}"
        copy = 1
        while name in names or (name != own and name in wanted):
            copy += 1
            name = f"{base}_{copy}"
        names.append(name)
    return names


def readable(written: str, name: str) -> str:
    """The label for something that a file calls `written`: that, where it was written for people to read."""
    is_identifier = re.fullmatch(r"[\w.-]*", written) and (written.isascii() or "_" in written)
    if snake_case(written) not in ("", name) or (is_identifier and not (written.isupper() and len(written) <= 4)):
        return label_for(name)
    return written[:1].upper() + written[1:] if written.split()[0].islower() else written


def field_called(entity: Entity, header: str, name: str) -> str | None:
    """The field that a column means. `name` is what `field_names` makes of its header."""
    fields = entity.fields.values()
    own = snake_case(header)
    # Labels come before names, since "Price ($)" and "Price (€)" differ in nothing else.
    tests = [
        [field for field in fields if field.name == header == name],
        [field for field in fields if fold(field.label) == fold(header) and (own == name or not header.isalnum())],
        [field for field in fields if snake_case(field.name) == name],
        [field for field in fields if own and own in map(snake_case, (field.name, field.label, *field.aliases))],
        [field for field in fields if snake_case(field.name).replace("_", "") == name.replace("_", "")],
    ]
    return next((found[0].name for found in tests if len(found) == 1), None)


def no_such_field(source: str, header: str, entity: Entity) -> UndecidedError:
    fields = listed(name for name, field in entity.fields.items() if not field.automatic)
    return UndecidedError(
        f"{source}, column {quoted(header)}: {entity.name} has no such field.",
        f"Its fields are: {fields}. Rename or remove the column, or load the file into another entity with --entity.",
    )


def is_code(name: str) -> bool:
    """Written in digits, perhaps, but never counted with."""
    return _CODES.search(name) is not None


def is_key(name: str) -> bool:
    return name.rpartition("_")[2] in KEY_WORDS


def is_amount(name: str) -> bool:
    """Likely to have a fraction one day, even if none of today's values has."""
    return _AMOUNTS.search(name) is not None


def is_moment(name: str) -> bool:
    return "date" in name.split("_") or name.endswith(("_at", "_on"))


def is_flag(name: str) -> bool:
    return _FLAGS.fullmatch(name) is not None


def is_coordinate(name: str) -> bool:
    return _COORDINATES.search(name) is not None
