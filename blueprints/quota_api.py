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

blueprint = Blueprint("quota_api", __name__, url_prefix="/api/v1/quotas")

_Messages = Annotated[StrictInt, Field(ge=0, le=LARGEST_QUOTA)]


class Quotas(Body):
    """Messages a month. What is not given has no limit."""

    # A mistyped key must not lift a limit.
    model_config = ConfigDict(extra="forbid")

    domain: _Messages | None = None
    """For all its users together."""
    each_user: _Messages | None = None
    users: dict[Identifier, _Messages] | None = None
    """By email, in place of each_user."""


@blueprint.get("")
@described("Get the quotas, and this month's use", Allowances, access="administrator")
def get_quotas() -> Response:
    with services().database.read() as session:
        return json_response(allowances(session, principal().domain.id, services().records.clock()))


@blueprint.put("")
@described("Replace the quotas", Allowances, access="administrator")
def put_quotas(body: Quotas) -> Response:
    domain_id, now = principal().domain.id, services().records.clock()
    with services().database.write() as session:
        lifted = dict.fromkeys(user.email for user in allowances(session, domain_id, now).users if user.is_own)
        shared = {WHOLE_DOMAIN: body.domain, EACH_USER: body.each_user}
        set_quotas(session, domain_id, shared, lifted | (body.users or {}))
        return json_response(allowances(session, domain_id, now))
