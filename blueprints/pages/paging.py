"""Searching and paging a list that is short enough to hold whole, such as a domain's users."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import ceil
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

from blueprints.forms import read_form
from blueprints.pages.listing import Selection
from records.names import fold
from records.query import DEFAULT_LIMIT

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Found(Generic[_Item]):
    items: list[_Item]
    total: int
    page: int
    last_page: int
    offset: int

    def url(self, page: int) -> str:
        kept = {name: request.args[name] for name in ("q", "state") if request.args.get(name)}
        return f"{request.path}?{urlencode({**kept, 'page': page})}"


def search(items: Iterable[_Item], texts_of: Callable[[_Item], Iterable[str]]) -> Found[_Item]:
    """The page that the address asks for, or the last, of the items that hold every word searched for."""
    selection = read_form(Selection)
    words = fold(selection.q).split()

    def matches(item: _Item) -> bool:
        text = fold(" ".join(texts_of(item)))
        return all(word in text for word in words)

    found = list(filter(matches, items) if words else items)
    last_page = max(1, ceil(len(found) / DEFAULT_LIMIT))
    page = min(selection.page, last_page)
    offset = (page - 1) * DEFAULT_LIMIT
    return Found(found[offset : offset + DEFAULT_LIMIT], len(found), page, last_page, offset)
