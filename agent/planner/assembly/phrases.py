"""Phrases that say what is wanted: nouns, columns, figures and groups."""

from dataclasses import replace

from agent.lexicon import roles, sales
from agent.lexicon.tokens import name_words
from agent.planner.assembly.pieces import (
    Column,
    Figure,
    Figures,
    Mark,
    Per,
    Piece,
    Thing,
    Via,
)
from agent.planner.assembly.scales import AGE, on_scale
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Grammar, Scored, scored

rules = Grammar()

Columns = tuple[Column, ...]


def holding(column: Column) -> str:
    field = column.field
    if column.reference or field in roles.key_fields(column.entity):
        return "key"
    is_time = field.is_dated or roles.is_year(field)
    return "number" if column.template == AGE else "time" if is_time else "number" if field.is_number else "text"


@rules.rule("PIECE", "THING|FIGURES|THRESHOLD")
def _same(leaves: Leaves, piece: Piece) -> Piece:
    return piece


@rules.rule("PIECE", "COLUMN")
def _column(leaves: Leaves, column: Column) -> Scored:
    return scored(column, f"shows a {'flag' if column.field.type == 'boolean' else holding(column)}")


@rules.rule("PIECE", "THING", "noun for its name")
def _titled(leaves: Leaves, thing: Thing) -> Column | None:
    return Column(thing.entity, thing.entity.title_fields, thing.plural) if thing.entity.title_fields else None


@rules.rule("PIECE", "COLUMN", "via")
def _via(leaves: Leaves, column: Column) -> Via | None:
    reference = column.reference
    return Via(column.entity, reference) if reference and reference.target != column.entity.name else None


@rules.rule("COLUMN", "THING possessive? COLUMN", "noun, column")
def _own_column(leaves: Leaves, thing: Thing, column: Column) -> Column | None:
    return column if column.entity is thing.entity else None


@rules.rule("COLUMN", "HOW", "how, adjective")
def _how(leaves: Leaves, scale: str) -> list[Scored]:
    return [Scored(*each) for each in on_scale(leaves, scale)]


@rules.rule("COLUMN", "how_old|aged", "how, adjective")
def _how_old(leaves: Leaves) -> list[Scored]:
    return [Scored(column, features) for column, features in on_scale(leaves, "age") if "scale:fits" in features]


@rules.rule("PIECE", "who", "who")
def _who(leaves: Leaves) -> list[Scored]:
    """Only as the first word, where no noun says who."""
    entities = leaves.named or [scope.entity for scope in leaves.scopes]
    fields = ((entity, field) for entity in entities for field in entity.fields.values() if roles.holds_person(field))
    columns = [
        scored(Column(entity, (field.name,)), f"who, {'a person' if roles.has_role(field, 'person') else 'a doer'}")
        for entity, field in fields
    ]
    people = [
        scored(Thing(each, plural=True), "who, a record") for each in leaves.entities if sales.is_a(each, "person")
    ]
    return [*columns, *people[:3]] if leaves.sentence.who else []


@rules.rule("PIECE", "why", "why")
def _why(leaves: Leaves) -> list[Column]:
    fields = ((entity, field) for entity in leaves.entities for field in roles.plain_fields(entity))
    return [Column(entity, (field.name,)) for entity, field in fields if "reason" in name_words(field.label)][:4]


@rules.rule("PIECE", "THING|COLUMN by THING|COLUMN", "one by one")
def _one_by_one(leaves: Leaves, key: Thing | Column, again: Thing | Column) -> Scored | None:
    """ "Club by club"."""
    return _per(leaves, key) if key == again else None


@rules.rule("PIECE", "when", "when")
def _when(leaves: Leaves) -> list[Scored]:
    return _how(leaves, "time")


@rules.rule("COLUMN", "BUCKET|BUCKETS", "a bucket")
@rules.rule("PERIODIC_KEY", "PERIODIC", "a bucket")
def _bucket(leaves: Leaves, unit: str) -> list[Scored]:
    dates = ((column, features) for column, features in on_scale(leaves, "time") if column.field.is_dated)
    return [Scored(replace(column, template=f"{unit}({{}})"), features) for column, features in dates]


@rules.rule("PIECE", "negation")
def _not(leaves: Leaves) -> Mark:
    return Mark("not")


@rules.rule("PIECE", "or")
def _or(leaves: Leaves) -> Mark:
    return Mark("or")


@rules.rule("PIECE", "distinct")
def _distinct(leaves: Leaves) -> Mark:
    return Mark("distinct")


@rules.rule("COUNT", "counting all? distinct? THING", "count of a noun")
@rules.rule("COUNT", "distinct counting THING", "count of a noun")
@rules.rule("COUNT", "how_much THING", "how much, noun")
@rules.rule("COUNT", "total THING", "total, noun")
@rules.rule("COUNT", "THING tally", "noun, count")
def count_of(leaves: Leaves, thing: Thing) -> Figure:
    return Figure("count", thing.entity)


@rules.rule("COUNT", "counting all? distinct values? of? COLUMN", "count of different values")
@rules.rule("COUNT", "distinct counting COLUMN", "count of different values")
@rules.rule("COUNT", "counting COLUMN", "count of values")
def _count_values(leaves: Leaves, column: Column) -> Scored | None:
    if column.is_event or column.field.type == "boolean":
        return None
    return scored(Figure("count_distinct", column.entity, column), f"count of values of a {holding(column)}")


