"""/account: one's own name, time zone and password."""

from flask import Blueprint, redirect, request
from werkzeug import Response

from accounts.users import locked_user, set_profile
from blueprints import identity
from blueprints.errors import headers_of, problem_of
from blueprints.pages.shell import render_page
from blueprints.pages.sign_in import enter
from blueprints.services import services
from records.errors import InvalidError, RefusedError

blueprint = Blueprint("account", __name__, url_prefix="/account")

blueprint.add_app_template_global(lambda me: services().sign_ins.has_password(me), "has_password")


@blueprint.get("")
def show() -> str:
    return render_page("account.html", identity.view())


@blueprint.post("")
def save() -> Response | tuple[str, int]:
    me, form = identity.principal(), request.form
    try:
        with services().database.write() as session:
            set_profile(locked_user(session, me.user_id), form.get("full_name", ""), form.get("timezone", ""))
    except InvalidError as error:
        return render_page("account.html", identity.view(), profile_refusal=str(error)), 422
    return redirect("/account?done=saved", 303)


@blueprint.post("/password")
def change_password() -> Response | tuple[str, int, dict[str, str]]:
    me, form = identity.principal(), request.form
    try:
        services().sign_ins.change_password(me, form.get("current", ""), form.get("password", ""))
    except RefusedError as error:
        page = render_page("account.html", identity.view(), password_refusal=str(error))
        return page, problem_of(error).status, headers_of(error)
    return enter(me, "/account?done=password")


@blueprint.post("/sign-out")
def sign_out_everywhere() -> Response:
    services().sign_ins.sign_out_everywhere(identity.principal())
    return identity.sign_out(redirect("/login?done=everywhere", 303))
