"""/api/v1/auth: tokens for the APIs."""

from typing import Annotated

from flask import Blueprint, Response
from pydantic import StringConstraints

from accounts.passwords import LONGEST
from blueprints.exchange import Body, json_response, read_body
from blueprints.identity import bearer_token
from blueprints.services import services
from records.document import Text

blueprint = Blueprint("auth_api", __name__, url_prefix="/api/v1/auth")


class Login(Body):
    email: Annotated[Text, StringConstraints(max_length=320)]
    password: Annotated[str, StringConstraints(max_length=LONGEST)]
    domain_name: Text | None = None
    project: Text | None = None
    tenant: Text | None = None


@blueprint.post("/login")
def login() -> Response:
    body, sign_ins = read_body(Login), services().sign_ins
    who = sign_ins.authenticate(body.email, body.password, body.domain_name or None, body.project, body.tenant)
    return json_response(
        {
            "success": True,
            "auth": sign_ins.open_for_api(who),
            "user": {"uuid": who.user_uuid, "email": who.email, "role": who.role, "full_name": who.full_name},
            "context": {"domain": who.domain.name, "project": who.project.name, "tenant": who.tenant.name},
        }
    )


@blueprint.post("/refresh")
def refresh() -> Response:
    return json_response(services().sign_ins.refresh(bearer_token()))
