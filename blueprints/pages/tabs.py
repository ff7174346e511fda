"""Keeps a page that was opened in one tenant from acting in another.

A browser's tabs share one sign-in, so a switch moves them all. Each page therefore says which tenant it was drawn
for: htmx in a header that the shell sets, and a plain form in a field that is added here, so that none can forget it.
"""

import re

from flask import Blueprint, Response, g, request

from blueprints import identity
from records.errors import ConflictError
from records.principal import Principal

STAMP = "Steward-Tenant"

# These mean the same in any tenant.
_ANYWHERE = ("sign_in.", "samples.", "tenants.switch")
# Templates escape what people write, so this finds only their own tags.
_POSTED_FORM = re.compile(r"""<form(?:[^>"']|"[^"]*"|'[^']*')*?\smethod="post".*?(?=</form>)""", re.DOTALL)

blueprint = Blueprint("tabs", __name__)


def drawn_for(principal: Principal) -> None:
    """Has the forms of this response stamped."""
    g.page_tenant = principal.tenant.uuid


@blueprint.before_app_request
def _refuse_another_tenant() -> None:
    if identity.is_api() or (request.endpoint or "").startswith(_ANYWHERE):
        return
    stamp = request.headers.get(STAMP)
    # An upload is left unread, since its route sets its own limit on size.
    if stamp is None and request.mimetype == "application/x-www-form-urlencoded":
        stamp = request.form.get(STAMP)
    if stamp is None:
        return
    me = identity.principal()
    if stamp != me.tenant.uuid:
        raise ConflictError(
            f"This page was opened in another tenant, and you are now in {me.tenant.name}, so nothing was done. "
            f"Switch back in another tab and try again, or open the page anew to work in {me.tenant.name}."
        )
    drawn_for(me)


@blueprint.after_app_request
def _stamp_forms(response: Response) -> Response:
    if "page_tenant" in g and response.mimetype == "text/html" and not response.is_streamed:
        field = f'<input type="hidden" name="{STAMP}" value="{g.page_tenant}">'
        response.set_data(_POSTED_FORM.sub(lambda form: form[0] + field, response.get_data(as_text=True)))
    return response
