"""What an import would do, as plain values for a page, the terminal or the API. Nothing is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain
from typing import Any

from files.choices import NOTATIONS, SheetChoice
from files.columns import Column, MisfitError
from files.links import Link
from files.naming import is_key
from files.plans import Plan
from files.preparation import Part, Preparation, Request, prepared, renaming_notes
from files.profiles import Profile
from files.selection import Selected
from records.errors import InvalidError, RefusedError, UndecidedError
from records.gateway import Records
from records.loading import Forecast
from records.loading.encoding import cell_value
from records.names import label_for
from records.principal import Principal
from records.schema import Entity, Field
from records.wording import show

_LONGEST_EXAMPLE = 80


@dataclass(frozen=True)
class Problem:
    """`cause` is the message without the advice that names a command's option."""

    message: str
    cause: str


@dataclass(frozen=True)
class Example:
    written: str
    stored: str


@dataclass(frozen=True)
class ColumnPreview:
    """`field` is None for one that is left out or has a problem."""

    name: str
    header: str
    field: str | None
    type: str | None
    is_new: bool
    is_unique: bool
    link: str | None
    examples: Sequence[Example]
    empty: int
    total: str | None
    # Where its values could be read two ways: an example as each notation reads it.
    readings: Mapping[str, str]
    # A value such as "n/a" that keeps it from being numbers or dates, and could be read as an empty cell.
    misfit: str | None
    problem: Problem | None


@dataclass(frozen=True)
class SheetPreview:
    name: str
    title: str
    # As `SheetChoice` takes it, so that it can be corrected and sent back.
    choice: Mapping[str, Any]
    is_remembered: bool
    left_out: str
    entity: str | None = None
    # The earlier sheet, going to the same entity, whose preview speaks for this one too.
    joins: str | None = None
    is_new: bool = False
    stored: int = 0
    rows: int = 0
    needs_mode: bool = False
    has_header_row: bool = False
    columns: Sequence[ColumnPreview] = ()
    forecast: Forecast | None = None
    notes: Sequence[str] = ()
    problem: Problem | None = None


@dataclass(frozen=True)
class Preview:
    sheets: Sequence[SheetPreview]
    is_ready: bool
    timezone: str
    # What a column could be linked to, each with its label.
    targets: Mapping[str, str] = field(default_factory=dict)


def preview_files(records: Records, principal: Principal, request: Request) -> Preview:
    with prepared(records, principal, request, goes_on=True) as preparation:
        request.progress("Comparing", None)
        parts = {each.sheet.name: part for part in preparation.parts for each in part.selected}
        sheets = [_sheet(preparation, each, parts.get(each.sheet.name)) for each in preparation.selected]
    leading = [sheet for sheet in sheets if not (sheet.left_out or sheet.joins)]
    return Preview(
        sheets=sheets,
        is_ready=bool(leading) and all(sheet.forecast for sheet in leading),
        timezone=preparation.view.principal.timezone.key,
        targets={str(end): f"{label_for(end.entity)} › {label_for(end.field)}" for end in preparation.findings.targets},
    )


def _sheet(preparation: Preparation, selected: Selected, part: Part | None) -> SheetPreview:
    sheet = selected.sheet
    about = (sheet.name, sheet.title, _pinned(selected.choice, part), selected.is_remembered)
    if part is None:
        return SheetPreview(*about, selected.left_out)
    if part.selected[0] is not selected:
        return SheetPreview(*about, "", part.entity, joins=part.selected[0].sheet.name)
    plan, loader, forecast, totals = part.plan, preparation.loader, None, {}
    notes, links = preparation.notes_of(part), preparation.links_of(part)
    if plan and part.is_staged:
        totals = loader.totals(part.entity)
        notes += _link_notes(preparation, links)
        if not (part.needs_mode or plan.problems):
            with preparation.attempt(part):
                forecast = loader.forecast(part.entity)
                notes += renaming_notes(forecast.renamed)
    return SheetPreview(
        *about,
        left_out="",
        entity=None if part.entity == sheet.name and plan is None else part.entity,
        is_new=part.entity not in loader.entities,
        stored=part.stored,
        rows=max((each.profile.rows for each in plan.evidence.values()), default=0) if plan else 0,
        needs_mode=part.needs_mode,
        has_header_row=sheet.has_header_row,
        columns=[_column(preparation, plan, own, links, totals) for own in plan.evidence] if plan else (),
        forecast=forecast,
        notes=notes,
        problem=_problem(part.problem),
    )


