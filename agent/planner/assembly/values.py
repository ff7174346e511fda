"""The stored values among a question's words, as VALUE spans, and the words that may be taken as typed."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import product

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import name_words
from agent.planner.assembly.pieces import Test, Thing
from agent.planner.chart import Edge
from agent.planner.filters import one_of
from agent.planner.lattice import stored_filters
from agent.planner.meanings import Number, Text
from agent.planner.sentence import Sentence
from agent.planner.stored import Found, StoredValues, runs
from records.query import Condition, all_of
from records.schema import Entity


def value_spans(
    sentence: Sentence, entities: Collection[Entity], unknown: set[int], names: Sequence[Edge]
) -> list[Edge]:
    """Parts of values are looked for only while some unknown word is no whole one."""
    stored = StoredValues(sentence.samples, sentence.text, sentence.tokens, unknown, may_scan=False)
    found = [each for look, entity in product((stored.sampled, stored.items), entities) for each in look(entity)]
    for look, entity in product((stored.whole, stored.partial, stored.openings), entities):
        if not unknown.difference(*(range(each.start, each.end) for each in found if each.fit == "whole")):
            break
        found += look(entity)
    spans = [span for each in dict.fromkeys(found) for span in _stored(sentence, each, unknown, names)]
    return [*spans, *_full_names(spans), *_quoted_names(sentence, entities), *_sexes(sentence, entities)]


def _stored(sentence: Sentence, found: Found, unknown: set[int], names: Sequence[Edge]) -> Iterator[Edge]:
    entity, first, place = (
        sentence.view.entity(found.entity),
        sentence.tokens[found.start],
        range(found.start, found.end),
    )
    look = "quoted" if first.kind == "quoted" else "known" if unknown.isdisjoint(place) else "unknown"
    if found.fit == "partial" and look == "known":
        return
    is_name = entity.fields[found.field] in roles.identifying_fields(entity)
    features = [f"value:{found.fit}, {look}", "value:name" if is_name else "value:fact"]
    features += ["value:further_word"] * (len(place) - 1) + ["value:a number"] * (first.kind == "number")
    words = sentence.words(found.start, found.end).strip("\"'“”‘’")
    # "London airports" are all that have the word in their name.
    is_all = any(each.start == found.end and each.value == Thing(entity, plural=True) for each in names)
    filters = stored_filters(found, found.field, words, is_subject=is_all)
    for filter_, own in [(Condition(found.field, "contains", found.values[0]), ())] if found.fit == "item" else filters:
        yield Edge(found.start, found.end, "VALUE", Test(entity, filter_), (*features, *own))


def _full_names(spans: Sequence[Edge]) -> Iterator[Edge]:
    """Two values side by side, of two fields that are both names."""
    named = [each for each in spans if "name" in name_words(each.value.filter.path)[-1]]
    for one, other in product(named, repeat=2):
        first, last = one.value, other.value
        if one.end == other.start and first.entity is last.entity and first.filter.path != last.filter.path:
            test = Test(first.entity, all_of(first.filter, last.filter))
            yield Edge(one.start, other.end, "VALUE", test, (*one.features, "value:full name"))


def _quoted_names(sentence: Sentence, entities: Collection[Entity]) -> Iterator[Edge]:
    """A first and a last name in one pair of quotes."""
    quoted = [(at, token.word[1:-1].split()) for at, token in enumerate(sentence.tokens) if token.kind == "quoted"]
    for (at, words), entity in product(quoted, entities):
        if len(words) == len(entity.title_fields) == 2:
            index = sentence.samples.of(entity).by_spelling
            parts = zip(entity.title_fields, words, strict=True)
            held = [next((each for each in index.get(word, ()) if each[0] == name), None) for name, word in parts]
            if all(held):
                test = Test(entity, all_of(*(Condition(name, "eq", value) for name, value in filter(None, held))))
                yield Edge(at, at + 1, "VALUE", test, ("value:whole, quoted", "value:name"))


def _sexes(sentence: Sentence, entities: Collection[Entity]) -> Iterator[Edge]:
    sexes = english().wordy.sexes
    said = [(at, sex) for at, token in enumerate(sentence.tokens) for sex in sexes if token.word in sexes[sex]]
    for (at, sex), entity in product(said, entities):
        for field in (each for each in roles.plain_fields(entity) if roles.has_role(each, "sex")):
            held = field.values or sentence.samples.of(entity).values.get(field.name, ())
            if values := [each for each in held if str(each).lower() in (sex, sex[0])]:
                yield Edge(at, at + 1, "VALUE", Test(entity, one_of(field.name, values)), ("value:sex",))


def typed_spans(sentence: Sentence, unknown: set[int], values: Sequence[Edge]) -> Iterator[Edge]:
    """Mere WORDS may be searched for, but are likelier a condition than all of a field's TEXT."""
    stored = {each[:2] for each in values}
    for at, token in enumerate(sentence.tokens):
        features = (f"text:{token.kind}", *["text:stored"] * ((at, at + 1) in stored))
        if token.kind == "quoted":
            yield Edge(at, at + 1, "TEXT", Text(token.text[1:-1].strip(), exact=True), features)
            if (digits := token.text[1:-1]).isdecimal() and digits.isascii() and len(digits) < 18:
                yield Edge(at, at + 1, "NUMBER", Number(Decimal(digits), digits))
        elif token.kind in ("address", "code"):
            yield Edge(at, at + 1, "TEXT", Text(token.text, exact=True), features)
        elif token.kind == "number" or (len(token.text) == 1 and token.kind == "word"):
            yield Edge(at, at + 1, "WORDS", Text(token.text), features[:1])
    for start, end in runs({at for at in unknown if sentence.tokens[at].kind == "word"}):
        yield Edge(start, end, "WORDS", Text(sentence.words(start, end)), ("text:unknown",))
