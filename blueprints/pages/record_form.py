"""Creating, editing and deleting one record."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from uuid import UUID

from flask import Blueprint, redirect, request
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from blueprints import identity
from blueprints.pages.changes import form_receipt
from blueprints.pages.drafts import Draft, draft
from blueprints.pages.listing import entity_to, list_url, record_url
from blueprints.pages.shell import render_page
from blueprints.services import services
from models import jsontext
from records.change import Origin
from records.errors import ConflictError, InvalidError, RefusedError
from records.query import Condition
from records.schema import Entity, Record
from records.writer import Writer

blueprint = Blueprint("record_form", __name__)

_ORIGIN = Origin("form")
# The time in milliseconds, and a random tail.
_TICKET = re.compile(r"[0-9a-f]{28}")

_Answer = Response | tuple[str, int]


@blueprint.get("/records/<name>/new")
def new(name: str) -> _Answer:
    view = identity.view()
    entity = entity_to(view, "create", name)
    return _form(entity, None, draft(view, entity, None, request.args, is_sent=False), 200)


@blueprint.post("/records/<name>/new")
def create(name: str) -> _Answer:
    with _writing() as writer:
        entity = entity_to(writer.view, "create", name)
        uuid = _uuid_for_form(writer, entity)
        form = draft(writer.view, entity, None, request.form, is_sent=True)
        if not (form.has_problems or writer.view.has_created(uuid)):
            try:
                change = writer.plan_create(entity.name, [form.changes])
                writer.apply(replace(change, records=(replace(change.records[0], uuid=uuid),)), _ORIGIN)
            except RefusedError as error:
                form = form.refused(error)
    if form.has_problems or form.problem:
        return _form(entity, None, form, 422)
    # Looked up, so that the same form sent again leads to the same receipt.
    change_id = services().records.history(writer.view.principal).own_creation(uuid)
    return redirect(record_url(entity, uuid if "read" in entity.operations else "new", done=change_id), 303)


@blueprint.get("/records/<name>/<uuid>/edit")
def edit(name: str, uuid: str) -> _Answer:
    view = identity.view()
    entity = entity_to(view, "update", name)
    record = view.get(entity.name, uuid)
    return _form(entity, record, draft(view, entity, record, MultiDict(), is_sent=False), 200)


@blueprint.post("/records/<name>/<uuid>/edit")
def update(name: str, uuid: str) -> _Answer:
    # The record is compared and written in one transaction, so no one's change can slip between.
    with _writing() as writer:
        entity = entity_to(writer.view, "update", name)
        record = writer.view.get(entity.name, uuid)
        form = draft(writer.view, entity, record, request.form, is_sent=True)
        done = "unchanged"
        if form.changes and not (form.has_problems or form.has_question):
            try:
                change = writer.plan_update(entity.name, Condition("uuid", "eq", uuid), form.changes)
                done = writer.apply(change, _ORIGIN).change_id
            except RefusedError as error:
                form = form.refused(error)
    if form.has_question or form.has_problems or form.problem:
        return _form(entity, record, form, 409 if form.has_question else 422)
    return redirect(record_url(entity, record["uuid"], done=done), 303)


@blueprint.get("/records/<name>/<uuid>/delete")
def confirm_delete(name: str, uuid: str, refusal: str = "") -> _Answer:
    view = identity.view()
    entity = entity_to(view, "delete", name)
    record = view.get(entity.name, uuid)
    return render_page(
        "records/delete.html", view, entity=entity, record=record, refusal=refusal
    ), 409 if refusal else 200


@blueprint.post("/records/<name>/<uuid>/delete")
def delete(name: str, uuid: str) -> _Answer:
    try:
        with _writing() as writer:
            entity = entity_to(writer.view, "delete", name)
            receipt = writer.apply(writer.plan_delete(entity.name, Condition("uuid", "eq", uuid)), _ORIGIN)
    except ConflictError as error:
        return confirm_delete(name, uuid, str(error))
    return redirect(list_url(entity, done=receipt.change_id), 303)


@contextmanager
def _writing() -> Iterator[Writer]:
    principal = identity.principal()
    # Read now, so that a slow connection does not hold up other writers.
    request.get_data(parse_form_data=True)
    with services().database.write() as session:
        yield services().records.writer(session, principal)


def _form(entity: Entity, record: Record | None, form: Draft, status: int) -> _Answer:
    ticket = f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(8)}"
    view = identity.view()
    context = {
        "entity": entity,
        "record": record,
        "form": form,
        "ticket": ticket,
        "receipt": form_receipt(view, entity),
    }
    return render_page("records/form.html", view, **context), status


def _uuid_for_form(writer: Writer, entity: Entity) -> str:
    """The same for the same form sent twice, so that it makes one record; yet not one that its sender can choose."""
    ticket = request.form.get("ticket", "")
    if not _TICKET.fullmatch(ticket):
        raise InvalidError("This form is not complete. Open it again.")
    me = writer.view.principal
    sent = jsontext.dumps([me.user_uuid, me.tenant.uuid, entity.name, sorted(request.form.items(multi=True))])
    tail = hashlib.sha256(sent.encode()).hexdigest()
    # Of version 7, like every record's.
    return str(UUID(f"{ticket[:12]}7{tail[:3]}8{tail[3:18]}"))
