"""A question as it was probably meant: without its slips of typing, or without a preamble."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import groupby, pairwise

from agent.lexicon.english import english
from agent.lexicon.names import lexicon
from agent.lexicon.tokens import Token
from agent.planner.assembly.spans import Leaves
from agent.planner.loose_values import FEW
from agent.planner.samples import Texts, words_of
from agent.planner.sentence import Sentence
from agent.planner.spelling import nearest
from records.errors import listed, quoted
from records.names import plural, singular

MOST_SLIPS = 3


def corrected(sentence: Sentence) -> tuple[Sentence, str] | None:
    """The message as it was meant, and a note of that. None if no unknown word is such a slip."""
    leaves = Leaves(sentence)
    stored = {at for each in leaves.values for at in range(each.start, each.end)}
    unknown = [sentence.tokens[at] for at in sorted(leaves.unknown - stored) if sentence.tokens[at].kind == "word"]
    unknown = [token for token in unknown if token.word not in english().vocabulary and not _is_english(token.word)]
    if not 0 < len(unknown) <= MOST_SLIPS or sentence.pointers:
        return None
    names = lexicon(sentence.view.shape)
    own = names.entity_words.union(*(names.field_words[each.name] for each in leaves.entities))
    held = {word for each in leaves.entities for word in sentence.samples.of(each).by_spelling if word.isalpha()}
    texts = [each for entity in leaves.entities for each in sentence.samples.of(entity).texts.values()]
    text, notes = sentence.text, []
    for token in reversed(unknown):
        vocabularies = ({*own, *map(plural, own)}, _general(), held, _kinds(texts, token.word))
        found = (_slip_for(token.word, each) for each in vocabularies)
        if meant := _in_longer_value(sentence, token, texts) or next(filter(None, found), None):
            text = text[: token.start] + meant + text[token.end :]
            notes.append(f"{quoted(token.text)} as {quoted(meant)}")
    if not notes:
        return None
    return Sentence(text, sentence.view), f"I read {listed(reversed(notes))}."


def _kinds(texts: Sequence[Texts], word: str) -> set[str]:
    """The words that begin alike, in the fields that have few values."""
    return {each for field in texts if len(field.values) <= FEW for each in field.beginning(word[:1])}


def _in_longer_value(sentence: Sentence, token: Token, texts: Sequence[Texts]) -> str | None:
    """The word beside a slip vouches for what was meant: "Quiet Harvst"."""
    at, meant = sentence.tokens.index(token), set[str]()
    beside = {step: each.word for step in (-1, 1) if at + step >= 0 for each in sentence.tokens[at + step :][:1]}
    for field in texts if len(token.word) > 4 else ():
        for value in field.holding(nearest(token.word, field.beginning(token.word[:2])))[:FEW]:
            for one, other in pairwise(words_of(value)):
                pairs = ((other, one, -1), (one, other, 1))
                vouched = (word for word, by, step in pairs if beside.get(step) == by and len(by) > 2)
                meant.update(nearest(token.word, vouched))
    return meant.pop() if len(meant) == 1 else None


def without_preamble(sentence: Sentence) -> tuple[Sentence, str] | None:
    """Without what the speaker first says of themselves, if it names nothing: "I have a meeting soon, can you ..."."""
    tokens, named = (
        sentence.tokens,
        {at for each in sentence.mentions if each.sense.fit == "exact" for at in range(each.start, each.end)},
    )
    if sentence.pointers or not any(
        at < len(tokens) and tokens[at].word in english().wordy.signs["speaker"] for at in sentence.beginnings
    ):
        return None
    openers = (
        span.start
        for span in sentence.general
        if span.category in ("opening", "show", "count") and tokens[span.start].kind == "word"
    )
    starts = [at for at in openers if at > 1 and tokens[at - 1].word in (".", ",", "!", "-", ":", "and", "so")]
    start = max((at for at in starts if named.isdisjoint(range(at))), default=None)
    if start is None or any(
        each.kind in ("quoted", "number", "code")
        or (
            each.text[0].isupper()
            and at
            and tokens[at - 1].kind == "word"
            and each.word not in english().wordy.signs["speaker"]
        )
        for at, each in enumerate(tokens[:start])
    ):
        return None
    return Sentence(
        sentence.text[tokens[start].start :], sentence.view
    ), f"I don't follow {quoted(sentence.words(0, start).rstrip(' ,.-:'))}."


def _is_english(word: str) -> bool:
    """Such a word is no slip, however like another it is: county and country, Iceland and Ireland."""
    return f"\n{word}\n" in _dictionary()


@cache
def _dictionary() -> str:
    """As one text it takes a twentieth of the memory. Most messages never need it."""
    from spellchecker import SpellChecker

    return "\n".join(("", *SpellChecker(), ""))


@cache
def _general() -> set[str]:
    words = english()
    like = (word for phrase in words.synonyms for word in phrase)
    days = (*words.months, *words.weekdays, "today", "tomorrow", "yesterday")
    return {*words.vocabulary, *words.wordy.vocabulary, *like, *days} - words.function_words


def _slip_for(word: str, known: Collection[str]) -> str | None:
    """Letters that are turned or doubled; or one that is wrong inside a longer word. A name may differ by less."""
    if word in known:
        return None
    close = [each for each in known if len(word) > 4 and each[0] == word[0] and _undoubled(each) == _undoubled(word)]
    if len(close) == 1:
        return close[0]
    close = [each for each in nearest(word, known) if each[0] == word[0]]
    close = [each for each in close if sorted(each) == sorted(word)] or close
    if len(set(map(singular, close))) != 1:
        return None
    meant = max(close, key=lambda each: each[-1] == word[-1])
    is_long = len(meant) >= (6 if len(word) == len(meant) else 5)
    return meant if sorted(word) == sorted(meant) or (is_long and word[-1] == meant[-1]) else None


def _undoubled(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))
