"""Signed tokens. Each says what it is for, so that one kind never passes as another."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Literal

from joserfc import jwt
from joserfc.errors import ExpiredTokenError, JoseError
from joserfc.jwk import OctKey

from accounts.principals import AuthenticationError

Use = Literal["access", "refresh", "cookie", "setup", "single sign-on"]

LIFETIMES: dict[Use, timedelta] = {
    "access": timedelta(hours=1),
    "refresh": timedelta(days=30),
    "cookie": timedelta(days=14),
    "setup": timedelta(days=1),
    "single sign-on": timedelta(minutes=15),
}
_ALGORITHM = "HS256"


class Tokens:
    def __init__(self, secret: str, clock: Callable[[], datetime]) -> None:
        self._key = OctKey.import_key(secret)
        self._clock = clock
        # A client sends one token many times. Only its signature is remembered; expiry is checked each time.
        self._signed_claims = lru_cache(4096)(lambda token: jwt.decode(token, self._key, [_ALGORITHM]).claims)

    def issue(self, use: Use, claims: Mapping[str, Any]) -> str:
        expires = int((self._clock() + LIFETIMES[use]).timestamp())
        return jwt.encode({"alg": _ALGORITHM}, {**claims, "token_use": use, "exp": expires}, self._key)

    def read(self, use: Use | tuple[Use, ...], token: str) -> Mapping[str, Any]:
        uses: list[str] = [use] if isinstance(use, str) else list(use)
        kind = " or ".join(uses)
        required = jwt.JWTClaimsRegistry(
            now=int(self._clock().timestamp()),
            exp={"essential": True},
            token_use={"essential": True, "values": uses},
        )
        try:
            claims = self._signed_claims(token)
            required.validate(claims)
        except ExpiredTokenError as error:
            raise AuthenticationError(f"The {kind} token has expired. Sign in again.") from error
        except (JoseError, ValueError, TypeError) as error:
            raise AuthenticationError(f"This is not a valid {kind} token.") from error
        return claims
