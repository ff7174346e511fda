"""A tool is data: a name, a description, a schema of its arguments, and a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from agent.messages import Arguments, Result
from records.change import Change, Receipt
from records.query import MAX_LIMIT, Filter
from records.schema import Entity, Record
from records.view import View
from records.writer import Writer


@dataclass(frozen=True)
class _Described:
    name: str
    description: str
    parameters: dict[str, Any]
    operation: str
    entity: Entity

    def succeeded(self, items: list[Record], total: int) -> Result:
        return {"success": True, **self._about(), "items": items, "count": len(items), "total": total}

    def failed(self, error: str) -> Result:
        return failure(error) | self._about()

    def _about(self) -> Result:
        return {"operation": self.operation, "schema": self.entity.type}


@dataclass(frozen=True)
class ReadTool(_Described):
    run: Callable[["ReadTool", View, Arguments], Result]


@dataclass(frozen=True)
class WriteTool(_Described):
    """`plan` writes nothing. Its last argument, if not None, narrows the records that it may touch."""

    plan: Callable[[Entity, Writer, Arguments, Filter | None], Change]

    @property
    def is_gated(self) -> bool:
        return self.operation != "create"

    def written(self, receipt: Receipt) -> Result:
        """`total` is the number of records changed."""
        result = self.succeeded(receipt.items[:MAX_LIMIT], len(receipt.items))
        return result | {"change_id": receipt.change_id, "ignored_fields": list(receipt.change.ignored_fields)}


Tool = ReadTool | WriteTool


def failure(error: str) -> Result:
    """The result of a call that never reached a tool."""
    return {"success": False, "operation": None, "schema": None, "items": [], "count": 0, "total": 0, "error": error}
