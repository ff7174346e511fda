"""Reads the preview's form. A control is named by its sheet's position, and by its column's if it has one."""

from collections.abc import Mapping
from typing import Any

from werkzeug.datastructures import MultiDict

from files.choices import Options, read_options

Json = dict[str, Any]

ENCODINGS = {
    "": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1253": "Greek", "cp1254": "Turkish",
    "cp1255": "Hebrew", "cp1256": "Arabic", "cp1257": "Baltic", "mac_roman": "Western, from an old Mac",
    "cp932": "Japanese", "gb18030": "Simplified Chinese", "cp950": "Traditional Chinese", "cp949": "Korean",
}  # fmt: skip
# The choices in a column's menu that are not a field or a key. No name can be spelled so.
SKIP, ADD, NO_LINK = ".skip", ".add", ".none"


def chosen(form: MultiDict[str, str], options: Json, preview: Mapping[str, Any]) -> Options:
    """`options` with what the form says. A control that was not on the page changes nothing."""
    sheets = {}
    for position, sheet in enumerate(preview["sheets"]):
        choice = dict(sheet["choice"])
        for name in ("skip", "entity", "mode", "key", "header_row"):
            if f"{position}.{name}" in form:
                choice[name] = form.getlist(f"{position}.{name}")[-1].strip()
        columns = dict(choice.get("columns", {}))
        for place, column in enumerate(sheet["columns"]):
            columns[column["name"]] = _column(form, f"{position}.{place}", columns.get(column["name"], {}))
        sheets[sheet["name"]] = _filled(choice | {"columns": _filled(columns)})
    shared = {name: form[name] for name in ("timezone", "encoding") if name in form}
    return read_options(_filled(options | {"sheets": sheets} | shared))


def _column(form: MultiDict[str, str], prefix: str, before: Json) -> Json:
    choice = dict(before)
    for name in ("type", "field"):
        if (value := form.get(f"{prefix}.{name}")) is not None:
            choice |= {"skip": value == SKIP, name: "" if value in (SKIP, ADD) else value}
            choice["add"] = value == ADD if name == "field" else choice.get("add")
    if f"{prefix}.notation" in form:
        choice["notation"] = form[f"{prefix}.notation"]
    if f"{prefix}.blanks" in form:
        choice["blanks"] = [each for each in form.getlist(f"{prefix}.blanks") if each]
    link = form.get(f"{prefix}.link", NO_LINK if before.get("link") == "" else before.get("link"))
    return _filled(choice | {"link": link}) | ({"link": ""} if link == NO_LINK else {})


def _filled(values: Json) -> Json:
    return {name: value for name, value in values.items() if value or type(value) is int}
