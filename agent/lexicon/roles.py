"""What an entity's fields are for, judged by the general English in their names."""

from collections.abc import Callable, Iterable
from functools import wraps
from weakref import WeakKeyDictionary

from agent.lexicon.english import english
from agent.lexicon.names import core_words
from agent.lexicon.tokens import name_words
from records.names import singular
from records.schema import Entity, Field


def remembered(judge: Callable[[Entity], list[Field]]) -> Callable[[Entity], list[Field]]:
    """For as long as the entity exists. Callers leave the list as it is."""
    known: WeakKeyDictionary[Entity, list[Field]] = WeakKeyDictionary()

    @wraps(judge)
    def fields(entity: Entity) -> list[Field]:
        if (found := known.get(entity)) is None:
            found = known[entity] = judge(entity)
        return found

    return fields


def has_role(field: Field, role: str) -> bool:
    return not set(name_words(field.label)).isdisjoint(english().roles[role])


def holds_person(field: Field) -> bool:
    """`customer_name`, `assignee`, `approver`."""
    *_, noun = core_words(field.label)
    is_doer = len(noun) > 6 and noun.endswith(("er", "or")) and noun not in english().roles["key"]
    is_so_named = is_doer or noun in (*english().roles["person"], *english().roles["owner"])
    return is_so_named and field.type == "string" and not (field.values or has_role(field, "email"))


def is_year(field: Field) -> bool:
    """A year that is kept as a number or as text. "Years of service" is none."""
    return not field.is_dated and not field.is_list and has_role(field, "year")


def states(field: Field, *roles: str) -> tuple[str, ...]:
    """The field's listed values that have one of the roles."""
    words = {word for role in roles for word in english().roles[role]}
    return tuple(value for value in field.values if " ".join(name_words(str(value))) in words)


@remembered
def plain_fields(entity: Entity) -> list[Field]:
    """Those that hold the record's own facts: neither Steward's, nor a reference."""
    return [field for field in entity.fields.values() if not (field.automatic or entity.reference_in(field.name))]


@remembered
def key_fields(entity: Entity) -> list[Field]:
    """Those that "order 7" may mean."""
    own = {singular(word) for word in name_words(entity.label)}
    return [
        field
        for field in plain_fields(entity)
        if field.type in ("integer", "string") and not field.is_list
        for *rest, last in [name_words(field.label)]
        if (last in english().roles["key"] and own.issuperset(map(singular, rest)))
        or (field.type == "integer" and field.unique)
    ]


@remembered
def name_fields(entity: Entity) -> list[Field]:
    """Those that "called X" fills: one, or a first and a last name."""
    keys = key_fields(entity)
    titles = [entity.fields[name] for name in entity.title_fields]
    if titles and all(field.is_text and field not in keys for field in titles):
        return titles
    named = [field for field in plain_fields(entity) if field.is_text and field.name.lower() in english().roles["name"]]
    return named[:1] or [field for field in titles if field.is_text]


@remembered
def identifying_fields(entity: Entity) -> list[Field]:
    """The text fields by whose value people point at one record."""
    unique = [field for field in plain_fields(entity) if field.unique]
    titles = [entity.fields[name] for name in entity.title_fields]
    fields = (*name_fields(entity), *titles, *key_fields(entity), *unique)
    return list({field.name: field for field in fields if field.is_text}.values())


@remembered
def measures(entity: Entity) -> list[Field]:
    """The numbers that are quantities, not labels."""
    return [
        field
        for field in plain_fields(entity)
        if field.is_number and not field.unique and name_words(field.label)[-1] not in english().roles["key"]
    ]


def adds_up(entity: Entity, field: Field) -> bool:
    """Not a price or a rate, nor the cost of one unit, which is what a cost beside a price is."""
    is_unit_cost = "cost" in name_words(field.label) and bool(on_scale(measures(entity), "unit_price"))
    return "total" in name_words(field.label) or not (has_role(field, "rate") or is_unit_cost)


def on_scale(fields: Iterable[Field], scale: str) -> list[Field]:
    """The fields that an adjective on this scale measures. Several are equally likely."""
    named = [(field, name_words(field.label)) for field in fields]
    # "Total steps" counts steps, and is no total.
    named = [
        (f, words[1:] if words[0] == "total" and singular(words[-1]) != words[-1] else words) for f, words in named
    ]
    for word in english().scales[scale]:
        found = [field for field, words in named if words == (word,)] or [f for f, words in named if word in words]
        if found:
            return found
    return []


@remembered
def dates(entity: Entity) -> list[Field]:
    return [field for field in plain_fields(entity) if field.is_dated]


@remembered
def main_dates(entity: Entity) -> list[Field]:
    """The dates on which a record itself happened, which "orders in March" means."""
    own = tuple(singular(word) for word in name_words(entity.label))
    cores = [(field, core_words(field.label)) for field in dates(entity)]
    if named := [field for field, core in cores if core in (own, own[-1:])]:
        return named
    cores = [(field, core[len(own) :] if core[: len(own)] == own else core) for field, core in cores]
    for word in english().roles["beginning"]:
        if found := [field for field, core in cores if " ".join(core) == word]:
            return found
    return []


@remembered
def owner_fields(entity: Entity) -> list[Field]:
    """The fields that say whose a record is, the likeliest first."""
    fields = [
        field
        for field in entity.fields.values()
        if (field.type == "string" and not field.is_list) or entity.reference_in(field.name)
    ]
    found = (field for word in english().roles["owner"] for field in fields if word in name_words(field.label))
    return list({field.name: field for field in found}.values())
