"""The one place where values, queries and changes are put into words."""

import calendar
import re
from dataclasses import replace
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from models import jsontext
from records.change import Change
from records.errors import InvalidError
from records.names import in_sentence, snake_case
from records.predicates import days_meant
from records.query import DEFAULT_LIMIT, Condition, Filter, Query, Sort
from records.schema import Entity, Field, Path
from records.values import EXACT, coerce_one, number
from records.view import View

_PHRASES = {
    "eq": "is",
    "ne": "is not",
    "gt": "is over",
    "gte": "is at least",
    "lt": "is under",
    "lte": "is at most",
    "in": "is",
    "not_in": "is not",
    "between": "is from",
    "contains": "contains",
    "starts_with": "starts with",
    "ends_with": "ends with",
    "regex": "matches the pattern",
}
_TIME_PHRASES = _PHRASES | {"gt": "is after", "gte": "is on or after", "lt": "is before", "lte": "is on or before"}
_IDENTIFIERS = {"id", "number", "no", "code", "year", "zip", "postcode", "extension", "phone"}
_MOST_LISTED = 8
_CALENDAR = re.compile(r"[0-9]{4}(-(?P<month>[0-9]{2})|-(?P<quarter>[qQ][1-4]))?")
_WINDOW = re.compile(r"(last|next) [0-9]")


def show(field: Field, value: Any, now: datetime) -> str:
    """A value as a person reads it; empty for none. It may have been through JSON on its way here."""
    if value is None:
        return ""
    if field.type == "json":
        return jsontext.dumps(value)
    if isinstance(value, list):
        return ", ".join(show(field, each, now) for each in value)
    try:
        value = number(field, value) if field.type in ("integer", "float") else coerce_one(field, value, now)
    except InvalidError:
        return str(value)
    if field.form not in ("", "day"):
        return _formed(field, value)
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, datetime):
        return f"{_day(value)}, {value:%H:%M:%S}".removesuffix(":00")
    if isinstance(value, date):
        return _day(value)
    if isinstance(value, Decimal):
        return f"{_rounded(field, value):{',' * is_quantity(field)}f}"
    return str(value)


def is_quantity(field: Field) -> bool:
    """Whether it is a number to count with, and not an id or a year."""
    is_label = field.unique or snake_case(field.name).rpartition("_")[2] in _IDENTIFIERS
    return field.is_number and (field.form == "percent" or not (field.form or is_label))


def _formed(field: Field, value: Any) -> str:
    match field.form:
        case "week":
            return f"Week of {_day(value)}"
        case "month":
            return f"{calendar.month_abbr[int(value[-2:])]} {value[:-3]}"
        case "quarter":
            return f"{value[-2:]} {value[:-3]}"
        case "weekday":
            return calendar.day_name[int(value) - 1]
        case "percent":
            return f"{value:,.1f}%"
    return str(value)


def _rounded(field: Field, value: Decimal) -> Decimal:
    """An average or a ratio, to its places, or to three digits where that is more."""
    if field.type != "float" or not field.scale:
        return value
    rounded = value.quantize(Decimal(1).scaleb(-field.scale), ROUND_HALF_UP, EXACT)
    if value.adjusted() + field.scale >= 2:
        return rounded
    finer = value.quantize(Decimal(1).scaleb(value.adjusted() - 2), ROUND_HALF_UP, EXACT).normalize()
    return rounded if finer == rounded else finer


def describe_query(view: View, query: Query) -> str:
    """Such as: orders where freight is over 500, sorted by freight (highest first)."""
    entity = view.entity(query.entity)
    words = entity.noun(2)
    if query.filter is not None:
        words += f" where {describe_filter(view, entity, query.filter)}"
    if query.sort and query.limit:
        words += ", sorted by " + ", then ".join(_sort(view, entity, each) for each in query.sort)
    if query.offset:
        words += f", skipping {query.offset:,}"
    if 0 < query.limit < DEFAULT_LIMIT:
        words += f", first {query.limit}" + " only" * (query.limit == 1)
    return words


def describe_filter(view: View, entity: Entity, filter_: Filter, *, nested: bool = False) -> str:
    if isinstance(filter_, Condition):
        return _condition(view, view.path(entity.name, filter_.path), filter_)
    joint = " or " if filter_.op == "or" else " and "
    words = joint.join(describe_filter(view, entity, each, nested=True) for each in filter_.conditions)
    if filter_.op == "not":
        return f"not ({words})"
    return f"({words})" if nested and len(filter_.conditions) > 1 else words


