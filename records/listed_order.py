"""A page sorted by a field's listed values, in the order of that list: low, normal, high.

No index holds that order, so the page is put together from the rows of one value at a time, which one does hold.
"""

from collections.abc import Sequence
from typing import Any

from records.query import Condition, Named, Query, all_of
from records.schema import Record
from records.view import View

# So many values are read in turn for a first page, which mostly spares counting them all.
_TRIED_FIRST = 4


def items_as_listed(view: View, query: Query) -> list[Record]:
    """As `View.items`, for a query of whole records. Empty values still come last, and ties in order of creation."""
    field = view.entity(query.entity).fields.get(query.sort[0].path) if len(query.sort) == 1 else None
    if field is None or not (field.is_text and field.values):
        return view.items(query)
    name = field.name
    order = [*(reversed(field.values) if query.sort[0].descending else field.values), None]

    def ranked(records: list[Record]) -> list[Record]:
        return sorted(records, key=lambda record: order.index(record[name]))

    def having(values: Sequence[Any], offset: int, limit: int) -> list[Record]:
        test = Condition(name, "in", tuple(values)) if values[1:] else Condition(name, "eq", values[0])
        found = view.items(Query(query.entity, all_of(test, query.filter), limit=limit, offset=offset))
        return ranked(found)

    # A search for a rare word reads every row, and should do so once.
    if query.filter and len(items := view.items(Query(query.entity, query.filter, limit=query.limit))) < query.limit:
        return ranked(items)[query.offset :]
    items = []
    for value in order[: 1 if query.offset else _TRIED_FIRST]:
        if len(items := items + having([value], query.offset, query.limit - len(items))) == query.limit:
            return items
    counts = _counts(view, query, name, len(order))
    # The page may begin and end within a value's rows. Those of the values between are all on it, and come at once.
    first, between, last, passed = list[Record](), [], list[Record](), 0
    end = query.offset + query.limit
    for value in order:
        start, passed = passed, passed + counts.get(value, 0)
        if start < query.offset < passed:
            first = having([value], query.offset - start, query.limit)
        elif query.offset <= start < passed <= end:
            between.append(value)
        elif query.offset <= start < end < passed:
            last = having([value], 0, end - start)
    return [*first, *(having(between, 0, query.limit) if between else ()), *last][: query.limit]


def _counts(view: View, query: Query, name: str, most: int) -> dict[Any, int]:
    rows = Named(f"{name}_count", "count()")
    groups = view.items(Query(query.entity, query.filter, limit=most, group_by=(name,), metrics=(rows,)))
    return {group[name]: group[rows.name] for group in groups}
