"""What a whole column turns out to hold, gathered a block at a time in little memory."""

import re
from collections.abc import Collection, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time

from files.notation import ISO_MOMENT, MOMENTS, NUMBERS, Moments, Notation
from files.sheets import Kind

# What an empty cell looks like in a column that is not text.
BLANKS = frozenset({"", "NULL", "null", "Null"})

_FEW_WORDS = 12
_EXAMPLES = 4
_LEADING_ZERO = re.compile(r"0(?<![0-9.,]0)")
_TO_SHAPE = str.maketrans("0123456789\0", "99999999990")
_FIGURES = re.compile(r"[^\d\s]{0,4} ?\d[\d\s.,:'’/+-]*[^\d\s]{0,4}|\d\d?[ ./-]\w{1,3}[ ./-]\d\d(?: \d\d?:.{2,12})?")
# A date in any language, such as 3. März 2026 or 3 de marzo de 2026.
WORDED_DATE = re.compile(
    r"(?:[^\W\d]+\.?,? )?\d\d?(?:\.|er|º)?[ -](?:de )?[^\W\d]{3,12}\.?[ -](?:del? )?\d{4}"
    r"(?: г\.| r\.|,? \d\d?:.{2,12})?"
)
_LONG_YEAR = re.compile(r"^[^:]*\d{4}")
_PADDED = re.compile(r"0\d")
_CODE = re.compile(r"[^\W\d]+[-_ ]?\d+")


@dataclass(frozen=True)
class Spot:
    row: int
    text: str


