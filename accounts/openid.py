"""OpenID Connect's code flow, with PKCE, through authlib. Nothing is kept between its two halves."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from joserfc.errors import JoseError

from accounts.single_sign_on import SingleSignOn, Vouched
from records.errors import RefusedError

TIMEOUT_SECONDS = 10

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_log = logging.getLogger("steward.sign_in")


class ProviderError(RefusedError):
    """The provider is out of reach, or its answer is not one to accept. The log has the cause."""


@dataclass(frozen=True)
class Flow:
    """What the browser that began a sign-in has to bring back."""

    redirect_uri: str
    state: str
    nonce: str
    code_verifier: str


class _Client(OAuth2Mixin[httpx2.Response], OpenIDMixin, BaseApp[httpx2.Response]):
    client_cls = OAuth2Client


def begin(settings: SingleSignOn, redirect_uri: str) -> tuple[str, Flow]:
    """Where to send the browser."""
    with _provider(settings) as client:
        made = client.create_authorization_url(redirect_uri)
    return made["url"], Flow(redirect_uri, made["state"], made["nonce"], made["code_verifier"])


def finish(settings: SingleSignOn, flow: Flow, code: str) -> Vouched:
    with _provider(settings) as client:
        metadata = client.load_server_metadata()
        methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if settings.client_secret and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        token = client.fetch_access_token(flow.redirect_uri, code=code, code_verifier=flow.code_verifier)
        claims = client.parse_id_token(token, flow.nonce)
        if claims is None or not (subject := _text(claims, "sub")):
            raise ValueError("it sent no ID token with a subject")
        profile = claims
        if not {"email", "email_verified"} <= claims.keys() and "userinfo_endpoint" in metadata:
            # Given the ID token's claims, authlib checks that both speak of one subject.
            fuller = client.userinfo(token={**token, "userinfo": claims})
            if "email" in fuller and ("email_verified" in fuller or "email_verified" not in claims):
                profile = fuller
    verified = profile.get("email_verified")
    # Some providers send the word as text.
    is_verified = None if verified is None else verified is True or verified == "true"
    return Vouched(claims["iss"], subject, _text(profile, "email"), is_verified, _text(profile, "name"))


@contextmanager
def _provider(settings: SingleSignOn) -> Iterator[_Client]:
    """Discovers afresh each time, so that new keys hold at once and nobody is sent to a provider that is down."""
    try:
        yield _Client(
            FrameworkIntegration("steward"),
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "timeout": TIMEOUT_SECONDS,
            },
        )
    except httpx2.HTTPError as error:
        _log.warning("Single sign-on: no usable answer from %s: %s", settings.issuer, repr(error))
        raise ProviderError("Your sign-in provider is not answering. Try again shortly, or use a password.") from error
    # authlib takes the shape of a provider's JSON on trust, so a wrong one raises Python's own errors.
    except (AuthlibBaseError, JoseError, ValueError, RuntimeError, LookupError, TypeError, AttributeError) as error:
        # A provider's own description may quote the code or the secret that it was sent.
        cause = error.error if isinstance(error, AuthlibBaseError) else str(error)
        _log.warning("Single sign-on: the answer from %s was not accepted: %s", settings.issuer, cause)
        raise ProviderError(
            "Steward could not confirm your sign-in with the provider. Try again, or use a password. "
            "If it keeps happening, Steward’s log has the cause."
        ) from error


def _text(claims: Mapping[str, Any], name: str) -> str:
    value = claims.get(name)
    return value if isinstance(value, str) and not _UNSTORABLE.search(value) else ""
