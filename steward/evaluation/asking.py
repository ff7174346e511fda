"""Puts each question to a provider, through the same runner as any other turn."""

import secrets
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from agent.questions import Question
from agent.runner import PLANNER
from agent.wire import Reply
from app import Settings
from records.errors import RefusedError
from records.schema import Record
from steward.evaluation import CHANNEL
from steward.evaluation.cases import Case
from steward.evaluation.marking import answer_in, is_right
from steward.evaluation.scratch import Clock, Filler, Scratch, scratch

Verdict = Literal["right", "wrong", "asked_back", "failed"]

MOST_SILENCES = 3


class ProviderDownError(RefusedError):
    """The model does not reply at all, so there is nothing to score."""


@dataclass(frozen=True)
class Marked:
    case: Case
    verdict: Verdict
    # None where there is no answer.
    items: Sequence[Record] | None
    # How the answer's query reads, and the words of the reply.
    reading: str
    said: str
    # Of the question's own turn. The tokens are those of its earlier messages too.
    seconds: float
    input_tokens: int
    output_tokens: int
    # Whether the turn failed before the provider had sent anything.
    is_silent: bool
    has_written: bool


def evaluate(settings: Settings, provider: str, cases: Sequence[Case], fill: Filler) -> Generator[Marked, None, None]:
    """A database at a time. One request that gets no reply is the model's failure, and several in a row an outage."""
    silent: list[Marked] = []
    with closing(_marked(settings, provider, cases, fill)) as marking:
        for marked in marking:
            if marked.is_silent and provider != PLANNER:
                silent.append(marked)
                if len(silent) == min(MOST_SILENCES, len(cases)):
                    raise ProviderDownError(f"The {provider} provider is not answering. {marked.said}")
            else:
                yield from (*silent, marked)
                silent.clear()
    yield from silent


def _marked(settings: Settings, provider: str, cases: Sequence[Case], fill: Filler) -> Generator[Marked, None, None]:
    by_database: dict[str, deque[Case]] = {}
    for case in cases:
        by_database.setdefault(case.db, deque()).append(case)
    for database, waiting in by_database.items():
        while waiting:
            clock = Clock(waiting[0].today)
            with scratch(settings, clock, fill, database) as steward:
                while waiting:
                    case = waiting.popleft()
                    clock.moment = case.today
                    yield (marked := _ask(steward, provider, case))
                    if marked.has_written:
                        # No card is ever approved, but a create needs none. Later questions get the records afresh.
                        break


def _ask(steward: Scratch, provider: str, case: Case) -> Marked:
    replies: list[Reply] = []
    # The planner would read a hint as more of the question.
    for text in (*case.before, case.question if provider == PLANNER else case.hinted):
        question = Question(text, CHANNEL, replies[0].session_id if replies else None, provider)
        began = time.perf_counter()
        replies.append(Reply.of(steward.runner.ask(steward.administrator, question, secrets.token_hex(4))))
        seconds = time.perf_counter() - began
        if replies[-1].error:
            break
    reply, was_asked = replies[-1], len(replies) > len(case.before)
    items, reading = answer_in(reply.finished if was_asked else ())
    verdict: Verdict = "failed" if reply.error else "asked_back"
    if items is not None:
        verdict = "right" if is_right(case, items) else "wrong"
    usage = [each for turn in replies for each in turn.usage]
    return Marked(
        case,
        verdict,
        items,
        reading,
        reply.text,
        seconds,
        input_tokens=sum(each.input_tokens for each in usage),
        output_tokens=sum(each.output_tokens for each in usage),
        is_silent=bool(reply.error) and not (reply.finished or reply.usage or any(reply.paragraphs)),
        has_written=any("change_id" in each.result for turn in replies for each in turn.finished),
    )
