"""Groups as the subject: "top 5 customers by revenue", "countries with more than 5 orders", "the best month"."""

from dataclasses import replace

from agent.lexicon import roles, sales
from agent.planner.chart import Grammar, Scored, scored
from agent.planner.figures import COUNT, Key, Quantity, Summary, queries_of
from agent.planner.grammar.comparisons import operands
from agent.planner.grammar.measures import counted, over, revenue, such_figures, units_sold
from agent.planner.grammar.predicates import is_under
from agent.planner.meanings import Average, Number, Predicate, Rank, Selection
from agent.planner.scope import Scope
from records.query import Named, Query, conditions_in

rules = Grammar()

# The scales of "highest", "largest", "top" and "best".
_SCALES = ("amount", "size", "merit", "rating")


@rules.rule("GROUPS", "all? KEY")
def _groups(scope: Scope, key: Key) -> Summary | None:
    own = key.attribute
    is_number = own and own.field in roles.measures(own.entity)
    return None if is_number else Summary(keys=(key,))


@rules.rule("GROUPS", "who", "generic_noun")
def _who(scope: Scope) -> list[Summary]:
    people = [
        scope.entity.fields[each.field]
        for each in scope.entity.references.values()
        if sales.is_a(scope.view.entity(each.target), "person")
    ]
    # Whoever saved a record is "who" only where it names no one else.
    named = [field for field in scope.entity.fields.values() if roles.holds_person(field)]
    owners = [field for field in roles.owner_fields(scope.entity) if not (named and roles.has_role(field, "email"))]
    fields = dict.fromkeys(field.name for field in (*owners, *people, *named))
    return [Summary(keys=(Key(scope.own(scope.entity.fields[name])),)) for name in fields]


@rules.rule("GROUPS", "GROUPS links? PREDICATE", settles="hop")
def _such_groups(scope: Scope, groups: Summary, predicate: Predicate) -> Scored | None:
    """ "Customers in Germany" are there themselves, wherever their orders went."""
    return such_figures(scope, groups, predicate) if is_under(groups.keys[0].onward, predicate.filter) else None


@rules.rule("GROUPS", "ADJECTIVE GROUPS", settles="hop")
def _adjective(scope: Scope, predicate: Predicate, groups: Summary) -> Scored | None:
    return _such_groups(scope, groups, predicate)


@rules.rule("GROUPS", "GROUPS PREDICATE", "nested")
def _when(scope: Scope, groups: Summary, predicate: Predicate) -> Scored | None:
    is_period = predicate.loose and all(scope.date_at(each.path) for each in conditions_in(predicate.filter))
    is_place = not groups.keys[0].onward and not any(
        each.op in ("gt", "gte", "lt", "lte", "between", "exists") for each in conditions_in(predicate.filter)
    )
    return such_figures(scope, groups, predicate) if is_period or is_place else None


@rules.rule("GROUPS", "NUMBER GROUPS", "leading_number")
def _so_many(scope: Scope, number: Number, groups: Summary) -> Summary | None:
    is_count = number.is_whole and number.value and not number.is_year
    return replace(groups, top=int(number.value)) if is_count and not groups.top else None


@rules.rule("BEST", "RANK GROUPS")
def _best(scope: Scope, rank: Rank, groups: Summary) -> Summary | None:
    return _ended(groups, high=rank.high) if rank.scale in _SCALES else None


@rules.rule("BEST", "NUMBER RANK GROUPS")
def _so_many_best(scope: Scope, number: Number, rank: Rank, groups: Summary) -> Summary | None:
    counted_ = _so_many(scope, number, groups)
    return counted_ and _best(scope, rank, counted_)


def _ended(groups: Summary, *, high: bool) -> Summary:
    """A singular noun means the first group alone."""
    return replace(groups, high=high, top=groups.top or (None if groups.keys[0].plural else 1))


