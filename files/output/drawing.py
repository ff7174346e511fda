"""A `Chart` as a reportlab drawing."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.charts.piecharts import Pie
from reportlab.graphics.charts.utils import find_good_grid
from reportlab.graphics.shapes import Drawing, Group, Polygon, Rect, String, UserNode
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.colors import Color, white

from files.output import look
from files.output.charts import Chart
from files.output.lettering import Lettering

_SIZE = 8
_HEIGHT, _TALLEST = 200, 370
_MOST_MARKED = 40


def draw(chart: Chart, width: float, lettering: Lettering) -> Drawing:
    """Without its title, legend and notes, which are paragraphs."""
    return _Artist(chart, width, lettering).drawing()


class _Artist:
    def __init__(self, chart: Chart, width: float, lettering: Lettering) -> None:
        self._chart, self._width, self._lettering, self._face = chart, width, lettering, lettering.regular
        per_label = 14 if chart.stacked else max(14, 7 * len(chart.series) + 5)
        height = min(max(per_label * len(chart.labels) + 40, 110), _TALLEST) if chart.horizontal else _HEIGHT
        self._height = height
        self._parts: list[Any] = []

    def drawing(self) -> Drawing:
        {"pie": self._pie, "bar": self._bars}.get(self._chart.kind, self._lines)()
        return Drawing(self._width, self._height, *map(self._lettered, self._parts))

    def _pie(self) -> None:
        points, pie = self._chart.series[0].points, _any(Pie())
        pie.x, pie.y, pie.width, pie.height = 10, 10, self._height - 20, self._height - 20
        pie.data = [float(point.y or 0) for point in points]
        pie.slices.strokeColor, pie.slices.strokeWidth = white, 1
        left, right = self._height + 20, min(self._width, self._height + 330)
        for at, point in enumerate(points):
            colour = look.REST if self._chart.has_rest and at == len(points) - 1 else look.SERIES[at]
            pie.slices[at].fillColor = colour
            y = self._height / 2 + 18 * (len(points) / 2 - at) - 12
            self._parts.append(_any(Rect)(left, y - 0.5, 7, 7, fillColor=colour, strokeColor=None))
            room = right - left - 25 - self._face.width(point.words, _SIZE)
            self._text(left + 13, y, self._fit(point.label, room), "start", look.INK)
            self._text(right, y, self._fit(point.words, 150), "end", look.INK)
        self._parts.append(pie)

    def _bars(self) -> None:
        chart = self._chart
        plot = _any(HorizontalBarChart() if chart.horizontal else VerticalBarChart())
        plot.data = [[None if point.y is None else float(point.y) for point in each.points] for each in chart.series]
        ends = [value for values in plot.data for value in values if value is not None]
        if chart.stacked:
            plot.categoryAxis.style = "stacked"
            stacks = [list(filter(None, values)) for values in zip(*plot.data, strict=True)]
            ends = [sum(value for value in stack if value * sign > 0) for stack in stacks for sign in (1, -1)]
        margin = self._scale(plot.valueAxis, [0, *ends], chart.unit, is_whole=chart.whole)
        axis = plot.categoryAxis
        self._style(axis)
        axis.labelAxisMode, axis.visibleTicks = "low", False
        words = [self._lettering.clean(point.words) for point in chart.series[0].points]
        widest = max(self._face.width(each, _SIZE) for each in words)
        if chart.horizontal:
            axis.categoryNames = [self._fit(label, self._width * 0.3) for label in chart.labels]
            axis.reverseDirection, axis.labels.textAnchor, axis.labels.dx = True, "end", -6
            left = max(self._face.width(name, _SIZE) for name in axis.categoryNames) + 10
            self._frame(plot, left, min(max(widest + 8, 25), 110), chart.x_label, chart.y_label)
        else:
            self._frame(plot, margin, 10, chart.y_label, chart.x_label)
            axis.categoryNames = self._thinned(plot.width)
            axis.labels.textAnchor, axis.labels.dy = "middle", -5
        slot = (plot.height if chart.horizontal else plot.width) / len(chart.labels)
        count = 1 if chart.stacked else len(chart.series)
        plot.barWidth = min(slot * 0.7 / count, 48)
        plot.groupSpacing = slot - plot.barWidth * count
        plot.bars.strokeColor = None
        for at in range(len(chart.series)):
            plot.bars[at].fillColor = look.SERIES[at]
        if len(chart.series) == 1 and min(ends) >= 0 and widest < (100 if chart.horizontal else slot - 4):
            plot.barLabelFormat, plot.barLabelArray = "values", [words]
            labels = plot.barLabels
            labels.fontName, labels.fontSize, labels.fillColor = self._face.name, _SIZE, look.INK
            labels.boxAnchor, labels.dx, labels.dy = ("w", 4, 0) if chart.horizontal else ("s", 0, 2)

    def _lines(self) -> None:
        chart, plot = self._chart, _any(LinePlot())
        points = [point for series in chart.series for point in series.points]
        ys = [float(point.y) for point in points if point.y is not None]
        margin = self._scale(plot.yValueAxis, ys if chart.kind == "scatter" else [0, *ys], chart.unit, chart.whole)
        self._frame(plot, margin, 28, chart.y_label, chart.x_label)
        self._across(plot.xValueAxis, [float(point.x) for point in points], plot.width)
        plot.joinedLines = chart.kind != "scatter"
        strokes: list[tuple[list[tuple[float, float]], Color, bool]] = []
        for colour, series in zip(look.SERIES, chart.series, strict=False):
            # reportlab would join a line across a gap, so each unbroken stretch is a line of its own.
            for is_gap, stretch in groupby(series.points, lambda point: point.y is None):
                if not is_gap:
                    line = [(float(point.x), float(point.y or 0)) for point in stretch]
                    strokes.append((line, colour, len(line) == 1 or len(series.points) <= _MOST_MARKED))
        plot.data = [line for line, _, _ in strokes]
        for at, (_, colour, is_marked) in enumerate(strokes):
            style = plot.lines[at]
            style.strokeColor, style.strokeWidth = colour, 1.4 if len(points) < 500 else 0.6
            if is_marked or chart.kind == "scatter":
                fill = _faded(colour, 0.6) if chart.kind == "scatter" else colour
                style.symbol = _any(makeMarker)("FilledCircle", size=3.5, fillColor=fill, strokeColor=None)
        if chart.kind == "area":
            self._parts[:0] = [_area(plot, line, colour) for line, colour, _ in strokes]

    def _across(self, axis: Any, xs: Sequence[float], room: float) -> None:
        chart = self._chart
        if chart.labels or chart.ticks:
            words = dict(chart.ticks) or {float(at): each for at, each in enumerate(self._thinned(room)) if each}
            first, last = min(*xs, *words), max(*xs, *words)
            spare = 0.5 if chart.labels else (last - first) * 0.02 or 0.5
            self._style(axis)
            axis.valueMin, axis.valueMax, axis.valueSteps = first - spare, last + spare, list(words)
            axis.labelTextFormat = lambda value: words[value]
        else:
            self._scale(axis, xs, "", all(x % 1 == 0 for x in xs))
            axis.visibleAxis, axis.visibleGrid = True, False
        axis.joinAxisMode, axis.tickDown, axis.labels.textAnchor, axis.labels.dy = "bottom", 3, "middle", -5

    def _scale(self, axis: Any, values: Sequence[float], unit: str, is_whole: bool) -> float:
        """Sets an axis of numbers to round steps that cover `values`, and gives the room that its labels need."""
        low, high = min(values), max(values)
        if high - low <= abs(high) * 1e-9:
            low, high = low - abs(low) / 10, high + (abs(high) / 10 or 1)
        step = _any(find_good_grid)(low, high, n=(4, 5, 6), grid=None)[2]
        step = math.ceil(step) if is_whole else step
        steps = [step * each for each in range(math.floor(low / step), math.ceil(high / step) + 1)]
        self._style(axis)
        axis.valueMin, axis.valueMax, axis.valueSteps = steps[0], steps[-1], steps
        axis.labelTextFormat = spell = _speller(step, unit)
        axis.visibleAxis = axis.visibleTicks = False
        axis.visibleGrid, axis.gridStrokeColor, axis.gridStrokeWidth = True, look.RULE, 0.5
        return max(self._face.width(spell(each), _SIZE) for each in steps) + 10

    def _style(self, axis: Any) -> None:
        axis.strokeColor, axis.strokeWidth = look.STRONG_RULE, 0.5
        axis.labels.fontName, axis.labels.fontSize, axis.labels.fillColor = self._face.name, _SIZE, look.MUTED

    def _frame(self, plot: Any, left: float, right: float, upright: str, level: str) -> None:
        plot.x, plot.y, plot.width, plot.height = left, 32, self._width - left - right, self._height - 56
        self._parts.append(plot)
        self._text(0, self._height - 10, self._fit(upright, self._width), "start", look.MUTED)
        self._text(left + plot.width / 2, 3, self._fit(level, plot.width), "middle", look.MUTED)

    def _thinned(self, room: float) -> list[str]:
        """The labels along the bottom, with some left blank where they would run into each other."""
        labels = [self._fit(label, max(room / len(self._chart.labels) - 6, 90)) for label in self._chart.labels]
        every = math.ceil((max(self._face.width(label, _SIZE) for label in labels) + 6) * len(labels) / room - 1e-6)
        return [label if at % every == 0 else "" for at, label in enumerate(labels)]

    def _fit(self, text: str, room: float) -> str:
        return self._face.fitted(self._lettering.clean(text), _SIZE, room)

    def _text(self, x: float, y: float, text: str, anchor: Any, colour: Color) -> None:
        font = self._face.name
        self._parts.append(String(x, y, text, textAnchor=anchor, fontName=font, fontSize=_SIZE, fillColor=colour))

    def _lettered(self, shape: Any) -> Any:
        """As plain shapes. A `String` has one font, so one that needs the operator's too becomes several."""
        if isinstance(shape, UserNode):
            return self._lettered(_any(shape).provideNode())
        if isinstance(shape, Group):
            shape.contents = [self._lettered(each) for each in shape.contents]
        if not isinstance(shape, String) or shape.text.isascii():
            return shape
        shift = {"middle": 0.5, "end": 1}.get(shape.textAnchor, 0)
        x, runs = shape.x - shift * self._face.width(shape.text, _SIZE), Group()
        for font, run in self._face.runs(shape.text):
            runs.add(String(x, shape.y, run, fontName=font, fontSize=_SIZE, fillColor=shape.fillColor))
            x += self._face.width(run, _SIZE)
        return runs


def _area(plot: Any, line: Sequence[tuple[float, float]], colour: Color) -> Any:
    """Between a line and zero. reportlab's own fill runs to the plot's corners, whatever the line's ends."""
    across, up, corners = plot.xValueAxis, plot.yValueAxis, []
    for x, y in [(line[0][0], 0), *line, (line[-1][0], 0)]:
        corners.append(plot.x + plot.width * (x - across.valueMin) / (across.valueMax - across.valueMin))
        corners.append(plot.y + plot.height * (y - up.valueMin) / (up.valueMax - up.valueMin))
    return _any(Polygon)(corners, fillColor=_faded(colour, 0.16), strokeColor=None)


def _speller(step: float, unit: str) -> Callable[[float], str]:
    places = max(-int(Decimal(f"{step:.6g}").normalize().as_tuple().exponent), 0)
    return lambda value: (f"{value:,.{places}f}" if 1e-9 < step < 1e15 else f"{value:.3g}") + unit


def _faded(colour: Color, alpha: float) -> Color:
    return Color(colour.red, colour.green, colour.blue, alpha)


def _any(value: object) -> Any:
    """reportlab's charts gain their attributes at run time, so their type stubs have none."""
    return value
