"""Sets of records: a noun with what stands before and after it, its order and its limit."""

from dataclasses import replace

from agent.lexicon import roles
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.filters import contradict, members, negated
from agent.planner.grammar.predicates import created, keyed, measured
from agent.planner.grammar.verbs import tests_date
from agent.planner.meanings import Attribute, Number, Predicate, Rank, Selection, Value
from agent.planner.scope import Scope
from records.query import Condition, Filter, Sort, all_of, conditions_in, conjuncts
from records.schema import Field

rules = Grammar()

Attributes = tuple[Attribute, ...]
# A field, and the direction if one was given.
SortKey = tuple[Attribute, Rank | bool | None]


def narrowed(scope: Scope, selection: Selection, predicate: Predicate) -> Selection | None:
    filters = tuple(dict.fromkeys((*selection.filters, *conjuncts(predicate.filter))))
    single = [each for each in filters if not any(_is_list(scope, c.path) for c in conditions_in(each))]
    if contradict(single):
        return None
    return replace(selection, filters=filters, named=selection.named or predicate.names)


def _is_list(scope: Scope, path: str) -> bool:
    return path in scope.entity.fields and scope.entity.fields[path].is_list


def descending(field: Field, rank: Rank) -> bool | None:
    """None where the field has no such end: text has no highest, and a price no newest."""
    if field.is_dated:
        return rank.high != (rank.scale == "age")
    return rank.high if field.is_number and rank.scale != "time" else None


@rules.rule("NOUN", "ENTITY")
@rules.rule("SET", "NOUN")
def _same(scope: Scope, selection: Selection) -> Selection:
    return selection


@rules.rule("NOUN", "ENTITY records", "generic_noun")
def _records(scope: Scope, selection: Selection) -> Selection:
    return replace(selection, singular=False)


@rules.rule("NOUN", "ADJECTIVE and|comma? NOUN")
def _adjective(scope: Scope, predicate: Predicate, selection: Selection) -> Scored | None:
    # A named record needs no adjective, so the first word of "void invoice 7" is more likely a verb.
    features = ["adjective_before_name"] * selection.named
    return None if selection.limit else scored(narrowed(scope, selection, predicate), *features)


@rules.rule("NOUN", "VALUE", "no_noun")
def _kind(scope: Scope, value: Value) -> Scored | None:
    """ "Hotels", for the records whose type is hotel."""
    if value.kind == "name" and not value.partial and value.attribute.route in scope.kinds.values():
        return scored(Selection((value.filter,)))
    if value.kind == "name" or value.attribute.route or not (value.plural or value.attribute.field.values):
        return None
    return scored(Selection((value.filter,), singular=not value.plural), *["adjective_as_noun"] * (not value.plural))


@rules.rule("NOUN", "ENTITY NUMBERS")
def _numbered(scope: Scope, selection: Selection, numbers: Filter) -> list[Scored]:
    several = len(members(numbers)) > 1
    features = ["plural_with_one_key"] * (not several and not selection.singular)
    return [
        scored(Selection((filter_,), singular=not several, named=True), "numbered", *features)
        for filter_ in keyed(scope.entity, "", numbers)
    ]


@rules.rule("NOUN", "ENTITY NUMBER through NUMBER", "numbered")
def _numbered_from(scope: Scope, selection: Selection, first: Number, last: Number) -> list[Selection]:
    if first.value >= last.value or (first.is_year and last.is_year):
        return []
    return [Selection((each,), named=True) for each in keyed(scope.entity, "", Condition("", "between", (first, last)))]


@rules.rule("NOUN", "ENTITY RANGE", "numbered")
def _numbered_range(scope: Scope, selection: Selection, ends: tuple[Number, Number]) -> list[Selection]:
    return _numbered_from(scope, selection, *ends)


@rules.rule("NOUN", "ENTITY colon|number? VALUE", "named")
def _named(scope: Scope, selection: Selection, value: Value) -> Scored | None:
    if value.kind != "name" or value.attribute.route:
        return None
    unmarked = value.partial and not selection.singular
    return scored(
        replace(selection, filters=tuple(conjuncts(value.filter)), named=True), *["unmarked_partial"] * unmarked
    )


