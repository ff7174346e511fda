"""What the schema editor's forms share: only what was changed is saved, and a refusal brings back what was typed."""

from collections.abc import Callable, Mapping
from urllib.parse import quote, urlencode

from flask import redirect, request
from pydantic import Json
from werkzeug import Response

from blueprints import identity
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.managing import Page, page, tidy, typed
from blueprints.services import services
from records.editing.editor import open_editor
from records.editing.schemas import SchemaEdit
from records.errors import ConflictError, InvalidError, RefusedError
from records.names import label_for

# Each control's text. A ticked box is "on".
Texts = Mapping[str, str]


class _Drawn(Body):
    shown: Json[dict[str, str]]


def entity_url(entity: str, part: str = "", **parameters: str) -> str:
    return f"/admin/entities/{quote(entity, safe=':')}{part and '/'}{part}?{urlencode(parameters)}".removesuffix("?")


def changed(stored: Texts) -> dict[str, str]:
    """The controls that were changed since the form was drawn. Refused if someone else has changed one of them too."""
    edits, shown = _edits(stored), read_form(_Drawn).shown
    if clashes := [name for name, text in edits.items() if tidy(stored[name]) not in (tidy(shown[name]), text)]:
        now = "; ".join(f"{label_for(name).lower()} is now “{stored[name] or 'not set'}”" for name in clashes)
        raise ConflictError(
            f"Someone else changed this after you opened the page: {now}. "
            "Nothing was saved. Save again to replace their change with yours."
        )
    return edits


def form_page(template: str, stored: Texts, refusal: RefusedError | None, **context: object) -> Page:
    """Draws what is stored now, under whatever was typed."""
    values = {**stored, **(_edits(stored) if refusal and "shown" in request.form else {})}
    return page(template, refusal, shown=stored, values=values, **context)


def save(entity: str, change: Callable[[SchemaEdit], str], again: Callable[[RefusedError], Page]) -> Response | Page:
    """`change` gives the address to go on to."""
    try:
        with open_editor(services().records, identity.administrator()) as editor:
            edit = SchemaEdit(editor.definitions, entity)
            onward = change(edit)
            editor.apply(edit.document, consent=typed("drop"))
    except (InvalidError, ConflictError) as refusal:
        return again(refusal)
    return redirect(onward, 303)


def _edits(stored: Texts) -> dict[str, str]:
    shown = read_form(_Drawn).shown
    return {name: typed(name) for name in stored if name in shown and typed(name) != tidy(shown[name])}
