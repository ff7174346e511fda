"""What is done with an answer: columns calculated from it, a chart, or a file. Alone, these go on from the latest."""

from collections.abc import Callable
from dataclasses import replace

from agent.planner.chart import Action, Grammar, Scored, scored
from agent.planner.figures import Key, Output, Presented, Quantity, Summary, is_additive, quantity_of, queries_of
from agent.planner.grammar.groups import grouped
from agent.planner.grammar.measures import STATS, counted, is_set, such_figures, units_sold
from agent.planner.meanings import Attribute, Predicate, Selection
from agent.planner.revisions import core
from agent.planner.scope import Scope
from records.query import Named, Query, all_of

rules = Grammar()

Calculations = tuple[str, ...]

_EXCEL = Output("xlsx")
_CHART = Output("chart")


def _around(pattern: str, *features: str) -> Callable[[Action], Action]:
    """A rule for a whole request and for a follow-up alike. ASKED stands for either."""

    def register(action: Action) -> Action:
        for category in ("REQUEST", "STEP"):
            rules.rule(category, pattern.replace("ASKED", category), *features)(action)
        return action

    return register


def _with(asked: object, output: Output | None) -> Presented | None:
    """A chart may go into a report. Any other two forms exclude each other."""
    if isinstance(asked, Query):
        return Presented(asked, output=output)
    if not isinstance(asked, Presented) or output is None:
        return None
    if asked.output is None:
        return replace(asked, output=output)
    forms = {asked.output.form: asked.output, output.form: output}
    if forms.keys() == {"chart", "pdf"}:
        return replace(asked, output=replace(forms["chart"], form="pdf"))
    return None


@rules.rule("OUTPUT", "FORMAT file|export?")
def _file(scope: Scope, form: str) -> Output:
    return Output(form)


@rules.rule("OUTPUT", "a_file")
def _any_file(scope: Scope) -> Output:
    return _EXCEL


@rules.rule("OUTPUT", "SHAPE? chart")
@rules.rule("SHAPED", "SHAPE")
def _chart(scope: Scope, shape: str | None) -> Output:
    return Output("chart", shape or "")


@rules.rule("AS", "as|to|inside|on|with OUTPUT")
@rules.rule("AS", "as SHAPED")
@rules.rule("AS", "and|then|comma export it|those? AS")
def _as(scope: Scope, output: Output) -> Output:
    return output


@rules.rule("AS", "and|then|comma export it|those?")
def _and_export(scope: Scope) -> Output:
    return _EXCEL


@rules.rule("AS", "and|then|comma draw it|those AS?")
def _and_draw(scope: Scope, output: Output | None) -> Output | None:
    return _CHART if output is None else output if output.form == "chart" else None


@_around("put? ASKED comma? AS", "presented")
@_around("ASKED comma? OUTPUT", "presented", "no_preposition", "fields_after_noun")
def _then_output(scope: Scope, asked: object, output: Output) -> Presented | None:
    return _with(asked, output)


@_around("asking|put|draw|export? OUTPUT of|with|showing|colon? ASKED", "presented")
def _output_of(scope: Scope, output: Output, asked: object) -> Presented | None:
    return _with(asked, output)


@_around("export ASKED AS?", "presented")
def _export(scope: Scope, asked: object, output: Output | None) -> Presented | None:
    return _with(asked, output or _EXCEL) if output is None or output.form != "chart" else None


@_around("draw ASKED AS?", "presented")
def _draw(scope: Scope, asked: object, output: Output | None) -> Presented | None:
    return _with(asked, output or _CHART) if output is None or output.form == "chart" else None


@rules.rule("STEP", "what_about? asking|put|draw|export? AS|OUTPUT instead?")
@rules.rule("STEP", "what_about|put those? OUTPUT|SHAPED instead?")
def _output_alone(scope: Scope, output: Output) -> Presented | None:
    return _with(scope.earlier, output)


@rules.rule("STEP", "export")
def _export_alone(scope: Scope) -> Presented | None:
    return _with(scope.earlier, _EXCEL)


