"""Signing in and out, and creating the first administrator."""

import re

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from accounts.passwords import SHORTEST
from accounts.principals import AuthenticationError, principal_named
from accounts.tenancy import DEFAULT_DOMAIN
from accounts.users import NewUser, time_zone_names
from blueprints import identity
from blueprints.auth_api import Login
from blueprints.errors import headers_of, problem_of
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.services import services
from records.errors import DeniedError, InvalidError, RefusedError
from records.principal import DOMAIN_ADMIN, Principal

# Browsers read a backslash as a slash and drop tabs and line breaks, so each could lead to another host.
_OWN_PATH = re.compile(r"/(?!/)[^\\\x00-\x20\x7f]*")

blueprint = Blueprint("sign_in", __name__)
# Registered only in the demo.
samples = Blueprint("samples", __name__)

blueprint.add_app_template_global(time_zone_names)
blueprint.add_app_template_global(lambda: SHORTEST, "shortest_password")


class FirstAdministrator(Body):
    email: str
    password: str
    full_name: str = ""
    timezone: str = ""


@blueprint.get("/login")
def login_form() -> str:
    return login_page(destination())


@blueprint.post("/login")
def login() -> Response | tuple[str, int, dict[str, str]]:
    try:
        form = read_form(Login)
        who = services().sign_ins.authenticate(
            form.email, form.password, form.domain_name, form.project, form.tenant, identity.caller()
        )
        return enter(who, destination())
    except RefusedError as error:
        return login_page(destination(), refusal=str(error)), problem_of(error).status, headers_of(error)


@samples.post("/login/sample")
def login_as_sample() -> Response:
    email = request.form.get("email")
    if email not in {user.email for user in services().sample_users}:
        raise DeniedError("That is not one of the demo's sample users.")
    with services().database.read() as session:
        who = principal_named(session, DEFAULT_DOMAIN, email)
    return enter(who, destination())


@blueprint.post("/logout")
def logout() -> Response:
    return identity.sign_out(redirect("/login", 303))


@blueprint.get("/setup")
def setup_form() -> str:
    return _setup_page(_setup_token())


@blueprint.post("/setup")
def setup() -> Response | tuple[str, int]:
    token = _setup_token()
    try:
        form = read_form(FirstAdministrator)
        administrator = NewUser(form.email, DOMAIN_ADMIN, form.password, form.full_name, form.timezone)
        who = services().sign_ins.set_up(token, administrator)
    except InvalidError as error:
        return _setup_page(token, str(error)), 422
    return enter(who, "/" if services().records.view(who).shape.entities else "/import")


def login_page(wanted: str, *, refusal: str = "", provider_refusal: str = "") -> str:
    return render_template(
        "login.html",
        refusal=refusal,
        provider_refusal=provider_refusal,
        single_sign_on=services().single_sign_on,
        destination=wanted,
        sample_users=services().sample_users,
        awaits_setup=services().sign_ins.setup_token() is not None,
    )


def _setup_page(token: str, refusal: str = "") -> str:
    return render_template("setup.html", token=token, refusal=refusal)


def _setup_token() -> str:
    token = request.values.get("token", "")
    try:
        services().sign_ins.check_setup_token(token)
    except AuthenticationError as error:
        # Signing in, which is where that error leads, is of no use to someone who has no account yet.
        raise DeniedError("This set-up link is incomplete or has expired. Restart Steward for a new one.") from error
    return token


def destination() -> str:
    """Where `next` leads, if that is on this site."""
    wanted = request.values.get("next", "")
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"


def enter(who: Principal, path: str, *, secure: bool = False) -> Response:
    """Ends the sign-in that this one takes the place of."""
    response = redirect(path, 303)
    if identity.COOKIE in request.cookies:
        identity.sign_out(response)
    return identity.sign_in(response, who, secure=secure)
