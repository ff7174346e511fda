"""A real OpenID Connect provider on loopback, built on authlib's authorization server."""

import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import httpx2
from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, ClientMixin
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import AuthorizationCodeMixin, AuthorizationSessionMixin, OpenIDCode, UserInfo
from flask import Flask, request
from joserfc.jwk import KeySet, RSAKey
from werkzeug.serving import make_server

from accounts.single_sign_on import SingleSignOn
from tests.support.world import World

_SECRET = "a secret: with/odd+characters"
_FORM = '<link rel="icon" href="data:,"><form method="post"><input name="sub" aria-label="Name"><button>Allow</button>'


@dataclass
class _Client(ClientMixin):
    callbacks: list
    method: str = "client_secret_basic"

    def get_client_id(self):
        return "steward"

    def get_allowed_scope(self, scope):
        return scope

    def check_redirect_uri(self, redirect_uri):
        return redirect_uri in self.callbacks

    def check_client_secret(self, client_secret):
        return client_secret == _SECRET

    def check_endpoint_auth_method(self, method, endpoint):
        return method == self.method

    def check_response_type(self, response_type):
        return response_type == "code"

    def check_grant_type(self, grant_type):
        return grant_type == "authorization_code"


class _Code(AuthorizationCodeMixin):
    def __init__(self, code, person, asked):
        self.code, self.person, self.asked = code, person, asked
        self.code_challenge, self.code_challenge_method = asked["code_challenge"], asked["code_challenge_method"]

    def get_redirect_uri(self):
        return self.asked["redirect_uri"]

    def get_scope(self):
        return self.asked["scope"]

    def get_nonce(self):
        return self.asked["nonce"]

    def get_auth_time(self):
        return None


class _Visit(AuthorizationSessionMixin):
    def __init__(self, person):
        super().__init__()
        self._person = person

    def get_user(self):
        return self._person


class _Grant(AuthorizationCodeGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = ("client_secret_basic", "client_secret_post", "none")

    def save_authorization_code(self, code, request):
        self.server.codes[code] = _Code(code, request.user, dict(request.payload.data))

    def query_authorization_code(self, code, client):
        return self.server.codes.get(code)

    def delete_authorization_code(self, authorization_code):
        del self.server.codes[authorization_code.code]

    def authenticate_user(self, authorization_code):
        return authorization_code.person


class _IdTokens(OpenIDCode):
    def __init__(self, provider):
        super().__init__(require_nonce=True)
        self._provider = provider

    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        return {"iss": self._provider.issuer, **self._provider.wrong_claims}

    def generate_user_info(self, user, scope, claims):
        return UserInfo(user)


class IdentityProvider(AuthorizationServer):
    def __init__(self):
        app = Flask(__name__)
        super().__init__(app)
        self.client, self.codes, self._people, self._holders = _Client([]), {}, {}, {}
        # Faults to play: changes to the JSON that a path answers, and claims for the ID token.
        self.rewrites, self.wrong_claims = {}, {}
        self._keys = KeySet([RSAKey.generate_key(auto_kid=True)])
        self.register_grant(_Grant, [_IdTokens(self), CodeChallenge()])
        app.add_url_rule("/.well-known/openid-configuration", view_func=self._describe)
        app.add_url_rule("/authorize", view_func=self._authorize, methods=["GET", "POST"])
        app.add_url_rule("/token", "token", lambda: self.create_token_response(), methods=["POST"])
        app.add_url_rule("/jwks", "jwks", lambda: self._keys.as_dict(private=False))
        app.add_url_rule("/userinfo", "userinfo", lambda: self._holders[request.authorization.token])
        app.after_request(self._rewrite)
        self._json = app.json
        self.listener = make_server("127.0.0.1", 0, app, threaded=True)
        self.issuer = f"http://127.0.0.1:{self.listener.server_port}"
        self.http = httpx2.Client(trust_env=False)

    def settings(self, **options):
        return replace(SingleSignOn(self.issuer, "steward", _SECRET), **options)

    def allow(self, *sites):
        self.client = _Client([f"{site}/login/sso/callback" for site in sites])

    def add(self, subject, email, **claims):
        given = {"sub": subject, "email": email, "email_verified": True, **claims}
        self._people[subject] = {name: value for name, value in given.items() if value is not None}

    def answer(self, url, sub):
        """Where the provider sends a person who gives that name. It denies one whom it does not know."""
        return self.http.post(url, data={"sub": sub}).headers["Location"]

    def query_client(self, client_id):
        return self.client if client_id == self.client.get_client_id() else None

    def save_token(self, token, request):
        self._holders[token["access_token"]] = request.user

    def resolve_jwks(self):
        return self._keys

    def _describe(self):
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        return {
            "issuer": self.issuer,
            "jwks_uri": f"{self.issuer}/jwks",
            "token_endpoint_auth_methods_supported": [self.client.method],
            **{name: f"{self.issuer}/{path}" for name, path in paths.items()},
        }

    def _authorize(self):
        if request.method == "GET":
            return _FORM
        person = self._people.get(request.form["sub"])
        grant = self.get_consent_grant(session=_Visit(person))
        return self.create_authorization_response(grant_user=person, grant=grant)

    def _rewrite(self, response):
        if rewrite := self.rewrites.get(request.path):
            response.set_data(self._json.dumps(rewrite(response.json)))
        return response


@contextmanager
def identity_provider():
    provider = IdentityProvider()
    thread = threading.Thread(target=provider.listener.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield provider
    finally:
        provider.http.close()
        provider.listener.shutdown()
        thread.join()


def worker_of(world, **settings):
    """Another app on the same database and clock."""
    return closing(World(replace(world.settings, **settings), world.clock))
