"""Reasons to ask before a create, which has no gate, even where the words have only one reading."""

from collections.abc import Collection

from agent.lexicon import roles
from agent.lexicon.tokens import name_words, plain_words
from agent.messages import Arguments
from agent.planner.samples import SAMPLE
from agent.planner.spelling import nearest
from records.errors import quoted
from records.query import Condition, Query, all_of
from records.schema import Entity, Field
from records.view import View
from records.wording import label_of


def doubt_of(view: View, entity: Entity, values: Arguments, typed: Collection[str]) -> tuple[str, Arguments] | None:
    """A question, and the values that may have been meant instead. `typed` are the fields given without quotes."""
    fields = [entity.fields[name] for name in typed if isinstance(values.get(name), str)]
    for field in fields:
        if is_address(field) and "@" not in values[field.name]:
            return f"{quoted(values[field.name])} is not an email address. Do you want it all the same?", {}
    if "read" not in entity.operations:
        return None
    names = roles.name_fields(entity)
    for field in fields:
        is_shared = field.type == "string" and not (field.unique or field.values or is_address(field))
        if not is_shared or (field in names and len(names) > 1) or entity.reference_in(field.name):
            continue
        if like := _lookalike(view, entity, field, values[field.name]):
            if field in names:
                return f"The {entity.noun()} {quoted(like)} already exists. Do you want to create another?", {}
            label = label_of(entity, field)
            return f"Other {entity.noun(2)} have the {label} {quoted(like)}. Which do you mean?", {field.name: like}
    return None


def namesake(view: View, entity: Entity, values: Arguments) -> str | None:
    """A question, if a record already has the name. A name that must be unique is refused, not asked about."""
    fields = [field for field in roles.name_fields(entity) if values.get(field.name)]
    if not fields or any(field.unique for field in fields) or "read" not in entity.operations:
        return None
    same = all_of(*(Condition(field.name, "eq", values[field.name]) for field in fields))
    for record in view.items(Query(entity.name, same, limit=1)):
        return f"The {entity.noun()} {quoted(entity.title(record))} already exists. Do you want to create another?"
    return None


def is_address(field: Field) -> bool:
    return field.is_text and name_words(field.label)[-1] == "email"


def _lookalike(view: View, entity: Entity, field: Field, value: str) -> str | None:
    """A stored value that this one is not, but for accents, punctuation or a slip."""
    held = {" ".join(plain_words(each)): each for each in view.distinct(entity.name, field.name, limit=SAMPLE)}
    bare = " ".join(plain_words(value))
    like = [bare] if bare and bare in held else nearest(bare, held, most=1)
    if not like or view.distinct(entity.name, "uuid", Condition(field.name, "eq", value), 1):
        return None
    return str(held[like[0]])
