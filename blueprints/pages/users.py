"""/admin/users: the list, inviting, and one user's page."""

from dataclasses import replace

from flask import Blueprint, make_response, redirect, render_template, request
from werkzeug import Response

from accounts.directory import Member, OutdatedError, change_member, find_member, members_of, set_disabled
from accounts.invitations import issue_token
from accounts.tenants import find_tenant, tenants_of
from accounts.users import NewUser, add_user_to
from blueprints import identity
from blueprints.errors import problem_of
from blueprints.pages.invitation import hand_over, take_link
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.paging import search
from blueprints.pages.shell import render_page
from blueprints.pages.user_form import UserForm, role_called, roles_of, values_of
from blueprints.services import services
from records.errors import ConflictError, InvalidError, RefusedError
from records.principal import DOMAIN_ADMIN

blueprint = Blueprint("users", __name__, url_prefix="/admin/users")


@blueprint.get("")
def index() -> str:
    admin, state = identity.administrator(), request.args.get("state")
    with services().database.read() as session:
        members = members_of(session, admin.domain.id)
    found = search((member for member in members if not state or member.state == state), _texts)
    return render_page(
        "admin/users.html",
        identity.view(),
        found=found,
        is_alone=len(members) == 1,
        roles={name: role_called(admin, name) for name in {member.details.role for member in found.items}},
        now=services().records.clock(),
        values_of=values_of,
        longest_search=LONGEST_SEARCH,
    )


@blueprint.get("/new")
def invite_form() -> str:
    admin = identity.administrator()
    return _page(None, UserForm(role=request.args.get("role", ""), tenant=admin.tenant.uuid))


@blueprint.post("/new")
def invite() -> Response | tuple[str, int]:
    admin, form = identity.administrator(), UserForm.posted()
    try:
        details = form.details(roles_of(admin), {})
        new = NewUser(form.email, details.role, None, details.full_name, details.timezone, details.attributes)
        with services().database.write() as session:
            user = add_user_to(session, admin.domain, find_tenant(session, admin.domain.id, form.tenant).id, new)
            token = issue_token(session, user.id, services().records.clock())
    except (InvalidError, ConflictError) as error:
        return _refused(None, form, error)
    return hand_over(token, _address(user.uuid))


@blueprint.post("/advice")
def advice() -> str:
    """What the form would mean if it were saved as it stands."""
    form = UserForm.posted()
    role = form.role_among(roles_of(identity.administrator()))
    return render_template("admin/users_advice.html", form=form, role=role)


@blueprint.get("/<uuid>")
def show(uuid: str) -> Response:
    member, response = _member(uuid), make_response()
    link = take_link(response, member.id)
    response.set_data(_page(member, UserForm.showing(member.details), link=link))
    return response


@blueprint.post("/<uuid>")
def save(uuid: str) -> Response | tuple[str, int]:
    admin, member, form = identity.administrator(), _member(uuid), UserForm.posted()
    try:
        details = form.details(roles_of(admin), member.details.attributes)
        with services().database.write() as session:
            change_member(session, admin, uuid, details, request.form.get("version", ""))
    except (InvalidError, ConflictError) as error:
        return _refused(member, form, error)
    stepped_down = member.id == admin.user_id and details.role != DOMAIN_ADMIN
    return redirect("/" if stepped_down else f"{_address(uuid)}?done=saved", 303)


@blueprint.post("/<uuid>/state")
def set_state(uuid: str) -> Response | tuple[str, int]:
    member, disabled = _member(uuid), request.form.get("disabled") != "false"
    try:
        with services().database.write() as session:
            set_disabled(session, identity.administrator(), uuid, disabled=disabled)
    except ConflictError as error:
        return _refused(member, UserForm.showing(member.details), error)
    return redirect(f"{_address(uuid)}?done={'disabled' if disabled else 'enabled'}", 303)


@blueprint.post("/<uuid>/link")
def make_link(uuid: str) -> Response | tuple[str, int]:
    member = _member(uuid)
    try:
        with services().database.write() as session:
            token = issue_token(session, member.id, services().records.clock())
    except ConflictError as error:
        return _refused(member, UserForm.showing(member.details), error)
    return hand_over(token, _address(uuid))


def _member(uuid: str) -> Member:
    domain = identity.administrator().domain
    with services().database.read() as session:
        return find_member(session, domain.id, uuid)


def _address(uuid: str) -> str:
    return f"{blueprint.url_prefix}/{uuid}"


def _texts(member: Member) -> list[str]:
    details = member.details
    values = (text for value in details.attributes.values() for text in values_of(value))
    return [details.full_name, member.email, details.role, member.tenant_name, *values]


def _refused(member: Member | None, form: UserForm, error: RefusedError) -> tuple[str, int]:
    # The next try may replace a colleague's change only once this one has told of it.
    version = None if isinstance(error, OutdatedError) else request.form.get("version")
    return _page(member, form, refusal=str(error), version=version), problem_of(error).status


def _page(member: Member | None, form: UserForm, **context: object) -> str:
    admin, view = identity.administrator(), identity.view()
    roles = roles_of(admin)
    if form.role and form.role not in roles:
        form = replace(form, role="", new_role=form.role)
    with services().database.read() as session:
        tenants = tenants_of(session, admin.domain.id)
    return render_page(
        "admin/users_edit.html",
        view,
        member=member,
        form=form,
        roles=roles,
        role=form.role_among(roles),
        attribute_names=sorted({name for role in roles.values() for name in role.needs}),
        tenants=tenants,
        now=view.now,
        **context,
    )
