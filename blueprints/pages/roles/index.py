"""The list of roles, and adding or deleting one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from flask import Blueprint, redirect, request
from sqlalchemy.orm import Session
from werkzeug import Response

from accounts.directory import Member, members_of
from accounts.tenancy import checked_name
from blueprints import identity
from blueprints.pages.managing import Page, definitions, page, typed
from blueprints.services import services
from records.editing.editor import Definitions, open_editor
from records.editing.policies import Draft, forget_role, new_role
from records.errors import ConflictError, InvalidError, RefusedError, quoted
from records.names import fold, snake_case

blueprint = Blueprint("index", __name__, url_prefix="/admin/roles")


@dataclass(frozen=True)
class Role:
    name: str
    users: int
    readable: int
    limited: int


def role_url(role: str) -> str:
    return f"/admin/roles/{quote(role, safe='')}"


def role_names(current: Definitions, members: Sequence[Member]) -> list[str]:
    """Those that a policy names or a user holds."""
    return sorted({policy.role for policy in current.policies} | {each.details.role for each in members}, key=fold)


def everyone(session: Session) -> list[Member]:
    return members_of(session, identity.administrator().domain.id)


@blueprint.get("")
def show(refusal: RefusedError | None = None) -> Page:
    current = definitions()
    with services().database.read() as session:
        members = everyone(session)
    held, roles = Counter(member.details.role for member in members), []
    for name in role_names(current, members):
        reading = [grant for grant in Draft(current, name).grants.values() if "read" in grant.operations]
        roles.append(Role(name, held[name], len(reading), sum(bool(grant.row_filter) for grant in reading)))
    return page("roles", refusal, roles=roles, entity_count=len(current.entities))


@blueprint.post("")
def submit() -> Response | Page:
    admin, role = identity.administrator(), typed("name")
    try:
        checked_name("role", role)
        with open_editor(services().records, admin) as editor:
            members = everyone(editor.session)
            if "delete" in request.form:
                if any(member.details.role == role for member in members):
                    raise ConflictError(f"Users still hold the role {quoted(role)}. Give them another one first.")
                forget_role(editor, role)
                return redirect("/admin/roles?done=role-deleted", 303)
            document = new_role(editor.definitions, role)
            for existing in role_names(editor.definitions, members):
                if snake_case(existing) == snake_case(role):
                    raise ConflictError(f"There is already a role {quoted(existing)}.")
            editor.apply(document)
    except (InvalidError, ConflictError) as refusal:
        return show(refusal)
    return redirect(role_url(role), 303)
