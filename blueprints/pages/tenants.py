"""/admin/tenants: listing, adding, renaming and erasing tenants, and switching to one."""

from flask import Blueprint, redirect, request
from werkzeug import Response

from accounts.erasure import erase_tenant, holdings_of
from accounts.tenants import add_tenant, find_tenant, headcounts, rename_tenant
from blueprints import identity
from blueprints.errors import problem_of
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.paging import search
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import ConflictError, InvalidError, quoted

blueprint = Blueprint("tenants", __name__, url_prefix="/admin/tenants")


@blueprint.get("")
def index() -> str:
    return _page(renaming=request.args.get("rename"))


@blueprint.post("")
def save() -> Response | tuple[str, int]:
    """Renames the tenant that the form names, or else adds one."""
    admin, uuid, name = identity.administrator(), request.form.get("tenant"), request.form.get("name", "").strip()
    try:
        with services().database.write() as session:
            if uuid:
                rename_tenant(session, admin, uuid, name)
            else:
                add_tenant(session, admin, name)
    except (InvalidError, ConflictError) as error:
        return _page(uuid, str(error)), problem_of(error).status
    return redirect(f"{blueprint.url_prefix}?done={'renamed' if uuid else 'added'}", 303)


@blueprint.post("/switch")
def switch() -> Response:
    domain = identity.administrator().domain
    with services().database.read() as session:
        tenant = find_tenant(session, domain.id, request.form.get("tenant", ""))
    services().sign_ins.switch(request.cookies.get(identity.COOKIE, ""), tenant.id)
    return redirect("/", 303)


@blueprint.get("/<uuid>/erase")
def confirm_erasure(uuid: str, refusal: str = "") -> str:
    admin = identity.administrator()
    with services().database.read() as session:
        holdings = holdings_of(session, admin.domain.id, uuid, admin)
    return render_page("admin/tenant_erase.html", identity.view(), holdings=holdings, refusal=refusal)


@blueprint.post("/<uuid>/erase")
def erase(uuid: str) -> Response | tuple[str, int]:
    admin = identity.administrator()
    with services().database.read() as session:
        name = find_tenant(session, admin.domain.id, uuid).name
    try:
        if request.form.get("confirmation", "").strip() != name:
            raise InvalidError(f"Type {quoted(name, 200)} to confirm. Nothing was erased.")
        is_cleared = erase_tenant(services().database, admin.domain.id, uuid, admin)
    except (InvalidError, ConflictError) as error:
        return confirm_erasure(uuid, str(error)), problem_of(error).status
    return redirect(f"{blueprint.url_prefix}?done={'erased' if is_cleared else 'lingering'}", 303)


def _page(renaming: str | None, refusal: str = "") -> str:
    domain = identity.administrator().domain
    with services().database.read() as session:
        counts = headcounts(session, domain.id)
        renamed = find_tenant(session, domain.id, renaming) if renaming else None
    return render_page(
        "admin/tenants.html",
        identity.view(),
        found=search(counts, lambda each: [each.tenant.name]),
        renaming=renamed,
        refusal=refusal,
        longest_search=LONGEST_SEARCH,
    )
