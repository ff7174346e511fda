"""JSON in which a decimal is a number and never passes through a float."""

from decimal import Decimal
from typing import Any

import msgspec

_encoder = msgspec.json.Encoder(decimal_format="number")
_decoder = msgspec.json.Decoder(float_hook=Decimal)


def dumps(value: object) -> str:
    return _encoder.encode(value).decode()


def loads(text: str | bytes) -> Any:
    """Raises `ValueError` for anything that is not JSON."""
    try:
        return _decoder.decode(text)
    except (RecursionError, ArithmeticError) as error:
        raise ValueError("JSON is nested too deeply or holds an unreadable number") from error


def plain(value: object) -> Any:
    """The value as it would read back from storage."""
    return loads(dumps(value))
