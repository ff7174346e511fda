from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from files.choices import Options
from files.importing import Approval
from files.preparation import Request
from files.preview import preview_files
from files.selection import File
from records.change import Origin
from records.loading import StaleError
from records.query import Condition
from tests.files.test_links import references

WEEK_1 = {"stock.csv": "SKU,Name,Price\nA,Axe,1.00\nB,Bolt,2.00\nC,Cog,3.00\nD,Dowel,4.00\n"}
WEEK_2 = {"stock.csv": "SKU,Name,Price\nA,Axe,1.00\nB,Bolt,2.50\nC,Cog,3.00\nE,Eye,5.00\n"}


@pytest.fixture
def colleague(world):
    person = world.user("mira@example.com", "domain_admin", full_name="Mira")

    def edit(sku, **values):
        with person.writing() as writer:
            which = Condition("sku", "eq", sku)
            change = writer.plan_update("stock", which, values) if values else writer.plan_delete("stock", which)
            writer.apply(change, Origin("test"))

    return edit


def counts(found):
    return found.added, found.changed, found.removed, found.unchanged


def choosing(title="things", **columns):
    return {title: {"columns": columns}}


def test_the_preview_shows_values_and_totals_as_they_will_be_stored(importer):
    text = "Posten;Betrag;PLZ;Tag\nMiete;1.250,40;02134;25/04/2026\nRabatt;-7,25;00501;03/04/2026\n"
    [sheet] = importer.preview(text).sheets
    assert [(each.type, [example.stored for example in each.examples], each.total) for each in sheet.columns[1:]] == [
        ("decimal", ["1,250.40", "-7.25"], "1,243.15"),
        ("string", ["02134", "00501"], None),
        ("date", ["25 Apr 2026", "3 Apr 2026"], None),
    ]
    importer.load(text)
    assert sum(amount for (amount,) in importer.rows("things", "betrag")) == Decimal("1243.15")


@pytest.mark.both_databases
def test_a_total_is_exact_past_64_bits(importer):
    [sheet] = importer.preview("price\n" + "999999999999999.99\n" * 100 + "-0.01\n").sheets
    assert sheet.columns[0].total == "99,999,999,999,999,998.99"


@pytest.mark.both_databases
def test_a_refresh_shows_what_is_added_changed_removed_and_overwritten(importer, colleague):
    importer.load(WEEK_1, key="sku")
    uuids = dict(importer.rows("stock", "sku", "uuid"))
    colleague("C", price="3.30")
    forecast = importer.preview(WEEK_2, key="sku", replace=True).sheets[0].forecast
    assert counts(forecast) == (1, 2, 1, 1)
    assert [(each.fate, each.title) for each in forecast.examples] == [
        ("added", "Eye (E)"), ("changed", "Bolt (B)"), ("changed", "Cog (C)"), ("removed", "Dowel (D)"),
    ]  # fmt: skip
    assert list(map(str, forecast.overwritten.edits)) == ["Cog (C): Price 3.30 -> 3.00 (set by Mira on 2026-07-15)"]
    done = importer.load(WEEK_2, key="sku", replace=True)
    assert (counts(done), done.overwritten) == (counts(forecast), forecast.overwritten)
    after = importer.rows("stock", "sku", "uuid", "price")
    assert sum(price for *_, price in after) == Decimal("11.50")
    assert [uuid for _, uuid, _ in after[:3]] == [uuids[sku] for sku in "ABC"]


@pytest.mark.both_databases
def test_only_an_edit_that_stands_and_would_be_lost_is_named(importer, colleague):
    importer.load(WEEK_1, key="sku")
    colleague("B", name="Big bolt")
    importer.load(WEEK_1, key="sku")
    colleague("A", price="9")
    colleague("A", price="8")
    colleague("D", name="Peg")
    colleague("C")
    importer.person.create("stock", {"sku": "E", "name": "Eye", "price": "5"})
    overwritten = importer.preview(WEEK_2, key="sku", replace=True).sheets[0].forecast.overwritten
    assert [str(each).partition(" on ")[0] for each in overwritten.edits] == [
        "Cog (C): added again (deleted or renamed by Mira",
        "Peg (D): removed (saved by Mira",
        "Axe (A): Price 8.00 -> 1.00 (set by Mira",
    ]


