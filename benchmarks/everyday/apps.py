"""An app's entities as the generator needs them: the document's schemas, and the recipes written for them."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from records.names import snake_case

QUESTIONS = Path(__file__).parent / "questions"
_TITLES = ("name", "full_name", "title", "business_name", "subject", "display_name")


class RefusedError(Exception):
    """A recipe or a question that cannot be used. The message says which, and why."""


class Recipe(BaseModel):
    """How to fill one field. README.md explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    pick: list[Any] = []
    each: list[Any] = []
    like: str = ""
    text: str = ""
    source: str = ""
    range: tuple[float, float] | None = None
    step: float | None = None
    days: tuple[int, int] | None = None
    after: str = ""
    blank: float | None = None
    when: list[str] = []
    sql: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    required: bool = False
    values: tuple[str, ...] = ()
    # The entity whose uuid it holds, where the document declares a reference or a parent.
    target: str = ""


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Column]
    recipes: dict[str, Recipe]
    rows: int | None

    @property
    def title(self) -> str | None:
        """The column that names a record."""
        words = self.name.split("_")
        own = [f"{word}_name" for word in words] + [f"{words[-1]}_{end}" for end in ("number", "code", "label")]
        return next((name for name in (*_TITLES[:2], *own, *_TITLES[2:]) if name in self.columns), None)

    @property
    def state(self) -> str | None:
        return next((name for name in self.columns if name == "status" or name.endswith(("_state", "_stage"))), None)


def read_app(document: Path) -> dict[str, Table]:
    """The tables of an app document, with the recipes of the TOML file that is named after it, if there is one."""
    written: dict[str, dict[str, Any]] = {}
    for path in QUESTIONS.glob(f"*/{document.stem}.toml"):
        written |= tomllib.loads(path.read_text(encoding="utf-8"))
    tables = {}
    for schema in json.loads(document.read_text(encoding="utf-8"))["schemas"]:
        name, columns = snake_case(schema["name"]), _columns(schema)
        entries = written.pop(name, {})
        rows = entries.pop("rows", None)
        if unknown := entries.keys() - columns.keys():
            raise RefusedError(f"{document.stem}.toml: {name} has no field {', '.join(sorted(unknown))}.")
        recipes = {
            field: Recipe(pick=entry) if isinstance(entry, list) else Recipe.model_validate(entry)
            for field, entry in entries.items()
        }
        tables[name] = Table(name, columns, recipes, rows)
    if written:
        raise RefusedError(f"{document.stem}.toml: the app has no entity {', '.join(written)}.")
    return tables


def _columns(schema: dict[str, Any]) -> dict[str, Column]:
    columns = [Column("uuid", "string", required=True), Column("created_at", "datetime", required=True)]
    for each in schema["attributes"]:
        required = bool(each.get("mandatory") or each.get("required"))
        columns.append(Column(each["name"], each["type"], required, tuple(each.get("values", ()))))
    if schema["parent_type"] != "tenant":
        columns.append(Column("parent_uuid", "string", required=True, target=schema["parent_type"]))
    for reference in schema.get("references", ()):
        target = snake_case(reference["name"])
        columns.append(Column(f"{target}_uuid", "string", target=target))
    return {column.name: column for column in columns}
