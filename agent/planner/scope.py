"""The entity that a reading is about, and what can be reached from it."""

from dataclasses import dataclass
from functools import cached_property

from agent.lexicon import roles, sales
from agent.planner.meanings import Attribute, Those, spelled
from records.analysis.routes import backs_of
from records.errors import InvalidError
from records.query import Condition, Query, conditions_in
from records.schema import MAX_PATH_STEPS, Entity, Field
from records.view import View

# Further off than this, an entity is reached only by its shortest routes.
NEAR_STEPS = 2


@dataclass(frozen=True, eq=False)
class Scope:
    view: View
    entity: Entity
    # The query that a follow-up goes on from.
    earlier: Query | None = None
    those: Those | None = None

    @cached_property
    def routes(self) -> dict[str, list[str]]:
        """For each entity that references lead to, the nearest first, the beginnings of its paths."""
        routes, frontier = {self.entity.name: [""]}, [("", self.entity)]
        for step in range(MAX_PATH_STEPS):
            frontier = [
                (f"{route}{reference.name}.", self.view.entity(reference.target))
                for route, entity in frontier
                for reference in entity.references.values()
                if not route or reference.target not in (entity.name, self.entity.name)
                if step < NEAR_STEPS or reference.target not in routes
            ]
            for route, entity in frontier:
                routes.setdefault(entity.name, []).append(route)
        return routes

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The referred entities whose records are kinds of this one's, such as its categories, with their routes."""
        references = (each for each in self.entity.references.values() if each.target != self.entity.name)
        return {r.target: f"{r.name}." for r in references if roles.has_role(self.entity.fields[r.field], "kind")}

    @property
    def knows_user(self) -> bool:
        """The command line acts as no one in particular, and has no address."""
        return "@" in self.view.principal.email

    def own(self, field: Field) -> Attribute:
        return Attribute("", field.name, self.entity)

    def target(self, attribute: Attribute) -> Entity | None:
        return self.view.entity(attribute.reference.target) if attribute.reference else None

    def shown(self, attribute: Attribute) -> Attribute:
        """What a person sees of a field: for a reference, the name of its record."""
        target = self.target(attribute)
        if target is None or not target.title_fields:
            return attribute
        return Attribute(attribute.onward or "", target.title_fields[0], target)

    def likely_dates(self) -> list[Field]:
        """The dates that a question may mean when it names none. Several are equally likely."""
        declared = roles.main_dates(self.entity) or roles.dates(self.entity)
        return declared or self.creation_dates()

    def main_dates(self) -> list[Attribute]:
        """`likely_dates`, but for a follow-up the date already in use, and for an undated line that of its order."""
        query = self.earlier
        while query and query.source and not (query.group_by or query.filter):
            query = query.source
        if query:
            bucketed = [each.partition("(")[2].strip("`)") for each in query.group_by]
            tested = [
                each.path for each in conditions_in(query.filter) if each.op != "exists" and each.value != "today"
            ]
            if used := next(filter(None, map(self.date_at, (*bucketed, *tested))), None):
                return [used]
        held = None if roles.dates(self.entity) else sales.container(self.view.shape, self.entity)
        if held and roles.dates(whole := self.view.entity(held.target)):
            return [Attribute(f"{held.name}.", field.name, whole) for field in Scope(self.view, whole).likely_dates()]
        return [self.own(field) for field in self.likely_dates()]

    def date_at(self, path: str) -> Attribute | None:
        """None for any other field, and for a path that is a formula or leads to related rows."""
        try:
            found = self.view.path(self.entity.name, path)
        except InvalidError:
            return None
        route = path.removesuffix(found.field.name)
        return Attribute(route, found.field.name, found.entity) if found.field.is_dated else None

    @cached_property
    def has_lines(self) -> bool:
        shape = self.view.shape
        held = (sales.container(shape, shape.entities[each.target]) for each in backs_of(shape, self.entity).values())
        return any(each and each.target == self.entity.name for each in held)

    @cached_property
    def revenues(self) -> list[tuple[str, bool]]:
        """Each formula that revenue may be, and whether it only restates that of a referred record."""
        return [
            (formula, each.restates)
            for each in sales.takings(self.view.shape, self.entity)
            for formula in self._discounted(" * ".join(spelled(field.name) for field in each.factors), each.discount)
        ]

    def _discounted(self, gross: str, discount: Field | None) -> list[str]:
        """A discount that is never over 1 is a fraction. Any other may be a percentage or an amount."""
        if discount is None:
            return [gross]
        off = spelled(discount.name) if discount.required else f"coalesce({spelled(discount.name)}, 0)"
        if roles.has_role(discount, "percent"):
            return [f"{gross} * (1 - {off} * 0.01)"]
        if not self.view.distinct(self.entity.name, discount.name, Condition(discount.name, "gt", 1), 1):
            return [f"{gross} * (1 - {off})"]
        return [f"{gross} * (1 - {off} * 0.01)", f"{gross} - {off}"]

    def creation_dates(self) -> list[Field]:
        # Where a record has a year or an age of its own, "before 2000" is not about when it was saved.
        has_own = any(map(roles.is_year, self.entity.fields.values())) or roles.on_scale(
            roles.measures(self.entity), "age"
        )
        stamp = None if has_own else self.entity.fields.get("created_at")
        begun = [field for field in roles.main_dates(self.entity) if not roles.has_role(field, "planned")]
        return begun or ([stamp] if stamp and stamp.is_dated else [])

    def user_in(self, attribute: Attribute) -> tuple[str, str] | None:
        """The path and value by which an owner field stands for the caller."""
        who = self.view.principal
        if not self.knows_user:
            return None
        if target := self.target(attribute):
            emails = [field for field in roles.plain_fields(target) if roles.has_role(field, "email")]
            return (f"{attribute.onward}{emails[0].name}", who.email) if emails else None
        if not attribute.field.is_text or attribute.field.values:
            return None
        if roles.has_role(attribute.field, "email") or "read" not in attribute.entity.operations:
            return attribute.path, who.email
        held = self.view.distinct(attribute.entity.name, attribute.name, limit=1)
        return (attribute.path, who.email) if all("@" in value for value in held) else None
