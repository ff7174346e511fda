"""Decides from a column's profile which type it has, and in which notation it is read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from files import naming
from files.notation import CURRENCY, MOMENTS, NUMBERS, Moments, Notation, Numbers, Serials
from files.profiles import BLANKS, WORDED_DATE, Profile
from records.document import MAX_SCALE, AttributeDocument, FieldType
from records.errors import InvalidError, UndecidedError, listed, quoted
from records.schema import Field

NUMBER_TYPES = ("integer", "decimal", "float")
TIME_TYPES = ("date", "datetime")
TEXT_TYPES = ("string", "text")

# JSON readers keep no more digits than this, and an id must keep them all.
_MOST_DIGITS = 15
_DECIMAL_DIGITS = 18
_FIXED_PLACES = 4
_MONEY_PLACES = 8
_LONGEST_STRING = 200
_TRUTHS = {"true", "false", "yes", "no"}
_PARTS = re.compile(r"([+-]?)(\d*)\.?(\d*)(.*)")
_SERIAL_SHAPE = re.compile(r"9{5}(?:[.,]9+)?")


class MisfitError(InvalidError):
    """A value that its column's type cannot read. A person may say that it means an empty cell."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        self.text = text


@dataclass(frozen=True)
class Column:
    """How one column of a file becomes a field. `notation` is None where its cells need no respelling."""

    header: str
    name: str
    type: FieldType
    scale: int = 0
    notation: Notation | Serials | None = None
    has_nulls: bool = False
    is_list: bool = False

    def attribute(self) -> AttributeDocument:
        details = {"name": self.name, "type": self.type, "label": naming.readable(self.header, self.name)}
        scale = {"scale": self.scale} if self.type == "decimal" else {}
        return AttributeDocument.model_validate(details | scale | ({"list": True} if self.is_list else {}))

    def cells(self, texts: Sequence[str]) -> Sequence[str]:
        if (self.type in TEXT_TYPES and not self.is_list) or not (self.notation or self.has_nulls):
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
    # In a database, text that could be read two ways stays the text that it was there.
    in_database: bool = False
    declared: FieldType | None = None

    @property
    def is_whole(self) -> bool:
        """Whether an integer would say all that each value does."""
        profile = self.profile
        return bool(profile.shapes and profile.notations) and not (profile.has_fractions or self._why_text())

    def inferred(self) -> Column:
        profile = self.profile
        if profile.kinds and profile.kinds <= {"json", "words"}:
            is_list = profile.kinds == {"words"}
            return Column(self.header, self.name, "string" if is_list else "json", is_list=is_list)
        if naming.is_code(self.name):
            return self.typed("string")
        if profile.first is None:
            return self.typed(self.declared or "string")
        words = profile.words or set()
        is_flag = self.declared == "boolean" or naming.is_flag(self.name)
        # "NO" alone is as likely to be Norway.
        if words and ((words <= _TRUTHS and words != {"no"}) or (words <= {"0", "1"} and is_flag)):
            return self.typed("boolean")
        if not profile.notations or self._why_text():
            return self.typed("string")
        notation = self._chosen(profile.notations)
        if isinstance(notation, Moments):
            return self.typed("datetime" if profile.has_times else "date")
        return self.typed(self._number_type(notation))

    def typed(self, type_: FieldType) -> Column:
        """As a new field of that type. A decimal has room for every value."""
        if type_ == "string" and self.profile.longest > _LONGEST_STRING:
            type_ = "text"
        column = self.read_as(Field(self.name, type_, self.header))
        if type_ != "decimal":
            return column
        notation = self._notation(NUMBERS, self.name) if self.profile.first else None
        places = [len(parts[2]) for parts in self._parts(notation)] if notation else []
        return replace(column, scale=min(max([2, *places]), MAX_SCALE))

    def read_as(self, field: Field) -> Column:
        """What is wrong with a well-spelled value is for the field to say."""
        profile = self.profile
        column = Column(self.header, field.name, field.type, field.scale, None, profile.nulls > 0, field.is_list)
        if profile.first is None or not (field.is_number or field.is_time):
            return column
        if field.is_number and len(currencies := self._currencies()) > 1:
            raise InvalidError(f"{self.source}, column {quoted(self.header)}: it mixes {listed(currencies)}.")
        if field.is_time and profile.notations and profile.shapes and all(map(_SERIAL_SHAPE.fullmatch, profile.shapes)):
            return replace(column, notation=Serials())
        notation = self._notation(NUMBERS if field.is_number else MOMENTS, field.name)
        return replace(column, notation=self._if_needed(notation))

    def into(self, field: Field, *, is_key: bool) -> Column:
        """For a field that exists. In a key, 007 and 7 may be two records, and one must not become the other."""
        column = self.read_as(field)
        if field.is_number and (spot := self.profile.padded) and (is_key or naming.is_code(self.name)):
            raise InvalidError(
                f"{self._place(spot.row)}: {field.name} holds numbers, so {quoted(spot.text)} would lose its zeros. "
                "Change the field to text, or take the zeros out."
            )
        return column

    def notes(self, column: Column, *, is_inferred: bool) -> Iterator[str]:
        """Whatever about the reading of this column might surprise."""
        profile, header = self.profile, quoted(self.header or self.name)
        if isinstance(column.notation, Numbers | Serials):
            without = "".join(f", without the {each}" for each in self._currencies())
            yield f"Each {header} was read as {column.notation}{without}."
        elif column.notation:
            if len(profile.notations) - bool(profile.doubt) == 1:
                yield f"The dates in {header} were read {'day' if column.notation.order == 'dmy' else 'month'} first."
            if profile.has_short_years:
                yield f"Years of two digits in {header} were read as 1970 to 2039."
        if column.type in NUMBER_TYPES and profile.padded:
            yield f"{header} holds numbers, so leading zeros were dropped, as from {quoted(profile.padded.text)}."
        if is_inferred and column.type in NUMBER_TYPES and naming.is_moment(self.name):
            yield f"{header} holds numbers, and was loaded as numbers. If they are dates, save them as 2026-03-15."
        if column.type not in TEXT_TYPES:
            return
        if profile.nulls:
            yield f"{header} is text, so NULL was kept as a word in {profile.nulls:,} of its cells."
        if not is_inferred or naming.is_code(self.name) or profile.first is None:
            return
        if profile.notations and (reason := self._why_text()):
            yield f"{header} was kept as text: {reason}."
        elif profile.is_mostly_figures:
            notation, spot = profile.misfit([*NUMBERS, *MOMENTS])
            expected = "a number, or a date with a year of four digits" if spot == profile.first else notation
            if WORDED_DATE.fullmatch(spot.text):
                expected = "a date with an English month name. If these are dates, save them as 2026-03-15"
            yield f"{header} was kept as text: {quoted(spot.text)} in row {spot.row} is not {expected}."

    def _notation(self, family: Sequence[Notation], field: str) -> Notation:
        if fitting := [each for each in family if each in self.profile.notations]:
            return self._chosen(fitting)
        notation, spot = self.profile.misfit(family)
        raise MisfitError(f"{self._place(spot.row)}: {field} takes {notation}, not {quoted(spot.text)}.", spot.text)

    def _chosen(self, fitting: Sequence[Notation]) -> Notation:
        if (doubt := self.profile.doubt) and (question := self._question(fitting)):
            options = "--decimal point or --decimal comma" if fitting[0] in NUMBERS else "--dates dmy or --dates mdy"
            cause = f"{self._place(doubt.row)}: {question}, and no other value settles it."
            raise UndecidedError(cause, f"Say which with {options}.")
        return next((each for each in self.usual if each in fitting and self.profile.doubt), fitting[0])

    def _question(self, fitting: Sequence[Notation]) -> str | None:
        doubt = self.profile.doubt
        if len(fitting) == 1 or doubt is None or any(each in fitting for each in self.usual):
            return None
        one, other = (each.plain(doubt.text) for each in fitting)
        return f"{quoted(doubt.text)} could be {one} or {other}"

    def _if_needed(self, notation: Notation) -> Notation | None:
        if isinstance(notation, Moments):
            return notation if self.profile.is_respelled else None
        return None if all(notation.plain(shape) == shape for shape in self.profile.shapes) else notation

    def _why_text(self) -> str | None:
        """Of a column that reads as numbers or dates, what would be lost or guessed."""
        notation = self.profile.notations[0]
        if self.in_database and (question := self._question(self.profile.notations)):
            return question
        if (extreme := self.profile.extreme) and self.profile.has_times:
            return f"{quoted(extreme)} is at the end of the calendar, where no time can be stored"
        if isinstance(notation, Moments) or (self.declared == "float" and self.profile.kinds == {"number"}):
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

    def _number_type(self, notation: Numbers) -> FieldType:
        parts = self._parts(notation)
        digits, places = (max(len(each[part]) for each in parts) for part in (1, 2))
        is_named = naming.is_amount(self.name) or self._currencies() or CURRENCY.search(self.header)
        is_amount = is_named or self.declared == "decimal"
        if any(exponent for *_, exponent in parts) or naming.is_coordinate(self.name) or digits > _MOST_DIGITS:
            return "float"
        # Some programs write 5.0 for an id, once its column has an empty cell.
        if naming.is_key(self.name) and not self.profile.has_fractions:
            return "integer"
        if not is_amount and (self.declared == "float" or not places):
            return "float" if self.declared == "float" else "integer"
        fits = places <= (_MONEY_PLACES if is_amount else _FIXED_PLACES) and digits + places <= _DECIMAL_DIGITS
        return "decimal" if fits else "float"

    def _parts(self, notation: Notation) -> list[tuple[str, ...]]:
        """Of each shape: the sign, the whole digits, the fraction and the exponent."""
        return [_PARTS.findall(notation.plain(shape) or "")[0] for shape in self.profile.shapes]

    def _currencies(self) -> list[str]:
        return sorted({each for shape in self.profile.shapes for each in CURRENCY.findall(shape)})

    def _place(self, row: int) -> str:
        return f"{self.source}, row {row}, column {quoted(self.header)}"
