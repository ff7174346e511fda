"""Decides from a column's profile which type it has, and in which notation it is read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from files import naming
from files.notation import CURRENCY, MOMENTS, NUMBERS, Moments, Notation, Numbers
from files.profiles import BLANKS, Profile
from records.document import AttributeDocument, FieldType
from records.errors import InvalidError, listed, quoted
from records.schema import Field

# JSON readers keep no more digits than this, and an id must keep them all.
_MOST_DIGITS = 15
_DECIMAL_DIGITS = 18
_FIXED_PLACES = 4
_MONEY_PLACES = 8
_LONGEST_STRING = 200
_TRUTHS = {"true", "false", "yes", "no"}
_PARTS = re.compile(r"([+-]?)(\d*)\.?(\d*)(.*)")


@dataclass(frozen=True)
class Column:
    """How one column of a file becomes a field. `notation` is None where its cells need no respelling."""

    header: str
    name: str
    type: FieldType
    scale: int = 0
    notation: Notation | None = None
    has_nulls: bool = False

    def attribute(self) -> AttributeDocument:
        details = {"name": self.name, "type": self.type, "label": naming.readable(self.header, self.name)}
        return AttributeDocument.model_validate(details | ({"scale": self.scale} if self.type == "decimal" else {}))

    def cells(self, texts: Sequence[str]) -> Sequence[str]:
        if self.type in ("string", "text") or not (self.notation or self.has_nulls):
            return texts
        spellings = dict.fromkeys(BLANKS, "")
        if self.notation is not None:
            spellings |= {text: self.notation.plain(text) or text for text in set(texts) - BLANKS}
        return list(map(spellings.get, texts, texts))


@dataclass(frozen=True)
class Evidence:
    """A column as it was found. `usual` are the notations to choose where its own values leave it open."""

    source: str
    header: str
    name: str
    profile: Profile
    usual: Sequence[Notation]

    def inferred(self) -> Column:
        profile = self.profile
        text = Column(self.header, self.name, "text" if profile.longest > _LONGEST_STRING else "string")
        text = replace(text, has_nulls=profile.nulls > 0)
        if profile.first is None or naming.is_code(self.name):
            return text
        words = profile.words or set()
        # "NO" alone is as likely to be Norway.
        if words and ((words <= _TRUTHS and words != {"no"}) or (words <= {"0", "1"} and naming.is_flag(self.name))):
            return replace(text, type="boolean")
        if not profile.notations or self._why_not_numbers():
            return text
        notation = self._chosen(profile.notations)
        if isinstance(notation, Moments):
            return replace(text, type="datetime" if profile.has_times else "date", notation=self._if_needed(notation))
        type_, scale = self._number_type(notation)
        return replace(text, type=type_, scale=scale, notation=self._if_needed(notation))

    def read_as(self, field: Field) -> Column:
        """For a field that exists. What is wrong with a well-spelled value is for the field to say."""
        type_ = "json" if field.is_list else field.type
        column = Column(self.header, field.name, type_, field.scale, has_nulls=self.profile.nulls > 0)
        if self.profile.first is None or not (field.is_number or field.is_time):
            return column
        family: Sequence[Notation] = NUMBERS if field.is_number else MOMENTS
        fitting = [each for each in family if each in self.profile.notations]
        if not fitting:
            notation, spot = self.profile.misfit(family)
            raise InvalidError(f"{self._place(spot.row)}: {field.name} takes {notation}, not {quoted(spot.text)}.")
        if field.is_number and len(currencies := self._currencies()) > 1:
            raise InvalidError(f"{self.source}, column {quoted(self.header)}: it mixes {listed(currencies)}.")
        return replace(column, notation=self._if_needed(self._chosen(fitting)))

    def notes(self, column: Column, *, is_inferred: bool) -> Iterator[str]:
        """Whatever about the reading of this column might surprise."""
        profile, header = self.profile, quoted(self.header or self.name)
        if isinstance(column.notation, Numbers):
            without = "".join(f", without the {each}" for each in self._currencies())
            yield f"Each {header} was read as {column.notation}{without}."
        elif column.notation and len(profile.notations) - bool(profile.doubt) == 1:
            yield f"The dates in {header} were read {'day' if column.notation.order == 'dmy' else 'month'} first."
        if is_inferred and column.type in ("integer", "decimal", "float") and naming.is_moment(self.name):
            yield f"{header} holds numbers, and was loaded as numbers. If they are dates, save them as 2026-03-15."
        if column.type not in ("string", "text"):
            return
        if profile.nulls:
            yield f"{header} is text, so NULL was kept as a word in {profile.nulls:,} of its cells."
        if not is_inferred or naming.is_code(self.name) or profile.first is None:
            return
        if profile.notations and (reason := self._why_not_numbers()):
            yield f"{header} was kept as text: {reason}."
        elif profile.is_mostly_figures:
            notation, spot = profile.misfit([*NUMBERS, *MOMENTS])
            expected = "a number, or a date with a year of four digits" if spot == profile.first else notation
            yield f"{header} was kept as text: {quoted(spot.text)} in row {spot.row} is not {expected}."

    def _chosen(self, fitting: Sequence[Notation]) -> Notation:
        doubt = self.profile.doubt
        if len(fitting) == 1 or doubt is None:
            return fitting[0]
        if usual := next((each for each in self.usual if each in fitting), None):
            return usual
        one, other = (each.plain(doubt.text) for each in fitting)
        options = "--decimal point or --decimal comma" if fitting[0] in NUMBERS else "--dates dmy or --dates mdy"
        raise InvalidError(
            f"{self._place(doubt.row)}: {quoted(doubt.text)} could be {one} or {other}, and no other value settles it. "
            f"Say which with {options}."
        )

    def _if_needed(self, notation: Notation) -> Notation | None:
        if isinstance(notation, Moments):
            return notation if self.profile.is_respelled else None
        return None if all(notation.plain(shape) == shape for shape in self.profile.shapes) else notation

    def _why_not_numbers(self) -> str | None:
        """Of a column that reads as numbers, what would be lost."""
        notation = self.profile.notations[0]
        if isinstance(notation, Moments):
            return None
        if len(currencies := self._currencies()) > 1:
            return f"it mixes {listed(currencies)}"
        parts = self._parts(notation)
        if any(len(whole) > 1 and whole[0] == "0" for _, whole, _, _ in parts):
            return "its values have leading zeros"
        if any(len(whole) > _MOST_DIGITS for _, whole, _, _ in parts):
            return f"it has values of more than {_MOST_DIGITS} digits"
        if any(fraction for _, _, fraction, _ in parts) or currencies:
            return None
        is_dialled = all(sign == "+" and len(whole) > 6 for sign, whole, _, _ in parts)
        has_letter = any(exponent[1:].isdigit() for *_, exponent in parts)
        is_spaced_key = naming.is_key(self.name) and self._if_needed(notation)
        return "its values look like codes" if is_dialled or has_letter or is_spaced_key else None

    def _number_type(self, notation: Numbers) -> tuple[FieldType, int]:
        parts = self._parts(notation)
        digits, places = (max(len(each[part]) for each in parts) for part in (1, 2))
        is_amount = naming.is_amount(self.name) or self._currencies() or CURRENCY.search(self.header)
        if any(exponent for *_, exponent in parts) or naming.is_coordinate(self.name):
            return "float", 0
        # Some programs write 5.0 for an id, once its column has an empty cell.
        if (naming.is_key(self.name) and not self.profile.has_fractions) or not (places or is_amount):
            return "integer", 0
        if places <= (_MONEY_PLACES if is_amount else _FIXED_PLACES) and digits + places <= _DECIMAL_DIGITS:
            return "decimal", max(places, 2)
        return "float", 0

    def _parts(self, notation: Numbers) -> list[tuple[str, ...]]:
        """Of each shape: the sign, the whole digits, the fraction and the exponent."""
        return [_PARTS.findall(notation.plain(shape) or "")[0] for shape in self.profile.shapes]

    def _currencies(self) -> list[str]:
        return sorted({each for shape in self.profile.shapes for each in CURRENCY.findall(shape)})

    def _place(self, row: int) -> str:
        return f"{self.source}, row {row}, column {quoted(self.header)}"
