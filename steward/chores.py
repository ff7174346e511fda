"""What a running server does by itself."""

import threading
import time
from functools import partial

from flask import Flask

from accounts.expiry import clear_lapsed_credentials
from agent.failures import explain
from agent.sessions import sweep
from agent.shelf import clear_old_files
from blueprints.services import Services, services
from files.uploads import clear_old_uploads

CLEAN_UP_SECONDS = 600


def start_chores(app: Flask) -> None:
    for chore in (_compile_templates, _keep_cleaning_up):
        threading.Thread(target=chore, args=(app,), daemon=True).start()


def clean_up(given: Services) -> None:
    """Deletes whatever has expired. Any number of workers may do so at once."""
    sessions = partial(sweep, lifetime=given.session_lifetime)
    for step in (clear_old_uploads, clear_old_files, sessions, clear_lapsed_credentials):
        try:
            step(given.records)
        except Exception as error:  # noqa: BLE001 - logged, and tried again next time
            explain(error, "clean-up")


def _compile_templates(app: Flask) -> None:
    """So that the first visitor to each page does not wait for it."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)


def _keep_cleaning_up(app: Flask) -> None:
    while True:
        clean_up(services(app))
        time.sleep(CLEAN_UP_SECONDS)
