"""What the API answers. These only describe: tests hold real answers against them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from accounts.sign_ins import TokenPair
from agent.sessions import Metrics, Status

Json = dict[str, Any]


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Error(Answer):
    error: str
    """A code, such as not_found."""
    message: str
    """The cause, safe to show."""
    details: Json


class QuotaDetail(Answer):
    error: Literal["quota_exceeded"]
    upgrade_required: bool
    meter: Literal["agent.prompt"]
    limit: int
    used: int
    remaining: int
    message: str


class OverQuota(Error):
    detail: QuotaDetail


class Succeeded(Answer):
    success: Literal[True]


class FileLink(Answer):
    id: str
    filename: str
    mime_type: str
    size: int
    url: str
    """Only the file's owner can fetch it."""


class File(FileLink):
    file_data: str | None
    """In Base64, for a file of up to 5 MB."""


class ToolResult(Answer):
    """Analytics, exports and charts add keys of their own."""

    model_config = ConfigDict(extra="allow")

    success: bool
    operation: str | None
    schema_: Annotated[str | None, Field(alias="schema")]
    items: list[Json]
    count: int
    """How many items there are."""
    total: int
    """How many records match, or were changed."""
    error: str | None = None
    reading: str | None = None
    """The query in words."""
    change_id: str | None = None
    """Of a write, for undoing it."""
    summary: str | None = None
    ignored_fields: list[str] | None = None
    """Read-only fields that were left out of a write."""
    undone_change_id: str | None = None
    file: FileLink | None = None


class Call(Answer):
    name: str
    arguments: Json


class FinishedCall(Call):
    result: ToolResult


class Receipt(Answer):
    change_id: str
    operation: Literal["create", "update", "delete"]
    schema_: Annotated[str, Field(alias="schema")]
    total: int
    summary: str


class Usage(Answer):
    input_tokens: int
    output_tokens: int
    total_tokens: int


class Choice(Answer):
    number: int
    """Send it as the next message to pick this reading."""
    label: str


class AffectedRecord(Answer):
    uuid: str
    title: str
    before: Json
    after: Json


class Confirmation(Answer):
    gate_id: str
    tool_name: str
    tool_arguments: Json
    prompt: str
    affected_records: list[AffectedRecord]
    undoes: str | None
    """The change that this one would take back."""
    ignored_fields: list[str]
    expires_at: datetime


class ChatReply(Answer):
    response: str
    content: str
    """A copy of response."""
    session_id: str
    tool_calls: list[FinishedCall] | None
    changes: list[Receipt]
    """All that was written, whatever the response says."""
    files: list[File] | None
    usage: Usage | None
    choices: list[Choice] | None
    confirmation: Confirmation | None
    """The gate at which the turn waits."""
    error: str | None
    """Set where the turn failed after it had begun."""
    stopped: bool
    correlation_id: str
    domain: str | None = None
    """Only in mode single."""
    project: str | None = None
    """Only in mode single."""


class ResumedReply(ChatReply):
    status: Literal["completed", "waiting_confirmation", "expired", "already_resolved"]
    turn_number: int
    iterations_used: int
    content_type: Literal["markdown"] | None = None
    """In a custom agent's conversation, where content is as in its other replies."""
    credits_consumed: int | None = None
    """There too: of the whole message so far."""


class TurnStartEvent(Answer):
    type: Literal["turn_start"]
    session_id: str
    turn_number: int


class ThinkingEvent(Answer):
    type: Literal["thinking"]
    message: str
    iteration: int


class ContentEvent(Answer):
    type: Literal["content"]
    text: str


class ToolCallEvent(Call):
    type: Literal["tool_call"]
    tool_call_id: str


class ToolResultEvent(Answer):
    type: Literal["tool_result"]
    tool_call_id: str
    name: str
    success: bool
    result: ToolResult


class FileEvent(File):
    type: Literal["file"]


class ChartEvent(Answer):
    type: Literal["chart"]
    chart: Json


class ChoicesEvent(Answer):
    type: Literal["choices"]
    choices: list[Choice]


class ConfirmationEvent(Confirmation):
    """Ends the stream."""

    type: Literal["confirmation"]
    session_id: str
    prompt_message: str


class ErrorEvent(Answer):
    """Ends the stream."""

    type: Literal["error"]
    message: str
    correlation_id: str


class DoneEvent(Answer):
    """Ends the stream."""

    type: Literal["done"]
    session_id: str
    stopped: bool
    usage: Usage


Event = (
    TurnStartEvent | ThinkingEvent | ContentEvent | ToolCallEvent | ToolResultEvent
    | FileEvent | ChartEvent | ChoicesEvent | ConfirmationEvent | ErrorEvent | DoneEvent
)  # fmt: skip


class Tool(Answer):
    name: str
    description: str
    parameters: Json
    """A JSON Schema of its arguments."""
    schema_name: str
    obj_type: str
    operation: Literal["search", "get", "create", "update", "delete"]
    namespace: str | None = None
    parent_type: str | None = None


class Tools(Answer):
    domain: str
    tools: list[Tool]
    count: int


class RefreshedTools(Succeeded, Tools):
    pass


class Invoked(Answer):
    success: bool
    result: ToolResult
    tool_name: str
    error: str | None


class SessionSummary(Answer):
    session_id: str
    title: str
    domain: str
    domain_name: str
    """A copy of domain."""
    project: str
    project_name: str
    tenant_uuid: str
    tenant_name: str
    message_count: int
    metadata: Json
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    """When it is deleted, unless another message comes first."""


class Message(Answer):
    role: Literal["user", "assistant"]
    content: str
    timestamp: datetime
    tool_calls: list[Call] | None = None


class Session(SessionSummary):
    messages: list[Message]


class Sessions(Answer):
    sessions: list[SessionSummary]
    count: int
    total: int


class SessionDone(Succeeded):
    session_id: str


class Stopped(SessionDone):
    stopped: bool
    """False if no turn was running."""


class Closed(SessionDone):
    status: Literal["closed"]


class LoopSession(Answer):
    session_id: str
    status: Status
    turn_count: int
    metrics: Metrics
    pending_confirmation: Confirmation | None


class Health(Answer):
    status: Literal["healthy"]


class User(Answer):
    uuid: str
    email: str
    role: str
    full_name: str
    tenant: str | None = None


class AddedUser(Succeeded):
    user: User


class Context(Answer):
    domain: str
    project: str
    tenant: str


class SignedIn(Succeeded):
    auth: TokenPair
    user: User
    context: Context


class AppliedApp(Succeeded):
    added: list[str]
    updated: list[str]
    access: list[Json]
    """What each role gained and lost."""


class Imported(Succeeded):
    entities: list[Json] | None = None
    notes: list[str] | None = None
    preview: Json | None = None
    """In place of the other two, where a preview was asked for."""


class AuditedRecord(Answer):
    uuid: str
    title: str
    fate: str
    fields: list[Json]
    """Each with its name, before and after."""


class AuditedChange(Answer):
    change_id: str
    at: datetime
    user: Json
    channel: str
    agent: str | None
    operation: str
    entity: str | None
    summary: str
    request: str | None
    """Only for its author and for domain_admin."""
    count: int
    counts: dict[str, int] | None
    undoes: str | None
    undone_by: str | None
    listed: int
    records: list[AuditedRecord]


class AuditedRecords(AuditedChange):
    next_offset: int | None


class AuditLog(Answer):
    changes: list[AuditedChange]
    next_cursor: str | None
