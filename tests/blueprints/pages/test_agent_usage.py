import json
import re
from datetime import datetime
from html import unescape
from uuid import uuid4

import pytest
from sqlalchemy import insert

from agent.custom.store import find_agent
from models.agents import MeteredMessage
from tests.blueprints.pages.test_agent_builder import FORM
from tests.blueprints.pages.visiting import Chat, rows, signed_in, words
from tests.support.agents import Agent


def meter(agent, person, at, spent=1):
    admin = agent.admin.principal
    with person.world.database.write() as session:
        owners = {"agent_id": find_agent(session, admin, agent.id).key, "user_id": person.user_id}
        figures = {"credits": spent, "input_tokens": 1000 * spent, "output_tokens": 10 * spent}
        row = {"id": str(uuid4()), "turn": 1, "tier": "Smart", "created_at": datetime.fromisoformat(at)}
        session.execute(insert(MeteredMessage), row | owners | figures)


def shown(person, query=""):
    """The rows of the three tables, and the chart's figures by series."""
    html = signed_in(person).get(f"/agents/usage?{query}").text
    chart = re.search(r'data-chart="([^"]*)"', html)
    series = json.loads(unescape(chart[1]))["series"] if chart else []
    return rows(html), {each["name"]: [point["y"] for point in each["points"]] for each in series}


@pytest.mark.both_databases
def test_usage_is_summed_by_agent_user_and_the_viewers_day(shop):
    viewer = shop.world.user("ny@example.com", "domain_admin", timezone="America/New_York")
    books, gone = (Agent(shop.admin, "order", name=name) for name in ("Books", "Gone"))
    # 8 March has 23 hours in New York.
    for at in ("07T04:59:59", "07T05:00", "08T04:59:59", "08T05:00", "09T03:59:59", "10T04:00"):
        meter(books, shop.sales, f"2026-03-{at}Z")
    meter(gone, shop.member, "2026-03-09T04:00Z", 7)
    gone.delete()
    shop.world.apply({"schemas": [{"name": "Thing"}]}, domain="other")
    stranger = shop.world.user("far@example.com", "domain_admin", domain="other")
    foreign = Agent(stranger, "thing")
    meter(foreign, stranger, "2026-03-08T12:00Z")

    period = "period=custom&since=2026-03-07&until=2026-03-09"
    lines, series = shown(viewer, period)
    assert lines[:2] == [["Gone (deleted)", "7", "1", "7,000", "70"], ["Books", "4", "4", "4,000", "40"]]
    assert [line[1:3] for line in lines[2:]] == [["7", "1"], ["4", "4"], ["7", "1"], ["2", "2"], ["2", "2"]]
    assert series == {"Gone (deleted)": [0, 0, 7], "Books": [2, 2, 0]}
    assert shown(viewer, f"{period}&agent={gone.id}&measure=tokens")[1] == {"Gone (deleted)": [0, 0, 7070]}
    assert shown(viewer, f"{period}&user={shop.sales.principal.user_uuid}")[1] == {"Books": [2, 2, 0]}
    assert sum(shown(viewer, "period=365")[1]["Books"]) == 6
    assert signed_in(viewer).get(f"/agents/usage?agent={foreign.id}").status_code == 404


def test_the_planners_messages_are_drawn_and_trials_are_one_line(shop):
    assert "No messages in this period" in signed_in(shop.admin).get("/agents/usage").text
    for number, admin in enumerate((shop.admin, shop.outsider)):
        Chat(admin, f"trial-{number}").send("list orders", **FORM, trial="true")
    for _ in range(9):
        meter(Agent(shop.admin, "order"), shop.sales, "2026-07-15T01:00Z", 0)
    lines, series = shown(shop.admin, "period=7")
    assert [line[:3] for line in lines[:3]] == [
        ["Trials in the builder", "0", "2"],
        ["Helper", "0", "1"],
        ["Helper (2)", "0", "1"],
    ]
    assert (len(series), series["3 other agents"], sum(map(sum, series.values()))) == (8, [0] * 6 + [3], 11)
    assert shown(shop.admin, "period=7&agent=trials")[1] == {"Trials in the builder": [0] * 6 + [2]}
    assert "No credits were used." in signed_in(shop.admin).get("/agents/usage?measure=credits").text

    for days, problem in [
        ("since=2026-02-02&until=2026-02-01", "ends before it begins"),
        ("since=2020-01-01", "at most 366 days"),
        ("since=9999-12-31&until=9999-12-31", "between the years"),
    ]:
        response = signed_in(shop.admin).get(f"/agents/usage?period=custom&{days}")
        assert (response.status_code, problem in words(response.text)) == (422, True)
