"""The list of entities, and making, describing and deleting one."""

from itertools import groupby

from flask import Blueprint, redirect
from werkzeug import Response

from blueprints import identity
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.managing import Page, definitions, page, typed, words_in
from blueprints.pages.schemas.editing import Texts, changed, entity_url, form_page, save
from blueprints.pages.schemas.fields import TYPE_NAMES
from blueprints.services import services
from records.change import Origin
from records.editing.deletion import counts_by_tenant, delete_entity, referrers
from records.editing.editor import open_editor
from records.editing.schemas import SchemaEdit, new_entity
from records.errors import ConflictError, InvalidError, RefusedError, quoted
from records.names import DEFAULT_NAMESPACE, fold

blueprint = Blueprint("entities", __name__, url_prefix="/admin/entities")


class _Agreed(Body):
    count: int


@blueprint.get("")
def index(refusal: RefusedError | None = None) -> Page:
    entities = sorted(definitions().entities.values(), key=lambda each: (each.namespace, fold(each.label)))
    groups = {name: list(members) for name, members in groupby(entities, lambda each: each.namespace)}
    return page("entities", refusal, groups=groups)


@blueprint.post("")
def create() -> Response | Page:
    try:
        with open_editor(services().records, identity.administrator()) as editor:
            namespace = typed("namespace") or DEFAULT_NAMESPACE
            [name] = editor.apply(new_entity(editor.definitions, name=typed("name"), namespace=namespace)).added
    except (InvalidError, ConflictError) as refusal:
        return index(refusal)
    return redirect(entity_url(name, done="created"), 303)


@blueprint.get("/<name>")
def show(name: str, refusal: RefusedError | None = None) -> Page:
    edit = SchemaEdit(definitions(), name)
    return form_page(
        "entity",
        _texts(edit),
        refusal,
        edited=edit.entity,
        entities=edit.definitions.entities,
        referrers=referrers(edit.definitions, edit.entity),
        is_readable=name in (each.name for each in identity.view().readable),
        type_names=TYPE_NAMES,
    )


@blueprint.post("/<name>")
def update(name: str) -> Response | Page:
    def change(edit: SchemaEdit) -> str:
        texts = changed(_texts(edit))
        settings = {
            "aliases": words_in(typed("aliases")),
            "title_field": typed("title_field") or None,
            "read_only": bool(typed("read_only")),
        }
        edit.change_settings(**{key: settings.get(key, text) for key, text in texts.items()})
        return entity_url(name, done="saved")

    return save(name, change, lambda refusal: show(name, refusal))


@blueprint.get("/<name>/delete")
def confirm_deletion(name: str, refusal: RefusedError | None = None) -> Page:
    current = definitions()
    entity = current.entity(name)
    counts = counts_by_tenant(services().records, identity.administrator(), name)
    return page("entity_delete", refusal, edited=entity, counts=counts, referrers=referrers(current, entity))


@blueprint.post("/<name>/delete")
def delete(name: str) -> Response | Page:
    try:
        with open_editor(services().records, identity.administrator()) as editor:
            entity = editor.definitions.entity(name)
            if fold(typed("confirmation")) != entity.type:
                raise InvalidError(f"Type {quoted(entity.type, 200)} to confirm. Nothing was deleted.")
            delete_entity(editor, name, read_form(_Agreed).count, Origin("form"))
    except (InvalidError, ConflictError) as refusal:
        return confirm_deletion(name, refusal)
    return redirect("/admin/entities?done=deleted", 303)


def _texts(edit: SchemaEdit) -> Texts:
    entity = edit.entity
    return {
        "label": entity.label,
        "description": entity.description,
        "aliases": ", ".join(entity.aliases),
        "title_field": entity.title_field or "",
        "read_only": "on" * edit.schema().read_only,
    }
