"""What an administrator says about an agent, and the agent that it makes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StrictBool, StringConstraints, model_validator

from records.data_scope import DataScope, entity_called, field_called
from records.document import MAX_FIELDS, Strict, Text
from records.errors import InvalidError, quoted
from records.policy import Shape
from records.principal import Principal
from records.schema import Entity

LONGEST_PROMPT = 8000
MOST_SUGGESTIONS = 5

_STEWARDS_OWN = ("id", "created_at", "updated_at", "created_by")

Tier = Literal["Fast", "Smart", "Expert", "Premium"]
Status = Literal["active", "inactive", "draft"]

Name = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
SystemPrompt = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_PROMPT)]
_Words = Annotated[Text, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class _Part(Strict):
    model_config = ConfigDict(use_attribute_docstrings=True)


class ScopeSettings(_Part):
    tables: Annotated[tuple[_Words, ...], Field(min_length=1, max_length=1000)]
    """Names match whatever their case and punctuation."""
    fields: dict[_Words, Annotated[tuple[_Words, ...], Field(min_length=1, max_length=MAX_FIELDS + 3)]] = Field({})
    """By table: its only fields, beside uuid."""
    read_only: StrictBool = True

    @model_validator(mode="before")
    @classmethod
    def _null_is_not_given(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


class OutputPreferences(_Part):
    default_format: Literal["table", "chart", "text"] = "table"
    """chart also draws each grouped answer. text gives rows as lines of text."""
    chart_enabled: StrictBool = True

    @property
    def draws_by_default(self) -> bool:
        return self.chart_enabled and self.default_format == "chart"


class AgentSettings(_Part):
    name: Name
    system_prompt: SystemPrompt
    """Instructions for a language model. The built-in planner does not read them."""
    data_scope: ScopeSettings
    description: Annotated[Text, StringConstraints(strip_whitespace=True, max_length=1000)] = ""
    category: Annotated[Text, StringConstraints(strip_whitespace=True, max_length=100)] = ""
    model: Tier = "Fast"
    status: Status = "draft"
    welcome_message: Annotated[Text, StringConstraints(strip_whitespace=True, max_length=2000)] = ""
    suggested_prompts: Annotated[tuple[_Words, ...], Field(max_length=MOST_SUGGESTIONS)] = ()
    output_preferences: OutputPreferences = OutputPreferences()

    @model_validator(mode="before")
    @classmethod
    def _as_it_was_read(cls, given: dict[str, Any]) -> dict[str, Any]:
        """An agent may be sent back whole. Any other unknown key is refused."""
        return {key: value for key, value in given.items() if key not in _STEWARDS_OWN}


@dataclass(frozen=True)
class CustomAgent:
    """`meanings` has, for each table as it was written, its `entity` and what each of its written `fields` means."""

    key: int
    id: str
    status: Status | Literal["trial", "deleted"]
    settings: AgentSettings
    meanings: Mapping[str, Any]
    creator_uuid: str
    created_at: datetime
    updated_at: datetime

    @cached_property
    def scope(self) -> DataScope:
        entities = ((each["entity"], frozenset(each["fields"].values()) or None) for each in self.meanings.values())
        return DataScope(tuple(entities), self.settings.data_scope.read_only)

    def limiting(self, principal: Principal) -> Principal:
        return replace(principal, scope=self.scope)

    def scope_seen_in(self, shape: Shape) -> dict[str, Any]:
        """As it was written, without any table or field that the reader does not know of."""
        tables = {name: each for name, each in self.meanings.items() if each["entity"] in shape.entities}
        fields = {
            name: [
                written for written, field in each["fields"].items() if field in shape.entities[each["entity"]].fields
            ]
            for name, each in tables.items()
            if each["fields"]
        }
        seen = [name for name in tables if fields.get(name) != []]
        limits = {name: fields[name] for name in seen if name in fields}
        return {"tables": seen, **({"fields": limits} if limits else {}), "read_only": self.scope.read_only}


def meanings_of(scope: ScopeSettings, entities: Mapping[str, Entity]) -> dict[str, Any]:
    """Raises for a name that means nothing, since a mistyped limit must never pass."""
    written: dict[str, str] = {}
    for name in scope.tables:
        written.setdefault(entity_called(name, entities.values()), name)
    fields: dict[str, dict[str, str]] = {entity: {} for entity in written}
    for name, names in scope.fields.items():
        if (entity := entity_called(name, entities.values())) not in written:
            raise InvalidError(f"data_scope.fields names {quoted(name)}, which is not among its tables.")
        fields[entity] |= {each: field_called(each, entities[entity]) for each in names}
    return {name: {"entity": entity, "fields": fields[entity]} for entity, name in written.items()}
