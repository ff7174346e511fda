"""Every reading of every stretch of a message, for the chart to choose among."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agent.lexicon import roles, sales
from agent.lexicon.english import Phrases, english
from agent.lexicon.names import Mention, Sense, core_words, lexicon
from agent.lexicon.tokens import Token, key_of, name_words, stem, tokenize
from agent.planner.chart import Edge, Features
from agent.planner.filters import happened, negated, one_of, opposite, truth
from agent.planner.meanings import Attribute, Pointer, Selection, Value, When
from agent.planner.pointer_spans import pointer_spans
from agent.planner.quantities import quantity_spans
from agent.planner.samples import Samples
from agent.planner.scope import Scope
from agent.planner.scoring import MOST_CHOICES, hops_of
from agent.planner.stored import Found
from records.names import fold
from records.periods import period
from records.query import Condition, conditions_in
from records.schema import Entity, Field
from records.view import View

# Spans that say something of a word, and give it no meaning.
HINTS = ("STEM", "VERB", "BEYOND", "aggregate")


@dataclass(frozen=True, eq=False)
class Sentence:
    """What can be said of a message before knowing which entity it is about."""

    text: str
    view: View
    pointers: tuple[Pointer, ...] = ()

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.view.state(), self.view)

    @cached_property
    def mentions(self) -> list[Mention]:
        return lexicon(self.view.shape).mentions(self.tokens)

    @cached_property
    def nouns(self) -> set[int]:
        """The tokens that name some entity."""
        return {at for each in self.mentions if each.sense.field is None for at in range(each.start, each.end)}

    @cached_property
    def names(self) -> set[int]:
        """The tokens that name some entity, or some field in full."""
        fields = (each for each in self.mentions if each.sense.fit == "exact" and each.sense.value is None)
        return self.nouns.union(*(range(each.start, each.end) for each in fields))

    @cached_property
    def general(self) -> list[Edge]:
        """The spans of general English."""
        spans = self._spans_of(english().phrases)
        # A capital A inside a sentence is a grade or a name, and must not be passed over as an article.
        spans = [s for s in spans if not (s.category == "article" and s.start and self.tokens[s.start].text == "A")]
        spans += quantity_spans(self.tokens, self.view.now.date())
        return [*_apart_from(spans, self.pointers), *(Edge(p.start, p.noun, "pointer") for p in self.pointers)]

    @cached_property
    def conversational(self) -> list[Edge]:
        """The spans of `dialogue.toml`, which mean something only where the conversation gives them a use."""
        return _apart_from(self._spans_of(english().dialogue), [each for each in self.pointers if each.filter])

    def _spans_of(self, phrases: Phrases[tuple[str, str]]) -> list[Edge]:
        found = phrases.find([token.word for token in self.tokens])
        return [Edge(start, end, name, meaning or None) for start, end, (name, meaning) in found]

    @cached_property
    def spans(self) -> list[Edge]:
        return [*self.general, *self.conversational]

    @cached_property
    def skips(self) -> dict[int, list[int]]:
        skips: dict[int, list[int]] = {}
        for span in self.general:
            if span.category in ("article", "filler"):
                skips.setdefault(span.start, []).append(span.end)
        return skips

    @cached_property
    def beginnings(self) -> set[int]:
        """Where the request may begin, after any courtesies."""
        reached = {0}
        for span in sorted(self.general, key=lambda span: span.start):
            if span.start in reached and span.category in ("opening", "filler"):
                reached.add(span.end)
        return reached

    @cached_property
    def endings(self) -> set[int]:
        reached = {len(self.tokens)}
        for span in sorted(self.general, key=lambda span: -span.end):
            if span.end in reached and span.category in ("filler", "comma"):
                reached.add(span.start)
        return reached

    def is_only(self, category: str) -> bool:
        return any(s.category == category and s.start in self.beginnings and s.end in self.endings for s in self.spans)

    def opens_with(self, *categories: str) -> bool:
        return any(span.category in categories and span.start in self.beginnings for span in self.spans)

    @cached_property
    def opens_with_command(self) -> bool:
        """Whether its first word may be a verb that brings about a state of some entity: "close", "unpublish"."""
        words = [self.tokens[at].word for at in range(len(self.tokens)) if self.may_command(at)]
        states = (state for word in words for base in (word, *_without_prefix(word)) for state in _participles(base))
        return any(word in english().verbs for word in words) or any(map(lexicon(self.view.shape).senses, states))

    @cached_property
    def is_question(self) -> bool:
        """Whether no word of it could ask for a value to be saved."""
        return not (self.has("create", "new", "set", "rename", "assign") or self.opens_with_command)

    def may_command(self, position: int) -> bool:
        return position in self.beginnings or (position == 1 and self.opens_with("and", "also", "then", "correcting"))

    def after(self, category: str) -> "Sentence | None":
        """What follows an opening phrase of that class."""
        ends = (span.end for span in self.spans if span.category == category and span.start in self.beginnings)
        end = max(ends, default=len(self.tokens))
        return Sentence(self.text[self.tokens[end - 1].end :], self.view) if end < len(self.tokens) else None

    def words(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def uncovered(self, spans: Iterable[Edge]) -> set[int]:
        """The tokens that no span gives a meaning."""
        covered = (range(span.start, span.end) for span in spans if span.category not in HINTS)
        return set(range(len(self.tokens))).difference(*covered)

    def has(self, *categories: str) -> bool:
        return any(span.category in categories for span in self.spans)


def _apart_from(spans: Iterable[Edge], pointers: Sequence[Pointer]) -> list[Edge]:
    """The "this" of "this customer" must have no other reading, or it could be taken for a whole result."""
    return [span for span in spans if not any(each.start <= span.start < each.noun for each in pointers)]


def named_spans(sentence: Sentence, scope: Scope) -> list[Edge]:
    """The spans of general English and of the view's names, read as being about the scope's entity."""
    spans = [
        span._replace(features=("loose_noun",))
        if _is_measure_as_noun(sentence, span)
        else _in_earlier_year(scope, span)
        for span in sentence.general
    ]
    spans += dealings(sentence, scope.entity)
    spans += sentence.conversational if scope.those else ()
    for mention in sentence.mentions:
        spans += _mention_spans(sentence, scope, mention)
    spans += [span for pointer in sentence.pointers for span in pointer_spans(scope, pointer)]
    if not sentence.nouns:
        spans += [span._replace(category="whatever") for span in sentence.general if span.category == "which"]
    listed = {span.start for span in spans if span.category == "VALUE" and not span.value.attribute.route}
    for position, token in enumerate(sentence.tokens):
        if token.kind == "word" and token.word not in english().function_words and len(token.word) < 30:
            spans += _verb_spans(sentence, scope, position, is_value=position in listed)
            if position not in listed:
                spans += _opposite_spans(scope, position, token.word)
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
        is_name, partial = entity.fields[each.field] in roles.identifying_fields(entity), each.fit == "partial"
        features: Features = (f"stored_{each.fit}", *(() if is_name else ("stored_fact",)))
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
            for filter_, own in _stored_filters(each, attribute.path, words, is_subject=is_name and not route):
                value = Value(attribute, filter_, "name" if is_name else "stored", partial, plural=plural)
                yield Edge(each.start, each.end, "VALUE", value, features + hops + own)


def _stored_filters(found: Found, path: str, words: str, *, is_subject: bool) -> list[tuple[Condition, Features]]:
    """Part of a name may fit several. As the subject they are all shown; elsewhere the user must pick."""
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
        if state := _state(attribute, sense):
            state = replace(state, verbal=english().is_participle(last.word), plural=last.key != last.word)
            yield Edge(start, end, "VALUE", state, features)
        if sense.value is None:
            yield Edge(start, end, "FIELD", attribute, features)
            if english().is_participle(first.word):
                yield Edge(start, end, "EVENT", attribute, features)


def _state(attribute: Attribute, sense: Sense) -> Value | None:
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


def _opposite_spans(scope: Scope, position: int, word: str) -> Iterator[Edge]:
    """ "Unpaid", "inactive", "unassigned"."""
    for base in _without_prefix(word):
        for attribute, sense in _own_senses(scope, base):
            if state := _state(attribute, sense):
                yield Edge(position, position + 1, "VALUE", replace(state, filter=opposite(state)), ("opposite",))
        if english().is_participle(base):
            fields = [attribute for attribute, sense in _own_senses(scope, base) if sense.value is None]
            fields = fields or _dates_of(scope, base)
            if english().is_a(base, "assigned"):
                fields = fields or [scope.own(field) for field in roles.owner_fields(scope.entity)[:1]]
            for attribute in fields:
                if not _is_flag(attribute.field):
                    empty = Value(attribute, negated(happened(attribute)), "listed")
                    yield Edge(position, position + 1, "VALUE", empty, ("opposite", "event_happened"))


def _without_prefix(word: str) -> list[str]:
    return [word[len(prefix) :] for prefix in english().negative_prefixes if word[:-3].startswith(prefix)]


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
        if field.is_time and not (field.automatic and english().is_a(verb, "creation"))
        for core in [" ".join(core_words(field.label))]
        if core in english().events.get(verb, ()) or (" " not in verb and stem(verb) == stem(core))
    ]


def _participles(verb: str) -> tuple[str, ...]:
    return f"{verb}d" if verb.endswith("e") else f"{verb}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"


def _commanded(scope: Scope, verb: str) -> list[Value]:
    """The states that a verb brings about: "close" makes closed."""
    for phrase in (*english().verbs.get(verb, ()), *_participles(verb)):
        if states := [state for each in _own_senses(scope, phrase) if (state := _state(*each))]:
            return states
        if opposites := [span.value for span in _opposite_spans(scope, 0, phrase)]:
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
