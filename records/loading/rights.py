"""What the policy asks of an import."""

from collections.abc import Iterable
from dataclasses import dataclass

from records.errors import DeniedError
from records.rows import Guard
from records.schema import Operation


@dataclass(frozen=True)
class Mode:
    """What becomes of the records that are there already. With nothing chosen, there must be none."""

    key: str | None = None
    append: bool = False
    replace: bool = False


def check_rights(guard: Guard, name: str, fields: Iterable[str], mode: Mode) -> None:
    entity = guard.entity(name)
    # Importing is how a read-only entity gets its records, so there only the grant limits an administrator.
    allowed = guard.shape.grants[entity.name].operations if guard.principal.is_admin else entity.operations
    needed: dict[Operation, bool] = {"create": True, "update": mode.key is not None, "delete": mode.replace}
    for operation, is_needed in needed.items():
        if is_needed and operation not in allowed:
            raise DeniedError(f"You may not {operation} {entity.noun(2)}.")
    for field in fields:
        if field != "uuid" and entity.field(field).read_only:
            raise DeniedError(f"{field} cannot be changed.")
    if mode.key == "uuid" and not may_choose_uuids(guard, entity.name):
        raise DeniedError(f"You may not set the uuids of {entity.noun(2)}, so uuid cannot be the key.")


def may_choose_uuids(guard: Guard, name: str) -> bool:
    """A uuid is unique among all of a domain's tenants, so only those who can see every record may try one."""
    return guard.principal.is_admin and guard.shape.grants[name].row_filter is None
