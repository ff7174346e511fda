"""Says why a message has no reading, in terms of the caller's own view."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.names import entities_named, lexicon
from agent.planner.chart import Edge
from agent.planner.lattice import Sentence
from agent.planner.readings import Attempt
from agent.planner.spelling import nearest
from agent.planner.stored import runs
from records.errors import listed, quoted
from records.names import in_sentence
from records.schema import Entity, Field

ABILITIES = "I can list, count, filter and sort records, and create, change or delete them."
MOST_LISTED = 15


@dataclass(frozen=True)
class Problem:
    """`corrected` is the message with its likely slips put right."""

    text: str
    corrected: str = ""


def diagnose(sentence: Sentence, attempts: Sequence[Attempt]) -> Problem:
    named = entities_named(sentence.mentions)
    likely = [each for each in attempts if each.scope.entity.name in named] or attempts
    attempt = min(likely, key=lambda each: len(sentence.uncovered(each.spans)), default=None)
    spans = attempt.spans if attempt else sentence.general
    unknown = sentence.uncovered(span for span in spans if not _is_far_fetched(span))
    others = {at for each in sentence.mentions if each.sense.field is None for at in range(each.start, each.end)}
    words = {at for at in unknown - others if sentence.tokens[at].kind != "symbol"} or unknown - others

    beyond = [span for span in sentence.general if span.category == "BEYOND"]
    beyond.sort(key=lambda span: (not words.issuperset(range(span.start, span.end)), span.start - span.end))
    if beyond and (not words or not words.isdisjoint(range(beyond[0].start, beyond[0].end))):
        return Problem(f"I can't {beyond[0].value} yet. {ABILITIES}")
    if words:
        return _unknown(sentence, attempt, words, is_named=bool(named))
    if attempt is None or not named:
        return Problem(f"Which records do you mean? {_entities(sentence)}")
    if len(named) > 1 and _mentions_apart(sentence):
        return Problem(f"I can't compare or count across {_nouns(sentence, named[:2])} yet. {ABILITIES}")
    return Problem(_misfit(sentence, attempt))


def _is_far_fetched(span: Edge) -> bool:
    return "stored_near" in span.features or ("stored_partial" in span.features and not span.value.partial)


def _mentions_apart(sentence: Sentence) -> bool:
    mentions = [each for each in sentence.mentions if each.sense.field is None and each.sense.fit != "part"]
    return any(
        one.end <= other.start and one.sense.entity != other.sense.entity for one in mentions for other in mentions
    )


def _nouns(sentence: Sentence, names: Iterable[str]) -> str:
    return " and ".join(sentence.view.entity(name).noun(2) for name in names)


def _some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = len(distinct) - MOST_LISTED
    return listed(distinct[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _entities(sentence: Sentence) -> str:
    nouns = [entity.noun(2) for entity in sentence.view.readable]
    return f"You can ask about: {_some(nouns)}." if nouns else "There are no records that you can see yet."


def _unknown(sentence: Sentence, attempt: Attempt | None, positions: set[int], *, is_named: bool) -> Problem:
    places = list(runs(positions))[:3]
    phrases = " or ".join(quoted(sentence.words(*place).strip('"')) for place in places)
    text = f"I don't know {'the word ' * (len(positions) == 1)}{phrases}"
    entity = attempt.scope.entity if attempt and is_named else None
    text += f" for {entity.noun(2)}." if entity else "."

    names = lexicon(sentence.view.shape)
    known = names.entity_words | (
        names.field_words[entity.name] if entity else set().union(*names.field_words.values())
    )
    slips = {at: _nearest(sentence.tokens[at].word, known) for at in sorted(positions)[:5]}
    if all(slips.values()) and len(slips) == len(positions):
        corrected = sentence.text
        for at in reversed(slips):
            token = sentence.tokens[at]
            corrected = corrected[: token.start] + slips[at][0] + corrected[token.end :]
        suggested = slips[min(slips)] if len(slips) == 1 else [" … ".join(each[0] for each in slips.values())]
        return Problem(f"{text} Did you mean {' or '.join(map(quoted, suggested))}?", corrected)
    if attempt is None or entity is None:
        return Problem(f"{text} {_entities(sentence)}")
    return Problem(f"{text} {_hint(sentence, attempt, *places[0])}")


def _nearest(word: str, names: set[str]) -> list[str]:
    return nearest(word, names) or nearest(word, english().vocabulary - english().function_words, most=1)


def _hint(sentence: Sentence, attempt: Attempt, start: int, end: int) -> str:
    """What could have stood in an unknown word's place."""
    entity = attempt.scope.entity
    if field := _listed_field_near(sentence, attempt, start, end):
        return _values(field)
    noun_ends = {span.end for span in attempt.spans if span.category == "ENTITY" and span.value.singular}
    if start in noun_ends or not sentence.tokens[start].text.islower():
        return "No record that you can see has it as a name or a value."
    enums = [field for field in roles.plain_fields(entity) if field.values]
    is_adjective = any(span.category == "ENTITY" and span.start >= end for span in attempt.spans)
    if enums and (is_adjective or english().is_participle(sentence.tokens[start].word)):
        return " ".join(map(_values, enums[:3]))
    return _fields(entity)


def _listed_field_near(sentence: Sentence, attempt: Attempt, start: int, end: int) -> Field | None:
    small = english().function_words
    for span in attempt.spans:
        if span.category == "FIELD" and span.value.field.values and not span.value.route:
            between = sentence.tokens[span.end : start]
            if span.start == end or (span.end <= start and all(token.word in small for token in between)):
                field: Field = span.value.field
                return field
    return None


def _values(field: Field) -> str:
    return f"{field.label} can be: {_some(map(str, field.values))}."


def _fields(entity: Entity) -> str:
    fields = (field for field in entity.fields.values() if not field.automatic)
    return f"Their fields are: {_some(in_sentence((entity.reference_in(f.name) or f).label) for f in fields)}."


def _misfit(sentence: Sentence, attempt: Attempt) -> str:
    """Every word is known, so name the part that does not join the rest."""
    count, entity = len(sentence.tokens), attempt.scope.entity
    parts = [edge for start in range(count) for name in ("REQUEST", "SET") for edge in attempt.chart.edges(start, name)]
    best = max(parts, key=lambda edge: edge.end - edge.start, default=None)
    last = min(sentence.endings)
    if best is None or (best.start <= max(sentence.beginnings) and best.end >= last):
        return f"I know those words, but not what they ask together. {ABILITIES}"
    start, end = (best.end, last) if best.end < last else (0, best.start)
    text = (
        f"I understood {quoted(sentence.words(best.start, best.end))}, "
        f"but not how {quoted(sentence.words(start, end))} fits with it."
    )
    inside = [span for span in attempt.spans if span.category == "FIELD" and start <= span.start < end]
    enums = [span.value.field for span in inside if span.value.field.values and not span.value.route]
    return f"{text} {_values(enums[0]) if enums else _fields(entity)}"