@pytest.mark.both_databases
def test_an_edit_made_after_the_preview_stops_the_import(importer, colleague):
    importer.load(WEEK_1, key="sku")
    approval = Approval({"stock": importer.preview(WEEK_2, key="sku").sheets[0].forecast.seen})
    colleague("D", price="7")
    colleague("C", price="7")
    with pytest.raises(StaleError):
        importer.report(WEEK_2, approval=approval, key="sku")
    colleague("C", price="3")
    assert importer.report(WEEK_2, approval=approval, key="sku").entities[0].added == 1


@pytest.mark.both_databases
def test_the_preview_foretells_any_refresh(importer):
    tables = st.dictionaries(st.integers(1, 6), st.sampled_from(["", "a", "A", "é"]), min_size=1)
    modes = st.sampled_from([{"key": "n"}, {"key": "n", "replace": True}, {"replace": True}])

    def text(rows):
        return "n,word\n" + "".join(f"{number},{word}\n" for number, word in rows.items())

    @settings(max_examples=15)
    @given(tables, tables, modes)
    def check(before, after, mode):
        importer.load(text(before), replace=True)
        forecast = importer.preview(text(after), **mode).sheets[0].forecast
        shared = before.keys() & after.keys() if "key" in mode else set()
        changed = sum(before[each] != after[each] for each in shared)
        expected = len(after) - len(shared), changed, (len(before) - len(shared)) * ("replace" in mode)
        assert counts(forecast)[:3] == expected
        assert counts(importer.load(text(after), **mode)) == counts(forecast)

    check()


def test_stored_records_need_a_choice_and_appending_them_again_is_pointed_out(importer):
    importer.load(WEEK_1, key="sku")
    undecided = importer.preview(WEEK_2)
    assert (undecided.is_ready, undecided.sheets[0].needs_mode, undecided.sheets[0].choice["key"]) == (
        False,
        True,
        "sku",
    )
    importer.load("a,b\nx,1\ny,2\n")
    assert importer.preview("a,b\nx,1\ny,3\n", append=True).sheets[0].forecast.repeated == 1


def test_every_problem_stays_with_its_column_or_sheet(importer):
    preview = importer.preview({"a.csv": "day,n\n03/04/2026,1\n", "b.pdf": b"%PDF-1", "c.csv": "x\n1\n"})
    doubtful, unreadable, fine = preview.sheets
    assert not preview.is_ready
    assert doubtful.columns[0].readings == {"dmy": "2026-04-03", "mdy": "2026-03-04"}
    assert "--dates" not in doubtful.columns[0].problem.cause
    assert "PDF" in unreadable.problem.message
    assert fine.forecast.added == 1


def test_a_person_corrects_types_notations_and_blanks(importer):
    text = "code,day,serial,size,note\n7,03/04/2026,46000,1.5,x\n8,05/04/2026,46001,n/a,y\n"
    assert importer.preview(text).sheets[0].columns[3].misfit == "n/a"
    assert 'row 3, column "size"' in importer.refusal(text, dates="dmy", sheets=choosing(size={"type": "float"}))
    choices = choosing(
        code={"type": "string"},
        day={"notation": "mdy"},
        serial={"type": "date"},
        size={"blanks": ["n/a"]},
        note={"skip": True},
    )
    importer.load(text, sheets=choices)
    assert importer.rows("things") == [
        ("7", date(2026, 3, 4), date(2025, 12, 9), Decimal("1.50")),
        ("8", date(2026, 5, 4), date(2025, 12, 10), None),
    ]


@pytest.mark.both_databases
def test_a_person_links_and_unlinks(importer):
    files = {"jobs.csv": "who,team_id\n1,1\n9,1\n", "staff.csv": "badge,name\n1,Ida\nX2,Ida\n", "teams.csv": "id\n1\n"}
    assert "not unique" in importer.refusal(files, sheets=choosing("jobs", who={"link": "staff.name"}))
    choices = choosing("jobs", who={"link": "staff.badge"}, team_id={"link": ""})
    assert "lacks 1 of the values" in importer.preview(files, sheets=choices).sheets[0].notes[-1]
    importer.load(files, sheets=choices)
    assert references(importer, "jobs") == {"who": "who staff.badge"}
    assert importer.rows("jobs", "who.name") == [("Ida",), (None,)]


