"""/admin/model: what answers questions, what it is sent, and a test of it."""

from collections.abc import Iterator
from contextlib import closing

from flask import Blueprint, Response, current_app, request

from agent.events import Event, Failed, Heartbeat, Thinking
from agent.listening import listen
from agent.providers.base import Abandonment
from agent.providers.model import LanguageModel
from agent.providers.probe import STEPS, Finding, Probe
from agent.runner import Events
from blueprints import identity
from blueprints.exchange import event_stream
from blueprints.pages.shell import render_page
from blueprints.services import services
from records.errors import NotFoundError

blueprint = Blueprint("model", __name__, url_prefix="/admin/model")


@blueprint.get("")
def index() -> str:
    identity.administrator()
    return render_page("admin/model.html", identity.view(), models=list(_models().values()))


@blueprint.post("/test")
def test() -> Response:
    """Streams the list of checks, afresh as each one ends."""
    identity.administrator()
    model = _models().get(request.form.get("provider", ""))
    if model is None:
        raise NotFoundError("That model is not set up here. Reload the page.")
    template, findings = current_app.jinja_env.get_template("admin/model_test.html"), list[Finding]()

    def events() -> Events:
        abandoned = Abandonment()
        yield Thinking(1)
        with closing(listen(Probe(model, abandoned).findings, abandoned, "model-test")) as found:
            for finding in found:
                findings.extend([finding] if finding else [])
                yield Thinking(len(findings) + 1) if finding else Heartbeat()

    def render(event: Event) -> Iterator[str]:
        if not isinstance(event, Heartbeat):
            yield template.render(steps=STEPS, findings=findings, error=isinstance(event, Failed) and event.message)

    return event_stream(events(), render)


def _models() -> dict[str, LanguageModel]:
    """The one that answers comes first."""
    return {name: each for name, each in services().runner.providers.items() if isinstance(each, LanguageModel)}
