"""Reads a formula such as `sum(price * quantity)`. It is parsed into these nodes, and never reaches SQL as text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from records.errors import InvalidError, LimitError, quoted

LONGEST_FORMULA = 500
DEEPEST_FORMULA = 20

AGGREGATES = ("count", "count_distinct", "sum", "avg", "min", "max")
BUCKETS = ("day", "week", "month", "quarter", "year")
WINDOWS = ("share", "rank", "previous", "change", "growth", "running")
OPERATORS = ("+", "-", "*", "/")

_TOKEN = re.compile(
    r"\s*(?:(?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2}(?![\w.]))"
    r"|(?P<number>(?:[0-9]{1,18}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})(?![\w.]))"
    r"|(?P<text>'(?:[^']|'')*')|`(?P<quoted>(?:[^`]|``)+)`"
    r"|(?P<name>[^\s()+*/,'`\"=<>!|%;-]+)|(?P<sign>\S))"
)
_SYNONYMS = {"average": "avg", "mean": "avg", "total": "sum", "date": "day"}


@dataclass(frozen=True)
class Name:
    path: str


@dataclass(frozen=True)
class Literal:
    value: Decimal | str


@dataclass(frozen=True)
class Call:
    """An operator is a function too."""

    function: str
    arguments: tuple["Node", ...]


Node = Name | Literal | Call


@lru_cache(maxsize=2048)
def parse(formula: str) -> Node:
    if len(formula) > LONGEST_FORMULA:
        raise LimitError(f"A formula may be at most {LONGEST_FORMULA} characters long.")
    return _Parser(formula).whole()


def parsed(formula: str, look_up: Callable[[str], object]) -> Node:
    """A name comes before a formula, since a field may be called `price (net)`. `look_up` raises for no such name."""
    try:
        look_up(formula)
    except InvalidError:
        # Words with no sign between them are a mistaken name, for which the fields are the better help.
        if any(sign in formula for sign in "()+-*/'`=<>%|") or formula.replace(".", "").isdigit():
            return parse(formula)
    return Name(formula)


def nodes(node: Node) -> Iterator[Node]:
    """Itself first, then all that it holds."""
    yield node
    if isinstance(node, Call):
        for each in node.arguments:
            yield from nodes(each)


def is_aggregate(node: Node) -> bool:
    return isinstance(node, Call) and node.function in AGGREGATES


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """From the top down. What `change` replaces is not looked into."""
    if (changed := change(node)) is not None:
        return changed
    if isinstance(node, Call):
        return Call(node.function, tuple(rewritten(each, change) for each in node.arguments))
    return node


def written(node: Node) -> str:
    """A formula that parses to the node."""
    if isinstance(node, Name):
        is_bare = node.path.replace(".", "_").isidentifier() and node.path[0] != "." and node.path.lower() != "distinct"
        return node.path if is_bare else "`" + node.path.replace("`", "``") + "`"
    if isinstance(node, Literal):
        return "'" + node.value.replace("'", "''") + "'" if isinstance(node.value, str) else f"{node.value:f}"
    if node.function not in OPERATORS:
        return f"{node.function}({', '.join(map(written, node.arguments))})"
    left, right = node.arguments
    return f"{_side(left, _binding(node) - 1)} {node.function} {_side(right, _binding(node))}"


def _side(node: Node, looser: int) -> str:
    return f"({written(node)})" if _binding(node) <= looser else written(node)


def _binding(node: Node) -> int:
    return {"+": 1, "-": 1, "*": 2, "/": 2}.get(node.function, 3) if isinstance(node, Call) else 3


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._tokens = [(match.lastgroup, match[match.lastgroup or 0]) for match in _TOKEN.finditer(formula)][::-1]

    def whole(self) -> Node:
        node = self._sum(0)
        if self._tokens:
            raise self._unexpected()
        level = [node]
        for _ in range(2 * DEEPEST_FORMULA):
            level = [inner for each in level if isinstance(each, Call) for inner in each.arguments]
        if level:
            raise self._too_deep()
        return node

    def _sum(self, depth: int) -> Node:
        return self._chain("+-", lambda: self._chain("*/", lambda: self._operand(depth)))

    def _chain(self, signs: str, part: Callable[[], Node]) -> Node:
        node = part()
        for _ in range(DEEPEST_FORMULA):
            if not (sign := self._take(signs)):
                return node
            node = Call(sign, (node, part()))
        raise self._too_deep()

    def _operand(self, depth: int) -> Node:
        if depth > DEEPEST_FORMULA:
            raise self._too_deep()
        if self._take("-"):
            return Call("-", (Literal(Decimal(0)), self._operand(depth + 1)))
        if self._take("("):
            return self._closed(self._sum(depth + 1))
        if not self._tokens or self._tokens[-1][0] == "sign":
            raise self._unexpected()
        kind, text = self._tokens.pop()
        if kind == "number":
            return Literal(Decimal(text))
        if kind in ("date", "text"):
            # Without its quotes a date would otherwise be a subtraction.
            return Literal(text if kind == "date" else text[1:-1].replace("''", "'"))
        if kind == "quoted":
            return Name(text.replace("``", "`"))
        return self._call(text.lower(), depth + 1) if self._take("(") else Name(text)

    def _call(self, function: str, depth: int) -> Node:
        arguments = []
        if function == "count" and len(self._tokens) > 2 and self._tokens[-1][1].lower() == "distinct":
            function, _ = "count_distinct", self._tokens.pop()
        if not (function == "count" and self._take("*")) and self._tokens[-1:] != [("sign", ")")]:
            arguments.append(self._sum(depth))
            while self._take(","):
                arguments.append(self._sum(depth))
        return self._closed(Call(_SYNONYMS.get(function, function), tuple(arguments)))

    def _closed(self, node: Node) -> Node:
        if not self._take(")"):
            raise self._unexpected()
        return node

    def _take(self, signs: str) -> str | None:
        is_next = self._tokens and self._tokens[-1][0] == "sign" and self._tokens[-1][1] in signs
        return self._tokens.pop()[1] if is_next else None

    def _unexpected(self) -> InvalidError:
        found = f"{quoted(self._tokens[-1][1])} is out of place" if self._tokens else "it ends too soon"
        return InvalidError(
            f"{quoted(self._formula)} is neither a field nor a formula: {found}. A formula has fields, numbers, "
            "'text', + - * / and functions, as in sum(price * quantity). Put a name with spaces in `backticks`. "
            'A condition goes beside it: {"value": "count()", "where": {...}}.'
        )

    def _too_deep(self) -> LimitError:
        return LimitError(f"A formula may be {DEEPEST_FORMULA} brackets deep, with {DEEPEST_FORMULA} terms in a row.")
