"""One page of an entity's records, as its address describes it."""

import re
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from pydantic import StringConstraints, field_validator

from blueprints.exchange import Body
from records.errors import NotFoundError, quoted
from records.grid import Grid, grid
from records.query import DEFAULT_LIMIT, Condition, Filter, Group, Query, Sort, all_of
from records.schema import Entity
from records.view import View

LONGEST_SEARCH = 200

_MOST_WORDS = 8
# Each is a join, and a query may have only so many.
_MOST_REFERENCES = 20
_PAGE = re.compile(r"[1-9][0-9]{0,8}")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")


class Selection(Body):
    q: Annotated[str, StringConstraints(max_length=LONGEST_SEARCH)] = ""
    sort: str = ""
    order: Literal["asc", "desc"] = "asc"
    page: int = 1

    @field_validator("page", mode="before")
    @classmethod
    def _counts_from_one(cls, given: str) -> str:
        if not _PAGE.fullmatch(given):
            raise ValueError("use a whole number from 1 to 999999999")
        return given


@dataclass(frozen=True)
class Listing:
    selection: Selection
    grid: Grid
    total: int
    offset: int

    @property
    def last_page(self) -> int:
        return max(1, ceil(self.total / DEFAULT_LIMIT))

    def url(self, **changes: object) -> str:
        return list_url(self.grid.entity, **self.selection.model_copy(update=changes).model_dump(exclude_defaults=True))


def list_url(entity: Entity, **parameters: object) -> str:
    return f"/records/{quote(entity.name, safe=':')}?{urlencode(parameters)}".removesuffix("?")


def readable_entity(view: View, name: str) -> Entity:
    for entity in view.readable:
        if entity.name == name:
            return entity
    raise NotFoundError(f"There are no records called {quoted(name)} that you may read.")


def listing(view: View, entity: Entity, selection: Selection) -> Listing:
    sort = (Sort(path, selection.order == "desc") for path in _shown_by(view, entity, selection.sort) if path)
    offset = (selection.page - 1) * DEFAULT_LIMIT
    page = view.run(Query(entity.name, _search(view, entity, selection.q), sort=tuple(sort), offset=offset))
    # The columns stay where they are, whatever is sorted or searched for.
    return Listing(selection, grid(view, Query(entity.name), page.items), page.total, offset)


def _shown_by(view: View, entity: Entity, field: str) -> list[str]:
    """The paths of what a column shows: for a reference that is a title, and not the key."""
    reference = entity.reference_in(field)
    if reference is None:
        return [field]
    return [f"{reference.name}.{name}" for name in view.entity(reference.target).title_fields] or [field]


def _search(view: View, entity: Entity, text: str) -> Filter | None:
    """Every word is somewhere in the row: within a text, or as a whole number."""
    own = [name for name, field in entity.fields.items() if not (field.automatic or entity.reference_in(name))]
    references = list(entity.references.values())[:_MOST_REFERENCES]
    paths = [*own, *(path for each in references for path in _shown_by(view, entity, each.field))]
    fields = {path: view.path(entity.name, path).field for path in paths}
    texts = [path for path, field in fields.items() if field.is_text]
    numbers = [path for path, f in fields.items() if f.type == "integer" and not (f.is_list or f.values)]

    def anywhere(word: str) -> Filter:
        within = [Condition(path, "contains", word) for path in texts]
        equal = [Condition(path, "eq", int(word)) for path in numbers if _WHOLE_NUMBER.fullmatch(word)]
        return Group("or", (*within, *equal))

    return all_of(*map(anywhere, text.strip().split(maxsplit=_MOST_WORDS - 1)))
