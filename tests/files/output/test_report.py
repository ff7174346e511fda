import io
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import reportlab
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from files.output import lettering
from files.output.charts import chart_of
from files.output.report import Report, Section, write_report
from records.errors import InvalidError, LimitError
from tests.files.output.tables import NOW, TOKYO, field, table

NAME, TOTAL = field("name"), field("total", "decimal")


class Printed:
    def __init__(self, *sections, title="Review", summary="", font=None):
        file = io.BytesIO()
        self.notes = write_report(Report(title, summary, "ann@example.com", NOW, sections), file, font)
        self.reader = PdfReader(file)
        self.pages = [" ".join(page.extract_text().split()) for page in self.reader.pages]
        self.text = " ".join(self.pages)
        self.is_landscape = self.reader.pages[0].mediabox.width > self.reader.pages[0].mediabox.height


def only_chart(text, kind="bar"):
    chart = chart_of(table([NAME, TOTAL], [(text, 1), ("b", 2)], ["name"]), kind)
    return Section(table([NAME], []), chart)


def test_a_report_has_its_heading_figures_and_values():
    columns = [TOTAL, field("due", "date"), field("at", "datetime")]
    rows = [(Decimal("0.30"), date(2026, 3, 1), datetime(2026, 2, 28, 16, 30, tzinfo=UTC))]
    printed = Printed(Section(table(columns, rows), None, [("Average", "0.15")]), summary="All is well.")
    assert printed.text.startswith(
        "Review 15 Jul 2026, 09:30 (Asia/Tokyo) · ann@example.com All is well. Orders "
        "Orders where status is open · 1 row Average 0.15 Total Due At 0.30 1 Mar 2026 1 Mar 2026, 01:30"
    )
    assert (printed.reader.metadata.title, printed.is_landscape, printed.notes) == ("Review", False, [])


def test_every_row_is_printed_once_under_a_header_on_numbered_pages():
    printed = Printed(Section(table([NAME, TOTAL], [(f"item{n}", n) for n in range(300)])))
    assert re.findall(r"item(\d+)", printed.text) == list(map(str, range(300)))
    assert len(printed.pages) > 5
    for number, page in enumerate(printed.pages, 1):
        assert "Name Total" in page
        assert f"Page {number} of {len(printed.pages)}" in page


def test_very_many_columns_are_printed_in_parts_that_repeat_the_first():
    columns = [NAME, *(field(f"figure_{n}", "integer") for n in range(60))]
    printed = Printed(Section(table(columns, [("Ann", *range(1000, 1060))])))
    assert printed.is_landscape
    assert re.findall(r"1,0(\d\d)", printed.text) == [f"{n:02}" for n in range(60)]
    assert printed.text.count("Ann") == printed.text.count("Columns, part") > 1


def test_a_cell_taller_than_a_page_runs_on():
    printed = Printed(Section(table([NAME], [("\n".join(f"line{n}" for n in range(200)),), ("z" * 3000,)])))
    assert re.findall(r"line(\d+)", printed.text) == list(map(str, range(200)))
    assert printed.text.count("z") == 3000


@pytest.mark.parametrize("text", ["=SUM(A1)", "<b>", '<img src="x"/>', "&amp;", "Łódź", "Ελλάδα", "Россия", "Việt"])
def test_text_stays_text_everywhere(text):
    columns, rows = [field("x", label=text), field("y"), TOTAL], [(text, text, 1), (text, "b", 2)]
    chart = chart_of(table(columns, rows, ["x", "y"]))
    section = Section(table(columns, rows, title=f"{text}!"), chart, [(text, text)])
    printed = Printed(section, title=text, summary=text)
    # Title, summary, heading and footer; a figure; the chart's axis, label and legend; the header and three cells.
    assert (printed.text.count(text), printed.notes) == (4 + 2 + 3 + 4, [])


