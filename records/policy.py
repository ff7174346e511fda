"""What a role may do, and the entities that are left for it to see."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import get_args

from records.data_scope import DataScope
from records.document import PolicyDocument, RuleDocument
from records.entities import ALL_OPERATIONS
from records.errors import InvalidError, RefusedError
from records.names import entity_name, in_sentence
from records.principal import BUILT_IN_ATTRIBUTES, DOMAIN_ADMIN
from records.schema import Entity, Field, Operation, Path, Reference, follow

DEFAULT_ACCESS: dict[str, frozenset[Operation]] = {
    "none": frozenset(),
    "read": frozenset({"read"}),
    "write": frozenset({"read", "create", "update"}),
    "full": ALL_OPERATIONS,
}


@dataclass(frozen=True)
class RowFilter:
    """Keeps the rows in which `path` equals one of the user's values for `attribute`."""

    written: str
    path: Path
    attribute: str

    def __str__(self) -> str:
        return f"rows where {self.written} is $user.{self.attribute}"

    @property
    def plainly(self) -> str:
        return f"rows where {path_words(self.path)} is {attribute_words(self.attribute)}"


def path_words(path: Path) -> str:
    return " › ".join((*(step.label for step in path.steps), path.field.label))


def attribute_words(attribute: str) -> str:
    return f"the user’s {({'name': 'email', 'uuid': 'UUID'}).get(attribute) or in_sentence(attribute)}"


@dataclass(frozen=True)
class Grant:
    operations: frozenset[Operation] = frozenset()
    row_filter: RowFilter | None = None
    hidden: frozenset[str] = frozenset()
    read_only: frozenset[str] = frozenset()

    def beyond(self, other: "Grant", entity: Entity, *, plainly: bool = False) -> list[str]:
        """What this grant allows and the other does not: in a document's words, or `plainly` by labels."""

        def named(names: Iterable[str]) -> list[str]:
            return [entity.fields[name].label if plainly else name for name in sorted(names)]

        operations = [each for each in get_args(Operation) if each in self.operations - other.operations]
        rows = self.row_filter and (self.row_filter.plainly if plainly else str(self.row_filter))
        if not self.operations:
            return []
        if not other.operations:
            limits = [f"only {rows}"] * bool(rows)
            limits += [f"{name} hidden" for name in named(self.hidden)]
            limits += [f"{name} read-only" for name in named(self.read_only)]
            return [", ".join(operations) + (f" ({'; '.join(limits)})" if limits else "")]
        if other.row_filter and str(other.row_filter) != str(self.row_filter):
            operations.append(rows or "all rows")
        shown = entity.fields.keys() - self.hidden
        return [
            *operations,
            *(f"seeing {name}" for name in named(shown & other.hidden)),
            *(f"setting {name}" for name in named((shown & other.read_only) - self.read_only)),
        ]


@dataclass(frozen=True)
class AccessChange:
    """What a role gained and lost on an entity, in words."""

    role: str
    entity: str
    gained: list[str]
    lost: list[str]


def access_changes(
    role: str,
    before: Mapping[str, Grant],
    after: Mapping[str, Grant],
    entities: Mapping[str, Entity],
    *,
    plainly: bool = False,
) -> Iterator[AccessChange]:
    for name, entity in entities.items():
        was, now = (grants.get(name, Grant()) for grants in (before, after))
        gained, lost = now.beyond(was, entity, plainly=plainly), was.beyond(now, entity, plainly=plainly)
        if gained or lost:
            yield AccessChange(role, name, gained, lost)


@dataclass(frozen=True, eq=False)
class Shape:
    """The entities as one role sees them. It holds no rows, so it is a safe key for caches."""

    entities: Mapping[str, Entity]
    grants: Mapping[str, Grant]

    def has_namesake(self, entity: Entity) -> bool:
        """Whether it takes the namespace to tell this entity from another."""
        return sum(other.label == entity.label for other in self.entities.values()) > 1

    def seen_referring(self, source: str, reference: Reference) -> Entity | None:
        """The entity `source`, if this role may read it and see that reference of it."""
        visible = self.entities.get(source)
        return visible if visible and "read" in visible.operations and reference.name in visible.references else None


