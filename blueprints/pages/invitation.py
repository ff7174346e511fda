"""/invitation: choosing a password through a link, and handing that link to the administrator who made it."""

from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from accounts.invitations import accept, invited_user, link_to
from accounts.passwords import hash_password
from accounts.users import chosen_zone
from blueprints import identity
from blueprints.pages.sign_in import enter
from blueprints.services import services
from models.tenancy import User
from records.errors import InvalidError, NotFoundError

_HANDED_OVER = "steward_link"

blueprint = Blueprint("invitation", __name__)


@dataclass(frozen=True)
class Link:
    url: str

    @property
    def is_loopback(self) -> bool:
        """Whether it leads whoever opens it to their own computer."""
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback or ip_address(host).is_unspecified
        except ValueError:
            return host.rpartition(".")[2] == "localhost"


@blueprint.get("/invitation")
def form() -> str:
    return _page(_invited(request.args.get("token", "")))


@blueprint.post("/invitation")
def join() -> Response | tuple[str, int]:
    given = request.form
    token = given.get("token", "")
    user = _invited(token)
    full_name, timezone = given.get("full_name") or user.full_name, given.get("timezone") or chosen_zone(user)
    try:
        password_hash = hash_password(given.get("password", ""))
        with services().database.write() as session:
            who = accept(session, token, services().records.clock(), password_hash, full_name, timezone)
    except InvalidError as error:
        return _page(user, str(error)), 422
    return enter(who, "/")


@blueprint.errorhandler(NotFoundError)
def dead_link(error: NotFoundError) -> tuple[str, int]:
    return render_template("invitation.html", user=None, refusal=str(error)), 404


def hand_over(token: str, path: str) -> Response:
    """Redirects to the page that shows the link, so that reloading it does not replace a link already sent.

    The link travels in a cookie, since neither the database nor the browser's history may hold it.
    """
    # Behind a proxy that ends TLS the request looks plain, but the browser's Origin is the address that people use.
    address = request.origin if request.origin and request.origin.startswith("http") else request.host_url
    response, secure = redirect(path, 303), address.startswith("https:")
    link = link_to(address, token)
    response.set_cookie(_HANDED_OVER, link, max_age=60, path=path, httponly=True, samesite="Strict", secure=secure)
    return response


def take_link(response: Response, user_id: int) -> Link | None:
    """The link just handed over to this page, if it is that user's live one. It is given once."""
    if url := request.cookies.get(_HANDED_OVER):
        response.delete_cookie(_HANDED_OVER, path=request.path)
        with suppress(NotFoundError):
            if _invited(url.rpartition("=")[2]).id == user_id:
                return Link(url)
    return None


def _invited(token: str) -> User:
    with services().database.read() as session:
        return invited_user(session, token, services().records.clock())


def _page(user: User, refusal: str = "") -> str:
    return render_template("invitation.html", user=user, refusal=refusal, signed_in=identity.visitor().principal)
