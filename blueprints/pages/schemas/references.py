"""Linking a field to another entity, and relabelling or removing such a link."""

from dataclasses import dataclass

from flask import Blueprint, request
from werkzeug import Response

from blueprints import identity
from blueprints.pages.managing import Page, definitions, page, typed
from blueprints.pages.schemas.editing import Texts, changed, entity_url, form_page, save
from blueprints.pages.schemas.fields import TYPE_NAMES
from records.editing.schemas import SchemaEdit
from records.errors import RefusedError
from records.names import singular, snake_case
from records.query import Condition, Query
from records.schema import Entity, Field, Reference

blueprint = Blueprint("references", __name__, url_prefix="/admin/entities/<name>")


@dataclass(frozen=True)
class Matches:
    """Of the records that hold a value, how many lead to a record."""

    found: int
    filled: int


@blueprint.get("/link")
def new(name: str, refusal: RefusedError | None = None) -> Page:
    """Drawn again as the field and the target are chosen, since the likely key depends on both."""
    edit = SchemaEdit(definitions(), name)
    entity, entities = edit.entity, edit.definitions.entities
    holders = [each for each in _single(entity) if not (each.automatic or entity.reference_in(each.name))]
    holder, target = entity.fields.get(typed("field")), entities.get(typed("target"))
    keys = [each for each in _single(target) if each.unique or not each.automatic] if target else []
    key = typed("to") if refusal or target is None else _likely_key(holder, target, keys).name
    context = {"holders": holders, "holder": holder, "target": target, "keys": keys, "key": key}
    return page("reference_new", refusal, edited=entity, entities=entities, type_names=TYPE_NAMES, **context)


@blueprint.post("/link")
def create(name: str) -> Response | Page:
    def change(edit: SchemaEdit) -> str:
        added = edit.add_reference(
            target=typed("target"),
            to=typed("to"),
            field=typed("field") or None,
            label=typed("label"),
            back_name=typed("back_ref_name"),
            as_text=bool(typed("as_text")),
        )
        return entity_url(name, "reference", name=added, done="linked")

    return save(name, change, lambda refusal: new(name, refusal))


@blueprint.get("/reference")
def show(name: str, refusal: RefusedError | None = None) -> Page:
    edit = SchemaEdit(definitions(), name)
    reference = edit.reference(typed("name"))
    return form_page(
        "reference",
        _texts(reference),
        refusal,
        edited=edit.entity,
        reference=reference,
        target=edit.definitions.entities[reference.target],
        matches=_matches(name, reference),
    )


@blueprint.post("/reference")
def update(name: str) -> Response | Page:
    def change(edit: SchemaEdit) -> str:
        reference = edit.reference(typed("name"))
        if request.form.get("action") == "remove":
            edit.remove_reference(reference.name)
            return entity_url(name, done="reference-removed")
        edit.change_reference(reference.name, **changed(_texts(reference)))
        return entity_url(name, done="saved")

    return save(name, change, lambda refusal: show(name, refusal))


def _texts(reference: Reference) -> Texts:
    return {"label": reference.label, "back_ref_name": reference.back_name}


def _single(entity: Entity) -> list[Field]:
    return [each for each in entity.fields.values() if not each.is_json]


def _likely_key(holder: Field | None, target: Entity, keys: list[Field]) -> Field:
    if holder is None or holder.name.endswith("uuid"):
        return target.fields["uuid"]
    name = snake_case(holder.name)
    names = (name, name.removeprefix(f"{singular(target.type)}_"))
    return max(keys, key=lambda key: (snake_case(key.name) in names, not key.automatic, key.unique))


def _matches(entity: str, reference: Reference) -> Matches | None:
    """In the administrator's own tenant, if their policy lets them follow the reference."""
    view = identity.view()
    if view.shape.seen_referring(entity, reference) is None:
        return None
    paths = (f"{reference.name}.uuid", reference.field)
    return Matches(*(view.run(Query(entity, Condition(path, "exists", True), limit=0)).total for path in paths))