def unnamed_access(role: str) -> str:
    """The default access in a namespace where no policy names the role."""
    return "full" if role == DOMAIN_ADMIN else "none"


def grants_for(role: str, policies: Iterable[PolicyDocument], entities: Mapping[str, Entity]) -> dict[str, Grant]:
    """`policies` are as stored: one for each role and namespace, with bare types in their rules."""
    own = {policy.namespace: policy for policy in policies if policy.role == role}
    rules = {
        entity_name(namespace or "", rule.entity): rule for namespace, policy in own.items() for rule in policy.rules
    }
    grants = {}
    for name, entity in entities.items():
        if name in rules:
            try:
                grants[name] = grant_of(rules[name], entity, entities)
            except RefusedError as error:
                raise InvalidError(f"In the rule of {role} for {name}: {error}") from error
        else:
            policy = own.get(entity.namespace)
            grants[name] = Grant(DEFAULT_ACCESS[policy.default_access if policy else unnamed_access(role)])
    return {name: grant for name, grant in grants.items() if grant.operations}


def shape_for(grants: Mapping[str, Grant], entities: Mapping[str, Entity]) -> Shape:
    def shows(entity: str, field: str) -> bool:
        return entity in grants and "read" in grants[entity].operations and field not in grants[entity].hidden

    visible = {}
    for name, grant in grants.items():
        entity = entities[name]
        visible[name] = replace(
            entity,
            operations=entity.operations & grant.operations,
            fields={
                field.name: _as_granted(field, grant)
                for field in entity.fields.values()
                if field.name not in grant.hidden
            },
            references={
                reference.name: reference
                for reference in entity.references.values()
                if reference.field not in grant.hidden and shows(reference.target, reference.to)
            },
            title_field=None if entity.title_field in grant.hidden else entity.title_field,
        )
    return Shape({name: entity for name, entity in visible.items() if entity.operations}, grants)


def grants_within(scope: DataScope, whole: Shape) -> dict[str, Grant]:
    """What both the role, whose shape is `whole`, and the scope allow."""
    grants = {}
    for name, kept in scope.entities:
        if entity := whole.entities.get(name):
            grant = whole.grants[name]
            outside = [f for f in entity.fields.values() if kept is not None and f.name not in (*kept, "uuid")]
            operations = entity.operations & {"read"} if scope.read_only else entity.operations
            # The user could not leave such a field empty, so neither may what acts for them.
            if any(field.must_be_given for field in outside):
                operations -= {"create"}
            grants[name] = replace(grant, operations=operations, hidden=grant.hidden | {f.name for f in outside})
    return {name: grant for name, grant in grants.items() if grant.operations}


def _as_granted(field: Field, grant: Grant) -> Field:
    owner = grant.row_filter
    if owner and owner.written == field.name and owner.attribute in BUILT_IN_ATTRIBUTES:
        # It is stamped, so no one need be asked for it, and the row filter keeps it from being cleared.
        field = replace(field, required=False)
    return replace(field, read_only=True) if field.name in grant.read_only else field


def grant_of(rule: RuleDocument, entity: Entity, entities: Mapping[str, Entity]) -> Grant:
    for name in (*rule.hidden_fields, *rule.readonly_fields):
        entity.field(name)
    if "uuid" in rule.hidden_fields:
        raise InvalidError("uuid is how a record is named, and cannot be hidden.")
    row_filter = None
    if rule.filter_field and rule.filter_match:
        path = follow(entities, entity, rule.filter_field)
        if path.field.is_json:
            raise InvalidError(f"rows cannot be filtered by {rule.filter_field}, which holds JSON or a list.")
        row_filter = RowFilter(rule.filter_field, path, rule.filter_match.removeprefix("$user."))
    # A record that cannot be read does not exist for the caller, so it cannot be changed either.
    allowed: dict[Operation, bool] = {
        "read": rule.can_read,
        "create": rule.can_create,
        "update": rule.can_update and rule.can_read,
        "delete": rule.can_delete and rule.can_read,
    }
    return Grant(
        frozenset(operation for operation, granted in allowed.items() if granted),
        row_filter,
        frozenset(rule.hidden_fields),
        frozenset(rule.readonly_fields),
    )
