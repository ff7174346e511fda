"""/openapi.json, and /docs: the same document as a page. Neither says anything about a domain."""

from typing import Any

from flask import Blueprint, Flask, Response, current_app, render_template

from blueprints.exchange import json_response
from blueprints.openapi.document import Json, document
from models import jsontext

blueprint = Blueprint("reference", __name__)

_BOUNDS = {
    "maxLength": "at most {:,} characters",
    "minimum": "from {:,}",
    "maximum": "up to {:,}",
}


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return json_response(_document())


@blueprint.get("/docs")
def page() -> str:
    described, groups = _document(), dict[str, list[tuple[str, str, Json]]]()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append((method.upper(), path, operation))
    return render_template("reference.html", document=described, groups=groups, limits=_limits)


def _document() -> Json:
    app: Flask = current_app._get_current_object()  # type: ignore[attr-defined]
    if "openapi" not in app.extensions:
        app.extensions["openapi"] = document(app)
    built: Json = app.extensions["openapi"]
    return built


def _limits(schema: dict[str, Any]) -> str:
    """A value's bounds and default, in words."""
    sides = [schema, *schema.get("anyOf", ())]
    found = [words.format(side[key]) for side in sides for key, words in _BOUNDS.items() if key in side]
    if schema.get("default") not in (None, "", [], ()):
        found.append(f"by default {jsontext.dumps(schema['default'])}")
    return ", ".join(found)
