"""/api/v1/embedding: the origins that a domain allows, and its embed secret."""

from dataclasses import dataclass
from datetime import datetime

from flask import Blueprint, Response
from pydantic import ConfigDict

from accounts.origins import origins_of, set_origins
from blueprints.exchange import Body, json_response
from blueprints.identity import principal
from blueprints.openapi.operations import described
from blueprints.services import services
from records.principal import Place

blueprint = Blueprint("embedding_api", __name__, url_prefix="/api/v1/embedding")


class Origins(Body):
    # A mistyped key must not shut every app out.
    model_config = ConfigDict(extra="forbid")

    origins: list[str] | None = None
    """Each as scheme://host or scheme://host:port. With none given, none is allowed."""


@dataclass(frozen=True)
class EmbeddingSettings:
    audience: str
    origins: list[str]
    secret_created_at: datetime | None


@dataclass(frozen=True)
class NewSecret:
    audience: str
    secret: str


@blueprint.get("")
@described("Get the allowed origins", EmbeddingSettings, access="administrator")
def get_embedding() -> Response:
    return json_response(settings_of(principal().domain))


@blueprint.put("")
@described("Replace the allowed origins", EmbeddingSettings, access="administrator")
def put_embedding(body: Origins) -> Response:
    with services().database.write() as session:
        set_origins(session, principal().domain.id, body.origins or [])
    return json_response(settings_of(principal().domain))


@blueprint.post("/secret")
@described("Make or replace the embed secret", NewSecret, access="administrator", status=201)
def post_secret() -> Response:
    """It is shown only here. The sign-ins that an earlier one gave end."""
    domain = principal().domain
    return json_response(NewSecret(domain.name, services().embedding.make_secret(domain.id)), 201)


@blueprint.delete("/secret")
@described("Remove the embed secret", EmbeddingSettings, access="administrator")
def delete_secret() -> Response:
    """The sign-ins that it gave end."""
    services().embedding.remove_secret(principal().domain.id)
    return json_response(settings_of(principal().domain))


def settings_of(domain: Place) -> EmbeddingSettings:
    with services().database.read() as session:
        origins = origins_of(session, domain.id)
    return EmbeddingSettings(domain.name, origins, services().embedding.secret_made_at(domain.id))
