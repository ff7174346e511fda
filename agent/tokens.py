"""How many tokens a model may count in a text, without its tokenizer. The estimate errs high."""

import re
from functools import cache, lru_cache
from pathlib import Path

from agent.lexicon.english import english

_WORD = re.compile(r"[A-Z]?[a-z]{1,24}|[A-Z]{1,24}(?![a-z])")
# Many tokenizers take digits one at a time, and join a space only to a letter or a sign.
_OTHER = re.compile(r"[!-/:-@\[-`{-~]{1,2}|[0-9\x00-\x1f]| (?![!-/:-~])")
# Cyrillic, Devanagari, Thai, kana and Chinese characters.
_WELL_KNOWN = re.compile(r"[\u0410-\u044f\u0900-\u097f\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
_LONGEST_SINGLE = 8


def estimate(text: str) -> int:
    foreign = 0 if text.isascii() else _foreign(text)
    return sum(map(_of_word, _WORD.findall(text))) + len(_OTHER.findall(text)) + foreign


def _foreign(text: str) -> int:
    """A script that a tokenizer hardly knows costs up to a token for each byte."""
    size = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return size - len(_WELL_KNOWN.findall(text))


@lru_cache(maxsize=16384)
def _of_word(word: str) -> int:
    if word.isupper():
        return (2 * len(word) + 2) // 3
    if word.lower() in _common_words():
        return 1 + (len(word) > _LONGEST_SINGLE)
    # It may be a name, a code or another language.
    return len(word) // 2 + 1


@cache
def _common_words() -> frozenset[str]:
    return english().vocabulary | frozenset(Path(__file__).with_name("common_words.txt").read_text("utf-8").split())
