"""A conversation's events as HTML. A live turn and a reloaded one both come through here."""

from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from agent.events import ChoicesOffered, Done, Event, Failed, GateAnswered, Paused, ToolFinished, TurnStarted
from agent.messages import Result, ToolCall
from agent.providers.base import Text
from agent.tools.display import shown_result
from agent.tools.toolbox import toolbox
from blueprints.pages.cards import card
from blueprints.pages.prose import prose
from blueprints.pages.results import Place, result_card
from models.database import Database
from records.view import View


class Transcript:
    """Takes events in their order, with each reply's text whole. It needs no request."""

    def __init__(self, templates: Environment, database: Database, view: View) -> None:
        self.macros: Any = templates.get_template("chat/entries.html").module
        self._results: Any = templates.get_template("chat/results.html").module
        self._database = database
        self.view = view
        self._turn = TurnStarted("", 0, "")
        self._no_call_yet = False
        self._model_spoke = False

    def entry(self, event: Event) -> Markup:
        """Empty for an event that leaves no trace."""
        return Markup(self._entry(event))

    def _entry(self, event: Event) -> Any:
        match event:
            case TurnStarted():
                self._turn, self._no_call_yet, self._model_spoke = event, True, False
                return self.macros.question(event.message)
            case GateAnswered(gate):
                self._turn = TurnStarted(gate.session_id, gate.turn.number, "")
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
            place = Place(self._turn.session_id, self._turn.turn_number, call.id)
            return self._results.found(result_card(self._database, self.view, place, call, result, self._turn.message))
        created = shown_result(self.view, call, result) if result["operation"] == "create" else None
        return self.macros.receipt(result, entity, created and created.grid)
