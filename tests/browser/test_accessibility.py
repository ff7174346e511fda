"""axe-core on every page, in light and dark. A new GET route is visited, or fails here until it is given an address."""

import re
from importlib.resources import files

from playwright.sync_api import expect

from accounts.invitations import issue_token
from agent.pins.board import Board
from files.exports import Drawing
from records.query import Query
from tests.blueprints.pages.visiting import signed_in
from tests.support.agents import Agent

AXE = files("axe_playwright_python").joinpath("axe.min.js").read_text(encoding="utf-8")
RUN = """async (only) => {
    const options = { resultTypes: ["violations"], preload: false, iframes: false, ...(only && { runOnly: only }) };
    const { violations } = await axe.run(document, options);
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}"""
# The only rules whose outcome depends on colour.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
SETTLED = """() => !document.querySelector('.htmx-request, .pin:first-child [aria-busy=true]')
    && !document.querySelector('.chat:not([data-state=idle])')?.checkVisibility()"""
# The API reference repeats two templates a hundred times, which would take axe as long as all other pages together.
SHORTEN = """() => location.pathname == '/docs'
    && document.querySelectorAll('section + section').forEach((each) => each.remove())"""

# Files, redirects and pieces of other pages, which cannot be fetched without a state of their own.
NOT_PAGES = {
    "static",
    "dashboard.run",
    "chat.result_actions.file",
    "chat.card_actions.rows",
    "agent_pages.builder.fields",
    "chat.on_screen.chip",
    "record_page.older",
    "filter_builder.add",
    "picker.choices",
    "single_sign_on.leave",
    "single_sign_on.come_back",
    "embed.frame",
    "embed.chat",
}


def violations(page, name):
    if not page.evaluate("'axe' in window"):
        page.evaluate(SHORTEN)
        page.evaluate(AXE)
    found = [f"{name}, light: {each}" for each in page.evaluate(RUN, None)]
    page.emulate_media(color_scheme="dark")
    found += [f"{name}, dark: {each}" for each in page.evaluate(RUN, COLOUR_RULES)]
    page.emulate_media(color_scheme="light")
    return found


def addresses(shop, seen_otherwise):
    """Of each route that answers an administrator with a whole page."""
    admin, client = shop.admin, signed_in(shop.admin)
    values = {
        "name": "order",
        "uuid": shop.orders[0]["uuid"],
        "role": "sales",
        "session_id": admin.chat("list customers")["session_id"],
        "agent_id": Agent(admin, "order", "customer").id,
        "change_id": re.search(r"/changes/([\w-]+)", client.get("/admin/audit").text)[1],
    }
    special = {
        "tenants.confirm_erasure": re.search(r"/admin/tenants/[\w-]+/erase", client.get("/admin/tenants").text)[0],
        "users.show": f"/admin/users/{shop.sales.principal.user_uuid}",
        "schemas.fields.show": "/admin/entities/order/field?name=status",
        "schemas.references.show": "/admin/entities/order/reference?name=customer",
    }
    unreached = []
    for rule in shop.world.app.url_map.iter_rules():
        if "GET" not in rule.methods or rule.rule.startswith(("/api/", "/ai/", "/v1/")):
            continue
        if rule.endpoint not in NOT_PAGES | seen_otherwise:
            address = special.get(rule.endpoint) or re.sub(r"<(?:\w+:)?(\w+)>", lambda arg: values[arg[1]], rule.rule)
            with client.get(address) as response:
                if response.status_code != 200:
                    unreached.append(rule.endpoint)
                elif response.mimetype == "text/html" and "<!doctype html>" in response.text[:100]:
                    yield address
    assert unreached == []


def tour(world, request, visit):
    """Each page, and the states that matter most, as it stands in a browser."""
    tab = visit(f"/setup?token={world.services.sign_ins.setup_token()}")
    page = tab.page
    yield page, "setup"

    shop = request.getfixturevalue("shop")
    with world.database.write() as session:
        token = issue_token(session, shop.member.user_id, world.clock())
    for name, address in {"sign-in": "/login", "invitation": f"/invitation?token={token}"}.items():
        assert page.goto(address).ok
        yield page, name

    tab = visit("/", shop.admin)
    page = tab.page
    tab.wait()
    yield page, "empty dashboard"
    board = Board(world.services.records, shop.admin.principal)
    board.add(Query("order"), "table")
    board.add(Query("order"), "pie", Drawing("pie", "number", ["total"]))
    board.add(Query("gone"), "number")
    board.add(Query("ticket"), "number")
    otherwise = {"sign_in.setup_form", "sign_in.login_form", "invitation.form", "import_page.show"}
    for address in list(addresses(shop, otherwise)):
        page.goto(address)
        page.wait_for_function(SETTLED)
        yield page, address

    page.goto("/import")
    stock = b"SKU;Price;Checked\nA;1,50;03/04/2026\nB;n/a;05/04/2026\n"
    page.locator("[type=file]").set_input_files({"name": "stock.csv", "mimeType": "text/csv", "buffer": stock})
    expect(tab.button("Import")).to_be_visible()
    yield page, "import preview"

    page.goto("/records/order")
    tab.press("Ask Steward")
    tab.ask("total of orders by status")
    tab.press("Chart")
    expect(tab.log.locator("canvas")).to_be_visible()
    tab.button("Pin").last.click()
    yield page, "drawer with a result and a chart"
    tab.ask("set the status of order 1 to shipped")
    expect(tab.button("Approve")).to_be_visible()
    yield page, "drawer with a waiting card"
    page.goto("/")
    tab.press("Approve")
    page.get_by_role("article", name="Tickets").get_by_role("button", name="Options").click()
    yield page, "receipt, and a pin's menu"

    tab.expect_errors("404")
    page.goto("/nowhere")
    yield page, "error"


def test_no_page_has_a_serious_violation_or_logs_an_error(world, request, visit):
    seen = {name: violations(page, name) for page, name in tour(world, request, visit)}
    assert {"/", "/assistant", "/admin/audit", "/records/order/new"} <= seen.keys()
    assert not (found := [each for some in seen.values() for each in some]), "\n".join(found)
