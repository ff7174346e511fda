"""/api/v1: the health check, and what a domain's administrator manages."""

from typing import Any

from flask import Blueprint, Response, request
from pydantic import ConfigDict

from accounts.tenancy import Address
from accounts.users import NewUser, add_user
from blueprints.exchange import Body, json_response
from blueprints.identity import principal
from blueprints.openapi import answers
from blueprints.openapi.operations import JSON, described
from blueprints.services import services
from records.document import AppDocument, parse_document
from records.store import apply_document, stored_document

blueprint = Blueprint("admin_api", __name__, url_prefix="/api/v1")


class UserToAdd(Body):
    # A mistyped `tenant` must not put someone in the wrong one.
    model_config = ConfigDict(extra="forbid")

    email: str
    password: str
    role: str
    tenant: str | None = None
    full_name: str = ""
    timezone: str = ""
    attributes: dict[str, Any] | None = None


class Applying(Body):
    drop_values: bool = False
    """Lets a change of a schema lose stored values."""


@blueprint.get("/health")
@described("Check that the server answers", answers.Health, access="anyone")
def health() -> Response:
    return json_response({"status": "healthy"})


@blueprint.get("/app")
@described("Get the schemas and policies", AppDocument, access="administrator")
def get_app() -> Response:
    domain = principal().domain
    with services().database.read() as session:
        return json_response(stored_document(session, domain.id))


@blueprint.put("/app")
@described("Apply schemas and policies", answers.AppliedApp, 409, access="administrator", takes={JSON: AppDocument})
def put_app(query: Applying) -> Response:
    domain, document = principal().domain, parse_document(request.get_data())
    with services().database.write() as session:
        applied = apply_document(session, domain.id, document, drop_values=query.drop_values)
    return json_response(
        {"success": True, "added": applied.added, "updated": applied.updated, "access": applied.access}
    )


@blueprint.post("/users")
@described("Add a user", answers.AddedUser, 409, access="administrator", status=201)
def post_user(body: UserToAdd) -> Response:
    admin = principal()
    address = Address(admin.domain.name, body.tenant or admin.tenant.name, admin.project.name)
    new = NewUser(body.email, body.role, body.password, body.full_name, body.timezone, body.attributes or {})
    with services().database.write() as session:
        user = add_user(session, address, new)
    added = {"uuid": user.uuid, "email": user.email, "role": user.role, "full_name": user.full_name}
    return json_response({"success": True, "user": added | {"tenant": address.tenant}}, 201)
