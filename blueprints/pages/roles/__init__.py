"""/admin/roles: what each role may see and do."""

from flask import Blueprint

from blueprints.pages.roles import editor, index

blueprint = Blueprint("roles", __name__)
blueprint.add_app_template_global(index.role_url, "role_url")
for _part in (index, editor):
    blueprint.register_blueprint(_part.blueprint)
