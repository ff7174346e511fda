"""Which column plays which part in a chart, and which kind of chart suits them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from files.output import timeline
from files.output.table import Table
from records.errors import InvalidError, listed, quoted
from records.names import fold
from records.schema import Field

Kind = Literal["bar", "line", "area", "pie", "scatter"]


@dataclass(frozen=True)
class Roles:
    kind: Kind
    # Together they name a category. There are none for a single row of totals.
    x: tuple[Field, ...]
    y: tuple[Field, ...]
    # Together they name a series.
    series: tuple[Field, ...]
    # No one chose `y`, so some of it may be left out.
    is_y_open: bool


def roles_of(table: Table, kind: Kind | None, x: str | None, y: Sequence[str], series: str | None) -> Roles:
    if kind is not None and kind not in get_args(Kind):
        raise InvalidError(f"There is no {quoted(kind)} chart. The kinds are: {listed(get_args(Kind))}.")
    across = _column(table, x, "x") if x else None
    split = [_column(table, series, "series")] if series else []
    chosen = list(dict.fromkeys(_column(table, name, "y") for name in y))
    keys = [field for field in table.columns if field.name in table.keys]
    quantities = [field for field in table.columns if field not in keys and _is_figure(field, table)]
    if wrong := [field for field in chosen if not field.is_number]:
        numbers = listed(field.name for field in table.columns if field.is_number)
        raise InvalidError(f"y takes numbers, and {quoted(wrong[0].name)} holds none. Columns of numbers: {numbers}.")
    if across in split:
        raise InvalidError("x and series name the same column. Leave series out, or name another.")
    free = [field for field in table.columns if field not in (*split, *chosen) and not field.is_json]
    across = across or _across(table, kind, free, [field for field in quantities if field in free], bool(chosen))
    figures = chosen or [field for field in quantities if field not in (across, *split)]
    if not figures:
        raise InvalidError(
            "A chart needs a number to draw, and this result has none. Count or total it first, such as a count by "
            f"one of: {listed(field.name for field in table.columns if not field.is_json)}."
        )
    kind = kind or ("bar" if table.total == 1 else _suited(across, keys))
    if kind == "scatter":
        if across is None or not (across.is_number or timeline.is_time(across)):
            raise InvalidError("A scatter chart needs a number or a date for x, and a number for y. Try a bar chart.")
        # Of keys, only a second one tells series apart: the first names each point.
        others = [key for key in keys if key != across][0 if across in keys else 1 :]
        return Roles(kind, (across,), tuple(figures), tuple(split or others), not chosen)
    split += [key for key in keys if key not in (across, *split, *chosen)]
    if across is None and table.total > 1:
        raise InvalidError(f"Name the column for x: one of {listed(field.name for field in table.columns)}.")
    named = () if across is None else (across,)
    if kind != "pie":
        return Roles(kind, named, tuple(figures), tuple(split), not chosen)
    if not named and len(chosen) < 2:
        raise InvalidError("A pie shows how groups share a total, and this result is one row. Group it by a field.")
    if named and len(chosen) > 1:
        raise InvalidError("A pie shows one figure. Name one column for y, or ask for a bar chart.")
    return Roles(kind, (*named, *split), tuple(figures), (), not chosen)


def _is_figure(field: Field, table: Table) -> bool:
    # A grouped figure may be named after what it counts, such as `count_order_id`.
    return field.is_quantity or (bool(table.keys) and field.is_number and not field.form)


def _across(
    table: Table, kind: Kind | None, free: Sequence[Field], quantities: Sequence[Field], has_y: bool
) -> Field | None:
    keys = [field for field in free if field.name in table.keys]
    spare = quantities if has_y else quantities[:-1]
    times = [field for field in keys or free if timeline.is_time(field)]
    # Steward's own `uuid` and times say little about a record.
    own = sorted((field for field in free if field not in quantities), key=lambda field: field.automatic)
    names = [field for field in own if (field.is_text or timeline.is_time(field)) and not field.automatic]
    if kind == "scatter":
        choices = [*spare, *times, *(key for key in keys if key.is_number)]
    elif keys:
        choices = [*times, *keys]
    elif kind in ("line", "area"):
        choices = [*(field for field in own if field in times), *names, *own]
    else:
        choices = [*names, *own]
    return next(iter([*choices, *(spare if table.total > 1 else ())]), None)


def _suited(across: Field | None, keys: Sequence[Field]) -> Kind:
    if across is not None and timeline.is_time(across):
        return "line"
    return "scatter" if across is not None and across not in keys and across.is_quantity else "bar"


def _column(table: Table, name: str, part: str) -> Field:
    by_name = (field for field in table.columns if name in (field.name, *field.aliases))
    by_words = (field for field in table.columns if fold(name) in (fold(field.name), fold(field.label)))
    field = next(by_name, None) or next(by_words, None)
    if field is None or field.is_json:
        names = listed(each.name for each in table.columns if not each.is_json)
        raise InvalidError(f"The result has no column {quoted(name)} to use for {part}. Its columns are: {names}.")
    return field
