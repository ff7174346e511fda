import pytest
from playwright.sync_api import expect

from tests.records.documents import app, column, schema, typed


@pytest.fixture
def admin(world):
    """Customers and orders as an import leaves them when it finds no link between them."""
    customers = schema("Customers", typed("id", "integer"), "name", "region", typed("credit", "decimal"))
    world.apply(app(customers, schema("Orders", typed("number", "integer"), "customer_id", typed("total", "decimal"))))
    admin = world.user("admin@example.com", "domain_admin")
    places = [(1, "Nordlys", "North"), (2, "Solana", "South"), (3, "<b>Fjord</b>", "North")]
    admin.create("customers", *({"id": id_, "name": name, "region": region} for id_, name, region in places))
    admin.create("orders", *({"number": n, "customer_id": held, "total": n} for n, held in enumerate("12229", 1)))
    return admin


def test_a_role_is_limited_to_its_regions_customers_and_their_orders(world, admin, visit):
    tab = visit("/admin/entities/orders", admin)
    page = tab.page
    page.get_by_role("link", name="Add reference").click()
    page.get_by_label("The value in").select_option(label="Customer ID")
    page.get_by_label("Points at").select_option(label="Customers")
    expect(page.get_by_label("By matching its")).to_have_value("id")
    tab.button("Add reference").click()
    expect(page.get_by_role("alert")).to_contain_text("No customer matches the value in 1 of 5 orders")

    page.get_by_role("link", name="Access", exact=True).click()
    page.get_by_label("Name").fill("Sales")
    tab.button("Add role").click()
    page.get_by_role("button", name="Customers No access").click()
    page.get_by_label("Only rows where").select_option(label="Region")
    expect(page.get_by_label("Compared with")).to_have_value("region")
    expect(page.get_by_role("checkbox", name="Read", exact=True)).to_be_checked()
    page.get_by_text("Hidden and read-only fields").click()
    page.get_by_label("Hide Credit").check()
    expect(page.get_by_role("region", name="Customers")).to_contain_text("3 fields, and 1 hidden")
    page.get_by_label("Hide Credit").uncheck()
    expect(page.get_by_role("region", name="Customers")).to_contain_text("4 fields")
    expect(page.get_by_label("Hide Credit")).to_be_visible()
    tab.button("Allow reading rows where Customer › Region is the user’s region").click()
    expect(page.get_by_role("region", name="Orders")).to_contain_text("0 of 5 rows")
    page.get_by_label("With the user’s region as").press_sequentially("north", delay=150)
    expect(page.get_by_role("region", name="Customers")).to_contain_text("2 of 3 rows")
    expect(page.get_by_role("region", name="Customers")).to_contain_text("<b>Fjord</b>")
    expect(page.get_by_role("region", name="Orders")).to_contain_text("1 of 5 rows")

    colleague = world.user("south@example.com", "Sales", attributes={"region": "South"})
    assert colleague.view.readable == []
    tab.button("Save").click()
    expect(page.get_by_role("region", name="Access gained and lost")).to_contain_text(
        "Gained read (only rows where Customer › Region is the user’s region)"
    )
    assert (column(colleague, "customers", "name"), column(colleague, "orders", "number")) == (["Solana"], [2, 3, 4])


def test_an_error_leaves_the_unsaved_rules_in_place(world, admin, visit):
    world.user("clerk@example.com", "clerk")
    tab = visit("/admin/roles/clerk?open=orders", admin)
    page = tab.page
    page.get_by_label("Only rows where").select_option(label="Number")
    page.get_by_label("Compared with").select_option(label="another attribute…")
    page.get_by_label("Name of the attribute").fill("Own desk")
    page.get_by_label("Name of the attribute").press("Enter")
    summary = page.get_by_role("button", name="Orders Read")
    expect(summary).to_contain_text("only rows where Number is the user’s own desk")
    tab.expect_errors("401")
    page.context.clear_cookies()
    page.get_by_role("checkbox", name="Create").check()
    expect(page.get_by_role("alert").first).to_contain_text("Your sign-in has ended.")
    expect(summary).to_contain_text("own desk")


def test_enter_never_drops_values(admin, visit):
    tab = visit("/admin/entities/customers/field?name=region", admin)
    tab.expect_errors("409")
    tab.page.get_by_label("Allowed values").fill("North")
    for _ in range(2):
        with tab.page.expect_navigation():
            tab.page.get_by_label("Label").press("Enter")
        assert column(admin, "customers", "region") == ["North", "South", "North"]
    tab.button("Drop this value and continue").click()
    expect(tab.page.get_by_role("status")).to_have_text("Saved.")
    assert column(admin, "customers", "region") == ["North", None, "North"]
