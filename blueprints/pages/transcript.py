"""A conversation's events as HTML. A live turn and a reloaded one both come through here."""

from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from agent.events import ChoicesOffered, Done, Event, Failed, Paused, ToolFinished, TurnStarted
from agent.messages import Result, ToolCall
from agent.providers.base import Text
from agent.tools.display import result_grid
from agent.tools.toolbox import toolbox
from blueprints.pages.cards import card
from blueprints.pages.prose import prose
from records.view import View

_MOST_COLUMNS = 6


class Transcript:
    """Takes events in their order, with each reply's text whole. It needs no request."""

    def __init__(self, templates: Environment, view: View) -> None:
        self.macros: Any = templates.get_template("chat/entries.html").module
        self.view = view
        self._no_call_yet = False
        self._model_spoke = False

    def entry(self, event: Event) -> Markup:
        """Empty for an event that leaves no trace."""
        return Markup(self._entry(event))

    def _entry(self, event: Event) -> Any:
        match event:
            case TurnStarted():
                self._no_call_yet, self._model_spoke = True, False
                return self.macros.question(event.message)
            case Text():
                self._model_spoke |= event.markdown
                return self.macros.reply(prose(event.text, markdown=event.markdown))
            case ToolFinished():
                self._no_call_yet = False
                return self._outcome(event.call, event.result)
            case ChoicesOffered():
                return self.macros.choices(event.choices)
            case Paused():
                return self.macros.gate_card(event.gate, card(self.view, event.gate.change))
            case Failed():
                return self.macros.failure(event.message)
            case Done(stopped=True):
                return self.macros.aside("Stopped.")
            case Done() if self._model_spoke and self._no_call_yet:
                # A model may claim to have looked something up or saved it.
                return self.macros.aside("No records were read or changed.")
        return ""

    def _outcome(self, call: ToolCall, result: Result) -> Any:
        tool = toolbox(self.view.shape).get(call.name)
        entity = tool.entity if tool else None
        if result.get("rejected"):
            # Its card says so.
            return ""
        if not result["success"]:
            return self.macros.failed_call(result, entity)
        if "change_id" not in result:
            return self.macros.found(result, entity, result_grid(self.view, call, result, _MOST_COLUMNS))
        created = result_grid(self.view, call, result) if result["operation"] == "create" else None
        return self.macros.receipt(result, entity, created)
