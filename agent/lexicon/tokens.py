"""Text as tokens that remember where they stood, so that a value keeps the user's own spelling."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

from records.names import fold, singular, snake_case

Kind = Literal["quoted", "address", "number", "code", "word", "symbol"]

_TOKEN = re.compile(
    r"""
      (?P<quoted> "[^"]+" | “[^“”]+” | (?<!\w) ['‘] (?: [^'‘’] | ['’](?=\w) ){1,200} ['’] (?!\w) )
    | (?P<address> [\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)* | https?://[^\s,]*[^\s,.] )
    | (?P<number> (?<!\w) -? [$€£¥]? (?: [0-9]{1,3}(?:,[0-9]{3})+ | [0-9]+ | (?=\.[0-9]) ) (?:\.[0-9]+)?
                  (?: k | m | bn | % | [€£] )? (?! \w | [-/:.]\w ) )
    | (?P<code> [^\W_]+ (?: [-/.:'’] [^\W_]+ )* )
    | (?P<word> ['’]s\b )
    | (?P<symbol> [<>!=]= | <> | -(?=[\s,?]|$) | [^\s_-] )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"['’]s\b|[^\W_]+(?:['’](?!s\b)[^\W_]+)*|/|:", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['’]s$", re.IGNORECASE)
_PLAIN_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class Token:
    """`word` is the text without case. A code holds a digit and is no number: INV-1004, 2026-03-15."""

    text: str
    word: str
    kind: Kind
    start: int
    end: int

    @property
    def key(self) -> str:
        """The form in which it is looked up among names."""
        return key_of(self.word)


@lru_cache(maxsize=8192)
def key_of(word: str) -> str:
    return singular(word) if word.isalpha() and len(word) <= 40 and word != "is" else word


def tokenize(text: str) -> list[Token]:
    return [
        Token(text[start:end], fold(text[start:end]).replace("’", "'"), kind, start, end)
        for kind, start, end in _pieces(text)
    ]


@lru_cache(maxsize=8192)
def name_words(name: str) -> tuple[str, ...]:
    """`ShipCountry` and `ship_country` are both ship, country."""
    return tuple(fold(snake_case(name)).split("_"))


def plain_words(text: str) -> list[str]:
    """Without case, accents, punctuation or leading zeros: the loosest form in which names are compared."""
    if not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return [word.lstrip("0") or "0" for word in _PLAIN_WORD.findall(text.casefold())]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Joins a verb's forms. Too blunt for names, where it would also join "custom" and "customer"."""
    # Imported late, since the package loads every language. A stemmer holds state, so threads cannot share one.
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word))


def _pieces(text: str) -> Iterator[tuple[Kind, int, int]]:
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if match.lastgroup != "code":
            yield cast(Kind, match.lastgroup), start, end
        elif not any(map(str.isdigit, match[0])):
            yield from (("word", *word.span()) for word in _WORD.finditer(text, start, end))
        elif _POSSESSIVE.search(match[0]):
            yield "number" if match[0][:-2].isdecimal() and match[0][:-2].isascii() else "code", start, end - 2
            yield "word", end - 2, end
        else:
            yield "code", start, end
