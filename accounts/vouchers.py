"""A voucher is the JWT in which a host app's server says who its user is."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any

from joserfc import jws
from joserfc.errors import JoseError
from joserfc.jwk import OctKey
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from accounts.principals import AuthenticationError
from models import jsontext
from records.errors import InvalidError, problems

LONGEST_LIFE = timedelta(minutes=5)

_ALGORITHM = "HS256"

_Name = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]
_Seconds = Annotated[float, Field(allow_inf_nan=False)]


class _Addressed(BaseModel):
    # Some libraries write a single audience as a list.
    aud: _Name | tuple[_Name]


class Claims(BaseModel):
    model_config = ConfigDict(frozen=True)

    sub: _Name
    email: _Name
    tenant: _Name
    role: _Name
    jti: _Name
    exp: _Seconds
    nbf: _Seconds = 0
    attributes: dict[str, Any] | None = None
    name: str | None = None
    timezone: str | None = None


@dataclass(frozen=True)
class Voucher:
    """Nothing in it is to be believed before `is_signed_with` says so."""

    domain: str
    _signed: jws.CompactSignature
    _payload: object

    @classmethod
    def read(cls, token: str) -> "Voucher":
        try:
            signed = jws.extract_compact(token.encode())
            algorithm, payload = signed.headers().get("alg"), jsontext.loads(signed.payload)
        except (JoseError, ValueError, TypeError, AttributeError) as error:
            raise AuthenticationError("This is not a JWT that can be read.") from error
        if algorithm != _ALGORITHM:
            raise AuthenticationError(f"The JWT must be signed with {_ALGORITHM}.")
        try:
            audience = _Addressed.model_validate(payload).aud
        except ValidationError as error:
            raise AuthenticationError('The JWT must name one Steward domain in aud, such as "default".') from error
        return cls(audience if isinstance(audience, str) else audience[0], signed, payload)

    def is_signed_with(self, secret: str) -> bool:
        try:
            return jws.validate_compact(self._signed, OctKey.import_key(secret), [_ALGORITHM])
        except (JoseError, ValueError, TypeError):
            return False

    def claims(self, now: datetime) -> Claims:
        try:
            claims = Claims.model_validate(self._payload)
        except ValidationError as error:
            raise InvalidError(f"The JWT's claims are not valid. {problems(error)}.") from error
        seconds = now.timestamp()
        clock = f"Steward's clock says {int(seconds)}, in seconds."
        if claims.exp <= seconds:
            raise AuthenticationError(f"The JWT has expired. {clock}")
        if claims.exp > seconds + LONGEST_LIFE.total_seconds():
            raise AuthenticationError(f"The JWT's exp must be within five minutes. {clock}")
        if claims.nbf > seconds:
            raise AuthenticationError(f"The JWT's nbf is still to come. {clock}")
        return claims
