"""/api/v1/auth: tokens for the APIs."""

from typing import Annotated

from flask import Blueprint, Response
from pydantic import StringConstraints

from accounts.passwords import LONGEST
from accounts.sign_ins import TokenPair
from blueprints.exchange import Body, json_response
from blueprints.identity import bearer_token, caller
from blueprints.openapi import answers
from blueprints.openapi.operations import described
from blueprints.services import services
from records.document import Text
from records.principal import Principal

blueprint = Blueprint("auth_api", __name__, url_prefix="/api/v1/auth")


class Login(Body):
    email: Annotated[Text, StringConstraints(max_length=320)]
    password: Annotated[str, StringConstraints(max_length=LONGEST)]
    domain_name: Text | None = None
    project: Text | None = None
    tenant: Text | None = None


@blueprint.post("/login")
@described("Sign in", answers.SignedIn, 401, 403, 404, 429, access="anyone")
def login(body: Login) -> Response:
    """A token is for one tenant, by default the user's own."""
    sign_ins = services().sign_ins
    who = sign_ins.authenticate(
        body.email, body.password, body.domain_name or None, body.project, body.tenant, caller()
    )
    return signed_in(who, sign_ins.open_for_api(who))


def signed_in(who: Principal, tokens: TokenPair) -> Response:
    return json_response(
        {
            "success": True,
            "auth": tokens,
            "user": {"uuid": who.user_uuid, "email": who.email, "role": who.role, "full_name": who.full_name},
            "context": {"domain": who.domain.name, "project": who.project.name, "tenant": who.tenant.name},
        }
    )


@blueprint.post("/refresh")
@described("Renew the tokens", TokenPair, access="refresh token")
def refresh() -> Response:
    """A refresh token is good once. Sending it again more than ten seconds later ends the sign-in."""
    return json_response(services().sign_ins.refresh(bearer_token()))


@blueprint.post("/logout")
@described("Sign out", answers.Succeeded, access="either token")
def logout() -> Response:
    """Ends every access and refresh token that stems from the same login."""
    services().sign_ins.sign_out(bearer_token())
    return json_response({"success": True})
