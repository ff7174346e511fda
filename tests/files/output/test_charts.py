from dataclasses import asdict
from datetime import date, timedelta
from decimal import Decimal

import pytest

from files.output.charts import chart_of
from models import jsontext
from records.errors import InvalidError, LimitError
from tests.files.output.tables import NOW, field, table

REGION, MONTH, DAY = field("region"), field("month", form="month"), field("day", "date")
TOTAL, COUNT, AVERAGE = (
    field("total", "decimal"),
    field("count", "integer"),
    field("average", "float", scale=2, adds_up=False),
)


def grouped(columns, rows, *args, keys=1, **options):
    return chart_of(table(columns, rows, [column.name for column in columns[:keys]]), *args, **options)


def drawn(chart):
    return {series.name: [point.y for point in series.points] for series in chart.series}


def test_categories_are_bars_with_exact_values_and_gaps():
    chart = grouped([REGION, TOTAL], [("North", Decimal("0.30")), ("South", None), (None, Decimal("1200.00"))])
    assert (chart.kind, chart.labels) == ("bar", ("North", "South", "(empty)"))
    assert [point.words for point in chart.series[0].points] == ["0.30", "", "1,200.00"]
    assert '"y":0.30,' in jsontext.dumps(asdict(chart))
    assert chart.description == "Bar chart: Orders. Total: North, 0.30; (empty), 1,200.00."


def test_time_runs_left_to_right_and_a_second_key_is_the_series():
    rows = [("North", "2026-02", 4), ("South", "2025-11", 2), ("North", "2025-11", 1), ("North", None, 9)]
    chart = grouped([REGION, MONTH, COUNT], rows, keys=2)
    assert (chart.kind, chart.labels) == ("line", ("Nov 2025", "Dec 2025", "Jan 2026", "Feb 2026"))
    assert drawn(chart) == {"North": [1, None, None, 4], "South": [2, None, None, None]}
    assert chart.notes == ("1 row has no month, and so no place in the chart.",)


@pytest.mark.parametrize(
    ("key", "values", "labels"),
    [
        (field("x", form="quarter"), ["2026-Q2", "2025-Q4"], ("Q4 2025", "Q1 2026", "Q2 2026")),
        (field("x", "integer", form="year"), [2026, 2024], ("2024", "2025", "2026")),
        (field("x", "integer", form="weekday"), [7, 1], ("Monday", "Sunday")),
        (field("x", "date", form="day"), [date(2026, 3, 3), date(2026, 3, 1)], [f"{n} Mar 2026" for n in (1, 2, 3)]),
    ],
)
def test_periods_keep_their_order_and_their_place(key, values, labels):
    assert grouped([key, COUNT], [(value, 1) for value in values], "bar").labels == tuple(labels)


def test_days_are_placed_by_their_distance():
    chart = chart_of(table([DAY, TOTAL], [(date(2026, 7, 1), 3), (date(2026, 1, 1), 1), (date(2026, 1, 2), 2)]))
    first, second, third = (point.x for point in chart.series[0].points)
    assert (chart.kind, chart.labels, second - first, third - first) == ("line", (), 1, 181)
    assert (chart.ticks[0], chart.ticks[-1]) == ((first, "Jan 2026"), (third, "Jul 2026"))


def test_many_categories_keep_the_largest_and_say_so():
    chart = grouped([REGION, AVERAGE], [(f"Region {n}", float(n)) for n in range(500)] + [("Loss", -900.0)])
    assert drawn(chart) == {"Average": [*range(471, 500), -900]}
    assert (chart.horizontal, chart.notes) == (True, ("Only the 30 largest of 501 groups are drawn.",))


def test_many_series_keep_the_largest_and_say_so():
    chart = grouped([MONTH, REGION, COUNT], [("2026-01", str(n), n) for n in range(20)], keys=2)
    assert list(drawn(chart)) == list(map(str, range(12, 20)))
    assert chart.notes == ("Only the 8 largest of 20 series are drawn.",)


@pytest.mark.parametrize(("figure", "stacked"), [(TOTAL, True), (AVERAGE, False)])
def test_only_figures_that_add_up_are_stacked(figure, stacked):
    assert grouped([REGION, field("status"), figure], [("a", "x", 1), ("a", "y", 2)], keys=2).stacked == stacked


