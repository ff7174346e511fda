"""What the ranker makes of a question: the call, readings to pick from, or nothing to add to the grammar's outcome."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice

from agent.lexicon.names import entities_named
from agent.messages import Choice
from agent.planner.calls import question
from agent.planner.earlier import Earlier, has_pronoun, is_change
from agent.planner.ranker import OFFER, is_enough, ranker
from agent.planner.readings import Search
from agent.planner.replies import Outcome, Reply
from agent.planner.revisions import rows_of
from agent.planner.sentence import Sentence
from agent.planner.weighing import agree, candidates, continuations, gist_in, is_open, signs, stands, weighed
from records.analysis.routes import route
from records.errors import RefusedError
from records.query import Query
from records.view import View

MOST_OFFERED = 3


@dataclass(frozen=True)
class Verdict:
    """The likeliest first. Only that one counts if it `is_sure`."""

    queries: tuple[Query, ...]
    is_sure: bool


def by_ranker(search: Search) -> Outcome | None:
    return outcome_of(search.sentence.view, _ranked(search))


def meant(search: Search) -> Verdict | None:
    """What a question asks for, by the ranker or else by the grammar."""
    meanings = (each.meaning for each in search.contenders)
    queries = tuple(titled(search.sentence.view, each) for each in meanings if isinstance(each, Query))
    parsed = Verdict(queries, search.is_sure and len(search.contenders) == 1) if queries else None
    return _ranked(search) or parsed


def _ranked(search: Search) -> Verdict | None:
    sentence, model = search.sentence, ranker()
    view, parsed = sentence.view, search.readings[:1]
    points = sentence.pointers or sentence.is_dependent or has_pronoun(sentence)
    if points or not all(isinstance(each.meaning, Query) for each in parsed):
        return None
    found = candidates(sentence, search.readings, model)
    if not found or (search.is_settled and stands(parsed[0].meaning, found, model)):
        return None
    gist = cache(partial(gist_in, view))
    likely = weighed(found, model, gist)
    chance = model.chance(signs(len(sentence.tokens), likely, model))
    if is_open(likely[0], search, gist) or (
        search.is_settled and agree(gist(likely[0].first), gist(parsed[0].meaning))
    ):
        return None
    queries = tuple(titled(view, each.query) for each in likely if each.share > likely[0].share / 10)
    if is_enough(chance, len(sentence.tokens), likely[0].share):
        return Verdict(queries, is_sure=True)
    if chance < OFFER and not search.is_settled:
        return None
    if len(search.contenders) > 1 and likely[0].first in (each.meaning for each in search.contenders):
        return None
    return Verdict(queries, is_sure=False)


def going_on(sentence: Sentence, earlier: Earlier) -> Verdict | None:
    """Words with no noun as a question about the records of the latest result, if the ranker is sure of it."""
    view, model, rows = sentence.view, ranker(), rows_of(earlier.query)
    if rows is None or rows.source or earlier.query.group_by or sentence.pointers or is_change(sentence):
        return None
    if not set(entities_named(sentence.mentions)) <= {rows.entity} or sentence.opens_with("anew"):
        return None
    likely = weighed(continuations(sentence, rows, model), model, partial(gist_in, view))
    length = len(sentence.tokens)
    if not (likely and is_enough(model.chance(signs(length, likely, model)), length, likely[0].share)):
        return None
    return Verdict((titled(view, likely[0].query),), is_sure=True)


def outcome_of(view: View, verdict: Verdict | None) -> Outcome | None:
    if verdict is None:
        return None
    if verdict.is_sure and (choice := next(_choices(view, verdict.queries[:1]), None)):
        return choice.call
    choices = tuple(islice(_choices(view, verdict.queries), MOST_OFFERED))
    return Reply("Did you mean this?" if len(choices) == 1 else "Which do you mean?", choices) if choices else None


def _choices(view: View, queries: Sequence[Query]) -> Iterator[Choice]:
    """Of those that can be run, and that a person can tell apart."""
    labels = set()
    for query in queries:
        with suppress(RefusedError):
            choice = question(view, query, None)
            if choice.label not in labels:
                labels.add(choice.label)
                yield choice


def titled(view: View, query: Query) -> Query:
    """Chosen fields come with the name of the record that they are of or refer to, and with what orders them."""
    if query.is_summary or not query.select:
        return query
    entity, paths = view.entity(query.entity), []
    for path in query.select:
        with suppress(RefusedError):
            found = route(view.shape, entity, path, {})
            before = "".join(f"{name}." for name in found.names)
            paths += [before + name for name in found.entity.title_fields]
            if found.field and (reference := found.entity.reference_in(found.field.name)):
                paths += [f"{before}{reference.name}.{name}" for name in view.entity(reference.target).title_fields]
        paths.append(path)
    return replace(query, select=tuple(dict.fromkeys([*paths, *(each.path for each in query.sort)])))
