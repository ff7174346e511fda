"""A formula in words, for a column's heading and for the reading of a query."""

from decimal import Decimal
from typing import cast

from records.analysis.formulas import OPERATORS, Call, Literal, Name, Node, is_aggregate
from records.analysis.routes import HIDDEN, Back
from records.analysis.scope import Scope
from records.names import in_sentence, snake_case
from records.schema import Field, Path, Reference

_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_PHRASES = {
    "count_distinct": "number of different {0} values",
    "count": "number with {0}",
    "avg": "average {0}",
    "min": "lowest {0}",
    "max": "highest {0}",
    "sum": "total {0}",
    "title": "{0}",
    "round": "{0}, rounded",
    "abs": "size of {0}",
    "month_number": "month of the year of {0}",
    "day_number": "day of the month of {0}",
    "coalesce": "{0} or else {1}",
    "share": "share of {0}",
    "rank": "rank by {0}",
    "previous": "previous {0}",
    "change": "change in {0}",
    "growth": "growth in {0}",
    "running": "running {0}",
}


def words(scope: Scope, node: Node) -> str:
    """As it reads mid-sentence."""
    if isinstance(node, Literal):
        return f'"{node.value}"' if isinstance(node.value, str) else f"{node.value:f}"
    if isinstance(node, Name):
        return _name(scope, node)
    if is_aggregate(node):
        return _aggregate(scope, node)
    if _is_or_zero(node):
        return words(scope, node.arguments[0])
    parts = [_operand(scope, each) for each in node.arguments]
    if node.function in OPERATORS:
        left = node.arguments[0]
        if isinstance(left, Call) and (left.function in ("*", "/") or node.function in ("+", "-")):
            parts[0] = words(scope, left)
        return f"{parts[0]} {_SIGNS[node.function]} {parts[1]}"
    if node.function == "concat":
        return " and ".join(
            part for part, each in zip(parts, node.arguments, strict=True) if not isinstance(each, Literal)
        )
    if node.function.endswith("_between"):
        return f"{node.function.partition('_')[0]} from {parts[0]} to {parts[1]}"
    phrase = _PHRASES.get(node.function, f"{node.function} of {{0}}").format(*parts)
    within = {"share": parts[1:], "rank": parts[1:]}.get(node.function, parts[2:] * (node.function != "coalesce"))
    return f"{phrase} within each {' and '.join(within)}" if within else phrase


def heading(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_for(node: Node) -> str:
    """What an item calls a value that was given no name: `sum_total` for sum(total)."""
    if isinstance(node, Call):
        name = {"+": "plus", "-": "minus", "*": "times", "/": "per"}.get(node.function)
        parts = list(map(name_for, node.arguments))
        return "_".join([parts[0], name, parts[1]] if name else [node.function, *parts])
    return snake_case(node.path if isinstance(node, Name) else str(node.value)) or "value"


def _is_or_zero(call: Call) -> bool:
    """That an empty discount is none goes without saying."""
    return call.function == "coalesce" and call.arguments[1:] == (Literal(Decimal(0)),)


def _operand(scope: Scope, node: Node) -> str:
    node = node.arguments[0] if isinstance(node, Call) and _is_or_zero(node) else node
    text = words(scope, node)
    return f"({text})" if isinstance(node, Call) and node.function in (*OPERATORS, "coalesce") else text


def _name(scope: Scope, node: Name) -> str:
    found = scope.route_of(node)
    if found is None:
        definition = scope.definitions.get(node.path)
        is_unnamed = node.path.startswith(HIDDEN) and isinstance(definition, Name | Literal | Call)
        return words(scope, cast(Node, definition)) if is_unnamed else scope.labels.get(node.path, node.path)
    if not found.steps and found.field:
        return in_sentence((scope.entity.reference_in(found.field.name) or found.field).label)
    if found.field and isinstance(found.steps[-1], Back):
        return f"{in_sentence(found.field.label)} of {in_sentence(found.steps[-1].label)}"
    steps = tuple(Reference(each.name, each.label, each.field, each.target, each.to) for each in found.steps)
    last = found.field and (found.entity.reference_in(found.field.name) or found.field)
    path = Path(steps if last else steps[:-1], found.entity, Field("", "string", (last or steps[-1]).label))
    return in_sentence(path.label)


def _aggregate(scope: Scope, call: Call) -> str:
    if not call.arguments:
        return f"number of {scope.entity.noun(2)}"
    [argument] = call.arguments
    found, inner = scope.route_of(argument), _operand(scope, argument)
    if call.function.startswith("count") and found:
        held = scope.holder_of(argument)
        if (
            found.many
            and call.function == "count_distinct"
            and not isinstance(found.steps[-1], Back)
            and not found.field
        ):
            return f"number of different {found.entity.noun(2)}"
        if found.field is None and not held:
            return f"number of {inner}"
        if held and call.function == "count_distinct":
            return f"number of different {scope.work.guard.shape.entities[held.steps[-1].target].noun(2)}"
    if call.function in ("min", "max") and found and found.field and found.field.is_time:
        return f"{'earliest' if call.function == 'min' else 'latest'} {inner}"
    if call.function == "sum" and inner.startswith(("total", "number of")):
        return f"sum of {inner}"
    if call.function in ("sum", "avg") and (inner.startswith("average") or isinstance(argument, Call)):
        return _PHRASES[call.function].format(f"of {words(scope, argument)}")
    return _PHRASES[call.function].format(inner)
