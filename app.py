"""The application factory: settings, extensions and blueprints."""

import os
import re
import secrets
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from flask import Flask
from flask_sqlalchemy import SQLAlchemy
from platformdirs import user_data_path
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from accounts.embedding import Embedding
from accounts.sign_ins import SignIns
from accounts.single_sign_on import SingleSignOn
from accounts.tenancy import DEFAULT_DOMAIN, DEFAULT_TENANT, Address, checked_name
from agent.providers.base import Provider
from agent.providers.builtin import BuiltinProvider
from agent.providers.endpoint import (
    DEFAULT_CONTEXT,
    DEFAULT_TIMEOUT,
    MISTRAL_URL,
    SMALLEST_CONTEXT,
    Endpoint,
    SettingNames,
    is_address,
)
from agent.runner import Runner
from blueprints import (
    admin_api,
    agent_api,
    audit_api,
    auth_api,
    cors,
    custom_agent_api,
    embed,
    embedding_api,
    errors,
    identity,
    import_api,
    pages,
    protection,
    quota_api,
    request_log,
    voucher_api,
)
from blueprints.bodies import WholeRequest
from blueprints.exchange import MAX_BODY_BYTES
from blueprints.openapi import reference
from blueprints.services import SampleUser, Services
from models.base import utc_now
from models.database import Database, engine_options
from models.migrations import upgrade
from records.errors import InvalidError
from records.gateway import Records
from records.principal import DOMAIN_ADMIN

_ROOT = Path(__file__).parent
_SHORTEST_SECRET = 32
_TIER_SETTINGS = {
    "Fast": "STEWARD_MODEL_FAST",
    "Smart": "STEWARD_MODEL_SMART",
    "Expert": "STEWARD_MODEL_EXPERT",
    "Premium": "STEWARD_MODEL_PREMIUM",
}


class SettingsError(Exception):
    """A setting is wrong. The message tells the operator which."""


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = field(default=None, repr=False)
    secret_key: str | None = field(default=None, repr=False)
    mistral_key: str | None = field(default=None, repr=False)
    mistral_url: str | None = field(default=None, repr=False)
    mistral_model: str = "mistral-small-latest"
    llm_url: str | None = field(default=None, repr=False)
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_context: int = DEFAULT_CONTEXT
    llm_timeout: float = DEFAULT_TIMEOUT
    # For custom agents, on the provider that answers by default.
    tier_models: Mapping[str, str] = field(default_factory=dict)
    pdf_font: Path | None = None
    session_hours: float = 24
    single_sign_on: SingleSignOn | None = None
    proxies: int = 0
    chat_button: bool = True
    request_log: bool = True
    stop_seconds: float = 20
    # Only the demo has any, and then the app answers only to the names of this machine's loopback.
    sample_users: tuple[SampleUser, ...] = ()

    @property
    def sqlite_path(self) -> Path:
        return self.home.resolve() / "steward.db"

    @property
    def secret_path(self) -> Path:
        return self.home / "secret_key"

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        given = {name: value for name, value in environ.items() if value}
        in_checkout = (_ROOT / "pyproject.toml").exists()
        default_home = _ROOT / "instance" if in_checkout else user_data_path("steward", appauthor=False)
        return cls(
            home=Path(given.get("STEWARD_HOME", default_home)).expanduser().resolve(),
            database_url=given.get("STEWARD_DATABASE_URL"),
            secret_key=given.get("STEWARD_SECRET_KEY"),
            mistral_key=given.get("MISTRAL_API_KEY"),
            mistral_url=given.get("STEWARD_MISTRAL_URL"),
            mistral_model=given.get("STEWARD_MISTRAL_MODEL", cls.mistral_model),
            llm_url=given.get("STEWARD_LLM_URL"),
            llm_model=given.get("STEWARD_LLM_MODEL"),
            llm_key=given.get("STEWARD_LLM_KEY"),
            llm_context=int(_number(given, "STEWARD_LLM_CONTEXT", cls.llm_context, SMALLEST_CONTEXT, 10**8, "tokens")),
            llm_timeout=_number(given, "STEWARD_LLM_TIMEOUT", cls.llm_timeout, 0.1, 86_400, "seconds"),
            tier_models={tier: given[name] for tier, name in _TIER_SETTINGS.items() if name in given},
            session_hours=_number(given, "STEWARD_SESSION_HOURS", cls.session_hours, 0, 100_000, "hours"),
            chat_button=_switch(given, "STEWARD_CHAT_BUTTON"),
            request_log=_switch(given, "STEWARD_REQUEST_LOG"),
            stop_seconds=_number(given, "STEWARD_STOP_SECONDS", cls.stop_seconds, 0, 3600, "seconds"),
            single_sign_on=_single_sign_on(given),
            proxies=int(_number(given, "STEWARD_PROXIES", cls.proxies, 0, 10, "proxies")),
            pdf_font=Path(given["STEWARD_PDF_FONT"]).expanduser().resolve() if "STEWARD_PDF_FONT" in given else None,
        )


