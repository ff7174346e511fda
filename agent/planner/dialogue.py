"""What a message means where it stands: over a waiting card, after a question or choices, or by itself."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agent.focus import Focus
from agent.lexicon.english import english
from agent.lexicon.tokens import plain_words
from agent.messages import AssistantMessage, Choice, Message, ToolCall, ToolMessage, UserMessage, new_call_id
from agent.planner.amending import amended, narrowed
from agent.planner.answers import answer
from agent.planner.at_hand import AtHand
from agent.planner.chart import TooInvolvedError
from agent.planner.completing import advance, tool_of, write_tool
from agent.planner.demonstratives import things_to_change, with_list, with_place, with_pointers, with_pronoun
from agent.planner.diagnosis import abilities
from agent.planner.earlier import NO_RESULT, Earlier, is_change, is_continuation, latest
from agent.planner.examples import example_questions
from agent.planner.filling import answered
from agent.planner.planning import MOST_TOKENS, TOO_INVOLVED, plan, read
from agent.planner.pointing import finished_calls, last_step, referents
from agent.planner.refusals import after_refusal
from agent.planner.replies import Outcome, Reply, Unfinished, prefaced, remembered
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.planner.slips import corrected, without_preamble
from agent.planner.undoing import Reversal, means_card, reversal, reverse
from agent.tools.toolbox import toolbox
from agent.tools.undo import UNDO
from records.errors import RefusedError, quoted
from records.names import fold
from records.view import View

_FOLLOW_UPS = 'Then go on from an answer: "total those", "only last year", "as a bar chart", "export that".'
_HOW_TO_APPROVE = "Only the Approve button, or the API's confirm route, approves a change: a typed message does not."
_DROPPED = "That change is dropped, and nothing was changed."


def respond(view: View, text: str, messages: Sequence[Message], focus: Focus | None = None) -> Outcome:
    """To the user's message, which is the last of `messages`."""
    hand, previous = AtHand(view, focus, messages), messages[-2] if len(messages) > 1 else None
    try:
        sentence = with_pointers(read(view, text), hand)
        if isinstance(previous, AssistantMessage) and (outcome := _after_question(sentence, previous, hand)):
            return outcome
        return _over_card(sentence, messages) or _past_choices(sentence, previous, _afresh(sentence, hand))
    except TooInvolvedError:
        return Reply(TOO_INVOLVED)
    except RefusedError as error:
        return Reply(str(error))


def _past_choices(sentence: Sentence, previous: Message | None, outcome: Outcome) -> Outcome:
    """A follow-up to a question that was only offered would be answered without that question's conditions."""
    choices = previous.choices if isinstance(previous, AssistantMessage) else ()
    if not (choices and isinstance(outcome, ToolCall)) or sentence.nouns:
        return outcome
    calls = (outcome, *(each.call for each in choices))
    if any(call.name == UNDO or write_tool(sentence.view, call) for call in calls):
        return outcome
    is_regrouping = sentence.opens_with("tally") and sentence.has("by", "per")
    if not (is_continuation(sentence) or is_regrouping):
        return outcome
    return Reply(
        "Your last question is not answered yet. Pick what you meant and then ask again, or pick the last to skip it.",
        (*choices[: MOST_CHOICES - 1], Choice(sentence.text, outcome)),
    )


def _is_gated(view: View, call: ToolCall) -> bool:
    tool = write_tool(view, call)
    return tool.is_gated if tool else call.name == UNDO


