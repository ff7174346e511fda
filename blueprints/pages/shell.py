"""The frame around every signed-in page."""

from itertools import groupby

from flask import render_template

from blueprints.services import services
from records.names import label_for
from records.schema import Entity
from records.view import View


def render_page(template: str, view: View, **context: object) -> str:
    return render_template(
        template,
        me=view.principal,
        namespaces=_by_namespace(view),
        sample_users=services().sample_users,
        provider=services().runner.default_provider,
        **context,
    )


def _by_namespace(view: View) -> list[tuple[str, list[Entity]]]:
    """The readable entities under their headings. One namespace alone is not worth naming."""
    entities = sorted(view.readable, key=lambda entity: (entity.namespace, entity.noun(2).casefold()))
    groups = [(label_for(name), list(members)) for name, members in groupby(entities, lambda each: each.namespace)]
    return [("Records", entities)] if len(groups) == 1 else groups
