"""The frame around every signed-in page."""

from itertools import groupby

from flask import render_template

from accounts.tenants import tenants_of
from blueprints.pages import tabs
from blueprints.services import services
from records.names import label_for
from records.principal import Place, Principal
from records.schema import Entity
from records.view import View

_MOST_TENANTS_OFFERED = 8


def render_page(template: str, view: View, **context: object) -> str:
    tabs.drawn_for(view.principal)
    return render_template(
        template,
        me=view.principal,
        other_tenants=_other_tenants(view.principal),
        namespaces=_by_namespace(view),
        sample_users=services().sample_users,
        provider=services().runner.default_provider,
        **context,
    )


def _other_tenants(me: Principal) -> list[Place]:
    """Those to offer a switch to. The rest are on the page of tenants."""
    if not me.is_admin:
        return []
    with services().database.read() as session:
        return [tenant for tenant in tenants_of(session, me.domain.id, _MOST_TENANTS_OFFERED) if tenant != me.tenant]


def _by_namespace(view: View) -> list[tuple[str, list[Entity]]]:
    """The readable entities under their headings. One namespace alone is not worth naming."""
    entities = sorted(view.readable, key=lambda entity: (entity.namespace, entity.noun(2).casefold()))
    groups = [(label_for(name), list(members)) for name, members in groupby(entities, lambda each: each.namespace)]
    return [("Records", entities)] if len(groups) == 1 else groups