def _over_card(sentence: Sentence, messages: Sequence[Message]) -> Outcome | None:
    """The card is one that this message ended the wait of, or one that was rejected in the turn before."""
    starts = [at for at, each in enumerate(messages) if isinstance(each, UserMessage)]
    call, result = last_step(messages[starts[-2] :] if starts[1:] else ())
    if call is None or call.problem or not _is_gated(sentence.view, call):
        return None
    if result.get("skipped") and isinstance(messages[-2], ToolMessage):
        if sentence.is_only("refusal"):
            return Reply(f"{_DROPPED} {_HOW_TO_APPROVE}")
        if sentence.is_only("assent"):
            again = f"Nothing was changed yet. {_HOW_TO_APPROVE} Here is the same change again."
            return Reply(again, call=replace(call, id=new_call_id()))
        if (asked := reversal(sentence)) and asked.way == "undo":
            if means_card(sentence, asked, call, messages):
                return Reply(f"{_DROPPED} It had not been approved, so there was nothing of it to undo.")
            return prefaced("The change that was waiting is dropped.", reverse(sentence, asked, messages))
        if _forbids(sentence):
            return Reply(_DROPPED)
    elif not result.get("rejected"):
        return None
    return amended(_about_card(sentence, call), call, messages, is_note=False)


def _forbids(sentence: Sentence) -> bool:
    """ "Don't close ticket 7"."""
    rest = (sentence.after("correcting") or sentence).after("prohibition")
    return rest is not None and (is_change(rest) or rest.opens_with("create", "undo", "redo", "restore"))


def _about_card(sentence: Sentence, call: ToolCall) -> Sentence:
    """Over a card for tickets, "that ticket" is whatever the card touches, which an amendment reads for itself."""
    tool = write_tool(sentence.view, call)
    kept = tuple(p for p in sentence.pointers if not (tool and p.is_recalled and p.entity == tool.entity.name))
    return sentence if kept == sentence.pointers else replace(sentence, pointers=kept)


def _after_question(sentence: Sentence, question: AssistantMessage, hand: AtHand) -> Outcome | None:
    view, choices, unfinished = sentence.view, question.choices, remembered(question)
    if choice := _picked(sentence, choices):
        call = replace(choice.call, id=new_call_id())
        gaps = unfinished.gaps[1:] if unfinished else ()
        return advance(view, Unfinished(call, gaps)) if write_tool(view, call) else call
    is_undo = reversal(sentence) == Reversal("undo")
    is_refusal = sentence.is_only("refusal") or _forbids(sentence)
    if unfinished and (is_undo or is_refusal):
        tool = tool_of(view, unfinished)
        if tool.operation == "create" and _forbids(sentence) and not sentence.has("create"):
            # "Do not close my account" may be the value that was asked for.
            return answered(sentence, unfinished, lambda: _afresh(sentence, hand))
        if sentence.is_only("denial") and len(choices) == 1 and tool.operation == "create":
            # It turns down the value that was offered, not the new record.
            return advance(view, replace(unfinished, gaps=unfinished.gaps[1:]))
        return Reply(f"That is dropped, and nothing was {'created' if tool.operation == 'create' else 'changed'}.")
    if unfinished:
        return answered(sentence, unfinished, lambda: _afresh(sentence, hand))
    if choices and (_bare(sentence.text).isdigit() or sentence.is_only("assent")):
        return Reply("Pick one of these by its number, or ask something else.", choices)
    if choices and (is_refusal or (is_undo and any(write_tool(view, c.call) for c in choices))):
        return Reply("Nothing was done. Try asking in other words.")
    return None


def _bare(text: str) -> str:
    return fold(text).strip().strip('#.)!" ')


