"""Phrases that compare a column with another, or with a figure of other records."""

from dataclasses import replace
from typing import cast

from agent.lexicon import roles
from agent.planner.assembly.pieces import Column, Figure, Superlative, Test, Versus
from agent.planner.assembly.scales import on_scale
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Grammar, Scored, scored
from records.query import Condition, Operator, Other

rules = Grammar()


@rules.rule("COMPARED", "COLUMN link? COMPARISON|SEQUENCE")
@rules.rule("COMPARED", "COLUMN link? COMPARATIVE|AGE")
def _compared(leaves: Leaves, column: Column, meaning: str) -> tuple[Column, str] | None:
    is_ordered = (column.field.is_number or column.field.is_dated) and not column.is_implied
    return (column, meaning.split()[-1]) if is_ordered else None


@rules.rule("COMPARED", "MORE COLUMN than", "more, column, than")
def _more_than(leaves: Leaves, op: str, column: Column) -> tuple[Column, str] | None:
    return _compared(leaves, column, op)


@rules.rule("COMPARED", "COMPARATIVE")
@rules.rule("COMPARED", "THAN", "than alone")
def _adjective_than(leaves: Leaves, meaning: str) -> list[Scored]:
    scale, op = meaning.split()
    return [Scored((column, op), features) for column, features in on_scale(leaves, scale)]


@rules.rule("COMPARED", "SEQUENCE", "sequence alone")
def _later_than(leaves: Leaves, op: str) -> list[Scored]:
    return [Scored((column, op), features) for column, features in on_scale(leaves, "time")]


@rules.rule("COMPARED", "AGE")
def _older_than(leaves: Leaves, op: str) -> list[Scored]:
    """By the date of birth where there is one, since two people of forty are not as old as each other."""
    born = {"gt": "lt", "lt": "gt"}[op]
    return [
        Scored((replace(column, template=""), born) if column.template else (column, op), features)
        for column, features in on_scale(leaves, "age")
        if "scale:fits" in features
    ]


def _is_alike(one: Column, other: Column) -> bool:
    if roles.is_year(one.field) != roles.is_year(other.field):
        return False
    return (one.field.is_number and other.field.is_number) or (one.field.is_dated and other.field.is_dated)


@rules.rule("PIECE", "COMPARED their|that_of? inside? COLUMN", "column against column")
def _against(leaves: Leaves, compared: tuple[Column, str], other: Column) -> Test | None:
    column, op = compared
    if column.entity is not other.entity or column.names == other.names or not _is_alike(column, other):
        return None
    return Test(column.entity, Condition(column.paths()[0], cast(Operator, op), Other(other.paths()[0])))


@rules.rule("PIECE", "COMPARED FIGURE of? COLUMN?", "versus a figure")
def _versus(leaves: Leaves, compared: tuple[Column, str], function: str, other: Column | None) -> Scored | None:
    column, op = compared
    other = other or column
    is_same = (other.entity, other.names) == (column.entity, column.names)
    if not _is_alike(column, other) or (other.field.is_dated and function in ("sum", "avg")):
        return None
    return scored(Versus(column, op, Figure(function, other.entity, other)), *["versus another column"] * (not is_same))


@rules.rule("PIECE", "COMPARISON FIGURE COLUMN", "versus a figure")
def _above_average(leaves: Leaves, op: str, function: str, column: Column) -> Scored | None:
    return _versus(leaves, (column, op), function, None) if column.field.is_number and function == "avg" else None


@rules.rule("PIECE", "COMPARED RANK", "versus a superlative")
def _than_highest(leaves: Leaves, compared: tuple[Column, str], rank: Superlative) -> Scored | None:
    is_high = rank[1] != (rank[0] == "age" and not compared[0].field.is_number)
    return None if rank[2] else _versus(leaves, compared, "max" if is_high else "min", None)


@rules.rule("PIECE", "same_as COLUMN as", "the same as")
def _same_as(leaves: Leaves, column: Column) -> Versus | None:
    return Versus(column, "in", Figure("", column.entity, column)) if len(column.names) == 1 else None


@rules.rule("PIECE", "COMPARED that_of? some", "versus some")
@rules.rule("PIECE", "COMPARED COLUMN of some", "versus some")
def _than_some(leaves: Leaves, compared: tuple[Column, str], *_: Column) -> Scored | None:
    return _versus(leaves, compared, "min" if compared[1][0] == "g" else "max", None)


@rules.rule("PIECE", "COMPARED that_of? every", "versus every")
@rules.rule("PIECE", "COMPARED COLUMN of every", "versus every")
@rules.rule("PIECE", "COMPARED that_of?", "versus one")
def _than_every(leaves: Leaves, compared: tuple[Column, str], *_: Column) -> Scored | None:
    return _versus(leaves, compared, "max" if compared[1][0] == "g" else "min", None) if compared[1] != "eq" else None
