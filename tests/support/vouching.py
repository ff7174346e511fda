"""A host app's server, as far as Steward sees it."""

import secrets

from joserfc import jwt
from joserfc.jwk import OctKey

ORIGIN = "https://app.example.com"


class Host:
    def __init__(self, admin, *origins):
        self.world = admin.world
        assert admin.request("PUT", "/api/v1/embedding", {"origins": list(origins)}).status_code == 200
        made = admin.post("/api/v1/embedding/secret", status=201)
        self.secret, self.audience = made["secret"], made["audience"]

    def voucher(self, algorithm="HS256", **changes):
        """A claim that is None is left out."""
        claims = {
            "aud": self.audience,
            "sub": "7",
            "email": "Guest@example.com",
            "tenant": "default-tenant",
            "role": "sales",
            "attributes": {"region": "North"},
            "jti": secrets.token_hex(),
            "exp": int(self.world.clock().timestamp()) + 300,
        }
        given = {name: value for name, value in (claims | changes).items() if value is not None}
        return jwt.encode({"alg": algorithm}, given, OctKey.import_key(self.secret), [algorithm])

    def exchange(self, token=None, headers=None, **changes):
        body = {"token": token or self.voucher(**changes)}
        return self.world.app.test_client().post("/api/v1/auth/exchange", json=body, headers=headers)

    def bearer(self, **changes):
        return {"Authorization": f"Bearer {self.exchange(**changes).json['auth']['access_token']}"}
