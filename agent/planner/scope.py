"""The entity that a reading is about, and what can be reached from it."""

from dataclasses import dataclass
from functools import cached_property

from agent.lexicon import roles
from agent.planner.meanings import Attribute
from records.schema import Entity, Field
from records.view import View

MOST_STEPS = 2


@dataclass(frozen=True, eq=False)
class Scope:
    view: View
    entity: Entity

    @cached_property
    def routes(self) -> dict[str, list[str]]:
        """For each entity that references lead to, the nearest first, the beginnings of its paths."""
        routes, frontier = {self.entity.name: [""]}, [("", self.entity)]
        for _ in range(MOST_STEPS):
            frontier = [
                (f"{route}{reference.name}.", self.view.entity(reference.target))
                for route, entity in frontier
                for reference in entity.references.values()
                if not route or reference.target not in (entity.name, self.entity.name)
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

    def creation_dates(self) -> list[Field]:
        stamp = self.entity.fields.get("created_at")
        begun = [field for field in roles.main_dates(self.entity) if not roles.has_role(field, "planned")]
        return begun or ([stamp] if stamp and stamp.is_time else [])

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
