"""/api/v1/auth/exchange: a host app's word for its user, in return for Steward's tokens."""

from flask import Blueprint, Response, request

from blueprints.auth_api import signed_in
from blueprints.exchange import Body
from blueprints.openapi import answers
from blueprints.openapi.operations import described
from blueprints.protection import foreign_origin
from blueprints.services import services
from records.errors import InvalidError

blueprint = Blueprint("voucher_api", __name__, url_prefix="/api/v1/auth")


class Exchange(Body):
    token: str | None = None
    """The host app's JWT, unless it is sent as the Bearer."""


@blueprint.post("/exchange")
@described("Exchange a host app's JWT", answers.SignedIn, 401, 403, 409, access="anyone")
def exchange(body: Exchange) -> Response:
    """The JWT is signed with the embed secret of the domain that its aud names, with HS256, and is good once."""
    token = body.token or (request.authorization and request.authorization.token)
    if not token:
        raise InvalidError('Send the host app\'s JWT as {"token": "..."}, or as Authorization: Bearer <JWT>.')
    who, sign_in = services().embedding.exchange(token, foreign_origin())
    return signed_in(who, services().sign_ins.tokens_of(who, sign_in))
