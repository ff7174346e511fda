"""Which user a person is, once an OpenID Connect provider has vouched for them."""

from dataclasses import dataclass, field

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from accounts.principals import principal_for
from accounts.tenancy import Address
from accounts.users import CONSOLE, NewUser, add_user, has_users, locked_user, normal_email
from models.embedding import HostUser
from models.sign_in import ProviderAccount
from models.tenancy import Domain, Invitation, User
from records.errors import DeniedError, quoted
from records.principal import Principal


@dataclass(frozen=True)
class SingleSignOn:
    """The operator's settings."""

    issuer: str
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    name: str = "single sign-on"
    # The domain whose users may sign in, and the tenant for new ones.
    address: Address = field(default_factory=Address)
    trusts_email: bool = False
    # With no role, nobody is created. With no email domains, anybody whom the provider vouches for is.
    role: str | None = None
    email_domains: tuple[str, ...] = ()


@dataclass(frozen=True)
class Vouched:
    """What the provider says of a person."""

    issuer: str
    subject: str
    email: str
    # None where the provider does not say.
    is_verified: bool | None
    full_name: str


def admit(session: Session, settings: SingleSignOn, person: Vouched) -> Principal:
    """The email finds the user once. From then on only the issuer and subject do, whatever becomes of the email."""
    # Two first sign-ins take turns.
    domain = select(Domain.id).filter_by(name=settings.address.domain).with_for_update(key_share=True)
    domain_id = session.scalar(domain)
    linked = session.scalar(
        select(ProviderAccount.user_id).filter_by(domain_id=domain_id, issuer=person.issuer, subject=person.subject)
    )
    user = _link(session, settings, person, domain_id) if linked is None else session.get_one(User, linked)
    if user.disabled:
        raise DeniedError(f"The account of {user.email} is disabled. Ask an administrator to enable it.")
    return principal_for(session, user.id, user.tenant_id)


def _link(session: Session, settings: SingleSignOn, person: Vouched, domain_id: int | None) -> User:
    email = _verified_email(settings, person)
    found = session.scalar(select(User.id).filter_by(domain_id=domain_id, email=email).where(User.email != CONSOLE))
    user = _create(session, settings, email, person.full_name) if found is None else locked_user(session, found)
    # A host app chose that email itself, and can still speak for the user.
    if session.get(HostUser, user.id):
        raise DeniedError(f"{email} uses Steward through another app. Sign in there.")
    if session.scalar(select(ProviderAccount).filter_by(user_id=user.id, issuer=person.issuer)):
        raise DeniedError(
            f"In Steward, {email} belongs to a different account at your sign-in provider. "
            "If it is yours, ask an administrator for a link to choose a password."
        )
    session.add(
        ProviderAccount(domain_id=user.domain_id, issuer=person.issuer, subject=person.subject, user_id=user.id)
    )
    if user.password_hash is None:
        # They have joined, so whoever else has seen their invitation must not.
        session.execute(delete(Invitation).filter_by(user_id=user.id))
    return user


def _verified_email(settings: SingleSignOn, person: Vouched) -> str:
    if not person.email:
        raise DeniedError("Your sign-in provider did not give your email, so Steward cannot tell who you are.")
    if person.is_verified is None and not settings.trusts_email:
        raise DeniedError(
            "Your sign-in provider does not say whether your email is verified. "
            "Whoever runs Steward can accept that with STEWARD_OIDC_TRUST_EMAIL."
        )
    if person.is_verified is False:
        raise DeniedError(f"Your sign-in provider has not verified {quoted(person.email)}. Verify it there first.")
    email = normal_email(person.email)
    # Folding makes straße.example into strasse.example, whose mail is someone else's.
    if email.encode() != person.email.encode().lower():
        raise DeniedError(f"Steward cannot tell {quoted(person.email)} from similar emails. Sign in with a password.")
    return email


def _create(session: Session, settings: SingleSignOn, email: str, full_name: str) -> User:
    is_welcome = not settings.email_domains or email.rpartition("@")[2] in settings.email_domains
    # The first user has to be the administrator: the setup link stops working once there is any.
    if settings.role is None or not is_welcome or not has_users(session):
        raise DeniedError(f"{quoted(email)} has no account in Steward. Ask an administrator to invite you.")
    name = "".join(filter(str.isprintable, " ".join(full_name.split())))[:200]
    return add_user(session, settings.address, NewUser(email, settings.role, full_name=name))