@rules.rule("NOUN", "VALUE possessive ENTITY")
def _its_record(scope: Scope, value: Value, selection: Selection) -> Scored | None:
    """ "Acme's account" is Acme, where "Ann's employees" are not Ann."""
    return _named(scope, selection, value) if selection.singular else None


@rules.rule("SET", "whatever links? PREDICATE", "no_noun", "generic_noun")
@rules.rule("SET", "whatever MEASURED", "no_noun", "generic_noun")
def _whatever(scope: Scope, predicate: Predicate) -> Scored | None:
    """ "What is out of stock", where only the condition tells which records are meant."""
    return None if predicate.names else such_that(scope, Selection(), predicate)


@rules.rule("SET", "VALUE", "no_noun")
def _name_alone(scope: Scope, value: Value) -> Selection | None:
    if value.kind != "name" or value.attribute.route:
        return None
    several = len(members(value.filter)) > 1 and not value.partial
    return Selection(tuple(conjuncts(value.filter)), singular=not several, named=True)


@rules.rule("SET", "all NOUN")
def _all(scope: Scope, selection: Selection) -> Selection:
    return replace(selection, singular=False, every=True)


@rules.rule("SET", "SET links? PREDICATE")
def such_that(scope: Scope, selection: Selection, predicate: Predicate) -> Scored | None:
    rows = narrowed(scope, selection, predicate)
    if rows is None:
        return None
    is_doubtful = predicate.loose and (selection.verbal or (selection.has_verb and tests_date(scope, predicate)))
    is_after_related = any(each.op in ("any", "none", "count") for each in selection.filters[-1:])
    is_doubtful = is_doubtful or (predicate.is_bare_amount and is_after_related)
    has_verb = selection.has_verb or predicate.has_verb or predicate.verbal
    return scored(replace(rows, verbal=predicate.verbal, has_verb=has_verb), *["loose_after_verb"] * is_doubtful)


@rules.rule("SET", "SET comma? but links? PREDICATE", "after_but")
def _but_also(scope: Scope, selection: Selection, predicate: Predicate) -> Scored | None:
    """ "Open but urgent" adds a condition, where "all but the urgent ones" takes records away."""
    return such_that(scope, selection, predicate) if selection.filters else None


@rules.rule("SET", "SET comma? but PREDICATE|SET", "after_but")
def _all_but(scope: Scope, selection: Selection, other: Selection | Predicate) -> Scored | None:
    rest = _except(scope, other)
    return such_that(scope, selection, rest) if rest and selection.every else None


@rules.rule("SET", "SET is HOLDER with|light_verb")
def _it_has(scope: Scope, selection: Selection, owner: Predicate) -> Scored | None:
    """ "How many orders does Acme have"."""
    return such_that(scope, selection, owner)


@rules.rule("SET", "is HOLDER with SET")
def _has_any(scope: Scope, owner: Predicate, selection: Selection) -> Scored | None:
    return such_that(scope, selection, owner)


@rules.rule("PREDICATE", "except SET")
@rules.rule("PREDICATE", "except ones links? PREDICATE")
def _except(scope: Scope, other: Selection | Predicate) -> Predicate | None:
    if isinstance(other, Selection) and (other.limit or other.rank or other.sort or other.select):
        return None
    filter_ = other.filter if isinstance(other, Predicate) else all_of(*other.filters)
    return Predicate(negated(filter_)) if filter_ else None


@rules.rule("PREDICATE", "ADJECTIVE ones")
def _ones(scope: Scope, predicate: Predicate) -> Predicate:
    return predicate


@rules.rule("SET", "new NOUN PERIOD", "created_when")
def _new(scope: Scope, selection: Selection, test: Filter) -> list[Selection | None]:
    return [narrowed(scope, selection, each) for each, _ in created(scope, test) if isinstance(each, Predicate)]


@rules.rule("RANK", "SUPERLATIVE")
def _rank(scope: Scope, meaning: str) -> Rank:
    scale, end = meaning.split()
    return Rank(scale, end == "high")


@rules.rule("NOUN", "RANK NOUN")
@rules.rule("NOUN", "RANK NUMBER NOUN")
def ranked(scope: Scope, rank: Rank, *rest: Number | Selection) -> Selection | None:
    *number, selection = rest
    assert isinstance(selection, Selection)
    if selection.rank or selection.sort:
        return None
    rows = replace(selection, rank=rank, superlative=True)
    return _limited(scope, number[0], rows) if number and isinstance(number[0], Number) else rows


