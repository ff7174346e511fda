"""A table as a chart: plain values that the browser and the PDF both draw, with nothing left for them to decide."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from heapq import nlargest
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from files.output import timeline
from files.output.columns import EMPTY_KEY, some
from files.output.roles import Kind, Roles, roles_of
from files.output.table import Table
from records.errors import InvalidError, LimitError, quoted
from records.names import in_sentence
from records.schema import Field
from records.wording import show

MAX_CHART_ROWS = 100_000
MAX_POINTS = 5_000
MOST_BARS = 30
MOST_PERIOD_BARS = 120
MOST_SERIES = 8
MOST_SLICES = 8

_LONGEST_LABEL = 120

Number = int | float | Decimal
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Point:
    # An index into `Chart.labels` or, where that is empty, a place on a continuous axis.
    x: Number
    # None is a gap.
    y: Number | None
    # `x` and `y` in words.
    label: str
    words: str


@dataclass(frozen=True)
class Series:
    name: str
    # From left to right. Where the chart has `labels`, exactly one for each.
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Chart:
    kind: Kind
    title: str
    x_label: str
    y_label: str
    # At most `MOST_SERIES`, and one in a pie.
    series: tuple[Series, ...]
    # The categories, evenly spaced. A bar or pie chart always has them, and a scatter chart never.
    labels: tuple[str, ...] = ()
    # Where to mark a continuous axis of time, and with what words. An axis of numbers has none.
    ticks: tuple[tuple[float, str], ...] = ()
    # Bars that run left to right, since their labels are many or long.
    horizontal: bool = False
    stacked: bool = False
    # Follows each number on the y axis: "%" or nothing.
    unit: str = ""
    # Every y is a whole number, so the axis needs no fractions.
    whole: bool = False
    # The last slice of a pie stands for all the smaller ones, and is drawn grey.
    has_rest: bool = False
    # For someone who cannot see it.
    description: str = ""
    # To be shown with it.
    notes: tuple[str, ...] = ()


class _Mark(NamedTuple):
    """One figure of one row."""

    row: int
    x: tuple[Any, ...]
    series: tuple[tuple[Any, ...], int]
    y: Number | None


def chart_of(
    table: Table,
    kind: Kind | None = None,
    x: str | None = None,
    y: Sequence[str] = (),
    series: str | None = None,
    title: str | None = None,
) -> Chart:
    """Reads the table's rows. Where `kind` would mislead, the chart is of another kind and a note says why."""
    roles = roles_of(table, kind, x, y, series)
    if table.total > MAX_CHART_ROWS:
        raise LimitError(
            f"A chart reads at most {MAX_CHART_ROWS:,} rows, and this result has {table.total:,}. "
            "Group it first, such as by month, or add a filter."
        )
    chart = _Plotter(table, roles, title or table.title).chart()
    values = [point.y for each in chart.series for point in each.points if point.y is not None]
    return replace(chart, whole=all(value == int(value) for value in values), description=_description(chart))


