"""Points other people's clients at a throwaway demo on loopback: the hosted service's SDK, and schemathesis."""

import subprocess
import tempfile
from pathlib import Path

import click

from benchmarks.client import Client
from benchmarks.servers import ISOLATED
from steward.demo import PASSWORD, SAMPLE_USERS
from tests.support.commands import running

_CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@click.command()
@click.argument("programs", type=click.Path(exists=True, file_okay=False, path_type=Path, resolve_path=True))
@click.option("--examples", default=100, show_default=True, help="For each route.")
@click.option("--seed", default=1, show_default=True)
def main(programs: Path, examples: int, seed: int) -> None:
    """PROGRAMS is the bin folder of an environment that has `supero` and `schemathesis`."""
    with tempfile.TemporaryDirectory() as name, running(Path(name), "demo", **ISOLATED) as (address, _):
        client = Client(address)
        token = client.post("/api/v1/auth/login", {"email": SAMPLE_USERS[0].email, "password": PASSWORD})["auth"]
        access = token["access_token"]
        subprocess.run([programs / "python", Path(__file__).with_name("sdk_session.py"), address, access], check=True)
        fuzz = [programs / "schemathesis", "run", f"{address}/openapi.json", f"--header=Authorization: Bearer {access}"]
        fuzz += [f"--checks={_CHECKS}", f"--max-examples={examples}", f"--seed={seed}", "--continue-on-failure"]
        # A quota of none would turn every later message away before it was read.
        for selection in ("--exclude-operation-id=put_quotas", "--include-operation-id=put_quotas"):
            subprocess.run([*fuzz, selection], cwd=name, check=True)


if __name__ == "__main__":
    main()
