"""/agents: the gallery of custom agents, their builder, and what they have used."""

from flask import Blueprint

from blueprints.pages.agents import builder, gallery, usage

blueprint = Blueprint("agent_pages", __name__)
blueprint.add_app_template_global(gallery.has_agents, "has_agents")
for _part in (gallery, builder, usage):
    blueprint.register_blueprint(_part.blueprint)
