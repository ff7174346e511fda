"""/api/v1/quotas: a domain's monthly allowances of messages."""

from typing import Annotated

from flask import Blueprint, Response
from pydantic import ConfigDict, Field, StrictInt

from accounts.quotas import LARGEST_QUOTA, Allowances, allowances, set_quotas
from blueprints.exchange import Body, Identifier, json_response
from blueprints.identity import principal
from blueprints.openapi.operations import described
from blueprints.services import services
from models.quotas import EACH_USER, WHOLE_DOMAIN
from records.errors import InvalidError

blueprint = Blueprint("quota_api", __name__, url_prefix="/api/v1/quotas")

_Messages = Annotated[StrictInt, Field(ge=0, le=LARGEST_QUOTA)]
_SUBJECTS = {"domain": WHOLE_DOMAIN, "each_user": EACH_USER}


class Quotas(Body):
    """Messages a month. null lifts a limit, and one that is not named stays."""

    # A mistyped key must not pass for a limit that was set.
    model_config = ConfigDict(extra="forbid")
    keeps_nulls = True

    domain: _Messages | None = None
    """For all its users together."""
    each_user: _Messages | None = None
    users: dict[Identifier, _Messages | None] | None = None
    """By email, in place of each_user. null takes away one user's own limit, or everyone's."""


@blueprint.get("")
@described("Get the quotas, and this month's use", Allowances, access="administrator")
def get_quotas() -> Response:
    with services().database.read() as session:
        return json_response(allowances(session, principal().domain.id, services().records.clock()))


@blueprint.put("")
@described("Set or lift quotas", Allowances, access="administrator")
def put_quotas(body: Quotas) -> Response:
    domain_id, now = principal().domain.id, services().records.clock()
    named = body.model_dump(exclude_unset=True)
    shared = {subject: named[key] for key, subject in _SUBJECTS.items() if key in named}
    by_email = named.get("users", {})
    if not shared and by_email == {}:
        raise InvalidError("The body names no limit. Give domain, each_user or users a number, or null to lift it.")
    with services().database.write() as session:
        if by_email is None:
            by_email = dict.fromkeys(user.email for user in allowances(session, domain_id, now).users if user.is_own)
        set_quotas(session, domain_id, shared, by_email)
        return json_response(allowances(session, domain_id, now))
