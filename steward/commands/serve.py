"""`steward serve`."""

import os
import socket

import click

from app import Settings, create_app
from blueprints.services import services
from steward.server import run_server

port_option = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, metavar="H")
@port_option
@click.option("--workers", type=click.IntRange(1), metavar="N", help="Processes.  [default: one a core, up to 4]")
def serve(host: str, port: int, workers: int | None) -> None:
    """Run the production server."""
    settings = Settings.from_environment()
    app = create_app(settings)
    token = services(app).sign_ins.setup_token()

    def announce(address: str) -> None:
        click.echo(f"Steward is at {address}, answering with the {services(app).runner.default_provider} provider.")
        if token:
            click.echo(
                f"There are no users yet. This link creates the administrator, once:\n{address}/setup?token={token}"
            )
        if host in ("0.0.0.0", "::"):
            shared = f"http://{socket.gethostname()}:{address.rpartition(':')[2]}"
            click.echo(f"Colleagues reach it by this computer's name or address, such as {shared}.")
            click.echo("Open it that way yourself before you make invitation links.")

    run_server(app, settings, host, port, workers or min(os.cpu_count() or 1, 4), announce)
