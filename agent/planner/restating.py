"""A follow-up as a whole question, with the noun of the latest result where the message only points at it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent.lexicon import sales
from agent.lexicon.english import english
from agent.planner.chart import Edge
from agent.planner.earlier import loose_end
from agent.planner.sentence import Sentence
from records.schema import Entity

How = Literal["only", "except", "instead"]

# Where a message opens with several of these, the earlier in this table counts.
_CUES: dict[str, How] = {"discard": "except", "except": "except", "only": "only", "what_about": "instead"}


class Question(NamedTuple):
    """If it `picks`, as "which of them" does, its answer is some of the records that were pointed at."""

    text: str
    picks: bool = False
    # The message may as well be about all records: "who has no orders".
    is_open: bool = False


def narrowings(sentence: Sentence, entity: Entity) -> tuple[How, list[str]]:
    """ "Only gold customers" as "orders for gold customers". No texts unless the message is put as a narrowing."""
    cues, start, end = set[str](), 0, min(sentence.endings)
    while span := _longest(sentence, start, *_CUES, "opening", "filler", "show", "comma"):
        cues |= {each.category for each in sentence.spans if each[:2] == span[:2]}
        start = span.end
    for span in (each for each in sentence.general if each.category in ("only", "instead") and each.start > start):
        if span.end in sentence.endings:
            cues.add("only" if span.category == "only" else "what_about")
            end = min(end, span.start)
    how = next((how for cue, how in _CUES.items() if cue in cues), None)
    is_phrase = _longest(sentence, start, "at", "with", "without", "relative") is not None
    marks = (each for each in sentence.conversational if each.category == "some" and start <= each.start < end)
    ones = min(marks, key=lambda each: (each.start, -each.end), default=None)
    # "Anything over 20" may be a fresh question.
    if ones and (ones.end in sentence.nouns or not (how or english().is_a(sentence.tokens[ones.start].word, "ones"))):
        ones = None
    pronouns = {each.start for each in sentence.conversational if each.category in ("THEY", "OWNER")}
    relatives = {each.start for each in sentence.general if each.category == "that"}
    asks = any(at >= (ones.end if ones else start) for at in pronouns) or any(
        each.category in ("count", "how_much", "show") and each.start >= start and each.start not in relatives
        for each in sentence.general
        if each.start not in sentence.names
    )
    if (
        start >= end
        or asks
        or asked_after(sentence, entity)
        or not (how or ((ones or is_phrase) and "which" not in cues))
    ):
        return "only", []
    noun, rest = entity.noun(2), sentence.words(start, end)
    if ones:
        texts = [_joined(_words(sentence, start, ones.start), noun, _words(sentence, ones.end, end))]
    elif is_phrase:
        texts = [f"{noun} {rest}"]
    elif others(sentence, entity):
        texts = [f"{noun} for {rest}", *[f"{noun} with {rest}"] * (not sentence.has("possessive"))]
    else:
        texts = [rest] if sentence.nouns else [f"{noun} {rest}", f"{rest} {noun}"]
    return how or "only", texts


def regrouping(sentence: Sentence, entity: Entity) -> str:
    """ "Now by customer tier" as "number of orders by customer tier". Empty unless it is put as a grouping."""
    start, end = 0, min(sentence.endings)
    while span := _longest(sentence, start, "opening", "what_about", "group", "split", "those", "down"):
        start = span.end
    end = min((each.start for each in sentence.general if each.category == "instead"), default=end)
    start = next((each.start for each in sentence.general if each.category == "per" and each.start < start), start)
    word = _longest(sentence, start, "by", "per")
    return f"number of {entity.noun(2)} by {sentence.words(word.end, end)}" if word and word.end < end else ""


def questions(sentence: Sentence, entity: Entity, *, is_one: bool) -> Iterator[Question]:
    """The likeliest wording first. `is_one` says that the result is a single record, which "it" may stand for."""
    many, one, last = entity.noun(2), entity.noun(1), min(sentence.endings)
    start = max(sentence.beginnings)
    if (opener := _longest(sentence, start, "and", "but", "also", "then")) and opener.end < last:
        start = opener.end
    related = others(sentence, entity)

    def put(span: Edge, words: str) -> str:
        end = max((m.end for m in _nouns(sentence) if m.start == span.end and m.value == entity.name), default=span.end)
        return _joined(_words(sentence, start, span.start), words, _words(sentence, end, last))

    def first(*categories: str) -> Edge | None:
        dated = {each.start for each in sentence.general if each.category == "DATE"}
        own = min((each.start for each in _nouns(sentence) if each.value == entity.name), default=last)
        spans = (each for each in sentence.conversational if each.category in categories and each.start not in dated)
        fitting = (each for each in spans if start <= each.start < own and (is_one or each.value != "one"))
        return min(fitting, key=lambda each: (each.start, -each.end), default=None)

    if word := first("PART"):
        yield Question(put(word, {"single": one, "after_which": f"which {one}"}.get(word.value, many)), picks=True)
    elif word := first("OWNER"):
        if not any(each.start < word.start for each in related):
            yield Question(put(word, "the" if related else f"the {one}"))
    elif (word := first("apiece")) and word.end == last:
        yield Question(put(word, f"per {one}"))
    elif (word := first("THEY")) and any(each.start == word.end for each in related):
        # "Those customers", after their invoices.
        yield Question(put(word, "the"))
    elif word := first("THEY", "THEIRS") or (_place(sentence) if related else None):
        if any(each.category in ("not", "without", "blank") and each.start < word.start for each in sentence.general):
            return
        link = first("THEIRS") or (word if word.category == "THEIRS" else None)
        if related and link and not sentence.has("MOST"):
            yield Question(put(link, ""))
        if pronoun := first("THEY"):
            yield Question(put(pronoun, f"the {one if pronoun.value == 'one' else many}"))
    elif word := _unsaid(sentence, start, entity):
        is_singular = word.category == "which" and sentence.has("RANK", "MOST", "SUPERLATIVE")
        head = "how many" if word.category == "count" else "which"
        text = _joined(head, one if is_singular else many, _words(sentence, word.end, last))
        yield Question(text, picks=True, is_open=sentence.who is not None)
    elif related and sentence.has("distinct") and sentence.has("count") and not sentence.has("overall"):
        # "How many different customers", after some orders.
        yield Question(_words(sentence, start, last), is_open=True)
    elif noun := asked_after(sentence, entity):
        yield Question(sentence.words(noun.start, noun.end))


def _place(sentence: Sentence) -> Edge | None:
    """The "there" of "which staff work there"."""
    word = loose_end(sentence)
    return word if word and sentence.tokens[word.start].word == "there" else None


def asked_after(sentence: Sentence, entity: Entity) -> Edge | None:
    """The noun of "which customers" or "and who was the carrier", where that is all of the message."""
    joined = {each.end for each in sentence.general if each.category == "and" and each.start in sentence.beginnings}
    words = (each for each in sentence.conversational if each.category == "asking_after")
    ends = {each.end for each in words if each.start in sentence.beginnings | joined}
    # "What customers are there" asks for them all.
    stops = sentence.endings - {each.start for each in sentence.conversational if each.category == "overall"}
    return next((e for e in others(sentence, entity) if e.start in ends and e.end in stops), None)


def _unsaid(sentence: Sentence, start: int, entity: Entity) -> Edge | None:
    """A "which" or "how many" that no noun follows: "which have no orders", "how many per city"."""
    spans = (each for each in sentence.general if each.category in ("which", "count") and each.start <= start)
    word = max((each for each in spans if each.start in (*sentence.beginnings, start)), key=_end, default=None)
    if word is None or any(each.value == entity.name for each in _nouns(sentence)):
        return None
    after = ("with", "is", "not", "per", "at") if word.category == "count" else ("with", "is", "not")
    if word.category == "which" and sentence.tokens[word.start].word != "which":
        is_of_people = sentence.who and sales.is_a(entity, "person") and others(sentence, entity)
        return word if is_of_people and _longest(sentence, word.end, "with", "not") else None
    is_mentioned = any(each.start == word.end for each in sentence.mentions)
    return word if _longest(sentence, word.end, *after) and not is_mentioned else None


def others(sentence: Sentence, entity: Entity) -> list[Edge]:
    """The nouns of other entities, but for those that are part of a longer name."""
    return [
        noun
        for noun in _nouns(sentence)
        if not any(
            each.start <= noun.start and noun.end <= each.end and each.sense.entity == entity.name
            for each in sentence.mentions
            if each.sense.field is None or (each.end - each.start > noun.end - noun.start and each.sense.fit == "exact")
        )
    ]


def _nouns(sentence: Sentence) -> list[Edge]:
    named = (each for each in sentence.mentions if each.sense.field is None)
    return [Edge(each.start, each.end, "NOUN", each.sense.entity) for each in named]


def _longest(sentence: Sentence, start: int, *categories: str) -> Edge | None:
    spans = (each for each in sentence.spans if each.start == start and each.category in categories)
    return max(spans, key=_end, default=None)


def _end(span: Edge) -> int:
    return span.end


def _words(sentence: Sentence, start: int, end: int) -> str:
    return sentence.words(start, end) if start < end else ""


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