@pytest.mark.both_databases
def test_a_renamed_column_is_mapped_and_a_new_one_added(importer):
    importer.load(WEEK_1, key="sku")
    files = {"stock.csv": "SKU,Cost,Shelf\nA,1.00,3\nB,2.00,\n"}
    choice = {"mode": "update", "key": "sku", "columns": {"cost": {"field": "price"}, "shelf": {"add": True}}}
    assert counts(importer.preview(files, sheets={"stock": choice}).sheets[0].forecast) == (0, 1, 0, 1)
    assert counts(importer.load(files, sheets={"stock": choice})) == (0, 1, 0, 1)
    assert importer.rows("stock")[0] == ("A", "Axe", Decimal("1.00"), 3)


def test_choices_are_remembered_for_the_next_file(importer):
    text = "id,day,junk\n1,03/04/2026,x\n"
    choice = {
        "entity": "visits",
        "mode": "update",
        "key": "id",
        "columns": {"day": {"notation": "mdy"}, "junk": {"skip": True}},
    }
    importer.load({"export.csv": text, "notes.csv": "a\n1\n"}, sheets={"export": choice, "notes": {"skip": True}})
    later = text.replace("03/04", "05/06")
    [sheet] = importer.preview({"export week 2.csv": later}).sheets
    assert (sheet.entity, sheet.is_remembered, sheet.forecast.changed) == ("visits", True, 1)
    # With no one looking, the mode must be given again, and like columns alone prove nothing.
    assert "--append" in importer.refusal({"export.csv": later})
    importer.load({"export.csv": later}, key="id")
    assert importer.rows("visits") == [(1, date(2026, 5, 6))]
    assert importer.load({"other.csv": later}, dates="dmy").entity == "other"
    assert importer.load({"notes.csv": "a\n1\n"}).added == 1


def test_each_sheet_takes_the_key_that_names_its_records(importer):
    files = {"orders.csv": "order_id,customer_id\n1,7\n2,7\n", "customers.csv": "customer_id,name\n7,Ida\n"}
    importer.load(files)
    report = importer.report(files, key=["customer_id", "order_id"], replace=True)
    assert [counts(each) for each in report.entities] == [(0, 0, 0, 2), (0, 0, 0, 1)]
    assert 'cannot be keyed by "nope"' in importer.refusal(files, key=["order_id", "nope"])
    assert 'no sheet "order"' in importer.refusal(files, skip=["order"])


@pytest.mark.parametrize("closing", ['Total,,"1,003.50"', ',3,"1,003.50"', "Grand total,3,9"])
def test_a_row_of_totals_is_not_a_record(importer, closing):
    outcome = importer.load(f'id,n,price\n1,1,"1,000.00"\n2,2,3.50\n{closing}\n')
    assert importer.rows("things") == [(1, 1, Decimal("1000.00")), (2, 2, Decimal("3.50"))]
    assert "row 4 holds the totals" in outcome.notes[0]


def test_a_row_that_only_happens_to_add_up_is_a_record(importer):
    assert importer.load("name,n\nA,1\nB,2\nC,3\n").added == 3


@pytest.mark.parametrize("spelled", ["25/04/26", "4/25/26", "25.04.26", "25-Apr-26", "Apr 25, 26"])
def test_a_year_of_two_digits_is_read_and_pointed_out(importer, spelled):
    assert "1970 to 2039" in importer.load(f'day,n\n"{spelled}",1\n').notes[-1]
    assert importer.rows("things", "day") == [(date(2026, 4, 25),)]


def test_a_name_refers_to_a_record_that_has_no_id_or_where_a_person_sees_it(importer):
    files = {
        "customers.csv": "id,Name\n1,Acme\n2,Bolt\n",
        "teams.csv": "Name\nRed\nBlue\n",
        "calls.csv": "Customer,Team\nacme,Red\nAcme,Red\n",
        "bills.csv": "customer_id,customer_name\n1,Acme\n",
    }
    links = [[column.link for column in sheet.columns] for sheet in importer.preview(files).sheets[2:]]
    assert links == [["customers.name", "teams.name"], ["customers.id", None]]
    importer.load(files)
    assert references(importer, "calls") == {"team": "team teams.name"}
    importer.person.create("customers", {"name": "Acme"})