class _Plotter:
    def __init__(self, table: Table, roles: Roles, title: str) -> None:
        self._table, self._roles, self._title = table, roles, title
        self._notes: list[str] = []
        self._marks = self._read()
        self._y = self._alike() if roles.is_y_open else roles.y
        self._series = self._largest_series()

    def chart(self) -> Chart:
        return self._pie() if self._roles.kind == "pie" else self._on_axes(self._roles.kind)

    def _on_axes(self, kind: Kind) -> Chart:
        x = self._roles.x
        if len(x) == 1 and (kind == "scatter" or (kind != "bar" and timeline.is_continuous(x[0]))):
            return self._continuous(kind)
        if len(x) == 1 and timeline.is_time(x[0]):
            return self._periods(kind)
        return self._categories(kind)

    def _read(self) -> list[_Mark]:
        roles, columns = self._roles, list(self._table.columns)
        xs, splits, ys = ([columns.index(field) for field in fields] for fields in (roles.x, roles.series, roles.y))
        marks = []
        for number, row in enumerate(chain.from_iterable(self._table.batches)):
            x, split = tuple(row[at] for at in xs), tuple(row[at] for at in splits)
            marks += [_Mark(number, x, (split, figure), row[at]) for figure, at in enumerate(ys)]
        if not any(mark.y is not None for mark in marks):
            cause = f"{quoted(roles.y[0].label)} is empty in every row" if marks else "the result has no rows"
            raise InvalidError(f"There is nothing to chart: {cause}. Try a wider filter.")
        return marks

    def _alike(self) -> tuple[Field, ...]:
        """Of figures that no one chose, those that can be read on one axis with the first."""
        figures, sizes = self._roles.y, defaultdict[int, float](float)
        for mark in self._marks:
            if mark.y is not None:
                sizes[mark.series[1]] = max(sizes[mark.series[1]], abs(float(mark.y)))
        first = min(sizes)
        has_room = self._roles.kind in ("bar", "line", "area") and not self._roles.series
        has_room &= bool(self._table.keys) or not self._roles.x
        kept = {
            at
            for at, size in sizes.items()
            if at == first
            or (has_room and figures[at].form == figures[first].form and sizes[first] / 10 <= size <= sizes[first] * 10)
        }
        if left_out := [quoted(field.label) for at, field in enumerate(figures) if at not in kept]:
            self._notes.append(f"Not drawn: {some(left_out)}.")
        self._marks = [mark for mark in self._marks if mark.series[1] in kept]
        return tuple(figures[at] for at in sorted(kept))

    def _largest_series(self) -> list[tuple[tuple[Any, ...], int]]:
        kept = self._largest([mark.series for mark in self._marks], MOST_SERIES, "series")
        self._marks = [mark for mark in self._marks if mark.series in kept]
        if any(timeline.is_ordered(field) for field in self._roles.series):
            kept.sort(key=lambda series: (_order(series[0]), series[1]))
        return kept

    def _largest(self, keys: Sequence[_Key], most: int, noun: str) -> list[_Key]:
        """Given a key for each mark, those to keep, in the order they came."""
        sizes: dict[_Key, float] = defaultdict(float)
        is_sum = all(each.adds_up for each in self._y)
        for key, mark in zip(keys, self._marks, strict=True):
            size = -1 if mark.y is None else abs(float(mark.y))
            sizes[key] = sizes[key] + max(size, 0) if is_sum else max(sizes.get(key, size), size)
        if len(sizes) > most:
            self._notes.append(f"Only the {most} largest of {len(sizes):,} {noun} are drawn.")
        kept = set(nlargest(most, sizes, key=sizes.__getitem__))
        return [key for key in sizes if key in kept]

    def _categories(self, kind: Kind) -> Chart:
        roles = self._roles
        if not roles.x:
            # One row of totals: each figure is a category.
            points = [self._point(at, self._name(mark.series), mark) for at, mark in enumerate(self._marks)]
            return self._chart(kind, [Series(self._title, tuple(points))], [point.label for point in points])
        slots = self._slots()
        kept = self._largest(slots, MOST_BARS, "groups" if self._table.keys else "rows")
        if timeline.is_ordered(roles.x[0]) or (kind != "bar" and roles.x[0].is_number):
            kept.sort(key=lambda slot: _order(slot[0]))
        return self._spaced(kind, slots, kept)

    def _periods(self, kind: Kind) -> Chart:
        self._drop_unplaced()
        field, slots = self._roles.x[0], self._slots()
        kept = sorted(set(slots))
        if kind == "bar" and len(kept) > MOST_PERIOD_BARS:
            self._notes.append(f"{len(kept):,} bars would be too thin to read, so a line is drawn instead.")
            return self._on_axes("line")
        self._check_points()
        # A month with no rows keeps its place, or the axis would not be true to time.
        most = MOST_PERIOD_BARS if kind == "bar" else MAX_POINTS // len(self._series)
        periods = timeline.periods(field, kept[0][0][0], kept[-1][0][0], most)
        return self._spaced(kind, slots, sorted({*kept, *(((period,), 0) for period in periods)}))

    def _slots(self) -> list[tuple[tuple[Any, ...], int]]:
        """Each mark's category. Two rows of one name, such as two customers, are never added together."""
        seen, slots = Counter[Hashable](), []
        for mark in self._marks:
            slots.append((mark.x, seen[mark.x, mark.series]))
            seen[mark.x, mark.series] += 1
            if slots[-1][1] and self._roles.series:
                raise InvalidError(
                    f"Several rows are for {quoted(self._label(mark.x))} and {quoted(self._name(mark.series))}, "
                    "and a chart has room for one. Group by fields that tell them apart, or chart without a series."
                )
        return slots

    def _spaced(self, kind: Kind, slots: Sequence[Hashable], kept: Sequence[tuple[tuple[Any, ...], int]]) -> Chart:
        marks = {(slot, mark.series): mark for slot, mark in zip(slots, self._marks, strict=True)}
        labels = [self._label(x) for x, _ in kept]
        series = [
            Series(
                self._name(key),
                tuple(self._point(at, labels[at], marks.get((slot, key))) for at, slot in enumerate(kept)),
            )
            for key in self._series
        ]
        return self._chart(kind, series, labels)

    def _continuous(self, kind: Kind) -> Chart:
        self._drop_unplaced()
        self._check_points()
        field, points = self._roles.x[0], defaultdict(list)
        for mark in sorted(self._marks, key=lambda mark: mark.x):
            place = timeline.place(field, mark.x[0]) if timeline.is_time(field) else mark.x[0]
            points[mark.series].append(self._point(place, self._label(mark.x), mark))
        chart = self._chart(kind, [Series(self._name(key), tuple(points[key])) for key in self._series if points[key]])
        if not timeline.is_time(field):
            return chart
        places = [float(point.x) for each in chart.series for point in each.points]
        return replace(chart, ticks=timeline.ticks(min(places), max(places), self._table.now))

    def _pie(self) -> Chart:
        field, marks = self._y[0], [mark for mark in self._marks if mark.y is not None]
        values = {mark: Decimal(str(mark.y)) for mark in marks}
        total, is_sum = sum(values.values(), Decimal()), all(each.adds_up for each in self._y)
        if not total or min(values.values()) < 0:
            self._notes.append("A pie cannot show negative values or a total of zero, so this is a bar chart.")
            return self._on_axes("bar")
        if not is_sum:
            self._notes.append(f"{field.label} does not add up to a whole, so this is a bar chart and not a pie.")
            return self._on_axes("bar")
        marks.sort(key=values.__getitem__, reverse=True)
        shown = marks if len(marks) <= MOST_SLICES else marks[: MOST_SLICES - 1]
        slices = [(self._label(mark.x) if mark.x else self._name(mark.series), values[mark]) for mark in shown]
        if rest := marks[len(shown) :]:
            slices.append((f"{len(rest):,} others", sum((values[mark] for mark in rest), Decimal())))
        if empty := len(self._marks) - len(marks):
            self._notes.append(f"{_rows(empty)} no {in_sentence(field.label)}, and so no slice.")
        self._notes.append(f"Shares are of {show(field, total, self._table.now)}, the sum of this result's figures.")
        points = [
            Point(at, value, label, f"{show(field, value, self._table.now)} ({value / total:.1%})")
            for at, (label, value) in enumerate(slices)
        ]
        chart = self._chart("pie", [Series(field.label, tuple(points))], [point.label for point in points])
        return replace(chart, has_rest=bool(rest))

    def _drop_unplaced(self) -> None:
        label = in_sentence(self._roles.x[0].label)
        unplaced = {mark.row for mark in self._marks if mark.x[0] is None}
        self._marks = [mark for mark in self._marks if mark.row not in unplaced]
        if not any(mark.y is not None for mark in self._marks):
            raise InvalidError(f"There is nothing to chart: no row with a figure has a {label}. Choose another x.")
        if unplaced:
            self._notes.append(f"{_rows(len(unplaced))} no {label}, and so no place in the chart.")

    def _check_points(self) -> None:
        if len(self._marks) > MAX_POINTS:
            raise LimitError(
                f"A chart holds at most {MAX_POINTS:,} points, and this would have {len(self._marks):,}. "
                "Group it, such as by week or month, or add a filter."
            )

    def _chart(self, kind: Kind, series: Sequence[Series], labels: Sequence[str] = ()) -> Chart:
        roles = self._roles
        is_crowded = len(labels) * (max(map(len, labels), default=0) + 2) > 80
        return Chart(
            kind,
            self._title,
            " · ".join(field.label for field in roles.x),
            self._y[0].label if len(self._y) == 1 else "",
            tuple(series),
            tuple(labels),
            horizontal=kind == "bar" and is_crowded and not any(map(timeline.is_time, roles.x)),
            stacked=kind == "bar" and bool(roles.series) and len(self._y) == 1 and self._y[0].adds_up,
            unit="%" if all(field.form == "percent" for field in self._y) else "",
            notes=tuple(self._notes),
        )

    def _point(self, x: Number, label: str, mark: _Mark | None) -> Point:
        if mark is None or mark.y is None:
            return Point(x, None, label, "")
        return Point(x, mark.y, label, show(self._roles.y[mark.series[1]], mark.y, self._table.now))

    def _label(self, x: Sequence[Any]) -> str:
        return self._words(self._roles.x, x)

    def _name(self, series: tuple[tuple[Any, ...], int]) -> str:
        split, figure = self._words(self._roles.series, series[0]), self._roles.y[series[1]].label
        return f"{split} · {figure}" if split and len(self._y) > 1 else split or figure

    def _words(self, fields: Sequence[Field], values: Sequence[Any]) -> str:
        shown = (show(field, value, self._table.now) for field, value in zip(fields, values, strict=True))
        words = " · ".join(" ".join(each.split()) or EMPTY_KEY for each in shown)
        return words if len(words) <= _LONGEST_LABEL else f"{words[:_LONGEST_LABEL]}…"


def _order(values: Sequence[Any]) -> list[tuple[bool, Any]]:
    return [(value is None, value) for value in values]


def _rows(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def _description(chart: Chart) -> str:
    sentences = [f"{chart.kind.capitalize()} chart: {chart.title}."]
    for series in chart.series:
        points = [point for point in series.points if point.y is not None]
        if len(points) > MOST_SLICES:
            low, high = (pick(points, key=lambda point: point.y or 0) for pick in (min, max))
            sentences.append(
                f"{series.name}: {len(points):,} values, from {points[0].label} to {points[-1].label}; "
                f"highest {high.words} ({high.label}), lowest {low.words} ({low.label})."
            )
        elif points:
            sentences.append(f"{series.name}: {'; '.join(f'{point.label}, {point.words}' for point in points)}.")
    return " ".join(sentences)
