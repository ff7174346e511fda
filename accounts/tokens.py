"""Signed tokens. Each says what it is for, so that one kind never passes as another."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Literal

from joserfc import jwt
from joserfc.errors import ExpiredTokenError, JoseError
from joserfc.jwk import OctKey

from accounts.principals import AuthenticationError

Use = Literal["access", "refresh", "cookie", "setup"]

LIFETIMES: dict[Use, timedelta] = {
    "access": timedelta(hours=1),
    "refresh": timedelta(days=30),
    "cookie": timedelta(days=14),
    "setup": timedelta(days=1),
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

    def read(self, use: Use, token: str) -> Mapping[str, Any]:
        required = jwt.JWTClaimsRegistry(
            now=int(self._clock().timestamp()), exp={"essential": True}, token_use={"essential": True, "value": use}
        )
        try:
            claims = self._signed_claims(token)
            required.validate(claims)
        except ExpiredTokenError as error:
            raise AuthenticationError(f"The {use} token has expired. Sign in again.") from error
        except (JoseError, ValueError, TypeError) as error:
            raise AuthenticationError(f"This is not a valid {use} token.") from error
        return claims
