"""Follow-ups that the grammar has no rule for. Each is read as a whole question, and then kept to the latest result."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from agent.lexicon import sales
from agent.planner.carrying import carried
from agent.planner.deciding import Verdict, meant
from agent.planner.earlier import Earlier, has_pronoun, is_change
from agent.planner.figures import COUNT, topped
from agent.planner.filters import negated
from agent.planner.readings import Reading, Search
from agent.planner.restating import How, Question, asked_after, narrowings, others, questions, regrouping
from agent.planner.revisions import core, linked, narrowed, rows_of, tested_paths, united
from agent.planner.scope import Scope
from agent.planner.sentence import Sentence
from records.query import Condition, Group, Query, Sort, conditions_in
from records.view import View


def resumed(sentence: Sentence, earlier: Earlier) -> Verdict | None:
    if sentence.pointers or (is_change(sentence) and not sentence.opens_with("discard", "except")):
        return None
    # "Drop the price to 10" and "minus 100" leave nothing out.
    numbers = (span.start for span in sentence.general if span.category == "NUMBER")
    if sentence.opens_with("discard") and any(at == 1 or sentence.tokens[at - 1].word == "to" for at in numbers):
        return None
    if regrouped := _regrouped(sentence, earlier.query):
        return regrouped
    narrowing = _narrowed(sentence, earlier.query)
    return narrowing if narrowing and narrowing.is_sure else _asked(sentence, earlier) or narrowing


def is_resumable(sentence: Sentence, earlier: Earlier) -> bool:
    """Whether its wording leaves out the records that it is about. Nothing is looked up."""
    entity = sentence.view.entity(earlier.query.entity)
    return any(questions(sentence, entity, is_one=earlier.is_one))


def is_fitting(sentence: Sentence, step: Reading, earlier: Earlier) -> bool:
    """Whether the grammar's reading of a follow-up is of the kind that its words ask for."""
    query, before = step.meaning, earlier.query
    if not isinstance(query, Query) or "spelled_out" in step.features:
        return True
    # The noun of "their orders" is no piece of a field's name, and what is said of it no piece of another name.
    pieces = {"stored_partial", *(("fit_part", "fit_head") if sentence.has("OWNER") else ())}
    is_of_others = others(sentence, step.entity) and (
        not pieces.isdisjoint(step.features)
        or (sentence.has("MOST") and sentence.has("PART") and not query.is_summary)
        or (query.filter != before.filter and asked_after(sentence, step.entity))
    )
    has_pronoun_as_value = "unverified" in step.features and has_pronoun(sentence) and not sentence.has("called")
    is_fresh = sentence.has("overall") and sentence.has("count") and query.metrics not in ((), (COUNT,))
    is_only_narrowed = query != before and replace(query, filter=before.filter) == before
    is_unanswered = is_only_narrowed and not can_answer(sentence, Query(query.entity))
    return not (is_of_others or has_pronoun_as_value or is_fresh or is_unanswered)


def can_answer(sentence: Sentence, query: Query) -> bool:
    """ "When" asks for a column, and so does "who", unless the records are people."""
    if query.select or query.is_summary:
        return True
    if sentence.opens_with("when"):
        return False
    is_of_people = sales.is_a(sentence.view.entity(query.entity), "person")
    return is_of_people or not (sentence.who and sentence.has("THEY") and not sentence.has("RANK", "PART"))


def _regrouped(sentence: Sentence, before: Query) -> Verdict | None:
    rows, metrics = rows_of(before), core(before).metrics or (COUNT,)
    text = regrouping(sentence, sentence.view.entity(before.entity))

    def by_its_keys(query: Query) -> list[Query]:
        is_fit = query.entity == before.entity and query.group_by and not (query.filter or query.source or query.top)
        if not (rows and is_fit and query.metrics == (COUNT,)) or query.having or core(before).source:
            return []
        sort = tuple(replace(each, path=metrics[0].name) if each.path == COUNT.name else each for each in query.sort)
        links = united(rows.links, query.links)
        return [replace(rows, group_by=query.group_by, metrics=metrics, sort=sort, links=links)]

    return _first(sentence, [(text, by_its_keys)]) if text else None


