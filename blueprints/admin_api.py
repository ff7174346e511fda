"""/api/v1: the health check, and what a domain's administrator manages."""

from typing import Any

from flask import Blueprint, Response, request
from pydantic import ConfigDict

from accounts.tenancy import Address
from accounts.users import NewUser, add_user
from blueprints.exchange import Body, json_response, read_body
from blueprints.identity import administrator
from blueprints.services import services
from records.document import parse_document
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
    timezone: str = "UTC"
    attributes: dict[str, Any] | None = None


@blueprint.get("/health")
def health() -> Response:
    return json_response({"status": "healthy"})


@blueprint.get("/app")
def get_app() -> Response:
    domain = administrator().domain
    with services().database.read() as session:
        return json_response(stored_document(session, domain.id))


@blueprint.put("/app")
def put_app() -> Response:
    domain, document = administrator().domain, parse_document(request.get_data())
    with services().database.write() as session:
        applied = apply_document(session, domain.id, document, drop_values=request.args.get("drop_values") == "true")
    return json_response(
        {"success": True, "added": applied.added, "updated": applied.updated, "access": applied.access}
    )


@blueprint.post("/users")
def post_user() -> Response:
    admin, body = administrator(), read_body(UserToAdd)
    address = Address(admin.domain.name, body.tenant or admin.tenant.name, admin.project.name)
    new = NewUser(body.email, body.role, body.password, body.full_name, body.timezone, body.attributes or {})
    with services().database.write() as session:
        user = add_user(session, address, new)
    added = {"uuid": user.uuid, "email": user.email, "role": user.role, "full_name": user.full_name}
    return json_response({"success": True, "user": added | {"tenant": address.tenant}}, 201)
