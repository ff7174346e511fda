"""Runs of days that `records.periods` has no one name for, as their first and their last period."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta

from agent.lexicon.english import english
from agent.planner.meanings import When
from records.periods import period, whole_unit

YEAR = re.compile(r"(?:19|20)[0-9]{2}|2100")
DAY = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th)?")

_DECADE = re.compile(r"(19|20)?([0-9])0s")
_DAYS = re.compile(rf"{DAY.pattern}-{DAY.pattern}")

# How many words a stretch takes, and its ends.
Stretch = tuple[int, When, When]
# The dates that some words begin with, and how many of them each takes.
Dates = Callable[[Sequence[str]], Iterator[tuple[int, When]]]


def stretches(words: Sequence[str], before: str, today: date, dates: Dates) -> Iterator[Stretch]:
    """Those that the words begin with. They are padded, and `before` is the word before them."""
    first = words[0]
    # The 20s may be of either century.
    if len(tens := decade(first, "19" if before == "the" and first[:2] not in ("00", "10", "20", "tw") else "")) == 3:
        yield 1, When(f"{tens}0"), When(f"{tens}9")
    if first in ("this", "last", "next") and words[1] == "weekend":
        sunday = today + timedelta(days=6 - today.weekday() + {"this": 0, "last": -7, "next": 7}[first])
        yield 2, When(str(sunday - timedelta(days=1))), When(str(sunday))
    yield from _half_year(words, today)
    yield from _week(words, today, dates)
    yield from _days_of_a_month(words, before, dates)


def decade(word: str, century: str) -> str:
    """Its digits but the last. Only a short one, "90s" or "nineties", is put in the century."""
    tens = english().numbers.get(word.removesuffix("ies") + "y", 0) if word.endswith("ties") else 0
    match = _DECADE.fullmatch(f"{tens}s" if tens else word)
    return (match[1] or century) + match[2] if match else ""


def _half_year(words: Sequence[str], today: date) -> Iterator[Stretch]:
    is_short = words[0] in ("h1", "h2")
    if not (is_short or (words[0] in ("first", "second") and words[1:3] == ["half", "of"])):
        return
    at, (one, other) = 1 if is_short else 3, (1, 2) if words[0] in ("h1", "first") else (3, 4)
    named = period(f"{words[at].replace('the', 'this')} year", today) if words[at + 1] == "year" else None
    year, length = (
        (int(words[at]), 1) if YEAR.fullmatch(words[at]) else (named.first.year, 2) if named else (today.year, 0)
    )
    if length or is_short:
        yield at + length, When(f"{year}-Q{one}"), When(f"{year}-Q{other}")


def _week(words: Sequence[str], today: date, dates: Dates) -> Iterator[Stretch]:
    """The week of a day; and the first or the last seven days of a month."""
    at = int(words[0] in ("first", "last"))
    if words[at] != "week" or words[at + 1] != "of":
        return
    for length, when in dates(words[at + 2 :]):
        days = period(when.soon or when.spelled, today)
        if days is None or (days.first == days.last) == bool(at):
            continue
        first = days.first if words[0] == "first" else days.last - timedelta(days=6)
        first = first if at else whole_unit("week", days.first).first
        yield at + 2 + length, When(str(first)), When(str(first + timedelta(days=6)))


def _days_of_a_month(words: Sequence[str], before: str, dates: Dates) -> Iterator[Stretch]:
    """ "June 1-15", "1 to 15 June", "between June 1 and 15"."""
    joins = ("to", "through", "-", "–", *["and"] * (before == "between"))
    for at in (0, 1):
        if match := _DAYS.fullmatch(words[at]):
            (one, other), end = match.groups(), at + 1
        elif words[at + 1] in joins and (low := DAY.fullmatch(words[at])) and (high := DAY.fullmatch(words[at + 2])):
            one, other, end = low[1], high[1], at + 3
        else:
            continue
        month, end = (words[0], end) if at else (words[end], end + 1)
        year = [words[end]] if YEAR.fullmatch(words[end]) else []
        ends = [
            when
            for day in (one, other)
            for length, when in dates([month, day, *year, *[""] * 5])
            if length == 2 + len(year)
        ]
        if len(ends) == 2 and int(one) < int(other):
            # On the 10th, the 15th alone would be last year's.
            first, last = ends
            yield end + len(year), first, _beside(first, last)


def _beside(first: When, last: When) -> When:
    def moved(spelled: str) -> str:
        return spelled and spelled[:-2] + last.spelled[-2:]

    return When(moved(first.spelled), moved(first.ahead), last.in_year, moved(first.soon))
