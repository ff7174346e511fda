"""The whole app document: its download, and an upload that is reviewed before it applies."""

import msgspec
from flask import Blueprint, Response, request

from blueprints import identity
from blueprints.pages.managing import Page, page, typed
from blueprints.services import services
from models import jsontext
from records.document import parse_document
from records.editing.editor import LossError, open_editor
from records.errors import ConflictError, InvalidError
from records.store import stored_document

# No entity's name has a dot.
blueprint = Blueprint("documents", __name__, url_prefix="/admin/entities/app.json")


@blueprint.get("")
def download() -> Response:
    domain = identity.administrator().domain
    with services().database.read() as session:
        text = msgspec.json.format(jsontext.dumps(stored_document(session, domain.id)))
    headers = {"Content-Disposition": 'attachment; filename="app.json"'}
    return Response(text + "\n", mimetype="application/json", headers=headers)


@blueprint.post("")
def upload() -> Page:
    admin = identity.administrator()
    try:
        document = parse_document(
            request.files["file"].read() if "file" in request.files else typed("document").encode()
        )
        with open_editor(services().records, admin) as editor:
            revision = editor.definitions.revision
            is_reviewed = typed("revision") == revision
            outcome = editor.apply(document, typed("drop")) if is_reviewed else editor.rehearse(document)
    except (InvalidError, ConflictError) as refusal:
        return page("entities_document", refusal)
    if is_reviewed:
        return page("entities_document", None, outcome=outcome)
    stale = ConflictError("Someone changed the entities or access rules meanwhile. Check this again before applying.")
    return page(
        "entities_document",
        stale if typed("revision") else None,
        outcome=outcome,
        document=jsontext.dumps(document.as_written()),
        revision=revision,
        dropping=LossError(outcome.dropped) if outcome.dropped else None,
    )
