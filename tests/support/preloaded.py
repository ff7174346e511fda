"""Imported once, by the process that every command is forked from, so that none has these to do as it starts."""

import gc
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg  # noqa: F401
import sqlalchemy.dialects.postgresql  # noqa: F401
from flask import Flask

import agent.providers.openai  # noqa: F401
import steward.cli  # noqa: F401
from app import Settings
from tests.support import shortcuts
from tests.support.shop import open_shop
from tests.support.world import World

gc.disable()
shortcuts.take()
with TemporaryDirectory() as home, closing(World(Settings(Path(home)))) as world:
    open_shop(world).admin.invoke("search_order")
    for name in world.app.jinja_env.list_templates():
        world.app.jinja_env.get_template(name)
    Flask.jinja_options = {"bytecode_cache": world.app.jinja_env.bytecode_cache}
gc.freeze()
gc.enable()
