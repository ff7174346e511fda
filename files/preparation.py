"""All of an import short of saving it: plans each entity, stages its rows and finds the references."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import IO

from accounts.users import time_zone
from files.choices import Options, SheetChoice
from files.keys import mode_of, refuse_idle_keys
from files.links import Findings, Link, find_links
from files.memory import Memory
from files.plans import Plan, destination, plan_for
from files.selection import File, Selected, Selector
from files.sheets import Block, Sheet
from files.spool import spooled
from files.survey import Reading, survey
from records.errors import InvalidError, RefusedError, listed, quoted
from records.gateway import Records
from records.loading import Loader, Mode, open_loader
from records.principal import Principal
from records.query import Query
from records.view import View

# Told what is being done, and how much of it is: from 0 to 1, or None where that is not known.
Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Request:
    """`is_watched` where a person will look at a preview first."""

    files: Sequence[File]
    options: Options
    is_watched: bool = False
    progress: Progress = lambda doing, done: None


@dataclass
class Part:
    """The sheets that go to one entity, and how far they got. The first one's choice is the part's."""

    entity: str
    selected: list[Selected]
    plan: Plan | None = None
    mode: Mode = field(default_factory=Mode)
    # Records that are there already.
    stored: int = 0
    is_staged: bool = False
    problem: RefusedError | None = None

    @property
    def choice(self) -> SheetChoice:
        return self.selected[0].choice

    @property
    def needs_mode(self) -> bool:
        return self.stored > 0 and self.mode == Mode()


def renaming_notes(renamed: tuple[int, str] | None) -> list[str]:
    if renamed is None:
        return []
    count, place = renamed
    return [
        f"The uuid of {count:,} row{'s' * (count > 1)} is in use, repeated or not valid, so Steward gives a new one. "
        f"The first is {place}. Only files in this same import can refer to such a row by its old uuid."
    ]


@contextmanager
def prepared(records: Records, principal: Principal, request: Request, *, goes_on: bool) -> Iterator["Preparation"]:
    """Raises the first problem, unless it `goes_on`: then each stays with its part or its column."""
    if request.options.timezone:
        principal = replace(principal, timezone=time_zone(request.options.timezone))
    with records.database.read() as session:
        memory = Memory(session, principal.domain.id)
    with open_loader(records, principal) as loader, tempfile.TemporaryFile() as spool:
        request.progress("Opening", None)
        selected = Selector(request.options, memory, loader.entities, request.is_watched).selected(request.files)
        yield Preparation(loader, records.view(principal), request, selected, spool, goes_on=goes_on)


class Preparation:
    def __init__(
        self, loader: Loader, view: View, request: Request, selected: list[Selected], spool: IO[bytes], *, goes_on: bool
    ) -> None:
        self.loader = loader
        self.view = view
        self.selected = selected
        self._request = request
        self._goes_on = goes_on
        self.parts = self._grouped()
        # Those that could not be opened come first, so that their refusal is quick.
        for part in sorted(self.parts, key=lambda part: all(each.sheet.headers for each in part.selected)):
            with self.attempt(part):
                self._plan(part, spool)
        if len(plans := [part.plan for part in self.parts if part.plan]) == len(self.parts):
            refuse_idle_keys(plans, request.options)
        for part in self.parts:
            with self.attempt(part):
                if part.plan and not part.problem:
                    part.mode = mode_of(part.plan, request.options, is_alone=len(self.parts) == 1)
            self._stage(part)
        request.progress("Looking for references", None)
        self.findings = self._linked()

    @property
    def left_out(self) -> list[str]:
        return [f"{each.sheet.name} was left out: {each.left_out}." for each in self.selected if each.left_out]

    def links_of(self, part: Part) -> list[Link]:
        """Those from it, and those from a stored entity to it."""
        links = self.findings.links
        return [link for link in links if (link.holder if link.holder.is_new else link.key).entity == part.entity]

    def notes_of(self, part: Part) -> list[str]:
        if part.plan is None:
            return []
        notes = [*part.plan.notes, *self.findings.notes.get(part.entity, ())]
        if part.plan.stored is None and (roles := self.loader.readers_of_new(part.entity)):
            notes.append(f"By their default access, these roles may read all of it: {listed(roles)}.")
        local = [
            quoted(column.header)
            for own, column in part.plan.columns.items()
            if column.type == "datetime" and (profile := part.plan.evidence[own].profile)
            if profile.has_local_times or profile.shapes
        ]
        if local:
            notes.append(f"Times with no zone in {listed(local)} were read in {self.view.principal.timezone.key}.")
        return notes

    @contextmanager
    def attempt(self, part: Part) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            if not self._goes_on:
                raise
            part.problem = error

    def _grouped(self) -> list[Part]:
        parts: dict[str, Part] = {}
        for each in self.selected:
            if not each.left_out:
                part = Part(each.sheet.name, [])
                with self.attempt(part):
                    part.entity = destination(each.sheet, each.choice.entity, self.loader.entities)
                parts.setdefault(part.entity, part).selected.append(each)
        if not (parts or self._goes_on):
            raise InvalidError(f"There is nothing to import. {' '.join(self.left_out)}")
        return list(parts.values())

    def _plan(self, part: Part, spool: IO[bytes]) -> None:
        if part.problem:
            return
        stored = self.loader.entities.get(part.entity)
        if stored and "read" in stored.operations and self._goes_on:
            part.stored = self.view.run(Query(stored.name, limit=0)).total
        found = survey([spooled(each.sheet, spool) for each in part.selected], part.choice, self._reading("Reading"))
        part.plan = plan = plan_for(part.entity, stored, found, part.choice, self._request.options.notations)
        if plan.problems and not self._goes_on:
            raise next(iter(plan.problems.values()))
        if not (plan.problems or any(column.name != "uuid" for column in plan.columns.values())):
            raise InvalidError(f"{part.selected[0].sheet.name} has no column that can be loaded.")

    def _stage(self, part: Part) -> None:
        plan = part.plan
        if plan is None or plan.problems or part.problem:
            return
        part.is_staged = False
        with self.attempt(part):
            if plan.new_columns:
                self.loader.define(plan.schema(self.loader.schemas.get(plan.entity)))
            if plan.stored and part.mode.key and part.mode.key not in plan.stored.fields:
                raise InvalidError(f"{part.mode.key} is a new field, so it cannot tell which record a row is.")
            # A preview shows the rows before the person has chosen what becomes of the stored ones.
            mode = Mode(append=True) if part.needs_mode else part.mode
            self.loader.stage(plan.entity, plan.sources(self._reading("Loading")), mode)
            part.is_staged = True

    def _linked(self) -> Findings:
        staged = {part.entity: (part, part.plan) for part in self.parts if part.is_staged and part.plan}
        keys = {name: part.mode.key for name, (part, _) in staged.items()}
        findings = find_links(
            self.loader, [plan for _, plan in staged.values()], keys, is_watched=self._request.is_watched
        )
        for end, problem in findings.problems.items():
            if not self._goes_on:
                raise problem
            staged[end.entity][1].problems[end.field] = problem
        for end, typed in findings.retyped.items():
            staged[end.entity][1].retype(end.field, *typed)
        for name in {end.entity for end in findings.retyped}:
            self._stage(staged[name][0])
        stored = self.loader.schemas
        schemas = {link.holder.entity: stored[link.holder.entity] for link in findings.links if not link.holder.is_new}
        schemas |= {name: plan.schema(stored.get(name)) for name, (_, plan) in staged.items() if plan.new_columns}
        for schema in schemas.values():
            self.loader.define(findings.applied_to(schema))
        return findings

    def _reading(self, verb: str) -> Reading:
        def read(sheet: Sheet) -> Iterator[Block]:
            for block in sheet.blocks():
                self._request.progress(f"{verb} {sheet.name}", block.done)
                yield block

        return read
