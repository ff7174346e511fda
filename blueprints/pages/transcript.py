"""A conversation's events as HTML. A live turn and a reloaded one both come through here."""

from math import ceil
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from agent.custom.settings import CustomAgent, OutputPreferences
from agent.events import ChoicesOffered, Done, Event, Failed, GateAnswered, Paused, Thinking, ToolFinished, TurnStarted
from agent.gates import Gate
from agent.messages import Result, ToolCall
from agent.planner.diagnosis import word_named_in
from agent.providers.base import Text
from agent.retries import Attempt
from agent.tools.display import shown_result
from agent.tools.loading import LOAD
from agent.tools.toolbox import toolbox
from blueprints.pages import teaching
from blueprints.pages.card_edits import controls
from blueprints.pages.cards import card
from blueprints.pages.prose import prose
from blueprints.pages.results import Place, result_card
from blueprints.pages.steps import Lookups, Step, step_of
from models.database import Database
from records.schema import Entity
from records.view import View


class Transcript:
    """Takes events in their order, with each reply's text whole. It needs no request."""

    def __init__(self, templates: Environment, database: Database, view: View, agent: CustomAgent | None) -> None:
        self.macros: Any = templates.get_template("chat/entries.html").module
        self.changes: Any = templates.get_template("chat/changes.html").module
        self._results: Any = templates.get_template("chat/results.html").module
        self._templates = templates
        self._database = database
        # A trial leaves nothing behind.
        self._may_teach = view.principal.is_admin and not (agent and agent.status == "trial")
        self._unknown_word = ""
        self._preferences = agent.settings.output_preferences if agent else OutputPreferences()
        self.view = view
        self._turn = TurnStarted("", 0, "")
        self._no_call_yet = False
        self._model_spoke = False
        self._asked = ""
        self._has_saved = False
        self._lookups = Lookups()
        # The call whose gate has been shown, and so already has its step.
        self._gated = ""

    def resume(self, attempt: Attempt) -> None:
        """For the events that follow an answer to a gate, which come without the start of their turn."""
        self._asked, self._has_saved = attempt.asked.text, attempt.has_saved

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
                self._asked, self._has_saved, self._lookups = event.message, False, Lookups()
                question = self.macros.question(event.message, turn=event.turn_number)
                return question + (self.macros.stand_in() if event.to_stand_in else "")
            case Thinking():
                self._lookups.next_reply()
            case GateAnswered(gate):
                self._turn = TurnStarted(gate.session_id, gate.turn.number, "")
                self._gated = gate.call.id
            case Text():
                self._model_spoke |= event.markdown
                self._unknown_word = word_named_in(event.text) if self._may_teach and not event.markdown else ""
                return self.macros.reply(prose(event.text, markdown=event.markdown), source=event.text)
            case ToolFinished() if event.call.name != LOAD:
                self._no_call_yet = False
                self._has_saved |= "change_id" in event.result
                note = self.macros.question(event.result["user_note"]) if "user_note" in event.result else ""
                return (
                    Markup(note)
                    + self._step(event.call, event.result)
                    + Markup(self._outcome(event.call, event.result))
                )
            case ChoicesOffered():
                return self.macros.choices(event.choices)
            case Paused():
                return self._proposal(event.gate) + self._gate(event.gate)
            case Failed():
                return self.macros.failure(event.message, self._turn.message * event.has_stand_in) + self._retry()
            case Done(stopped=True):
                return self.macros.aside("Stopped.") + self._retry()
            case Done() if self._model_spoke and self._no_call_yet:
                # A model may claim to have looked something up or saved it.
                return self.macros.aside("No records were read or changed.")
            case Done() if self._model_spoke:
                return self.macros.account(event.changes)
            case Done() if self._unknown_word and self._no_call_yet:
                place = (self._turn.session_id, self._turn.turn_number)
                return teaching.offer(self._templates, self._database, self.view, *place, self._unknown_word)
        return ""

    def _retry(self) -> Any:
        return "" if self._has_saved or not self._asked else self.macros.retry(self._turn.turn_number, self._asked)

    def _proposal(self, gate: Gate) -> Any:
        folds = self._lookups.behind(gate.call, is_change=True)
        self._gated, self._lookups = gate.call.id, Lookups()
        return self.macros.step(
            gate.call, Step("Proposed an undo" if gate.change.undoes else "Proposed a change"), folds
        )

    def _step(self, call: ToolCall, result: Result) -> Any:
        was_answered = result["success"] or result.get("rejected") or "propose_again" in result
        if result.get("repeated") or (call.id == self._gated and was_answered):
            return ""
        # After a call that failed, what was found before it may be all the answer that there is.
        folds = self._lookups.behind(call, is_change="change_id" in result) if result["success"] else []
        if result["success"] and "change_id" not in result:
            self._lookups.add(call, result)
        return self.macros.step(call, step_of(call, result, self._entity(call, result)), folds)

    def _entity(self, call: ToolCall, result: Result) -> Entity | None:
        tool, entities = toolbox(self.view.shape).get(call.name), self.view.shape.entities
        of_that_type = (each for each in entities.values() if each.type == result.get("schema"))
        return tool.entity if tool else entities.get(result.get("entity", "")) or next(of_that_type, None)

    def _gate(self, gate: Gate) -> Any:
        offered = controls(self.view, gate) if gate.status == "waiting" else []
        seconds_left = ceil((gate.expires_at - self.view.now).total_seconds())
        return self.changes.gate_card(gate, card(self.view, gate.change), offered, seconds_left)

    def _outcome(self, call: ToolCall, result: Result) -> Any:
        if result.get("repeated"):
            return self.macros.aside("The assistant proposed that again. Your answer stands, and nothing more changed.")
        if not result["success"]:
            # Its card or its step says why.
            return ""
        if "change_id" not in result:
            place = Place(self._turn.session_id, self._turn.turn_number, call.id)
            found = result_card(self._database, self.view, place, call, result, self._turn.message)
            return self._results.found(found.as_preferred(self._preferences))
        created = shown_result(self.view, call, result) if result["operation"] == "create" else None
        entity = self._entity(call, result)
        [standing] = self.view.standings([result["change_id"]]).values()
        return self.changes.receipt(self._turn.session_id, result, entity, created and created.grid, standing)
