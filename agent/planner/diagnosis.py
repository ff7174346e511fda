"""Says why a message has no reading, in terms of the caller's own view."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from agent.lexicon import roles, sales
from agent.lexicon.english import VERBS, english
from agent.lexicon.names import lexicon
from agent.lexicon.tokens import tokenize
from agent.planner.assembly.joins import graph_of
from agent.planner.assembly.names import is_plain
from agent.planner.assembly.spans import Leaves
from agent.planner.chart import Edge
from agent.planner.earlier import is_change
from agent.planner.readings import Attempt
from agent.planner.scoring import scorer
from agent.planner.sentence import Sentence
from agent.planner.spelling import nearest
from agent.planner.stored import runs
from agent.planner.subjects import MOST_ENTITIES
from agent.tools.undo import may_write
from records.errors import listed, quoted
from records.readings import describe_query
from records.schema import Entity, Field
from records.view import View
from records.wording import label_of

MOST_LISTED = 15
LONGEST_ALIAS = 4

_UNKNOWN = "I don't know "
_JOINING = frozenset(
    {"than", "negation", "counting", "in_total", "COMPARISON", "COMPARATIVE", "THAN", "MORE", "COMING_TO"}
)
_FIRST_UNKNOWN = re.compile(rf'{_UNKNOWN}(?:the word )?"([^"]+)"')


@dataclass(frozen=True)
class Problem:
    """`corrected` is the message with its likely slips put right, and `suggestion` what to say if that can be read."""

    text: str
    corrected: str = ""
    suggestion: str = ""


def abilities(view: View) -> str:
    writing = " I can also create, change or delete records, and undo a change." * may_write(view.shape)
    return f"I can list, count, total, group and rank records, and chart or export the answer.{writing}"


def diagnose(sentence: Sentence, attempts: Sequence[Attempt]) -> Problem:
    likely = [each for each in attempts if each.has_subject]
    attempt = min(likely or attempts, key=lambda each: len(_unexplained(sentence, _spans(each))), default=None)
    words = _unexplained(sentence, _spans(attempt) if attempt else sentence.general)

    beyond = [span for span in sentence.general if span.category == "BEYOND"]
    beyond.sort(key=lambda span: (not words.issuperset(range(span.start, span.end)), span.start - span.end))
    if beyond and (not words or not words.isdisjoint(range(beyond[0].start, beyond[0].end))):
        return Problem(f"I can't {beyond[0].value} yet. {abilities(sentence.view)}")
    if words:
        leaves = Leaves(sentence)
        if len(sentence.nouns) > 1 and likely:
            words -= _of_related(leaves)
        words -= _assembled(leaves)
    if words:
        return _unknown(sentence, attempt if likely else None, words)
    if attempt and not attempt.scope.knows_user and (word := _first_person(sentence)):
        return Problem(f"I don't know who {quoted(word)} refers to, as no user is signed in. Name the person instead.")
    if sentence.has("TAKINGS") and not any(sales.takings(sentence.view.shape, each) for each in sentence.view.readable):
        return Problem('I can\'t tell which field holds that money. Name the field, as in "total amount by month".')
    if attempt is None or not likely:
        return Problem(f"Which records do you mean? {_entities(sentence)}")
    if problem := _half_named(sentence, attempt):
        return problem
    if apart := _apart(sentence):
        return Problem(f"I can't relate {_nouns(sentence, apart)}: no field of either refers to the other.")
    return Problem(_misfit(sentence, attempt))


def _assembled(leaves: Leaves) -> set[int]:
    """The words that only the assembler knows. To call "than" unknown would be no help."""
    nouns = (each for each in leaves.names if each.category == "THING" and is_plain(each))
    small = (each for each in leaves.small if each.value not in VERBS)
    joining = (each for each in leaves.general if each.category in _JOINING)
    return {at for each in (*nouns, *small, *joining) for at in range(each.start, each.end)}


def of_follow_up(sentence: Sentence, attempt: Attempt) -> str:
    """Why a message that points back at the latest result has no reading."""
    assert attempt.scope.earlier is not None
    if is_change(sentence) and not sentence.has("chart", "FORMAT") and not sentence.opens_with("what_about"):
        return _of_change(sentence, attempt)
    unknown = _unexplained(sentence, _spans(attempt))
    if (unknown - _of_related(Leaves(sentence)) if unknown and sentence.nouns else unknown) or sentence.has("BEYOND"):
        return diagnose(sentence, [attempt]).text
    return (
        f"I can't do that with the latest result, which is {describe_query(sentence.view, attempt.scope.earlier)}. "
        "I can narrow, group, total, rank, chart or export it. Or ask the whole question afresh."
    )


def word_named_in(reply: str) -> str:
    """The first word or short phrase that a reply of the planner's did not know, if it could be an alias."""
    words = found[1] if (found := _FIRST_UNKNOWN.match(reply)) else ""
    tokens = tokenize(words)
    return words if len(tokens) <= LONGEST_ALIAS and all(each.kind in ("word", "code") for each in tokens) else ""


