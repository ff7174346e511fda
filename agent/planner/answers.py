"""A tool's result in a sentence or two. The table is shown beside it."""

import re

from agent.messages import Result, ToolCall
from agent.planner.findings import finding
from records.errors import listed, quoted
from records.grid import grid
from records.names import in_sentence
from records.query import Query
from records.query_json import read_query
from records.schema import Entity, Record
from records.view import View
from records.wording import show

MOST_SPOKEN_FIELDS = 3

_LIMIT = re.compile(r", first [0-9]+( only)?$")
_DONE = {"create": "Created", "update": "Updated", "delete": "Deleted"}


def answer(view: View, entity: Entity | None, call: ToolCall, result: Result) -> str:
    if result.get("rejected"):
        words = "Nothing was changed."
    elif result.get("repeated"):
        words = "That is the change that you have just answered, so nothing more was done."
    elif "undone_change_id" in result:
        words = f"{result['summary']}."
    elif result.get("success") and "query" in result:
        words = finding(view, result)
    elif not result.get("success") or entity is None:
        words = str(result.get("error") or "That is done.")
    elif result["operation"] in _DONE:
        words = _written(view, entity, result)
    else:
        words = _found(view, entity, call, result)
    words += "".join(f" {note}" for note in (*result.get("notes", ()), *result.get("chart", {}).get("notes", ())))
    words += "".join(_suggested(view, each) for each in result.get("suggestions", ()))
    if result.get("user_note"):
        words += " I have not acted on your note. If it asks for something, send it as a message."
    return words


def _suggested(view: View, suggestion: Result) -> str:
    entity = next(
        each
        for each in view.shape.entities.values()
        if each.type == suggestion["schema"] and suggestion["field"] in each.fields
    )
    label, near = in_sentence(entity.fields[suggestion["field"]].label), suggestion["near"]
    words = f" No {entity.noun()} that you can see has the {label} {quoted(suggestion['value'])}."
    return words + (f" Did you mean {' or '.join(map(quoted, near))}?" if near else "")


def _written(view: View, entity: Entity, result: Result) -> str:
    total = result["total"]
    which = f'{entity.noun()} "{entity.title(result["items"][0])}"' if total == 1 else entity.counted(total)
    words = f"{_DONE[result['operation']]} {which}{', with your edits' * ('edited_by_user' in result)}."
    if result["operation"] == "create" and total == 1:
        [record] = result["items"]
        others = (f.name for f in entity.fields.values() if not (f.automatic or f.name in entity.title_fields))
        if saved := tuple(name for name in others if record.get(name) is not None):
            words += _spoken(view, Query(entity.name, select=saved), record)
    if ignored := [
        in_sentence(entity.fields[name].label) for name in result["ignored_fields"] if name in entity.fields
    ]:
        words += f" You cannot set {listed(ignored)}, so {'it was' if len(ignored) == 1 else 'they were'} left out."
    return words


def _found(view: View, entity: Entity, call: ToolCall, result: Result) -> str:
    total, count = result["total"], result["count"]
    # The reading begins with the plural noun, which here has to agree with a number.
    which = _LIMIT.sub("", result.get("reading", "").removeprefix(entity.noun(2)))
    if not total:
        return f"There are no {entity.noun(2)}{which}."
    if count < total:
        words = f"Showing {count:,} of {entity.counted(total)}{which}."
    elif call.arguments.get("top") and call.arguments.get("sort") and entity.title_fields:
        words = f"Found {entity.counted(total)}{which}.{_leader(view, entity, call, result)}"
    else:
        words = f"Found {entity.counted(total)}{which}."
    if count == 1 and 0 < len(call.arguments.get("select", ())) <= MOST_SPOKEN_FIELDS:
        words += _spoken(view, read_query(entity, call.arguments), result["items"][0])
    return words


def _leader(view: View, entity: Entity, call: ToolCall, result: Result) -> str:
    """Nothing where the record's own fields do not say what it is called and what put it first."""
    first, path = result["items"][0], call.arguments["sort"][0]["field"]
    if "select" in call.arguments or path not in first or entity.reference_in(path) or path in entity.title_fields:
        return ""
    field = entity.fields[path]
    value = show(field, first[path], view.now) or "empty"
    return f" First is {entity.noun()} {quoted(entity.title(first))}, with {in_sentence(field.label)} {value}."


def _spoken(view: View, query: Query, record: Record) -> str:
    table = grid(view, query, [record])
    cells = zip(table.columns, table.rows[0].cells, strict=True)
    return "".join(f" {column.label}: {cell or 'empty'}".removesuffix(".") + "." for column, cell in cells)
