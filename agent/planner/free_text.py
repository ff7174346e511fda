"""Stretches of a message taken as they were typed, each marked with the signs that it swallows something else."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from agent.lexicon import roles
from agent.lexicon.english import english
from agent.lexicon.tokens import Token, stem
from agent.planner.chart import Edge
from agent.planner.meanings import Text
from agent.planner.scope import Scope
from agent.planner.sentence import HINTS, Sentence
from agent.planner.stored import LONGEST_VALUE

_BEFORE_TEXT = ("MATCH", "is", "equals", "not", "or", "FIELD", "called", "about", "with")


def text_spans(sentence: Sentence, scope: Scope, spans: Sequence[Edge], *, is_question: bool) -> Iterator[Edge]:
    tokens, unknown = sentence.tokens, sentence.uncovered(spans)
    signs = list(_signs(sentence, scope, spans))
    near = {(span.start, span.end) for span in spans if "stored_near" in span.features}
    pointing = {(each.start, each.end) for each in sentence.pointers}
    grammar = {span.start for span in spans if span.category not in HINTS} - {
        span.start for span in spans if span.category == "VALUE" and span.value.kind != "listed"
    }
    # In a question, text is only ever what a field is tested against, and is short.
    leads = {span.end for span in spans if span.category in _BEFORE_TEXT} if is_question else set()
    # Only what is searched for may have words that mean something else.
    searching = {span.end for span in spans if span.category in ("MATCH", "about")}
    holding = {span.start for span in spans if span.category == "inside"}
    for start, first in enumerate(tokens):
        if first.kind == "quoted":
            text = without_stop(sentence, start) if is_question else first.text[1:-1]
            # A stored value may have the stop after all.
            yield Edge(start, start + 1, "TEXT", Text(text, exact=True), ("unverified",) * (text != first.text[1:-1]))
            continue
        runs_on = start - 1 in unknown and first.kind != "address"
        if not start or runs_on or (first.kind == "symbol" and first.text not in "+(#@."):
            continue
        if is_question and start not in leads:
            continue
        for end in range(start + 1, min(start + LONGEST_VALUE if is_question else len(tokens), len(tokens)) + 1):
            last = tokens[end - 1]
            single = all(one.end == other.start for one, other in pairwise(tokens[start:end]))
            if (last.kind == "symbol" and last.text not in ")%+") or (start, end) in pointing:
                continue
            plain = unknown.issuperset(range(start, end))
            if is_question and not (single or plain or start in searching or end in holding):
                continue
            if is_question and start not in searching and all(map(is_grammar, tokens[start:end])):
                continue
            text = sentence.words(start, end)
            if last.word in english().abbreviations and sentence.text[last.end : last.end + 1] == ".":
                text += "."
            features = {feature for begin, reach, feature in signs if start < begin and reach <= end}
            if not single and (last.word in english().function_words and last.text.islower()):
                features.add("text_ends_in_small_word")
            if not single and any(s.end == end and s.start > start and s.category == "filler" for s in spans):
                features.add("text_ends_in_filler")
            if (start, end) in near:
                features.add("text_near_stored")
            value = Text(
                text,
                exact=end == start + 1 and first.kind in ("address", "code", "number"),
                plain=plain,
                single=single,
                opens_with_known_word=start in grammar and first.text.islower(),
                is_email=end == start + 1 and first.kind == "address" and "://" not in text,
                has_small_words=any(token.text in english().function_words for token in tokens[start:end]),
                may_run_on=_holds_remark(tokens[start:end]) or _is_cut_short(sentence, end),
                before_to=end < len(tokens) and english().is_a(tokens[end].word, "to"),
                is_open=last.word not in english().legal_forms,
            )
            yield Edge(start, end, "TEXT", value, ("free_text", *sorted(features)))


def is_grammar(token: Token) -> bool:
    """Whether a word that is no stored value is likelier part of the question: "which agency represents Ann"."""
    wordy = english().wordy
    is_verb = token.word.endswith(("s", "ing", "ed")) and stem(token.word) in wordy.verbs
    return token.kind == "word" and token.text.islower() and (is_verb or token.word in wordy.vocabulary)


def without_stop(sentence: Sentence, at: int) -> str:
    """What is in a pair of quotes, less the sentence's own last mark."""
    text = sentence.tokens[at].text[1:-1]
    bare, is_last = text[:-1], at == len(sentence.tokens) - 1
    is_own = not bare[-1:].isalnum() or "." in bare or bare.split()[-1].lower() in english().abbreviations
    return bare if is_last and text[-1] in ".?" and not is_own else text


