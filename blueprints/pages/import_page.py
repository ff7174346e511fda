"""/import: files are dropped, previewed, corrected and loaded."""

from functools import partial
from typing import get_args

from flask import Blueprint, make_response, redirect, render_template, request
from werkzeug import Response

from agent.failures import explain
from blueprints import identity
from blueprints.exchange import correlation_id
from blueprints.pages import import_choices
from blueprints.pages.schemas.fields import TYPE_NAMES
from blueprints.pages.shell import render_page
from blueprints.services import services
from blueprints.uploading import uploaded_files
from files.choices import Options, read_options
from files.formats import MAX_MEGABYTES
from files.jobs import Job
from files.uploads import Uploads
from models.imports import Upload
from records.document import FieldType
from records.errors import InvalidError

blueprint = Blueprint("import_page", __name__, url_prefix="/import")


@blueprint.get("")
def start() -> str:
    uploads, view = _uploads(), identity.view()
    loads = view.last_loads(entity.name for entity in view.readable)
    loaded = [(view.entity(name), loads[name]) for name in sorted(loads, key=loads.__getitem__, reverse=True)]
    return render_page("import/start.html", view, waiting=uploads.waiting(), loaded=loaded, megabytes=MAX_MEGABYTES)


@blueprint.post("")
def upload() -> Response:
    uploads = _uploads()
    added = uploads.add(uploaded_files())
    _job(uploads, added).preview(Options())
    return redirect(f"/import/{added.id}", 303)


@blueprint.get("/<id_>")
def show(id_: str) -> Response:
    return _shown(_uploads(), id_)


@blueprint.post("/<id_>")
def decide(id_: str) -> Response:
    """Every change to the form asks for a new preview. The button imports, if the form is still the preview's."""
    uploads = _uploads()
    found = uploads.get(id_)
    state, job = found.state, _job(uploads, found)
    if found.status == "failed" or uploads.is_silent(found):
        job.preview(read_options(state["options"]))
    elif found.status == "previewed":
        try:
            options = import_choices.chosen(request.form, state["options"], state["preview"])
        except InvalidError as error:
            return _shown(uploads, id_, str(error))
        is_as_shown = request.form.get("run") == found.run and options.model_dump() == _dumped(state["options"])
        if "confirm" in request.form and is_as_shown and state["preview"]["is_ready"]:
            job.carry_out()
        else:
            job.preview(options)
    return _shown(uploads, id_) if "HX-Request" in request.headers else redirect(request.path, 303)


@blueprint.post("/<id_>/discard")
def discard(id_: str) -> Response:
    uploads = _uploads()
    return redirect("/import" if uploads.discard(uploads.get(id_)) else f"/import/{id_}", 303)


def _uploads() -> Uploads:
    return Uploads(services().records, identity.administrator())


def _job(uploads: Uploads, found: Upload) -> Job:
    runner = services().runner
    return Job(uploads, found, partial(explain, correlation_id=correlation_id()), lambda: runner.is_closed)


def _dumped(options: object) -> object:
    return read_options(options).model_dump()


def _shown(uploads: Uploads, id_: str, refusal: str = "") -> Response:
    found, view = uploads.get(id_), identity.view()
    context = {
        "upload": found,
        "is_silent": uploads.is_silent(found),
        "refusal": refusal or found.state.get("error"),
        "entities": view.shape.entities,
        "types": {name: TYPE_NAMES[name] for name in get_args(FieldType)},
        "special": import_choices,
    }
    if "HX-Request" not in request.headers:
        return make_response(render_page("import/upload.html", view, **context))
    if found.status == "imported":
        # The sidebar has new entities.
        return make_response("", {"HX-Refresh": "true"})
    return make_response(render_template("import/state.html", **context))
