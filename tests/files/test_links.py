import pytest

CUSTOMERS = {"Customers.csv": "CustomerID,Name\nALFKI,Alfreds\nÉCLAT,Éclat\n"}
ORDERS = {"Orders.csv": "OrderID,CustomerID\n1,alfki\n2,éclat\n3,\n4,ALFKI\n"}


def references(importer, entity):
    return {each.name: f"{each.field} {each.target}.{each.to}" for each in importer.entity(entity).references.values()}


@pytest.mark.both_databases
@pytest.mark.parametrize("steps", [[ORDERS | CUSTOMERS], [CUSTOMERS, ORDERS], [ORDERS, CUSTOMERS]])
def test_a_reference_is_found_whichever_file_comes_first(importer, steps):
    for files in steps:
        importer.load(files)
    assert references(importer, "orders") == {"customer": "customer_id customers.customer_id"}
    assert importer.rows("orders", "customer.name") == [("Alfreds",), ("Éclat",), (None,), ("Alfreds",)]


def test_a_name_is_not_enough(importer):
    outcome = importer.load({"Orders.csv": "OrderID,CustomerID\n1,ALFKI\n2,GONE\n"} | CUSTOMERS)
    assert references(importer, "orders") == {}
    assert 'lacks 1 of its values, such as "gone"' in outcome.notes[0]


def test_values_are_not_enough_and_a_key_must_not_repeat(importer):
    importer.load({"a.csv": "id,size,team_id\n1,1,1\n2,2,1\n", "sizes2.csv": "id\n1\n2\n", "teams.csv": "id\n1\n1\n"})
    assert references(importer, "a") == references(importer, "sizes2") == {}


@pytest.mark.both_databases
def test_digits_that_refer_to_a_key_of_text_become_text(importer):
    importer.load({"shops.csv": "id,area_id\n1,19713\n", "areas.csv": "id,name\n01581,West\n19713,East\n"})
    assert importer.rows("shops", "area_id", "area.name") == [("19713", "East")]


def test_the_usual_ways_to_name_a_reference(importer):
    importer.load(
        {
            "staff.csv": "EmployeeID,ReportsTo\n1,\n2,1\n",
            "people.csv": "id,manager_id\n1,\n2,1\n",
            "carriers.csv": "id\n1\n",
            "shippers.csv": "ShipperID\n1\n",
            "jobs.csv": "id,EmployeeID,billing_person_id,carrier,shipped_by\n1,2,2,1,1\n",
        }
    )
    assert references(importer, "people") == {"manager": "manager_id people.id"}
    assert references(importer, "staff") == {"reports_to": "reports_to staff.employee_id"}
    assert references(importer, "jobs") == {
        "employee": "employee_id staff.employee_id",
        "billing_person": "billing_person_id people.id",
        "carrier": "carrier carriers.id",
        "shipped_by": "shipped_by shippers.shipper_id",
    }


def test_a_reference_that_happens_not_to_repeat_is_no_key(importer):
    importer.load({"team_areas.csv": "area_id,team\n1,a\n2,a\n", "areas.csv": "area_id\n1\n2\n"})
    assert references(importer, "areas") == {}
    assert references(importer, "team_areas") == {"area": "area_id areas.area_id"}
    assert not importer.entity("team_areas").fields["area_id"].unique


def test_the_uuids_of_another_system_join_as_they_did_there(importer):
    importer.load({"notes.csv": "uuid,author_uuid\nn-1,a-1\n", "authors.csv": "uuid,name\na-1,Anna\n"})
    assert importer.rows("notes", "source_uuid", "author.name") == [("n-1", "Anna")]