def _measured(scope: Scope, groups: Summary, given: Summary | Selection) -> Summary | None:
    if isinstance(given, Selection):
        figures = None if given.singular else counted(scope, given)
    else:
        figures = None if given.keys else given
    joined = figures and over(scope, groups, figures.rows)
    return figures and joined and replace(joined, metrics=figures.metrics, having=figures.having)


@rules.rule("RANKED", "BEST comma? sort? by|based_on FIGURES|SET")
def _best_by(scope: Scope, groups: Summary, given: Summary | Selection) -> Summary | None:
    return _measured(scope, groups, given)


@rules.rule("RANKED", "GROUPS comma? sort? by FIGURES|SET", "groups_by_figure")
@rules.rule("RANKED", "sort|rank GROUPS by FIGURES|SET")
def _groups_by(scope: Scope, groups: Summary, given: Summary | Selection) -> Summary | None:
    return _measured(scope, replace(groups, high=True), given) if groups.keys[0].plural else None


@rules.rule("RANKED", "GROUPS with|and their FIGURES", "field_named")
@rules.rule("RANKED", "GROUPS showing their? FIGURES")
def _with_their(scope: Scope, groups: Summary, figures: Summary) -> Summary | None:
    return None if groups.top else _measured(scope, replace(groups, include_empty=bool(groups.keys[0].onward)), figures)


@rules.rule("having_done", "links? earned|placed|sold|bought|spent|we?")
@rules.rule("having_done", "is? we earned|placed|with")
def _having_done(scope: Scope) -> bool:
    return True


@rules.rule("RANKED", "GROUPS having_done RANK FIGURES")
@rules.rule("RANKED", "BEST having_done RANK FIGURES")
def _with_most(scope: Scope, groups: Summary, rank: Rank, figures: Summary) -> Summary | None:
    return _measured(scope, _ended(groups, high=rank.high), figures) if rank.scale in _SCALES else None


@rules.rule("RANKED", "RANK FIGURES GROUPS", "field_after")
def _most_before(scope: Scope, rank: Rank, figures: Summary, groups: Summary) -> Summary | None:
    """ "The highest revenue month"."""
    return None if figures.is_implied or figures.rows.filters else _with_most(scope, groups, rank, figures)


@rules.rule("RANKED", "GROUPS|BEST having_done MOST SET light_verb? at?")
def _with_most_records(scope: Scope, groups: Summary, end: str, rows: Selection) -> Summary | None:
    return _measured(scope, _ended(groups, high=end == "high"), rows)


@rules.rule("RANKED", "COMMONEST GROUPS")
def _commonest(scope: Scope, end: str, groups: Summary) -> Summary:
    return replace(_ended(groups, high=end == "high"), metrics=(COUNT,))


@rules.rule("RANKED", "GROUPS is COMMONEST")
def _is_commonest(scope: Scope, groups: Summary, end: str) -> Summary:
    return _commonest(scope, end, groups)


@rules.rule("RANKED", "RANKED of|among SET")
def _among(scope: Scope, ranked: Summary, rows: Selection) -> Summary | None:
    return over(scope, ranked, rows)


def _by_revenue(scope: Scope, groups: Summary) -> list[Scored]:
    return [
        Scored(replace(groups, metrics=(each.metric("sum"),)), features)
        for each, features in revenue(scope)
        if isinstance(each, Quantity)
    ]


@rules.rule("RANKED", "NUMBER? RANK GROUPS", "unnamed_measure")
def _best_alone(scope: Scope, number: Number | None, rank: Rank, given: Summary) -> list[Scored]:
    """The best customer, product or month has the most revenue. The highest date or largest city is something else."""
    groups, key = _so_many_best(scope, number, rank, given) if number else _best(scope, rank, given), given.keys[0]
    is_plain = not (key.onward or key.unit)
    if groups is None or (is_plain and (key.is_ordinal or rank.scale not in ("merit", "rating"))):
        return []
    return _by_revenue(scope, groups) or [scored(replace(groups, metrics=(COUNT,)), "guessed_field")]


