"""What is done with an answer: columns calculated from it, a chart, or a file. Alone, these go on from the latest."""

from collections.abc import Callable
from dataclasses import replace

from agent.planner.chart import Action, Grammar, Scored, scored
from agent.planner.figures import Key, Output, Presented, Summary, quantity_of, queries_of
from agent.planner.grammar.groups import grouped
from agent.planner.grammar.measures import counted, is_set, such_figures
from agent.planner.meanings import Attribute, Predicate, Selection
from agent.planner.scope import Scope
from records.query import Query, all_of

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
    if forms.keys() == {"chart", "pdf"} and not forms["chart"].axes:
        return replace(asked, output=Output("pdf", forms["chart"].shape))
    return None


@rules.rule("OUTPUT", "FORMAT file|export?")
def _file(scope: Scope, form: str) -> Output:
    return Output(form)


@rules.rule("OUTPUT", "file")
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


@rules.rule("AXES", "FIELD versus FIELD")
def _axes(scope: Scope, up: Attribute, across: Attribute) -> tuple[str, str] | None:
    is_fit = quantity_of(up) and quantity_of(across) and not up.field.is_time and up.path != across.path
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
    return (name,)


@rules.rule("CALCULATIONS", "CALCULATION comma? and|comma CALCULATIONS")
def _calculations(scope: Scope, name: str, rest: Calculations) -> Calculations | None:
    return None if name in rest else (name, *rest)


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
    return _calculated(scope.earlier, (name or "growth",)) if fits else None


@rules.rule("CALCULATED", "CALCULATION of? FIGURES|SET")
def _calculation_of(scope: Scope, name: str, given: Summary | Selection) -> tuple[str, Summary] | None:
    """ "Change" opens a request to change records, and "rank" one to sort them."""
    summary = given if isinstance(given, Summary) else counted(scope, given)
    return (name, summary) if summary and not (name in ("change", "rank") and isinstance(given, Selection)) else None


@rules.rule("CALCULATED", "FIGURES|SET CALCULATION")
def _calculation_after(scope: Scope, given: Summary | Selection, name: str) -> tuple[str, Summary] | None:
    return _calculation_of(scope, name, given)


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
