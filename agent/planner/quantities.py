"""Numbers, money, lengths of time and dates, as typed spans."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from agent.lexicon.english import english
from agent.lexicon.tokens import Token
from agent.planner.chart import Edge
from agent.planner.meanings import Duration, Number, When
from records.periods import period

_NUMBER = re.compile(r"(-?)([$€£¥]?)([0-9,.]{1,30})(k|m|bn|%|[€£])?")
_RANGE = re.compile(r"([0-9]{1,15})-([0-9]{1,15})")
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")
_DAY = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th)?")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}|2100")
_UNITS = ("day", "week", "month", "quarter", "year")
_SOON = timedelta(days=110)
_DECADE = re.compile(r"((?:19|20)[0-9])0s")
_ORDINALS = ("first", "second", "third", "fourth")


def quantity_spans(tokens: Sequence[Token], today: date) -> Iterator[Edge]:
    # Padded, so that looking a few words ahead needs no check of the length.
    words = [_without_possessive(tokens, at) for at in range(len(tokens))] + [""] * 5
    for start, token in enumerate(tokens):
        for end, number in _numbers(token, words, start):
            yield Edge(start, end, "NUMBER", number)
            if number.is_whole and number.value < 100_000 and (unit := _unit(words[end])):
                yield Edge(start, end + 1, "DURATION", Duration(int(number.value), unit))
        if token.word in ("a", "an") and (unit := _unit(words[start + 1])):
            yield Edge(start, start + 2, "DURATION", Duration(1, unit))
        if words[start] in _UNITS:
            yield Edge(start, start + 1, "UNIT", words[start])
        if match := _RANGE.fullmatch(token.word):
            yield Edge(start, start + 1, "RANGE", tuple(Number(Decimal(each), each) for each in match.groups()))
        if match := _DECADE.fullmatch(token.word):
            yield Edge(start, start + 1, "DECADE", (When(f"{match[1]}0"), When(f"{match[1]}9")))
        for length, when in _dates(words[start : start + 6], today):
            if period(when.spelled, today):
                yield Edge(start, start + length, "DATE", when)


def _without_possessive(tokens: Sequence[Token], at: int) -> str:
    """ "Todays orders", "last months orders". "The last months" are more than one."""
    word, before = tokens[at].word, [each.word for each in tokens[max(at - 2, 0) : at]]
    is_one = _unit(word) and before and before[-1] in ("this", "last", "next") and "the" not in before
    return word.removesuffix("s") if is_one or word in ("todays", "yesterdays", "tomorrows") else word


def _unit(word: str) -> str | None:
    return word.removesuffix("s") if word.removesuffix("s") in _UNITS else None


def _numbers(token: Token, words: Sequence[str], start: int) -> Iterator[tuple[int, Number]]:
    multipliers = english().multipliers
    unit: Literal["", "money", "percent"] = ""
    if token.kind == "number" and (match := _NUMBER.fullmatch(token.word)):
        sign, currency, digits, suffix = match.groups()
        value = Decimal(sign + digits.replace(",", "")) * multipliers.get(suffix, 1)
        unit = "percent" if suffix == "%" else "money" if currency or suffix in ("€", "£") else ""
    elif token.word in english().numbers:
        value = Decimal(english().numbers[token.word])
    elif token.word == "a" and words[start + 1] in multipliers:
        value = Decimal(1)
    else:
        return
    if words[start + 1] in multipliers:
        value *= multipliers[words[start + 1]]
        yield start + 2, Number(value, f"{value:f}", unit)
    else:
        yield start + 1, Number(value, token.word if token.word.isdigit() else f"{value:f}", unit)


def _named(word: str, names: Sequence[str]) -> int | None:
    """The place, from 1, of the month or weekday that the word names or abbreviates."""
    short = len(word) == 3 or word in ("sept", "tues", "thurs")
    return next(
        (place for place, name in enumerate(names, 1) if name == word or (short and name.startswith(word))), None
    )


def _dates(words: Sequence[str], today: date) -> Iterator[tuple[int, When]]:
    """Each date that the words begin with, and how many of them it takes."""
    first = words[0]
    if period(first, today) and (_YEAR.fullmatch(first) or not first.isdigit()):
        yield 1, When(first.upper() if "-q" in first else first)
    if match := _NUMERIC_DATE.fullmatch(first):
        one, other, year = map(int, match.groups())
        yield from ((1, When(f"{year:04}-{month:02}-{day:02}")) for month, day in ((other, one), (one, other)))
    if _YEAR.fullmatch(first) and re.fullmatch("q[1-4]", words[1]):
        yield 2, When(f"{first}-{words[1].upper()}")
    neighbour = first if first in ("last", "this", "next") else ""
    rest = words[bool(neighbour) :]
    if weekday := _named(rest[0], english().weekdays):
        yield 1 + bool(neighbour), _weekday(weekday - 1, neighbour, today)
    for length, in_year in _parts_of_a_year(rest):
        yield length + bool(neighbour), _yearless(in_year, neighbour, today)
        after = length + (rest[length] in (",", "of"))
        if neighbour:
            continue
        if _YEAR.fullmatch(rest[after]):
            yield after + 1, When(rest[after] + in_year)
        elif rest[after + 1] == "year" and (days := period(f"{rest[after]} year", today)):
            yield after + 2, When(f"{days.first.year}{in_year}")


def _parts_of_a_year(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    months = english().months
    if re.fullmatch("q[1-4]", words[0]):
        yield 1, f"-{words[0].upper()}"
    if words[0] in _ORDINALS and words[1] == "quarter":
        yield 2, f"-Q{_ORDINALS.index(words[0]) + 1}"
    if month := _named(words[0], months):
        yield 1, f"-{month:02}"
        if day := _DAY.fullmatch(words[1]):
            yield 2, f"-{month:02}-{int(day[1]):02}"
    if day := _DAY.fullmatch(words[0]):
        at = 1 + (words[1] == "of")
        if month := _named(words[at], months):
            yield at + 1, f"-{month:02}-{int(day[1]):02}"


def _yearless(in_year: str, neighbour: str, today: date) -> When:
    """March is the latest one that has begun; for a deadline, the one that is at most three months gone."""
    years = range(today.year - 1, today.year + 2)
    found = {f"{year}{in_year}": days for year in years if (days := period(f"{year}{in_year}", today))}
    with suppress(ValueError):
        if neighbour == "last":
            return When(max(spelled for spelled, days in found.items() if days.last < today))
        if neighbour == "next":
            return When(min(spelled for spelled, days in found.items() if days.first > today))
        if not neighbour:
            begun = max(spelled for spelled, days in found.items() if days.first <= today)
            ahead = min(spelled for spelled, days in found.items() if days.last >= today - timedelta(days=90))
            soon = (spelled for spelled, days in found.items() if timedelta() < days.first - today <= _SOON)
            return When(begun, ahead, in_year, next(soon, ""))
    return When(f"{today.year}{in_year}")


def _weekday(weekday: int, neighbour: str, today: date) -> When:
    back, forward = (today.weekday() - weekday) % 7, (weekday - today.weekday()) % 7
    days = {"last": -(back or 7), "next": forward or 7, "this": weekday - today.weekday(), "": -back}[neighbour]
    ahead = (today + timedelta(days=forward)).isoformat() if neighbour in ("", "this") else ""
    return When((today + timedelta(days=days)).isoformat(), ahead)
