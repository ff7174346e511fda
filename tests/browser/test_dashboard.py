from playwright.sync_api import expect

from agent.pins.board import Board
from records.query import Query


def test_an_answer_is_pinned_kept_current_renamed_moved_and_unpinned(shop, visit):
    tab = visit("/", shop.admin)
    page = tab.page
    titles, how = page.locator(".pin h3"), page.get_by_text("Keep an answer in sight")
    expect(how).to_be_visible()
    tab.ask("how many tickets")
    tab.press("Pin")
    expect(page.locator(".pin-figure")).to_have_text("3")
    expect(how).to_be_hidden()
    tab.ask("count orders by status")
    tab.button("Chart").last.click()
    expect(tab.log.locator("canvas")).to_be_visible()
    tab.button("Pin").last.click()
    expect(page.locator(".pin canvas")).to_be_visible()
    expect(titles).to_have_text(["Orders by status", "Tickets"])
    tab.ask('create a ticket with subject "Leak"')
    expect(page.locator(".pin-figure")).to_have_text("4")

    def choose(title, option):
        page.get_by_role("article", name=title).get_by_role("button", name="Options").click()
        tab.button(option).click()

    choose("Orders by status", "Table")
    expect(page.locator(".pin td").first).to_have_text("open")
    choose("Tickets", "Rename")
    page.keyboard.type("To do")
    page.keyboard.press("Enter")
    expect(titles).to_have_text(["Orders by status", "To do"])
    grip = page.get_by_role("article", name="To do").get_by_role("button", name="Move", exact=True)
    with page.expect_response("**/place"):
        grip.press("ArrowUp")
    expect(grip).to_be_focused()
    tab.reload()
    expect(titles).to_have_text(["To do", "Orders by status"])
    with page.expect_response("**/place"):
        grip.drag_to(titles.last)
    choose("Orders by status", "Unpin")
    expect(titles).to_have_text(["To do"])
    page.locator("#pins-said").get_by_role("button", name="Undo").click()
    expect(titles).to_have_text(["Orders by status", "To do"])


def test_a_slow_pin_holds_up_no_other_and_a_failed_one_is_tried_again(shop, visit):
    board = Board(shop.world.services.records, shop.admin.principal)
    board.add(Query("ticket"), "number")
    slow, _ = board.add(Query("order"), "number")
    tab, held = visit("/account", shop.admin), []
    tab.expect_errors("net::ERR_FAILED", "Failed to fetch")
    tab.page.route(f"**/pins/{slow.id}", lambda route: held.append(route), times=1)
    tab.page.goto("/")
    figures = tab.page.locator(".pin-figure")
    expect(figures).to_have_text(["3"])
    held[0].abort()
    tab.page.locator("#pins").get_by_role("button", name="Try again").click()
    expect(figures).to_have_text(["4", "3"])
