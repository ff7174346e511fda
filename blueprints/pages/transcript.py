"""A conversation's events as HTML. A live turn and a reloaded one both come through here."""

from math import ceil
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from agent.custom.settings import CustomAgent, OutputPreferences
from agent.events import ChoicesOffered, Done, Event, Failed, GateAnswered, Paused, ToolFinished, TurnStarted
from agent.gates import Gate
from agent.messages import Result, ToolCall
from agent.providers.base import Text
from agent.tools.display import shown_result
from agent.tools.loading import LOAD
from agent.tools.toolbox import toolbox
from blueprints.pages.card_edits import controls
from blueprints.pages.cards import card
from blueprints.pages.prose import prose
from blueprints.pages.results import Place, result_card
from models.database import Database
from records.view import View


class Transcript:
    """Takes events in their order, with each reply's text whole. It needs no request."""

    def __init__(self, templates: Environment, database: Database, view: View, agent: CustomAgent | None) -> None:
        self.macros: Any = templates.get_template("chat/entries.html").module
        self.changes: Any = templates.get_template("chat/changes.html").module
        self._results: Any = templates.get_template("chat/results.html").module
        self._database = database
        self._preferences = agent.settings.output_preferences if agent else OutputPreferences()
        self.view = view
        self._turn = TurnStarted("", 0, "")
        self._no_call_yet = False
        self._model_spoke = False

    @property
    def session_id(self) -> str:
        return self._turn.session_id

    def entry(self, event: Event) -> Markup:
        """Empty for an event that leaves no trace."""
        return Markup(self._entry(event))

    def _entry(self, event: Event) -> Any:
        match event:
            case TurnStarted():
                self._turn, self._no_call_yet, self._model_spoke = event, True, False
                return self.macros.question(event.message) + (self.macros.stand_in() if event.to_stand_in else "")
            case GateAnswered(gate):
                self._turn = TurnStarted(gate.session_id, gate.turn.number, "")
            case Text():
                self._model_spoke |= event.markdown
                return self.macros.reply(prose(event.text, markdown=event.markdown))
            case ToolFinished() if event.call.name != LOAD:
                self._no_call_yet = False
                note = self.macros.question(event.result["user_note"]) if "user_note" in event.result else ""
                return Markup(note) + Markup(self._outcome(event.call, event.result))
            case ChoicesOffered():
                return self.macros.choices(event.choices)
            case Paused():
                return self._gate(event.gate)
            case Failed():
                return self.macros.failure(event.message, self._turn.message * event.has_stand_in)
            case Done(stopped=True):
                return self.macros.aside("Stopped.")
            case Done() if self._model_spoke and self._no_call_yet:
                # A model may claim to have looked something up or saved it.
                return self.macros.aside("No records were read or changed.")
            case Done() if self._model_spoke:
                return self.macros.account(event.changes)
        return ""

    def _gate(self, gate: Gate) -> Any:
        offered = controls(self.view, gate) if gate.status == "waiting" else []
        seconds_left = ceil((gate.expires_at - self.view.now).total_seconds())
        return self.changes.gate_card(gate, card(self.view, gate.change), offered, seconds_left)

    def _outcome(self, call: ToolCall, result: Result) -> Any:
        tool = toolbox(self.view.shape).get(call.name)
        entity = tool.entity if tool else self.view.shape.entities.get(result.get("entity", ""))
        if result.get("rejected"):
            # Its card says so.
            return ""
        if result.get("repeated"):
            return self.macros.aside("The assistant proposed that again. Your answer stands, and nothing more changed.")
        if "propose_again" in result:
            return ""
        if not result["success"]:
            return self.macros.failed_call(result, entity)
        if "change_id" not in result:
            place = Place(self._turn.session_id, self._turn.turn_number, call.id)
            found = result_card(self._database, self.view, place, call, result, self._turn.message)
            return self._results.found(found.as_preferred(self._preferences))
        created = shown_result(self.view, call, result) if result["operation"] == "create" else None
        [standing] = self.view.standings([result["change_id"]]).values()
        return self.changes.receipt(self._turn.session_id, result, entity, created and created.grid, standing)