def create_app(settings: Settings | None = None, clock: Callable[[], datetime] = utc_now) -> Flask:
    settings = settings or Settings.from_environment()
    app = Flask(__name__, root_path=str(_ROOT), instance_path=str(settings.home.resolve()))
    app.request_class = WholeRequest
    app.config["MAX_CONTENT_LENGTH"] = app.config["MAX_FORM_MEMORY_SIZE"] = MAX_BODY_BYTES
    app.config["CHAT_BUTTON"] = settings.chat_button
    if settings.sample_users:
        # Anyone who reaches the demo can sign in, so a web page must not reach it under a name of its own.
        app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    if settings.pdf_font and not settings.pdf_font.is_file():
        raise SettingsError(f"STEWARD_PDF_FONT names {settings.pdf_font}, which is not a file.")
    secret = _secret(settings)
    database = _open_database(app, settings)
    records = Records(database, clock)
    app.extensions["steward"] = Services(
        database=database,
        records=records,
        sign_ins=SignIns(database, secret, clock),
        embedding=Embedding(database, secret, clock),
        runner=Runner(records, providers_for(settings), settings.pdf_font),
        session_lifetime=timedelta(hours=settings.session_hours) or None,
        sample_users=settings.sample_users,
        single_sign_on=None if settings.sample_users else settings.single_sign_on,
        proxies=settings.proxies,
    )

    for part in (request_log, errors, protection, identity, cors, pages):
        part.init_app(app)
    app.register_blueprint(auth_api.blueprint)
    app.register_blueprint(admin_api.blueprint)
    app.register_blueprint(import_api.blueprint)
    app.register_blueprint(audit_api.blueprint)
    app.register_blueprint(agent_api.blueprint, url_prefix="/ai/v1")
    app.register_blueprint(custom_agent_api.blueprint)
    app.register_blueprint(quota_api.blueprint)
    for embedding in (embed, embedding_api, voucher_api):
        app.register_blueprint(embedding.blueprint)
    app.register_blueprint(reference.blueprint)
    # Where the hosted service's own SDK looks for it.
    app.register_blueprint(agent_api.blueprint, url_prefix="/api/v1/ai/v1", name="agent_api_for_sdk")
    return app


def _number(given: Mapping[str, str], name: str, default: float, least: float, most: float, unit: str) -> float:
    with suppress(ValueError):
        if least <= (number := float(given.get(name, default))) <= most:
            return number
    raise SettingsError(f"{name} must be a number of {unit}, from {least:,} to {most:,}.")


def _switch(given: Mapping[str, str], name: str) -> bool:
    if (value := given.get(name, "on").lower()) not in ("on", "off"):
        raise SettingsError(f"{name} must be on or off.")
    return value == "on"


def _single_sign_on(environ: Mapping[str, str]) -> SingleSignOn | None:
    given = {name: value.strip() for name, value in environ.items() if name.startswith("STEWARD_OIDC_")}
    if not given:
        return None
    if not (given.get("STEWARD_OIDC_ISSUER") and given.get("STEWARD_OIDC_CLIENT_ID")):
        raise SettingsError("Single sign-on needs both STEWARD_OIDC_ISSUER and STEWARD_OIDC_CLIENT_ID.")
    issuer = given["STEWARD_OIDC_ISSUER"].removesuffix("/.well-known/openid-configuration")
    is_local = is_address(issuer) and urlsplit(issuer).hostname in ("localhost", "127.0.0.1", "::1")
    if not (is_local or (is_address(issuer) and issuer.startswith("https://"))):
        raise SettingsError("STEWARD_OIDC_ISSUER must be an address that begins with https://, unless it is loopback.")
    if given.get("STEWARD_OIDC_ROLE") == DOMAIN_ADMIN:
        raise SettingsError(f"STEWARD_OIDC_ROLE cannot be {DOMAIN_ADMIN}. Invite administrators one by one.")
    for kind in ("role", "domain", "tenant"):
        try:
            checked_name(kind, given.get(setting := f"STEWARD_OIDC_{kind.upper()}", kind))
        except InvalidError as error:
            raise SettingsError(f"{setting}: {error}") from error
    return SingleSignOn(
        issuer,
        given["STEWARD_OIDC_CLIENT_ID"],
        given.get("STEWARD_OIDC_CLIENT_SECRET"),
        given.get("STEWARD_OIDC_NAME", SingleSignOn.name),
        Address(given.get("STEWARD_OIDC_DOMAIN", DEFAULT_DOMAIN), given.get("STEWARD_OIDC_TENANT", DEFAULT_TENANT)),
        trusts_email="STEWARD_OIDC_TRUST_EMAIL" in given and _switch(given, "STEWARD_OIDC_TRUST_EMAIL"),
        role=given.get("STEWARD_OIDC_ROLE"),
        email_domains=tuple(re.findall(r"[^\s,@]+", given.get("STEWARD_OIDC_EMAIL_DOMAINS", "").lower())),
    )