@pytest.mark.both_databases
def test_a_referred_name_may_change_in_both_files_at_once(importer):
    files = {"customers.csv": "id,name\n1,Bob\n", "orders.csv": "order_id,customer\n1,Bob\n"}
    importer.load(files, sheets=choosing("orders", customer={"link": "customers.name"}))
    importer.load({name: text.replace("Bob", "Robert") for name, text in files.items()}, key=["id", "order_id"])
    assert importer.rows("orders", "customer.id") == [(1,)]


def test_another_sheets_key_never_keys_this_one(importer):
    files = {"customers.csv": "customer_id\n1\n2\n", "orders.csv": "order_id,customer_id\n10,1\n11,2\n"}
    importer.load(files, key=["customer_id", "order_id"])
    later = files | {"orders.csv": "order_id,customer_id\n12,1\n"}
    assert "Add --key order_id" in importer.refusal(later, key="customer_id")
    importer.load(later, key=["customer_id", "order_id"])
    assert importer.rows("orders") == [(10, 1), (11, 2), (12, 1)]


@pytest.mark.parametrize(("cells", "values"), [('5, "1.250"', [5, 1250]), ('5, "1.250,40"', [5, Decimal("1250.4")])])
def test_text_among_numbers_is_read_in_its_own_notation(importer, cells, values):
    rows = ",".join(f'{{"price": {cell}}}' for cell in cells.split(", "))
    importer.load({"things.json": f"[{rows}]"}, decimal="comma")
    assert importer.rows("things") == [(each,) for each in values]


def test_a_number_is_never_read_with_the_decimal_comma_of_the_text_beside_it(importer):
    importer.load({"things.json": '[{"price": 1.234}, {"price": "5,5"}]'})
    assert importer.rows("things") == [("1.234",), ("5,5",)]


def test_todays_option_beats_last_times_choice(importer):
    importer.load("day,n\n03/04/2026,1\n", sheets=choosing(day={"notation": "dmy"}))
    importer.load("day,n\n03/04/2026,1\n", append=True, dates="mdy")
    assert importer.rows("things", "day") == [(date(2026, 4, 3),), (date(2026, 3, 4),)]


def test_a_chosen_type_is_kept_when_the_column_is_linked(importer):
    files = {"orders.csv": "customer_id\n1\n1\n", "customers.csv": "id\n1\n"}
    importer.load(files, sheets=choosing("orders", customer_id={"type": "string"}))
    assert importer.rows("orders", "customer.id") == [("1",), ("1",)]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("title,owner,due\nPlan,Al,\nConfidential memo,,\n", 2),
        ("title,owner,n\nkg,,\nPlan,Al,1\nMore,Bo,2\n", 3),
        ("name,id,revenue\nBP,1,100\nShell,2,200\nTotal,3,777\n", 3),
        ("name,n\nA,100\nB,200\nTotal sales,300\nAverage,150\n", 2),
    ],
)
def test_only_a_row_that_cannot_be_a_record_is_left_out(importer, text, count):
    assert importer.load(text).added == count


@pytest.mark.parametrize(
    "rows",
    [
        "1,a,10\n2,a,25\n,a Total,35\n3,b,7\n,b Total,7\n,Grand Total,42",
        "1,a,10\n2,a,25\n,a Total,35\n3,b,7\n,b Total,7",
        ",Total,42\n1,a,10\n2,a,25\n3,b,7",
        "1,a,10\n2,a,25\n3,b,7\n,Gesamtsumme,42",
        "1,a,14.00\n2,a,14.00\n3,b,14.00\n,Total 2026,42.01",
    ],
)
def test_totals_and_subtotals_are_left_out_wherever_they_stand(importer, rows):
    importer.load(f"id,customer,amount\n{rows}\n")
    assert (len(found := importer.rows("things", "amount")), sum(each for (each,) in found)) == (3, 42)


def test_a_row_that_may_be_a_total_is_pointed_out(importer):
    assert '"All regions", and was loaded' in importer.load("name,n\nA,1\nB,5\nC,2\nAll regions,8\n").notes[0]


@pytest.mark.parametrize("key", [{"key": "id"}, {"append": True}])
def test_a_code_never_loses_its_zeros_to_a_field_of_numbers(importer, key):
    importer.load("id,name\n7,Seven\n")
    assert 'row 3, column "id": id holds numbers' in importer.refusal("id,name\n8,Eight\n007,Bond\n", **key)