def _holds_remark(tokens: Sequence[Token]) -> bool:
    """Whether a function word follows the first, other than one that joins on a proper name: "Bank of Spain"."""
    for at, token in enumerate(tokens[1:], 1):
        rest = tokens[at + 1 :]
        if token.word in ("of", "with", "&") and rest and all(each.text[0].isupper() for each in rest):
            continue
        if token.word in ("'s", "(", ")") or (token.text == "," and rest and rest[0].word in english().legal_forms):
            continue
        is_initials = token.text.isupper() and len(token.text) <= 2 and not rest
        if not is_initials and (token.word in english().function_words or token.word in english().remark_words):
            return True
    return False


def _is_cut_short(sentence: Sentence, end: int) -> bool:
    """Whether the word after a text may be its last: "Members Only", "Stand still"."""
    if end == len(sentence.tokens) or sentence.tokens[end].kind != "word":
        return False
    following = {span.category for span in sentence.general if span.start == end}
    return sentence.tokens[end].text.istitle() or ("filler" in following and "courtesy" not in following)


def _signs(sentence: Sentence, scope: Scope, spans: Sequence[Edge]) -> Iterator[tuple[int, int, str]]:
    """Each stretch that may be setting a field of its own, if a text has it anywhere but at its start."""
    tokens, entity = sentence.tokens, scope.entity
    has_dates = bool(roles.dates(entity))
    has_places = any(roles.has_role(field, "place") for field in roles.plain_fields(entity))
    for span in spans:
        # A capital makes a word part of a name: Blue Door Cafe.
        lower = tokens[span.start].text.islower()
        if span.category == "FIELD" and not span.value.route and "fit_part" not in span.features:
            is_joined = span.start and english().is_a(tokens[span.start - 1].word, "with", "and", "comma")
            if lower or is_joined:
                yield span.start, span.end + (not is_joined), "text_holds_field"
        if span.category == "MEASURING" and lower:
            yield span.start, span.end + 1, "text_holds_field"
        is_state = span.category == "VALUE" and span.value.kind == "listed" and not span.value.attribute.route
        is_date = span.category == "DATE" and has_dates and (lower or tokens[span.start].kind == "code")
        if (is_state and lower) or is_date or (span.category == "NUMBER" and span.value.unit == "money"):
            yield span.start, span.end, "text_holds_field"
    yield from ((each.start, each.end, "text_holds_field") for each in sentence.pointers)
    records = {span.start for span in spans if span.category == "VALUE" and span.value.attribute.route}
    for position, token in enumerate(tokens[:-1]):
        rest = position + 1 + english().is_a(tokens[position + 1].word, "article")
        joins = english().is_a(token.word, "with", "and", "comma")
        if joins and rest < len(tokens) and tokens[rest].text.islower():
            yield position, rest + 2, "text_holds_field"
        elif english().is_a(token.word, "in") and has_places:
            yield position, position + 2, "text_holds_place"
        elif english().is_a(token.word, "for") and entity.references and position + 1 not in records:
            if not tokens[position + 1].text.islower():
                yield position, position + 2, "text_holds_place"
        elif english().is_a(token.word, "called", "my", "me"):
            yield position, position + 1, "text_holds_field"
        if tokens[position + 1].kind in ("address", "quoted"):
            yield position + 1, position + 2, "text_holds_field"
        if token.kind == "address":
            yield position + 1, position + 2, "text_holds_field"
