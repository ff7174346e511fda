"""The columns that an adjective may measure where none is named: "tallest", "over 500", "last month"."""

from collections.abc import Iterator

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import name_words
from agent.planner.assembly.pieces import Column
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Features
from records.schema import Entity, Field

AGE = "years_between({}, today)"


def column_of(entity: Entity, field: Field) -> Column:
    return Column(entity, (field.name,))


def on_scale(leaves: Leaves, scale: str) -> list[tuple[Column, Features]]:
    if scale not in leaves.scales:
        found = list(_on_scale(leaves, scale))
        # Any number is an amount, but nothing is a height by guess where something has one.
        fitting = [each for each in found if not each[1][1].startswith("scale:a guess")]
        leaves.scales[scale] = fitting if fitting and scale != "amount" else found
    return leaves.scales[scale]


def _on_scale(leaves: Leaves, scale: str) -> Iterator[tuple[Column, Features]]:
    """The columns that an adjective may measure, in each entity that the words may be about."""
    for entity in leaves.entities:
        is_said = entity in leaves.named or any(scope.entity is entity for scope in leaves.scopes)
        found, how = _measuring(entity, scale)
        if scale == "time" and entity in leaves.named and not roles.main_dates(entity) and leaves.says("creation"):
            yield Column(entity, ("created_at",)), ("time of named entity", "scale:its stamp")
        if (how == "fits" and (is_said or scale not in ("time", "amount"))) or entity in (
            leaves.named or leaves.entities
        ):
            where = "named" if entity in leaves.named else "unnamed"
            features = (f"{scale} of {where} entity", f"scale:{how}{', of several' * (len(found) > 1)}")
            yield from ((column, features) for column in found[:4])


def _measuring(entity: Entity, scale: str) -> tuple[list[Column], str]:
    measures = [each for each in roles.measures(entity) if not roles.is_year(each)]
    if scale == "age" and (ages := roles.on_scale(measures, "age")):
        return [column_of(entity, each) for each in ages], "fits"
    if scale == "age" and (births := roles.on_scale(roles.dates(entity), "age")):
        return [Column(entity, (each.name,), template=AGE) for each in births], "fits"
    if scale == "number":
        return [], "fits"
    if scale in ("time", "age"):
        years = [each for each in roles.plain_fields(entity) if roles.is_year(each)]
        dates = roles.main_dates(entity) or [*roles.dates(entity), *years]
        return [column_of(entity, each) for each in dates], "fits" if scale == "time" else "a date"
    fitting = roles.on_scale(measures, scale) or (
        roles.on_scale(measures, "height") if scale in ("amount", "length") else []
    )
    # What a campaign raised is not its target amount.
    is_fit = any(english().wordy.signs["planned"].isdisjoint(name_words(each.label)) for each in fitting)
    return [column_of(entity, each) for each in fitting or measures], "fits" if is_fit else "a guess"