def test_a_pie_covers_the_whole_total():
    chart = grouped([REGION, COUNT], [(str(n), n) for n in range(1, 21)], "pie")
    assert drawn(chart) == {"Count": [20, 19, 18, 17, 16, 15, 14, 91]}
    assert (chart.has_rest, chart.labels[-1], chart.series[0].points[-1].words) == (True, "13 others", "91 (43.3%)")
    assert "Shares are of 210" in chart.notes[0]


@pytest.mark.parametrize(
    ("figure", "values", "why"), [(TOTAL, (5, -1), "negative"), (TOTAL, (0, 0), "zero"), (AVERAGE, (1, 2), "add up")]
)
def test_a_pie_that_would_mislead_is_a_bar_chart(figure, values, why):
    chart = grouped([REGION, figure], list(zip("ab", values, strict=True)), "pie")
    assert (chart.kind, drawn(chart)) == ("bar", {figure.label: list(values)})
    assert why in chart.notes[0]


def test_a_figure_of_another_size_is_left_out_unless_it_is_asked_for():
    columns, rows = [REGION, TOTAL, field("cost", "decimal"), COUNT], [("a", 9000, 7000, 3)]
    chart = grouped(columns, rows)
    assert list(drawn(chart)) == ["Total", "Cost"]
    assert '"Count"' in chart.notes[0]
    assert drawn(grouped(columns, rows, y=["Count", "total"])) == {"Count": [3], "Total": [9000]}


def test_rows_chart_by_their_first_text_and_are_never_merged():
    columns = [field("uuid", automatic=True), field("order_id", "integer"), field("name"), DAY, TOTAL]
    chart = chart_of(table(columns, [("u", 1, "Ann", date(2026, 1, 1), 5), ("v", 2, "Ann", date(2026, 1, 2), 7)]))
    assert (chart.labels, drawn(chart)) == (("Ann", "Ann"), {"Total": [5, 7]})


def test_two_numbers_make_a_scatter_chart():
    chart = grouped([REGION, COUNT, TOTAL], [("a", 2, 30), ("b", 1, 10)], "scatter")
    assert [(point.x, point.y) for point in chart.series[0].points] == [(1, 10), (2, 30)]
    assert chart_of(table([COUNT, TOTAL], [(2, 30), (1, 10)])).kind == "scatter"


def test_one_row_of_totals_is_a_bar_for_each():
    chart = chart_of(table([TOTAL, field("cost", "decimal")], [(5, 3)]))
    assert (chart.labels, drawn(chart)) == (("Total", "Cost"), {"Orders": [5, 3]})


@pytest.mark.parametrize(
    ("columns", "rows", "options", "advice"),
    [
        ([REGION, TOTAL], [("a", 1)], {"kind": "donut"}, "The kinds are: bar, line"),
        ([REGION, TOTAL], [("a", 1)], {"x": "city"}, "Its columns are: region, total"),
        ([REGION, TOTAL], [("a", 1)], {"y": ["region"]}, "Columns of numbers: total"),
        ([REGION, TOTAL], [("a", 1)], {"kind": "scatter"}, "Try a bar chart"),
        ([REGION, TOTAL], [], {}, "no rows"),
        ([REGION, TOTAL], [("a", None)], {}, "empty in every row"),
        ([REGION], [("a",)], {}, "Count or total it first"),
        ([TOTAL, COUNT], [(5, 1)], {"kind": "pie"}, "Group it by a field"),
        ([MONTH, REGION, TOTAL], [("2026-01", "a", 1)] * 2, {"series": "region"}, "tell them apart"),
    ],
)
def test_a_refusal_says_what_to_do(columns, rows, options, advice):
    with pytest.raises(InvalidError, match=advice):
        chart_of(table(columns, rows), **options)


def test_limits():
    rows = [(NOW + timedelta(hours=n), n) for n in range(5001)]
    assert len(chart_of(table([field("at", "datetime"), COUNT], rows[:-1]), "bar").series[0].points) == 5000
    with pytest.raises(LimitError, match="5,000 points"):
        chart_of(table([field("at", "datetime"), COUNT], rows))
    with pytest.raises(LimitError, match="100,000 rows"):
        chart_of(table([REGION, COUNT], [], total=100_001))
