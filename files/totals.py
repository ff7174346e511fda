"""Finds a closing row of totals, which as a record would double every sum."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from files.naming import field_names, is_code, is_key
from files.notation import NUMBERS, Numbers
from files.sheets import Block, Sheet
from records.errors import quoted
from records.values import EXACT

_WORDS = "total|sum|gesamt|totaal|итого|合計|合计"
_TOTAL = re.compile(rf"\W*(?:grand |sub[ -]?)?(?:{_WORDS})(?:s|e|me)?\b.*|.* (?:sub)?totals?\W*", re.IGNORECASE)
_SUMMARY = re.compile(r"\W*(?:average|avg|mean|median|count|min(?:imum)?|max(?:imum)?|vat|tax)\b.*", re.IGNORECASE)
_LAST_ROWS = 6
# Labels stand in the first columns.
_LABELLED = 2

Row = tuple[int, Sequence[str]]


@dataclass
class Closing:
    """Watches a sheet go by for rows that may sum up others."""

    last: list[Row] = field(default_factory=list)
    # By number, the first rows that call themselves totals.
    labelled: dict[int, str] = field(default_factory=dict)

    def see(self, block: Block) -> None:
        ending = zip(*(texts[-_LAST_ROWS:] for texts in block.columns), strict=True)
        self.last = [*self.last, *zip(block.rows[-_LAST_ROWS:], ending, strict=True)][-_LAST_ROWS:]
        for texts in block.columns[:_LABELLED] if len(self.labelled) <= _LAST_ROWS else ():
            if re.search(_WORDS, "\n".join(texts).lower()):
                self.labelled |= {
                    row: text for row, text in zip(block.rows, texts, strict=True) if _TOTAL.fullmatch(text)
                }

    def trimmed(self, sheet: Sheet) -> tuple[Sheet, list[str]]:
        """Without a proven row of totals and the summaries under it, and with a note on any row that is in doubt."""
        end, notes = None, []
        for place, (row, cells) in enumerate(self.last):
            if all(_is_summary(later) for _, later in self.last[place + 1 :]) and _sums_up(sheet, row, cells):
                below = ", with the summaries below it" * (place + 1 < len(self.last))
                notes.append(f"{sheet.name}, row {row} holds the totals of the rows above it, and was left out{below}.")
                end = row
                break
        if doubtful := [row for row in sorted(self.labelled) if end is None or row < end]:
            others = " Other rows are like it." * (len(doubtful) > 1)
            notes.append(
                f"{sheet.name}, row {doubtful[0]} begins with {quoted(self.labelled[doubtful[0]])}, and was loaded "
                f"as a record.{others} A row of totals would count twice in every sum."
            )
        return sheet if end is None else _above(sheet, end), notes


def _label(cells: Sequence[str]) -> str:
    return next(filter(None, cells), "")


def _is_summary(cells: Sequence[str]) -> bool:
    return bool(_TOTAL.fullmatch(_label(cells)) or _SUMMARY.fullmatch(_label(cells)))


def _sums_up(sheet: Sheet, row: int, cells: Sequence[str]) -> bool:
    """With a label, one column's sum is proof. With none, the row must hold sums alone, under a full first column."""
    counted = (not (is_key(name) or is_code(name)) for name in field_names(sheet.headers))
    texts = (text if is_counted else "" for text, is_counted in zip(cells, counted, strict=True))
    figures = {place: text for place, text in enumerate(texts) if any(each.plain(text) for each in NUMBERS)}
    has_label = _TOTAL.fullmatch(_label(cells)) is not None
    if not figures or not (has_label or (not cells[0] and len(figures) == sum(map(bool, cells)))):
        return False
    sums = {(place, notation): Decimal(0) for place in figures for notation in NUMBERS}
    count = 0
    for block in _above(sheet, row).blocks():
        if not (has_label or all(block.columns[0])):
            return False
        count += len(block.rows)
        for place, notation in sums:
            for text in block.columns[place]:
                sums[place, notation] = EXACT.add(sums[place, notation], _value(notation, text))
    proven = {place for (place, notation), total in sums.items() if _is_near(total, _value(notation, figures[place]))}
    return bool(proven) if has_label else count > 1 and proven == figures.keys()


def _above(sheet: Sheet, end: int) -> Sheet:
    def blocks() -> Iterator[Block]:
        for block in sheet.blocks():
            if block.rows[-1] < end:
                yield block
            elif kept := sum(row < end for row in block.rows):
                yield replace(block, rows=block.rows[:kept], columns=[column[:kept] for column in block.columns])

    return replace(sheet, blocks=blocks)


def _value(notation: Numbers, text: str) -> Decimal:
    return Decimal(notation.plain(text) or 0)


def _is_near(total: Decimal, stated: Decimal) -> bool:
    """A spreadsheet sums the digits that it does not show, so its total may be off by a little."""
    return bool(stated) and abs(total - stated) <= abs(stated) / 10_000
