"""Numbers, money, lengths of time and dates, as typed spans."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Literal

from agent.lexicon.english import english
from agent.lexicon.tokens import Token
from agent.planner.chart import Edge
from agent.planner.meanings import Duration, Number, When
from agent.planner.stretches import DAY, YEAR, decade, stretches
from records.periods import period

_NUMBER = re.compile(r"(-?)([$€£¥]?)([0-9,.]{1,30})(k|m|bn|%|[€£])?")
_DIGITS = re.compile(r"[0-9]*\.?[0-9]+")
_NUMERIC_DATE = re.compile(r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})")
_UNITS = ("day", "week", "month", "quarter", "year")
_SOON = timedelta(days=110)
# Up to here, "the 3rd" is likelier a place in a list.
_LAST_PLACE = 10
_TWO_DAYS_OFF = {"day before yesterday": "2 days ago", "day after tomorrow": "in 2 days"}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "final": 4}

Unit = Literal["", "money", "percent"]


def quantity_spans(tokens: Sequence[Token], today: date) -> Iterator[Edge]:
    # Padded, so that looking a few words ahead needs no check of the length.
    words = [_without_possessive(tokens, at) for at in range(len(tokens))] + [""] * 10
    dates = partial(_real_dates, today=today)
    for start, token in enumerate(tokens):
        for end, said in _numbers(token, words, start):
            is_range = words[end] in ("to", "-", "–") or (words[start - 1], words[end]) == ("between", "and")
            number = _as_large(said, words[end + 1 : end + 3]) if is_range else said
            yield Edge(start, end, "NUMBER", number)
            if number.is_whole and number.value < 100_000 and (unit := _unit(words[end])):
                yield Edge(start, end + 1, "DURATION", Duration(int(number.value), unit))
        if token.word in ("a", "an") and (unit := _unit(words[start + 1])):
            yield Edge(start, start + 2, "DURATION", Duration(1, unit))
        if words[start] in _UNITS:
            yield Edge(start, start + 1, "UNIT", words[start])
        yield from _ranges(tokens[start : start + 2], words[start + 1 : start + 3], start)
        if token.word == "fortnight":
            yield Edge(start - (words[start - 1] == "a"), start + 1, "DURATION", Duration(2, "week"))
        if words[start : start + 2] == ["couple", "of"] and (unit := _unit(words[start + 2])):
            yield Edge(start, start + 3, "DURATION", Duration(2, unit))
        if words[start - 1] == "their" and (age := decade(token.word, "")):
            yield Edge(
                start - 1, start + 1, "AGES", tuple(Number(Decimal(each), each) for each in (f"{age}0", f"{age}9"))
            )
        for length, *ends in stretches(words[start : start + 10], words[start - 1], today, dates):
            yield Edge(start, start + length, "STRETCH", tuple(ends))
        if words[start - 1] == "the" and (day := _day_alone(words[start : start + 2], today)):
            yield Edge(start, start + 1, "DATE", day)
        yield from (Edge(start, start + length, "DATE", when) for length, when in dates(words[start : start + 8]))


def _ranges(tokens: Sequence[Token], after: Sequence[str], start: int) -> Iterator[Edge]:
    """ "10-20" and "1-2m" are one token, and "$10-$20" two with nothing for the hyphen."""
    first, last = tokens[0], tokens[-1]
    is_two = last.start == first.end + 1 and all(each.kind == "number" and each.word[0] in "$€£¥" for each in tokens)
    if is_two or (first.kind == "code" and first.word.count("-") == 1):
        texts = (first.word, last.word) if is_two else first.word.split("-")
        following = after[is_two]
        low, high = (_written(each) for each in texts)
        if low and high:
            low, scale = _as_large(low, (texts[1], following)), english().multipliers.get(following, 1)
            ends = low, replace(high, value=high.value * scale)
            yield Edge(start, start + 1 + is_two + (scale > 1), "RANGE", ends)


def _as_large(low: Number, high: Sequence[str]) -> Number:
    """The 1 of "1 to 2 million" is a million, but the 500 of "500 to 2k" is no more than that."""
    match, multipliers = _NUMBER.fullmatch(high[0]), english().multipliers
    scale = (multipliers.get(match[4]) or multipliers.get(high[1])) if match and _written(high[0]) else None
    if not (match and scale and 0 < low.value < Decimal(match[3].replace(",", ""))):
        return low
    return Number(low.value * scale, f"{low.value * scale:f}", low.unit)


def _written(word: str) -> Number | None:
    match = _NUMBER.fullmatch(word)
    if not (match and _DIGITS.fullmatch(digits := match[3].replace(",", ""))):
        return None
    sign, currency, _, suffix = match.groups()
    value = Decimal(sign + digits) * english().multipliers.get(suffix, 1)
    unit: Unit = "percent" if suffix == "%" else "money" if currency or suffix in ("€", "£") else ""
    return Number(value, word if word.isdigit() else f"{value:f}", unit)


def _day_alone(words: Sequence[str], today: date) -> When | None:
    """ "The 20th" is of this month. "The 2nd floor" is no day."""
    match, is_last = DAY.fullmatch(words[0]), words[1] in ("", "?", ".", ",")
    spelled = f"{today:%Y-%m}-{int(match[1]):02}" if match and is_last and not words[0].isdigit() else ""
    return When(spelled) if spelled and int(spelled[-2:]) > _LAST_PLACE and period(spelled, today) else None


def _real_dates(words: Sequence[str], today: date) -> Iterator[tuple[int, When]]:
    return (each for each in _dates([*words, *[""] * 6], today) if period(each[1].spelled, today))


def _without_possessive(tokens: Sequence[Token], at: int) -> str:
    """ "Todays orders", "last months orders". "The last months" are more than one."""
    word, before = tokens[at].word, [each.word for each in tokens[max(at - 2, 0) : at]]
    is_one = _unit(word) and before and before[-1] in ("this", "last", "next") and "the" not in before
    return word.removesuffix("s") if is_one or word in ("todays", "yesterdays", "tomorrows") else word


def _unit(word: str) -> str | None:
    return word.removesuffix("s") if word.removesuffix("s") in _UNITS else None


def _numbers(token: Token, words: Sequence[str], start: int) -> Iterator[tuple[int, Number]]:
    multipliers = english().multipliers
    unit: Unit = ""
    if token.kind == "number" and (written := _written(token.word)):
        value, unit = written.value, written.unit
    elif token.word in english().numbers:
        value = Decimal(english().numbers[token.word])
        if value >= 20 and 0 < (ones := english().numbers.get(words[start + 1], 0)) < 10:
            value, start = value + ones, start + 1
    elif token.word == "a" and words[start + 1] in multipliers:
        value = Decimal(1)
    elif token.word == "half" and words[start + 1] == "a" and words[start + 2] in multipliers:
        yield start + 3, Number(half := Decimal(multipliers[words[start + 2]] // 2), str(half))
        return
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
    if period(first, today) and (YEAR.fullmatch(first) or not first.isdigit()):
        yield 1, When(first.upper() if "-q" in first else first)
    if match := _NUMERIC_DATE.fullmatch(first):
        one, other, year = map(int, match.groups())
        yield from ((1, When(f"{year:04}-{month:02}-{day:02}")) for month, day in ((other, one), (one, other)))
    if YEAR.fullmatch(first) and re.fullmatch("q[1-4]", words[1]):
        yield 2, When(f"{first}-{words[1].upper()}")
    if near := _TWO_DAYS_OFF.get(" ".join(words[:3])):
        yield 3, When(near)
    if list(words[:3]) == ["last", "quarter", "of"] and YEAR.fullmatch(words[3]):
        yield 4, When(f"{words[3]}-Q4")
    neighbour = first if first in ("last", "this", "next") else ""
    rest = words[bool(neighbour) :]
    if weekday := _named(rest[0], english().weekdays):
        yield 1 + bool(neighbour), _weekday(weekday - 1, neighbour, today)
    for length, in_year in _parts_of_a_year(rest):
        yield length + bool(neighbour), _yearless(in_year, neighbour, today)
        after = length + (rest[length] in (",", "of"))
        if neighbour:
            continue
        if YEAR.fullmatch(rest[after]):
            yield after + 1, When(rest[after] + in_year)
        elif rest[length] == "'" and len(short := rest[length + 1]) == 2 and YEAR.fullmatch(f"20{short}"):
            yield length + 2, When(f"{19 if int(short) > today.year % 100 + 10 else 20}{short}{in_year}")
        elif rest[after + 1] == "year" and (days := period(f"{rest[after]} year", today)):
            yield after + 2, When(f"{days.first.year}{in_year}")


def _parts_of_a_year(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    months = english().months
    if re.fullmatch("q[1-4]", words[0]):
        yield 1, f"-{words[0].upper()}"
    if words[0] in _ORDINALS and words[1] == "quarter":
        yield 2, f"-Q{_ORDINALS[words[0]]}"
    if month := _named(words[0], months):
        yield 1, f"-{month:02}"
        if day := DAY.fullmatch(words[1]):
            yield 2, f"-{month:02}-{int(day[1]):02}"
    if day := DAY.fullmatch(words[0]):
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