def _picked(sentence: Sentence, choices: Sequence[Choice]) -> Choice | None:
    """By its number, label or place; or, among changes, by a name that only one of them has."""
    said = _bare(sentence.text)
    for number, choice in enumerate(choices, 1):
        if said in (str(number), _bare(choice.label)):
            return choice
    if len(choices) == 1 and sentence.is_only("assent") and not sentence.is_only("greeting"):
        return choices[0]
    idle = [span for span in sentence.general if span.category in ("article", "filler", "one", "opening")]
    rest = sorted(sentence.uncovered(idle))
    for span in sentence.conversational:
        if span.category == "ORDINAL" and rest == [span.start] and abs(place := int(span.value)) <= len(choices):
            return choices[place - (place > 0)]
    tokens = [sentence.tokens[at] for at in rest]
    is_name = tokens and not sentence.mentions and english().vocabulary.isdisjoint(token.word for token in tokens)
    if not is_name or len(choices) < 2 or not all(write_tool(sentence.view, each.call) for each in choices):
        return None
    words = {word for token in tokens for word in plain_words(token.text)}
    fitting = [each for each in choices if words <= set(plain_words(each.label))]
    return fitting[0] if len(fitting) == 1 and not any(map(str.isdigit, words)) else None


def _afresh(sentence: Sentence, hand: AtHand) -> Outcome:
    view, messages = sentence.view, hand.messages
    if sentence.is_only("help") or sentence.is_only("greeting"):
        examples = "".join(f"\n• {question}" for question in example_questions(view))
        return Reply(
            f"{abilities(view)} Try:{examples}\n{_FOLLOW_UPS}"
            if examples
            else "There are no records that you can see yet."
        )
    if sentence.is_only("gratitude"):
        return Reply("Ask whenever you need something else.")
    if sentence.is_only("assent") or sentence.is_only("refusal"):
        return _with_nothing_waiting(sentence, messages)
    if _forbids(sentence) and not sentence.opens_with("discard"):
        return Reply(f"Nothing was changed.{_how_to_undo(messages)}")
    # After a sorted list, "reverse that" is about its order.
    earlier = latest(view, messages) if sentence.is_only("turned") else None
    asked = None if isinstance(earlier, Earlier) and earlier.query.sort else reversal(sentence)
    undoing = reverse(sentence, asked, messages) if asked else None
    if undoing and asked and (isinstance(undoing, ToolCall) or not asked.rest):
        return undoing
    # A word for undoing may be a schema's own verb: "reverse payment 7", where a payment can be reversed.
    outcome = _planned(sentence, hand)
    if isinstance(outcome, Reply) and not (undoing or outcome.unfinished):
        return _as_meant(sentence, hand) or outcome
    return undoing if undoing and not isinstance(outcome, ToolCall) else outcome


def _as_meant(sentence: Sentence, hand: AtHand) -> Reply | None:
    """Only a question is answered as it was probably meant, and only offered where words of it are passed over."""
    view = sentence.view
    for mend in (corrected, without_preamble) if len(sentence.tokens) <= MOST_TOKENS else ():
        if found := mend(sentence):
            sentence, call = found[0], _planned(found[0], hand)
            if isinstance(call, ToolCall) and call.name != UNDO and not write_tool(view, call):
                offer = Reply("Did you mean only this?", (Choice(sentence.text, call),))
                return prefaced(found[1], call if mend is corrected else offer)
    return None


def _planned(sentence: Sentence, hand: AtHand) -> Outcome:
    """A pronoun is first read as the latest result, and only then as a record that is at hand."""
    if len(sentence.tokens) <= MOST_TOKENS and (placed := with_place(sentence, hand)):
        return plan(*placed)
    earlier = latest(hand.view, hand.messages)
    is_dependent = sentence.has("PRONOUN", "DEMONSTRATIVE") and any(
        (with_list(sentence, hand), with_pronoun(sentence, hand, has_rival=False))
    )
    marked = replace(sentence, is_dependent=True) if is_dependent else sentence
    outcome = plan(marked, earlier, things_to_change(sentence, hand))
    if isinstance(outcome, ToolCall) or outcome.unfinished or len(sentence.tokens) > MOST_TOKENS:
        return outcome
    if (listed := with_list(sentence, hand)) and not outcome.choices:
        other = plan(listed)
        if isinstance(other, ToolCall) or other.unfinished or other.choices:
            return other
    if not (bound := with_pronoun(sentence, hand, has_rival=bool(outcome.choices))):
        return outcome
    other = plan(bound)
    if isinstance(other, ToolCall) or other.unfinished:
        return other
    return other if not outcome.choices and (other.choices or outcome.text == NO_RESULT) else outcome


