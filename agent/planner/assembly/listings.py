"""A sequence of pieces as a list of records, or of a column's values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.planner.assembly.conditions import Conditions
from agent.planner.assembly.joins import Tree
from agent.planner.assembly.parts import (
    Built,
    Parts,
    at_extreme,
    identifies,
    idle_nouns,
    is_link_table,
    keys_of,
    with_counted_named,
)
from agent.planner.assembly.pieces import (
    Column,
    Figure,
    Test,
    Thing,
)
from agent.planner.assembly.scoping import MisfitError
from agent.planner.figures import topped
from agent.planner.meanings import spelled
from records.query import Condition, Filter, Named, Query, Sort, all_of
from records.query_json import MAX_KEYS
from records.schema import Entity

_MOST_SHOWN = 12
_WHICH = (("which",), ("what",))


def of_records(parts: Parts, tree: Tree) -> Iterator[Built]:
    if parts.figures or any(isinstance(each.by, Figure) for each in parts.orders):
        return
    columns = [*parts.columns, *(each.key for each in parts.pers if isinstance(each.key, Column))]
    things = [*(each.key for each in parts.pers if isinstance(each.key, Thing)), *parts.things]
    yield from _of_head(parts, tree, columns, things[0].entity if things else None)
    # In "which condos have an offer", a value stands for the noun.
    [opening, *rest] = parts.placed
    is_noun = isinstance(opening.piece, Test) and rest and rest[0].lead and "'s" not in rest[0].lead
    if is_noun and things and not columns and opening.piece.entity is not things[0].entity:
        for query, features in _of_head(parts, tree, columns, opening.piece.entity):
            yield query, (*features, "a value as the noun")


def _of_head(parts: Parts, tree: Tree, columns: list[Column], head: Entity | None) -> Iterator[Built]:
    first = columns[0].entity if columns else head or parts.entities[0]
    needed = [first, *(each.entity for each in columns), *(each.entity for each in parts.orders if each.entity)]
    if not (roots := tree.roots(needed)):
        return
    if parts.pers and (parts.extreme or parts.top):
        yield from _first_of_each(parts, tree, roots[0])
        return
    root = head if head and head in roots else roots[0]
    # "Customers who never paid an invoice" are not those of the unpaid invoices.
    if head and any(test.is_denial and tree.route(head, test.entity) is None for test, _ in parts.tested):
        return
    features = [f"records of {'the noun' if root is head else 'a column' if root is first else 'another'}"]
    features += ["records of a link table"] * (not columns and is_link_table(root))
    features += ["records of a later entity"] * (not columns and root is not parts.entities[0])
    features += [f"sorted by {len(parts.orders)}"] * (len(parts.orders) > 1)
    features += ["records with no noun or column"] * (not (columns or head)) + ["records per"] * bool(parts.pers)
    features += [f"columns of {min(len({each.entity for each in columns}), 3)} entities"]
    features += ["shows what it tests"] * any(
        c.entity is t.entity and c.names[0] in paths for c in columns for t, paths in parts.tested
    )
    is_values = len(columns) == 1 and not parts.extreme
    is_own_name = is_values and identifies(columns[0])
    # "Which cities ..." asks for each once.
    opening = parts.placed[0]
    asks_which = is_values and not is_own_name and opening.piece is columns[0] and opening.lead[-1:] in _WHICH
    asks_which = asks_which and columns[0].plural and columns[0].field.is_text and not parts.pers
    for subject in (None, columns[0]) if is_values and not is_own_name else (None,):
        seen = Conditions(tree, root, subject)
        with suppress(MisfitError):
            filter_ = seen.filter(with_counted_named(parts.terms(tallies=True), tree, root))
            if subject and not any(each.startswith(("each in a row", "not in any row")) for each in seen.features):
                continue
            is_distinct = bool(columns) and (parts.is_distinct or subject is not None or asks_which)
            shown = [] if not is_distinct and _only_describe(parts, root) else columns
            query = _listed(parts, seen, filter_, shown, first if first is not root else None, is_distinct=is_distinct)
            led = [f"{each}, opening with a {type(opening.piece).__name__.lower()}" for each in seen.features]
            led += [f"{each}, {features[0]}" for each in seen.features]
            yield query, (*features, *seen.features, *led, *idle_nouns(parts, tree, root))


def _only_describe(parts: Parts, root: Entity) -> bool:
    """Whether the noun is what is asked for, and its columns only tell of it: "the films that Ann is directing"."""
    wanted = [each for each in parts.placed if isinstance(each.piece, Thing | Column)]
    is_noun = bool(wanted) and wanted[0].piece == Thing(root, plural=True) and not parts.pers
    leads = (
        {word for each in parts.placed[parts.placed.index(wanted[0]) + 1 :] for word in each.lead} if is_noun else set()
    )
    is_own = all(each.entity is root and not each.template for each in parts.columns)
    return is_noun and is_own and leads.isdisjoint({*english().wordy.signs["ends_clause"], "and", "'s", "'"})


def _first_of_each(parts: Parts, tree: Tree, root: Entity) -> Iterator[Built]:
    """ "The three dearest products in each category". Records that tie are all kept."""
    [order, *others], keys = parts.orders, [each.key for each in parts.pers if each.key]
    if (
        others
        or len(keys) != 1
        or not (isinstance(order.by, Column) and order.by.field.is_number)
        or keys[0] == order.by
    ):
        return
    seen = Conditions(tree, root)
    filter_, within = seen.filter(parts.terms(tallies=False)), keys_of(keys[0], seen)
    [path] = order.by.paths(seen.route(order.by.entity))
    figure = spelled(path) if order.descending else f"0 - {spelled(path)}"
    place = Named("place_in_group", f"rank({figure}, {', '.join(map(spelled, within))})")
    shown = [each for column in parts.columns for each in column.paths(seen.route(column.entity))]
    if seen.undeclared or any("." in each or "(" in each for each in (*shown, *within, path)):
        return
    first = Condition(place.name, "lte", parts.top or 1)
    sort = tuple(Sort(each if each in root.fields else root.references[each].field) for each in within)
    ranked = replace(seen.query(filter_), computed=(place,))
    yield Query(root.name, first, sort=(*sort, Sort(place.name)), source=ranked), ("the first of each", *seen.features)


def _listed(
    parts: Parts,
    seen: Conditions,
    filter_: Filter | None,
    columns: list[Column],
    whole: Entity | None,
    *,
    is_distinct: bool,
) -> Query:
    """`whole` is the entity asked about, if it is not the root."""
    by = [(each.by, bool(each.descending)) for each in parts.orders if isinstance(each.by, Column)]
    sort = tuple(Sort(path, down) for column, down in by for path in column.paths(seen.route(column.entity)))
    top = parts.top
    if parts.extreme and not top:
        if seen.route(by[0][0].entity):
            # Many records may refer to the one that is highest.
            filter_, sort = all_of(filter_, at_extreme(parts.extreme, seen, filter_)), ()
        else:
            top = 1
    paths = [path for each in columns for path in each.paths(seen.route(each.entity))]
    if is_distinct and not top and {each.path for each in sort} <= set(paths) and len(paths) <= MAX_KEYS:
        keys = [keys_of(each, seen) for each in columns]
        if not (sort and any(each.reference or each.template for each in columns)):
            return replace(
                seen.query(filter_), group_by=tuple(dict.fromkeys(k for key in keys for k in key)), sort=sort
            )
    if whole and not columns:
        paths = [seen.route(whole) + each.name for each in roles.plain_fields(whole)[:_MOST_SHOWN]]
    return topped(replace(seen.query(filter_), select=tuple(dict.fromkeys(paths)), sort=sort), top)
