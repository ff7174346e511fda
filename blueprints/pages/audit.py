"""/admin/audit: the audit log, and its exports."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator

from flask import Blueprint, Response, make_response, render_template, request

from blueprints import identity
from blueprints.exchange import download
from blueprints.forms import read_form
from blueprints.pages.audit_filters import PageFilters
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.shell import render_page
from blueprints.services import services
from files.audit import LogFormat, write_log
from files.exports import MIME_TYPES
from records.errors import InvalidError
from records.history import CHANNELS, OPERATIONS, Criteria, History
from records.names import label_for
from records.query import DEFAULT_LIMIT

blueprint = Blueprint("audit", __name__)

_BLOCK_BYTES = 1 << 16


@blueprint.get("/admin/audit")
def show() -> Response:
    admin = identity.administrator()
    history = services().records.history(admin)
    try:
        filters = read_form(PageFilters)
        log = history.log(filters.criteria, DEFAULT_LIMIT, filters.newer or filters.cursor, upward=bool(filters.newer))
    except InvalidError as error:
        return _page(history, 422, log=None, refusal=str(error))
    response = _page(history, 200, log=log, filters=filters, zone=admin.timezone.key)
    if "HX-Request" in request.headers:
        response.headers["HX-Replace-Url"] = filters.url()
    return response


@blueprint.get("/admin/audit/export.csv", defaults={"suffix": "csv"})
@blueprint.get("/admin/audit/export.xlsx", defaults={"suffix": "xlsx"})
def export(suffix: LogFormat) -> Response:
    history = services().records.history(identity.administrator())
    blocks = _exported(history, read_form(PageFilters).criteria, suffix)
    return download(blocks, f"Audit log {history.now:%Y-%m-%d}.{suffix}", MIME_TYPES[suffix], int(next(blocks)))


def _exported(history: History, criteria: Criteria, suffix: LogFormat) -> Iterator[bytes]:
    """The file's size, and then its blocks.

    It is written first, so that a slow download holds no connection, and a failure never leaves half a log.
    """
    with tempfile.TemporaryFile() as file:
        write_log(history, criteria, suffix, file)
        yield b"%d" % file.seek(0, os.SEEK_END)
        file.seek(0)
        while block := file.read(_BLOCK_BYTES):
            yield block


def _page(history: History, status: int, **context: object) -> Response:
    if "HX-Request" in request.headers:
        return make_response(render_template("audit/update.html", **context), status)
    people = history.people()
    names = Counter(people.values())
    html = render_page(
        "audit/log.html",
        identity.view(),
        people={email: f"{name} ({email})" if names[name] > 1 else name for email, name in people.items()},
        entities=_entities(history),
        operations=OPERATIONS,
        channels=CHANNELS,
        longest_search=LONGEST_SEARCH,
        **context,
    )
    return make_response(html, status)


def _entities(history: History) -> dict[str, str]:
    entities = sorted(history.entities, key=lambda each: (not each.operations, each.label.casefold()))
    has_namespaces = len({each.namespace for each in entities}) > 1
    return {
        each.name: each.label
        + f" in {label_for(each.namespace)}" * has_namespaces
        + " (deleted)" * (not each.operations)
        for each in entities
    }
