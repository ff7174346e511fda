"""Steward installed outside the checkout. Its libraries come from this environment, so nothing is downloaded."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import httpx2
import pytest

from tests.support.commands import run, running

ROOT = Path(__file__).parent.parent


def shell(*line, cwd=None):
    return subprocess.run(line, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of the working tree as it is now."""
    clone = tmp_path / "clone"
    for name in shell("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    shell("git", "init", cwd=clone)
    shell("git", "add", ".", cwd=clone)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    shell("git", *identity, "commit", "--message", "all", cwd=clone)
    return clone


def install_as_a_bundle(clone, prefix):
    """With Steward's wheel alone. `make bundle` adds the libraries, and tries its own archive with no network."""
    bundle = clone / "bundle"
    shell(sys.executable, "-m", "build", "--no-isolation", "--outdir", bundle / "wheels", clone)
    install = ("env", f"PYTHON={sys.executable}", bundle / "install.sh", prefix)
    (bundle / "platform").write_text("cp27-elsewhere")
    assert "This bundle is for cp27-elsewhere" in subprocess.run(install, capture_output=True, text=True).stderr
    (bundle / "platform").write_text(shell(sys.executable, bundle / "platform_tag.py"))
    shell(*install)


@pytest.mark.parametrize("source", ["bundle", "git"])
def test_an_installed_steward_imports_answers_and_serves(tmp_path, clone, monkeypatch, source):
    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    # Listed this way, the folder's own .pth files are not read, so the checkout stays out of sight.
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    if source == "bundle":
        install_as_a_bundle(clone, prefix)
    else:
        options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
        shell(prefix / "bin/python", "-m", "pip", "install", *options, f"git+{clone.as_uri()}", cwd=tmp_path)
    shutil.rmtree(clone)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"steward", "libraries.pth"}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    installed = {"command": [prefix / "bin/steward"]}
    Path("Boats.csv").write_text("Name,Length\nPetrel,9\nSkua,14\nTern,21\n")
    run("", "import", "Boats.csv", **installed)
    assert "2 boats" in run("", "ask", "how many boats have length over 10", **installed).stdout
    assert len(list((tmp_path / "user").rglob("steward/steward.db"))) == 1
    for server in ("serve", "demo"):
        with running("", server, **installed) as (address, _):
            files = re.findall(r'"(/static/[^"]+)"', httpx2.get(f"{address}/login").text)
            assert files
            assert {httpx2.get(address + path).status_code for path in files} == {200}


def test_the_pins_cover_what_is_needed_and_hold_no_address():
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in pins)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = [
        *project["dependencies"],
        *(each for extra in project["optional-dependencies"].values() for each in extra),
    ]
    names = [{re.match(r"[\w.-]+", line)[0].lower().replace("_", "-") for line in lines} for lines in (needed, pins)]
    assert names[0] - names[1] == {"steward"}
