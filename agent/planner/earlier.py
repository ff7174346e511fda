"""The result that a follow-up goes on from, and the signs that a message is one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agent.conversations import WITHHELD
from agent.lexicon.english import english
from agent.messages import Arguments, AssistantMessage, Message, ToolCall, ToolMessage
from agent.planner.chart import Edge
from agent.planner.sentence import Sentence
from agent.planner.written_dates import as_fields
from agent.tools.shared import query_of
from records.errors import RefusedError
from records.query import Query
from records.view import View

NO_RESULT = "There is no earlier result to go on from. Ask for some records first, or name them in your question."

_WITHHELD = "The earlier result is withheld, because your access has narrowed since. Ask for the records again."
_CHANGED = "The last step was a change, so there is no result to go on from. Ask for the records first."
_OUTDATED = "The earlier result no longer fits the records as they are set up now. Ask for them again."

_CHANGES = (
    "delete",
    "clear",
    "set",
    "assign",
    "unassign",
    "rename",
    "ADJUST",
    "FACTOR",
    "shift",
    "discount",
    "multiply",
)
_POINTING = ("those", "ones", "their", "instead")
_OPENING = ("only", "what_about", "also", "except", "by", "per", "for", "inside", "from", "as", "to", "including")
_OF_A_RESULT = ("export", "FORMAT", "chart", "draw", "CALCULATION", "FUNCTION", "PERIODIC", "SUPERLATIVE")


@dataclass(frozen=True)
class Earlier:
    # Empty for one record out of a result, which no tool has returned by itself.
    id: str
    query: Query
    # The chart that was last drawn of it, as `render_chart` takes one.
    drawing: Arguments = field(default_factory=dict)
    is_one: bool = False


def latest(view: View, messages: Sequence[Message]) -> Earlier | str:
    """The latest result, or why there is none. A call that failed or was turned down is passed over."""
    calls = {call.id: call for each in messages if isinstance(each, AssistantMessage) for call in each.calls}
    for message in reversed(messages):
        if not isinstance(message, ToolMessage):
            continue
        if message.result.get("error") == WITHHELD:
            return _WITHHELD
        if not message.result.get("success"):
            continue
        try:
            query = query_of(view, calls[message.call_id], message.result)
            if query:
                query = as_fields(view, query)
                view.entity(query.entity)
        except RefusedError:
            return _OUTDATED
        if query is None:
            return _CHANGED if "change_id" in message.result else _OUTDATED
        is_one = message.result.get("total") == 1 and not query.is_summary
        return Earlier(message.call_id, query, _drawing(messages, calls, message), is_one)
    return NO_RESULT


def _drawing(messages: Sequence[Message], calls: Mapping[str, ToolCall], last: ToolMessage) -> Arguments:
    """Files that were made of the same query since do not hide it."""
    for message in reversed(messages):
        if not (isinstance(message, ToolMessage) and message.result.get("success")):
            continue
        if message.result.get("query") != last.result.get("query"):
            break
        if "chart" in message.result:
            given = calls[message.call_id].arguments
            return {key: given[key] for key in ("x", "y", "series") if given.get(key)} | {
                "type": message.result["chart"]["kind"]
            }
    return {}


def is_change(sentence: Sentence) -> bool:
    """Whether it opens with a verb that may ask for an update or a delete."""
    verbs = (span for span in sentence.general if span.category in _CHANGES)
    return any(sentence.may_command(span.start) for span in verbs) or sentence.opens_with_command


def asks_other_than(sentence: Sentence, operation: str) -> bool:
    """Whether the verb that may lead words for which records ("only delete the old ones") is of another operation."""
    leading = {(span.start, span.end) for span in sentence.general if span.category == "do"}
    verbs = {span.category for span in sentence.general if (span.start, span.end) in leading}
    return ("delete" in verbs and operation != "delete") or ("set" in verbs and operation != "update")


def is_continuation(sentence: Sentence) -> bool:
    """Whether it opens as only a follow-up does, or has a pronoun before any noun that it could stand for."""
    keyed = {span.start for span in sentence.general if span.category == "by"}
    is_sorting = any(
        s.category == "sort" and s.start in sentence.beginnings and s.end in keyed for s in sentence.general
    )
    return is_sorting or has_pronoun(sentence) or sentence.opens_with(*_OPENING, "discard")


def has_pronoun(sentence: Sentence) -> bool:
    """Before any noun that it could stand for. The "one" of "more than one" is none."""
    first_noun = min(sentence.nouns, default=len(sentence.tokens))
    dated = {span.start for span in sentence.general if span.category in ("UNIT", "DATE")}
    joined = {span.end for span in sentence.general if span.category == "COMPARISON"}
    # Nor is the "that" of "the cities that have".
    joined |= {at for at, token in enumerate(sentence.tokens) if token.word == "that" and _is_relative(sentence, at)}
    return is_adrift(sentence) or any(
        span.category in _POINTING and (span.start < first_noun or span.category == "instead")
        for span in sentence.general
        if span.end not in dated and span.start not in joined
    )


def loose_end(sentence: Sentence) -> Edge | None:
    """Words after the first noun that cannot stand for it: "what orders do they have", "which staff work there"."""
    if not sentence.nouns or sentence.pointers:
        return None
    words, tokens, last = english(), sentence.tokens, min(sentence.endings)
    # "Each author and the books they wrote" has said who they are.
    joints = (each for each in sentence.general if each.category in ("and", "with", "comma", "per"))
    if any(max(sentence.beginnings) < each.start < min(sentence.nouns) for each in joints):
        return None
    after = next(at for at in range(min(sentence.nouns), len(tokens) + 1) if at not in sentence.nouns)
    ends = [s for s in sentence.conversational if s.category == "THEIRS" and s.start == after]
    # "The orders that..." and "for those with..." go on to say which.
    pronouns = {each.start for each in sentence.general if each.category == "those"}
    found = [each for each in ends if each.end in sentence.endings and pronouns & set(range(each.start, each.end))]
    found += [
        each
        for each in sentence.conversational
        if each.category == "THEY" and tokens[each.start].word in ("they", "he", "she")
        if each.start == after or (each.start == after + 1 and words.is_a(tokens[after].word, "is", "has", "do"))
    ]
    if after < last <= after + 3 and tokens[last - 1].word == "there":
        is_existence = words.is_a(tokens[last - 2].word, "is", "be", "not", "at") or tokens[last - 2].word == "out"
        found += [] if is_existence or max(sentence.nouns) > after else [Edge(last - 1, last, "THEIRS", "any")]
    return max(found, key=lambda each: each.end - each.start) if found and not is_change(sentence) else None


def is_adrift(sentence: Sentence) -> bool:
    """Whether it means nothing without an earlier answer. What is "sitting there" may be anywhere."""
    word = loose_end(sentence)
    return word is not None and sentence.tokens[word.start].word != "there"


def _is_relative(sentence: Sentence, at: int) -> bool:
    """Whether the word before it is a noun, though it may be none that the schema knows."""
    if any(each.end == at for each in sentence.mentions):
        return True
    if at in sentence.beginnings or at + 1 in sentence.endings:
        return False
    words, before, after = english(), sentence.tokens[at - 1].word, sentence.tokens[at + 1].word
    if words.is_a(before, "anything", "who") or (at > 1 and words.is_a(sentence.tokens[at - 2].word, "article")):
        return True
    # An unknown word that opens a message is as likely a verb: "tabulate that by month".
    is_clause = at - 1 not in sentence.beginnings or words.is_a(after, "is", "has", "not")
    return before not in words.vocabulary and is_clause


def points_back(sentence: Sentence) -> bool:
    """Whether a message that has no reading lacks nothing but a result to go on from."""
    if sentence.has("BEYOND"):
        return False
    unknown = sentence.uncovered(sentence.general)
    if unknown and sentence.has("show") and not has_pronoun(sentence):
        # "Show widgets" asks for records that are not there, more likely than for another column.
        return False
    is_bare = not (sentence.nouns or unknown) and sentence.has(*_OF_A_RESULT)
    return (is_bare and not sentence.has("TAKINGS")) or (is_continuation(sentence) and not sentence.nouns)
