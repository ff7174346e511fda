"""What must hold when staged rows join the stored ones. Each refusal names a row of the file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from records.errors import ConflictError, DeniedError, InvalidError, listed, quoted
from records.loading.identities import refuse_taken_keys
from records.loading.matching import Matching
from records.loading.rights import Mode
from records.loading.staging import Stage
from records.predicates import Predicate
from records.schema import Reference


@dataclass(frozen=True)
class Dangling:
    """Rows that were loaded although their reference leads to no record."""

    reference: Reference
    count: int
    place: str
    value: str


class Checks:
    def __init__(self, matching: Matching) -> None:
        self._matching = matching
        self._connection = matching.connection
        self._guard = matching.guard
        self._stage = matching.stage
        self._mode = matching.stage.mode
        self._visible = matching.visible
        self._storage = matching.storage

    def before_writing(self, stages: Mapping[str, Stage]) -> None:
        self.choice_was_made()
        refuse_taken_keys(self._matching)
        self._required_values()
        self._unique_values()
        if self._mode.key:
            self._key_names_one_record(self._mode.key)
        if self._mode.key or self._mode.replace:
            self._nothing_orphaned(stages)

    def choice_was_made(self) -> None:
        if self._mode != Mode():
            return
        choices = "--append to add to them, --key FIELD to update them, or --replace"
        if "read" not in self._visible.operations:
            raise ConflictError(f"There may be {self._visible.noun(2)} already. Use --append to add to them.")
        if count := self._matching.count(self._storage.table, self._matching.reachable):
            raise ConflictError(f"{self._visible.name} already has {count:,} record{'s' * (count > 1)}. Use {choices}.")

    def _key_names_one_record(self, name: str) -> None:
        key = self._storage.cell(name).key
        if self._storage.entity.fields[name].unique:
            return
        repeated = sa.select(key).where(self._matching.reachable).group_by(key).having(sa.func.count() > 1)
        if found := self._stage.first(name, self._stage.cell(name).key.in_(repeated)):
            raise ConflictError(
                f"{self._stage.place(found[0], name)}: several {self._visible.noun(2)} have {quoted(found[1])}, "
                f"so {name} cannot be the key."
            )

    def _required_values(self) -> None:
        """Only of fields that the caller can set, as for any other write."""
        stage, noun = self._stage, self._visible.noun()
        for name, field in self._visible.fields.items():
            if not field.required or field.read_only or self._matching.start[name] is not None:
                continue
            if name in stage.fields:
                if found := stage.first(name, stage.cell(name).stored.is_(None)):
                    raise InvalidError(f"{stage.place(found[0], name)}: it is empty, and every {noun} needs a value.")
            elif found := stage.first("uuid", self._matching.added):
                raise InvalidError(f"{stage.place(found[0])}: every new {noun} needs {name}, and no column holds it.")

    def _unique_values(self) -> None:
        """Against the records that the import leaves as they are."""
        # With every record within reach, one that has a row's key is matched, and so is no clash.
        matches_all = self._guard.shape.grants[self._visible.name].row_filter is None
        for name in self._matching.fields:
            if not self._storage.entity.fields[name].unique or (matches_all and name == self._mode.key):
                continue
            untouched = sa.not_(sa.func.coalesce(sa.or_(self._matching.removed, self._matching.matched), False))
            taken = sa.select(self._storage.cell(name).key).where(self._guard.in_tenant(self._storage.table), untouched)
            if self._connection.scalar(sa.select(taken.exists())) and (
                found := self._stage.first(name, self._stage.cell(name).key.in_(taken))
            ):
                raise ConflictError(
                    f"{self._stage.place(found[0], name)}: {name} is unique, "
                    f"and another {self._visible.noun()} already has {quoted(found[1])}."
                )

    def _nothing_orphaned(self, stages: Mapping[str, Stage]) -> None:
        """Before any write. Referrers that this import replaces or updates are left to `references`."""
        for source, reference in self._guard.catalog.referrers(self._visible.name):
            stage = stages.get(source.name)
            if not (
                stage and reference.field in stage.fields and self._guard.shape.grants[source.name].row_filter is None
            ):
                stage = None
            if stage and stage.mode.replace:
                continue
            key, losing = self._storage.cell(reference.to).key, self._matching.removed
            if reference.to in self._stage.sources[0].headers:
                losing = sa.and_(
                    sa.or_(losing, self._matching.matched),
                    self._matching.absent(key, self._stage.cell(reference.to).key),
                )
            holder = self._guard.catalog.storage(source.name)
            alias = holder.table.alias()
            orphaned: Predicate = holder.cell(reference.field, alias).key.in_(sa.select(key).where(losing))
            if stage and stage.mode.key:
                own = holder.cell(stage.mode.key, alias).key
                orphaned &= sa.or_(own.is_(None), self._matching.absent(own, stage.cell(stage.mode.key).key))
            if self._matching.count(alias, self._guard.in_tenant(alias), orphaned):
                known = self._guard.shape.seen_referring(source.name, reference)
                raise ConflictError(
                    f"{listed(each.name for each in self._stage.sources)} would take away {self._visible.noun(2)} that "
                    f"{source.noun(2) if known else 'other records'} refer to. "
                    f"Keep those rows, {'' if self._mode.key else 'use --key so that records keep their identity, '}"
                    "or import both together."
                )

    def references(self, proven: Collection[str]) -> list[Dangling]:
        """After every write. A record out of reach counts as missing. The fields `proven` are known to lead to one."""
        stage, dangling = self._stage, []
        for reference in self._storage.entity.references.values():
            if reference.field not in stage.fields or reference.field in proven:
                continue
            held = stage.cell(reference.field).key
            astray: Predicate = held.is_not(None)
            if reference.name in self._visible.references:
                target = self._guard.catalog.storage(reference.target)
                reach = self._guard.within_reach(self._connection, reference.target, target.table)
                astray = sa.and_(astray, self._matching.absent(held, target.cell(reference.to).key, reach))
            if found := stage.first(reference.field, astray):
                place, value = stage.place(found[0], reference.field), quoted(found[1])
                # A uuid that leads nowhere tells a person nothing, and its record may come under another.
                if reference.to == "uuid" or not self._guard.principal.is_admin:
                    raise InvalidError(
                        f"{place}: {reference.field} points at no record: {value}.{self._advice(reference)}"
                    )
                dangling.append(Dangling(reference, self._matching.count(stage.table, astray), place, value))
        return dangling

    def _advice(self, reference: Reference) -> str:
        if reference.to != "uuid" or reference.name not in self._visible.references:
            return ""
        target = self._guard.entity(reference.target)
        return (
            f" It takes the uuid of one {target.noun()}, or a title that no other has. If the {target.noun(2)} "
            "are in a file, import it together with this one, with its uuid column."
        )

    def within_reach(self) -> None:
        """After every write: each row is now a record, new or matched, that the row filter lets through."""
        if self._guard.shape.grants[self._visible.name].row_filter is None:
            return
        not_new = self._matching.absent(
            self._stage.cell("uuid").key, self._storage.cell("uuid").key, self._matching.reachable
        )
        if found := self._stage.first("uuid", not_new, self._matching.added):
            raise DeniedError(
                f"{self._stage.place(found[0])}: that would put the {self._visible.noun()} "
                "outside the records that you may work with."
            )
