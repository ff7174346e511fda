"""A question about all records as one about those of the latest result, or about the records related to those."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from agent.planner.assembly.conditions import Conditions
from agent.planner.assembly.joins import Tree, Way, graph_of
from agent.planner.assembly.pieces import Placed, Test
from agent.planner.assembly.scoping import MisfitError
from agent.planner.filters import both
from agent.planner.revisions import united
from records.query import Condition, Query, all_of, conditions_in, conjuncts
from records.view import View


def carried(view: View, query: Query, rows: Query) -> list[Query]:
    """One for each way in which the query's records may be related to the `rows`."""
    if query.source:
        return [replace(query, source=each) for each in carried(view, query.source, rows)]
    # The highest of all records, which a condition may compare with, is not the highest of those.
    if any(isinstance(each.value, Query) and each.op == "eq" for each in conditions_in(query.filter)):
        return []
    if query.entity == rows.entity:
        links = united(rows.links, query.links)
        return [replace(query, filter=both(rows.filter, query.filter), source=rows.source, links=links)]
    return [each for way in _ways(view, query, rows) for each in _along(view, way, query, rows)]


def _ways(view: View, query: Query, rows: Query) -> list[Way]:
    """The shortest. Going up and then down leads only to records that have something in common."""
    ways = graph_of(view.shape).ways(view.entity(query.entity)).get(view.entity(rows.entity), [])
    ways = [way for way in ways if [hop.up for hop in way] == sorted(hop.up for hop in way)]
    ways = [way for way in ways if len(way) == len(ways[0])]
    return [way for way in ways if way[0].name in _first_steps(query)] or ways


def _first_steps(query: Query) -> set[str]:
    paths = [*query.select, *query.group_by, *(each.path for each in query.sort)]
    paths += [each.path for each in conditions_in(query.filter)]
    paths += [str(each.expression) for each in (*query.metrics, *query.computed)]
    return {path.rpartition("(")[2].partition(".")[0].rstrip(")") for path in paths}


def _along(view: View, way: Way, query: Query, rows: Query) -> Iterator[Query]:
    graph = graph_of(view.shape)
    if any(hop.is_many for hop in way):
        # Any other use of the related records would be of them all, and not of those.
        some = Condition(".".join(hop.name for hop in way), "any", None)
        query = replace(query, filter=all_of(*(each for each in conjuncts(query.filter) if each != some)))
        if way[0].name in _first_steps(query):
            return
    tree = Tree((way[0].source, *(hop.target for hop in way)), frozenset((*way, *map(graph.reversed, way))))
    keyed = Condition("uuid", "in", replace(rows, select=("uuid",)))
    for test in (keyed,) if rows.source or rows.links else (rows.filter, keyed):
        seen = Conditions(tree, way[0].source)
        with suppress(MisfitError):
            related = seen.query(seen.filter([Placed(Test(way[-1].target, test))]))
            links = united(related.links, query.links)
            yield replace(query, filter=both(related.filter, query.filter), links=links)
            return
