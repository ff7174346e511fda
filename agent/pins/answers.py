"""What a pin shows today. Every word of it comes from the view, so none names what has since been hidden."""

from dataclasses import asdict, dataclass, replace

from agent.messages import ToolCall
from agent.pins.board import Pin, PinKind
from agent.tools.display import Shown, charts_for, shown_page
from files.exports import Drawing, Exporter, Part
from files.output.charts import Chart
from records.analysis.labels import heading
from records.errors import InvalidError, LimitError, RefusedError
from records.names import in_sentence
from records.query import DEFAULT_LIMIT, Query
from records.readings import describe_query
from records.view import View

# Of a list whose other rows are a click away.
LISTED_ROWS = 10

_UNANSWERABLE = "This can no longer be answered: your access has changed, or something that it needs was removed."


@dataclass(frozen=True)
class Answer:
    """`kind` is the pin's, unless its chart cannot be drawn today."""

    kind: PinKind
    reading: str
    shown: Shown
    chart: Chart | None
    # Those that suit it today, each with how it would be drawn.
    kinds: dict[PinKind, Drawing | None]
    # The plain list of the records behind it, if there is one.
    listing: Query | None
    notes: tuple[str, ...] = ()

    @property
    def is_everything(self) -> bool:
        """Whether it is all the records of its entity."""
        return self.shown.query.whole() == Query(self.shown.query.entity)


def kind_shown(query: Query) -> PinKind:
    """That of a card with no chart."""
    return "number" if _is_totals(query) or not query.limit else "table"


def title_of(view: View, pin: Pin) -> str:
    """Reads no records. Only the user's own words outlast the right to run the query."""
    try:
        outline = view.outline(pin.query)
    except RefusedError:
        return pin.title if pin.is_renamed else "Unavailable pin"
    if pin.title:
        return pin.title
    noun = view.entity(pin.query.entity).noun(2)
    labels = {name: in_sentence(field.label) for name, field in outline.entity.fields.items()}
    figures = [noun if name == "count" else labels[name] for name in outline.figures if pin.query.is_summary]
    subject = figures[0] if len(figures) == 1 or (figures and outline.keys) else noun
    keys = " and ".join(labels[name] for name in outline.keys)
    return heading(f"{subject} by {keys}" if keys else subject)


def answer(view: View, pin: Pin, most_columns: int) -> Answer:
    try:
        return _answer(view, pin, most_columns)
    except LimitError:
        raise
    except RefusedError as error:
        # Its message would quote the name that is gone.
        raise InvalidError(_UNANSWERABLE) from error


def _answer(view: View, pin: Pin, most_columns: int) -> Answer:
    # "The second largest" is a question of its own, while a later page is the same one.
    query = pin.query if pin.query.offset and 0 < pin.query.limit < DEFAULT_LIMIT else pin.query.whole()
    if pin.kind not in ("number", "table"):
        query = query.whole()
    reading, listing = describe_query(view, query), _listing(view, query)
    kind, notes = pin.kind, tuple[str, ...]()
    if kind not in ("number", "table"):
        try:
            chart, total = Exporter(view).chart(Part(query, title_of(view, pin), pin.drawing))
        except InvalidError:
            kind, notes = "table", ("The chart cannot be drawn from today’s answer, so here are its rows.",)
        else:
            shown = Shown(query, {"count": 0, "total": total}, None)
            return Answer(kind, reading, shown, chart, _kinds(view, pin, shown), listing, chart.notes)
    if kind == "number" and not _is_totals(query):
        query = replace(query, limit=0)
    elif listing and not (query.top or query.offset or query.is_summary):
        query = replace(query, limit=LISTED_ROWS)
    page = view.run(query)
    result = {"items": page.items, "count": len(page.items), "total": page.total}
    shown = replace(shown_page(view, query, result, most_columns), query=pin.query)
    return Answer(kind, reading, shown, None, _kinds(view, pin, shown), listing, notes if page.total else ())


def _kinds(view: View, pin: Pin, shown: Shown) -> dict[PinKind, Drawing | None]:
    """Its charts are those of a card that shows the same one."""
    kinds: dict[PinKind, Drawing | None] = {}
    if kind_shown(pin.query) == "number" or not (pin.query.is_summary or pin.query.whole().top):
        kinds["number"] = None
    if not _is_totals(pin.query):
        kinds["table"] = None
    call = ToolCall(name="render_chart", arguments=asdict(pin.drawing) if pin.drawing else {})
    drawn = {"chart": {"kind": pin.drawing.kind, "title": None}} if pin.drawing else {}
    for kind, part in charts_for(view, call, replace(shown, result=shown.result | drawn)).items():
        kinds[kind] = part.drawing or None
    return kinds


def _listing(view: View, query: Query) -> Query | None:
    if query.source or query.links or query.group_by or query.having:
        return None
    plain = Query(query.entity, query.filter, sort=() if query.is_summary else query.sort[:1])
    return plain if view.is_plain(plain) else None


def _is_totals(query: Query) -> bool:
    """Whether its answer is always one row of figures."""
    if query.is_grouped:
        return not query.group_by
    return query.source is not None and _is_totals(query.source)