@rules.rule("NOUN", "RANK FIELD NOUN")
def _ranked_by(scope: Scope, rank: Rank, attribute: Attribute, selection: Selection) -> Selection | None:
    return _with_most(scope, selection, rank, attribute)


@rules.rule("SET", "SET links|by RANK FIELD")
def _with_most(scope: Scope, selection: Selection, rank: Rank, attribute: Attribute) -> Selection | None:
    down = None if attribute.reference else descending(attribute.field, rank)
    if down is None or selection.sort or (selection.rank and selection.rank.scale != "merit"):
        return None
    return replace(selection, sort=(Sort(attribute.path, down),), rank=None, superlative=True)


@rules.rule("SET", "SET has RANK FIELD", "field_named")
def _has_most(scope: Scope, selection: Selection, rank: Rank, attribute: Attribute) -> Selection | None:
    """ "Which of them has the highest price" is one."""
    return _with_most(scope, replace(selection, singular=True), rank, attribute)


@rules.rule("SET", "SET that? is RANK")
def _is_most(scope: Scope, selection: Selection, rank: Rank) -> Selection | None:
    return ranked(scope, rank, selection)


@rules.rule("SET", "SET links? MEASURING RANK")
def _measures_most(scope: Scope, selection: Selection, scale: str, rank: Rank) -> Selection | None:
    return ranked(scope, Rank(scale, rank.high), selection) if rank.scale == "amount" else None


@rules.rule("NOUN", "NUMBER of? NOUN", "leading_number")
def _limited(scope: Scope, number: Number, selection: Selection) -> Selection | None:
    if not number.is_whole or number.is_year or not number.value or selection.limit or selection.named:
        return None
    return replace(selection, limit=int(number.value))


@rules.rule("NOUN", "limit NUMBER NOUN")
def _top_of_ranked(scope: Scope, number: Number, selection: Selection) -> Selection | None:
    return _limited(scope, number, selection) if selection.superlative else None


@rules.rule("SET", "SET comma? limit NUMBER")
def _limit_after(scope: Scope, selection: Selection, number: Number) -> Selection | None:
    return _limited(scope, number, selection)


@rules.rule("ORDER", "DIRECTION|ALPHABET")
def _direction(scope: Scope, word: str) -> bool:
    return word == "down"


@rules.rule("ORDER", "RANK ones? first")
def _rank_first(scope: Scope, rank: Rank) -> Rank:
    return rank


@rules.rule("SORT_KEYS", "their? FIELD comma? ORDER?")
@rules.rule("SORT_KEYS", "their? FIELD left ORDER right")
def _sort_key(scope: Scope, attribute: Attribute, order: Rank | bool | None) -> tuple[SortKey, ...]:
    return ((attribute, order),)


@rules.rule("SORT_KEYS", "RANK|ORDER FIELD first?")
def _sort_key_after(scope: Scope, order: Rank | bool, attribute: Attribute) -> tuple[SortKey, ...]:
    return ((attribute, order),)


@rules.rule("SORT_KEYS", "SORT_KEYS comma? and|then|comma by? SORT_KEYS")
def _sort_keys(scope: Scope, first: tuple[SortKey, ...], rest: tuple[SortKey, ...]) -> tuple[SortKey, ...]:
    return first + rest


@rules.rule("SET", "SET links? sort by|on? SORT_KEYS")
def sorted_by(scope: Scope, selection: Selection, keys: tuple[SortKey, ...]) -> Selection | None:
    if selection.sort or (selection.rank and selection.rank.scale != "merit" and not _agrees(selection.rank, keys[0])):
        return None
    sorts: list[Sort] = []
    for given, order in keys:
        attribute = scope.shown(given)
        order = selection.rank if order is None and not sorts else order
        down = descending(attribute.field, order) if isinstance(order, Rank) else bool(order)
        if down is None or attribute.field.is_json or (isinstance(order, Rank) and given.reference):
            return None
        sorts += [Sort(path, down) for path in attribute.paths]
    return replace(selection, sort=tuple(sorts), rank=None)