def _pinned(choice: SheetChoice, part: Part | None) -> dict[str, Any]:
    """With the entity that was found, and for the person's choice of mode the likeliest key."""
    found = {}
    if part and (plan := part.plan):
        found["entity"] = part.entity
        if plan.stored and part.needs_mode and not choice.key:
            found["key"] = _likely_key(plan.stored, [column.name for column in plan.columns.values()])
    return choice.model_dump(exclude_defaults=True) | {name: value for name, value in found.items() if value}


def _likely_key(entity: Entity, filled: Sequence[str]) -> str:
    names = [name for name in filled if name in entity.fields and name != "uuid"]
    leading = (name for name in names[:1] if is_key(name) and not entity.reference_in(name))
    unique = (name for name in names if entity.fields[name].unique)
    return next(chain(unique, leading), "uuid" if "uuid" in filled else "")


def _link_notes(preparation: Preparation, links: Sequence[Link]) -> list[str]:
    notes = [f"{link.holder}, which is stored, will refer to {link.key}." for link in links if not link.holder.is_new]
    for link in preparation.findings.unchecked:
        if link in links:
            holder, key = link.holder, link.key
            overlap = preparation.loader.overlap(holder.entity, holder.field, key.entity, key.field)
            if overlap.missing:
                notes.append(
                    f"{key} lacks {overlap.missing:,} of the values in {holder.field}. Those rows load, with no link."
                )
    return notes


def _column(
    preparation: Preparation, plan: Plan, own: str, links: Sequence[Link], totals: Mapping[str, Decimal]
) -> ColumnPreview:
    evidence, column = plan.evidence[own], plan.columns.get(own)
    profile, stored = evidence.profile, plan.stored
    field_ = stored.fields.get(column.name) if stored and column else None
    link = next((str(each.key) for each in links if each.holder.is_new and each.holder.field == own), None)
    if stored and field_ and (reference := stored.reference_in(field_.name)):
        link = f"{reference.target}.{reference.to}"
    is_made_unique = any((key.entity, key.field) == (plan.entity, own) for key in preparation.findings.keys)
    doubt = profile.doubt if len(profile.notations) > 1 else None
    written = list(dict.fromkeys([*([doubt.text] if doubt else []), *profile.examples]))[: len(profile.examples)]
    total = totals.get(column.name) if column else None
    return ColumnPreview(
        name=own,
        header=evidence.header,
        field=column.name if column else None,
        type=column.type if column else None,
        is_new=field_ is None,
        is_unique=field_.unique if field_ else is_made_unique,
        link=link,
        examples=[Example(text[:_LONGEST_EXAMPLE], _stored(preparation, column, field_, text)) for text in written],
        empty=profile.empty,
        total=None if total is None else f"{total:,f}",
        readings={
            name: each.plain(doubt.text) or ""
            for name, each in NOTATIONS.items()
            if doubt and each in profile.notations
        },
        misfit=_misfit(profile, plan.problems.get(own), is_guessed=not (field_ or plan.choice.column(own).type)),
        problem=_problem(plan.problems.get(own)),
    )


def _misfit(profile: Profile, problem: RefusedError | None, *, is_guessed: bool) -> str | None:
    if isinstance(problem, MisfitError):
        return problem.text if len(problem.text) <= _LONGEST_EXAMPLE else None
    if not (is_guessed and profile.is_mostly_figures):
        return None
    text = profile.misfit(profile.misfits)[1].text
    return None if len(text) > _LONGEST_EXAMPLE or any(map(str.isdigit, text)) else text


def _stored(preparation: Preparation, column: Column | None, stored: Field | None, text: str) -> str:
    if column is None:
        return ""
    field_ = stored or Field(column.name, column.type, column.header, scale=column.scale, is_list=column.is_list)
    now = preparation.view.now
    try:
        return show(field_, cell_value(field_, column.cells([text])[0], now), now)[:_LONGEST_EXAMPLE]
    except InvalidError:
        return ""


def _problem(error: RefusedError | None) -> Problem | None:
    if error is None:
        return None
    cause = error.cause if isinstance(error, UndecidedError) else str(error)
    return Problem(str(error), cause)
