"""What publishing a stage would do, found without writing or locking anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

import sqlalchemy as sa

from records.loading.checks import Checks
from records.loading.differences import Difference, Differences, Overwritten
from records.loading.matching import Matching
from records.loading.staging import Stage
from records.values import EXACT


@dataclass(frozen=True)
class Forecast:
    added: int
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    # Of rows to be appended, how many a stored record equals already.
    repeated: int = 0
    # Of rows to be added, how many cannot keep the uuid in their file, and the place of the first.
    renamed: tuple[int, str] | None = None
    examples: tuple[Difference, ...] = ()
    overwritten: Overwritten = field(default_factory=Overwritten)
    # The journal's number for the latest write that all this took into account.
    seen: int = 0


def forecast(matching: Matching, stages: Mapping[str, Stage]) -> Forecast:
    """Raises what the import would before it writes."""
    Checks(matching).before_writing(stages)
    stage, table, differences = matching.stage, matching.storage.table, Differences(matching)
    added = matching.count(stage.table, matching.added)
    changed = matching.count(table, matching.changed) if stage.mode.key else 0
    overwritten = differences.overwritten()
    return Forecast(
        added=added,
        changed=changed,
        unchanged=stage.count - added - changed,
        removed=matching.count(table, matching.removed),
        repeated=_repeated(matching) if stage.mode.append and matching.fields else 0,
        renamed=stage.renamed(matching.added),
        examples=tuple(differences.examples()),
        overwritten=overwritten,
        seen=max(overwritten.latest, differences.latest_import()),
    )


def totals(connection: sa.Connection, stage: Stage) -> dict[str, Decimal]:
    """Of each decimal field, so that a person can hold it against the file's own."""
    cells = [cell for cell in map(stage.cell, stage.fields) if cell.field.type == "decimal" and not cell.field.is_list]
    if not cells:
        return {}
    # In halves, since SQLite's sum fails past 64 bits.
    size = 2**32
    halves = (sa.func.sum(half) for cell in cells for half in (cell.stored // size, cell.stored % size))
    sums = iter(connection.execute(sa.select(*halves)).one())
    return {
        cell.field.name: Decimal(int(high) * size + int(low)).scaleb(-cell.field.scale, EXACT)
        for cell, high, low in zip(cells, sums, sums, strict=False)
        if high is not None
    }


def _repeated(matching: Matching) -> int:
    staged = sa.select(*(matching.stage.cell(name).stored for name in matching.fields))
    stored = sa.select(*(matching.storage.cell(name).stored for name in matching.fields)).where(matching.reachable)
    return matching.count(sa.intersect(staged, stored).subquery())
