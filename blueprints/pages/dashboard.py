"""The home page: the assistant, the user's pins, and how many records of each kind there are."""

from dataclasses import dataclass
from typing import Any

from flask import Blueprint, current_app

from agent.pins.answers import Answer, answer, title_of
from agent.pins.board import LONGEST_TITLE, MAX_PINS, Board, Pin, PinKind
from blueprints import identity
from blueprints.exchange import Body, Identifier
from blueprints.forms import read_form
from blueprints.pages.listing import list_url
from blueprints.pages.results import MOST_COLUMNS
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import InvalidError
from records.view import View

# A server takes no longer line in a request.
_LONGEST_ADDRESS = 4000

blueprint = Blueprint("dashboard", __name__)


@dataclass(frozen=True)
class Tile:
    """A pin before it has run."""

    pin: Pin
    title: str
    longest_title: int = LONGEST_TITLE


class Renaming(Body):
    title: str = ""


class Showing(Body):
    kind: PinKind


class Moving(Body):
    before: Identifier | None = None


@blueprint.get("/")
def home() -> str:
    """Reads no records: each pin and each count is fetched as it scrolls into sight."""
    view = identity.view()
    return render_page(
        "dashboard.html",
        view,
        tiles=_tiles(),
        most_pins=MAX_PINS,
        loads=view.last_loads(entity.name for entity in view.readable),
        # These have no list to hold a button.
        only_created=[entity for entity in view.shape.entities.values() if "read" not in entity.operations],
    )


@blueprint.get("/pins")
def pins() -> str:
    return str(_macros().tiles(_tiles()))


@blueprint.get("/pins/<id_>")
def run(id_: str) -> str:
    """A pin that cannot be answered is still a pin, so the answer that says so is no error."""
    board = _board()
    pin = board.get(id_)
    view = board.view_for(pin)
    tile = Tile(pin, title_of(view, pin))
    try:
        found = answer(view, pin, MOST_COLUMNS)
    except InvalidError as error:
        return str(_macros().unanswered(tile, str(error)))
    return str(_macros().answered(tile, found, _records_url(view, found)))


@blueprint.post("/pins/<id_>/title")
def rename(id_: str) -> str:
    board = _board()
    pin = board.rename(id_, read_form(Renaming).title)
    return str(_macros().retitled(Tile(pin, title_of(board.view_for(pin), pin))))


@blueprint.post("/pins/<id_>/kind")
def show_as(id_: str) -> str:
    board, kind = _board(), read_form(Showing).kind
    pin = board.get(id_)
    kinds = answer(board.view_for(pin), pin, MOST_COLUMNS).kinds
    if kind not in kinds:
        raise InvalidError("This pin cannot be shown that way.")
    board.show_as(id_, kind, kinds[kind])
    return ""


@blueprint.post("/pins/<id_>/place")
def move(id_: str) -> str:
    _board().move(id_, read_form(Moving).before)
    return ""


@blueprint.post("/pins/<id_>/unpin")
def unpin(id_: str) -> str:
    board = _board()
    pin = board.get(id_)
    board.unpin(id_)
    return str(_macros().unpinned(Tile(pin, title_of(board.view_for(pin), pin))))


@blueprint.post("/pins/<id_>/put-back")
def put_back(id_: str) -> str:
    _board().put_back(id_)
    return ""


def _board() -> Board:
    return Board(services().records, identity.principal())


def _tiles() -> list[Tile]:
    board = _board()
    return [Tile(pin, title_of(board.view_for(pin), pin)) for pin in board.pins()]


def _macros() -> Any:
    return current_app.jinja_env.get_template("pins.html").module


def _records_url(view: View, found: Answer) -> str:
    if (query := found.listing) is None:
        return ""
    order = next(({"sort": each.path, "order": "desc" * each.descending} for each in query.sort), {})
    url = list_url(view.entity(query.entity), query.filter, **order)
    return url if len(url) <= _LONGEST_ADDRESS else ""
