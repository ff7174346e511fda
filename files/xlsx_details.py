"""What an xlsx file knows and calamine does not tell: zeros that a format adds, and formulas with no result."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from xml.etree import ElementTree
from zipfile import ZipFile

MAX_CELLS = 10_000_000

_BOOK = "xl/workbook.xml"
_LITERAL = r'"[^"]*"|\\.|[-/ ()+]'
_PADDED = re.compile(rf"(?:{_LITERAL})*(?:0(?:{_LITERAL})*){{2,}}")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_LONG_NUMBER = re.compile(r"-?\d{16,60}")
# A formula with no result or a result of 0, and a long whole number. They are what makes a closer look worth its time.
_NO_RESULT = re.compile(rb"</(?:\w+:)?f>(?!<v>(?:[^0<]|0[^<]))")
_LONG_VALUE = re.compile(rb"v>-?\d{16}")


@dataclass
class Details:
    # The text to show in place of calamine's value, by column and then row. Both count from 0.
    shown: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    # Cells such as "C7": the first formula with no result, and the one that takes the sheet past MAX_CELLS.
    uncalculated: str = ""
    too_far: str = ""


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        book = self._part(_BOOK)
        targets = {each.get("Id"): each.get("Target", "") for each in self._part("xl/_rels/workbook.xml.rels")}
        self._parts = {
            sheet.get("name"): posixpath.normpath(posixpath.join("xl", targets[value])).lstrip("/")
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        # Programs that cannot calculate save 0 for every result, and ask Excel to work them out.
        self._is_stale = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
        self._masks = self._read_masks() if "xl/styles.xml" in archive.namelist() else {}

    @classmethod
    def of(cls, archive: ZipFile) -> "Package | None":
        return cls(archive) if _BOOK in archive.namelist() else None

    def details(self, tab: str) -> Details:
        details = Details()
        if not self._needs_a_look(self._parts[tab]):
            return details
        first_formula, has_result = "", False
        top, height, left, right = -1, 0, 2**20, 0
        for row, column, cell in self._cells(self._parts[tab]):
            parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
            value, sort = parts.get("v"), cell.get("t", "n")
            if "f" in parts:
                if not value and sort not in ("str", "inlineStr"):
                    return Details(uncalculated=cell_name(row, column))
                first_formula, has_result = first_formula or cell_name(row, column), has_result or value != "0"
            if not value and "is" not in parts:
                continue
            top = row if top < 0 else top
            if row >= top + height or not left <= column <= right:
                height, left, right = max(height, row - top + 1), min(left, column), max(right, column)
                if height * (right - left + 1) > MAX_CELLS:
                    return Details(too_far=cell_name(row, column))
            if value and sort == "n":
                if (mask := self._masks.get(cell.get("s", "0"))) and (digits := value.removesuffix(".0")).isdigit():
                    details.shown[column][row] = _padded(digits, mask)
                elif len(value) > 15 and _LONG_NUMBER.fullmatch(value):
                    details.shown[column][row] = value
        if self._is_stale and not has_result:
            details.uncalculated = first_formula
        return details

    def _part(self, name: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(name))

    def _read_masks(self) -> dict[str, list[str]]:
        """By style, formats such as 00000 or 000-00-0000, as their zeros and what stands between them."""
        styles = self._part("xl/styles.xml")
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        masks = {}
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            code = codes.get(style.get("numFmtId"), "").partition(";")[0]
            if _PADDED.fullmatch(code):
                masks[str(number)] = re.findall(rf"{_LITERAL}|0", code)
        return masks

    def _needs_a_look(self, part: str) -> bool:
        signs = [_NO_RESULT, _LONG_VALUE]
        if self._masks:
            signs.append(re.compile(rf' s="(?:{"|".join(self._masks)})"'.encode()))
        with self._archive.open(part) as xml:
            text = xml.read(2**20)
            if (corner := _DIMENSION.search(text)) and (_column(corner[1].decode()) + 1) * int(corner[2]) > MAX_CELLS:
                return True
            for more in iter(partial(xml.read, 2**20), b""):
                if any((found := sign.search(text)) and found.start() < len(text) - 32 for sign in signs):
                    return True
                text = text[-32:] + more
        return any(sign.search(text) for sign in signs)

    def _cells(self, part: str) -> Iterator[tuple[int, int, ElementTree.Element]]:
        row = -1
        with self._archive.open(part) as xml:
            for _, element in ElementTree.iterparse(xml):
                if element.tag.endswith("}row"):
                    row, column = int(element.get("r", row + 2)) - 1, -1
                    for cell in element:
                        column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
                        yield row, column, cell
                    element.clear()


def cell_name(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _padded(digits: str, mask: list[str]) -> str:
    places = mask.count("0")
    digits = digits.zfill(places)
    # The first place takes the digits that there are no places for.
    extra = len(digits) - places + 1
    pieces = iter([digits[:extra], *digits[extra:]])
    return "".join(next(pieces) if each == "0" else each.removeprefix("\\").strip('"') for each in mask).strip()
