"""Which records are sales or their lines, and what "revenue" is in each, judged by the names in the schema."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import key_of, name_words
from records.policy import Shape
from records.schema import Entity, Field, Reference


@dataclass(frozen=True)
class Takings:
    """Revenue is the product of `factors`, less any `discount`."""

    factors: tuple[Field, ...]
    discount: Field | None = None
    # It is the money of a record that this one refers to, over again: an order's lines, or its invoice.
    restates: bool = False


_takings: WeakKeyDictionary[Shape, dict[str, list[Takings]]] = WeakKeyDictionary()


def is_a(entity: Entity, role: str) -> bool:
    """By the last word of its name: a sales order is an order, and an order line is not."""
    names = (entity.label, *entity.aliases)
    return any(key_of(name_words(name)[-1]) in english().roles[role] for name in names)


def container(shape: Shape, entity: Entity) -> Reference | None:
    """The reference to the record of which this one is a line."""
    if parent := next((each for each in entity.references.values() if each.is_parent), None):
        return parent if parent.target != entity.name else None
    if entity.title_fields and not is_a(entity, "line"):
        return None
    own = tuple(map(key_of, name_words(entity.label)))
    targets = [(each, shape.entities[each.target]) for each in entity.references.values() if each.target != entity.name]
    named = (each for each, target in targets if tuple(map(key_of, name_words(target.label))) == own[:-1])
    return next(named, None) or next((each for each, target in targets if is_a(target, "sale")), None)


def units(entity: Entity) -> Field | None:
    """How many were sold, where a record is a sale or a line of one."""
    if not (is_a(entity, "sale") or is_a(entity, "line") or not entity.title_fields):
        return None
    fields = [field for field in roles.measures(entity) if not roles.has_role(field, "supply")]
    found = [field for field in fields if roles.has_role(field, "quantity")]
    return found[0] if len(found) == 1 else None


def is_revenue(field: Field) -> bool:
    """Whether the schema itself calls it so."""
    return any(name_words(name)[-1] in english().roles["revenue"] for name in (field.label, *field.aliases))


def takings(shape: Shape, entity: Entity) -> list[Takings]:
    """Several are equally likely. Where the schema calls a field revenue, only what restates that is revenue too."""
    known = _takings.setdefault(shape, {})
    if entity.name not in known:
        known[entity.name] = _judged(shape, entity)
    return known[entity.name]


def _judged(shape: Shape, entity: Entity) -> list[Takings]:
    own = _factors(shape, entity)
    if not own:
        return []
    targets = [shape.entities[each.target] for each in entity.references.values() if each.target != entity.name]
    restates = not _declared(entity) and any(_factors(shape, each) for each in targets)
    is_sale = is_a(entity, "sale") or restates
    if not (_declared(entity) or restates) and any(
        _declared(each) and (is_a(each, "sale") or not is_sale) for each in shape.entities.values()
    ):
        return []
    discounts = [field for field in roles.measures(entity) if roles.has_role(field, "discount")]
    return [Takings(each, next(iter(discounts), None) if len(each) > 1 else None, restates) for each in own]


def _declared(entity: Entity) -> list[Field]:
    return [field for field in roles.measures(entity) if is_revenue(field)]


def _factors(shape: Shape, entity: Entity) -> list[tuple[Field, ...]]:
    if "read" not in entity.operations:
        return []
    if declared := _declared(entity):
        return [(field,) for field in declared]
    held = container(shape, entity)
    owners = [entity, *([shape.entities[held.target]] if held and units(entity) else [])]
    words = {key_of(word) for each in owners for word in name_words(each.label)}
    if not any(is_a(each, "sale") for each in owners) or not words.isdisjoint(english().roles["outgoing"]):
        return []
    measures = [field for field in roles.measures(entity) if not roles.has_role(field, "discount")]
    if amounts := roles.on_scale(measures, "takings"):
        return [(field,) for field in amounts]
    prices, quantity = roles.on_scale(measures, "unit_price"), units(entity)
    return [(price, quantity) if quantity else (price,) for price in prices]
