"""The stored values among a question's words, as VALUE spans, and the words that may be taken as typed."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import product

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import key_of, name_words
from agent.planner.assembly.pieces import Test, Thing
from agent.planner.chart import Edge
from agent.planner.filters import one_of
from agent.planner.free_text import without_stop
from agent.planner.lattice import fits_title, stored_filters
from agent.planner.loose_values import Loose, LooseValues
from agent.planner.meanings import Number, Text
from agent.planner.samples import words_of
from agent.planner.sentence import Sentence
from agent.planner.stored import Found, StoredValues, runs
from records.query import Condition, all_of, conditions_in
from records.schema import Entity

_ROMAN = {"1": "i", "2": "ii", "3": "iii", "4": "iv", "5": "v", "6": "vi"}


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
    spans += [*_full_names(spans), *_quoted_names(sentence, entities), *_sexes(sentence, entities)]
    whole = (each for each in spans if each.features[0].startswith(("value:whole", "value:item", "value:sex")))
    left = unknown.difference(*(range(each.start, each.end) for each in whole))
    spans += _loose(sentence, entities, left, names, spans)
    return [*_as_titled(sentence, spans), *_numerals(sentence, entities), *_counted(sentence, entities)]


def _loose(
    sentence: Sentence, entities: Collection[Entity], unknown: set[int], names: Sequence[Edge], known: Sequence[Edge]
) -> list[Edge]:
    """A mere word of a text counts only in an entity that is named, or in a field that is named or has few values."""
    nouns = {each.value.entity for each in names if each.category == "THING"}
    # What is a listed value of another entity may be a word in one that is named.
    own = {at for each in names if each.category != "VALUE" or each.value.entity in nouns for at in range(*each[:2])}
    others = {each.start for each in names if each.category == "VALUE" and nouns} - own
    values, spans = LooseValues(sentence.tokens, unknown | others), []
    columns = {(each.value.entity, name) for each in names if each.category == "COLUMN" for name in each.value.names}
    tests = (each for each in (*known, *names) if each.category == "VALUE" and isinstance(each.value.filter, Condition))
    taken = {(each.start, each.end, each.value.entity, each.value.filter.path) for each in tests}
    for entity in entities:
        for each in values.of(entity, sentence.samples):
            is_said, place = (entity, each.field.name) in columns, range(each.start, each.end)
            is_prose = each.field.type == "text"
            if (each.start, each.end, entity, each.field.name) in taken:
                continue
            if each.fit == "words" and nouns and not (is_said or entity in nouns or (each.is_kind and not is_prose)):
                continue
            if _has_another_job(sentence, each, names, is_said=is_said):
                continue
            features = [f"value:{each.fit}", *["value:further_word"] * (len(place) - 1)]
            features += ["text:a word of prose"] * (each.fit == "words" and is_prose and not is_said)
            spans.append(Edge(each.start, each.end, "VALUE", Test(entity, each.filter), tuple(features)))
    return spans


def _has_another_job(sentence: Sentence, loose: Loose, names: Sequence[Edge], *, is_said: bool) -> bool:
    """Whether the words are likelier a name in the schema, or the verb of "what do I ring"."""
    start, end, words = loose.start, loose.end, english()
    if loose.fit != "respelled" and any(each[:2] == (start, end) for each in names if _is_akin(each)):
        return True
    if loose.fit == "initials":
        return any(start <= each.start < end and each.category == "VALUE" for each in names)
    token, before = sentence.tokens[start], sentence.tokens[start - 1].word if start else ""
    if loose.fit != "words" or end - start > 1 or is_said or not token.text.islower():
        return False
    is_common = token.word in words.vocabulary or token.word in words.wordy.kinds
    return is_common or before == "to" or before in words.wordy.signs["subject"]


def _is_akin(name: Edge) -> bool:
    return name.category != "VALUE" and not any(
        each.startswith(("link:shortened", "link:begun", "link:half", "link:like")) for each in name.features
    )


def _as_titled(sentence: Sentence, spans: Sequence[Edge]) -> Iterator[Edge]:
    for span in spans:
        fields = (span.value.entity.fields[each.path] for each in conditions_in(span.value.filter))
        if all(fits_title(sentence, span.start, span.value.entity, each) for each in fields):
            yield span


def _counted(sentence: Sentence, entities: Collection[Entity]) -> Iterator[Edge]:
    """ "A 3-bed flat" has so many beds."""
    for at, token in enumerate(sentence.tokens):
        count, _, noun = token.word.partition("-")
        if token.kind == "code" and count.isdecimal() and len(count) < 7 and noun.isalpha():
            nouns = {key_of(noun), *english().wordy.same.get(key_of(noun), ())}
            for entity, field in ((owner, each) for owner in entities for each in roles.measures(owner)):
                if (last := name_words(field.label)[-1]) not in nouns and key_of(last) in nouns:
                    test = Test(entity, Condition(field.name, "eq", int(count)))
                    yield Edge(at, at + 1, "VALUE", test, ("value:counted",))


def _numerals(sentence: Sentence, entities: Collection[Entity]) -> Iterator[Edge]:
    """ "Phase 2", and the 3 of "phase 2 or 3", where II or "Phase II" is stored."""
    noun = None
    for at, token in enumerate(sentence.tokens):
        if token.word not in _ROMAN:
            noun = noun if english().is_a(token.word, "and", "or", "comma") else at
            continue
        word = sentence.tokens[noun].key if noun is not None else ""
        for entity in entities if word else ():
            for field in (each for each in roles.plain_fields(entity) if word in name_words(each.label)):
                spellings = ([_ROMAN[token.word]], [word, _ROMAN[token.word]])
                held = field.values or sentence.samples.of(entity).values.get(field.name, ())
                if values := [each for each in held if words_of(str(each)) in spellings]:
                    test = Test(entity, one_of(field.name, values))
                    yield Edge(at - (noun == at - 1), at + 1, "VALUE", test, ("value:numeral",))


def _stored(sentence: Sentence, found: Found, unknown: set[int], names: Sequence[Edge]) -> Iterator[Edge]:
    entity, first, place = (
        sentence.view.entity(found.entity),
        sentence.tokens[found.start],
        range(found.start, found.end),
    )
    look = "quoted" if first.kind == "quoted" else "known" if unknown.isdisjoint(place) else "unknown"
    if found.fit == "partial" and (look == "known" or roles.has_role(entity.fields[found.field], "contact")):
        return
    is_name = entity.fields[found.field] in roles.identifying_fields(entity)
    features = [f"value:{found.fit}, {look}", "value:name" if is_name else "value:fact"]
    features += ["value:further_word"] * (len(place) - 1) + ["value:a number"] * (first.kind == "number")
    words = sentence.words(found.start, found.end).strip("\"'“”‘’")
    # "London airports" are all that have the word in their name, and so are "earrings".
    is_all = any(each.start == found.end and each.value == Thing(entity, plural=True) for each in names)
    is_all |= first.text.islower() and first.key != first.word and len(place) == 1
    for filter_, own in stored_filters(found, found.field, words, is_subject=is_all):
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
            yield Edge(at, at + 1, "TEXT", Text(without_stop(sentence, at).strip(), exact=True), features)
            if (digits := token.text[1:-1]).isdecimal() and digits.isascii() and len(digits) < 18:
                yield Edge(at, at + 1, "NUMBER", Number(Decimal(digits), digits))
        elif token.kind in ("address", "code"):
            yield Edge(at, at + 1, "TEXT", Text(token.text, exact=True), features)
        elif token.kind == "number" or (len(token.text) == 1 and token.kind == "word"):
            yield Edge(at, at + 1, "WORDS", Text(token.text), features[:1])
    for start, end in runs({at for at in unknown if sentence.tokens[at].kind == "word"}):
        yield Edge(start, end, "WORDS", Text(sentence.words(start, end)), ("text:unknown",))