@rules.rule("RANKED", "GROUPS is RANK", "unnamed_measure")
def _is_best(scope: Scope, groups: Summary, rank: Rank) -> list[Scored]:
    return _best_alone(scope, None, rank, groups) if rank.scale in ("merit", "rating") else []


@rules.rule("RANKED", "GROUPS links? spent|earned RANK", "derived_measure")
def _spent_most(scope: Scope, groups: Summary, rank: Rank) -> list[Scored]:
    return _by_revenue(scope, _ended(groups, high=rank.high)) if rank.scale == "amount" else []


@rules.rule("RANKED", "SELLING GROUPS", "derived_measure")
def _best_selling(scope: Scope, end: str, groups: Summary) -> list[Scored]:
    """Goods sell by the unit, and people by the money. A kind of goods may be either."""
    groups, units, key = _ended(groups, high=end == "high"), units_sold(scope), groups.keys[0]
    held = sales.container(scope.view.shape, scope.entity)
    if (
        units is None
        or key.attribute is None
        or (held and (key.onward or key.attribute.route).startswith(f"{held.name}."))
    ):
        return _by_revenue(scope, groups)
    by_units = replace(groups, metrics=(units.metric("sum"),))
    target = scope.target(key.attribute)
    if target and not key.attribute.route and not sales.is_a(target, "person"):
        return [scored(by_units)]
    by_money = _by_revenue(scope, groups)
    return [*by_money, Scored(by_units, by_money[0].features if by_money else ())]


@rules.rule("RANKED", "limit? NUMBER SELLING GROUPS", "derived_measure")
def _so_many_selling(scope: Scope, number: Number, end: str, groups: Summary) -> list[Scored]:
    counted_ = _so_many(scope, number, groups)
    return _best_selling(scope, end, counted_) if counted_ else []


@rules.rule("RANKED", "GROUPS links? we? sold|bought RANK of?", "derived_measure")
def _sold_most(scope: Scope, groups: Summary, rank: Rank) -> list[Scored]:
    return _best_selling(scope, "high" if rank.high else "low", groups) if rank.scale in ("amount", "rating") else []


@rules.rule("RANKED", "GROUPS links? dealing MOST", "derived_measure", "related")
def _ordered_most(scope: Scope, groups: Summary, end: str) -> list[Scored]:
    """The most often, or the most in all."""
    by_size = _best_selling(scope, end, groups)
    return [*by_size, Scored(_commonest(scope, end, groups), by_size[0].features if by_size else ())]


@rules.rule("KEPT", "GROUPS links? HAVING")
def _having(scope: Scope, groups: Summary, test: Summary) -> Summary | None:
    key = groups.keys[0]
    is_mean = test.having and any(isinstance(each, Average) for each in operands(test.having))
    # "Customers with more than 5 orders" is a condition on customers, which keeps them records.
    if groups.top or (key.onward and test.metrics == (COUNT,) and key.onward.count(".") == 1 and not is_mean):
        return None
    return _measured(scope, groups, test)


@rules.rule("KEPT", "KEPT links? PREDICATE", "nested")
@rules.rule("RANKED", "RANKED links? PREDICATE", "nested")
def _such_rows(scope: Scope, ranked: Summary, predicate: Predicate) -> Scored | None:
    return such_figures(scope, ranked, predicate)


@rules.rule("RANKED", "RANKED ever")
def _ever(scope: Scope, ranked: Summary) -> Summary:
    return ranked


@rules.rule("REQUEST", "asking|compute? RANKED|KEPT")
@rules.rule("REQUEST", "at which RANKED")
def _ranking(scope: Scope, summary: Summary) -> list[Query]:
    return queries_of(scope, summary)


@rules.rule("REQUEST", "asking? count KEPT")
def _how_many(scope: Scope, summary: Summary) -> list[Query]:
    [key] = summary.keys
    name = f"number_of_{key.attribute.noun if key.attribute and not key.unit else key.unit + 's'}"
    return [
        Query(each.entity, source=replace(each, sort=()), metrics=(Named(name, "count()"),))
        for each in queries_of(scope, summary)
    ]