@pytest.mark.parametrize(
    "section",
    [lambda text: Section(table([NAME], [(text,)])), only_chart, lambda text: only_chart(text, "pie")],
    ids=["table", "bar", "pie"],
)
@pytest.mark.parametrize(
    ("text", "script"), [("東京", "Chinese or Japanese"), ("שלום", "Hebrew"), ("مصر", "Arabic"), ("भारत", "Devanagari")]
)
def test_what_cannot_be_printed_is_named_in_the_notes_and_the_report(section, text, script):
    printed = Printed(section(text))
    assert "�" * len(text) in printed.text
    for words in (printed.notes[0], printed.text):
        assert all(each in words for each in (script, f"U+{ord(text[0]):04X}", "STEWARD_PDF_FONT"))


@pytest.mark.parametrize("section", [lambda text: Section(table([NAME], [(text,)])), only_chart])
def test_the_operators_font_prints_what_stewards_lacks(section, tmp_path, monkeypatch):
    # No font with more scripts is sure to be installed, so Steward's own trades places with one that has fewer.
    wider = Path(lettering.__file__).parent / "fonts" / "DejaVuSansCondensed.ttf"
    for name in (wider.name, "DejaVuSansCondensed-Bold.ttf"):
        (tmp_path / name).write_bytes((Path(reportlab.__file__).parent / "fonts" / "Vera.ttf").read_bytes())
    monkeypatch.setattr(lettering, "_FONTS", tmp_path)
    assert "U+0416" in Printed(section("Жук")).notes[0]
    printed = Printed(section("Жук"), font=wider)
    assert ("Жук" in printed.text, printed.notes) == (True, [])


@pytest.mark.parametrize("content", [None, b"", b"not a font at all", b"\0\1\0\0\0\x09"])
def test_a_font_that_cannot_be_read_names_the_setting(tmp_path, content):
    if content is not None:
        (tmp_path / "font.ttf").write_bytes(content)
    with pytest.raises(InvalidError, match="STEWARD_PDF_FONT"):
        Printed(font=tmp_path / "font.ttf")


@pytest.mark.parametrize(
    ("tables", "limit"),
    [
        ([table([NAME], [], total=2501)] * 2, "5,000 rows"),
        ([table([NAME] * 100, [], total=2000)], "150,000 cells"),
        ([table([NAME], [("a" * 1_000_000,)] * 4)], "3,000,000 characters"),
    ],
)
def test_too_much_is_refused_and_points_to_excel(tables, limit):
    with pytest.raises(LimitError, match=f"{limit}.*Excel"):
        Printed(*map(Section, tables))


_KEYS = [
    (field("x"), st.text(max_size=200)),
    (field("x", "boolean"), st.booleans()),
    (field("x", "integer"), st.integers(-(2**63) + 1, 2**63 - 1)),
    (field("x", "date"), st.dates()),
    (field("x", "integer", form="year"), st.integers(1, 9999)),
    (field("x", form="month"), st.dates().map(lambda day: day.isoformat()[:7])),
    (field("x", "datetime"), st.dates(date(2026, 1, 1), date(2026, 1, 3)).map(lambda day: NOW.replace(day=day.day))),
    (field("x", "datetime"), st.integers(0, 5000).map(lambda second: datetime.fromtimestamp(second, TOKYO))),
]


@settings(max_examples=110, derandomize=True, deadline=None)
@given(st.data(), st.sampled_from(_KEYS), st.sampled_from([None, "bar", "line", "area", "pie", "scatter"]))
def test_any_chart_can_be_drawn(data, key, kind):
    figures = st.none() | st.integers(-3, 3) | st.floats(-1e30, 1e30, allow_subnormal=False)
    rows = data.draw(st.lists(st.tuples(st.none() | key[1], st.sampled_from("ab"), figures), min_size=1, max_size=12))
    keys = data.draw(st.sampled_from([(), ("x",), ("x", "name")]))
    chart = None
    with suppress(InvalidError):
        chart = chart_of(table([key[0], NAME, field("total", "float")], rows, keys), kind, title="Drawn")
    assert ("Drawn" in Printed(Section(table([NAME], []), chart)).text) == (chart is not None)