@rules.rule("COUNT", "counting COLUMN", "count of rows by a column")
def _count_rows(leaves: Leaves, column: Column) -> Scored | None:
    if column.is_event or column.field.type == "boolean":
        return None
    return scored(Figure("count", column.entity), f"count of rows by a {holding(column)}")


@rules.rule("COUNT", "counting COLUMN", "count as a sum")
def _count_as_sum(leaves: Leaves, column: Column) -> Figure | None:
    return Figure("sum", column.entity, column) if holding(column) == "number" else None


@rules.rule("FIGURES", "COUNT")
def _one_figure(leaves: Leaves, figure: Figure) -> Figures:
    return Figures((figure,))


@rules.rule("FIGURES", "counting distinct? people", "count of people by a field")
def _count_people(leaves: Leaves) -> list[Figures]:
    """ "How many people have a booking" counts each once."""
    return [
        Figures((Figure("count_distinct", entity, Column(entity, (field.name,))),))
        for entity in leaves.named
        if not sales.is_a(entity, "person")
        for field in entity.fields.values()
        if not field.automatic and roles.has_role(field, "person") and not roles.has_role(field, "contact")
    ]


@rules.rule("FIGURES", "counting people", "count of people")
@rules.rule("FIGURES", "tally|counting", "count alone")
def _count_alone(leaves: Leaves) -> Figures:
    return Figures((Figure("count"),))


@rules.rule("FUNCTIONS", "FIGURE")
def _function(leaves: Leaves, function: str) -> Scored:
    return scored((function,), f"function:{function}")


@rules.rule("FUNCTIONS", "FIGURE comma? and|comma FUNCTIONS", "several functions")
def _functions(leaves: Leaves, first: str, rest: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((first, *rest)))


@rules.rule("COLUMNS", "COLUMN")
def _one_column(leaves: Leaves, column: Column) -> Columns | None:
    return (column,) if holding(column) in ("number", "time") else None


@rules.rule("COLUMNS", "COLUMN comma? and|comma COLUMNS", "function of several")
def _columns(leaves: Leaves, first: Column, rest: Columns) -> Columns | None:
    return (first, *rest) if holding(first) == "number" and first.entity is rest[0].entity else None


@rules.rule("FIGURES", "FUNCTIONS of? all|their? COLUMNS", "function, column")
def applied(leaves: Leaves, functions: tuple[str, ...], columns: Columns) -> Figures | None:
    if any(not (each.field.is_number or each.template == AGE) for each in columns) and not {"min", "max"}.issuperset(
        functions
    ):
        return None
    return Figures(tuple(Figure(function, each.entity, each) for each in columns for function in functions))


@rules.rule("FIGURES", "how_much link? we? COLUMNS", "how much, column")
def _how_much(leaves: Leaves, columns: Columns) -> Figures | None:
    return applied(leaves, ("sum",), columns)


@rules.rule("FIGURES", "FUNCTIONS of? THING", "function, noun")
def _applied_to_noun(leaves: Leaves, functions: tuple[str, ...], thing: Thing) -> list[Scored]:
    """ "Total expenses"."""
    own = ((column, features) for column, features in on_scale(leaves, "amount") if column.entity is thing.entity)
    return [Scored(applied(leaves, functions, (column,)), features) for column, features in own]


@rules.rule("FIGURES", "how_much link? we? THING", "how much, of a noun")
@rules.rule("FIGURES", "worth THING", "how much, of a noun")
def _how_much_of(leaves: Leaves, thing: Thing) -> list[Scored]:
    """ "How much have we billed", "the amount invoiced"."""
    return _applied_to_noun(leaves, ("sum",), thing)


@rules.rule("FIGURES", "COLUMNS FUNCTIONS", "column, function")
def _applied_after(leaves: Leaves, columns: Columns, functions: tuple[str, ...]) -> Figures | None:
    return applied(leaves, functions, columns)


@rules.rule("FIGURES", "FUNCTIONS", "function alone")
def _floating(leaves: Leaves, functions: tuple[str, ...]) -> list[Scored]:
    said = [(each, ("of a column said elsewhere",)) for each in leaves.plain_columns if holding(each) == "number"]
    return [
        Scored(applied(leaves, functions, (each,)), features) for each, features in (*on_scale(leaves, "amount"), *said)
    ]


@rules.rule("FIGURES", "FUNCTIONS? of? TAKINGS", "revenue")
def _revenue(leaves: Leaves, functions: tuple[str, ...] | None, _: str = "") -> list[Scored]:
    return [
        scored(Figures((Figure("sum", scope.entity, formula=formula),)), *["restated"] * restates)
        for scope in (leaves.sellers if functions in (None, ("sum",)) else ())
        for formula, restates in scope.revenues
    ]


@rules.rule("FIGURES", "spent", "revenue", "spent")
def _spent(leaves: Leaves) -> list[Scored]:
    return _revenue(leaves, None) or [each for each in _floating(leaves, ("sum",)) if "scale:fits" in each.features]


@rules.rule("PIECE", "each distinct? THING|COLUMN", "each")
@rules.rule("PIECE", "at distinct THING|COLUMN", "for different")
@rules.rule("PIECE", "PERIODIC_KEY", "each")
@rules.rule("PIECE", "COLUMN spread", "a breakdown")
def _per(leaves: Leaves, key: Thing | Column) -> Scored | None:
    if isinstance(key, Column) and roles.has_role(key.field, "contact"):
        return None
    return scored(Per(key), f"per {holding(key) if isinstance(key, Column) else 'noun'}")


@rules.rule("PIECE", "each ones?")
def _each(leaves: Leaves) -> Per:
    return Per(None)
