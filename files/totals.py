"""Finds a closing row of totals, which as a record would double every sum."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from files.notation import NUMBERS, Numbers
from files.sheets import Block, Sheet
from records.names import snake_case
from records.values import EXACT

_WORDS = {"total", "totals", "grand_total", "sum", "summe", "gesamt", "totaal", "totale", "итого", "合計", "合计"}


def label_of(cells: Sequence[str]) -> str | None:
    """The word with which a row announces totals."""
    word = next(filter(None, cells), "")
    return word if snake_case(word) in _WORDS else None


def sums_up(sheet: Sheet, row: int, cells: Sequence[str]) -> bool:
    """With a label, one column's sum is proof. With none, the row must hold sums alone, under a full first column."""
    figures = {place: text for place, text in enumerate(cells) if any(each.plain(text) for each in NUMBERS)}
    has_label = label_of(cells) is not None
    if not figures or not (has_label or (not cells[0] and len(figures) == sum(map(bool, cells)))):
        return False
    sums = {(place, notation): Decimal(0) for place in figures for notation in NUMBERS}
    count = 0
    for block in without_row(sheet, row).blocks():
        if not (has_label or all(block.columns[0])):
            return False
        count += len(block.rows)
        for place, notation in sums:
            for text in block.columns[place]:
                sums[place, notation] = EXACT.add(sums[place, notation], _value(notation, text))
    proven = {place for (place, notation), total in sums.items() if _is_near(total, _value(notation, figures[place]))}
    return bool(proven) if has_label else count > 1 and proven == figures.keys()


def without_row(sheet: Sheet, last: int) -> Sheet:
    def blocks() -> Iterator[Block]:
        for block in sheet.blocks():
            if block.rows[-1] != last:
                yield block
            elif len(block.rows) > 1:
                yield replace(block, rows=block.rows[:-1], columns=[column[:-1] for column in block.columns])

    return replace(sheet, blocks=blocks)


def _value(notation: Numbers, text: str) -> Decimal:
    return Decimal(notation.plain(text) or 0)


def _is_near(total: Decimal, stated: Decimal) -> bool:
    """A spreadsheet sums the digits that it does not show, so its total may be off by a little."""
    return bool(stated) and abs(total - stated) <= abs(stated) / 10_000
