"""The preview beside a role's editor: whom it is for, and what they would see."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from flask import request

from accounts.directory import Member
from accounts.principals import AuthenticationError, principal_in
from blueprints import identity
from blueprints.pages.managing import typed, words_in
from blueprints.services import services
from models.base import new_uuid
from models.tenancy import User
from records.editing.policies import Draft
from records.editing.preview import Preview, Sight
from records.names import fold
from records.principal import Principal

_MOST_USERS = 500
# The choice of an imagined user.
NOBODY = "-"


@dataclass(frozen=True)
class Trial:
    """With no `member`, `user` is imagined: in the administrator's tenant, with the attributes that were typed."""

    choices: list[Member]
    member: Member | None
    is_unknown: bool
    user: Principal
    sights: list[Sight]
    # Each attribute that a row filter compares with, and for an imagined user some values worth trying.
    attributes: dict[str, list[Any]]


def run_trial(draft: Draft, members: Sequence[Member], first: str | None) -> Trial:
    """`first` is the entity to show at the top."""
    wanted = request.form.get("as") or request.args.get("as")
    enabled = [each for each in members if each.state != "disabled"]
    choices = sorted(enabled, key=lambda each: (each.uuid != wanted, each.details.role != draft.role))[:_MOST_USERS]
    member = next((each for each in choices if each.uuid == wanted), None)
    if wanted is None:
        member = next((each for each in choices if each.details.role == draft.role), None)
    filters = {_spelled(limit.attribute): limit for grant in draft.grants.values() if (limit := grant.row_filter)}
    user = _principal(member) if member else None
    if user is None:
        member, tried = None, {name: words_in(typed(f"try.{name}")) for name in filters}
        email, uuid = fold(typed("try.email")), typed("try.uuid") or new_uuid()
        user = replace(identity.administrator(), email=email, user_uuid=uuid, attributes=tried)
    preview = Preview(services().records, draft, replace(user, role=draft.role))
    return Trial(
        choices=sorted(choices, key=lambda each: fold(each.details.full_name)),
        member=member,
        is_unknown=member is None and wanted not in (None, NOBODY),
        user=user,
        sights=sorted(preview.sights(), key=lambda each: (each.entity.name != first, each.entity.name)),
        attributes={name: [] if member else preview.stored_values(limit) for name, limit in filters.items()},
    )


def _spelled(attribute: str) -> str:
    return "email" if attribute == "name" else attribute


def _principal(member: Member) -> Principal | None:
    """None if they were disabled a moment ago."""
    with services().database.read() as session, suppress(AuthenticationError):
        return principal_in(session, session.get_one(User, member.id), None, None)
    return None
