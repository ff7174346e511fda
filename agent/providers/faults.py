"""What went wrong with a model's server, and how to say it. A server's own words are read, and never passed on."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

import httpx2

from agent.providers.base import TOO_MANY_STEPS
from agent.providers.endpoint import SettingNames

Cause = Literal[
    "unreachable", "certificate", "dropped", "silent", "key", "address", "redirect", "model", "busy", "failing",
    "refused", "tools", "markup", "overflow", "unfinished", "length", "steps",
]  # fmt: skip

_ADMIN = "An administrator should"
_MESSAGES: dict[Cause, str] = {
    "unreachable": f"The connection to the model failed. {_ADMIN} check that its server is running, and {{url}}.",
    "certificate": f"The model's server has a certificate that is not trusted. {_ADMIN} check it, and {{url}}.",
    "dropped": "The connection to the model broke off, so none of its reply was acted on. Ask again.",
    "silent": "The model took too long to answer. Try again.",
    "key": f"The model's server refused the key. {_ADMIN} check {{key}}.",
    "address": f"No model was found at the server's address. {_ADMIN} check {{url}} and {{model}}.",
    "redirect": f"The model's server redirects elsewhere, which is never followed. {_ADMIN} check {{url}}.",
    "model": f"The server does not know the model. {_ADMIN} check {{model}}.",
    "busy": "The model is taking too many requests. Try again in a moment.",
    "failing": "The model could not answer. Try again in a moment.",
    "refused": f"The model could not answer: its server refused the request. {_ADMIN} run the test on the Model page.",
    "tools": f"The model or its server is not set up to call tools. {_ADMIN} run the test on the Model page.",
    "markup": (
        "The model wrote a tool call as text, so nothing was run: its server is not set up to read this model's calls. "
        f"{_ADMIN} run the test on the Model page."
    ),
    "overflow": f"The request was too long for the model's context. {_ADMIN} run the test on the Model page.",
    "steps": TOO_MANY_STEPS,
    "unfinished": "The model's reply broke off, so none of it was acted on. Ask again.",
    "length": "The model's reply broke off at its length limit, so none of it was acted on. Ask for less at a time.",
}
_PASSING: frozenset[Cause] = frozenset({"unreachable", "dropped", "busy", "failing"})

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (?:context|model) length|"
    r"(?:exceed|greater than|longer than|too large for)[^.]{0,60}context|context (?:size|length)[^.]{0,20}exceed",
    re.IGNORECASE,
)
_CONTEXT_SIZE = re.compile(
    r'"n_ctx":\s*(\d{3,8})|(\d{3,8}) maximum context|(?:context|model) (?:length|size|window)\D{0,12}(\d{3,8})'
)
_NO_TOOLS = re.compile(
    r"not support tools|enable-auto-tool-choice|--jinja|(?:tool|function)[\w ]{0,16} not (?:supported|enabled)",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model_not_found|invalid[ _]model|model is required|model\b.{0,200}(?:not found|does not exist)", re.IGNORECASE
)
LONGEST_BODY_READ = 8192


class Fault(Exception):
    """`wait` is the seconds that the server asked for, and `window` the size of context that it said it has."""

    def __init__(self, cause: Cause, status: int = 0, wait: float | None = None, window: int | None = None) -> None:
        super().__init__(f"{cause} (HTTP {status})" if status else cause)
        self.cause = cause
        self.status = status
        self.wait = wait
        self.window = window

    @property
    def may_pass(self) -> bool:
        return self.cause in _PASSING

    def message(self, settings: SettingNames) -> str:
        return _MESSAGES[self.cause].format_map(vars(settings))


def refusal(status: int, headers: Mapping[str, str], body: str) -> Fault:
    """The body counts before the status: llama.cpp has answered 500, and 200, to what no retry would cure."""
    body = body[:LONGEST_BODY_READ]
    if status in (401, 403, 429) or 300 <= status < 400:
        return Fault("redirect" if status < 400 else "busy" if status == 429 else "key", status, _wait(headers))
    if status == 413 or _OVERFLOW.search(body):
        size = _CONTEXT_SIZE.search(body)
        return Fault("overflow", status, window=int(size[size.lastindex or 0]) if size else None)
    if _NO_TOOLS.search(body):
        return Fault("tools", status)
    if _NO_MODEL.search(body):
        return Fault("model", status)
    if status == 408 or (status >= 500 and status != 501):
        return Fault("failing", status, _wait(headers))
    return Fault("unfinished" if status == 200 else "address" if status in (404, 405, 501) else "refused", status)


def broken(error: httpx2.HTTPError) -> Fault:
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return Fault("certificate" if "certificate" in str(error).lower() else "unreachable")
    return Fault("silent" if isinstance(error, httpx2.TimeoutException) else "dropped")


def _wait(headers: Mapping[str, str]) -> float | None:
    asked = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", asked):
        return float(asked)
    # By the server's own clock, which may not agree with this one.
    until, now = _moment(asked), _moment(headers.get("Date", "")) or datetime.now(UTC)
    return max(0.0, (until - now).total_seconds()) if until else None


def _moment(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