def test_a_newer_copy_is_not_loaded_beside_its_entity_unasked(importer):
    text = "Order ID,Status,Note\n1,Open,x\n"
    importer.load({"orders.csv": text}, sheets={"orders": {"mode": "replace"}})
    assert "--entity orders or --entity orders_1" in importer.refusal({"orders (1).csv": text})
    importer.load({"orders (1).csv": text}, entity="orders_1")
    assert references(importer, "orders") == references(importer, "orders_1") == {}
    copy, other = importer.preview({"orders 2026-03-09.csv": text, "Quotes.csv": text}).sheets
    assert [(each.entity, each.choice.get("mode")) for each in (copy, other)] == [
        ("orders", "replace"),
        ("quotes", None),
    ]


def test_roles_that_gain_a_new_entity_are_named(world, importer):
    world.apply({"policies": [{"role": "clerk", "default_access": "read"}]})
    assert importer.load("n\n1\n").notes == ("By their default access, these roles may read all of it: clerk.",)


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("n,Created At\n1,2020-01-01\n2,\n", {}, [(1, date(2020, 1, 1)), (2, None)]),
        (
            'n,amount\n1," $ 1,200.00 "\n2, $ -   \n3, $ (5.00)\n4,$(1.50)\n',
            {},
            [(1, 1200), (2, 0), (3, -5), (4, -1.5)],
        ),
        ("n,until\n1,9999-12-31 23:59:59\n", {}, [(1, "9999-12-31 23:59:59")]),
        ("Ann,10\nBob,20\n", {"header_row": 0}, [("Ann", 10), ("Bob", 20)]),
        ('n,zip\n1,="02134"\n', {}, [(1, "02134")]),
        ("n,city\n1,Łódź\n".encode("cp1250"), {"encoding": "cp1250"}, [(1, "Łódź")]),
        ("n,city\n1,東京\n".encode("cp932"), {"encoding": "cp932"}, [(1, "東京")]),
        ("n,city\n1,Łódź\n", {"encoding": "cp1250"}, [(1, "Łódź")]),
    ],
)
def test_more_ways_in_which_files_are_saved(importer, text, options, rows):
    importer.load(text, **options)
    assert importer.rows("things") == rows


def test_a_title_block_as_wide_as_the_table_is_asked_about(importer):
    assert "--header-row 4" in importer.refusal("Report,Sales,Q4\nBy,Ann,x\n\nid,name,total\n1,a,5\n2,b,6\n")


def test_a_spreadsheets_usual_columns_name_its_records(importer):
    importer.load({"orders.csv": "Order #,Status\n1001,Open\n", "customers.csv": "Customer No.,Company\nC1,Acme\n"})
    assert importer.entity("orders").fields["order"].unique
    assert [importer.entity(name).title_fields for name in ("orders", "customers")] == [("order",), ("company",)]
    importer.load({"people.csv": "First name,Last name,Company\nIda,Berg,\n"})
    assert importer.entity("people").title_fields == ("first_name", "last_name")


def test_a_deleted_or_renamed_record_that_would_come_back_is_named(importer, colleague):
    importer.load(WEEK_1, key="sku")
    colleague("A")
    with importer.person.writing() as writer:
        writer.apply(writer.plan_update("stock", Condition("sku", "eq", "B"), {"sku": "BB"}), Origin("test"))
    for mode, titles in (({"key": "sku"}, ["Bolt (B)", "Axe (A)"]), ({"replace": True}, ["Axe"])):
        edits = importer.preview(WEEK_1, **mode).sheets[0].forecast.overwritten.edits
        assert [each.difference.title for each in edits if each.difference.fate == "added"] == titles


@pytest.mark.both_databases
def test_a_schema_change_during_a_preview_is_a_problem_and_no_crash(world, importer, tmp_path):
    importer.load("id,n\n1,1\n")

    def meddle(doing, done):
        if doing == "Comparing":
            world.apply({"schemas": [{"name": "things", "attributes": [{"name": "id"}, {"name": "n"}]}]})

    request = Request([File(tmp_path / "things.csv", "things.csv")], Options(key=("id",)), progress=meddle)
    [sheet] = preview_files(world.services.records, importer.person.principal, request).sheets
    assert "changed during the import" in sheet.problem.message