def _of_change(sentence: Sentence, attempt: Attempt) -> str:
    earlier, entity = attempt.scope.earlier, attempt.scope.entity
    assert earlier is not None
    if earlier.is_summary:
        return "The latest result is figures, not records, so nothing was changed. List or name the records to change."
    if sentence.has("ORDINAL"):
        return f"I can't tell which of the {entity.noun(2)} shown that is, or what to do with it. Nothing was changed."
    if _unexplained(sentence, _spans(attempt)):
        return diagnose(sentence, [attempt]).text
    return f"I can't make that change to the latest result, which is of {entity.noun(2)}. {_fields(entity)}"


def _spans(attempt: Attempt) -> list[Edge]:
    return [span for each in attempt.family for span in each.spans]


def _unexplained(sentence: Sentence, spans: Iterable[Edge]) -> set[int]:
    """The words to name. Those that are plainly a value, such as what follows "called", are not at fault."""
    unknown = sentence.uncovered(span for span in spans if "stored_near" not in span.features)
    unknown -= sentence.nouns
    naming = min((span.end for span in sentence.general if span.category == "called"), default=len(sentence.tokens))
    words = {at for at in unknown if sentence.tokens[at].kind not in ("symbol", "address")}
    return {at for at in words if at < naming} or words or unknown


def _of_related(leaves: Leaves) -> set[int]:
    """The words that name a field or a value of some entity whose noun is in the message. They are not unknown."""
    known = (each for each in (*filter(is_plain, leaves.names), *leaves.values) if each.value.entity in leaves.named)
    return {at for each in known for at in range(each.start, each.end)}


def _half_named(sentence: Sentence, attempt: Attempt) -> Problem | None:
    """A change to a field that was named by only a piece of its name."""
    if not any(s.start in sentence.beginnings and s.category in ("set", "clear", "ADJUST") for s in sentence.general):
        return None
    own = [span for span in attempt.spans if span.category == "FIELD" and not span.value.route]
    whole = sentence.nouns.union(*(range(span.start, span.end) for span in own if not span.value.is_fragment))
    pieces = [span for span in own if span.start not in whole]
    if not pieces:
        return None
    piece = max(pieces, key=lambda span: span.end - span.start)
    rivals = (span.value.field for span in pieces if (span.start, span.end) == (piece.start, piece.end))
    labels = list(dict.fromkeys(label_of(attempt.scope.entity, field) for field in rivals))
    text = f"{quoted(sentence.words(piece.start, piece.end))} is only part of a field's name."
    text += f" Did you mean {' or '.join(map(quoted, labels))}?"
    before, after = (
        sentence.text[: sentence.tokens[piece.start].start],
        sentence.text[sentence.tokens[piece.end - 1].end :],
    )
    return Problem(text, f"{before}{labels[0]}{after}" if len(labels) == 1 else "", text)


def _first_person(sentence: Sentence) -> str | None:
    """A word for the speaker, other than that in "show me"."""
    opened = max((span.end for span in sentence.general if span.category in ("show", "opening")), default=0)
    spans = (span for span in sentence.general if span.category in ("me", "my") and span.end != opened)
    return next((sentence.words(span.start, span.end) for span in spans), None)


def _apart(sentence: Sentence) -> tuple[str, ...]:
    """The entities of two nouns that no references connect, whichever entities those are taken to name."""
    view, nouns = sentence.view, dict[tuple[int, int], list[str]]()
    for each in sentence.mentions:
        if each.sense.field is None and each.sense.fit != "part":
            nouns.setdefault((each.start, each.end), []).append(each.sense.entity)
    graph = graph_of(view.shape)
    for (one, firsts), (other, seconds) in product(nouns.items(), repeat=2):
        starts = [each for each in map(view.entity, firsts) if each in graph.hops]
        is_linked = any(view.entity(name) in graph.ways(start) for start in starts for name in seconds)
        if one[1] <= other[0] and starts and not is_linked:
            return firsts[0], seconds[0]
    return ()


def _nouns(sentence: Sentence, names: Iterable[str]) -> str:
    return " and ".join(sentence.view.entity(name).noun(2) for name in names)


