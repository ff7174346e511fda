"""Remembers what was chosen for a sheet, and finds it again for next week's file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from files.choices import ColumnChoice, SheetChoice
from files.naming import field_names
from files.sheets import Sheet
from models.imports import RememberedChoice
from records.names import snake_case

_MOST_RECALLED = 2000


@dataclass(frozen=True)
class Remembered:
    title: str
    columns: frozenset[str]
    choice: SheetChoice

    def likeness(self, sheet: Sheet) -> float:
        own = set(field_names(sheet.headers))
        return len(own & self.columns) / len(own | self.columns) if own or self.columns else 1


class Memory:
    """One domain's choices, latest first."""

    def __init__(self, session: Session, domain_id: int) -> None:
        rows = select(RememberedChoice).filter_by(domain_id=domain_id).order_by(RememberedChoice.id.desc())
        self._all = [
            Remembered(row.title, frozenset(row.document["columns"]), SheetChoice(**row.document["choice"]))
            for row in session.scalars(rows.limit(_MOST_RECALLED))
        ]

    def by_title(self, sheet: Sheet) -> SheetChoice | None:
        """A sheet with no headers could not be read, perhaps for want of the row that was chosen last time."""
        same = (each for each in self._all if each.title == _title(sheet))
        return next((each.choice for each in same if not sheet.headers or each.likeness(sheet) > 0.5), None)

    def by_columns(self, sheet: Sheet) -> Remembered | None:
        """Only a guess, as two lists of ids and names show, so it is for a preview that a person will look at."""
        enough = (each for each in self._all if len(each.columns) > 2 and not each.choice.skip)
        return next((each for each in enough if each.likeness(sheet) >= 0.75), None)

    def columns_of(self, entity: str) -> Mapping[str, ColumnChoice]:
        return next((each.choice.columns for each in self._all if each.choice.entity == entity), {})


def remember(session: Session, domain_id: int, chosen: Iterable[tuple[Sheet, SheetChoice]], now: datetime) -> None:
    documents = {
        _title(sheet): {"columns": field_names(sheet.headers), "choice": choice.model_dump(exclude_defaults=True)}
        for sheet, choice in chosen
    }
    for title, document in documents.items():
        session.execute(delete(RememberedChoice).filter_by(domain_id=domain_id, title=title))
        session.add(RememberedChoice(domain_id=domain_id, title=title, document=document, updated_at=now))


def _title(sheet: Sheet) -> str:
    return snake_case(sheet.title)[:200]
