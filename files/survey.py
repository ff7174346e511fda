"""Reads the sheets of one entity through, and profiles each column."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from files import totals
from files.choices import SheetChoice
from files.naming import field_names
from files.profiles import Profile
from files.sheets import Block, Sheet
from records.errors import InvalidError, listed, quoted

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
    profiles, last_rows = _profiles(sheets, read)
    trimmed = list(sheets)
    for place, (row, cells) in last_rows.items():
        sheet = sheets[place]
        if totals.sums_up(sheet, row, cells):
            trimmed[place] = totals.without_row(sheet, row)
            notes.append(f"{sheet.name}, row {row} holds the totals of the rows above it, and was left out.")
        elif word := totals.label_of(cells):
            notes.append(f"{sheet.name}, row {row} begins with {quoted(word)}, and was loaded as a record.")
    if trimmed != sheets:
        profiles, _ = _profiles(trimmed, read)
    headers = dict(zip(field_names(sheets[0].headers), sheets[0].headers, strict=True))
    return Survey(trimmed, {name: headers[name] for name in profiles}, profiles, tuple(notes))


def _profiles(sheets: Sequence[Sheet], read: Reading) -> tuple[dict[str, Profile], dict[int, tuple[int, list[str]]]]:
    """With the number and cells of each sheet's last row. A database's is a record like any other."""
    profiles: dict[str, Profile] = {}
    last_rows = {}
    for place, sheet in enumerate(sheets):
        names = field_names(sheet.headers)
        own = [profiles.setdefault(name, Profile()) for name in names]
        filled = {name for name, header in zip(names, sheet.headers, strict=True) if header}
        for block in read(sheet):
            for position, (name, profile, texts) in enumerate(zip(names, own, block.columns, strict=True)):
                profile.add(block.rows, texts, block.kinds[position] if block.kinds else frozenset())
                if any(texts):
                    filled.add(name)
            if sheet.declared is None:
                last_rows[place] = block.rows[-1], [texts[-1] for texts in block.columns]
        if not place:
            kept = filled
        elif filled != kept:
            raise InvalidError(
                f"{sheets[0].name} and {sheet.name} go to one entity, but only one of them has "
                f"{listed(sorted(filled ^ kept))}. Import them one at a time."
            )
    return {name: profile for name, profile in profiles.items() if name in kept}, last_rows


def _with_blanks(sheet: Sheet, choice: SheetChoice) -> Sheet:
    blanks = [dict.fromkeys(choice.column(name).blanks, "") for name in field_names(sheet.headers)]

    def blocks() -> Iterator[Block]:
        for block in sheet.blocks():
            pairs = zip(blanks, block.columns, strict=True)
            yield replace(block, columns=[list(map(own.get, texts, texts)) if own else texts for own, texts in pairs])

    return replace(sheet, blocks=blocks) if any(blanks) else sheet
