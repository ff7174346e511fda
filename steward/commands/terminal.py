"""Text on its way to a terminal."""

import sys

import click

from records.names import plural

_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)))


def printable(text: str) -> str:
    """Records and files may hold anything, while a terminal obeys control characters and may lack a script."""
    encoding = sys.stdout.encoding or "utf-8"
    return text.translate(_CONTROLS).encode(encoding, "replace").decode(encoding)


def say(text: str = "", *, end_line: bool = True) -> None:
    click.echo(printable(text), nl=end_line)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"
