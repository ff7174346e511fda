"""Imports sheets: plans each entity, stages its rows, finds the references, and publishes everything at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from files.links import Findings, Link, find_links
from files.naming import field_called, field_names
from files.notation import DateOrder, DecimalMark, Moments, Notation, Numbers
from files.plans import Plan, Reading, destination, plan_for
from files.sheets import Block, Sheet
from records.change import Origin
from records.errors import InvalidError, listed, quoted
from records.gateway import Records
from records.loading import Loaded, Loader, Mode, open_loader
from records.principal import Principal

# Told what is being done, and how much of it is: from 0 to 1, or None where that is not known.
Progress = Callable[[str, float | None], None]


@dataclass(frozen=True)
class Options:
    entity: str | None = None
    key: str | None = None
    append: bool = False
    replace: bool = False
    # For times that name no zone; by default the principal's.
    timezone: ZoneInfo | None = None
    # For columns whose own values leave it open.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Imported:
    """One entity's part of an import. `links` are the references found, from it or from a stored entity to it."""

    sources: tuple[str, ...]
    loaded: Loaded
    links: tuple[Link, ...]
    notes: tuple[str, ...]


def import_sheets(
    records: Records,
    principal: Principal,
    sheets: Sequence[Sheet],
    options: Options,
    channel: str,
    progress: Progress = lambda doing, done: None,
) -> list[Imported]:
    """All or nothing: if it raises, no schema and no record has changed."""
    if options.append and (options.replace or options.key is not None):
        raise InvalidError("--append adds every row, so it cannot go with --replace or --key.")
    principal = replace(principal, timezone=options.timezone or principal.timezone)
    usual: list[Notation] = [Numbers(options.decimal_mark)] if options.decimal_mark else []
    usual += [Moments(options.date_order)] if options.date_order else []
    with open_loader(records, principal) as loader:
        grouped: dict[str, list[Sheet]] = {}
        for sheet in sheets:
            grouped.setdefault(destination(sheet, options.entity, loader.entities), []).append(sheet)
        plans = [
            plan_for(name, loader.entities.get(name), own, _reading("Reading", progress), usual)
            for name, own in grouped.items()
        ]
        modes = {plan.entity: Mode(_key(loader, plan, options.key), options.append, options.replace) for plan in plans}

        def stage(plan: Plan) -> None:
            if plan.schema:
                loader.define(plan.schema)
            loader.stage(plan.entity, plan.sources(_reading("Loading", progress)), modes[plan.entity])

        for plan in plans:
            stage(plan)
        progress("Looking for references", None)
        findings = find_links(loader, plans, {name: mode.key for name, mode in modes.items()})
        for position, plan in enumerate(plans):
            if (retyped := _retyped(plan, findings)) is not plan:
                plans[position] = retyped
                stage(retyped)
        schemas = {
            link.holder.entity: loader.schemas[link.holder.entity] for link in findings.links if not link.holder.is_new
        }
        for schema in (schemas | {plan.entity: plan.schema for plan in plans if plan.schema}).values():
            loader.define(findings.applied_to(schema))
        progress("Saving", None)
        loaded = loader.publish(Origin(channel, f"Import {listed(sheet.name for sheet in sheets)}"))
    return [_outcome(plan, loaded[plan.entity], findings, principal.timezone) for plan in plans]


def _reading(verb: str, progress: Progress) -> Reading:
    def read(sheet: Sheet) -> Iterator[Block]:
        for block in sheet.blocks():
            progress(f"{verb} {sheet.name}", block.done)
            yield block

    return read


def _key(loader: Loader, plan: Plan, given: str | None) -> str | None:
    """The field that `given` means, by its name or by its column's header."""
    if given is None:
        return None
    [name] = field_names([given])
    if entity := loader.entities.get(plan.entity):
        name = field_called(entity, given, name) or name
    fields = [column.name for column in plan.columns.values()]
    if name not in fields:
        raise InvalidError(f"{plan.sheets[0].name} cannot be keyed by {quoted(given)}. It fills: {listed(fields)}.")
    return name


def _retyped(plan: Plan, findings: Findings) -> Plan:
    """A column of digits that refers to a key of text is text."""
    for link in findings.links:
        if link.holder.entity == plan.entity and link.holder.type != link.key.type:
            plan = plan.with_text(link.holder.field)
    return plan


def _outcome(plan: Plan, loaded: Loaded, findings: Findings, zone: ZoneInfo) -> Imported:
    notes = [*plan.notes, *findings.notes.get(plan.entity, ())]
    local = [
        quoted(column.header)
        for name, column in plan.columns.items()
        if column.type == "datetime" and plan.profiles[name].has_local_times
    ]
    if local:
        notes.append(f"Times with no zone in {listed(local)} were read in {zone.key}.")
    notes += (
        f"{each.count:,} row{'s' * (each.count > 1)} loaded with a {each.reference.field} that is not in "
        f"{each.reference.target}. The first is {each.value} in {each.place}."
        for each in loaded.dangling
    )
    links = (link for link in findings.links if (link.holder if link.holder.is_new else link.key).entity == plan.entity)
    return Imported(tuple(sheet.name for sheet in plan.sheets), loaded, tuple(links), tuple(notes))