def _narrowed(sentence: Sentence, before: Query) -> Verdict | None:
    scope = Scope(sentence.view, sentence.view.entity(before.entity), before)
    how, texts = narrowings(sentence, scope.entity)
    # "What about gold customers" may as well turn from orders to customers, unless silver ones were asked for.
    is_open = how == "instead" and bool(others(sentence, scope.entity)) and not sentence.has("ones")
    verdict = _first(sentence, ((text, lambda query: _revised(scope, before, query, how)) for text in texts))
    if verdict and is_open and not tested_paths(verdict.queries[0]) <= tested_paths(before):
        return replace(verdict, is_sure=False)
    return verdict


def _revised(scope: Scope, before: Query, query: Query, how: How) -> list[Query]:
    if not (query.filter and is_plain(query) and query.entity == before.entity):
        return []
    if how == "instead" and all(each.op == "any" and not each.value for each in conditions_in(query.filter)):
        return []
    filter_ = query.filter
    if how == "except":
        # A link may lead to several records, of which none is to pass.
        is_linked = query.links and not (isinstance(filter_, Condition) and filter_.op in ("any", "none"))
        filter_ = Group("not", (filter_,)) if is_linked else negated(filter_)
    return [linked(each, query.links) for each in narrowed(scope, before, filter_, "only" if how == "except" else how)]


def is_plain(query: Query) -> bool:
    return query == Query(query.entity, query.filter, links=query.links)


def _asked(sentence: Sentence, earlier: Earlier) -> Verdict | None:
    """Of groups, "they" are not the records behind them."""
    view, before, rows = sentence.view, earlier.query, rows_of(earlier.query)
    if rows is None or core(before).group_by:
        return None

    def keeping(question: Question) -> Callable[[Query], list[Query]]:
        def kept(query: Query) -> list[Query]:
            if question.picks and query.entity != rows.entity and query.group_by and not query.metrics:
                # The names that other records hold of them stand for the records themselves.
                named = carried(view, Query(rows.entity), Query(query.entity, query.filter, links=query.links))
                query = named[0] if len(named) == 1 and not (query.top or query.having or query.source) else query
            if question.picks and sentence.tokens[max(sentence.beginnings)].word in ("which", "who"):
                query = _holder(view, query)
            is_own = query.entity == rows.entity
            is_picked = is_own or core(query).group_by
            if (question.picks and not is_picked) or query == Query(rows.entity):
                return []
            found = carried(view, query, rows) if can_answer(sentence, query) else []
            if is_own and is_plain(query) and not (before.is_summary or rows.source):
                found = [replace(each, select=before.select, sort=before.sort) for each in found]
            found = [each for each in found if each != before or question.picks]
            return list(dict.fromkeys([*found, query])) if question.is_open and found else found

        return kept

    asked = questions(sentence, view.entity(rows.entity), is_one=earlier.is_one)
    return _first(sentence, ((each.text, keeping(each)) for each in asked))


def _holder(view: View, query: Query) -> Query:
    """The record that has the highest or lowest value, where the query is of that value."""
    function, _, inner = str(query.metrics[0].expression if len(query.metrics) == 1 else "").partition("(")
    if function not in ("min", "max") or query.group_by or inner[:-1] not in view.entity(query.entity).fields:
        return query
    return topped(replace(query, metrics=(), sort=(Sort(inner[:-1], function == "max"),)), 1)


def _first(sentence: Sentence, wordings: Iterable[tuple[str, Callable[[Query], list[Query]]]]) -> Verdict | None:
    """The first that is sure, or else the first that has a reading. Each comes with what to make of its readings."""
    doubtful = None
    for text, revise in wordings:
        verdict = meant(Search(Sentence(text, sentence.view)))
        found = [revise(each) for each in verdict.queries] if verdict else []
        if verdict and (queries := tuple(query for each in found for query in each)):
            if verdict.is_sure and len(found[0]) == 1:
                return Verdict(queries, is_sure=True)
            doubtful = doubtful or Verdict(queries, is_sure=False)
    return doubtful
