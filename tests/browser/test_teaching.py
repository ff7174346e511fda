from playwright.sync_api import expect


def test_an_administrator_teaches_a_word_and_picks_an_offered_reading(shop, visit):
    tab = visit("/assistant", shop.admin)
    tab.ask("zorgy orders")
    tab.reload()
    tab.press("shipped status of orders")
    expect(tab.log.locator(".learnt")).to_contain_text("“zorgy” now means shipped")
    expect(tab.log).to_contain_text("250.50")

    tab.ask("how many wibbles")
    tab.log.get_by_label("What “wibbles” means").select_option(label="Tickets")
    tab.press("Save")
    expect(tab.log).to_contain_text("3 tickets")

    tab.ask("list the kustomers with no email")
    expect(tab.button("customers")).to_be_visible()
    tab.log.get_by_role("group", name="Choices").get_by_role("button").click()
    expect(tab.log).to_contain_text("Zürich Tools")
    expect(tab.button("customers")).to_be_hidden()
