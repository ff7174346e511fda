"""Reads the sheets of one entity through, and profiles each column."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from files.choices import SheetChoice
from files.naming import field_names
from files.profiles import Profile
from files.sheets import Block, Sheet
from files.totals import Totals
from records.errors import InvalidError, listed

Reading = Callable[[Sheet], Iterator[Block]]


@dataclass(frozen=True)
class Survey:
    """`sheets` give only what is to be loaded. The rest goes by the name that `field_names` gives each header."""

    sheets: Sequence[Sheet]
    headers: Mapping[str, str]
    profiles: Mapping[str, Profile]
    notes: tuple[str, ...]


def survey(sheets: Sequence[Sheet], choice: SheetChoice, read: Reading) -> Survey:
    """Leaves out a column that has neither a header nor a value, as a trailing delimiter makes."""
    sheets = [_with_blanks(sheet, choice) for sheet in sheets]
    notes = [note for sheet in sheets for note in sheet.notes]
    profiles, totals = _profiles(sheets, read)
    trimmed = []
    for each in totals:
        kept, more = each.trimmed()
        trimmed.append(kept)
        notes += more
    if trimmed != sheets:
        profiles, _ = _profiles(trimmed, read)
    headers = dict(zip(field_names(sheets[0].headers), sheets[0].headers, strict=True))
    return Survey(trimmed, {name: headers[name] for name in profiles}, profiles, tuple(notes))


def _profiles(sheets: Sequence[Sheet], read: Reading) -> tuple[dict[str, Profile], list[Totals]]:
    """With what may be totals in each sheet. In JSON or a database, every row is a record."""
    profiles: dict[str, Profile] = {}
    closings = [Totals(sheet) for sheet in sheets]
    for place, sheet in enumerate(sheets):
        names = field_names(sheet.headers)
        own = [profiles.setdefault(name, Profile()) for name in names]
        filled = {name for name, header in zip(names, sheet.headers, strict=True) if header}
        for block in read(sheet):
            for position, (name, profile, texts) in enumerate(zip(names, own, block.columns, strict=True)):
                profile.add(block.rows, texts, block.kinds[position] if block.kinds else frozenset())
                if any(texts):
                    filled.add(name)
            if sheet.has_header_row:
                closings[place].see(block)
        if not place:
            kept = filled
        elif filled != kept:
            raise InvalidError(
                f"{sheets[0].name} and {sheet.name} go to one entity, but only one of them has "
                f"{listed(sorted(filled ^ kept))}. Import them one at a time."
            )
    return {name: profile for name, profile in profiles.items() if name in kept}, closings


def _with_blanks(sheet: Sheet, choice: SheetChoice) -> Sheet:
    blanks = [dict.fromkeys(choice.column(name).blanks, "") for name in field_names(sheet.headers)]

    def blocks() -> Iterator[Block]:
        for block in sheet.blocks():
            pairs = zip(blanks, block.columns, strict=True)
            yield replace(block, columns=[list(map(own.get, texts, texts)) if own else texts for own, texts in pairs])

    return replace(sheet, blocks=blocks) if any(blanks) else sheet
