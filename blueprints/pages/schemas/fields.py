"""Adding, changing and removing a field."""

from contextlib import suppress
from typing import Any

from flask import Blueprint, request
from werkzeug import Response

from blueprints.pages.managing import Page, definitions, typed, words_in
from blueprints.pages.schemas.editing import Texts, changed, entity_url, form_page, save
from models import jsontext
from records.document import AttributeDocument
from records.editing.schemas import SchemaEdit
from records.errors import InvalidError, RefusedError, quoted
from records.names import label_for

blueprint = Blueprint("fields", __name__, url_prefix="/admin/entities/<name>/field")

TYPE_NAMES = {
    "string": "Text",
    "text": "Long text",
    "integer": "Whole number",
    "decimal": "Money or exact decimal",
    "float": "Measurement",
    "boolean": "Yes or no",
    "date": "Date",
    "datetime": "Date and time",
    "json": "JSON",
    "Image": "Image (JSON)",
    "File": "File (JSON)",
}
_AS_JSON = ("json", "Image", "File")
_AS_TEXT = ("string", "text", "date", "datetime")


@blueprint.get("")
def show(name: str, refusal: RefusedError | None = None) -> Page:
    """The field's name is a parameter, since it may hold a slash. With none, the field is new."""
    edit = SchemaEdit(definitions(), name)
    field = edit.field(request.args["name"]) if "name" in request.args else None
    return form_page(
        "field",
        _texts(edit),
        refusal,
        edited=edit.entity,
        field=field,
        linked=edit.linked(field.name) if field else [],
        type_names=TYPE_NAMES,
    )


@blueprint.post("")
def submit(name: str) -> Response | Page:
    def change(edit: SchemaEdit) -> str:
        stored, field = _texts(edit), request.args.get("name")
        if field is not None and typed("action") == "remove":
            edit.remove_field(field)
            return entity_url(name, done="field-removed")
        edits = changed(stored)
        settings = _settings({**stored, **edits}, set(edits))
        if field is None:
            edit.add_field(settings.pop("label", ""), **settings)
        else:
            edit.change_field(field, **settings)
        return entity_url(name, done="field-added" if field is None else "saved")

    return save(name, change, lambda refusal: show(name, refusal))


def _texts(edit: SchemaEdit) -> Texts:
    name = request.args.get("name")
    attribute = AttributeDocument(name="new") if name is None else edit.attribute(edit.field(name).name)
    default = attribute.default
    if attribute.type in _AS_JSON and default is not None:
        default = jsontext.dumps(default)
    return {
        "label": attribute.label or label_for(name or ""),
        "description": attribute.description,
        "aliases": ", ".join(attribute.aliases),
        "type": attribute.type,
        "scale": str(attribute.scale),
        "required": "on" * (attribute.required or attribute.mandatory),
        "unique": "on" * attribute.unique,
        "list": "on" * attribute.list,
        "values": "\n".join(map(_written, attribute.values)),
        "value_aliases": "\n".join(f"{value}: {', '.join(words)}" for value, words in attribute.value_aliases.items()),
        "default": "" if default is None else _written(default),
    }


def _settings(texts: Texts, edited: set[str]) -> dict[str, Any]:
    """The attribute's keys that the edited controls decide."""
    type_, is_list = texts["type"], bool(texts["list"])
    if edited & {"type", "list"}:
        edited = edited | {"values", "default"}
    settings: dict[str, Any] = {key: texts[key] for key in edited}
    settings |= {key: bool(texts[key]) for key in edited & {"required", "unique", "list"}}
    if "required" in edited:
        settings["mandatory"] = False
    if "aliases" in edited:
        settings["aliases"] = words_in(texts["aliases"])
    if "values" in edited:
        settings["values"] = [_value(each, type_) for each in words_in(texts["values"], "\n")]
    if "value_aliases" in edited:
        settings["value_aliases"] = _value_aliases(texts["value_aliases"])
    if "default" in edited:
        text = texts["default"]
        if text and is_list and type_ not in _AS_JSON:
            settings["default"] = [_value(each, type_) for each in words_in(text)]
        else:
            settings["default"] = _value(text, type_) if text else None
    return settings


def _value_aliases(text: str) -> dict[str, list[str]]:
    aliases: dict[str, list[str]] = {}
    for line in words_in(text, "\n"):
        # The last colon, since a value may have one of its own.
        value, colon, words = line.rpartition(":")
        if not colon:
            raise InvalidError(f"{quoted(line)} needs a value, a colon and its words, as in “unpaid: outstanding”.")
        aliases.setdefault(value.strip(), []).extend(words_in(words))
    return {value: words for value, words in aliases.items() if words}


def _written(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_written, value))
    return value if isinstance(value, str) else jsontext.dumps(value)


def _value(text: str, type_: str) -> object:
    """A number as a number. What is not one is left for the field to accept, as "yes", or to refuse."""
    if type_ not in _AS_TEXT:
        with suppress(ValueError):
            return jsontext.loads(text)
    if type_ in _AS_JSON:
        raise InvalidError(f"{quoted(text)} is not valid JSON.")
    return text
