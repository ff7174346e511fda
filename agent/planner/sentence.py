"""A message, with all that can be said of it before knowing which entity it is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from agent.lexicon import roles
from agent.lexicon.english import Phrases, english
from agent.lexicon.names import Mention, entities_implied, entities_named, lexicon
from agent.lexicon.tokens import Token, name_words, stem, tokenize
from agent.planner.chart import Edge
from agent.planner.meanings import Pointer
from agent.planner.quantities import quantity_spans
from agent.planner.samples import Samples
from records.query import Condition
from records.view import View

# Spans that say something of a word, and give it no meaning.
HINTS = ("STEM", "VERB", "BEYOND", "aggregate")


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    view: View
    pointers: tuple[Pointer, ...] = ()
    # A pronoun in it may stand for records of an earlier message.
    is_dependent: bool = False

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
        # "What about Dallas" searches no text for Dallas.
        openers = {span.end for span in spans if span.category == "what_about"}
        spans = [span for span in spans if not (span.category == "about" and span.end in openers)]
        spans = [span for span in spans if not self._is_needed(span, spans)]
        # "The total for each maker" may be of all makers together, or of each.
        spans = [
            s._replace(features=("each_as_all",)) if s.category == "all" and self.tokens[s.start].word != "all" else s
            for s in spans
        ]
        spans = [self._in_context(span) for span in spans if not self._is_value(span)]
        for span in quantity_spans(self.tokens, self.view.now.date()):
            if span.category == "STRETCH" and span.value[0].soon:
                spans.append(span._replace(value=tuple(replace(e, soon_for=self._dates_ahead) for e in span.value)))
                continue
            is_soon = span.category == "DATE" and span.value.soon
            spans.append(span._replace(value=replace(span.value, soon_for=self._dates_ahead)) if is_soon else span)
        return [*_apart_from(spans, self.pointers), *(Edge(p.start, p.noun, "pointer") for p in self.pointers)]

    def _in_context(self, span: Edge) -> Edge:
        """What does not happen until May may happen in May."""
        is_until = span.category == "SEQUENCE" and self.tokens[span.start].word in ("until", "till")
        before = (token.word for token in self.tokens[: span.start])
        is_denied = is_until and any(word == "won't" or english().is_a(word, "not") for word in before)
        return span._replace(value="lt") if is_denied else span

    def _is_value(self, span: Edge) -> bool:
        """Customers "who pay yearly" are not counted by year, if that is a value of theirs."""
        if span.category != "PERIODIC" or not span.start:
            return False
        before, named = self.tokens[span.start - 1].word, entities_named(self.mentions)
        values = (each for each in self.mentions if each.sense.value is not None and each.sense.entity in named)
        return any((each.start, each.end) == span[:2] for each in values) and (
            english().is_participle(before) or stem(before) in english().wordy.verbs
        )

    def _is_needed(self, span: Edge, spans: Sequence[Edge]) -> bool:
        """Whether a word does another job where it stands, as in "bought only tea" and "paid late"."""
        word, before = self.tokens[span.start].word, self.tokens[span.start - 1].word if span.start else ""
        if span.category == "overdue":
            return word == "late" and english().is_participle(before)
        if span.category == "containing" or span.value == "contains":
            # "Include Hull" asks for more records, not for names that include it.
            return not span.start and any(each.category == "widen" and not each.start for each in spans)
        if span.category != "filler" or word not in ("only", "just") or not span.start or span.end == len(self.tokens):
            return False
        if self.tokens[span.end].kind == "number" or self.tokens[span.end].word in english().numbers:
            return False
        relating = (each for each in spans if each.category in ("with", "containing", "bought", "sold", "placed"))
        is_verb = any(english().is_participle(token.word) for token in self.tokens[1 : span.start])
        return is_verb or any(each.end <= span.start for each in relating)

    @cached_property
    def _dates_ahead(self) -> frozenset[str]:
        """The names of the dates that lie ahead in some record that the message may be about."""
        names, today = entities_named(self.mentions) or entities_implied(self.mentions), self.view.now.date()
        return frozenset(
            field.name
            for entity in map(self.view.entity, names[:2])
            if "read" in entity.operations
            for field in roles.dates(entity)
            if not any(map(english().is_participle, name_words(field.label))) or roles.has_role(field, "planned")
            if self.view.distinct(entity.name, "uuid", Condition(field.name, "gt", str(today + timedelta(days=1))), 1)
        )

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

    @property
    def who(self) -> Edge | None:
        """The word, if it opens the message."""
        return next((span for span in self.general if span.category == "who" and span.start in self.beginnings), None)

    def is_only(self, category: str) -> bool:
        if self.opens_with("only") and category == "assent":
            return False
        return any(s.category == category and s.start in self.beginnings and s.end in self.endings for s in self.spans)

    def opens_with(self, *categories: str) -> bool:
        return any(span.category in categories and span.start in self.beginnings for span in self.spans)

    @cached_property
    def opens_with_command(self) -> bool:
        """Whether its first word may be a verb that brings about a state of some entity: "close", "unpublish"."""
        words = [self.tokens[at].word for at in range(len(self.tokens)) if self.may_command(at)]
        states = (state for word in words for base in (word, *without_prefix(word)) for state in participles(base))
        return any(word in english().verbs for word in words) or any(map(lexicon(self.view.shape).senses, states))

    @cached_property
    def is_question(self) -> bool:
        """Whether no word of it could ask for a value to be saved."""
        shown = {span.start for span in self.general if span.category == "show"}
        verbs = (span for span in self.general if span.category in ("create", "new", "set", "rename", "assign"))
        return all(span.start in shown for span in verbs) and not self.opens_with_command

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


def without_prefix(word: str) -> list[str]:
    return [word[len(prefix) :] for prefix in english().negative_prefixes if word[:-3].startswith(prefix)]


def participles(verb: str) -> tuple[str, ...]:
    return f"{verb}d" if verb.endswith("e") else f"{verb}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"
