"""A small app that holds Steward's chat, as the ready-made panel and as a surface of its own. See docs/embedding.md."""

import os
import secrets
import time
from dataclasses import dataclass, field

from flask import Flask, Response, abort, redirect, render_template, request, session
from flask.typing import ResponseReturnValue
from joserfc import jwt
from joserfc.jwk import OctKey


@dataclass(frozen=True)
class Person:
    name: str
    email: str
    role: str
    attributes: dict[str, str] = field(default_factory=dict)


# Stands for the app's own table of users, by id. The roles, and the tenant below, are those of `steward demo`.
PEOPLE = {
    "1": Person("Sales, North", "north@portal.example", "sales", {"region": "North"}),
    "2": Person("Sales, South", "south@portal.example", "sales", {"region": "South"}),
}


def create_app(steward_url: str | None = None, embed_secret: str | None = None, tenant: str = "harbor") -> Flask:
    steward = (steward_url or os.environ["STEWARD_URL"]).rstrip("/")
    key = OctKey.import_key(embed_secret or os.environ["EMBED_SECRET"])
    app = Flask(__name__)
    app.config.update(SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_SAMESITE="Lax")

    @app.get("/steward-token")
    def steward_token() -> ResponseReturnValue:
        """All that Steward needs of the server: its word for whoever is signed in."""
        person = PEOPLE.get(session.get("user", "")) or abort(401)
        claims = {
            "aud": "default",
            "sub": session["user"],
            "email": person.email,
            "name": person.name,
            "tenant": tenant,
            "role": person.role,
            "attributes": person.attributes,
            "jti": secrets.token_hex(16),
            "exp": int(time.time()) + 60,
        }
        return {"token": jwt.encode({"alg": "HS256"}, claims, key)}, {"Cache-Control": "no-store"}

    @app.get("/", defaults={"page": "drawer"})
    @app.get("/<any(inline, custom):page>")
    def show(page: str) -> str:
        me = PEOPLE.get(session.get("user", ""))
        return render_template("page.html", page=page, me=me, people=PEOPLE, steward=steward)

    @app.post("/sign-in")
    def sign_in() -> ResponseReturnValue:
        """Stands for the app's own sign-in. It asks for no password, so run this only on your own machine."""
        session["user"] = request.form.get("user", "")
        return redirect("/", 303)

    @app.after_request
    def add_policy(response: Response) -> Response:
        needed = "; ".join(f"{kind}-src 'self' {steward}" for kind in ("script", "frame", "connect"))
        response.headers["Content-Security-Policy"] = (
            f"default-src 'self'; {needed}; require-trusted-types-for 'script'"
        )
        return response

    return app
