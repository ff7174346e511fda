"""One page of an entity's records, as its address describes it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from pydantic import StringConstraints, field_validator

from blueprints.exchange import Body
from models import jsontext
from records.errors import DeniedError, NotFoundError, quoted
from records.grid import Grid, grid
from records.listed_order import items_as_listed
from records.query import DEFAULT_LIMIT, Condition, Filter, Group, Query, Sort, all_of, conjuncts
from records.query_json import read_filter
from records.query_spelling import filter_json
from records.readings import describe_filter
from records.schema import Entity, Operation, Reference
from records.view import View

LONGEST_SEARCH = 200

_MOST_WORDS = 8
_MOST_KEYS = 2000
# Each is a join, and a query may have only so many.
_MOST_REFERENCES = 20
_PAGE = re.compile(r"[1-9][0-9]{0,8}")
WHOLE_NUMBER = re.compile(r"[0-9]{1,18}")


class Selection(Body):
    q: Annotated[str, StringConstraints(max_length=LONGEST_SEARCH)] = ""
    filter: str = ""
    sort: str = ""
    order: Literal["asc", "desc"] = "asc"
    page: int = 1

    @field_validator("page", mode="before")
    @classmethod
    def _counts_from_one(cls, given: str) -> str:
        if not _PAGE.fullmatch(given):
            raise ValueError("use a whole number from 1 to 999999999")
        return given

    def parts(self, entity: Entity) -> list[Filter]:
        return list(conjuncts(read_filter(entity, self.filter or None)))

    def url(self, entity: Entity, **changes: object) -> str:
        return _address("records", entity, self.model_copy(update=changes).model_dump(exclude_defaults=True))

    def filtered(self, entity: Entity, parts: Iterable[Filter]) -> str:
        """The address of the first page with these in place of the filter."""
        return self.url(entity, filter=written(all_of(*parts)), page=1)


@dataclass(frozen=True)
class Chip:
    """One part of the filter in words, and the address of the list without it."""

    words: str
    without: str


@dataclass(frozen=True)
class Listing:
    selection: Selection
    grid: Grid
    chips: list[Chip]
    offset: int
    has_more: bool
    # None where counting would keep the rows waiting.
    total: int | None

    @property
    def last_page(self) -> int:
        return max(1, ceil((self.total or 0) / DEFAULT_LIMIT))

    @property
    def count_url(self) -> str:
        return _address("counts", self.grid.entity, self.selection.model_dump(include={"q", "filter"}))

    def url(self, **changes: object) -> str:
        return self.selection.url(self.grid.entity, **changes)


def list_url(entity: Entity, where: Filter | None = None, **parameters: object) -> str:
    return _address("records", entity, {"filter": written(where), **parameters})


def record_url(entity: Entity, *parts: str, **parameters: object) -> str:
    """An address below the entity's list: a record's uuid, "new", or a uuid and "edit"."""
    return _address("records", entity, parameters, *parts)


def written(where: Filter | None) -> str:
    """A filter as an address holds it: in the JSON that tools take."""
    return "" if where is None else jsontext.dumps(filter_json(where))


def _address(root: str, entity: Entity, parameters: Mapping[str, object], *parts: str) -> str:
    path = "/".join(quote(part, safe=":") for part in (entity.name, *parts))
    given = {name: value for name, value in parameters.items() if value}
    return f"/{root}/{path}?{urlencode(given)}" if given else f"/{root}/{path}"


def entity_to(view: View, operation: Operation, name: str) -> Entity:
    """One that the user may not read is refused as one that does not exist."""
    entity = view.shape.entities.get(name)
    if entity is not None and operation in entity.operations:
        return entity
    if entity is not None and "read" in entity.operations:
        raise DeniedError(f"You may not {operation} {entity.noun(2)}.")
    raise NotFoundError(f"There are no records called {quoted(name)} that you may {operation}.")


def listing(view: View, entity: Entity, selection: Selection, size: int = DEFAULT_LIMIT) -> Listing:
    sort = tuple(Sort(path, selection.order == "desc") for path in _shown_by(view, entity, selection.sort) if path)
    offset = (selection.page - 1) * size
    query = Query(entity.name, _matching(view, entity, selection), sort=sort, limit=size + 1, offset=offset)
    items = items_as_listed(view, query)
    has_more = len(items) > size
    if not has_more and (items or not offset):
        total: int | None = offset + len(items)
    else:
        total = None if has_more and view.is_large(entity.name) else count(view, entity, selection)
    parts = selection.parts(entity)
    chips = [
        Chip(describe_filter(view, entity, part), selection.filtered(entity, [*parts[:index], *parts[index + 1 :]]))
        for index, part in enumerate(parts)
    ]
    # The columns stay where they are, whatever is sorted or searched for.
    return Listing(selection, grid(view, Query(entity.name), items[:size]), chips, offset, has_more, total)


def count(view: View, entity: Entity, selection: Selection) -> int:
    return view.run(Query(entity.name, _matching(view, entity, selection), limit=0)).total


def _matching(view: View, entity: Entity, selection: Selection) -> Filter | None:
    return all_of(*selection.parts(entity), search_filter(view, entity, selection.q))


def _shown_by(view: View, entity: Entity, field: str) -> list[str]:
    """The paths of what a column shows: for a reference that is a title, and not the key."""
    reference = entity.reference_in(field)
    if reference is None:
        return [field]
    return [f"{reference.name}.{name}" for name in view.entity(reference.target).title_fields] or [field]


def search_filter(view: View, entity: Entity, text: str) -> Filter | None:
    """Every word is somewhere in the row: within a text, or as a whole number."""
    own = [name for name, field in entity.fields.items() if not (field.automatic or entity.reference_in(name))]
    references = list(entity.references.values())[:_MOST_REFERENCES]
    is_large = bool(text.strip() and references) and view.is_large(entity.name)

    def in_title(reference: Reference, word: str) -> list[Condition]:
        """Over a large table, it is quicker to find the few records with that title than to join every row."""
        target = view.entity(reference.target)
        if is_large and target.title_fields:
            matching = Group("or", tuple(_holding(view, target, target.title_fields, word)))
            if len(keys := view.distinct(target.name, reference.to, matching, _MOST_KEYS)) < _MOST_KEYS:
                return [Condition(reference.field, "in", tuple(keys))] if keys else []
        return _holding(view, entity, _shown_by(view, entity, reference.field), word)

    def anywhere(word: str) -> Filter:
        return Group(
            "or", (*_holding(view, entity, own, word), *(t for each in references for t in in_title(each, word)))
        )

    return all_of(*map(anywhere, text.strip().split(maxsplit=_MOST_WORDS - 1)))


def _holding(view: View, entity: Entity, paths: Iterable[str], word: str) -> list[Condition]:
    fields = {path: view.path(entity.name, path).field for path in paths}
    numbers = [path for path, f in fields.items() if f.type == "integer" and not (f.is_list or f.values)]
    within = [Condition(path, "contains", word) for path, field in fields.items() if field.is_text]
    return [*within, *(Condition(path, "eq", int(word)) for path in numbers if WHOLE_NUMBER.fullmatch(word))]