def _with_nothing_waiting(sentence: Sentence, messages: Sequence[Message]) -> Outcome:
    """Just after an answer, "cancel it" or "approve it" may be about the record that it showed."""
    _, result = last_step(messages)
    if result.get("success") and "change_id" not in result and sentence.has("single"):
        outcome = plan(sentence, referents=referents(sentence.view, messages))
        if isinstance(outcome, ToolCall) and _is_gated(sentence.view, outcome):
            return outcome
    # "Approved?", after those that were denied.
    if result.get("success") and any(english().is_participle(token.word) for token in sentence.tokens):
        outcome = plan(sentence, latest(sentence.view, messages))
        if isinstance(outcome, ToolCall) and sentence.tokens[-1].word == "?" and not write_tool(sentence.view, outcome):
            return outcome
    hint = _how_to_undo(messages) * sentence.is_only("refusal")
    return Reply(f"No change is waiting for approval, so nothing was done.{hint}")


def _how_to_undo(messages: Sequence[Message]) -> str:
    """Nothing unless the last step wrote."""
    _, result = last_step(messages)
    return ' To take the last change back, say "undo".' * ("change_id" in result)


def after_result(view: View, messages: Sequence[Message], focus: Focus | None = None, *, may_call: bool) -> Outcome:
    """To the result that is the last of `messages`."""
    call, result = next(finished_calls(messages))
    tool, note = toolbox(view.shape).get(call.name), read(view, result.get("user_note", ""))
    note = _about_card(with_pointers(note, AtHand(view, focus, messages)), call)
    if "propose_again" in result:
        return _sent_back(note, ToolCall(call.name, result["propose_again"]), messages, may_call=may_call)
    if result.get("rejected") and note.tokens:
        try:
            outcome = amended(note, call, messages, is_note=True) or _after_reason(
                note, call, messages, may_call=may_call
            )
        except TooInvolvedError:
            outcome = None
        except RefusedError as error:
            return Reply(f"Nothing was changed, and I could not apply your note {quoted(note.text)}. {error}")
        if isinstance(outcome, ToolCall) and not may_call:
            outcome = Reply("Do you want to see it as amended?", (Choice("Show the amended change", outcome),))
        if outcome:
            return outcome if isinstance(outcome, ToolCall) else prefaced("Nothing was changed.", outcome)
    return after_refusal(view, call, result) or Reply(answer(view, tool.entity if tool else None, call, result))


def _after_reason(note: Sentence, call: ToolCall, messages: Sequence[Message], *, may_call: bool) -> Reply | None:
    """ "Too much, make it 10%": a note whose last clause is the amendment."""
    ends = [token.end for token in note.tokens[:-1] if token.word in (",", ";", ".", "-")]
    last = read(note.view, note.text[ends[-1] :].strip()) if ends and may_call else None
    outcome = amended(last, call, messages, is_note=False) if last else None
    return prefaced(f"Of your note I have followed only {quoted(last.text)}.", outcome) if last and outcome else None


def _sent_back(note: Sentence, call: ToolCall, messages: Sequence[Message], *, may_call: bool) -> Outcome:
    """A change to several records that was approved with a note. With no call, the runner shows it again itself."""
    outcome = narrowed(note, call) if may_call else None
    if outcome is None and may_call:
        with suppress(TooInvolvedError, RefusedError):
            other = amended(note, call, messages, is_note=True)
            outcome = other if isinstance(other, ToolCall) and other.name == call.name else None
    if isinstance(outcome, ToolCall):
        return outcome
    problem = outcome or f"I could not apply your note {quoted(note.text)}"
    return Reply(f"{problem}, so nothing was changed. Here is the same change again.")
