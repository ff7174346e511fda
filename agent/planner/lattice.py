"""Every reading of every stretch of a message, for the chart to choose among."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from agent.lexicon import roles, sales
from agent.lexicon.english import english
from agent.lexicon.names import Mention, Sense, core_words, entities_named, lexicon
from agent.lexicon.tokens import key_of, name_words, stem
from agent.planner.chart import Edge, Features
from agent.planner.filters import happened, negated, one_of, opposite, truth
from agent.planner.meanings import Attribute, Selection, Value, When
from agent.planner.pointer_spans import pointer_spans
from agent.planner.scope import Scope
from agent.planner.scoring import MOST_CHOICES, hops_of
from agent.planner.sentence import Sentence, participles, without_prefix
from agent.planner.stored import Found
from records.names import fold
from records.periods import period
from records.query import Condition, conditions_in
from records.schema import Entity, Field

# The classes of `dialogue.toml` that the grammar of follow-ups has a use for.
_REVISING = (
    "anew", "in_place_of", "discard", "whichever", "lift", "restriction", "in_all", "turned", "BESIDE", "ADJOINING",
    "contrary", "another", "but_that",
)  # fmt: skip


def named_spans(sentence: Sentence, scope: Scope) -> list[Edge]:
    """The spans of general English and of the view's names, read as being about the scope's entity."""
    spans = [
        span._replace(features=("loose_noun",))
        if _is_measure_as_noun(sentence, span)
        else _in_earlier_year(scope, span)
        for span in sentence.general
    ]
    spans += [*dealings(sentence, scope.entity), *sold_out_spans(sentence, scope)]
    spans += [s for s in sentence.conversational if s.category in _REVISING] if scope.earlier else ()
    spans += sentence.conversational if scope.those else ()
    for mention in sentence.mentions:
        spans += _mention_spans(sentence, scope, mention)
    spans += [span for pointer in sentence.pointers for span in pointer_spans(scope, pointer)]
    is_person = sales.is_a(scope.entity, "person")
    if not sentence.nouns:
        asks_who = {span.start for span in sentence.general if span.category == "who"}
        fitting = (s for s in sentence.general if s.category == "which" and (is_person or s.start not in asks_who))
        anything = (s for s in sentence.general if s.category == "anything" and s.start in sentence.beginnings)
        spans += [span._replace(category="whatever") for span in (*fitting, *anything)]
    if is_person and (who := sentence.who) and scope.entity.name not in entities_named(sentence.mentions):
        features = ("no_noun", *["generic_noun"] * (not sales.is_a(scope.entity, "buyer")))
        spans.append(Edge(who.start, who.end, "ENTITY", Selection(), features))
    listed = {span.start for span in spans if span.category == "VALUE" and not span.value.attribute.route}
    for position, token in enumerate(sentence.tokens):
        if token.kind == "word" and token.word not in english().function_words and len(token.word) < 30:
            spans += _verb_spans(sentence, scope, position, is_value=position in listed)
            if position not in listed:
                spans += opposite_spans(scope, position, token.word)
    return spans


def plain_spans(spans: Iterable[Edge]) -> list[Edge]:
    """Without the words of analysis and of dialogue, any of which may be part of a name."""
    return [span for span in spans if span.category not in english().analytic and span.category != "dealing"]


def dealings(sentence: Sentence, entity: Entity) -> list[Edge]:
    """The verbs that make a record of the entity: "ordered", "invoiced", and for a sale "bought" and "sold"."""
    spans = [span for span in sentence.general if span.category in ("bought", "sold")]
    if spans and not (sales.takings(sentence.view.shape, entity) or sales.units(entity) or sales.is_a(entity, "sale")):
        spans = []
    for at, token in enumerate(sentence.tokens):
        is_verb = english().is_participle(token.word) or (
            at and token.key == token.word and english().is_a(sentence.tokens[at - 1].word, "not")
        )
        if is_verb and len(token.word) < 30 and stem(token.word) == stem(name_words(entity.label)[0]):
            spans.append(Edge(at, at + 1, ""))
    return [Edge(span.start, span.end, "dealing") for span in spans]


def _in_earlier_year(scope: Scope, span: Edge) -> Edge:
    """After a result about one year, "March" is in that year."""
    if span.category != "DATE" or not span.value.in_year or scope.earlier is None:
        return span
    tests = conditions_in((scope.earlier.source or scope.earlier).filter)
    for test in (each for each in tests if each.op == "eq" and scope.date_at(each.path)):
        days = period(str(test.value), scope.view.now.date())
        if days and days.first.year == days.last.year:
            return span._replace(value=When(f"{days.first.year}{span.value.in_year}"))
    return span


def _is_measure_as_noun(sentence: Sentence, span: Edge) -> bool:
    """Products "that cost 5" have that price, but those "with cost 5" may have a cost as well as a price."""
    if span.category != "MEASURING" or sentence.tokens[span.start].key not in english().loose_nouns:
        return False
    if not span.start:
        return True
    word, before = sentence.tokens[span.start], sentence.tokens[span.start - 1]
    if span.start - 1 in sentence.nouns:
        # A verb agrees with its subject: "product cost over 5" has none.
        return before.key == before.word and word.key == word.word and span.end not in sentence.endings
    leads_noun = english().is_a(before.word, "with", "that", "article", "at", "and", "or", "comma", "possessive")
    sets_amount = word.key == word.word and any(
        s.category == "NUMBER" and s.start == span.end for s in sentence.general
    )
    return (leads_noun or sets_amount) and not english().is_a(before.word, "relative")


def stored_spans(sentence: Sentence, scope: Scope, found: Sequence[Found], unknown: set[int]) -> Iterator[Edge]:
    titles = [
        each for each in found if each.fit == "whole" and each.field in scope.view.entity(each.entity).title_fields
    ]
    for each in found:
        entity, tokens = scope.view.entity(each.entity), sentence.tokens[each.start : each.end]
        if not fits_title(sentence, each.start, entity, entity.fields[each.field]):
            continue
        is_name, partial = entity.fields[each.field] in roles.identifying_fields(entity), each.fit == "partial"
        # Of two people with one surname, neither is likelier for having a record of their own.
        is_fact = not (is_name or (partial and name_words(each.field)[-1] == "name"))
        features: Features = (f"stored_{each.fit}", *["stored_fact"] * is_fact)
        is_key = entity.fields[each.field] in roles.key_fields(entity) and all(t.kind != "word" for t in tokens)
        if partial and unknown.isdisjoint(range(each.start, each.end)) and not is_key:
            features += ("partial_of_known_words",)
        if partial and is_name and entity.fields[each.field] not in roles.name_fields(entity):
            features += ("partial_of_code",)
        words = sentence.words(each.start, each.end).strip("\"'“”‘’")
        plural = tokens[-1].key != tokens[-1].word and fold(words) not in map(fold, each.values)
        routes = scope.routes.get(each.entity, [])
        has_namesake = each in titles and any(
            (other.start, other.end) == (each.start, each.end) and other.entity != each.entity for other in titles
        )
        for route in routes:
            attribute = Attribute(route, each.field, entity)
            hops = hops_of(route, "hop_name" if is_name else "hop_fact")
            if has_namesake and route.count(".") == routes[0].count("."):
                # Of a track and an artist with one name, the nearer is no likelier.
                hops = hops[:1]
            elif is_name:
                # However far off, a record's name holds its own against a mere value of a nearer one.
                hops = hops[:3]
            for filter_, own in stored_filters(each, attribute.path, words, is_subject=is_name and not route):
                value = Value(attribute, filter_, "name" if is_name else "stored", partial, plural=plural)
                yield Edge(each.start, each.end, "VALUE", value, features + hops + own)


def fits_title(sentence: Sentence, start: int, entity: Entity, field: Field) -> bool:
    """ "Dr Moss" is no patient, where there are doctors too."""
    before = [token.word for token in sentence.tokens[max(start - 2, 0) : start] if token.word != "."]
    if before[-1:] != ["dr"]:
        return True
    words = name_words(entity.label) if field in roles.identifying_fields(entity) else name_words(field.label)
    doctors = english().roles["doctor"]
    return "patient" not in map(key_of, words) or not any(map(lexicon(sentence.view.shape).senses, doctors))


def stored_filters(found: Found, path: str, words: str, *, is_subject: bool) -> list[tuple[Condition, Features]]:
    """Part of a name may fit several. As the subject they are all shown; elsewhere the user must pick."""
    if found.fit == "item":
        return [(Condition(path, "contains", found.values[0]), ())]
    if found.fit != "partial":
        return [(one_of(path, found.values), ())]
    if found.complete and len(found.values) <= MOST_CHOICES:
        groups = [found.values] if is_subject else [(value,) for value in found.values]
        return [(one_of(path, values), ()) for values in groups]
    has_accents = found.complete and not all(fold(words) in fold(value) for value in found.values)
    filter_ = one_of(path, found.values) if has_accents else Condition(path, "contains", words)
    return [(filter_, () if is_subject else ("many_names",))]


def _mention_spans(sentence: Sentence, scope: Scope, mention: Mention) -> Iterator[Edge]:
    start, end, sense = mention.start, mention.end, mention.sense
    first, last = sentence.tokens[start], sentence.tokens[end - 1]
    # A whole name outweighs the same words read apart: "refunded amount" is one field.
    fit = (f"fit_{sense.fit}", *("long_name",) * (end - start - 1 if sense.fit == "exact" else 0))
    if sense.field is None:
        if sense.entity == scope.entity.name:
            if sense.fit == "part":
                fit = ("noun_part", *["field_for_noun"] * _is_other_noun(sentence, mention))
            yield Edge(start, end, "ENTITY", Selection(singular=last.key == last.word), fit)
        return
    for route in scope.routes.get(sense.entity, ()):
        entity = scope.view.entity(sense.entity)
        is_noun = first.word not in english().function_words and not english().is_participle(last.word)
        attribute = Attribute(route, sense.field, entity, english().is_a(first.word, "aggregate"), is_noun)
        attribute = replace(attribute, plural=last.key != last.word)
        if sense.fit == "short" and last.key == "name" and entity.title_fields[:1] == (sense.field,):
            attribute = replace(attribute, together=entity.title_fields)
        # "Order date" names its own route.
        spelled_out = end - start > 1 and first.key == entity.noun() and route.count(".") == 1
        features = (*fit, *(("route_in_name",) if spelled_out else hops_of(route, "hop_field")))
        label = name_words(attribute.field.label)
        if sense.value is None and sense.fit in ("head", "part") and not attribute.reference:
            stands_alone = label[-1] in english().roles["self_standing"] and sense.fit == "head"
            attribute = replace(attribute, is_fragment=not stands_alone)
        if (
            sense.fit in ("synonym", "part")
            and last.key in english().loose_nouns
            and last.key not in map(key_of, label)
        ):
            features += ("loose_noun",)
        if (
            sense.value is None
            and not attribute.reference
            and sense.fit != "exact"
            and _is_other_noun(sentence, mention)
        ):
            features += ("field_for_noun",)
        if state := state_of(attribute, sense):
            state = replace(state, verbal=english().is_participle(last.word), plural=last.key != last.word)
            yield Edge(start, end, "VALUE", state, features)
        if sense.value is None:
            yield Edge(start, end, "FIELD", attribute, features)
            if english().is_participle(first.word):
                yield Edge(start, end, "EVENT", attribute, features)


def _is_other_noun(sentence: Sentence, mention: Mention) -> bool:
    """ "Customers" may be the values of `customer_name`, or notes on customers, but are likelier the customers."""
    same = (each.sense for each in sentence.mentions if (each.start, each.end) == (mention.start, mention.end))
    return any(each.field is None and each.entity != mention.sense.entity for each in same)


def state_of(attribute: Attribute, sense: Sense) -> Value | None:
    """A listed value, or the yes of a yes/no field."""
    if sense.value is not None:
        return Value(attribute, Condition(attribute.path, "eq", sense.value), "listed")
    if sense.fit != "part" and _is_flag(attribute.field):
        return Value(attribute, truth(attribute, holds=True), "listed")
    return None


def _is_flag(field: Field) -> bool:
    """Files often hold yes and no as 1 and 0."""
    if field.type == "integer" and not field.is_list:
        words = core_words(field.label)
        return len(words) == 1 and (english().is_participle(words[0]) or field.label.lower().startswith("is "))
    return field.type == "boolean" and not field.is_list


def _own_senses(scope: Scope, phrase: str) -> Iterator[tuple[Attribute, Sense]]:
    for sense in lexicon(scope.view.shape).senses(phrase):
        if sense.entity == scope.entity.name and sense.field:
            yield scope.own(scope.entity.fields[sense.field]), sense


def opposite_spans(scope: Scope, position: int, word: str) -> Iterator[Edge]:
    """ "Unpaid", "inactive", "unassigned"."""
    for base in without_prefix(word):
        if denied := [state for each in _own_senses(scope, f"not {base}") if (state := state_of(*each))]:
            yield Edge(position, position + 1, "VALUE", denied[0], ("opposite",))
            continue
        for attribute, sense in _own_senses(scope, base):
            if state := state_of(attribute, sense):
                yield Edge(position, position + 1, "VALUE", replace(state, filter=opposite(state)), ("opposite",))
        if english().is_participle(base):
            fields = [attribute for attribute, sense in _own_senses(scope, base) if sense.value is None]
            fields = fields or _dates_of(scope, base) or _named_after(scope, base)
            if english().is_a(base, "assigned"):
                fields = fields or [scope.own(field) for field in roles.owner_fields(scope.entity)[:1]]
            for attribute in fields:
                if not _is_flag(attribute.field):
                    empty = Value(attribute, negated(happened(attribute)), "listed")
                    yield Edge(position, position + 1, "VALUE", empty, ("opposite", "event_happened"))


def _named_after(scope: Scope, verb: str) -> list[Attribute]:
    """The first text whose name opens with a verb's noun: an insurance provider, for "insured"."""
    texts = (each for each in roles.plain_fields(scope.entity) if each.is_text and not each.values)
    return [scope.own(each) for each in texts if stem(name_words(each.label)[0]) == stem(verb)][:1]


