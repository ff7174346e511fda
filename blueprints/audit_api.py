"""/api/v1/audit: the audit log, and one change's records."""

from dataclasses import asdict
from typing import Annotated, Any

from flask import Blueprint, Response
from pydantic import ConfigDict, Field

from blueprints import identity
from blueprints.exchange import Body, json_response
from blueprints.openapi import answers
from blueprints.openapi.operations import described
from blueprints.pages.audit_filters import Filters
from blueprints.services import services
from records.change import MAX_RECORDS
from records.history import Entry, Shift, Touched
from records.query import DEFAULT_LIMIT

blueprint = Blueprint("audit_api", __name__, url_prefix="/api/v1/audit")

_Limit = Annotated[int, Field(ge=1, le=1000)]


class LogPage(Filters):
    limit: _Limit = DEFAULT_LIMIT


class RecordsPage(Body):
    model_config = ConfigDict(extra="forbid")

    limit: _Limit = DEFAULT_LIMIT
    offset: Annotated[int, Field(ge=0, le=MAX_RECORDS)] = 0


@blueprint.get("")
@described("Read the audit log", answers.AuditLog, access="administrator")
def audit_log(query: LogPage) -> Response:
    history = services().records.history(identity.principal())
    found = history.log(query.criteria, query.limit, query.cursor)
    return json_response({"changes": [_entry(each) for each in found.entries], "next_cursor": found.older})


@blueprint.get("/<change_id>")
@described("Read one change, record by record", answers.AuditedRecords)
def audited_change(change_id: str, query: RecordsPage) -> Response:
    history = services().records.history(identity.principal())
    entry, end = history.change(change_id, query.limit, query.offset), query.offset + query.limit
    return json_response(_entry(entry) | {"next_offset": end if end < entry.listed else None})


def _entry(entry: Entry) -> dict[str, Any]:
    counts = {fate: count for fate, count in asdict(entry.counts).items() if fate != "unsorted"}
    return {
        "change_id": entry.id,
        "at": entry.at,
        "user": {"full_name": entry.author, "email": entry.email or None},
        "channel": entry.channel,
        "agent": entry.agent or None,
        "operation": entry.operation,
        "entity": entry.entity and entry.entity.name,
        "summary": entry.summary,
        "request": entry.request or None,
        "count": entry.counts.total,
        "counts": None if entry.counts.unsorted else counts,
        "undoes": entry.undoes,
        "undone_by": entry.undone_by,
        "listed": entry.listed,
        "records": [_record(each) for each in entry.records],
    }


def _record(touched: Touched) -> dict[str, Any]:
    fields = [_field(shift) for shift in touched.shifts]
    return {"uuid": touched.record.uuid, "title": touched.record.title, "fate": touched.fate, "fields": fields}


def _field(shift: Shift) -> dict[str, Any]:
    field = {"name": shift.field.name, "before": shift.before.value, "after": shift.after.value}
    if shift.target:
        sides = {"before_title": shift.before, "after_title": shift.after}
        field |= {key: side.referred and side.referred.title for key, side in sides.items()}
    return field
