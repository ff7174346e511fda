"""How names and text are spelled, compared and counted."""

import re
import unicodedata
from functools import lru_cache

import inflection

DEFAULT_NAMESPACE = "default"

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?!.s(?![a-z]))")
_NO_BREAK_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ")
_ACRONYMS = {"id": "ID", "uuid": "UUID", "url": "URL", "sku": "SKU", "vat": "VAT"}


def fold(text: str) -> str:
    """The form in which text compares: without case in any script, and however accents and spaces were typed."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold()).translate(_NO_BREAK_SPACES)


def snake_case(name: str) -> str:
    """`OrderID` and `Order ID` are both `order_id`. Letters of every script are kept."""
    spaced = _WORD_START.sub(" ", unicodedata.normalize("NFC", name))
    kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in spaced.lower())
    return unicodedata.normalize("NFC", "_".join("".join(kept).split()))


def label_for(name: str) -> str:
    """`order_id` and `OrderID` are both "Order ID"."""
    words = " ".join(_ACRONYMS.get(word, word) for word in snake_case(name).split("_")) or name
    return words[:1].upper() + words[1:]


@lru_cache(maxsize=4096)
def in_sentence(label: str) -> str:
    """A label as it reads mid-sentence: "Order ID" and "OrderID" are both "order ID"."""
    words = _WORD_START.sub(" ", label).replace("_", " ").split()
    return " ".join(word if len(word) > 1 and word.isupper() else word.lower() for word in words)


@lru_cache(maxsize=4096)
def singular(noun: str) -> str:
    return inflection.singularize(noun) or noun


@lru_cache(maxsize=4096)
def plural(noun: str) -> str:
    return inflection.pluralize(singular(noun)) if noun[-1:].isascii() else noun


def entity_name(namespace: str, type_: str) -> str:
    return type_ if namespace == DEFAULT_NAMESPACE else f"{namespace}:{type_}"


def namespace_of(entity: str) -> str:
    return entity.rpartition(":")[0] or DEFAULT_NAMESPACE
