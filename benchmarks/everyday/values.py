"""One believable value for one field, by a recipe or else by the field's name and type."""

import random
import re
import tomllib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.everyday.apps import Column, Recipe, RefusedError, Table

NOW = datetime(2026, 7, 15, 12, tzinfo=UTC)
_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_NAMES: dict[str, list[str]] = {kind: text.split() for kind, text in _WORDS["names"].items()}
_STAFF, _PUBLIC, _COMPANIES = 7, 45, 14


@dataclass
class Row:
    """A record in the making. `event` is when it takes place, which may be after today."""

    app: str
    table: Table
    index: int
    created: datetime = NOW
    event: datetime = NOW
    cells: dict[str, Any] = field(default_factory=dict)
    links: dict[str, "Row"] = field(default_factory=dict)

    def dice(self, purpose: str) -> random.Random:
        """Seeded apart for each purpose, so that a new recipe for one field leaves the others as they were."""
        return random.Random(f"{self.app}/{self.table.name}/{self.index}/{purpose}")

    @property
    def person(self) -> str:
        """Whom the record is about, if it is about someone."""
        return _people(f"{self.app}/{self.table.name}")[self.index]

    @property
    def state(self) -> str | None:
        return self.cells.get(self.table.state or "")


def is_time(column: Column) -> bool:
    """Several apps keep their times in text fields."""
    return column.type in ("date", "datetime") or bool(re.fullmatch(r".*_(at|period_.*)|(start|end)_time", column.name))


@cache
def usual_recipe(column: Column, *, is_title: bool) -> Recipe:
    if column.values:
        # Uneven shares, so that "the most common" has an answer.
        dice = random.Random(column.name)
        return Recipe(pick=[value for value in column.values for _ in range(dice.randint(2, 5))])
    if column.type == "boolean":
        return Recipe(pick=[True, False])
    if column.type in ("json", "Image", "File"):
        return Recipe(blank=1)
    if is_title and not column.name.endswith(("_number", "_code", "_label", "display_name")):
        return Recipe(like="person" if column.name == "full_name" else "company")
    kind = "time" if is_time(column) else "number" if column.type in ("integer", "float", "decimal") else "text"
    for pattern, recipe in _WORDS[kind].items():
        if re.fullmatch(pattern, column.name):
            return Recipe.model_validate(recipe)
    return Recipe(like="created") if kind == "time" else Recipe(like="code", blank=1)


def fill(row: Row, column: Column, recipe: Recipe) -> Any:
    dice = row.dice(column.name)
    is_blank = dice.random() < (recipe.blank or 0) or (recipe.when and row.state not in recipe.when)
    if is_blank and not column.required:
        return None
    value = _value(row, column, recipe, dice)
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%d" if column.type == "date" else "%Y-%m-%dT%H:%M:%SZ")
    return value


def office_time(day: datetime, dice: random.Random) -> datetime:
    return day.replace(hour=dice.randint(8, 17), minute=dice.choice((0, 15, 30, 45)))


def _value(row: Row, column: Column, recipe: Recipe, dice: random.Random) -> Any:
    if recipe.each:
        return recipe.each[row.index % len(recipe.each)]
    if recipe.pick:
        return dice.choice(recipe.pick)
    if recipe.text:
        return recipe.text.format(n=row.index + 1, **row.cells)
    if recipe.range:
        low, high = recipe.range
        step = recipe.step or (1 if column.type == "integer" else 0.01)
        # Small amounts are commoner than large ones; a narrow range, such as a rating's, is even.
        share = dice.random() ** (1.7 if high > 20 * max(low, 1) else 1)
        return round(low + step * int(share * (round((high - low) / step) + 1)), 2)
    if recipe.days:
        start = row.cells[recipe.after] if recipe.after else NOW.isoformat()
        return start and office_time(datetime.fromisoformat(start) + timedelta(dice.randint(*recipe.days)), dice)
    return _time(row, column, recipe.like, dice) if is_time(column) else _text(row, column, recipe.like, dice)


def _time(row: Row, column: Column, like: str, dice: random.Random) -> datetime | None:
    match like:
        case "created":
            return row.created
        case "event":
            return row.event
        case "end":
            return row.event + timedelta(minutes=row.cells.get("duration_minutes") or 30)
        case "outcome" if row.state != column.name.removesuffix("_at"):
            return None
        case "later" | "outcome":
            if row.created < row.event < NOW and column.name.startswith(("completed", "no_show")):
                return row.event
            return min(office_time(row.created + timedelta(dice.randint(1, 12)), dice), NOW - timedelta(hours=1))
    raise RefusedError(f"{row.table.name}.{column.name}: a time cannot be like {like!r}.")


def _text(row: Row, column: Column, like: str, dice: random.Random) -> str:
    is_title = column.name == row.table.title
    match like:
        case "person":
            return row.person if is_title else _person(row, column.name)
        case "staff":
            return dice.choice(_people(f"{row.app}/staff")[:_STAFF])
        case "email":
            return re.sub(r"[^a-z.]", "", _person(row, column.name).lower().replace(" ", ".")) + "@example.com"
        case "phone":
            own = random.Random(_person(row, column.name))
            return f"{own.randint(201, 989)}-555-{own.randint(100, 199):04}"
        case "company" if is_title or column.name == "business_name":
            return _companies(f"{row.app}/{row.table.name}")[row.index]
        case "company":
            return dice.choice(_companies(f"{row.app}/{column.name}")[:_COMPANIES])
        case "address":
            return f"{dice.randint(10, 1999)} {dice.choice(_NAMES['street'])} {dice.choice(('St', 'Ave', 'Rd'))}"
        case "code":
            return f"{row.table.name[:3].upper()}-{1001 + row.index}"
    raise RefusedError(f"{row.table.name}.{column.name}: text cannot be like {like!r}.")


def _person(row: Row, name: str) -> str:
    """The same person for `customer_name`, `customer_email` and `customer_phone` of one record."""
    role = name.rpartition("_")[0]
    if role in ("", "full", "contact", "buyer", "tech") and (not role or {"email", "phone"} & row.table.columns.keys()):
        return row.person
    if named := row.cells.get(f"{role}_name") or row.cells.get(role):
        return str(named)
    if role == "owner":
        return row.dice(role).choice(_people(f"{row.app}/staff")[:_STAFF])
    return row.dice(role).choice(_people(f"{row.app}/public/{role}")[:_PUBLIC])


@cache
def _people(seed: str) -> list[str]:
    return _pairs(seed, _NAMES["first"], _NAMES["last"])


@cache
def _companies(seed: str) -> list[str]:
    return _pairs(seed, _NAMES["company"], _NAMES["trade"])


def _pairs(seed: str, firsts: list[str], lasts: list[str]) -> list[str]:
    """Distinct names, in which a word comes again only once its list is used up."""
    dice = random.Random(seed)
    firsts, lasts = dice.sample(firsts, len(firsts)), dice.sample(lasts, len(lasts))
    names = (f"{firsts[n % len(firsts)]} {lasts[n % len(lasts)]}" for n in range(len(firsts) * len(lasts)))
    return list(dict.fromkeys(names))
