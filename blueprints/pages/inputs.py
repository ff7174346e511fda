"""The control that suits a field, and a value on its way into one and back."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, Literal

import msgspec
from werkzeug.datastructures import MultiDict

from blueprints.pages.listing import record_url
from models import jsontext
from records.errors import InvalidError, quoted
from records.schema import Entity, Field
from records.values import coerce, coerce_one
from records.view import View
from records.wording import show

Kind = Literal["text", "long", "lines", "json", "number", "date", "datetime-local", "select", "checks", "picker"]

# Several such fields, percent-encoded, still fit in one request.
LONGEST_EDITED_BYTES = 50_000

_LINE_END = re.compile(r"\r\n?")
_LONGEST_LINE = 200
_UNAVAILABLE = "A record that is not available"


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    # What it holds. For checkboxes, the ticked values, one to a line.
    text: str = ""
    # Values and their words.
    options: tuple[tuple[str, str], ...] = ()
    step: str = ""
    # A picker's: the title of the record that it holds, and where it searches.
    title: str = ""
    source: str = ""


def control_for(view: View, name: str, entity: Entity, field: Field, text: str) -> Input:
    """For setting one of the entity's fields."""
    if entity.reference_in(field.name) is None:
        return input_for(view, name, field, text)
    return picker_for(view, name, entity, field, text, record_url(entity, "choices", path=field.name))


def input_for(view: View, name: str, field: Field, text: str = "") -> Input:
    if field.type == "json":
        return Input(name, "json", text)
    if values := field.values or ((True, False) if field.type == "boolean" and not field.is_list else ()):
        options = {_member_text(field, each, view.now): show(field, each, view.now) for each in values}
        if field.is_list:
            return Input(name, "checks", text, tuple(options.items()))
        return Input(
            name, "select", text, tuple(({text: text} | options if text and text not in options else options).items())
        )
    if field.is_list:
        return Input(name, "lines", text)
    if field.is_number:
        return Input(
            name, "number", text, step="any" if field.type == "float" else f"{Decimal(1).scaleb(-field.scale):f}"
        )
    if field.type == "datetime":
        return Input(name, "datetime-local", text, step="1" if text.count(":") == 2 else "60")
    if field.type == "date":
        return Input(name, "date", text)
    # A one-line box would drop the line breaks.
    return Input(name, "long" if field.type == "text" or "\n" in text or len(text) > _LONGEST_LINE else "text", text)


def picker_for(view: View, name: str, entity: Entity, field: Field, text: str, source: str) -> Input:
    """`field` holds one of the entity's references. A record out of reach reads as one that is missing."""
    reference = entity.reference_in(field.name)
    assert reference is not None
    title = _UNAVAILABLE if text and reference.to == "uuid" else text
    with suppress(InvalidError):
        for record in view.referred(reference, [coerce(field, text, view.now)]).values():
            title = view.entity(reference.target).title(record)
    return Input(name, "picker", text, title=title, source=source)


def typed(given: MultiDict[str, str], name: str) -> str:
    """What a control sent, spelled as `text_of` would if it was left alone."""
    return _LINE_END.sub("\n", "\n".join(given.getlist(name)))


def text_of(field: Field, value: Any, now: datetime) -> str:
    """It may say less than the value does, so it must never be written back unless it was changed."""
    if value is None:
        return ""
    if field.type == "json":
        return pretty_json(value)
    if not field.is_list:
        return _member_text(field, value, now)
    if field.values:
        return "\n".join(_member_text(field, each, now) for each in field.values if each in value)
    # In full, since the members that a person leaves alone are written again with the rest.
    members = (
        [str(each) for each in jsontext.plain(value)]
        if field.type != "boolean"
        else [show(field, each, now) for each in value]
    )
    lines = "\n".join(members)
    return lines if "\r" not in lines and _members(lines) == members else pretty_json(value)


def value_of(field: Field, text: str, now: datetime, stored: Any = None) -> Any:
    """Raises `InvalidError`, which calls the field by its label. `stored` settles what the text cannot say."""
    field = replace(field, name=field.label)
    if field.type == "json":
        try:
            return coerce(field, jsontext.loads(text) if text.strip() else None, now)
        except ValueError as error:
            raise InvalidError(f'{field.label} takes JSON, such as {{"size": 3}}. {error}.') from error
    if field.is_list:
        return coerce(field, _members(text), now)
    if field.type == "datetime" and text:
        return _clock_time(field, text, now, stored)
    return coerce(field, text.replace("\n", "\r\n") if isinstance(stored, str) and "\r\n" in stored else text, now)


def pretty_json(value: object) -> str:
    return msgspec.json.format(jsontext.dumps(value), indent=2)


def _member_text(field: Field, value: Any, now: datetime) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime):
        # As a browser spells it: no seconds where they are zero.
        return value.astimezone(now.tzinfo).replace(tzinfo=None).isoformat(timespec="seconds").removesuffix(":00")
    return f"{value:f}" if isinstance(value, Decimal) else _LINE_END.sub("\n", str(value))


def _members(text: str) -> list[Any]:
    """One to a line; or a JSON list, for members that lines cannot hold."""
    if text.startswith("["):
        with suppress(ValueError):
            return list(jsontext.loads(text))
    return [line for line in text.split("\n") if line.strip()]


def _clock_time(field: Field, text: str, now: datetime, stored: Any) -> datetime:
    moment: datetime = coerce_one(field, text, now)
    with suppress(ValueError):
        clock = datetime.fromisoformat(text)
        if clock.tzinfo is None:
            if moment.astimezone(now.tzinfo).replace(tzinfo=None) != clock:
                raise InvalidError(
                    f"The clocks in {now.tzinfo} skip {quoted(text.replace('T', ' '))}. Choose another time."
                )
            # Within an hour that comes twice, a time stays in the same one of the two.
            if isinstance(stored, datetime) and stored.fold:
                moment = coerce_one(field, clock.replace(tzinfo=now.tzinfo, fold=1).astimezone(UTC), now)
    return moment
