"""What a model is told about the shared tools. What several have in common is in the system prompt."""

from typing import get_args

from agent.tools.briefs import INTEGER, OBJECT, OBJECTS, PAGE, TEXT, TEXTS
from agent.tools.descriptions import JsonSchema, object_of
from files.output.roles import Kind

_ROWS = {"entity": TEXT, "filters": OBJECT, "result": TEXT}
_GROUPS = {"group_by": TEXTS, "include_empty": {"type": "boolean"}}
_ORDER = {"sort": OBJECTS, "top": INTEGER, "limit": INTEGER}
_SUMMARY = {"computed": OBJECT, **_GROUPS, "metrics": OBJECT, "having": OBJECT, **PAGE}
_SOURCE = {"result": TEXT, "query": OBJECT, "title": TEXT}
_KIND = {"type": "string", "enum": list(get_args(Kind))}
_DRAWING = {"type": _KIND, "x": TEXT, "y": TEXTS, "series": TEXT}
_OF = "all the rows of a result, or of a query as for db_aggregate"

# Enough for most questions, where there is no room for the rest.
AGGREGATE_IN_BRIEF = """Group, total or compute over ALL matching records. Example: {"entity": "order", \
"group_by": ["customer.region", "month(placed)"], "metrics": {"revenue": "sum(price * quantity)"}, \
"having": {"revenue": {"gt": 9}}}. Functions: count() count_distinct sum avg min max day week month quarter year"""

_AGGREGATE = f"""{AGGREGATE_IN_BRIEF} weekday hour days_between(a, b) (also hours_, months_, years_) today \
round(x, 2) abs coalesce concat length. Any field may be such a formula, with + - * / and 'text'.
A metric may use another's name, or only some rows: {{"value": "count()", "where": filter}}.
count(orders) or sum(orders.total), over related rows, is a value of each record.
A filter may compare with a field or a query: {{"shipped": {{"gt": {{"field": "due"}}}}}}, \
{{"total": {{"gt": {{"query": {{"entity": "order", "metrics": ["avg(total)"]}}}}}}}}; so may "in".
"computed" names values of each row: a formula, or {{"if": filter, "then": "'big'", "else": "'small'"}}. \
"from" takes a query in place of "entity". "links" joins undeclared fields: \
{{"doctor": {{"entity": "staff", "field": "doc_id", "to": "id", "one": true}}}}."""


def _any_of(*values: str) -> JsonSchema:
    return {"type": "array", "items": {"type": "string", "enum": list(values)}}


DESCRIBED: dict[str, tuple[str, JsonSchema]] = {
    "db_stats": (
        "The count, sum, average, minimum and maximum of fields, over all matching records.",
        object_of({**_ROWS, "fields": TEXTS, "stats": _any_of("sum", "avg", "min", "max"), "group_by": TEXTS}),
    ),
    "db_count_by": (
        'Count all matching records in groups, such as ["status"] or ["month(created_at)"].',
        object_of({**_ROWS, **_GROUPS, **_ORDER, "offset": INTEGER}, ["group_by"]),
    ),
    "db_distinct": (
        "The different values that a field holds.",
        object_of({**_ROWS, "field": TEXT, "limit": INTEGER, "offset": INTEGER}, ["field"]),
    ),
    "db_aggregate": (_AGGREGATE, object_of({**_ROWS, "from": OBJECT, "links": OBJECT, **_SUMMARY})),
    "aggregate_data": (
        'As db_aggregate, over all of an earlier result: "total those", "that by region".',
        object_of({"result": TEXT, "filters": OBJECT, **_SUMMARY}),
    ),
    "calculate_metrics": (
        'Add columns to a result, from its column "of". growth (%), change and running need it grouped by time; '
        'share and rank may be "within" columns.',
        object_of(
            {
                "calculate": _any_of("growth", "change", "share", "rank", "running"),
                "of": TEXT,
                "within": TEXTS,
                "result": TEXT,
                "query": OBJECT,
                **_ORDER,
            },
            ["calculate"],
        ),
    ),
    "export_to_csv": (f"Give the user a CSV file of {_OF}.", object_of(_SOURCE)),
    "export_to_excel": (
        f"Give the user an Excel file of {_OF}. For several, each of sheets has result or query, and title.",
        object_of({**_SOURCE, "sheets": OBJECTS}),
    ),
    "generate_report": (
        f"Give the user a PDF report of {_OF}. For several, each of sections has result or query, title and chart. "
        "summary is a few sentences, with only figures from the results.",
        object_of(
            {
                **_SOURCE,
                "summary": TEXT,
                "chart": {"anyOf": [_KIND, object_of(_DRAWING)]},
                "sections": OBJECTS,
            }
        ),
    ),
    "render_chart": (
        f"Show the user a chart of {_OF}. Group first. x, y and series name its columns, if need be.",
        object_of({**_SOURCE, **_DRAWING}),
    ),
}
