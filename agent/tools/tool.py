"""A tool is data: a name, a description, a schema of its arguments, and a function."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from agent.messages import Arguments, Result
from records.change import Change, Receipt
from records.errors import InvalidError, quoted
from records.query import MAX_LIMIT, Filter
from records.schema import Entity, Record
from records.view import View
from records.wording import describe_receipt
from records.writer import Writer


@dataclass(frozen=True)
class _Described:
    name: str
    description: str
    parameters: dict[str, Any]
    operation: str
    entity: Entity

    def succeeded(self, items: list[Record], total: int) -> Result:
        return _success(self.operation, self.entity, items, total)

    def failed(self, error: str) -> Result:
        return failure(error) | {"operation": self.operation, "schema": self.entity.type}


@dataclass(frozen=True)
class ReadTool(_Described):
    run: Callable[["ReadTool", View, Arguments], Result]


@dataclass(frozen=True)
class WriteTool(_Described):
    plan: Callable[[Entity, Writer, Arguments, Filter | None], Change]

    @property
    def is_gated(self) -> bool:
        return self.operation != "create"

    def change(self, writer: Writer, arguments: Arguments, only: Filter | None = None) -> Change:
        """Writes nothing. `only` narrows the records that it may touch."""
        return self.plan(self.entity, writer, arguments, only)


Tool = ReadTool | WriteTool


def written(view: View, receipt: Receipt) -> Result:
    """`total` is the number of records changed. An undo has the operation that it took: a delete, for a create."""
    change, items = receipt.change, receipt.items
    result = _success(change.operation, view.entity(change.entity), items[:MAX_LIMIT], len(items)) | {
        "change_id": receipt.change_id,
        "summary": describe_receipt(view, receipt),
        "ignored_fields": list(change.ignored_fields),
    }
    undoing = {"undone_change_id": change.undoes, "is_redo": change.is_redo, "entity": change.entity}
    return result | (undoing if change.undoes else {})


def refuse_others(others: Collection[str], taken: str) -> None:
    if others:
        raise InvalidError(f"This tool has no argument {quoted(min(others))}. It takes {taken}.")


def _success(operation: str, entity: Entity, items: list[Record], total: int) -> Result:
    about = {"operation": operation, "schema": entity.type}
    return {"success": True, **about, "items": items, "count": len(items), "total": total}


def failure(error: str) -> Result:
    """The result of a call that never reached a tool."""
    return {"success": False, "operation": None, "schema": None, "items": [], "count": 0, "total": 0, "error": error}