@rules.rule("STEP", "draw")
def _draw_alone(scope: Scope) -> Presented | None:
    return _with(scope.earlier, _CHART)


@rules.rule("STEP", "what_about? draw only? QUANTITY|MEASURES AS? instead?", "moved", "spelled_out")
def _draw_column(scope: Scope, figure: Quantity | Summary, output: Output | None) -> Presented | None:
    """ "Chart the revenue", where the latest groups have that figure."""
    output, groups = output or _CHART, scope.earlier and core(scope.earlier)
    if not (groups and groups.group_by) or output.form != "chart":
        return None
    if isinstance(figure, Summary) and figure.rows.filters:
        return None
    named = figure.metrics if isinstance(figure, Summary) else [figure.metric(each) for each in STATS]
    columns = tuple(own.name for own in groups.metrics if any(own.expression == each.expression for each in named))
    return _with(scope.earlier, replace(output, columns=columns)) if columns else None


@rules.rule("STEP", "what_about? asking|put|draw? OUTPUT of QUANTITY|MEASURES instead?", "moved", "spelled_out")
def _chart_of_column(scope: Scope, output: Output, figure: Quantity | Summary) -> Presented | None:
    return _draw_column(scope, figure, output)


@rules.rule("AXES", "FIELD versus FIELD")
def _axes(scope: Scope, up: Attribute, across: Attribute) -> tuple[str, str] | None:
    is_fit = quantity_of(up) and quantity_of(across) and not up.field.is_dated and up.path != across.path
    return (up.path, across.path) if is_fit else None


@rules.rule("REQUEST", "asking|put|draw? OUTPUT|SHAPED? of? AXES of? SET? AS?", "presented")
def _scatter(
    scope: Scope, before: Output | None, axes: tuple[str, str], rows: Selection | None, after: Output | None
) -> Presented | None:
    output, rows = before or after or _CHART, rows or Selection()
    if output.form != "chart" or (before and after) or not is_set(rows):
        return None
    query = Query(scope.entity.name, all_of(*rows.filters), tuple(dict.fromkeys((*scope.entity.title_fields, *axes))))
    return Presented(query, output=Output("chart", output.shape or "scatter", axes))


@rules.rule("CALCULATIONS", "CALCULATION")
def _calculation(scope: Scope, name: str) -> Calculations:
    return ("share" if name == "percent" else name,)


@rules.rule("CALCULATIONS", "CALCULATION comma? and|comma CALCULATIONS")
def _calculations(scope: Scope, name: str, rest: Calculations) -> Calculations | None:
    [first] = _calculation(scope, name)
    return None if first in rest else (first, *rest)


def _calculated(asked: object, names: Calculations) -> Presented | None:
    if not isinstance(asked, Query) or (asked.is_grouped and not asked.metrics):
        return None
    return Presented(asked, names)


@_around("ASKED comma? as|with|inside|and|showing|comma their? CALCULATIONS", "presented")
def _with_calculation(scope: Scope, asked: object, names: Calculations) -> Presented | None:
    return _calculated(asked, names) if isinstance(asked, Query) and asked.is_summary else None


@rules.rule("STEP", "what_about? asking|compute|add|put? as|with|inside|their? CALCULATIONS of|for? those? instead?")
@rules.rule("STEP", "put those to|as CALCULATIONS")
def _calculation_alone(scope: Scope, names: Calculations) -> Presented | None:
    return _calculated(scope.earlier, names)


@rules.rule("STEP", "asking|compute|add? SUCCESSIVE CALCULATION?")
def _successive_alone(scope: Scope, unit: str, name: str | None) -> Presented | None:
    fits = scope.earlier and any(each.startswith(f"{unit}(") for each in scope.earlier.group_by)
    return _calculated(scope.earlier, (name if name and name != "percent" else "growth",)) if fits else None


@rules.rule("CALCULATED", "CALCULATION of FIGURES|SET")
def _calculation_of(scope: Scope, name: str, given: Summary | Selection) -> tuple[str, Summary] | None:
    """ "Change" opens a request to change records, and "rank" one to sort them."""
    summary = given if isinstance(given, Summary) else counted(scope, given)
    is_meant = not (name in ("change", "rank") and isinstance(given, Selection))
    return (_calculation(scope, name)[0], summary) if summary and is_meant else None


