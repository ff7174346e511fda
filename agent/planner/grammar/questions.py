"""Whole questions, as `Query` values."""

from dataclasses import replace

from agent.lexicon import roles
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT, topped
from agent.planner.filters import contradict, negated
from agent.planner.grammar.predicates import doubts_of_count, measured
from agent.planner.grammar.sets import Attributes, SortKey, descending, sorted_by
from agent.planner.meanings import Attribute, Predicate, Rank, Selection
from agent.planner.scope import Scope
from records.query import Filter, Query, Sort, all_of, conditions_in, conjuncts

rules = Grammar()


def _is_one(selection: Selection) -> bool:
    return (selection.named and selection.singular) or selection.limit == 1


@rules.rule("asking", "show show? is?")
@rules.rule("asking", "show show")
def _asking(scope: Scope) -> bool:
    return True


@rules.rule("REQUEST", "asking? RECORDS")
def _list(scope: Scope, selection: Selection) -> Query | None:
    # "The total of orders" is a sum, whatever the fields are called.
    if selection.select and all(each.may_aggregate for each in selection.select) and not _is_one(selection):
        return None
    select = tuple(dict.fromkeys(path for each in selection.select for path in each.paths))
    return topped(Query(scope.entity.name, all_of(*selection.filters), select, selection.sort), selection.limit)


@rules.rule("REQUEST", "is|with RECORDS", "yes_or_no")
def _whether(scope: Scope, selection: Selection) -> Query | None:
    return None if selection.every or selection.superlative else _list(scope, selection)


@rules.rule("REQUEST", "open RECORDS", "open_record")
def _open(scope: Scope, selection: Selection) -> Query | None:
    return _list(scope, selection) if selection.named and selection.singular else None


@rules.rule("REQUEST", "sort RECORDS")
def _sort(scope: Scope, selection: Selection) -> Query | None:
    return _list(scope, selection) if selection.sort else None


@rules.rule("REQUEST", "sort SET by SORT_KEYS")
def _sort_by(scope: Scope, selection: Selection, keys: tuple[SortKey, ...]) -> Query | None:
    ordered = sorted_by(scope, selection, keys)
    return _list(scope, ordered) if ordered else None


@rules.rule("REQUEST", "asking? all? FIELDS of RECORDS")
def _fields_of(scope: Scope, attributes: Attributes, selection: Selection) -> Query | None:
    return None if selection.select else _list(scope, replace(selection, select=attributes))


@rules.rule("REQUEST", "asking? RECORDS possessive FIELDS")
@rules.rule("REQUEST", "asking? OWNED FIELDS")
def _its_fields(scope: Scope, selection: Selection, attributes: Attributes) -> Query | None:
    return _fields_of(scope, attributes, selection)


@rules.rule("REQUEST", "asking? RECORDS FIELDS at?", "fields_after_noun")
def _field_of_one(scope: Scope, selection: Selection, attributes: Attributes) -> Query | None:
    return _fields_of(scope, attributes, selection) if _is_one(selection) else None


@rules.rule("REQUEST", "which is? FIELDS is|light_verb|with RECORDS at|with?")
@rules.rule("REQUEST", "which is FIELDS to? RECORDS")
def _which_field(scope: Scope, attributes: Attributes, selection: Selection) -> Query | None:
    return _field_of_one(scope, selection, attributes)


@rules.rule("REQUEST", "when is RECORDS FIELD")
def _when(scope: Scope, selection: Selection, attribute: Attribute) -> Query | None:
    return _field_of_one(scope, selection, (attribute,)) if attribute.field.is_dated else None


@rules.rule("REQUEST", "when is RECORDS creation", "created_when")
def _when_created(scope: Scope, selection: Selection) -> list[Query | None]:
    return [_when(scope, selection, scope.own(field)) for field in scope.creation_dates()]


@rules.rule("REQUEST", "when is RECORDS", "unnamed_field")
def _when_is(scope: Scope, selection: Selection) -> Query | None:
    return _list(scope, selection) if _is_one(selection) else None