def _some(words: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = len(distinct) - MOST_LISTED
    return listed(distinct[:MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def _entities(sentence: Sentence) -> str:
    nouns = [entity.noun(2) for entity in sentence.view.readable]
    return f"You can ask about: {_some(nouns)}." if nouns else "There are no records that you can see yet."


def _ask_for_entity(sentence: Sentence) -> str:
    """Among many entities, a name alone is looked for in only some."""
    is_partial = len(sentence.view.readable) > MOST_ENTITIES
    return "If that is a name, say what kind of record it is. " * is_partial + _entities(sentence)


def _unknown(sentence: Sentence, attempt: Attempt | None, positions: set[int]) -> Problem:
    places = list(runs(positions))[:3]
    phrases = " or ".join(quoted(sentence.words(*place).strip('"')) for place in places)
    is_word = len(positions) == 1 and " " not in phrases
    text = f"{_UNKNOWN}{'the word ' * is_word}{phrases}"
    text += f" for {attempt.scope.entity.noun(2)}." if attempt else "."
    hint = _hint(sentence, attempt, *places[0]) if attempt else _ask_for_entity(sentence)

    names = lexicon(sentence.view.shape)
    vocabularies = [names.field_words[attempt.scope.entity.name]] if attempt else names.field_words.values()
    known = names.entity_words.union(*vocabularies)
    slips = {at: _nearest(sentence.tokens[at].word, known) for at in sorted(positions)[:5]}
    if len(slips) < len(positions) or not all(slips.values()):
        return Problem(f"{text} {hint}")
    corrected = sentence.text
    for at in reversed(slips):
        token = sentence.tokens[at]
        corrected = corrected[: token.start] + slips[at][0] + corrected[token.end :]
    meant = [each[0] for each in slips.values()]
    suggestion = f"{text} Did you mean {' and '.join(map(quoted, meant))}?"
    # Many words are a letter away from some English word, so those are suggested only if the whole then makes sense.
    return Problem(suggestion if known.issuperset(meant) else f"{text} {hint}", corrected, suggestion)


def _nearest(word: str, names: set[str]) -> list[str]:
    return nearest(word, names) or nearest(word, english().vocabulary - english().function_words, most=1)


def _hint(sentence: Sentence, attempt: Attempt, start: int, end: int) -> str:
    """What could have stood in an unknown word's place."""
    entity = attempt.scope.entity
    if field := _listed_field(attempt):
        return _values(field)
    noun_ends = {span.end for span in attempt.spans if span.category == "ENTITY" and span.value.singular}
    is_adjective = any(span.category == "ENTITY" and 0 <= span.start - end <= 1 for span in attempt.spans)
    # A capital that opens the sentence does not make a name.
    if start in noun_ends or not (sentence.tokens[start].text.islower() or (is_adjective and not start)):
        return "No record that you can see has it as a name or a value."
    enums = [field for each in roles.plain_fields(entity) if (field := _with_states(attempt, each)).values]
    is_state = is_adjective or (start > 0 and sentence.tokens[start - 1].word in ("is", "are"))
    if enums and (is_state or english().is_participle(sentence.tokens[start].word)):
        return " ".join(map(_values, enums[:3]))
    return _fields(entity)


def _with_states(attempt: Attempt, field: Field) -> Field:
    """A status whose values the schema does not list, with those that the caller's records hold."""
    view, entity = attempt.scope.view, attempt.scope.entity
    if field.values or not (field.is_text and roles.has_role(field, "status") and "read" in entity.operations):
        return field
    held = view.distinct(entity.name, field.name, limit=MOST_LISTED + 1)
    return replace(field, values=tuple(sorted(held))) if len(held) <= MOST_LISTED else field


def _listed_field(attempt: Attempt) -> Field | None:
    """A field with listed values that is named, though none of its values is."""
    given = {span.value.attribute.path for span in attempt.spans if span.category == "VALUE"}
    named = (span.value for span in attempt.spans if span.category == "FIELD" and not span.value.route)
    return next((each.field for each in named if each.field.values and each.path not in given), None)


def _values(field: Field) -> str:
    return f"{field.label} can be: {_some(map(str, field.values))}."


def _fields(entity: Entity) -> str:
    fields = (field for field in entity.fields.values() if not field.automatic)
    return f"The fields of {entity.noun(2)} are: {_some(label_of(entity, field) for field in fields)}."


def _misfit(sentence: Sentence, attempt: Attempt) -> str:
    """Every word is known, so name the part that does not join the rest."""
    count, entity = len(sentence.tokens), attempt.scope.entity
    parts = [edge for start in range(count) for edge in attempt.chart.edges(start, "SET")]
    requests = (edge for start in sentence.beginnings - {count} for edge in attempt.chart.edges(start, "REQUEST"))
    parts += [edge for edge in requests if scorer().score(edge.features) > scorer().abstain]
    best = max(parts, key=lambda edge: edge.end - edge.start, default=None)
    last = min(sentence.endings)
    if best is None or (best.start <= max(sentence.beginnings) and best.end >= last):
        return f"I know those words, but not what they ask together. {abilities(sentence.view)}"
    start, end = (best.end, last) if best.end < last else (0, best.start)
    if not start and any(s.category == "set" and s.end == end for s in attempt.spans) and best.end >= last:
        return f'Say what to change, as in "set the … of {entity.noun()} … to …". {_fields(entity)}'
    text = (
        f"I understood {quoted(sentence.words(best.start, best.end))}, "
        f"but not how {quoted(sentence.words(start, end))} fits with it."
    )
    inside = [span for span in attempt.spans if span.category == "FIELD" and start <= span.start < end]
    enums = [span.value.field for span in inside if span.value.field.values and not span.value.route]
    return f"{text} {_values(enums[0]) if enums else _fields(entity)}"