def _agrees(rank: Rank, key: SortKey) -> bool:
    """In "the 5 newest orders by total" there are two orders, and a query has one."""
    return key[1] is None and key[0].field.is_dated == (rank.scale in ("time", "age"))


@rules.rule("SET", "SET comma? by SORT_KEYS")
def _by(scope: Scope, selection: Selection, keys: tuple[SortKey, ...]) -> Scored | None:
    attribute, order = keys[0]
    is_name = attribute.field in roles.identifying_fields(attribute.entity)
    ordinal = (attribute.field.is_number or attribute.field.is_dated or is_name) and not attribute.reference
    return scored(sorted_by(scope, selection, keys), *["may_mean_groups"] * (not ordinal and order is None))


@rules.rule("SET", "SET links? sort? by? RANK ones? first")
@rules.rule("SET", "SET links? sort by? RANK")
@rules.rule("SET", "SET comma? by RANK")
def _rank_last(scope: Scope, selection: Selection, rank: Rank) -> Selection | None:
    return None if selection.sort or selection.rank else replace(selection, rank=rank)


@rules.rule("SET", "SET links? sort? RANK FIELD first")
def _field_first(scope: Scope, selection: Selection, rank: Rank, attribute: Attribute) -> Selection | None:
    return sorted_by(scope, selection, ((attribute, rank),))


@rules.rule("SET", "SET comma? sort? ALPHABET")
def _alphabetically(scope: Scope, selection: Selection, word: str) -> Selection | None:
    keys = tuple((scope.own(field), word == "down") for field in roles.name_fields(scope.entity))
    return sorted_by(scope, selection, keys) if keys and not selection.rank else None


@rules.rule("FIELDS", "their? FIELD")
def _field(scope: Scope, attribute: Attribute) -> Attributes:
    return (attribute,)


@rules.rule("FIELDS", "FIELDS comma? and|comma their? FIELD")
def _fields(scope: Scope, earlier: Attributes, attribute: Attribute) -> Attributes:
    return (*earlier, attribute)


@rules.rule("NOUN", "ENTITY possessive? FIELDS", "fields_after_noun")
def _noun_fields(scope: Scope, selection: Selection, attributes: Attributes) -> Selection | None:
    if not all(each.is_noun and each.field.type != "boolean" for each in attributes):
        return None
    return replace(selection, select=attributes, singular=False)


@rules.rule("SET", "SET comma? and? showing FIELDS")
def _showing(scope: Scope, selection: Selection, attributes: Attributes) -> Selection | None:
    return None if selection.select else replace(selection, select=attributes)


@rules.rule("SET", "SET comma? with|and their FIELDS")
def _with_their(scope: Scope, selection: Selection, attributes: Attributes) -> Selection | None:
    titles = tuple(scope.own(scope.entity.fields[name]) for name in scope.entity.title_fields)
    return _showing(scope, selection, titles + attributes)


@rules.rule("RECORDS", "SET")
def settled(scope: Scope, selection: Selection) -> list[Scored]:
    rank = selection.rank
    limit = selection.limit or (1 if selection.superlative and selection.singular else None)
    selection = replace(selection, limit=limit, rank=None, verbal=False, has_verb=False)
    if rank is None:
        return [scored(selection)]
    return [
        scored(replace(selection, sort=(Sort(field.name, down),)), *features)
        for field, features in _ranked_fields(scope, selection, rank)
        if (down := descending(field, rank)) is not None
    ]


def _ranked_fields(scope: Scope, selection: Selection, rank: Rank) -> list[tuple[Field, tuple[str, ...]]]:
    entity = scope.entity
    if rank.scale == "age" and (ages := roles.on_scale([*roles.measures(entity), *roles.dates(entity)], "age")):
        return [(field, ()) for field in ages]
    if rank.scale in ("time", "age"):
        return [(field, ()) for field in scope.likely_dates()]
    # "Freight over 500, highest first" is about freight.
    paths = {each.path for each in conditions_in(all_of(*selection.filters))} | {a.path for a in selection.select}
    compared = [field for field in roles.measures(entity) if field.name in paths]
    if compared and rank.scale in ("amount", "size") and not selection.superlative:
        return [(field, ()) for field in compared]
    return measured(scope, rank.scale)