@rules.rule("CALCULATED", "FIGURES|SET CALCULATION")
def _calculation_after(scope: Scope, given: Summary | Selection, name: str) -> Scored:
    is_doubtful = name == "percent" and isinstance(given, Summary) and _may_be_of_revenue(scope, given)
    return scored(_calculation_of(scope, name, given), *["guessed_field"] * is_doubtful)


@rules.rule("CALCULATED", "CALCULATION FIGURES|SET")
def _calculation_before(scope: Scope, name: str, given: Summary | Selection) -> Scored:
    return _calculation_after(scope, given, name)


def _may_be_of_revenue(scope: Scope, summary: Summary) -> bool:
    """Whether it is a sum of anything but revenue itself or the units sold."""
    units = units_sold(scope)
    plain = {f"sum({formula})" for formula, _ in scope.revenues} | ({f"sum({units.formula})"} if units else set())
    return any(
        is_additive(each) and str(each.expression).startswith("sum(") and each.expression not in plain
        for each in summary.metrics
    )


@rules.rule("FIGURES", "FIGURES as percentage_of TAKINGS", "spelled_out")
def _over_revenue(scope: Scope, summary: Summary, _: str = "") -> list[Summary]:
    if len(summary.metrics) > 1 or not _may_be_of_revenue(scope, summary):
        return []
    [part] = summary.metrics
    name = f"{part.name.removeprefix('sum_')}_as_a_percentage_of_revenue"
    return [
        replace(
            summary, metrics=(Named(name, f"round(100 * {part.expression} / sum({formula}), 1)"),), is_implied=False
        )
        for formula, _restates in scope.revenues
    ]


@rules.rule("FIGURES", "FIGURES CALCULATION", "guessed_field")
def _percent_after(scope: Scope, summary: Summary, name: str) -> list[Summary]:
    """The rival of each group's share."""
    return _over_revenue(scope, summary) if name == "percent" else []


@rules.rule("FIGURES", "CALCULATION FIGURES", "guessed_field")
def _percent_before(scope: Scope, name: str, summary: Summary) -> list[Summary]:
    return _percent_after(scope, summary, name)


@rules.rule("CALCULATED", "CALCULATED comma? BY|PER")
def _calculated_by(scope: Scope, found: tuple[str, Summary], keys: tuple[Key, ...]) -> Scored | None:
    by = grouped(scope, found[1], keys)
    return by and Scored((found[0], by.value), by.features)


@rules.rule("CALCULATED", "CALCULATED SUCCESSIVE")
def _successive_after(scope: Scope, found: tuple[str, Summary], unit: str) -> Scored | None:
    return _calculated_by(scope, found, (Key(None, unit),))


@rules.rule("CALCULATED", "SUCCESSIVE|PERIODIC CALCULATED")
def _successive(scope: Scope, unit: str, found: tuple[str, Summary]) -> Scored | None:
    return _successive_after(scope, found, unit)


@rules.rule("CALCULATED", "CALCULATED links? PREDICATE", "nested")
def _such_calculated(scope: Scope, found: tuple[str, Summary], predicate: Predicate) -> Scored | None:
    such = such_figures(scope, found[1], predicate)
    return such and Scored((found[0], such.value), such.features)


@rules.rule("REQUEST", "asking|compute? CALCULATED")
def _whole_calculation(scope: Scope, found: tuple[str, Summary]) -> list[Scored]:
    """Growth with no period is offered by month and by year."""
    name, summary = found
    if name in ("share", "rank") or any(key.unit for key in summary.keys):
        return [scored(Presented(each, (name,))) for each in queries_of(scope, summary) if summary.keys]
    return [
        scored(Presented(each, (name,)), "guessed_field")
        for unit in ("month", "year")
        for each in queries_of(scope, replace(summary, keys=(*summary.keys, Key(None, unit))))
    ]
