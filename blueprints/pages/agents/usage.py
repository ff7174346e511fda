"""/agents/usage: credits, messages and tokens, by agent, by user and by day."""

from datetime import date, datetime, timedelta
from typing import Literal
from urllib.parse import urlencode

from flask import Blueprint, request

from agent.custom.usage import Totals, Usage, usage
from blueprints import identity
from blueprints.errors import problem_of
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.managing import Page
from blueprints.pages.shell import render_page
from blueprints.services import services
from files.output.charts import MOST_PERIOD_BARS, MOST_SERIES, Chart, chart_of
from files.output.table import Table
from models import jsontext
from records.errors import InvalidError
from records.schema import Field
from records.wording import show

blueprint = Blueprint("usage", __name__)

_DAY = Field("day", "date", "Day", form="day")

Measure = Literal["credits", "messages", "tokens"]


class Asking(Body):
    period: Literal["7", "30", "90", "365", "month", "last_month", "custom"] = "30"
    since: date | None = None
    until: date | None = None
    agent: str = ""
    user: str = ""
    measure: Measure | None = None

    def days(self, today: date) -> tuple[date, date]:
        """The first and the last."""
        if self.period == "custom":
            return self.since or today - timedelta(29), self.until or today
        if self.period == "month":
            return today.replace(day=1), today
        if self.period == "last_month":
            last = today.replace(day=1) - timedelta(1)
            return last.replace(day=1), last
        return today - timedelta(int(self.period) - 1), today


@blueprint.get("/agents/usage")
def index() -> Page:
    admin, view, form, refusal = identity.administrator(), identity.view(), read_form(Asking), None
    first, last = form.days(view.now.date())
    with services().database.read() as session:
        try:
            used = usage(session, admin, first, last, form.agent, form.user)
        except InvalidError as error:
            # Only for the filters' choices.
            refusal, used = error, usage(session, admin, view.now.date(), view.now.date())
    # The planner costs no credits, and a chart of zeros would say nothing.
    measure = form.measure or ("credits" if used.total.credits else "messages")
    chart = _chart(used, measure, view.now) if getattr(used.total, measure) else None
    html = render_page(
        "agents/usage.html",
        view,
        form=form,
        first=first,
        last=last,
        refusal=refusal,
        used=used,
        measure=measure,
        chart=chart and jsontext.plain(chart),
        day_words=lambda day: show(_DAY, day, view.now),
        url_with=lambda **changes: f"{request.path}?{urlencode(request.args.to_dict() | changes)}",
    )
    return html, problem_of(refusal).status if refusal else 200


def _chart(used: Usage, measure: Measure, now: datetime) -> Chart:
    """A series for each agent. The smallest share one, so that every day's whole is drawn."""
    sizes = {party: getattr(totals, measure) for party, totals in used.by_agent.items() if getattr(totals, measure)}
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    alone = ranked if len(ranked) <= MOST_SERIES else ranked[: MOST_SERIES - 1]
    series = {party.name: [party] for party in alone}
    if rest := ranked[len(alone) :]:
        series.setdefault(f"{len(rest):,} other agents", []).extend(rest)
    rows = [
        (day, name, sum(getattr(used.by_day.get(day, {}).get(party, Totals()), measure) for party in parties))
        for day in used.days
        for name, parties in series.items()
    ]
    columns = (_DAY, Field("agent", "string", "Agent"), Field(measure, "integer", measure.capitalize()))
    table = Table(f"{measure.capitalize()} by day", "", columns, len(rows), [rows], now, ("day", "agent"))
    return chart_of(table, "bar" if len(used.days) <= MOST_PERIOD_BARS else "line", "day", [measure], "agent")
