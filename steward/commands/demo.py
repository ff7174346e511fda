"""`steward demo`."""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import click

from app import Settings, create_app
from blueprints.services import services
from steward.commands.serve import port_option
from steward.demo import PASSWORD, SAMPLE_USERS, build_company
from steward.server import run_server


@click.command()
@port_option
def demo(port: int) -> None:
    """Serve a sample company on this machine only. Its records are made anew at each start."""

    def announce(address: str) -> None:
        click.echo(
            f"The demo is at {address}\nSign in there with one click. Ctrl+C stops it and discards your changes."
        )
        click.echo(f"For the API, log in as {SAMPLE_USERS[0].email} with the password {PASSWORD}.")

    home, owner = Path(tempfile.mkdtemp(prefix="steward-demo-")), os.getpid()
    own = replace(Settings.from_environment(), home=home, database_url=None, secret_key=None, sample_users=SAMPLE_USERS)
    try:
        app = create_app(own)
        build_company(services(app))
        run_server(app, replace(own, request_log=False, stop_seconds=0), "127.0.0.1", port, 1, announce)
    finally:
        # A forked worker also leaves through here.
        if os.getpid() == owner:
            shutil.rmtree(home, ignore_errors=True)
