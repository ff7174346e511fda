"""A role's form. One entity's rule is open at a time, and all other unsaved changes travel in one hidden control.

So the form's size follows what was changed, not the number of entities, and nothing else is written on saving.
"""

from dataclasses import dataclass, replace
from typing import get_args

from flask import request
from pydantic import BaseModel, Json

from blueprints.exchange import Body
from blueprints.forms import read_form
from blueprints.pages.managing import typed
from records.document import RuleDocument
from records.editing.advice import advice_for, likely_attribute
from records.editing.editor import Definitions
from records.editing.policies import Draft, Edit, Edits
from records.errors import InvalidError, listed, quoted
from records.names import snake_case
from records.policy import DEFAULT_ACCESS
from records.principal import ATTRIBUTE_NAME
from records.schema import Entity, Operation, follow

# The choice of an attribute that is typed in.
ANOTHER = "+"


class Opened(BaseModel):
    entity: str
    stored: RuleDocument | None
    shown: RuleDocument


class Drawn(BaseModel):
    """What the form held when it was last drawn."""

    edits: Edits
    defaults: dict[str, str]
    opened: Opened | None


class _Posted(Body):
    drawn: Json[Drawn]


@dataclass(frozen=True)
class RoleForm:
    draft: Draft
    opened: str | None = None
    # Why some of what was posted is not in the draft.
    problem: InvalidError | None = None

    def drawn(self) -> str:
        draft, name = self.draft, self.opened
        return Drawn(
            edits=draft.edits,
            defaults={each: draft.default(each) for each in draft.definitions.namespaces},
            opened=Opened(entity=name, stored=draft.stored_rule(name), shown=draft.rule_in_effect(name))
            if name
            else None,
        ).model_dump_json(exclude_unset=True)


def read_role_form(definitions: Definitions, role: str) -> RoleForm:
    """With the controls as they now stand, and the effect of whichever button was pressed."""
    drawn = read_form(_Posted).drawn
    draft, opened, problem = Draft(definitions, role, drawn.edits), drawn.opened, None
    for namespace, shown in drawn.defaults.items():
        if (chosen := typed(f"default.{namespace}")) != shown and chosen in DEFAULT_ACCESS:
            draft = draft.with_default(namespace, Edit(shown, chosen))
    entity = definitions.entities.get(opened.entity) if opened else None
    if opened and entity and "reset" in request.form:
        draft, entity = draft.with_rule(entity.name, Edit(opened.stored, None)), None
    elif opened and entity:
        try:
            if changes := _rule_changes(definitions, entity, opened.shown):
                draft = draft.with_rule(entity.name, Edit(opened.stored, opened.shown.revised(**changes)))
        except InvalidError as error:
            problem = error
    draft, outdated = draft.without_outdated()
    if outdated:
        problem = InvalidError(f"These entities have changed meanwhile, so set their rules again: {listed(outdated)}.")
        return RoleForm(draft, problem=problem)
    form = RoleForm(draft, entity.name if entity else None, problem)
    return form if problem else _after_button(form)


def _after_button(form: RoleForm) -> RoleForm:
    draft = form.draft
    if "open" in request.form:
        return replace(form, opened=typed("open") if typed("open") in draft.definitions.entities else None)
    if "follow" in request.form:
        for advice in advice_for(draft):
            if advice.key == typed("follow"):
                name, limit = advice.entity.name, advice.row_filter
                rule = draft.rule_in_effect(name).revised(
                    can_read=True, filter_field=limit.written, filter_match=f"$user.{limit.attribute}"
                )
                return RoleForm(draft.with_rule(name, Edit(draft.stored_rule(name), rule)))
    return form


def _rule_changes(definitions: Definitions, entity: Entity, shown: RuleDocument) -> dict[str, object]:
    allowed = {f"can_{each}": each in request.form.getlist("can") for each in get_args(Operation)}
    path = typed("filter_field") or None
    if path and not shown.filter_field and not any(allowed.values()):
        # To choose which rows is to say that they may be read.
        allowed["can_read"] = True
    given: dict[str, object] = {
        **allowed,
        "filter_field": path,
        "filter_match": path and f"$user.{_attribute(definitions, entity, path, shown)}",
    }
    changes = {key: value for key, value in given.items() if value != getattr(shown, key)}
    for key in ("hidden_fields", "readonly_fields"):
        if set(ticked := request.form.getlist(key)) != set(getattr(shown, key)):
            changes[key] = [name for name in ticked if name in entity.fields]
    return changes


def _attribute(definitions: Definitions, entity: Entity, path: str, shown: RuleDocument) -> str:
    likely = likely_attribute(follow(definitions.entities, entity, path))
    chosen = typed("attribute")
    if chosen == ANOTHER:
        if not ATTRIBUTE_NAME.fullmatch(name := snake_case(typed("new_attribute"))):
            raise InvalidError(f"Name the attribute in letters and digits, such as {quoted(likely)}.")
        return name
    # A comparison chosen for one field is seldom right for another.
    is_stale = path != shown.filter_field and f"$user.{chosen}" == shown.filter_match
    return likely if is_stale or not chosen else chosen
