"""Conditions on the records that refer to one: any, none, or so many. They test a record and never repeat it.

DEALING and CONTENTS are read in the chart of the related entity, and reach this one's as DEALT and CONTENT.
"""

from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import Summary
from agent.planner.filters import members, negated
from agent.planner.grammar.comparisons import operands
from agent.planner.grammar.sets import narrowed
from agent.planner.meanings import Attribute, Number, Predicate, Selection, Value, spelled
from agent.planner.relatives import Related
from agent.planner.scope import Scope
from records.query import Condition, Filter, Group, Tally, all_of, conditions_in, conjuncts

rules = Grammar()


@rules.rule("DEALING", "anything? dealing anything?")
def _dealing(scope: Scope) -> Selection:
    return Selection()


@rules.rule("DEALING", "DEALING PREDICATE|TRAIT")
def _dealing_so(scope: Scope, rows: Selection, predicate: Predicate) -> Scored:
    """ "Bought over 500" may be in one order or in all."""
    is_amount = any(
        each.op in ("gt", "gte", "lt", "lte", "between") and not scope.date_at(each.path)
        for each in conditions_in(predicate.filter)
    )
    return scored(narrowed(scope, rows, predicate), *["guessed_field"] * is_amount)


@rules.rule("CONTENTS", "VALUE", settles="hop_field")
def _contents(scope: Scope, value: Value) -> Selection:
    return Selection((value.filter,))


@rules.rule("CONTENTS", "FIELD VALUE", "field_named", settles="hop")
def _named_contents(scope: Scope, step: Attribute, value: Value) -> Selection | None:
    return _contents(scope, value) if step.onward == value.attribute.route else None


@rules.rule("DEALING", "DEALING GROUPS")
def _dealing_in(scope: Scope, rows: Selection, goods: Summary) -> Selection | None:
    """ "Bought coffee products"."""
    return goods.rows if goods.rows.filters and goods.keys[0].onward and not (rows.filters or goods.top) else None


def _having(related: Related, op: str = "any") -> Predicate:
    """It is `verbal`, so that a date after it is not taken for the subject's own."""
    return Predicate(Condition(related.relative.path, "any" if op == "any" else "none", related.filter), verbal=True)


def _each_or_any(related: Related) -> list[Predicate]:
    """ "Chai and Chang" may mean both, or either."""
    parts = tuple(conjuncts(related.filter))
    values = members(parts[0]) if len(parts) == 1 else ()
    if len(values) < 2 or not isinstance(parts[0], Condition):
        return [_having(related)]
    each = (Condition(related.relative.path, "any", Condition(parts[0].path, "eq", value)) for value in values)
    return [_having(related), Predicate(Group("and", tuple(each)), verbal=True)]


@rules.rule("PREDICATE", "with|containing|light_verb|placed RELATED", "related")
def _any(scope: Scope, related: Related) -> Predicate:
    return _having(related)


@rules.rule("PREDICATE", "with|containing|light_verb|placed only RELATED|CONTENT", "related", "field_named")
def _only(scope: Scope, related: Related) -> Predicate | None:
    """Some, and no others."""
    if related.filter is None:
        return None
    others = Condition(related.relative.path, "none", negated(related.filter))
    return Predicate(all_of(_having(related).filter, others), verbal=True)


@rules.rule("PREDICATE", "inside|on RELATED", "related")
def _within(scope: Scope, related: Related) -> Predicate | None:
    """ "Products in order 7"."""
    return _having(related) if related.through else None


@rules.rule("PREDICATE", "DEALT", "related")
@rules.rule("PREDICATE", "containing CONTENT", "contained")
def _dealt(scope: Scope, related: Related) -> list[Predicate]:
    return _each_or_any(related)


@rules.rule("PREDICATE", "with|for CONTENT in_them?", "related", "no_preposition")
def _with_content(scope: Scope, related: Related) -> list[Scored]:
    """ "Orders for Chai". Of what lies beyond the goods, such as their supplier's country, that is a guess."""
    is_far = any(
        each.path.count(".") > 2 or (each.path.count(".") == 2 and not _is_kind(scope, related, each.path))
        for each in conditions_in(related.filter)
    )
    is_guess = is_far or bool(scope.earlier and scope.earlier.is_summary)
    return [scored(each, *["guessed_field"] * is_guess) for each in _each_or_any(related)]


def _is_kind(scope: Scope, related: Related, path: str) -> bool:
    line = related.relative.entity
    first, second, _ = path.split(".")
    goods = line.references.get(first)
    return goods is not None and f"{second}." in Scope(scope.view, scope.view.entity(goods.target)).kinds.values()


@rules.rule("PREDICATE", "containing|placed? without RELATED assigned?", "related")
@rules.rule("PREDICATE", "containing? without CONTENT", "related", "no_preposition")
def _none(scope: Scope, related: Related) -> Predicate:
    return _having(related, "none")


@rules.rule("PREDICATE", "containing|placed|inside? AMOUNT|NUMBERS distinct? RELATED", "related", "field_named")
def _so_many(scope: Scope, test: Filter, related: Related) -> Predicate | None:
    if not all(isinstance(each, Number) and each.is_whole and not each.is_year for each in operands(test)):
        return None
    if related.through and (related.filter or "." in related.relative.path):
        return None
    return Predicate(_tallied(test, related), verbal=True)


@rules.rule("PREDICATE", "DEALT AMOUNT|NUMBERS times", "related", "field_named")
def _so_often(scope: Scope, related: Related, test: Filter) -> Predicate | None:
    return _so_many(scope, test, related)


def _tallied(test: Filter, related: Related) -> Filter:
    if isinstance(test, Group):
        return Group(test.op, tuple(_tallied(each, related) for each in test.conditions))
    value = tuple(int(each.value) for each in test.value) if isinstance(test.value, tuple) else int(test.value.value)
    if related.through:
        return Condition(f"count_distinct({spelled(f'{related.relative.path}.{related.through}')})", test.op, value)
    assert test.op not in ("any", "none", "count")
    return Condition(related.relative.path, "count", Tally(test.op, value, related.filter))
