"""Refusals: the person or model that asked must act, and the message tells them how."""

import reprlib
from collections.abc import Iterable
from itertools import islice

from pydantic import ValidationError


class RefusedError(Exception):
    """Nothing was written. The message is safe to show to whoever asked."""


class InvalidError(RefusedError):
    """The request is malformed, or names something that does not exist for this caller."""


class NotFoundError(RefusedError):
    """Missing, or out of the caller's reach: the two are never told apart."""


class DeniedError(RefusedError):
    """The policy does not allow it."""


class ConflictError(RefusedError):
    """It clashes with what is stored."""


class LimitError(InvalidError):
    """Past a documented limit, which the message names."""


class UndecidedError(InvalidError):
    """Only the person can settle it. `advice` names the command's option, which a page has a control for."""

    def __init__(self, cause: str, advice: str) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause = cause


def quoted(value: object, longest: int = 60) -> str:
    """Someone's input, short enough to repeat in a message."""
    # `str` would follow a nested value to any depth.
    whole = reprlib.repr(value) if isinstance(value, list | dict) else str(value)
    text = whole.encode(errors="replace").decode().replace("\0", "\\0")
    return f'"{text[:longest]}…"' if len(text) > longest else f'"{text}"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


def problems(error: ValidationError) -> str:
    """Pydantic's findings as one line that names each place."""
    found = []
    for problem in islice(error.errors(include_url=False, include_input=False), 10):
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = "unknown key"
        found.append(f"{place.lstrip('.')}: {reason}" if place else reason)
    return "; ".join(found)
