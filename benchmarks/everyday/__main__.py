"""Builds the everyday questions: python -m benchmarks.everyday APPS_FOLDER OUT_FOLDER [--only NAME...]"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from benchmarks.everyday.answers import answer_file
from benchmarks.everyday.apps import QUESTIONS, RefusedError
from benchmarks.everyday.database import write_database

SETS = ("training", "unseen")


def build(apps: Path, out: Path, only: list[str]) -> list[str]:
    """Returns a complaint for each question that was refused, and left out."""
    files = [path for name in SETS for path in sorted((QUESTIONS / name).glob("*.tsv"))]
    files = [path for path in files if not only or path.stem in only]
    databases = out / "databases"
    databases.mkdir(parents=True, exist_ok=True)
    for app in only or [path.stem for path in files]:
        write_database(apps / f"{app}.json", databases / f"{app}.sqlite")
        shutil.copyfile(apps / f"{app}.json", databases / f"{app}.json")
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
