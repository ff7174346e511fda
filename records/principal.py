"""Who is asking."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from records.data_scope import DataScope

DOMAIN_ADMIN = "domain_admin"
ATTRIBUTE_NAME = re.compile(r"\w{1,100}")
BUILT_IN_ATTRIBUTES = ("name", "email", "uuid")


@dataclass(frozen=True)
class Place:
    """A domain, a project or a tenant."""

    id: int
    uuid: str
    name: str


@dataclass(frozen=True)
class Principal:
    """A user in exactly one tenant, as the database had them when the request began."""

    user_id: int
    user_uuid: str
    email: str
    full_name: str
    role: str
    attributes: Mapping[str, Any]
    timezone: ZoneInfo
    domain: Place
    project: Place
    tenant: Place
    # Of the domain's schemas and policies.
    revision: str
    # Set while they act through a custom agent.
    scope: DataScope | None = None

    @property
    def is_admin(self) -> bool:
        return self.role == DOMAIN_ADMIN

    def values_of(self, attribute: str) -> list[Any]:
        """What `$user.<attribute>` stands for: no value, one, or several."""
        own = dict(zip(BUILT_IN_ATTRIBUTES, (self.email, self.email, self.user_uuid), strict=True))
        value = own.get(attribute, self.attributes.get(attribute))
        return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
