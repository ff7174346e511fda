"""The demo's known answers, worked out again by plain SQL over the generator's rows."""

import json
import sqlite3
from contextlib import closing
from decimal import Decimal

from steward.demo import QUESTIONS
from steward.demo.generator import Generator
from steward.evaluation.cases import read_cases


class Copying(Generator):
    """Puts each record in a plain table too."""

    def __init__(self, writer, copy):
        super().__init__(writer, ["support@harbor.example", "returns@harbor.example"])
        self.copy = copy

    def _save(self, entity, records):
        saved = super()._save(entity, records)
        self.copy.execute(f'CREATE TABLE "{entity}" ({", ".join(saved[0])})')
        rows = [list(map(plain, record.values())) for record in saved]
        self.copy.executemany(f'INSERT INTO "{entity}" VALUES ({", ".join("?" * len(rows[0]))})', rows)
        return saved


def plain(value):
    return float(value) if isinstance(value, Decimal) else value.isoformat() if hasattr(value, "isoformat") else value


def harbor(world, now):
    world.clock.now = now
    world.apply(json.loads(QUESTIONS.with_name("company.json").read_bytes()))
    copy = sqlite3.connect(":memory:")
    with world.user("admin@harbor.example", "domain_admin", "harbor").writing() as writer:
        Copying(writer, copy).fill(140)
    return copy


def answer(copy, sql):
    return [[round(value, 6) if isinstance(value, float) else value for value in row] for row in copy.execute(sql)]


def test_each_answer_is_what_its_sql_gives(world):
    [now] = {case.today for case in read_cases(QUESTIONS)}
    lines = list(map(json.loads, QUESTIONS.read_text(encoding="utf-8").splitlines()))
    with closing(harbor(world, now)) as copy:
        assert {each["question"]: each["answer"] for each in lines} == {
            each["question"]: answer(copy, each["sql"]) for each in lines
        }
    assert all(1 <= len(each["answer"]) <= 50 and each["written_by"] == "model" for each in lines)
