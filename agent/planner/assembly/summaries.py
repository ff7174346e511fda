"""A sequence of pieces as figures: over all the records, or for each group of them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from agent.lexicon import roles
from agent.planner.assembly.conditions import Conditions, metric_of
from agent.planner.assembly.joins import Tree
from agent.planner.assembly.parts import Built, Parts, at_extreme, identifies, idle_nouns, keys_of, with_counted_named
from agent.planner.assembly.pieces import (
    Column,
    Figure,
    Mark,
    Placed,
    Thing,
    Threshold,
    Versus,
)
from agent.planner.assembly.scoping import MisfitError
from agent.planner.figures import COUNT, Quantity, tested, topped
from agent.planner.meanings import spelled
from records.analysis.formulas import parse
from records.analysis.labels import name_for
from records.query import Filter, Named, Query, Sort, all_of, conditions_in
from records.query_json import MAX_KEYS
from records.schema import Entity


def _metric(figure: Figure, seen: Conditions) -> Named:
    if figure.entity and not seen.reaches(figure.entity):
        path = seen.related(figure.entity)
        is_count = figure.function == "count" and not figure.column
        return (
            Named(name_for(parse(f"count({spelled(path)})")), f"count({spelled(path)})")
            if is_count
            else metric_of(figure, f"{path}.")
        )
    route = seen.route(figure.entity) if figure.entity else ""
    if figure.function == "count" and not figure.column:
        return Quantity(spelled(route[:-1])).metric("count_distinct") if route else COUNT
    if route and figure.function in ("sum", "avg"):
        raise MisfitError
    return metric_of(figure, route)


def of_totals(parts: Parts, tree: Tree) -> Iterator[Built]:
    entities = [each.entity for each in parts.figures if each.entity]
    extreme = parts.extreme
    if not parts.figures or _unmeasured(parts, parts.figures) or parts.pers or (parts.orders and not extreme):
        return
    if any("each" in each.lead for each in parts.placed):
        return
    if extreme and (isinstance(extreme.by, Figure) or not entities):
        return
    if not (roots := tree.roots(entities or list(tree.entities))):
        return
    root, [figure, *others] = roots[0], parts.figures
    counted = figure.column if figure.function == "count_distinct" and not others else None
    for subject in (None, counted) if counted else (None,):
        seen = Conditions(tree, root, subject)
        with suppress(MisfitError):
            terms = with_counted_named(parts.terms(tallies=True), tree, root)
            filter_ = seen.filter(terms)
            if subject and not any(each.startswith(("each in a row", "not in any row")) for each in seen.features):
                continue
            seen.features += ["totals of a later entity"] * (root is not parts.entities[0])
            metrics = tuple({(metric := _metric(each, seen)).name: metric for each in parts.figures}.values())
            query = replace(_cut(parts, seen, tree, root, filter_), metrics=metrics)
            yield (
                query,
                ("totals", *["totals of an extreme"] * bool(extreme), *seen.features, *idle_nouns(parts, tree, root)),
            )


def _unmeasured(parts: Parts, figures: Sequence[Figure]) -> list[Column]:
    """In "how old are they, on average", the age is not asked for beside its average."""
    measured = {(f.entity, f.column.names) for f in figures if f.column and f.function != "count_distinct"}
    return [each for each in parts.columns if (each.entity, each.names) not in measured]


def _cut(parts: Parts, seen: Conditions, tree: Tree, root: Entity, filter_: Filter | None) -> Query:
    """The records that figures are over, where a superlative picks them."""
    if not (extreme := parts.extreme):
        return seen.query(filter_)
    assert isinstance(extreme.by, Column)
    if parts.top and parts.top > 1:
        if extreme.by.entity is not root:
            raise MisfitError
        first = replace(seen.query(filter_), sort=(Sort(extreme.by.paths()[0], extreme.high),), top=parts.top)
        return Query(root.name, source=first)
    if seen.reaches(extreme.by.entity):
        return seen.query(all_of(filter_, at_extreme(extreme, seen, filter_)))
    end = Versus(extreme.by, "eq", Figure("max" if extreme.high else "min", extreme.by.entity, extreme.by))
    return seen.query(seen.filter([*parts.terms(tallies=True), Placed(end)]))


def of_groups(parts: Parts, tree: Tree) -> Iterator[Built]:
    ranking = [each.by for each in parts.orders if isinstance(each.by, Figure)]
    figures = [*parts.figures, *ranking, *(each.figure for each in parts.thresholds)]
    if not figures or (parts.extreme and not ranking):
        return
    columns = [*(each.key for each in parts.pers if isinstance(each.key, Column)), *_unmeasured(parts, figures)]
    nouns = [each.key for each in parts.pers if isinstance(each.key, Thing)]
    counted = {each.entity for each in figures}
    if not any(each.key for each in parts.pers):
        nouns = [each for each in parts.things[:1] if not columns or each.entity in {c.entity for c in columns}]
        nouns = nouns or [each for each in parts.things if columns and each.entity is columns[0].entity][:1]
        nouns = [each for each in nouns if each.entity not in counted]
    # "How many cities have more than two stores" counts groups.
    is_single = len(parts.figures) == 1 and parts.figures[0].function == "count_distinct"
    outer = (
        parts.figures[0].column if is_single and parts.thresholds and not (columns or parts.pers or ranking) else None
    )
    if outer:
        columns, figures, nouns = [outer], figures[1:], []
    keys: list[Column | Thing] = [*nouns, *columns]
    if len(keys) == 1 and isinstance(own := keys[0], Thing) and counted == {own.entity} and own.entity.title_fields:
        # "Total revenue of each maker", where each has its own.
        keys = [Column(own.entity, own.entity.title_fields)] if all(each.column for each in figures) else keys
    needed = [each.entity for each in (*figures, *keys, *parts.orders) if each.entity]
    roots = tree.roots([*needed, *(tree.entities if None in counted else ())]) or tree.roots(needed)
    if not (keys and (roots := roots or tree.roots([each.entity for each in keys]))):
        return
    root = roots[0]
    # A column of the records that are counted does not tell apart the records that are asked about.
    keys = [each for each in keys if not (isinstance(each, Thing) and each.entity is root and len(keys) > 1)]
    if any(_takes_none(each, of_records=isinstance(keys[0], Thing)) for each in parts.thresholds):
        return
    seen = Conditions(tree, root)
    terms = parts.terms(tallies=False, without=[each.entity for each in keys])
    if any(each.piece == Mark("or") for each in terms) and len(parts.thresholds) > 1:
        return
    filter_ = seen.filter(terms)
    named = {figure: _metric(figure, seen) for figure in figures}
    if not all(each is None or seen.reaches(each) for each in counted):
        # A test of related rows would not narrow their figure.
        if any(each.piece.entity and not seen.reaches(each.piece.entity) for each in terms):
            return
        seen.features.append("figures of related rows")
    if any(
        each.column in keys or (Thing(each.entity, True) in keys and not each.column) for each in figures if each.entity
    ):
        return
    group_by = tuple(dict.fromkeys(formula for key in keys for formula in keys_of(key, seen)))
    query = replace(seen.query(filter_), group_by=group_by, metrics=tuple({m.name: m for m in named.values()}.values()))
    if len(group_by) > MAX_KEYS:
        return
    query = replace(query, having=all_of(*(tested(query, named[each.figure], each.test) for each in parts.thresholds)))
    sort = tuple(
        Sort(path, bool(each.descending))
        for each in parts.orders
        for path in ([named[each.by].name] if isinstance(each.by, Figure) else _sortable(each.by, seen, group_by))
    )
    is_ordinal = any(
        isinstance(each, Column) and (each.template or not (each.field.is_text or each.reference)) for each in keys
    )
    usual = () if is_ordinal else (Sort(query.metrics[0].name, True),)
    query = topped(replace(query, sort=sort or usual), parts.top or (1 if parts.extreme else None))
    if outer:
        query = Query(root.name, source=replace(query, sort=()), metrics=(COUNT,))
    cue = "per" if parts.pers else "most" if ranking else "threshold" if parts.thresholds else "nothing"
    features = [f"groups by {cue}", f"groups by {cue}, of {'records' if isinstance(keys[0], Thing) else 'values'}"]
    features += ["groups of one record each"] * any(
        isinstance(k, Column) and k.entity is root and identifies(k) for k in keys
    )
    features += ["groups by a measure"] * any(
        isinstance(k, Column) and k.field in roles.measures(k.entity) for k in keys
    )
    features += [f"groups by {min(len({each.entity for each in keys}), 3)} entities"]
    features += ["groups by more than was said"] * bool(parts.pers and len(columns) > 1 and not nouns)
    features += [f"groups by {min(len(keys), 3)} keys, {cue}"]
    features += ["counts from below"] * any(each.entity not in (None, root) for each in figures)
    yield query, (*features, *seen.features, *idle_nouns(parts, tree, root))


def _takes_none(threshold: Threshold, *, of_records: bool) -> bool:
    """Whether a record with no rows would pass, though it would make no group; or all that is asked is to have rows."""
    tests = conditions_in(threshold.test) if threshold.figure.function.startswith("count") else ()
    if any(each.op == "gte" and each.value.value == 1 for each in tests):
        return True
    return any(
        each.op in ("lt", "lte") if of_records and each.op != "eq" else each.op == "eq" and not each.value.value
        for each in tests
    )


def _sortable(column: Column | None, seen: Conditions, group_by: Sequence[str]) -> tuple[str, ...]:
    paths = column.paths(seen.route(column.entity)) if column else ()
    if not (paths and set(paths) <= set(group_by)):
        raise MisfitError
    return paths
