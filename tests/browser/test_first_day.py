"""From an empty install to colleagues who each see their own region, in the browser alone."""

from openpyxl import Workbook
from playwright.sync_api import expect

CUSTOMERS = [("Customer ID", "Name", "Region"), ("C1", "Nordlys", "North"), ("C2", "Solana", "South")]
ORDERS = [("Order no", "Customer ID", "Total"), (1001, "C1", 10.5), (1002, "C2", 20), (1003, "C2", 30)]
PASSWORD = "correct horse"


def test_a_workbook_is_shared_with_two_colleagues_by_region(world, visit, tmp_path):
    book = Workbook(write_only=True)
    for title, rows in (("Customers", CUSTOMERS), ("Orders", ORDERS)):
        sheet = book.create_sheet(title)
        for row in [(f"{title} in 2026",), (), *rows]:
            sheet.append(row)
    book.save(tmp_path / "Sales.xlsx")

    tab = visit(f"/setup?token={world.services.sign_ins.setup_token()}")
    page = tab.page
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    page.locator("[type=file]").set_input_files(tmp_path / "Sales.xlsx")
    tab.button("Import").click()

    page.get_by_role("link", name="Choose who may see them").click()
    page.get_by_label("Name").fill("Sales")
    tab.button("Add role").click()
    expect(customers := page.get_by_role("button", name="Customers No access")).to_be_visible()
    page.wait_for_load_state()
    customers.click()
    page.get_by_label("Only rows where").select_option(label="Region")
    tab.button("Allow reading rows where Customer › Region is the user’s region").click()
    expect(page.get_by_role("region", name="Orders")).to_contain_text("of 3 rows")
    tab.button("Save").click()
    expect(page.get_by_role("region", name="Access gained and lost")).to_be_visible()

    for region, customer, orders in (("North", "Nordlys", ["1001"]), ("South", "Solana", ["1002", "1003"])):
        page.get_by_role("link", name="Users", exact=True).first.click()
        page.get_by_role("link", name="Invite a user").click()
        page.get_by_label("Email").fill(f"{region}@example.com")
        page.get_by_label("Role", exact=True).select_option("Sales")
        expect(page.get_by_label("Attribute", exact=True)).to_have_value("region")
        page.get_by_label("Attribute", exact=True).fill("Region")
        page.get_by_label("Values").fill(region)
        tab.button("Make an invitation link").click()

        guest = visit(page.get_by_label("Link", exact=True).input_value())
        guest.page.get_by_label("Password").fill(PASSWORD)
        guest.button("Join").click()
        for entity, seen in (("Customers", [customer]), ("Orders", orders)):
            guest.page.get_by_role("navigation", name="Main").get_by_role("link", name=entity).click()
            expect(guest.page.locator("#listing tbody tr")).to_have_count(len(seen))
            expect(guest.page.locator("#listing tbody tr")).to_contain_text(seen)


def test_a_file_chosen_before_the_script_came_is_sent(world, visit, tmp_path):
    tab, held = visit("/", world.user("owner@example.com", "domain_admin")), []
    (tmp_path / "people.csv").write_text("name\nAnn\n")
    tab.page.route("**/upload.js*", lambda route: held.append(route))
    tab.page.goto("/import", wait_until="commit")
    tab.page.locator("[type=file]").set_input_files(tmp_path / "people.csv")
    while not held:
        tab.page.wait_for_timeout(20)
    held[0].continue_()
    expect(tab.button("Import")).to_be_visible()
