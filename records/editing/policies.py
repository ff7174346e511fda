"""One role's policies with an administrator's unsaved changes, and the saving of those changes alone."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeVar

import sqlalchemy as sa

from models.base import new_uuid
from models.schemas import StoredPolicy
from models.tenancy import Domain
from records.document import AppDocument, PolicyDocument, RuleDocument
from records.editing.editor import Definitions, Editor
from records.errors import InvalidError
from records.names import DEFAULT_NAMESPACE, entity_name, label_for
from records.policy import DEFAULT_ACCESS, AccessChange, Grant, access_changes, grant_of, grants_for, unnamed_access

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Edit(Generic[_Value]):
    """`was` is what was stored when the administrator began to change it."""

    was: _Value
    now: _Value


@dataclass(frozen=True)
class Edits:
    """Defaults by namespace, and rules by entity. With None for a rule, the entity follows the default."""

    defaults: Mapping[str, Edit[str]] = field(default_factory=dict)
    rules: Mapping[str, Edit[RuleDocument | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class Draft:
    """The role as it is stored at this moment, under `edits`. What they do not name stays as it is."""

    definitions: Definitions
    role: str
    edits: Edits = field(default_factory=Edits)

    def default(self, namespace: str) -> str:
        edit = self.edits.defaults.get(namespace)
        return edit.now if edit else self.stored_default(namespace)

    def stored_default(self, namespace: str) -> str:
        return self._stored[namespace].default_access if namespace in self._stored else unnamed_access(self.role)

    def rule(self, entity: str) -> RuleDocument | None:
        edit = self.edits.rules.get(entity)
        return edit.now if edit else self.stored_rule(entity)

    def stored_rule(self, entity: str) -> RuleDocument | None:
        return self._stored_rules.get(entity)

    def rule_in_effect(self, name: str) -> RuleDocument:
        """The entity's rule, or one that grants what the default does."""
        entity = self.definitions.entities[name]
        granted = DEFAULT_ACCESS[self.default(entity.namespace)]
        allowed = {f"can_{each}": each in granted for each in DEFAULT_ACCESS["full"]}
        return self.rule(name) or RuleDocument.checked(entity=entity.type, **allowed)

    def with_default(self, namespace: str, edit: Edit[str]) -> "Draft":
        return replace(self, edits=replace(self.edits, defaults=_with(self.edits.defaults, namespace, edit)))

    def with_rule(self, entity: str, edit: Edit[RuleDocument | None]) -> "Draft":
        return replace(self, edits=replace(self.edits, rules=_with(self.edits.rules, entity, edit)))

    def rebased(self) -> tuple["Draft", list[str]]:
        """The same edits as if begun just now, and in words what of others' work they would overwrite.

        Like `document` and `grants`, it is for a draft `without_outdated` rules.
        """
        draft, clashes, entities = Draft(self.definitions, self.role), [], self.definitions.entities
        for namespace, default in self.edits.defaults.items():
            if namespace in self.definitions.namespaces:
                stored = self.stored_default(namespace)
                draft = draft.with_default(namespace, Edit(stored, default.now))
                if stored not in (default.was, default.now):
                    clashes.append(f"the default access in {label_for(namespace)} is now “{stored}”")
        for name, edit in self.edits.rules.items():
            draft = draft.with_rule(name, Edit(self.stored_rule(name), edit.now))
            if self.stored_rule(name) not in (edit.was, edit.now):
                allows = self.stored_grants.get(name, Grant()).beyond(Grant(), entities[name], plainly=True)
                clashes.append(f"the rule for {entities[name].noun(2)} now allows {''.join(allows) or 'nothing'}")
        return draft, clashes

    def without_outdated(self) -> tuple["Draft", list[str]]:
        """Less the rules that name an entity or a field which is gone; and the names of their entities."""
        entities, kept = self.definitions.entities, {}
        for name, edit in self.edits.rules.items():
            with suppress(InvalidError):
                if name in entities and (edit.now is None or grant_of(edit.now, entities[name], entities)):
                    kept[name] = edit
        outdated = [name for name in self.edits.rules if name not in kept]
        return replace(self, edits=replace(self.edits, rules=kept)), outdated

    @cached_property
    def document(self) -> AppDocument:
        """A policy for each namespace that the edits touch."""
        entities = self.definitions.entities
        touched = {*self.edits.defaults, *(entities[name].namespace for name in self.edits.rules)}
        names = dict.fromkeys((*self._stored_rules, *self.edits.rules))
        policies = (
            PolicyDocument.checked(
                role=self.role,
                namespace=namespace,
                default_access=self.default(namespace),
                rules=[rule for name in names if entities[name].namespace == namespace and (rule := self.rule(name))],
            )
            for namespace in sorted(touched)
        )
        return AppDocument(policies=tuple(policies))

    @cached_property
    def grants(self) -> dict[str, Grant]:
        policies = self._stored | {policy.namespace: policy for policy in self.document.policies}
        return grants_for(self.role, policies.values(), self.definitions.entities)

    @cached_property
    def stored_grants(self) -> dict[str, Grant]:
        return grants_for(self.role, self.definitions.policies, self.definitions.entities)

    def changes(self) -> list[AccessChange]:
        return list(access_changes(self.role, self.stored_grants, self.grants, self.definitions.entities, plainly=True))

    @cached_property
    def _stored(self) -> dict[str | None, PolicyDocument]:
        return {policy.namespace: policy for policy in self.definitions.policies if policy.role == self.role}

    @cached_property
    def _stored_rules(self) -> dict[str, RuleDocument]:
        stored = self._stored.items()
        return {entity_name(namespace or "", rule.entity): rule for namespace, each in stored for rule in each.rules}


def new_role(definitions: Definitions, role: str) -> AppDocument:
    """A role is known by its policies, so a new one gets one that grants nothing."""
    namespace = next(iter(definitions.namespaces), DEFAULT_NAMESPACE)
    return AppDocument(policies=(PolicyDocument.checked(role=role, namespace=namespace),))


def forget_role(editor: Editor, role: str) -> None:
    domain_id = editor.guard.principal.domain.id
    editor.session.execute(sa.update(Domain).filter_by(id=domain_id).values(revision=new_uuid()))
    editor.session.execute(sa.delete(StoredPolicy).filter_by(domain_id=domain_id, role=role))


def _with(edits: Mapping[str, Edit[_Value]], key: str, edit: Edit[_Value]) -> dict[str, Edit[_Value]]:
    """An edit that ends where it began is none."""
    was = edits[key].was if key in edits else edit.was
    others = {name: each for name, each in edits.items() if name != key}
    return others if was == edit.now else others | {key: Edit(was, edit.now)}
