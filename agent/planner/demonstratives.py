"""Finds the words that point at records, "this customer" or "their", and binds them to the records at hand."""

from collections.abc import Iterator
from dataclasses import replace

from agent.lexicon import sales
from agent.lexicon.english import english
from agent.lexicon.names import entities_named
from agent.planner.at_hand import AtHand, described, matching
from agent.planner.chart import Edge
from agent.planner.earlier import NO_RESULT, Earlier, is_change, latest
from agent.planner.filters import one_of
from agent.planner.meanings import Pointer, Those
from agent.planner.planning import MOST_TOKENS
from agent.planner.pointing import referents
from agent.planner.revisions import tested_paths
from agent.planner.sentence import Sentence
from records.errors import InvalidError, RefusedError
from records.query import Query

_PERSONAL = ("he", "she", "him", "his", "her")


def with_pointers(sentence: Sentence, hand: AtHand) -> Sentence:
    if len(sentence.tokens) > MOST_TOKENS:
        return sentence
    determiners = (span for span in sentence.conversational if span.category == "DEMONSTRATIVE")
    pointers = tuple(each for span in determiners for each in _pointers(sentence, hand, span))
    return replace(sentence, pointers=pointers) if pointers else sentence


def _noun_at(sentence: Sentence, start: int) -> tuple[int, list[str]]:
    """Where the longest noun that starts there ends, and the entities that it may name."""
    nouns = [each for each in sentence.mentions if each.start == start and each.sense.field is None]
    end = max((each.end for each in nouns), default=start)
    return end, entities_named(each for each in nouns if each.end == end)


def _pointers(sentence: Sentence, hand: AtHand, word: Edge) -> Iterator[Pointer]:
    end, names = _noun_at(sentence, word.end)
    distance, number = word.value.split()
    if not names or _has_other_use(sentence, word, distance):
        return
    # "Each county and the shops in that county", and "those shops that are open", say for themselves which they mean.
    is_repeated = any(
        each.end <= word.start and each.sense.field is None and each.sense.entity in names for each in sentence.mentions
    )
    is_described = (
        number == "many" and end < len(sentence.tokens) and english().is_a(sentence.tokens[end].word, "that", "with")
    )
    if distance == "far" and (is_repeated or is_described):
        return
    last = sentence.tokens[end - 1]
    is_one = number == "one" or (number == "any" and last.key == last.word)
    # "This customers orders" only lacks its apostrophe, where "that customers bought" points at nothing.
    is_owner = is_one and last.key != last.word
    if is_owner and distance == "far":
        return
    # After an answer, "those orders" is a follow-up, and so is "these orders" unless some are selected.
    may_follow_up = number == "many" and latest(hand.view, hand.messages) != NO_RESULT
    if may_follow_up and distance == "far":
        return
    for name in names:
        sources = [hand.in_focus, *[hand.spoken_of] * is_one]
        found = ((source, source(name)) for source in (reversed(sources) if distance == "far" else sources))
        source, uuids = next(((source, each) for source, each in found if each is not None), (None, ()))
        if len(uuids) == 1 or (uuids and not is_one):
            pointer = Pointer(word.start, word.end, end, name, described(hand.view, name, uuids), len(uuids) == 1)
            pointer = replace(pointer, is_recalled=source == hand.spoken_of)
            yield from (pointer, *[replace(pointer, role="owner")] * is_owner)
            yield from _onward(sentence, hand, word, end, name, uuids)
            return
    # "This table" may be the latest result, whatever the entities are called.
    is_result = any(s.category == "those" and (s.start, s.end) == (word.start, end) for s in sentence.general)
    if not (may_follow_up or is_result):
        yield Pointer(word.start, word.end, end, names[0], None, is_one)


def _has_other_use(sentence: Sentence, word: Edge, distance: str) -> bool:
    """As in "this month", "orders that customer 5 placed", or a state that is called selected."""
    if distance == "far" and word.start - 1 in sentence.nouns:
        return True
    is_date = any(span.category == "DATE" and span.start <= word.end - 1 < span.end for span in sentence.general)
    return is_date or any(each.end == word.end and each.sense.fit == "exact" for each in sentence.mentions)


def _onward(
    sentence: Sentence, hand: AtHand, word: Edge, end: int, name: str, uuids: tuple[str, ...]
) -> Iterator[Pointer]:
    """ "Tickets for this order's customer"."""
    if end < len(sentence.tokens) and english().is_a(sentence.tokens[end].word, "possessive"):
        further, targets = _noun_at(sentence, end + 1)
        for target in targets:
            if target != name and (found := hand.reached(name, uuids, target)):
                filter_ = described(hand.view, target, found)
                yield Pointer(word.start, word.end, further, target, filter_, len(found) == 1, "onward")


def things_to_change(sentence: Sentence, hand: AtHand) -> Iterator[Those]:
    """The conversation comes first, but for "delete this", and for "set the priority to high" after a list."""
    spoken, selected = referents(hand.view, hand.messages), hand.selected
    if selected is None:
        yield from spoken
        return
    before = list(spoken)
    is_near = any(span.category == "DEMONSTRATIVE" and span.value.startswith("near") for span in _undated(sentence))
    is_unsaid = not sentence.has("single", "several", "both", "ORDINAL", "row")
    is_first = is_near or (is_unsaid and not any(each.is_one or each.total == 1 for each in before))
    if hand.has_strayed and not is_near:
        yield from before
    else:
        yield from (selected, *before) if is_first else (*before, selected)


def _undated(sentence: Sentence) -> Iterator[Edge]:
    dated = {span.start for span in sentence.general if span.category == "DATE"}
    return (span for span in sentence.conversational if span.start not in dated)


