"""Spares the tests' own process work that none of them is about. A command that a test starts does it all."""

from functools import cache, partial

from flask import Flask
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash

from accounts import passwords


class _LazyRule(Rule):
    """Compiling the function that builds each route's URL is nine tenths of creating an app, and few are called."""

    def _compile_builder(self, append_unknown=True):
        compiled = cache(partial(super()._compile_builder, append_unknown))
        return lambda *arguments, **values: compiled()(*arguments, **values)


def take():
    Flask.url_rule_class = _LazyRule
    passwords.generate_password_hash = partial(generate_password_hash, method="scrypt:1024:8:1")
