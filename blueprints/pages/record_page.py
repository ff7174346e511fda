"""/records/<entity>/<uuid>: one record, those that refer to it, and its history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from flask import Blueprint, render_template, request

from blueprints import identity
from blueprints.pages.changes import form_receipt
from blueprints.pages.drafts import control_name
from blueprints.pages.inputs import pretty_json, text_of
from blueprints.pages.listing import Listing, Selection, entity_to, listing, record_url, written
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import NotFoundError
from records.grid import grid
from records.history import Criteria, Log
from records.names import in_sentence, label_for
from records.query import Condition, Query
from records.schema import Entity, Record, Reference
from records.view import View

blueprint = Blueprint("record_page", __name__)

_RELATED_ROWS = 5
_RELATED_COLUMNS = 6
_LATEST_CHANGES = 5
_OLDER_CHANGES = 25


@dataclass(frozen=True)
class Related:
    heading: str
    listing: Listing
    # Empty where the reader may not add one.
    add_url: str


@blueprint.get("/records/<name>/<uuid>")
def show(name: str, uuid: str) -> str:
    view = identity.view()
    entity = entity_to(view, "read", name)
    is_refresh = "HX-Request" in request.headers
    try:
        record = view.get(entity.name, uuid)
    except NotFoundError:
        if not is_refresh:
            raise
        return render_template("records/record_update.html", entity=entity, record=None)
    fields = tuple(name for name, field in entity.fields.items() if not field.automatic)
    context = {
        "entity": entity,
        "record": record,
        "details": grid(view, Query(entity.name, select=fields), [record]) if fields else None,
        "json": {name: pretty_json(record[name]) for name in fields if entity.fields[name].type == "json"},
        "related": list(_related(view, entity, record)),
        "last_loaded": view.last_loaded(entity.name),
        "history": _history(view, entity, record, _LATEST_CHANGES),
        "is_admin": view.principal.is_admin,
    }
    if is_refresh:
        return render_template("records/record_update.html", **context)
    return render_page("records/record.html", view, receipt=form_receipt(view, entity), **context)


@blueprint.get("/records/<name>/<uuid>/history")
def older(name: str, uuid: str) -> str:
    """The next lines of the record's history."""
    view = identity.view()
    entity = entity_to(view, "read", name)
    record = view.get(entity.name, uuid)
    history = _history(view, entity, record, _OLDER_CHANGES, request.args.get("cursor", ""))
    return render_template("records/history.html", entity=entity, record=record, history=history)


def _history(view: View, entity: Entity, record: Record, size: int, cursor: str = "") -> Log:
    criteria = Criteria(entity=entity.name, record=record["uuid"])
    return services().records.history(view.principal).log(criteria, size, cursor)


def _related(view: View, entity: Entity, record: Record) -> Iterator[Related]:
    """Children first."""
    found = [
        (source, reference)
        for source in view.readable
        for reference in source.references.values()
        if reference.target == entity.name and record[reference.to] is not None
    ]
    for source, reference in sorted(found, key=lambda pair: not pair[1].is_parent):
        key, holder = record[reference.to], source.fields[reference.field]
        rows = listing(view, source, Selection(filter=written(Condition(holder.name, "eq", key))), _RELATED_ROWS)
        add_url = ""
        if "create" in source.operations and not holder.read_only:
            add_url = record_url(source, "new", **{control_name(holder.name): text_of(holder, key, view.now)})
        yield Related(
            _heading(view, source, reference),
            replace(rows, grid=rows.grid.without(holder.name, _RELATED_COLUMNS)),
            add_url,
        )


def _heading(view: View, source: Entity, reference: Reference) -> str:
    if reference.back_name:
        return label_for(reference.back_name)
    has_twin = sum(each.target == reference.target for each in source.references.values()) > 1
    is_own_kind = source.name == reference.target
    which = f" with this {in_sentence(reference.label)}" if has_twin or is_own_kind else ""
    return source.noun(2) + which + (f" in {label_for(source.namespace)}" if view.shape.has_namesake(source) else "")
