"""The names among a question's words, as spans: THING, COLUMN, and VALUE for a listed value."""

from collections.abc import Iterator

from agent.lexicon.english import english
from agent.lexicon.names import Mention
from agent.planner.assembly.linking import Link, links
from agent.planner.assembly.pieces import Column, Test, Thing
from agent.planner.chart import Edge
from agent.planner.sentence import Sentence
from records.query import Condition

FUZZY = ("link:shortened", "link:begun", "link:half", "link:like", "link:stem")


def name_spans(sentence: Sentence) -> list[Edge]:
    spans = [_linked(sentence, each) for each in links(sentence.view.shape, sentence.tokens)]
    spans += [span for mention in sentence.mentions for span in _mentioned(sentence, mention)]
    # "Members" are not member notes where there are members.
    nouns = {each[:2] for each in spans if each.category == "THING" and is_whole(each)}
    # Nor are "houses" all properties, where some are houses.
    kinds = {(*each[:2], each.value.entity) for each in spans if each.category == "VALUE" and is_whole(each)}
    kinds = {each for each in kinds if each[:2] not in nouns}
    spans = [e for e in spans if e.category != "THING" or (*e[:2], e.value.entity) not in kinds]
    spans = [e for e in spans if e.features[0] != "link:around" or (e.start, e.start + 1, e.value.entity) not in kinds]
    spans = [each for each in spans if each.category != "THING" or each[:2] not in nouns or is_whole(each)]
    # Nor is "a house" any listing, where some are houses.
    values = {(*each[:2], each.value.entity) for each in spans if each.category == "VALUE" and is_whole(each)}
    return [
        each
        for each in spans
        if each.category != "THING" or "link:same" in each.features or (*each[:2], each.value.entity) not in values
    ]


def is_plain(span: Edge) -> bool:
    """Whether a name was said in its own words."""
    return not any(each.startswith(FUZZY) or ":no head" in each or ":only" in each for each in span.features)


def is_whole(span: Edge) -> bool:
    """Whether it was said in all of them, and no others."""
    is_said = not {"field:whole", "noun:whole", "value:whole"}.isdisjoint(span.features)
    has_more = any(" with " in each or each.startswith(("link:across", "link:around")) for each in span.features)
    return is_said and is_plain(span) and not has_more


def _linked(sentence: Sentence, link: Link) -> Edge:
    name, tokens, keys = link.name, sentence.tokens[link.start : link.end], english().roles["key"]
    plural = tokens[-1].key != tokens[-1].word
    if name.field is None:
        return Edge(link.start, link.end, "THING", Thing(name.entity, plural), link.features)
    if name.value is not None:
        test = Test(name.entity, Condition(name.field.name, "eq", name.value))
        return Edge(link.start, link.end, "VALUE", test, ("value:listed", *link.features))
    is_key = name.words[-1] in keys or name.entity.reference_in(name.field.name) is not None
    is_implied = is_key and not any(each.key in keys for each in tokens)
    is_event = "link:further_word" not in link.features and english().is_participle(tokens[0].word)
    column = Column(name.entity, (name.field.name,), plural, is_implied=is_implied, is_event=is_event)
    return Edge(link.start, link.end, "COLUMN", column, link.features)


def _mentioned(sentence: Sentence, mention: Mention) -> Iterator[Edge]:
    """What the lexicon knows beyond the words of a name: aliases of values, synonyms, and "name" for a title."""
    start, end, sense = mention.start, mention.end, mention.sense
    entity, last = sentence.view.entity(sense.entity), sentence.tokens[end - 1]
    plural, more = last.key != last.word, ("link:further_word",) * (end - start - 1)
    if "read" not in entity.operations:
        return
    if sense.field is None:
        if sense.fit == "synonym":
            yield Edge(start, end, "THING", Thing(entity, plural), ("noun:synonym", *more))
    elif sense.value is not None:
        test = Test(entity, Condition(sense.field, "eq", sense.value))
        yield Edge(start, end, "VALUE", test, ("value:listed", f"value:{sense.fit}", *more))
    elif sense.fit == "short" and last.key == "name" and entity.title_fields[:1] == (sense.field,):
        kind = "parts" if len(entity.title_fields) > 1 else "name" if "name" in sense.field.lower() else "other"
        yield Edge(start, end, "COLUMN", Column(entity, entity.title_fields, plural), (f"field:title, {kind}", *more))
    elif sense.fit == "synonym" or entity.fields[sense.field].automatic:
        yield Edge(start, end, "COLUMN", Column(entity, (sense.field,), plural), (f"field:{sense.fit}", *more))
