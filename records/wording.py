"""The one place where values and changes are put into words."""

import calendar
from datetime import date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from models import jsontext
from records.change import Change, Receipt
from records.errors import InvalidError
from records.names import in_sentence, snake_case
from records.schema import Entity, Field, Path, Reference
from records.values import EXACT, coerce_one, number
from records.view import View

_AMOUNTS = {
    "total",
    "subtotal",
    "amount",
    "revenue",
    "sales",
    "freight",
    "fee",
    "fine",
    "tax",
    "balance",
    "paid",
}
_RATES = {"unit", "rate", "per", "percent", "average", "avg"}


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
        return f"{day_in_words(value)}, {value:%H:%M:%S}".removesuffix(":00")
    if isinstance(value, date):
        return day_in_words(value)
    if isinstance(value, Decimal):
        return f"{_rounded(field, value):{',' * field.is_quantity}f}"
    return str(value)


def is_amount(field: Field) -> bool:
    """Whether its sum is likely to mean something, as that of a price or a rate does not."""
    words = set(snake_case(field.name).split("_"))
    return field.type in ("decimal", "float") and field.is_quantity and bool(words & _AMOUNTS) and not words & _RATES


def _formed(field: Field, value: Any) -> str:
    match field.form:
        case "week":
            return f"Week of {day_in_words(value)}"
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
    """An average, a ratio or a product, to its places, or to three digits where that is more."""
    places = field.shown_places
    if not places or (field.type != "float" and places == field.scale):
        return value
    rounded = value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP, EXACT)
    if value.adjusted() + places >= 2:
        return rounded
    finer = value.quantize(Decimal(1).scaleb(value.adjusted() - 2), ROUND_HALF_UP, EXACT).normalize()
    return rounded if finer == rounded else finer


def describe_change(view: View, change: Change) -> str:
    """Such as: Update ticket "Printer jam": status open → closed."""
    entity, records = view.entity(change.entity), change.records
    words = f"{change.proposal} {_which(entity, records[0].title, len(records))}"
    words += f" where {change.where}" * bool(change.where)
    if change.operation != "update":
        return words
    edits = []
    for name in change.fields:
        path = view.path(entity.name, name)
        new = new_value(view, change, name) or "a new value for each"
        old = f" {named(view, path, records[0].before[name])}" if len(records) == 1 else ""
        edits.append(f"{path_label(path)}{old} → {new}")
    return f"{words}: {', '.join(edits)}"


def describe_receipt(view: View, receipt: Receipt) -> str:
    """Such as: Updated ticket "Printer jam". A record goes by the title that it has now."""
    change, entity = receipt.change, view.entity(receipt.change.entity)
    return f"{change.outcome} {_which(entity, entity.title(receipt.items[0]), len(receipt.items))}"


def new_value(view: View, change: Change, name: str) -> str:
    """What the field becomes in all the records, such as "closed" or "+5% each"; or else empty."""
    if len(change.records) > 1 and name in change.adjustments:
        return f"{change.adjustments[name]} each"
    value = common_value(change, name)
    return named(view, view.path(change.entity, name), *value) if value else ""


def common_value(change: Change, name: str) -> list[Any]:
    """The one value that the change gives the field; empty where it gives several."""
    values = [record.after[name] for record in change.records if name in record.after]
    return values[:1] if values.count(values[0]) == len(values) else []


def _which(entity: Entity, title: str, count: int) -> str:
    if count > 1:
        return entity.counted(count)
    # A record with nothing to name it has its noun in its title.
    return title if not entity.title_fields else f'{entity.noun()} "{title}"'


def day_in_words(day: date) -> str:
    return f"{day.day} {day:%b} {day.year}"


def label_of(entity: Entity, field: Field) -> str:
    """A field as it reads mid-sentence. One that holds a reference goes by the reference's name."""
    return in_sentence((entity.reference_in(field.name) or field).label)


def path_label(path: Path) -> str:
    return in_sentence(path.label) if path.steps else label_of(path.entity, path.field)


def named(view: View, path: Path, value: Any) -> str:
    """A value, or the title of the record that it refers to or is the uuid of."""
    if value in (None, ""):
        return "empty"
    reference = path.entity.reference_in(path.field.name)
    if path.field.name == "uuid" and "read" in path.entity.operations:
        reference = Reference("", "", "uuid", path.entity.name, "uuid")
    if reference and (record := view.referred(reference, [value]).get(value)):
        return view.entity(reference.target).title(record)
    words = show(path.field, value, view.now)
    return words if len(words) <= 120 else f"{words[:120]}…"
