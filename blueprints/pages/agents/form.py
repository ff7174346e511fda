"""The builder's form: what it holds, sound or not, and the settings that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from flask import request
from pydantic import ValidationError

from agent.custom.settings import AgentSettings, CustomAgent
from agent.custom.store import Builder
from blueprints import identity
from blueprints.pages.managing import definitions, tidy
from blueprints.services import services
from records.errors import InvalidError
from records.schema import Entity

_TEXTS = ("name", "description", "category", "system_prompt", "welcome_message")
_LABELS = {
    "name": "The name",
    "description": "The description",
    "category": "The category",
    "system_prompt": "The text of the instructions",
    "welcome_message": "The welcome message",
    "suggested_prompts": "A suggested prompt",
    "model": "The tier",
    "output_preferences": "The way to show answers",
    "data_scope": "The choice of tables",
}
_IF_EMPTY = {"name": "Give the agent a name.", "system_prompt": "Write the agent some instructions."}


class FormError(InvalidError):
    """`problems` are by setting."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__(" ".join(problems.values()))
        self.problems = problems


@dataclass(frozen=True)
class AgentForm:
    name: str = ""
    description: str = ""
    category: str = ""
    system_prompt: str = ""
    welcome_message: str = ""
    suggested_prompts: tuple[str, ...] = ()
    model: str = "Fast"
    default_format: str = "table"
    chart_enabled: bool = True
    read_only: bool = True
    # By entity: the fields that were chosen, or None for all.
    tables: Mapping[str, tuple[str, ...] | None] = field(default_factory=dict)

    def settings(self, entities: Mapping[str, Entity]) -> AgentSettings:
        """Those of a draft. Raises with every problem at once."""
        written = {_unmistakable(name, entities): fields for name, fields in self.tables.items()}
        limited = {name: fields for name, fields in written.items() if fields is not None}
        given = {
            **{name: getattr(self, name) for name in (*_TEXTS, "suggested_prompts", "model")},
            "data_scope": {"tables": list(written), "fields": limited, "read_only": self.read_only},
            "output_preferences": {"default_format": self.default_format, "chart_enabled": self.chart_enabled},
        }
        try:
            return AgentSettings.model_validate(given)
        except ValidationError as error:
            found = {str(each["loc"][0]): self._in_words(each, entities) for each in reversed(error.errors())}
            raise FormError(dict(reversed(found.items()))) from error

    def _in_words(self, problem: Mapping[str, Any], entities: Mapping[str, Entity]) -> str:
        setting, kind = problem["loc"][0], problem["type"]
        if setting == "data_scope" and not self.tables:
            return "Choose at least one table for the agent to see."
        bare = [entities[name].label for name, fields in self.tables.items() if fields == () and name in entities]
        if setting == "data_scope" and bare:
            return f"Tick at least one field of {', '.join(bare)}, or choose “All fields”."
        if kind == "string_too_short" and setting in _IF_EMPTY:
            return _IF_EMPTY[setting]
        if kind == "string_too_long":
            return f"{_LABELS[setting]} may have at most {problem['ctx']['max_length']:,} characters."
        if kind == "string_pattern_mismatch":
            return f"{_LABELS[setting]} holds a character that cannot be stored."
        return f"{_LABELS[setting]} is not valid: {problem['msg']}."


def form_of(agent: CustomAgent) -> AgentForm:
    settings = agent.settings
    return AgentForm(
        **{name: getattr(settings, name) for name in (*_TEXTS, "suggested_prompts", "model")},
        **settings.output_preferences.model_dump(),
        read_only=agent.scope.read_only,
        tables={name: None if fields is None else tuple(fields) for name, fields in agent.scope.entities},
    )


def posted_form() -> AgentForm:
    form = request.form
    texts: dict[str, Any] = {name: tidy(form.get(name, "")) for name in (*_TEXTS, "model", "default_format")}
    return AgentForm(
        **texts,
        suggested_prompts=tuple(filter(None, map(tidy, form.getlist("suggested_prompts")))),
        chart_enabled="chart_enabled" in form,
        read_only=form.get("access") != "write",
        tables={
            name: tuple(form.getlist(f"fields.{name}")) if form.get(f"limit.{name}") else None
            for name in form.getlist("table")
        },
    )


def posted_trial() -> CustomAgent:
    """The administrator's trial agent, now as the posted form has it. It can be tried before it has any words."""
    form = posted_form()
    form = replace(form, name=form.name or "New agent", system_prompt=form.system_prompt or "Help the user.")
    return Builder(services().records, identity.administrator()).trial(form.settings(definitions().entities))


def _unmistakable(name: str, entities: Mapping[str, Entity]) -> str:
    """A bare name could also mean the table of that name in another namespace."""
    is_shared = name in entities and any(each.type == name != each.name for each in entities.values())
    return f"{entities[name].namespace}:{name}" if is_shared else name