def describe_change(view: View, change: Change) -> str:
    """Such as: Update ticket "Printer jam": status open → closed."""
    entity, records = view.entity(change.entity), change.records
    which = f'{entity.noun()} "{records[0].title}"' if len(records) == 1 else entity.counted(len(records))
    words = f"{change.operation.capitalize()} {which}{f' where {change.where}' if change.where else ''}"
    if change.operation != "update":
        return words
    edits = []
    for name in dict.fromkeys(name for record in records for name in record.after):
        path = view.path(entity.name, name)
        values = [record.after[name] for record in records if name in record.after]
        new = _named(view, path, values[0]) if values.count(values[0]) == len(values) else "a new value for each"
        old = f" {_named(view, path, records[0].before[name])}" if len(records) == 1 else ""
        edits.append(f"{path_label(path)}{old} → {new}")
    return f"{words}: {', '.join(edits)}"


def _day(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


def label_of(entity: Entity, field: Field) -> str:
    """A field as it reads mid-sentence. One that holds a reference goes by the reference's name."""
    return in_sentence((entity.reference_in(field.name) or field).label)


def path_label(path: Path) -> str:
    return in_sentence(path.label) if path.steps else label_of(path.entity, path.field)


def _named(view: View, path: Path, value: Any) -> str:
    """A value, or the title of the record that it refers to."""
    if value in (None, ""):
        return "empty"
    reference = path.entity.reference_in(path.field.name)
    if reference and (record := view.referred(reference, [value]).get(value)):
        return view.entity(reference.target).title(record)
    words = show(path.field, value, view.now)
    return words if len(words) <= 120 else f"{words[:120]}…"


def _condition(view: View, path: Path, condition: Condition) -> str:
    label, op, value = path_label(path), condition.op, condition.value
    if op == "exists":
        present = coerce_one(Field(op, "boolean", op), value, view.now)
        return f"{label} is {'not empty' if present else 'empty'}"
    if op in ("contains", "starts_with", "ends_with", "regex"):
        return f'{label} {_PHRASES[op]} "{value}"'
    if path.field.is_list and value not in (None, ""):
        return f"{label} {'includes' if op == 'eq' else 'does not include'} {value}"
    members = value if op in ("in", "not_in", "between") else (value,)
    words = [_operand(view, path, each) for each in members[:_MOST_LISTED]]
    if len(members) > _MOST_LISTED:
        words.append(f"{len(members) - _MOST_LISTED:,} more")
    if op == "not_in" and len(words) > 1:
        return f"{label} is neither {' nor '.join(words)}"
    joined = f" {'to' if op == 'between' else 'or'} ".join(words) or "one of no values"
    phrase = (_TIME_PHRASES if path.field.is_time else _PHRASES)[op]
    if op in ("eq", "ne") and path.field.is_time and (_CALENDAR.fullmatch(str(value)) or _WINDOW.match(str(value))):
        phrase += " in"
    return f"{label} {phrase} {joined}"


def _operand(view: View, path: Path, value: Any) -> str:
    if path.field.is_time and value not in (None, "") and (days := days_meant(path.field, value, view.now)):
        ran = _day(days.first) if days.first == days.last else f"{_day(days.first)} to {_day(days.last)}"
        if named := _CALENDAR.fullmatch(str(value)):
            part = f"{days.first:%B}" if named["month"] else (named["quarter"] or "").upper()
            return f"{part} {days.first.year}".strip()
        if str(value).startswith(days.first.isoformat()):
            return ran
        return f"{'the ' * bool(_WINDOW.match(str(value)))}{value} ({ran})"
    if path.field.is_number and value not in (None, "") and not path.entity.reference_in(path.field.name):
        # As it was asked, without the field's trailing zeros.
        return show(replace(path.field, type="float", scale=0), value, view.now)
    return _named(view, path, value)


def _sort(view: View, entity: Entity, sort: Sort) -> str:
    path = view.path(entity.name, sort.path)
    if path.field.is_time:
        directions = ("earliest first", "latest first")
    elif path.field.type == "boolean":
        directions = ("no first", "yes first")
    else:
        directions = ("lowest first", "highest first") if path.field.is_number else ("A to Z", "Z to A")
    return f"{in_sentence(path.label)} ({directions[sort.descending]})"