class Profile:
    def __init__(self) -> None:
        self.rows = self.empty = self.nulls = self.longest = 0
        self.first: Spot | None = None
        # Its first different values.
        self.examples: list[str] = []
        self.kinds: set[Kind] = set()
        # Its different values in lower case, while they are few.
        self.words: set[str] | None = set()
        # Those that read every value so far, and for each of the others the value that it failed on.
        self.notations: list[Notation] = [*NUMBERS, *MOMENTS]
        self.misfits: dict[Notation, Spot] = {}
        # The first value that two notations read differently.
        self.doubt: Spot | None = None
        # Of numbers: how they are spelled, with 9 for every digit but a leading zero.
        self.shapes: set[str] = set()
        self.has_fractions = False
        # The first with a zero in front of another digit.
        self.padded: Spot | None = None
        # Of dates. One at an end of the calendar stands for "never", and has no time in some zones.
        self.extreme: datetime | None = None
        self.has_times = self.has_local_times = self.is_respelled = self.has_short_years = False
        # Whether a column that no notation reads is mostly figures all the same.
        self.is_mostly_figures = False

    def add(self, rows: Sequence[int], texts: Sequence[str], kinds: AbstractSet[Kind] = frozenset()) -> None:
        self.kinds |= kinds
        values = set(texts)
        blanks = {blank: texts.count(blank) for blank in values & BLANKS}
        values -= BLANKS
        earlier = self.rows - self.empty - self.nulls
        self.rows += len(texts)
        self.empty += blanks.pop("", 0)
        self.nulls += sum(blanks.values())
        if not values:
            return
        self.first = self.first or _first(rows, texts, values)
        self.longest = max(self.longest, max(map(len, values)))
        if len(self.examples) < _EXAMPLES:
            found = dict.fromkeys((*self.examples, *texts))
            self.examples = [text for text in found if text not in BLANKS][:_EXAMPLES]
        if self.words is not None:
            self.words |= {value.lower() for value in values}
            self.words = self.words if len(self.words) <= _FEW_WORDS else None
        is_spelled = "pointed" in kinds or ("number" in kinds and "text" not in kinds)
        pointed = {value for value in values if "." in value} if is_spelled else ()
        if pointed and NUMBERS[1] in self.notations:
            # Whatever the text around it suggests, a number that the format itself spelled has a decimal point.
            self.notations.remove(NUMBERS[1])
            self.misfits[NUMBERS[1]] = _first(rows, texts, pointed)
        if self.notations:
            self._read(rows, texts, values)
            if not self.notations:
                filled = [text for text in texts if text not in BLANKS]
                figures = sum(self._is_figure(text) for text in filled)
                self.is_mostly_figures = 2 * (earlier + figures) >= earlier + len(filled)

    def misfit(self, among: Collection[Notation]) -> tuple[Notation, Spot]:
        """Of notations that all failed, the one that read furthest, and where it stopped."""
        best = max(among, key=lambda notation: self.misfits[notation].row)
        return best, self.misfits[best]

    def _read(self, rows: Sequence[int], texts: Sequence[str], values: set[str]) -> None:
        # A million numbers have a handful of shapes, and a notation reads a value just if it reads its shape.
        lines = "\n".join(values)
        is_multiline = lines.count("\n") >= len(values)
        if not is_multiline and self._take_iso(values, lines):
            self._narrow([each for each in self.notations if not isinstance(each, Moments)], rows, texts)
            return
        shapes = values if is_multiline else _shapes(_LEADING_ZERO.sub("\0", lines))
        readings = {
            notation: [notation.plain(each) for each in (values if isinstance(notation, Moments) else shapes)]
            for notation in self.notations
            if notation.plain(next(iter(values)))
        }
        self._narrow([each for each in self.notations if not all(readings.get(each, [None]))], rows, texts)
        if not self.notations:
            return
        one, other = self.notations[0], self.notations[-1]
        if self.doubt is None and readings[one] != readings[other]:
            self.doubt = _first(rows, texts, {value for value in values if one.plain(value) != other.plain(value)})
        if isinstance(one, Moments):
            self.is_respelled = True
            self.has_short_years = self.has_short_years or not all(map(_LONG_YEAR.search, values))
            self._take_moments([datetime.fromisoformat(each) for each in readings[one] if each])
        else:
            self.shapes |= shapes
            if self.padded is None and any(map(_PADDED.match, shapes)):
                self.padded = _first(rows, texts, set(filter(_PADDED.match, values)))
            self.has_fractions = self.has_fractions or re.search(r"[.,]0*[1-9]", lines) is not None

    def _take_iso(self, values: Collection[str], lines: str) -> bool:
        if ISO_MOMENT.match(lines) and all(map(ISO_MOMENT.fullmatch, _shapes(lines))):
            with suppress(ValueError):
                self._take_moments(list(map(datetime.fromisoformat, values)))
                return True
        return False

    def _take_moments(self, moments: Sequence[datetime]) -> None:
        self.has_times = self.has_times or any(each.time() != time.min for each in moments)
        if not (min(years := {each.year for each in moments}) > 1 and max(years) < 9999):
            self.extreme = self.extreme or next(each for each in moments if not 1 < each.year < 9999)
        self.has_local_times = self.has_local_times or any(each.tzinfo is None for each in moments)

    def _narrow(self, failed: Collection[Notation], rows: Sequence[int], texts: Sequence[str]) -> None:
        for notation in failed:
            self.notations.remove(notation)
            self.misfits[notation] = next(
                Spot(row, text)
                for row, text in zip(rows, texts, strict=True)
                if text not in BLANKS and not notation.plain(text)
            )

    def _is_figure(self, text: str) -> bool:
        if len(text) > 50:
            return False
        return any(each.plain(text) for each in self.misfits) or bool(
            WORDED_DATE.fullmatch(text) or (_FIGURES.fullmatch(text) and not _CODE.match(text))
        )


def _shapes(lines: str) -> set[str]:
    return set(lines.translate(_TO_SHAPE).split("\n"))


def _first(rows: Sequence[int], texts: Sequence[str], wanted: Collection[str]) -> Spot:
    return next(Spot(row, text) for row, text in zip(rows, texts, strict=True) if text in wanted)
