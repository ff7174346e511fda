"""Which uuid each staged row ends up with, and references that follow it there.

A row keeps the uuid that its file gives it where that is free. Otherwise it takes its record's or a new one, and the
rows of the same import that refer to it are pointed at that.
"""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any

import sqlalchemy as sa

from models.journal import JournalEntry, JournalRecord
from records.errors import ConflictError, quoted
from records.loading.matching import Matching
from records.loading.rights import may_choose_uuids
from records.loading.staging import Stage
from records.predicates import Predicate
from records.rows import Guard
from records.schema import Reference
from records.storage import Cell

_LIKE_A_UUID = "-".join("_" * length for length in (8, 4, 4, 4, 12))


class Identities:
    """For stages whose entities are in the guard's catalog. It rewrites them, so `settle` is called once."""

    def __init__(self, connection: sa.Connection, guard: Guard, stages: Mapping[str, Stage]) -> None:
        self._connection = connection
        self._guard = guard
        self._stages = {name: stage for name, stage in stages.items() if name in guard.catalog.entities}

    def settle(self) -> None:
        # Where the key is a reference, it must lead to its record before the row can be matched by it.
        for name, stage in sorted(self._stages.items(), key=lambda each: _is_keyed_by_reference(each[1])):
            if stage.has_uuids:
                self._choose(self._matching(stage))
                for holder, reference in self._holders(name):
                    own = sa.select(stage.given.label("written"), stage.cell("uuid").key.label("uuid"))
                    self._point(holder, reference, own.where(stage.given != stage.cell("uuid").key))
            for holder, reference in self._holders(name):
                self._follow_titles(holder, reference)
        for target in self._guard.shape.entities.keys() - self._stages.keys():
            for holder, reference in self._holders(target):
                self._follow_titles(holder, reference)

    def _matching(self, stage: Stage) -> Matching:
        return Matching(self._connection, self._guard, stage)

    def _holders(self, target: str) -> list[tuple[Stage, Reference]]:
        return [
            (stage, reference)
            for name, stage in self._stages.items()
            for reference in self._guard.entity(name).references.values()
            if (reference.target, reference.to) == (target, "uuid") and reference.field in stage.fields
        ]

    def _choose(self, matching: Matching) -> None:
        stage, uuid = matching.stage, matching.stage.cell("uuid").key
        if stage.mode.key != "uuid":
            # Someone who cannot see every record must not learn which uuids the others have.
            taken = _taken(matching) if may_choose_uuids(self._guard, stage.entity.name) else sa.true()
            self._connection.execute(stage.table.update().where(taken, matching.added).values({uuid: stage.spare}))
            self._take_stored_uuids(matching)

    def _take_stored_uuids(self, matching: Matching) -> None:
        stage, stored = matching.stage, matching.storage.cell("uuid").key
        if stage.mode.key not in (None, "uuid"):
            uuid = stage.cell("uuid").key
            self._connection.execute(stage.table.update().where(matching.paired, uuid != stored).values({uuid: stored}))

    def _follow_titles(self, holder: Stage, reference: Reference) -> None:
        """An export writes a reference as its record's title. One that several records have leads to none."""
        target, held = self._guard.entity(reference.target), holder.cell(reference.field)
        names = target.title_fields
        if "read" not in target.operations or not names or not holder.first(reference.field, _is_title(held)):
            return
        if not all(target.fields[name].is_text or target.fields[name].type == "integer" for name in names):
            return
        storage, stage = self._guard.catalog.storage(target.name), self._stages.get(target.name)
        stored = _titled([storage.cell(name) for name in names], storage.cell("uuid"))
        parts = [stored.where(self._guard.within_reach(self._connection, target.name, storage.table))]
        if stage:
            matching = self._matching(stage)
            gone = matching.removed
            if {*names} <= {*stage.fields}:
                self._take_stored_uuids(matching)
                gone = sa.or_(gone, matching.matched)
                parts.append(_titled([stage.cell(name) for name in names], stage.cell("uuid")))
            parts[0] = parts[0].where(sa.not_(sa.func.coalesce(gone, False)))
        every = sa.union_all(*parts).subquery()
        single = sa.select(every.c.written, sa.func.min(every.c.uuid).label("uuid")).group_by(every.c.written)
        self._point(holder, reference, single.having(sa.func.count() == 1), _is_title(held))

    def _point(self, holder: Stage, reference: Reference, moves: sa.Select[Any, Any], *conditions: Predicate) -> None:
        """`moves` has the columns `written` and `uuid`."""
        found, (stored, folded) = moves.correlate(None).subquery(), holder.columns(reference.field)
        pointing = holder.table.update().where(holder.cell(reference.field).key == found.c.written, *conditions)
        self._connection.execute(pointing.values({stored: found.c.uuid, folded: None}))


def refuse_taken_keys(matching: Matching) -> None:
    """With the uuid as the key, a row that took another would be added again by every import."""
    stage = matching.stage
    if stage.mode.key == "uuid" and (found := stage.first("uuid", _taken(matching), matching.added)):
        raise ConflictError(
            f"{stage.place(found[0], 'uuid')}: {quoted(found[1])} is in use in another tenant, so uuid cannot be "
            "the key here. Choose another key."
        )


def _taken(matching: Matching) -> Predicate:
    """On the stage. Another tenant's deleted record still has its uuid, since an undo may bring it back.

    So has this tenant's, whose history the row would take on. But with the uuid as the key, the row is that record.
    """
    storage, uuid = matching.storage, matching.stage.cell("uuid").key
    stays = sa.not_(sa.func.coalesce(matching.removed, False))
    of_entity = (JournalEntry.id == JournalRecord.entry_id, JournalEntry.schema_id == storage.schema_id)
    elsewhere = (JournalEntry.operation.in_(("create", "delete")), ~matching.guard.in_tenant(JournalEntry.__table__))
    journalled, stored = JournalRecord.__table__.c.record_uuid, storage.cell("uuid").key
    deleted = ~matching.absent(uuid, journalled, *of_entity, JournalEntry.operation == "delete")
    return sa.or_(
        ~matching.absent(uuid, stored, stays),
        ~matching.absent(uuid, journalled, *of_entity, *elsewhere),
        *[sa.and_(deleted, matching.absent(uuid, stored))] * (matching.stage.mode.key != "uuid"),
    )


def _is_keyed_by_reference(stage: Stage) -> bool:
    return stage.entity.reference_in(stage.mode.key or "") is not None


def _is_title(held: Cell) -> Predicate:
    return held.stored.not_like(_LIKE_A_UUID)


def _titled(parts: list[Cell], uuid: Cell) -> sa.Select[Any, Any]:
    """As `Entity.title` spells it, but folded."""
    spaced = [sa.func.coalesce(sa.literal(" ") + sa.cast(cell.key, sa.Text), "", type_=sa.Text) for cell in parts]
    title = sa.func.substr(reduce(operator.add, spaced), 2)
    return sa.select(title.label("written"), uuid.key.label("uuid")).correlate(None)