def sold_out_spans(sentence: Sentence, scope: Scope) -> Iterator[Edge]:
    """Unless that is a listed value."""
    listed = {(each.start, each.end) for each in sentence.mentions if each.sense.value is not None}
    for span in (each for each in sentence.general if each.category == "sold_out" and each[:2] not in listed):
        stocks = [each for each in roles.plain_fields(scope.entity) if roles.has_role(each, "supply")]
        flags = [each for each in stocks if each.type == "boolean" and "out" not in name_words(each.label)]
        for attribute in map(scope.own, flags or [each for each in stocks if each.is_number]):
            none = truth(attribute, holds=False) if flags else Condition(attribute.path, "lte", 0)
            yield Edge(span.start, span.end, "VALUE", Value(attribute, none, "listed"), ("opposite", "spelled_out"))


def _verb_spans(sentence: Sentence, scope: Scope, position: int, *, is_value: bool) -> Iterator[Edge]:
    word = sentence.tokens[position].word
    if sentence.may_command(position):
        yield from (Edge(position, position + 1, "COMMAND", state) for state in _commanded(scope, word))
    if position and english().is_a(sentence.tokens[position - 1].word, "we"):
        yield Edge(position, position + 1, "VERB", stem(word))
    is_participle = english().is_participle(word)
    if is_participle or word.endswith("ing"):
        yield Edge(position, position + 1, "STEM", stem(word))
    if sentence.tokens[position].key in lexicon(scope.view.shape).entity_words or (is_value and not is_participle):
        return
    for length in (1, 2)[: len(sentence.tokens) - position]:
        phrase = " ".join(token.word for token in sentence.tokens[position : position + length])
        for attribute in _dates_of(scope, phrase):
            for category in ("FIELD", "EVENT") if is_participle else ("FIELD",):
                yield Edge(position, position + length, category, attribute, ("fit_verb",))


