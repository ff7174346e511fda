"""Erasing a tenant, with everything that is kept in it and its users."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session

from accounts.tenants import find_tenant, tenants_of
from accounts.throttle import start_afresh
from accounts.users import CONSOLE
from models.agents import MeteredMessage, StoredAgent
from models.base import new_uuid
from models.conversations import Conversation
from models.database import Database
from models.embedding import HostUser
from models.exports import Export
from models.imports import Upload
from models.outages import DatabaseUnavailableError
from models.pins import StoredPin
from models.quotas import MessageCount, Quota
from models.sign_in import ProviderAccount
from models.tenancy import Domain, Invitation, RetiredId, SignIn, Tenant, User
from records.erasure import authors_among, count_changes, count_records, erase_records
from records.errors import ConflictError
from records.principal import DOMAIN_ADMIN, Place, Principal

ERASED_NAME = "Erased user"


@dataclass(frozen=True)
class Holdings:
    """What erasing a tenant would take."""

    tenant: Place
    # By what each is a count of, in the singular.
    counts: dict[str, int]
    # Why it cannot be erased, if it cannot.
    obstacle: str | None


def holdings_of(session: Session, domain_id: int, uuid: str, admin: Principal | None = None) -> Holdings:
    """`admin` is who asks, unless it is the operator."""
    tenant = find_tenant(session, domain_id, uuid)

    def count(rows: Select[Any]) -> int:
        return session.execute(select(func.count()).select_from(rows.subquery())).scalar_one()

    conversations = select(Conversation.id).where(_belongs(Conversation, tenant))
    counts = {
        "record": count_records(session, domain_id, tenant.id),
        "logged change": count_changes(session, tenant.id),
        "conversation": count(conversations),
        "file": count(select(Export.id).where(Export.conversation_id.in_(conversations))),
        "pin": count(select(StoredPin.id).where(_belongs(StoredPin, tenant), StoredPin.unpinned_at.is_(None))),
        "upload": count(select(Upload.id).where(_belongs(Upload, tenant))),
        "user": count(_people(tenant)),
    }
    return Holdings(Place(tenant.id, tenant.uuid, tenant.name), counts, _obstacle(session, domain_id, tenant, admin))


def erase_tenant(database: Database, domain_id: int, uuid: str, admin: Principal | None = None) -> bool:
    """All or nothing. False if the tenant is gone, but its text could not yet be cleared from the database's files."""
    with database.write() as session:
        # On PostgreSQL these keep out the domain's writers, and any new row that would refer to the tenant.
        session.execute(select(Domain.id).filter_by(id=domain_id).with_for_update(key_share=True))
        tenant = find_tenant(session, domain_id, uuid)
        session.execute(select(Tenant.id).filter_by(id=tenant.id).with_for_update())
        session.execute(select(User.id).filter_by(tenant_id=tenant.id).order_by(User.id).with_for_update())
        if obstacle := _obstacle(session, domain_id, tenant, admin):
            raise ConflictError(obstacle)
        for model in (Tenant, User):
            _retire_ids(session, model)
        erase_records(session, domain_id, tenant.id)
        _erase_belongings(session, tenant)
        _erase_people(session, domain_id, tenant)
        session.execute(delete(Tenant).filter_by(id=tenant.id))
    try:
        database.compact()
    except DatabaseUnavailableError:
        return False
    return True


def _obstacle(session: Session, domain_id: int, tenant: Tenant, admin: Principal | None) -> str | None:
    if len(tenants_of(session, domain_id, limit=2)) == 1:
        return f"{tenant.name} is the only tenant. Add another first."
    admins = select(User.id, User.tenant_id).filter_by(domain_id=domain_id, role=DOMAIN_ADMIN, disabled=False)
    homes = dict(session.execute(admins.where(User.email != CONSOLE)).all())
    if admin and homes.get(admin.user_id) == tenant.id:
        return f"Your own account belongs to {tenant.name}. First move it to another tenant, under Users."
    if admin and admin.tenant.id == tenant.id:
        return f"You are working in {tenant.name}. First switch to another tenant."
    if set(homes.values()) == {tenant.id}:
        return f"Every administrator belongs to {tenant.name}. First move or add one to another tenant."
    return None


def _people(tenant: Tenant) -> Select[int]:
    return select(User.id).where(User.tenant_id == tenant.id, User.email != CONSOLE)


def _belongs(model: type[Conversation | StoredPin | Upload | SignIn], tenant: Tenant) -> ColumnElement[bool]:
    """What its users have in other tenants is theirs alone, and goes with them."""
    return (model.tenant_id == tenant.id) | model.user_id.in_(_people(tenant))


def _retire_ids(session: Session, model: type[Tenant | User]) -> None:
    retired = session.get(RetiredId, model.__tablename__) or RetiredId(table_name=model.__tablename__, last_id=0)
    retired.last_id = max(retired.last_id, session.scalar(select(func.max(model.id))) or 0)
    session.add(retired)


def _erase_belongings(session: Session, tenant: Tenant) -> None:
    connection = session.connection()
    conversations = select(Conversation.id).where(_belongs(Conversation, tenant))
    metered = update(MeteredMessage).where(MeteredMessage.conversation_id.in_(conversations))
    connection.execute(metered.values(conversation_id=None))
    # Messages, gates and the parts of files follow by their foreign keys.
    for model in (Conversation, StoredPin, Upload, SignIn):
        connection.execute(delete(model).where(_belongs(model, tenant)))


def _erase_people(session: Session, domain_id: int, tenant: Tenant) -> None:
    connection, people = session.connection(), _people(tenant)
    for model in (MeteredMessage, Invitation, HostUser, ProviderAccount):
        connection.execute(delete(model).where(model.user_id.in_(people)))
    for counter in (Quota, MessageCount):
        connection.execute(delete(counter).where(counter.subject.in_(people.with_only_columns(User.uuid))))
    for email in session.scalars(people.with_only_columns(User.email)).all():
        # Wrong passwords are counted by email, which a user of another domain may share.
        if not session.scalar(select(exists().where(User.email == email, User.tenant_id != tenant.id))):
            start_afresh(session, email)

    creators = select(StoredAgent.creator_id).where(StoredAgent.creator_id.in_(people))
    named_elsewhere = authors_among(session, people) | set(session.scalars(creators))
    connection.execute(delete(User).where(User.id.in_(people), User.id.not_in(named_elsewhere)))
    for user_id in named_elsewhere:
        connection.execute(update(User).filter_by(id=user_id).values(_nobody()))
    oldest = min(each.id for each in tenants_of(session, domain_id, limit=2) if each.id != tenant.id)
    connection.execute(update(User).filter_by(tenant_id=tenant.id).values(tenant_id=oldest))


def _nobody() -> dict[str, Any]:
    """For a user whom another tenant's journal, or an agent, has to go on naming."""
    uuid = new_uuid()
    identity = {"uuid": uuid, "email": f"erased-{uuid[-12:]}@steward.invalid", "full_name": ERASED_NAME}
    return identity | {"role": "erased", "password_hash": None, "attributes": {}, "timezone": "UTC", "disabled": True}