@rules.rule("REQUEST", "count|how_much FIELD is? of? RECORDS with?")
def _quantity_of(scope: Scope, attribute: Attribute, selection: Selection) -> Query | None:
    is_measure = attribute.field in roles.measures(attribute.entity)
    return _field_of_one(scope, selection, (attribute,)) if is_measure else None


@rules.rule("REQUEST", "count|how_much RECORDS is? at? FIELD")
def _quantity_in(scope: Scope, selection: Selection, attribute: Attribute) -> Query | None:
    return _quantity_of(scope, attribute, selection)


@rules.rule("REQUEST", "how_much is RECORDS for? MEASURING?", "unnamed_field")
def _how_much(scope: Scope, selection: Selection, scale: str | None) -> list[Scored]:
    return [
        scored(_field_of_one(scope, selection, (scope.own(field),)), *features)
        for field, features in measured(scope, scale or "amount")
    ]


@rules.rule("REQUEST", "asking? RANK FIELD of|among SET")
def _extreme(scope: Scope, rank: Rank, attribute: Attribute, selection: Selection) -> Query | None:
    """ "The highest price of products", with the record that has it."""
    down = None if attribute.reference else descending(attribute.field, rank)
    if down is None or selection.sort or selection.rank or selection.limit or selection.select:
        return None
    select = tuple(dict.fromkeys((*scope.entity.title_fields, attribute.path)))
    return Query(scope.entity.name, all_of(*selection.filters), select, (Sort(attribute.path, down),), top=1)


@rules.rule("REQUEST", "asking? RANK FIELD", "no_noun")
def _extreme_alone(scope: Scope, rank: Rank, attribute: Attribute) -> Query | None:
    return None if attribute.route else _extreme(scope, rank, attribute, Selection())


@rules.rule("REQUEST", "asking? count RECORDS")
@rules.rule("REQUEST", "asking? RECORDS tally")
def _count(scope: Scope, selection: Selection) -> Query | None:
    if selection.select or selection.sort or selection.limit or _is_one(selection):
        return None
    return Query(scope.entity.name, all_of(*selection.filters), metrics=(COUNT,))


@rules.rule("REQUEST", "asking? count distinct RECORDS")
def _count_different(scope: Scope, selection: Selection) -> Scored:
    """ "How many unique customers last year" is hardly about when they signed up."""
    is_dated = any(scope.date_at(each.path) for each in conditions_in(all_of(*selection.filters)))
    return scored(_count(scope, selection), *["guessed_field"] * is_dated)


@rules.rule("REQUEST", "asking? total RECORDS")
def _total(scope: Scope, selection: Selection) -> Scored:
    return scored(_count(scope, selection), *doubts_of_count(scope))


@rules.rule("NARROWING", "do? ones? links? PREDICATE")
def _narrowing(scope: Scope, predicate: Predicate) -> Filter | None:
    return predicate.filter


@rules.rule("NARROWING", "NARROWING links? PREDICATE")
def _narrowing_more(scope: Scope, earlier: Filter, predicate: Predicate) -> Filter | None:
    filters = (*conjuncts(earlier), *conjuncts(predicate.filter))
    return None if contradict(filters) else all_of(*filters)


@rules.rule("LEFT_OUT", "discard|except TRAIT|PREDICATE ones")
@rules.rule("LEFT_OUT", "discard|except anything|ones links? PREDICATE")
def _left_out(scope: Scope, predicate: Predicate) -> Filter | None:
    return predicate.filter


@rules.rule("LEFT_OUT", "LEFT_OUT links? PREDICATE", "spelled_out")
def _left_out_together(scope: Scope, earlier: Filter, predicate: Predicate) -> Filter | None:
    """ "Not the low ones from Norway" keeps those that are from elsewhere."""
    return _narrowing_more(scope, earlier, predicate)


@rules.rule("NARROWING", "LEFT_OUT", "field_named")
def _narrowing_from(scope: Scope, left_out: Filter) -> Filter:
    return negated(left_out)


@rules.rule("NARROWING", "do? RECORDS")
def _narrowing_to(scope: Scope, selection: Selection) -> Filter | None:
    return None if selection.sort or selection.limit or selection.select else all_of(*selection.filters)
