"""/admin/entities: the administrator's editor for entities, their fields and their references."""

from flask import Blueprint

from blueprints.pages.schemas import documents, entities, fields, references
from blueprints.pages.schemas.editing import entity_url

blueprint = Blueprint("schemas", __name__)
blueprint.add_app_template_global(entity_url, "schema_url")
for _part in (entities, fields, references, documents):
    blueprint.register_blueprint(_part.blueprint)
