from datetime import date

import pytest

from records.periods import SPELLINGS, Period, period


@pytest.mark.parametrize(
    ("text", "today", "first", "last"),
    [
        ("last 2 years", "2026-07-15", "2024-07-15", "2026-07-15"),
        ("next 2 weeks", "2026-07-15", "2026-07-15", "2026-07-29"),
        ("Last_Month", "2024-03-31", "2024-02-01", "2024-02-29"),
        ("next month", "2026-01-31", "2026-02-01", "2026-02-28"),
        ("last quarter", "2026-01-01", "2025-10-01", "2025-12-31"),
        ("this week", "2026-01-04", "2025-12-29", "2026-01-04"),
        ("last year", "2024-02-29", "2023-01-01", "2023-12-31"),
        ("yesterday", "2026-01-01", "2025-12-31", "2025-12-31"),
        ("90 days ago", "2026-07-15", "2026-04-16", "2026-04-16"),
        ("in 1 month", "2026-01-31", "2026-02-28", "2026-02-28"),
        ("2026-Q1", "2026-07-15", "2026-01-01", "2026-03-31"),
        ("9999-12", "2026-07-15", "9999-12-01", "9999-12-31"),
    ],
)
def test_a_period_is_whole_days(text, today, first, last):
    assert period(text, date.fromisoformat(today)) == Period(date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize(
    "text", ["", "soon", "3 days", "in 3 days ago", "2026-13", "2026-Q5", "0000", "9000 years ago"]
)
def test_other_text_is_no_period(text):
    assert period(text, date(2026, 7, 15)) is None


def test_every_spelling_that_an_error_offers_is_understood():
    offered = [each for each in SPELLINGS.split(", ") if "/" not in each]
    assert [each for each in offered if period(each, date(2026, 7, 15))] == offered != []
