"""The main job, on the sample company, with the built-in planner."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from app import Settings
from steward.demo import SAMPLE_USERS, build_company
from tests.support.world import World


@pytest.fixture
def world(tmp_path):
    with closing(World(Settings(tmp_path, sample_users=SAMPLE_USERS))) as opened:
        build_company(opened.services)
        yield opened


def test_sign_in_ask_approve_and_see_it_in_the_list(visit):
    tab = visit("/")
    page = tab.page
    page.get_by_role("button", name="Administrator").click()
    tab.wait()
    starter = tab.log.get_by_role("button").first
    asked = starter.inner_text()
    starter.click()
    expect(tab.log.locator(".result")).to_be_visible()
    expect(tab.log.locator(".question")).to_contain_text(asked)
    tab.wait()

    page.get_by_role("link", name="Customers", exact=True).click()
    name = page.locator("#listing td").first.inner_text()
    tab.press("Ask Steward")
    tab.ask("list customers")
    expect(tab.log.locator(".result").last).to_contain_text(f"50 of {page.locator('#total').inner_text()}")
    tab.ask(f'set the city of "{name}" to Reykjavik')
    row = page.locator("#listing").get_by_role("row", name=name)
    expect(tab.card).to_contain_text("→ Reykjavik")
    expect(row).not_to_contain_text("Reykjavik")

    tab.press("Approve")
    expect(tab.log.locator(".receipt")).to_contain_text(f"Updated customer {name}")
    expect(row).to_contain_text("Reykjavik")
    tab.ask("customers in Reykjavik")
    expect(tab.log.locator(".result").last.locator("dd:first-of-type")).to_have_text([name])

    tab.button("Switch user").click()
    page.get_by_role("button", name="Sales, North").click()
    expect(tab.log).to_contain_text("Ask about your records")
    expect(page.get_by_role("link", name="Tickets")).to_have_count(0)