def with_place(sentence: Sentence, hand: AtHand) -> tuple[Sentence, Earlier] | None:
    """ "Offers on the second one" as "offers on it", with that record alone for the latest result."""
    nouns = {each.start: each.end for each in sentence.spans if each.category in ("one", "row")}
    word = next((each for each in sentence.conversational if each.category == "ORDINAL" and each.end in nouns), None)
    if word is None or sentence.pointers or is_change(sentence):
        return None
    if isinstance(earlier := latest(hand.view, hand.messages), str):
        return None
    place, tokens = int(word.value), sentence.tokens
    # In a list with no order, "when did the first one start" asks for the earliest, and "the top one" for the best.
    is_ranking = abs(place) == 1 and (sentence.opens_with("when") or tokens[word.start].word in ("top", "bottom"))
    if is_ranking and not earlier.query.sort:
        return None
    those = next(referents(hand.view, hand.messages), None)
    if those is None or (place < 0 and len(those.shown) != those.total):
        return None
    if abs(place) > len(those.shown):
        raise InvalidError(f"The latest result has no {sentence.words(word.start, word.end)} one.")
    start = word.start - (word.start > 0 and tokens[word.start - 1].word == "the")
    end = nouns[word.end]
    end = max((s.end for s in sentence.conversational if s.category == "listed_there" and s.start == end), default=end)
    is_bare = end in sentence.endings and start in {
        *sentence.beginnings,
        *(s.end for s in sentence.general if s.category in ("show", "what_about", "open") and not s.start),
    }
    text = "show it" if is_bare else f"{sentence.text[: tokens[start].start]}it{sentence.text[tokens[end - 1].end :]}"
    filter_ = described(hand.view, those.entity, (those.shown[place - (place > 0)],))
    return Sentence(text, hand.view), Earlier("", Query(those.entity, filter_), is_one=True)


def with_list(sentence: Sentence, hand: AtHand) -> Sentence | None:
    """With "their" or "these customers" standing for the latest list, in a message about records related to it."""
    try:
        those = next(referents(hand.view, hand.messages), None)
    except RefusedError:
        return None
    if sentence.pointers or those is None or those.is_one or those.total in (0, 1):
        return None
    if set(entities_named(sentence.mentions)) <= {those.entity} and not sentence.has("TAKINGS", "bought", "sold"):
        return None
    for word in sorted(_undated(sentence), key=lambda span: (span.start, -span.end)):
        if word.category not in ("PRONOUN", "DEMONSTRATIVE") or word.value.endswith("one"):
            continue
        end, names = _noun_at(sentence, word.end)
        is_owner = word.value.startswith("owner")
        if word.category == "DEMONSTRATIVE":
            is_meant = those.entity in names and word.value.endswith("many")
        else:
            end, is_singular = word.end, sentence.tokens[word.start].word == "it"
            is_meant = not (is_singular or _has_own_noun(sentence, word, those) or (names and not is_owner))
        if is_meant:
            pointer = Pointer(word.start, word.end, end, those.entity, matching(hand.view, those), is_one=False)
            return replace(sentence, pointers=(replace(pointer, role="owner") if is_owner else pointer,))
    return None


def _has_own_noun(sentence: Sentence, pronoun: Edge, those: Those) -> bool:
    """As in "customers and their orders"."""
    before = entities_named(each for each in sentence.mentions if each.start < pronoun.start)
    return those.entity in before or bool(before and pronoun.value.startswith("owner"))


def _person(hand: AtHand) -> Those | None:
    """The one person whose records were last asked for."""
    if isinstance(earlier := latest(hand.view, hand.messages), str):
        return None
    references = hand.view.entity(earlier.query.entity).references.values()
    tested = {path.partition(".")[0] for path in tested_paths(earlier.query)}
    names = {each.target for each in references if tested & {each.name, each.field}}
    found = [(name, hand.spoken_of(name)) for name in names if sales.is_a(hand.view.entity(name), "person")]
    people = [
        Those(name, one_of("uuid", uuids), total=1, is_one=True) for name, uuids in found if uuids and not uuids[1:]
    ]
    return people[0] if len(people) == 1 else None


def with_pronoun(sentence: Sentence, hand: AtHand, *, has_rival: bool) -> Sentence | None:
    """With its first pronoun standing for the record that was last shown alone, or else for those in focus.

    `has_rival` says that the pronoun could be read, though in doubt, as the latest result.
    """
    pronouns = [span for span in _undated(sentence) if span.category == "PRONOUN"]
    word = min(pronouns, key=lambda span: (span.start, -span.end), default=None)
    if word is None or sentence.pointers:
        return None
    kind, number = word.value.split()
    try:
        those = next(referents(hand.view, hand.messages), None)
    except RefusedError:
        return None
    if not (those and (those.is_one or those.total == 1)) and sentence.tokens[word.start].word in _PERSONAL:
        those = _person(hand) or those
    if not (those and (those.is_one or those.total == 1)):
        is_after_answer = latest(hand.view, hand.messages) != NO_RESULT
        if is_after_answer and (kind == "bare" or (has_rival and number != "one")):
            return None
        if (those and hand.focus and those.entity == hand.focus.entity) or (hand.has_strayed and kind != "owner"):
            return None
        those = hand.selected
    if those is None or those.total == 0 or _has_own_noun(sentence, word, those):
        return None
    uuids = tuple(hand.view.distinct(those.entity, "uuid", those.filter, those.total or 1))
    if not uuids or (number == "one" and uuids[1:]):
        return None
    filter_ = described(hand.view, those.entity, uuids)
    pointer = Pointer(word.start, word.end, word.end, those.entity, filter_, len(uuids) == 1)
    return replace(sentence, pointers=(replace(pointer, role="owner") if kind == "owner" else pointer,))
