"""The form that describes a user: its roles, its rows of attributes, and what they add up to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from flask import request
from pydantic import Field

from accounts.directory import Details, roles_held
from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.services import services
from models import jsontext
from records.document import Name
from records.errors import InvalidError, quoted
from records.names import snake_case
from records.principal import BUILT_IN_ATTRIBUTES, DOMAIN_ADMIN, Principal
from records.schema import Entity
from records.store import stored_document


class _NewRole(Body):
    """A name that a policy could have."""

    name: Name = Field(alias="new_role")


@dataclass(frozen=True)
class Role:
    name: str
    has_access: bool
    # Each attribute that its rows are filtered by, with the entities concerned.
    needs: Mapping[str, list[Entity]]

    def attribute_meant(self, typed: str) -> str:
        """Rules spell Region as region, and must find it."""
        if typed in self.needs:
            return typed
        return next((name for name in self.needs if snake_case(name) == snake_case(typed)), snake_case(typed) or typed)

    def unmet(self, attributes: Mapping[str, Any]) -> dict[str, list[Entity]]:
        return {name: entities for name, entities in self.needs.items() if not any(values_of(attributes.get(name)))}


@dataclass(frozen=True)
class UserForm:
    """As it is shown or was typed, valid or not. An attribute's values are one to a line."""

    email: str = ""
    full_name: str = ""
    # Empty where `new_role` is meant.
    role: str = ""
    new_role: str = ""
    tenant: str = ""
    timezone: str = ""
    attributes: tuple[tuple[str, str], ...] = ()

    @classmethod
    def showing(cls, details: Details) -> "UserForm":
        rows = tuple((name, "\n".join(values_of(value))) for name, value in details.attributes.items())
        return cls("", details.full_name, details.role, "", details.tenant_uuid, details.timezone, rows)

    @classmethod
    def posted(cls) -> "UserForm":
        form = request.form
        rows = zip_longest(form.getlist("attribute"), form.getlist("values"), fillvalue="")
        return cls(
            **{name: form.get(name, "") for name in ("email", "full_name", "role", "new_role", "tenant")},
            timezone=form.get("timezone", ""),
            attributes=tuple((name.strip(), text) for name, text in rows if name.strip() or text.strip()),
        )

    def given(self, role: Role) -> dict[str, list[str]]:
        return {role.attribute_meant(name): _lines(text) for name, text in self.attributes}

    def role_among(self, roles: Mapping[str, Role]) -> Role:
        """Pages show `sales_rep` as "Sales rep", so that is no new role."""
        name = self.role or self.new_role.strip()
        alike = (role for role in roles.values() if not self.role and snake_case(role.name) == snake_case(name))
        return roles.get(name) or next(alike, Role(name, name == DOMAIN_ADMIN, {}))

    def details(self, roles: Mapping[str, Role], stored: Mapping[str, Any]) -> Details:
        role = self.role_among(roles)
        if not role.name:
            raise InvalidError("Choose a role, or name a new one.")
        if not self.role:
            read_form(_NewRole)
        return Details(self.full_name, role.name, self.tenant, self.timezone, self._attributes(stored, role))

    def _attributes(self, stored: Mapping[str, Any], role: Role) -> dict[str, Any]:
        """What was not retyped stays as it is stored, which may be a number, a boolean or a list of one."""
        attributes: dict[str, Any] = {}
        for typed, text in self.attributes:
            name = typed if typed in stored else role.attribute_meant(typed)
            lines, before = _lines(text), stored.get(name)
            if not name:
                raise InvalidError(f"The value {quoted(lines[0])} needs the name of an attribute, such as region.")
            if name in stored and lines == _lines("\n".join(values_of(before))):
                value = before
            elif lines:
                kept = dict(zip(values_of(before), _each(before), strict=True))
                values = [kept.get(line, line) for line in dict.fromkeys(lines)]
                value = values if len(values) > 1 else values[0]
            else:
                continue
            if name in attributes:
                raise InvalidError(
                    f"The attribute {quoted(name)} is here twice. Put its values in one box, one a line."
                )
            attributes[name] = value
        return attributes


def roles_of(admin: Principal) -> dict[str, Role]:
    """Those that a policy names or a user holds, with the administrator's last."""
    with services().database.read() as session:
        names = {policy["role"] for policy in stored_document(session, admin.domain.id)["policies"]}
        names.update(roles_held(session, admin.domain.id))
    ordered = sorted(names, key=lambda name: (name == DOMAIN_ADMIN, name.casefold()))
    return {name: role_called(admin, name) for name in ordered}


def role_called(admin: Principal, name: str) -> Role:
    shape = services().records.view(replace(admin, role=name)).shape
    needs: dict[str, list[Entity]] = {}
    for entity in shape.entities.values():
        row_filter = shape.grants[entity.name].row_filter
        if row_filter and row_filter.attribute not in BUILT_IN_ATTRIBUTES:
            needs.setdefault(row_filter.attribute, []).append(entity)
    return Role(name, name == DOMAIN_ADMIN or bool(shape.entities), needs)


def values_of(attribute: object) -> list[str]:
    return [each if isinstance(each, str) else jsontext.dumps(each) for each in _each(attribute)]


def _each(attribute: object) -> list[object]:
    return [each for each in (attribute if isinstance(attribute, list) else [attribute]) if each is not None]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in re.split(r"[\r\n]+", text) if line.strip()]
