"""Spares the tests, and the commands that they fork, work that none of them is about."""

import os
from functools import cache, partial

import httpcore2
from flask import Flask
from sqlalchemy.engine.default import DefaultDialect
from werkzeug.routing import Rule
from werkzeug.security import generate_password_hash

from accounts import passwords

_ROUTES = {}
_default_ssl_context = httpcore2.default_ssl_context


class _LazyRule(Rule):
    """Compiling the routes is nine tenths of creating an app. Every app has the same ones, and few URLs are built."""

    def compile(self):
        key = (self.rule, self.subdomain, self.host, self.merge_slashes, repr(self.defaults))
        if key not in _ROUTES:
            super().compile()
            _ROUTES[key] = self
        for name in ("arguments", "_parts", "_trace", "_converters", "_build", "_build_unknown"):
            setattr(self, name, getattr(_ROUTES[key], name))

    def _compile_builder(self, append_unknown=True):
        compiled = cache(partial(super()._compile_builder, append_unknown))
        return lambda *arguments, **values: compiled()(*arguments, **values)


@cache
def _ssl_context(_file, _folder, **options):
    """Each HTTP client would read every trusted certificate afresh."""
    return _default_ssl_context(**options)


def _kind(dialect):
    return type(dialect), *(getattr(dialect, name, None) for name in ("server_version_info", "_json_serializer"))


def take():
    Flask.url_rule_class = _LazyRule
    passwords.generate_password_hash = partial(generate_password_hash, method="scrypt:1024:8:1")
    httpcore2.default_ssl_context = lambda **options: _ssl_context(
        os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"), **options
    )
    # A compiled statement is kept by its engine's dialect. With like ones equal, it serves the next world too.
    DefaultDialect.__eq__ = lambda one, other: _kind(one) == _kind(other)
    DefaultDialect.__hash__ = lambda dialect: hash(type(dialect))
