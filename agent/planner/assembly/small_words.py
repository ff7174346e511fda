"""The words that a reading may pass over. Each span is worth the word that it ends in, or its kind of verb."""

from collections.abc import Iterator, Sequence

from agent.lexicon.english import english
from agent.lexicon.tokens import stem
from agent.planner.assembly.names import is_plain, is_whole
from agent.planner.assembly.pieces import Column
from agent.planner.chart import Edge
from agent.planner.sentence import Sentence

# The word classes that ask for nothing by themselves.
_SMALL = frozenset({
    "show", "filler", "article", "is", "that", "with", "at", "comma", "possessive", "their", "all", "in",
    "records", "either", "left", "right", "colon", "showing", "when", "compute", "among", "and", "ones", "it", "glue",
})  # fmt: skip


def small_spans(sentence: Sentence, general: Sequence[Edge], names: Sequence[Edge], *, goes_on: bool) -> list[Edge]:
    """`goes_on` says that an earlier result is what "those" are."""
    spans, tokens = [], sentence.tokens
    # "Over" may be passed over, but not in "over 20".
    operands = {each.start for each in general if each.category in ("NUMBER", "DATE", "once", "twice")}
    comparing = (
        each
        for each in general
        if each.category in ("COMPARISON", "AGE") and each.value != "eq" and each.end in operands
    )
    taken = {at for each in comparing for at in range(each.start, each.end + 1)}
    # Nor a word of "anywhere but", nor the "total" of "total price".
    taken |= {at for each in general if each.category == "negation" for at in range(each.start, each.end - 1)} & {
        at - 1 for at, token in enumerate(tokens) if token.word == "but"
    }
    numbers = {
        each.start for each in names if each.category == "COLUMN" and is_whole(each) and each.value.field.is_number
    }
    taken |= {at - 1 for at in numbers if at and tokens[at - 1].word == "total"}
    for start, end in dict.fromkeys(
        each[:2] for each in general if each.start not in taken and _is_small(sentence, each)
    ):
        if not (is_marked(sentence, start) or _is_per(sentence, start, names) or _reverses(sentence, start, names)):
            phrase = " ".join(token.word for token in tokens[start:end])
            spans.append(Edge(start, end, "SMALL", tokens[end - 1].word, (f"small:{phrase}",)))
    for span in (each for each in general if each.category == "demonstrative"):
        if goes_on or _is_explained(sentence, span, names):
            spans.append(Edge(span.start, span.end, "SMALL", "the", ("small:those",)))
    return [*spans, *(span for at in range(len(tokens)) for span in _verb(sentence, at, names))]


def _is_small(sentence: Sentence, span: Edge) -> bool:
    before = sentence.tokens[span.start - 1].word
    if span.category == "opening":
        return span.start in sentence.beginnings or before in english().wordy.signs["stop"]
    if span.category == "all" and sentence.tokens[span.start].word == "all":
        return span.start < 4 or before in english().wordy.signs["before_all"]
    if sentence.tokens[span.start].word == "out":
        # "Out of all products", but not "out of stock".
        following = [token.word for token in sentence.tokens[span.start + 1 : span.start + 3]]
        if following[:1] == ["of"] and english().wordy.signs["before_noun"].isdisjoint(following[1:]):
            return False
    return span.category in _SMALL


def _is_per(sentence: Sentence, at: int, names: Sequence[Edge]) -> bool:
    """The "by" of "sales by employee in 1997", whose noun has no article, no plural and no name after it."""
    tokens = sentence.tokens
    nouns = (each for each in names if each.category == "THING" and each.start == at + 1 and is_plain(each))
    return tokens[at].word == "by" and any(
        tokens[each.end - 1].key == tokens[each.end - 1].word
        and all(token.word in english().wordy.signs["preposition"] for token in tokens[each.end : each.end + 1])
        for each in nouns
    )


def _reverses(sentence: Sentence, at: int, names: Sequence[Edge]) -> bool:
    """Those who "opted out" did not opt in, and what "needs a receipt" has none."""
    word, before = sentence.tokens[at].word, sentence.tokens[at - 1].word
    if word in ("need", "want"):
        return not (at in sentence.beginnings or before in english().wordy.signs["speaker"] or before == "just")
    is_of_name = any(each.start < at <= each.end and each.category != "THING" for each in names)
    return word == "out" and english().is_participle(before) and is_of_name


def is_marked(sentence: Sentence, at: int) -> bool:
    """A capital inside a sentence makes a name of a word."""
    token = sentence.tokens[at]
    is_inside = at > 0 and sentence.tokens[at - 1].word not in (".", "?", "!", ",")
    is_capital = (
        token.text[0].isupper()
        and token.word not in english().wordy.signs["always_capital"]
        and not sentence.text.isupper()
    )
    return is_inside and is_capital and (token.word == "a" or token.word not in english().wordy.small)


def _is_explained(sentence: Sentence, word: Edge, names: Sequence[Edge]) -> bool:
    """ "Those who ...", and "these shops" once shops have been named, need no earlier message."""
    nouns = [each for each in names if each.category == "THING"]
    own = [each for each in nouns if each.start == word.end]
    earlier = {each.value.entity for each in nouns if each.end <= word.start}
    after = (token.word for at in (word.end, *(each.end for each in own)) for token in sentence.tokens[at : at + 1])
    is_described = any(english().is_a(each, "that", "with", "inside", "on") for each in after)
    return is_described or any(each.value.entity in earlier for each in own)


def _verb(sentence: Sentence, at: int, names: Sequence[Edge]) -> Iterator[Edge]:
    token, before, wordy = sentence.tokens[at], sentence.tokens[at - 1].word, english().wordy
    if (
        token.kind != "word"
        or len(token.word) >= 30
        or is_marked(sentence, at)
        or token.word.endswith(tuple(wordy.signs["noun_ending"]))
    ):
        return
    kind = wordy.verbs.get(stem(wordy.irregular.get(token.word, token.word)))
    # As the first word it is a command, and after a determiner a noun or an adjective: "the refunded invoices".
    if kind is None or at in sentence.beginnings or before in wordy.signs["before_noun"]:
        return
    # What "sold over 100" is over is no field of the product's.
    if english().is_a(token.word, "sold") and any(
        each[:3] == (at + 1, each.end, "COMPARISON") for each in sentence.general
    ):
        return
    is_past = english().is_participle(token.word) or token.word in wordy.irregular
    form = "ed" if is_past else "ing" if token.word.endswith("ing") else "plain"
    covering = [each for each in names if each.start <= at < each.end and is_plain(each)]
    if any(
        each.category == "COLUMN" and is_self_reference(each.value) for each in names if each.start <= at < each.end
    ):
        return
    if form == "plain" and english().is_a(before, "with") and token.word not in wordy.signs["unchanging"]:
        return
    is_noun = form == "plain" and any(each.category != "COLUMN" and is_whole(each) for each in covering)
    if not is_noun or english().is_a(before, "that", "not", "to", "we"):
        yield Edge(at, at + 1, "SMALL", kind, (f"verb{' that is a name' * bool(covering)}", f"verb:{form}"))


def is_self_reference(column: Column) -> bool:
    """No join stands for the verb of "employees who report to Ann"."""
    return column.reference is not None and column.reference.target == column.entity.name
