"""Approving with edits: a typed control for each value on a card, and the arguments that the controls come to."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from werkzeug.datastructures import MultiDict

from agent.gates import Gate
from agent.messages import Arguments
from blueprints.pages.inputs import LONGEST_EDITED_BYTES, Input, control_for, text_of, typed, value_of
from models import jsontext
from records.errors import InvalidError, RefusedError
from records.schema import Entity, Field
from records.values import EXACT, coerce, number
from records.view import View
from records.wording import common_value


@dataclass(frozen=True)
class Control:
    field: Field
    label: str
    input: Input
    proposed: Any = None
    # "add" or "multiply", where each record gets a number of its own.
    relative: str = ""

    @property
    def caption(self) -> str:
        return self.label + {"": "", "add": ": add", "multiply": ": change by %"}[self.relative]


def controls(view: View, gate: Gate) -> list[Control]:
    """None for a delete or an undo, which have no values to choose."""
    if gate.change.operation != "update" or gate.change.undoes:
        return []
    try:
        entity = view.entity(gate.change.entity)
        found = [_control(view, gate, entity, entity.field(name)) for name in gate.change.fields]
    except RefusedError:
        return []
    return [each for each in found if len(each.input.text.encode()) <= LONGEST_EDITED_BYTES]


def edited_arguments(view: View, gate: Gate, form: MultiDict[str, str]) -> Arguments | None:
    """None if every control was left alone. Raises for a value that its field does not take."""
    if not (offered := controls(view, gate)):
        raise InvalidError("This change can no longer be edited, so nothing was changed. Reject it, and ask again.")
    sent = ((control, typed(form, control.input.name)) for control in offered)
    edits = {each.field.name: _argument(view, each, text) for each, text in sent if text != each.input.text}
    return gate.call.arguments | jsontext.plain(edits) if edits else None


def _control(view: View, gate: Gate, entity: Entity, field: Field) -> Control:
    # A record's own form may be on the same page.
    name, label = f"edit.{quote(field.name, safe='')}", (entity.reference_in(field.name) or field).label
    given = gate.call.arguments.get(field.name)
    if field.is_number and isinstance(given, dict) and len(gate.change.records) > 1:
        [(verb, operand)] = given.items()
        amount = number(field, operand)
        shown = EXACT.subtract(amount, 1).scaleb(2, EXACT) if verb == "multiply" else amount
        return Control(field, label, Input(name, "number", f"{shown:f}", step="any"), relative=verb)
    [value] = common_value(gate.change, field.name)
    proposed = coerce(field, value, view.now)
    return Control(field, label, control_for(view, name, entity, field, text_of(field, proposed, view.now)), proposed)


def _argument(view: View, control: Control, text: str) -> Any:
    if control.relative:
        amount = number(replace(control.field, name=control.label), text)
        is_percent = control.relative == "multiply"
        return {control.relative: EXACT.add(Decimal(1), amount.scaleb(-2, EXACT)) if is_percent else amount}
    value = value_of(replace(control.field, label=control.label), text, view.now, control.proposed)
    if control.field.required and value is None:
        raise InvalidError(f"{control.label} is required.")
    return value
