"""Which font prints each character of a PDF, how wide text is in them, and what no font could print."""

import re
import struct
import unicodedata
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from files.output.columns import some
from records.errors import InvalidError

_FONTS = Path(__file__).parent / "fonts"
_STAND_IN = "\N{REPLACEMENT CHARACTER}"
# Scripts whose letters join, stack or change places: those of South and South-East Asia, Tibetan and Mongolian.
_SHAPED = re.compile(
    r"[\u0900-\u109f\u1100-\u11ff\u1700-\u18af\u1900-\u1aaf\u1b00-\u1c4f\ua800-\uaaff\uabc0-\uabff\U00011000-\U00011fff]"
)
_LINE_BREAK = re.compile(r"\r\n|[\r\v\f\x85\u2028\u2029]")
_SCRIPT_NAMES = {"CJK": "Chinese or Japanese", "HIRAGANA": "Japanese", "KATAKANA": "Japanese", "HANGUL": "Korean"}


class Face:
    """One weight. It takes text that has been through `Lettering.clean`."""

    def __init__(self, own: TTFont, extra: TTFont | None) -> None:
        self.name: str = own.fontName
        self._own, self._fonts = own, [own, *filter(None, [extra])]
        self._widths = {" ": own.stringWidth(" ", 1)}

    def font_of(self, letter: str) -> TTFont | None:
        return next((font for font in self._fonts if font.face.charToGlyph.get(ord(letter))), None)

    def runs(self, text: str) -> list[tuple[str, str]]:
        """A font's name and the text to print in it, for each stretch of the text."""
        if text.isascii():
            return [(self.name, text)]
        stretches = groupby(text, lambda letter: (self.font_of(letter) or self._own).fontName)
        return [(font, "".join(letters)) for font, letters in stretches]

    def markup(self, text: str) -> str:
        """For a `Paragraph`, in which `<b>` and `<img>` would otherwise act."""
        runs = "".join(f'<font name="{font}">{escape(run)}</font>' for font, run in self.runs(text))
        return runs.replace("\n", "<br/>")

    def width(self, text: str, size: float) -> float:
        try:
            return size * sum(map(self._widths.__getitem__, text))
        except KeyError:
            self._widths |= {letter: (self.font_of(letter) or self._own).stringWidth(letter, 1) for letter in set(text)}
            return self.width(text, size)

    def lines(self, text: str, size: float, room: float) -> list[str]:
        """Broken between words, and inside only those too long for a line."""
        if "\n" not in text and self.width(text, size) <= room:
            return [text]
        lines, space = [], self.width(" ", size)
        for paragraph in text.split("\n"):
            words: list[str] = []
            used = -space
            for word in paragraph.split(" "):
                width = self.width(word, size)
                if words and used + space + width > room:
                    lines.append(" ".join(words))
                    words, used = [], -space
                if width > room:
                    *full, word = self._pieces(word, size, room)
                    lines += full
                    width = self.width(word, size)
                words.append(word)
                used += space + width
            lines.append(" ".join(words))
        return lines

    def fitted(self, text: str, size: float, room: float) -> str:
        """On one line, ending in an ellipsis if it is too long."""
        line = " ".join(text.split())
        if self.width(line, size) <= room:
            return line
        return next(self._pieces(line, size, room - self.width("…", size))).rstrip() + "…"

    def _pieces(self, text: str, size: float, room: float) -> Iterator[str]:
        start, used = 0, 0.0
        for at, letter in enumerate(text):
            width = size * self._widths[letter]
            if used + width > room and at > start:
                yield text[start:at]
                start, used = at, 0
            used += width
        yield text[start:]


class Lettering:
    """For one document. `extra` is the operator's font, for characters that Steward's own lacks."""

    def __init__(self, extra: Path | None) -> None:
        regular, bold = _font(_FONTS / "DejaVuSansCondensed.ttf"), _font(_FONTS / "DejaVuSansCondensed-Bold.ttf")
        try:
            self._extra = _font(extra) if extra else None
        except (OSError, TTFError, struct.error, KeyError) as error:
            raise InvalidError(
                "The font that STEWARD_PDF_FONT names cannot be read. "
                "An administrator must set it to a TrueType (.ttf) file that allows embedding, or unset it."
            ) from error
        self.regular, self.bold = Face(regular, self._extra), Face(bold, self._extra)
        self._printed: dict[str, str] = {"\n": "\n"}
        self._missing: list[str] = []
        self._shaped: list[str] = []

    def clean(self, text: str) -> str:
        """With a stand-in for each character that would print wrongly or not at all, which `notes` then names."""
        if text.isascii() and text.isprintable():
            return text
        text = _LINE_BREAK.sub("\n", unicodedata.normalize("NFC", text))
        for letter in dict.fromkeys(text):
            if letter not in self._printed:
                self._printed[letter] = self._printable(letter)
        return "".join(map(self._printed.__getitem__, text))

    def notes(self, *, in_print: bool = False) -> list[str]:
        """`in_print` names characters by number alone, as the PDF itself must."""
        notes = []
        if self._missing:
            advice = "a TrueType font that has them" + (", which the present one does not" if self._extra else "")
            notes.append(
                f"Characters that the report's fonts lack are printed as {_STAND_IN}: "
                f"{_named(self._missing, in_print)}. An administrator can set STEWARD_PDF_FONT to {advice}. "
                "An Excel export keeps them."
            )
        if self._shaped:
            notes.append(
                f"Scripts that join their letters or run right to left are printed as {_STAND_IN}, since they would "
                f"come out wrong with any font, STEWARD_PDF_FONT included: {_named(self._shaped, in_print)}. "
                "An Excel export keeps them."
            )
        return notes

    def _printable(self, letter: str) -> str:
        category = unicodedata.category(letter)
        if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(letter, ""):
            return ""
        if unicodedata.bidirectional(letter) in ("R", "AL") or _SHAPED.match(letter):
            self._shaped.append(letter)
            return _STAND_IN
        if category != "Cc" and self.regular.font_of(letter) and self.bold.font_of(letter):
            return letter
        if letter == "\t" or category == "Zs":
            return " "
        self._missing.append(letter)
        return _STAND_IN


@cache
def _font(path: Path) -> TTFont:
    with path.open("rb") as file:
        font = TTFont(f"Steward-{sha256(bytes(path)).hexdigest()[:8]}", file)
    registerFont(font)
    return font


def _named(letters: list[str], in_print: bool) -> str:
    """Such as: Korean (한 U+D55C, 글 U+AE00)."""
    scripts = (unicodedata.name(each, "").partition(" ")[0] for each in letters if unicodedata.category(each) == "Lo")
    names = some(dict.fromkeys(_SCRIPT_NAMES.get(each, each.title()) for each in scripts if each and "-" not in each))
    codes = some(f"{'' if in_print or not each.isprintable() else f'{each} '}U+{ord(each):04X}" for each in letters)
    return codes if names == "none" else f"{names} ({codes})"
