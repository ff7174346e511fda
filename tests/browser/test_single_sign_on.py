from playwright.sync_api import expect

from tests.browser.tab import Tab
from tests.support.identity_provider import identity_provider, worker_of


def test_a_person_signs_in_at_the_provider_and_out_everywhere(browser, world):
    world.user("ada@example.com", "member")
    with (
        identity_provider() as provider,
        worker_of(world, single_sign_on=provider.settings(name="Harbor ID")) as worker,
        worker.serving() as served,
        browser.new_context() as context,
    ):
        # Another site than the provider's 127.0.0.1, so that the cookies' SameSite counts.
        address = served.replace("127.0.0.1", "localhost")
        provider.allow(address)
        tab = Tab(context.new_page(), address)
        tab.expect_errors(f"loaded {provider.issuer}/authorize", "status of 403")
        page = tab.page

        def continue_as(name):
            provider.add(name, f"{name}@example.com")
            page.get_by_role("link", name="Continue with Harbor ID").click()
            page.get_by_label("Name").fill(name)
            tab.button("Allow").click()

        page.goto(f"{address}/account")
        continue_as("stranger")
        expect(page.get_by_role("alert")).to_contain_text("has no account in Steward")
        continue_as("ada")
        expect(page.get_by_text("You sign in as ada@example.com")).to_be_visible()
        tab.button("Sign out everywhere").click()
        expect(page.get_by_role("status")).to_have_text("You are signed out everywhere.")
        assert tab.unexpected_problems() == []