def _dates_of(scope: Scope, verb: str) -> list[Attribute]:
    """The dates that are named after a verb: "expiring" for expires_on, "born" for birth_date."""
    return [
        replace(scope.own(field), is_noun=False)
        for field in scope.entity.fields.values()
        if field.is_dated and not (field.automatic and english().is_a(verb, "creation"))
        for core in [" ".join(core_words(field.label))]
        if core in english().events.get(verb, ()) or (" " not in verb and stem(verb) == stem(core))
    ]


def _commanded(scope: Scope, verb: str) -> list[Value]:
    """The states that a verb brings about: "close" makes closed. "Unpaid" and "inactive" only describe."""
    is_adjective = verb.endswith(tuple(english().wordy.signs["noun_ending"])) or any(
        map(english().is_participle, without_prefix(verb))
    )
    for phrase in (*english().verbs.get(verb, ()), *(() if is_adjective else participles(verb))):
        if states := [state for each in _own_senses(scope, phrase) if (state := state_of(*each))]:
            return states
        opposites = [span.value for span in opposite_spans(scope, 0, phrase)]
        if opposites and (verb.startswith(("un", "dis")) or verb in english().verbs):
            return opposites
    return _stored_states(scope, english().verbs.get(verb, ()))


def _stored_states(scope: Scope, states: Sequence[str]) -> list[Value]:
    """An imported status is plain text, whose values only the records can tell."""
    entity = scope.entity
    for field in roles.plain_fields(entity) if states and "read" in entity.operations else ():
        if field.is_text and not field.values and roles.has_role(field, "status"):
            held = scope.view.distinct(entity.name, field.name, one_of(field.name, states), limit=1)
            return [Value(scope.own(field), one_of(field.name, [each]), "stored") for each in held]
    return []
