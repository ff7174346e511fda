"""Builds the everyday questions: python -m benchmarks.everyday APPS_FOLDER OUT_FOLDER [--only NAME...]"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.everyday.answers import answer_file
from benchmarks.everyday.apps import QUESTIONS, RefusedError
from benchmarks.everyday.database import write_database

SETS = ("training", "unseen")


def loadable(document: dict[str, Any]) -> dict[str, Any]:
    """An import gives records new uuids, so the generated ones go into a field, and references lead to that."""
    for schema in document["schemas"]:
        declared = {each["name"] for each in schema["attributes"]}
        schema["attributes"] += [{"name": "source_uuid", "type": "string", "unique": True, "aliases": ["uuid"]}]
        schema["attributes"] += [{"name": "created_at", "type": "datetime"}] * ("created_at" not in declared)
        if (parent := schema.get("parent_type", "tenant")) != "tenant":
            schema.setdefault("references", []).append({"name": parent, "field": "parent_uuid"})
            schema["parent_type"] = "tenant"
        for reference in schema.get("references", ()):
            reference["to"] = "source_uuid"
    return document


def build(apps: Path, out: Path, only: list[str]) -> list[str]:
    """Returns a complaint for each question that was refused, and left out."""
    files = [path for name in SETS for path in sorted((QUESTIONS / name).glob("*.tsv"))]
    files = [path for path in files if not only or path.stem in only]
    databases = out / "databases"
    databases.mkdir(parents=True, exist_ok=True)
    for app in only or [path.stem for path in files]:
        write_database(apps / f"{app}.json", databases / f"{app}.sqlite")
        document = loadable(json.loads((apps / f"{app}.json").read_text(encoding="utf-8")))
        (databases / f"{app}.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
    complaints = []
    for name in SETS:
        lines = []
        for path in files:
            if path.parent.name == name:
                answered, refused = answer_file(path, databases / f"{path.stem}.sqlite")
                lines += answered
                complaints += refused
        if lines or not only:
            text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
            (out / f"{name}.jsonl").write_text(text, encoding="utf-8")
            print(f"{name}: {len(lines)} questions")
    return complaints


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.everyday", description="Builds the everyday questions.")
    parser.add_argument("apps", type=Path, help="a folder of app documents")
    parser.add_argument("out", type=Path, help="where the databases and the questions go")
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="NAME",
        help="these apps alone; one without questions gets its database",
    )
    options = parser.parse_args()
    try:
        complaints = build(options.apps, options.out, options.only)
    except (RefusedError, OSError) as error:
        sys.exit(str(error))
    if complaints:
        sys.exit("\n".join(complaints))


if __name__ == "__main__":
    main()
