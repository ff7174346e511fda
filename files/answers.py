"""Runs a query again in full, as a table for a file or a chart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from files.output.table import Table
from records.analysis.formulas import Call, Name, written
from records.analysis.labels import heading
from records.analysis.results import Outline
from records.names import in_sentence
from records.query import Query
from records.readings import describe_query
from records.view import View

MAX_EXPORT_ROWS = 1_000_000

Rows = Sequence[Sequence[Any]]


@contextmanager
def answer_table(
    view: View,
    query: Query,
    title: str | None = None,
    most: int = MAX_EXPORT_ROWS,
    *,
    with_keys: bool = True,
    on_batch: Callable[[], None] = lambda: None,
) -> Iterator[Table]:
    """A reference shows as its record's title and, `with_keys`, also as the key that it was imported with."""
    query = query.whole()
    reading = heading(describe_query(view, query))
    query, titles = _titled(view, query)
    outline = view.outline(query)
    fields = dict(outline.entity.fields)
    places = {name: place for place, name in enumerate(fields)}
    # By the title's place, that of the key which stands in for it where the record is missing.
    stand_ins: dict[int, int] = {}
    for key, shown in titles.items():
        reference = outline.entity.reference_in(key)
        assert reference is not None
        fields[shown] = replace(fields[shown], label=reference.label, aliases=(key,))
        if reference.to != "uuid" and with_keys:
            label = fields[key].label if fields[key].label != reference.label else f"{reference.label} (key)"
            fields[key] = replace(
                fields[key], label=label, form=fields[key].form or ("label" if fields[key].is_number else "")
            )
        else:
            del fields[key]
            stand_ins |= {} if reference.to == "uuid" else {places[shown]: places[key]}
    kept = [places[name] for name in fields]

    def narrowed(batches: Iterable[list[Any]]) -> Iterator[Rows]:
        for rows in batches:
            on_batch()
            for shown, key in stand_ins.items():
                for row in rows:
                    row[shown] = row[shown] or (None if row[key] is None else str(row[key]))
            yield rows if len(kept) == len(places) else [[row[place] for place in kept] for row in rows]

    keys = tuple(titles.get(name, name) for name in outline.keys)
    with view.everything(query, most) as (total, batches):
        title = title or _title(view, query, outline)
        yield Table(title, reading, list(fields.values()), total, narrowed(batches), view.now, keys)


def _titled(view: View, query: Query) -> tuple[Query, dict[str, str]]:
    """With a column for the title after each that holds a reference, and the names of those pairs."""
    outline = view.outline(query)
    entity, titles, select = outline.entity, dict(outline.titles), []
    is_whole_record = not (query.select or query.is_summary)
    for name, field in entity.fields.items():
        if field.automatic and is_whole_record:
            continue
        select.append(name)
        reference = entity.reference_in(name)
        if reference is None or name in titles:
            continue
        if reference.to == "uuid" or view.entity(reference.target).title_fields not in ((), (reference.to,)):
            titles[name] = written(Call("title", (Name(name),)))
            select.append(titles[name])
    return replace(query, select=tuple(select) or ("uuid",)), titles


def _title(view: View, query: Query, outline: Outline) -> str:
    if not query.is_summary:
        return heading(view.entity(query.entity).noun(2))
    labels = {name: in_sentence(field.label) for name, field in outline.entity.fields.items()}
    figures = [label for name, label in labels.items() if name not in outline.keys and not name.startswith("title(")]
    figures = [label for label in figures if label not in (labels[key] for key in outline.keys)]
    if not outline.keys or not figures:
        return heading(figures[0] if len(figures) == 1 else view.entity(query.entity).noun(2))
    return heading(f"{figures[0]} by {' and '.join(labels[key] for key in outline.keys)}")
