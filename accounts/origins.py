"""The origins whose pages may frame a domain's chat and call its APIs."""

import re
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from models.embedding import AllowedOrigin
from models.tenancy import Domain
from records.errors import DeniedError, InvalidError, LimitError, quoted
from records.principal import Place

MOST_ORIGINS = 200

# Only what a content security policy can name, so that an origin is always one word of that header.
_ORIGIN = re.compile(r"(https?)://((?:[a-z0-9-]{1,63}\.){0,20}[a-z0-9-]{1,63})(?::([1-9][0-9]{0,4}))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def checked_origin(text: str) -> str:
    """As a browser writes it."""
    found = _ORIGIN.fullmatch(text.strip().lower())
    if found is None or int(found[3] or 0) > 65_535:
        raise InvalidError(
            f"{quoted(text)} is not an origin. Write it as https://app.example.com or http://localhost:3000, "
            "with no path and no wildcard, and an international name in its xn-- form."
        )
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" if port in (None, _USUAL_PORTS[scheme]) else f"{scheme}://{host}:{port}"


def origins_of(session: Session, domain_id: int) -> list[str]:
    return sorted(session.scalars(select(AllowedOrigin.origin).filter_by(domain_id=domain_id)))


def locked_origins(session: Session, domain_id: int) -> list[str]:
    """Two administrators who change them at once take turns."""
    session.get_one(Domain, domain_id, with_for_update={"key_share": True})
    return origins_of(session, domain_id)


def set_origins(session: Session, domain_id: int, origins: Iterable[str]) -> None:
    wanted = set(map(checked_origin, origins))
    if len(wanted) > MOST_ORIGINS:
        raise LimitError(f"A domain may allow at most {MOST_ORIGINS} origins.")
    stored = set(locked_origins(session, domain_id))
    session.execute(delete(AllowedOrigin).filter_by(domain_id=domain_id).where(AllowedOrigin.origin.not_in(wanted)))
    session.add_all(AllowedOrigin(origin=origin, domain_id=domain_id) for origin in wanted - stored)


def domains_allowing(session: Session, origin: str) -> set[int]:
    if not _ORIGIN.fullmatch(origin):
        return set()
    return set(session.scalars(select(AllowedOrigin.domain_id).filter_by(origin=origin)))


def require_allowed(session: Session, domain: Domain | Place, origin: str) -> None:
    if domain.id not in domains_allowing(session, origin):
        raise DeniedError(
            f"The domain {domain.name} does not allow the origin {quoted(origin)}. "
            "Its administrator can add it under Embedding."
        )
