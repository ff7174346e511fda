"""The audit log's filters and place, as an address holds them. The page, its exports and the API take the same."""

from datetime import date
from typing import Annotated
from urllib.parse import urlencode

from pydantic import ConfigDict, StringConstraints

from blueprints.exchange import Body
from blueprints.pages.listing import LONGEST_SEARCH
from records.history import Criteria

_Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=400, pattern=r"^[^\x00-\x1f]*$")]


class Filters(Body):
    # A mistyped filter must not pass for one that matched everything.
    model_config = ConfigDict(extra="forbid")

    q: Annotated[str, StringConstraints(max_length=LONGEST_SEARCH)] = ""
    person: _Name = ""
    entity: _Name = ""
    operation: _Name = ""
    channel: _Name = ""
    since: date | None = None
    until: date | None = None
    record: _Name = ""
    cursor: _Name = ""

    @property
    def criteria(self) -> Criteria:
        return Criteria(
            self.person, self.entity, self.operation, self.channel, self.since, self.until, self.q, self.record.lower()
        )


class PageFilters(Filters):
    # In place of `cursor`, to page back.
    newer: _Name = ""

    @property
    def is_narrow(self) -> bool:
        return self.criteria != Criteria()

    def url(self, path: str = "/admin/audit", **changes: str) -> str:
        """Of the first page, unless the changes name another."""
        given = self.model_dump(exclude={"cursor", "newer"}) | changes
        return f"{path}?{urlencode({name: value for name, value in given.items() if value})}".removesuffix("?")
