"""One filter as different rows spell it: to a customer `orders.status`, and to the order itself `status`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from records.analysis.formulas import Name, Node, parsed, rewritten, written
from records.errors import InvalidError, quoted
from records.query import Condition, Filter, Other, Tally, all_of, conditions_in, conjuncts

if TYPE_CHECKING:
    from records.analysis.scope import Scope

Reading = Callable[[str], Node]


def names_in(scope: "Scope", filter_: Filter) -> Iterator[str]:
    """All but `today` and `now`, which are the same to any row."""
    for condition in conditions_in(filter_):
        value = condition.value.value if isinstance(condition.value, Tally) else condition.value
        for formula in (condition.path, *([value.formula] if isinstance(value, Other) else ())):
            yield from scope.names_in(scope.node(formula))


def renamed(filter_: Filter, read: Reading, rename: Callable[[str], str]) -> Filter:
    """A filter inside a condition is about other rows, and stays as it is."""

    def formula(given: str) -> str:
        node = rewritten(read(given), lambda each: Name(rename(each.path)) if isinstance(each, Name) else None)
        return node.path if isinstance(node, Name) else written(node)

    def operand(value: object) -> object:
        if isinstance(value, Tally):
            return replace(value, value=operand(value.value))
        return Other(formula(value.formula)) if isinstance(value, Other) else value

    if isinstance(filter_, Condition):
        return Condition(formula(filter_.path), filter_.op, operand(filter_.value))
    return replace(filter_, conditions=tuple(renamed(each, read, rename) for each in filter_.conditions))


def spelled_out(scope: "Scope", filter_: Filter, way: str, *, is_where: bool = False) -> Filter:
    """A filter on the rows that `way` leads to, in paths from `scope`. It may name their fields with or without it.

    The `where` of an aggregate may also name the fields of `scope`, where those rows have none of the name.
    """
    first = f"{way.partition('.')[0]}."

    def full(name: str) -> str:
        theirs = f"{way}.{name}"
        choices = [theirs, *[name] * (name.startswith(first) or (is_where and f"{name}." != first))]
        # Beside sum(reports.salary), `reports.city` is the city of those very reports.
        for choice in reversed(choices) if is_where and name.startswith(first) else choices:
            if scope.knows(choice):
                return choice
        if not scope.is_moment(name):
            scope.route_of(Name(name if name.startswith(first) else theirs))
        return name

    return renamed(filter_, lambda formula: parsed(formula, full), full)


def split(scope: "Scope", filter_: Filter | None, many: str) -> tuple[Filter | None, Filter | None]:
    """The parts about the rows of `scope`, and those about the related rows `many`, as these spell them."""
    prefix, own, theirs = f"{many}.", [], []
    for part in conjuncts(filter_):
        names = list(names_in(scope, part))
        outside = [name for name in names if not name.startswith(prefix)]
        if not outside:
            theirs.append(renamed(part, scope.node, lambda name: name.removeprefix(prefix)))
        elif len(outside) == len(names):
            own.append(part)
        else:
            raise InvalidError(
                f"One condition mixes the fields of {many} with {quoted(outside[0])}, which is not theirs. "
                f"Reach it by a path from {many}, or give each a condition of its own."
            )
    return all_of(*own), all_of(*theirs)
