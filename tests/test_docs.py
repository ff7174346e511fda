"""The manual names every setting, command, option and API route, and its links lead somewhere."""

import re
from pathlib import Path

import click

from steward.cli import steward

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def missing(names):
    names = set(names)
    assert names
    # Whole, so that a longer route or setting does not vouch for its beginning.
    return sorted(name for name in names if not re.search(rf"{re.escape(name)}(?![\w/-])", MANUAL))


def commands(group, prefix):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}"
            yield from (option.opts[0] for option in command.params if isinstance(option, click.Option))


def settings_in(text):
    return set(re.findall(r"\b(?:STEWARD_[A-Z_]*[A-Z]|MISTRAL_API_KEY)\b", text))


def test_every_setting_is_documented():
    assert missing(settings_in((ROOT / "app.py").read_text())) == []


def test_the_manual_names_no_setting_or_command_that_is_gone():
    sources = (ROOT / "app.py", ROOT / "examples/host/host_app.py")
    assert settings_in(MANUAL) <= settings_in("".join(source.read_text() for source in sources))
    assert set(re.findall(r"`steward (\w+)", MANUAL)) <= set(steward.commands)


def test_every_command_and_option_is_documented():
    assert missing(commands(steward, "steward")) == []


def test_every_api_route_is_documented(world):
    routes = (
        f"{method} {re.sub('<(path:)?', '{', rule.rule).replace('>', '}')}"
        for rule in world.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith(("/api/", "/ai/", "/v1/")) and not rule.rule.startswith("/api/v1/ai/")
    )
    assert missing(routes) == []


def test_every_link_leads_to_a_file():
    links = [
        page.parent / link for page in PAGES for link in re.findall(r"\]\(([\w./-]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_link_to_a_section_finds_its_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []
