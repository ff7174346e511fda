"""What /v1/agents answers, in its own envelopes."""

from datetime import datetime
from typing import Literal

from agent.custom.settings import OutputPreferences, Status, Tier
from blueprints.openapi.answers import Answer, Choice, Confirmation, File, Json, QuotaDetail, Receipt


class Cause(Answer):
    code: str
    message: str
    request_id: str


class AgentError(Answer):
    error: Cause
    detail: QuotaDetail | None = None
    """Of a 402."""


class Meta(Answer):
    request_id: str


class PageMeta(Meta):
    total: int
    next_cursor: str | None


class AgentSummary(Answer):
    id: str
    name: str
    description: str
    category: str
    status: Status
    model: Tier
    created_at: datetime
    updated_at: datetime


class SeenScope(Answer):
    """Without the tables and fields that are hidden from the reader."""

    tables: list[str]
    fields: dict[str, list[str]] | None = None
    read_only: bool


class Agent(AgentSummary):
    system_prompt: str
    data_scope: SeenScope
    output_preferences: OutputPreferences
    welcome_message: str
    suggested_prompts: list[str]
    created_by: str


class ConversationMessage(Answer):
    id: str
    conversation_id: str
    role: Literal["user", "assistant"]
    content: str
    content_type: Literal["text", "markdown"]
    credits_consumed: int | None = None
    model_used: Tier | None = None
    confirmation: Confirmation | None = None
    created_at: datetime


class AgentReply(ConversationMessage):
    choices: list[Choice] | None
    changes: list[Receipt]
    files: list[File] | None
    charts: list[Json]
    error: str | None
    """Set where the turn failed after it had begun."""


class ConversationSummary(Answer):
    id: str
    agent_id: str
    title: str
    message_count: int
    total_credits: int
    created_at: datetime
    last_message_at: datetime


class Conversation(ConversationSummary):
    messages: list[ConversationMessage]


class OneAgent(Answer):
    data: Agent
    meta: Meta


class AgentList(Answer):
    data: list[AgentSummary]
    meta: PageMeta


class OneReply(Answer):
    data: AgentReply
    meta: Meta


class OneConversation(Answer):
    data: Conversation
    meta: Meta


class ConversationList(Answer):
    data: list[ConversationSummary]
    meta: PageMeta
