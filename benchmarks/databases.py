"""Imports each SQLite file in a folder into a domain of its own, and checks every table's rows and foreign keys."""

import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import click

from app import Settings
from files.choices import Options
from files.importing import import_files
from files.preparation import Request
from files.selection import File
from records.errors import RefusedError
from records.names import snake_case
from records.query import Query
from tests.support.world import World


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Print each fault, and the totals."""
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home, closing(World(Settings(Path(home)))) as world:
        for path in sorted(folder.glob("*.sqlite")):
            totals["databases"] += 1
            for fault in check(world, path, totals):
                totals["faults"] += 1
                click.echo(f"{path.name}: {fault}")
    click.echo(", ".join(f"{totals[name]:,} {name}" for name in dict.fromkeys([*totals, "faults"])))
    raise SystemExit(bool(totals["faults"]) or not totals["databases"])


def check(world: World, path: Path, totals: Counter[str]) -> list[str]:
    admin = world.user("admin@example.com", "domain_admin", domain=path.stem)
    try:
        import_files(world.services.records, admin.principal, Request([File(path, path.name)], Options()), "benchmark")
    except RefusedError as error:
        return [str(error)]
    view, faults = admin.view, []
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as source:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        for (table,) in source.execute(tables).fetchall():
            [(rows,)] = source.execute(f'SELECT count(*) FROM "{table}"')
            entity = view.entity(table)
            if (loaded := view.run(Query(entity.name, limit=0)).total) != rows:
                faults.append(f"{table} has {loaded:,} of {rows:,} rows")
            totals.update({"tables": 1, "rows": loaded})
            keys = source.execute('SELECT min("from"), count(*) FROM pragma_foreign_key_list(?) GROUP BY id', (table,))
            for column in (column for column, width in keys if width == 1):
                totals["foreign keys of one column"] += 1
                totals["of them references"] += entity.reference_in(snake_case(column)) is not None
    return faults


if __name__ == "__main__":
    main()
