"""One user's pins in one tenant: keeping, naming and ordering them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, cast

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from files.exports import Drawing
from files.output.roles import Kind
from models import jsontext
from models.pins import StoredPin
from models.tenancy import User
from records.data_scope import DataScope
from records.errors import InvalidError, LimitError, NotFoundError
from records.gateway import Records
from records.principal import Principal
from records.query import Query
from records.query_json import read_any_query
from records.query_spelling import query_json
from records.view import View

MAX_PINS = 24
LONGEST_TITLE = 80

PinKind = Literal["number", "table", Kind]


@dataclass(frozen=True)
class Pin:
    id: str
    query: Query
    kind: PinKind
    drawing: Drawing | None
    scope: DataScope | None
    # Empty where it goes by its query.
    title: str
    is_renamed: bool


@dataclass(frozen=True)
class Board:
    """Another person's pin, or one in another tenant, is refused as one that does not exist."""

    records: Records
    principal: Principal

    def pins(self) -> list[Pin]:
        with self.records.database.read() as session:
            return [_read(row) for row in _pinned(list(session.scalars(self._own)))]

    def get(self, id_: str) -> Pin:
        with self.records.database.read() as session:
            return _read(_find(_pinned(list(session.scalars(self._own))), id_))

    def view_for(self, pin: Pin) -> View:
        """The user's rights of this moment, and of those no more than the pin's card was drawn from."""
        return self.records.view(replace(self.principal, scope=pin.scope))

    def add(self, query: Query, kind: PinKind, drawing: Drawing | None = None, title: str = "") -> tuple[Pin, bool]:
        """Puts it first, within the principal's scope. With False, it is the same one that was already there."""
        scope = self.principal.scope
        given = {
            "query": jsontext.plain(query_json(query)),
            "kind": kind,
            "drawing": jsontext.plain(drawing),
            "scope": scope and {name: None if fields is None else sorted(fields) for name, fields in scope.entities},
        }
        with self._editing() as (session, rows):
            for row in _pinned(rows):
                if all(getattr(row, name) == value for name, value in given.items()):
                    return _read(row), False
            _require_room(rows)
            first = min((row.position for row in rows), default=1) - 1
            owner = {"user_id": self.principal.user_id, "tenant_id": self.principal.tenant.id}
            session.add(row := StoredPin(position=first, title=title, **owner, **given))
            session.flush()
            return _read(row), True

    def rename(self, id_: str, title: str) -> Pin:
        """With no title, it goes by its query again."""
        title = " ".join(title.split())
        if len(title) > LONGEST_TITLE or "\0" in title:
            raise InvalidError(f"A pin's name is plain text of at most {LONGEST_TITLE} characters.")
        with self._editing() as (_, rows):
            row = _find(_pinned(rows), id_)
            row.title, row.is_renamed = title, bool(title)
            return _read(row)

    def show_as(self, id_: str, kind: PinKind, drawing: Drawing | None) -> None:
        with self._editing() as (_, rows):
            row = _find(_pinned(rows), id_)
            row.kind, row.drawing = kind, jsontext.plain(drawing) or row.drawing

    def move(self, id_: str, before: str | None) -> None:
        """With nothing to go before, to the end. Others keep their order, whatever another tab has added."""
        with self._editing() as (_, rows):
            moved, successor = _find(_pinned(rows), id_), _find(rows, before) if before else None
            if successor is not moved:
                rows.remove(moved)
                rows.insert(rows.index(successor) if successor else len(rows), moved)
            for position, row in enumerate(rows):
                row.position = position

    def unpin(self, id_: str) -> None:
        with self._editing() as (session, rows):
            removed = _find(_pinned(rows), id_)
            for row in rows:
                if row.unpinned_at:
                    session.delete(row)
            removed.unpinned_at = self.records.clock()

    def put_back(self, id_: str) -> None:
        """Where it was. Only the last to be unpinned can be."""
        with self._editing() as (_, rows):
            if (row := _find(rows, id_)).unpinned_at:
                _require_room(rows)
                row.unpinned_at = None

    @property
    def _own(self) -> Select[StoredPin]:
        owner = {"user_id": self.principal.user_id, "tenant_id": self.principal.tenant.id}
        return select(StoredPin).filter_by(**owner).order_by(StoredPin.position)

    @contextmanager
    def _editing(self) -> Iterator[tuple[Session, list[StoredPin]]]:
        """A user's edits take turns, so that two tabs cannot pass the limit together."""
        with self.records.database.write() as session:
            session.execute(select(User.id).filter_by(id=self.principal.user_id).with_for_update(key_share=True))
            yield session, list(session.scalars(self._own))


def _pinned(rows: list[StoredPin]) -> list[StoredPin]:
    return [row for row in rows if row.unpinned_at is None]


def _find(rows: list[StoredPin], id_: str) -> StoredPin:
    if (found := next((row for row in rows if row.id == id_), None)) is None:
        raise NotFoundError("That pin is no longer on your dashboard.")
    return found


def _require_room(rows: list[StoredPin]) -> None:
    if len(_pinned(rows)) >= MAX_PINS:
        raise LimitError(f"Your dashboard is full: it holds {MAX_PINS} pins. Unpin one first.")


def _read(row: StoredPin) -> Pin:
    scope = None
    if row.scope is not None:
        entities = tuple((name, None if fields is None else frozenset(fields)) for name, fields in row.scope.items())
        scope = DataScope(entities, read_only=True)
    drawing = Drawing(**row.drawing) if row.drawing else None
    return Pin(row.id, read_any_query(row.query), cast(PinKind, row.kind), drawing, scope, row.title, row.is_renamed)