def providers_for(settings: Settings) -> dict[str, Provider]:
    """The first one answers unless a request names another."""
    providers: list[Provider] = [BuiltinProvider()]
    if settings.mistral_key:
        # Imported late: the SDK takes half a second to load.
        from agent.providers.mistral import MISTRAL_CONTEXT, MISTRAL_TIERS, MistralProvider

        url, key = settings.mistral_url or MISTRAL_URL, settings.mistral_key.strip()
        # An operator who has picked a model is not billed for others that they did not pick.
        usual = MISTRAL_TIERS if settings.mistral_model == Settings.mistral_model else {}
        tiers = usual if settings.llm_url else {**usual, **settings.tier_models}
        endpoint = Endpoint(url, settings.mistral_model, key, MISTRAL_CONTEXT, DEFAULT_TIMEOUT, tiers)
        providers.insert(0, MistralProvider(_checked(endpoint, MistralProvider.settings)))
    if settings.llm_url:
        from agent.providers.openai import OpenAIProvider

        url, key = settings.llm_url, (settings.llm_key or "").strip()
        endpoint = Endpoint(
            url, settings.llm_model, key, settings.llm_context, settings.llm_timeout, settings.tier_models
        )
        providers.insert(0, OpenAIProvider(_checked(endpoint, OpenAIProvider.settings)))
    return {provider.name: provider for provider in providers}


def _checked(endpoint: Endpoint, names: SettingNames) -> Endpoint:
    if not is_address(endpoint.url):
        raise SettingsError(f"{names.url} must be an address that begins with http:// or https://.")
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise SettingsError(f"{names.key} holds a character that no key has.")
    return endpoint


def _open_database(app: Flask, settings: Settings) -> Database:
    url = database_url(settings)
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    extension = SQLAlchemy(app, engine_options=engine_options(url), add_models_to_shell=False)
    with app.app_context():
        database = Database(extension.engine)
    try:
        upgrade(database)
    except BaseException:
        database.engine.dispose()
        raise
    return database


def database_url(settings: Settings) -> URL:
    return _postgres_url(settings.database_url) if settings.database_url else _sqlite_url(settings.sqlite_path)


def _sqlite_url(path: Path) -> URL:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        # SQLite gives its side files the same permissions.
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path))


def _postgres_url(given: str) -> URL:
    scheme, _, rest = given.partition("://")
    if scheme not in ("postgres", "postgresql", "postgresql+psycopg"):
        raise SettingsError("STEWARD_DATABASE_URL must begin with postgresql://. For SQLite, leave it unset.")
    if find_spec("psycopg") is None:
        raise SettingsError("PostgreSQL needs a driver: install Steward with its postgres extra.")
    try:
        return make_url(f"postgresql+psycopg://{rest}")
    except (ArgumentError, ValueError) as error:
        raise SettingsError("STEWARD_DATABASE_URL is not of the form postgresql://user:password@host/name.") from error


def _secret(settings: Settings) -> str:
    path = settings.secret_path
    if settings.secret_key is None and not path.exists():
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linked into place whole, so that processes which start together all end up with the same one.
        with tempfile.NamedTemporaryFile("w", dir=settings.home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    secret = settings.secret_key or path.read_text().strip()
    if len(secret) < _SHORTEST_SECRET:
        source = "STEWARD_SECRET_KEY" if settings.secret_key else str(path)
        raise SettingsError(f"{source} must hold at least {_SHORTEST_SECRET} characters.")
    return secret
