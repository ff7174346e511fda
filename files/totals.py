"""Finds rows of totals and subtotals, which as records would count twice in every sum."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from files.naming import field_names, is_code, is_key
from files.notation import NUMBERS, Numbers
from files.sheets import Block, Sheet
from records.errors import quoted
from records.values import EXACT

_WORDS = "total|sum|gesamt|totaal|итого|合計|合计"
_BARE = rf"\W*(?:grand |sub[ -]?|zwischen|gesamt)?(?:{_WORDS})(?:s|e|me)?"
_TOTAL = re.compile(rf"{_BARE}\b.*|.* (?:sub)?totals?\W*", re.IGNORECASE)
_SUMMARY = re.compile(r"\W*(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|vat|tax)\b.*", re.IGNORECASE)
_LAST_ROWS = 6
# Labels stand in the first columns, and more rows than this with such a label are records.
_LABELLED, _MOST_LABELS = 3, 5000
_FEWEST_SUMMED = 3

Cells = Sequence[str]
# By a column's place and the notation that it is read in.
Sums = dict[tuple[int, Numbers], Decimal]


@dataclass
class Totals:
    """Watches a sheet go by for rows that may sum up others."""

    sheet: Sheet
    last: dict[int, Cells] = field(default_factory=dict)
    labelled: dict[int, Cells] = field(default_factory=dict)

    def see(self, block: Block) -> None:
        ending = zip(*(texts[-_LAST_ROWS:] for texts in block.columns), strict=True)
        self.last = dict([*self.last.items(), *zip(block.rows[-_LAST_ROWS:], ending, strict=True)][-_LAST_ROWS:])
        leading = "\n".join(map("\n".join, block.columns[:_LABELLED])).lower()
        if len(self.labelled) <= _MOST_LABELS and any(word in leading for word in _WORDS.split("|")):
            rows = zip(block.rows, zip(*block.columns, strict=True), strict=True)
            self.labelled |= {row: cells for row, cells in rows if _TOTAL.fullmatch(_label(cells))}

    def trimmed(self) -> tuple[Sheet, list[str]]:
        """Without the rows that are proven totals, and with a note on any that is in doubt."""
        name, labelled = self.sheet.name, self.labelled if len(self.labelled) <= _MOST_LABELS else {}
        labelled = labelled | {row: cells for row, cells in self.last.items() if _TOTAL.fullmatch(_label(cells))}
        suspects = labelled | self._towering()
        proven = self._proven(suspects) if suspects else []
        is_plain = len(proven) > 1 or all(self._is_plainly_total(row, suspects[row]) for row in proven)
        gone, notes = set(proven if is_plain else ()), []
        if gone:
            below = [row for row in self.last if row > max(gone)]
            gone |= set(below) if all(_is_summary(self.last[row]) for row in below) else set()
            others = f", as were {len(gone) - 1:,} more like it" * (len(gone) > 1)
            notes.append(f"{name}, row {min(gone)} holds the totals of other rows, and was left out{others}.")
        if doubtful := sorted({*labelled, *proven} - gone):
            others = " Other rows are like it." * (len(doubtful) > 1)
            notes.append(
                f"{name}, row {doubtful[0]} begins with {quoted(_label(suspects[doubtful[0]]))}, and was loaded as a "
                f"record.{others} A row of totals would count twice in every sum."
            )
        return _without(self.sheet, gone) if gone else self.sheet, notes

    def _is_plainly_total(self, row: int, cells: Cells) -> bool:
        """A lone "Total Energies" whose figure happens to be a sum is more likely a record."""
        label = _label(cells)
        if _TOTAL.fullmatch(label):
            return row in self.last or re.fullmatch(rf"{_BARE}\W*", label, re.IGNORECASE) is not None
        return not cells[0] and len({place for place, _ in self._figures(cells)}) == sum(map(bool, cells))

    def _towering(self) -> dict[int, Cells]:
        """The last row, if each of its figures is at least as large as those of the rows before it together."""
        *above, (row, cells) = self.last.items() if self.last else [(0, ())]
        own, others = self._figures(cells), [self._figures(each) for _, each in above]
        before = {key: sum((each.get(key, Decimal(0)) for each in others), Decimal(0)) for key in own}
        is_large = {key[0] for key, figure in own.items() if figure and abs(figure) >= abs(before[key])}
        is_set_apart = bool(cells) and not all(cells) and len(above) > 1
        is_suspect = is_large and is_large == {place for place, _ in own}
        return {row: cells} if is_suspect and (is_set_apart or len(above) >= _FEWEST_SUMMED) else {}

    def _proven(self, suspects: dict[int, Cells]) -> list[int]:
        """Those with a figure that is the sum of the records since the last such row, or of all records."""
        stated = {row: self._figures(cells) for row, cells in suspects.items()}
        keys = {key for figures in stated.values() for key in figures}
        summaries = {row for row, cells in self.last.items() if _SUMMARY.fullmatch(_label(cells))}
        whole, since = (dict.fromkeys(keys, Decimal(0)) for _ in range(2))
        proven, count = [], 0
        for block in self.sheet.blocks() if keys else ():
            for at, row in enumerate(block.rows):
                if row in stated and _match(stated[row], since, count):
                    proven.append(row)
                    since = dict.fromkeys(keys, Decimal(0))
                elif row not in stated and row not in summaries:
                    count += 1
                    for key in keys:
                        value = Decimal(key[1].plain(block.columns[key[0]][at]) or 0)
                        whole[key], since[key] = EXACT.add(whole[key], value), EXACT.add(since[key], value)
        return sorted({*proven, *(row for row, figures in stated.items() if _match(figures, whole, count))})

    def _figures(self, cells: Cells) -> Sums:
        """Ids add up by chance, so they prove nothing."""
        names = field_names(self.sheet.headers)
        counted = (place for place in range(len(cells)) if not (is_key(names[place]) or is_code(names[place])))
        readings = ((place, notation, notation.plain(cells[place])) for place in counted for notation in NUMBERS)
        return {(place, notation): Decimal(plain) for place, notation, plain in readings if plain}


def _label(cells: Cells) -> str:
    return next(filter(None, cells), "")


def _is_summary(cells: Cells) -> bool:
    return bool(_TOTAL.fullmatch(_label(cells)) or _SUMMARY.fullmatch(_label(cells)))


def _match(stated: Sums, sums: Sums, count: int) -> bool:
    """A spreadsheet sums the digits that it does not show, so its total may be off by a little."""

    def slack(figure: Decimal) -> Decimal:
        places = -int(figure.as_tuple().exponent)
        return min(count * Decimal(5).scaleb(-places - 1), abs(figure) / 1000) if places > 0 else abs(figure) / 10_000

    return any(figure and abs(sums[key] - figure) <= slack(figure) for key, figure in stated.items())


def _without(sheet: Sheet, gone: Collection[int]) -> Sheet:
    def blocks() -> Iterator[Block]:
        for block in sheet.blocks():
            kept = [at for at, row in enumerate(block.rows) if row not in gone]
            if len(kept) == len(block.rows):
                yield block
            elif kept:
                columns = [[column[at] for at in kept] for column in block.columns]
                yield replace(block, rows=[block.rows[at] for at in kept], columns=columns)

    return replace(sheet, blocks=blocks)
