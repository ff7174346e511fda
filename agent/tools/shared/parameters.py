"""What a model is told about the shared tools. It is sent with every request, so the grammar is given once."""

from typing import Any, get_args

from agent.tools.descriptions import PAGE, JsonSchema, object_of
from files.output.roles import Kind

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_OBJECT = {"type": "object"}
_RESULT = {"type": "string", "description": "An earlier result's result_id. Default: the latest."}
_QUERY = {"type": "object", "description": "In place of result: the arguments of db_aggregate."}
_ROWS = {
    "entity": {"type": "string", "description": "Without it, an earlier result."},
    "filters": _OBJECT,
    "result": _RESULT,
}
_GROUPS = {"group_by": _TEXTS, "include_empty": {"type": "boolean", "description": "Also groups with no rows."}}
_SUMMARY = {"computed": _OBJECT, **_GROUPS, "metrics": _OBJECT, "having": _OBJECT, **PAGE}
_KIND = {"type": "string", "enum": list(get_args(Kind))}
_SOURCE = {"result": _RESULT, "query": _QUERY, "title": _TEXT}

_AGGREGATE = """Group, total or compute over ALL matching records. Example: {"entity": "order", \
"filters": {"placed": "last year"}, "group_by": ["customer.region", "month(placed)"], \
"metrics": {"revenue": "sum(price * quantity)", "late": {"value": "count()", "where": {"status": "late"}}, \
"late_rate": "late / count()"}, "having": {"revenue": {"gt": 100}}, "sort": [{"field": "revenue", "order": "desc"}], \
"top": 5}.
Any field may be a formula: paths, numbers, 'text', + - * /, count() count_distinct sum avg min max, \
day week month quarter year weekday hour, days_between(a, b) (also hours_, months_, years_), today, round(x, 2), abs, \
coalesce, concat, length.
Related rows: count(orders) or sum(orders.total) is a value of each record; filter by {"orders": {"any": filter}}, \
{"orders": {"none": {}}} or {"orders": {"count": {"gt": 2}, "where": filter}}.
Compare with a field or a query: {"shipped": {"gt": {"field": "due"}}}, \
{"total": {"gt": {"query": {"entity": "order", "metrics": ["avg(total)"]}}}}; "in" and "not_in" take a query too.
"computed" names a value of each row: a formula, or {"if": filter, "then": "'big'", "else": "'small'"}. \
"from" takes a query in place of "entity". "links" joins undeclared fields: \
{"doctor": {"entity": "staff", "field": "doc_id", "to": "id"}}."""


def _parts(more: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": object_of({"result": _TEXT, "query": _OBJECT, "title": _TEXT, **more})}


DESCRIBED: dict[str, tuple[str, dict[str, Any]]] = {
    "db_stats": (
        "The count, and the sum, average, minimum and maximum of fields or formulas, over all matching records.",
        object_of(
            {
                **_ROWS,
                "fields": _TEXTS,
                "stats": {
                    "type": "array",
                    "items": {"enum": ["sum", "avg", "min", "max"]},
                    "description": "Default: all.",
                },
                "group_by": _TEXTS,
            }
        ),
    ),
    "db_count_by": (
        'Count all matching records in groups, such as ["status"] or ["month(created_at)"].',
        object_of({**_ROWS, **_GROUPS, **{key: PAGE[key] for key in ("sort", "top", "limit", "offset")}}, ["group_by"]),
    ),
    "db_distinct": (
        "The different values that a field holds.",
        object_of({**_ROWS, "field": _TEXT, "limit": PAGE["limit"], "offset": PAGE["offset"]}, ["field"]),
    ),
    "db_aggregate": (_AGGREGATE, object_of({**_ROWS, "from": _OBJECT, "links": _OBJECT, **_SUMMARY})),
    "aggregate_data": (
        'Roll up all of an earlier result, not only its page: "total those", "that by region". As db_aggregate.',
        object_of({"result": _RESULT, "filters": _OBJECT, **_SUMMARY}),
    ),
    "calculate_metrics": (
        "Add columns to an earlier result. growth (%), change and running need one that is grouped by time.",
        object_of(
            {
                "calculate": {"type": "array", "items": {"enum": ["growth", "change", "share", "rank", "running"]}},
                "of": {"type": "string", "description": "The column. Default: its first figure."},
                "within": {**_TEXTS, "description": "Columns within which to share or rank."},
                "result": _RESULT,
                "query": _QUERY,
                **{key: PAGE[key] for key in ("sort", "top", "limit")},
            },
            ["calculate"],
        ),
    ),
    "export_to_csv": ("A CSV file of all the rows of a result. The user gets a link.", object_of(_SOURCE)),
    "export_to_excel": (
        "An Excel file of all the rows of a result, or of several as sheets. The user gets a link.",
        object_of({**_SOURCE, "sheets": _parts({})}),
    ),
    "generate_report": (
        "A PDF report of a result, or of several as sections, with tables and charts. The user gets a link.",
        object_of(
            {
                **_SOURCE,
                "summary": {"type": "string", "description": "A few sentences, with only figures from the results."},
                "chart": _KIND,
                "sections": _parts({"chart": _KIND}),
            }
        ),
    ),
    "render_chart": (
        "Show the user a chart of all the rows of a result. Group first. x, y and series name its columns, if need be.",
        object_of({**_SOURCE, "type": _KIND, "x": _TEXT, "y": _TEXTS, "series": _TEXT}),
    ),
}
