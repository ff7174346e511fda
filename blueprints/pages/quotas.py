"""/admin/quotas: this month's messages, and the limits on them."""

import re

from flask import Blueprint, redirect, request
from werkzeug import Response

from accounts.quotas import LARGEST_QUOTA, allowances, set_quotas
from blueprints import identity
from blueprints.pages.listing import LONGEST_SEARCH
from blueprints.pages.paging import search
from blueprints.pages.shell import render_page
from blueprints.services import services
from models.quotas import EACH_USER, WHOLE_DOMAIN
from records.errors import InvalidError, quoted

blueprint = Blueprint("quotas", __name__, url_prefix="/admin/quotas")

_OF_USER = "user."


@blueprint.get("")
def index(refusal: str = "") -> str:
    domain = identity.administrator().domain
    with services().database.read() as session:
        month = allowances(session, domain.id, services().records.clock())
    found = search(month.users, lambda each: [each.full_name, each.email])
    context = {"month": month, "found": found, "refusal": refusal, "longest_search": LONGEST_SEARCH}
    return render_page("admin/quotas.html", identity.view(), largest=LARGEST_QUOTA, **context)


@blueprint.post("")
def save() -> Response | tuple[str, int]:
    """Sets only the limits that were typed over, so that another administrator's stay."""
    domain, form = identity.administrator().domain, request.form
    try:
        changed = {name: _limit(text) for name, text in form.items() if form.get(f"was.{name}", text) != text}
        shared = {name: changed[name] for name in (WHOLE_DOMAIN, EACH_USER) if name in changed}
        own = {name.removeprefix(_OF_USER): limit for name, limit in changed.items() if name.startswith(_OF_USER)}
        with services().database.write() as session:
            set_quotas(session, domain.id, shared, own)
    except InvalidError as error:
        return index(str(error)), 422
    return redirect(f"{blueprint.url_prefix}?done=saved", 303)


def _limit(text: str) -> int | None:
    if not text:
        return None
    if not re.fullmatch(r"[0-9]{1,10}", text) or int(text) > LARGEST_QUOTA:
        raise InvalidError(f"A limit is a whole number from 0 to {LARGEST_QUOTA:,}, not {quoted(text)}.")
    return int(text)
