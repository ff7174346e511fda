"""The records that a reference could point at, as a person types."""

from dataclasses import dataclass
from typing import Annotated

from flask import Blueprint, render_template
from pydantic import StringConstraints

from blueprints import identity
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.inputs import text_of
from blueprints.pages.listing import LONGEST_SEARCH, WHOLE_NUMBER, entity_to, record_url, search_filter
from records.errors import InvalidError, quoted
from records.grid import grid
from records.query import Condition, Query, Sort, all_of
from records.schema import Entity, Record, Reference
from records.view import View

blueprint = Blueprint("picker", __name__)

_MOST = 10
_COLUMNS = 3
_LAST_CHARACTER = "\U0010ffff"


class _Search(Body):
    path: str
    find: Annotated[str, StringConstraints(max_length=LONGEST_SEARCH, strip_whitespace=True)] = ""
    everywhere: bool = False


@dataclass(frozen=True)
class Choice:
    key: str
    title: str
    # Tells namesakes apart.
    detail: str


@blueprint.get("/records/<name>/choices")
def choices(name: str) -> str:
    view = identity.view()
    # Any entity in the view may be read or created, and a picker serves both.
    entity = view.shape.entities.get(name) or entity_to(view, "read", name)
    search = read_form(_Search)
    path = view.path(entity.name, search.path)
    reference = path.entity.reference_in(path.field.name)
    if reference is None:
        raise InvalidError(f"{quoted(search.path)} does not refer to a record.")
    target = view.entity(reference.target)
    is_large = view.is_large(target.name)
    is_quick = is_large and bool(search.find) and not search.everywhere
    found = _by_name(view, reference, search.find)
    if not is_quick:
        where = all_of(Condition(reference.to, "exists", True), search_filter(view, target, search.find))
        sort = () if is_large else tuple(Sort(each) for each in target.title_fields if not target.fields[each].is_json)
        found += view.items(Query(target.name, where, sort=sort, limit=_MOST + 1))
    found = list({record["uuid"]: record for record in found}.values())
    return render_template(
        "records/choices.html",
        target=target,
        choices=_choices(view, target, reference, found[:_MOST]),
        has_more=len(found) > _MOST,
        further=record_url(entity, "choices", path=search.path, find=search.find, everywhere=1) if is_quick else "",
    )


def _by_name(view: View, reference: Reference, text: str) -> list[Record]:
    """What an index can find among a million: the record with this key or number, and titles that begin so."""
    if not text:
        return []
    target = view.entity(reference.target)
    has_key, found = Condition(reference.to, "exists", True), []
    for name in dict.fromkeys((reference.to, *target.title_fields)):
        field = target.fields[name]
        if field.values or field.is_list:
            continue
        if field.is_text and name in target.title_fields:
            # A range, since `starts_with` reads every row.
            begins = Condition(name, "between", (text, text + _LAST_CHARACTER))
            found += view.items(Query(target.name, begins, sort=(Sort(name),), limit=_MOST + 1))
        elif field.is_text or (field.type == "integer" and WHOLE_NUMBER.fullmatch(text)):
            found += view.items(Query(target.name, all_of(Condition(name, "eq", text), has_key), limit=_MOST + 1))
    return [record for record in found if record[reference.to] is not None]


def _choices(view: View, target: Entity, reference: Reference, records: list[Record]) -> list[Choice]:
    table = grid(view, Query(target.name), records, len(target.title_fields) + _COLUMNS - 1)
    return [
        Choice(
            text_of(target.fields[reference.to], record[reference.to], view.now),
            target.title(record),
            " · ".join(filter(None, row.cells[len(target.title_fields) :])),
        )
        for record, row in zip(records, table.rows, strict=True)
    ]
