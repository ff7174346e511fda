"""A correction that turns to another field: "sorry, due in April", "oops, bathrooms", "I meant spend, not budget"."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple, cast

from agent.lexicon.names import entities_named
from agent.planner.chart import Edge
from agent.planner.deciding import Verdict, meant
from agent.planner.earlier import has_pronoun, is_change
from agent.planner.figures import COUNT, Quantity
from agent.planner.filters import members
from agent.planner.meanings import spelled
from agent.planner.readings import Attempt, Search
from agent.planner.resuming import is_plain
from agent.planner.revisions import narrowed, tested_paths
from agent.planner.scope import Scope
from agent.planner.sentence import Sentence
from agent.planner.written_dates import as_fields
from records.errors import RefusedError
from records.query import Condition, Filter, Group, Named, Query, all_of, conditions_in, conjuncts

# Words that name a field are put in a question with a test of that kind, to see which field it is then of.
_PROBES = {"date": "{noun} {words} before 2001-02-03", "number": "{noun} with {words} over 7"}
_FUNCTIONS = ("sum", "avg", "min", "max")
# A correction with one of these says more than a field or a condition.
_OTHER_MOVES = ("only", "also", "widen", "per", "sort", "count", "chart", "FORMAT")

_BOUND = ("COMPARISON", "NUMBER")
# A condition that opens with one of these may only have been left out.
_ADDING = ("at", "with", "without", "not", "COMPARISON", "DATE", "STRETCH")


class _Correction(NamedTuple):
    new: str
    # What is taken back, if that is said.
    old: str


def retracted(sentence: Sentence, before: Query) -> Verdict | None:
    """None unless the message corrects the question, by a field that this did not test."""
    if before.source or before.links or before.having or not (said := _correction(sentence)):
        return None
    scope = Scope(sentence.view, sentence.view.entity(before.entity), before)
    words = Sentence(said.new, sentence.view)
    is_ranking = words.has("SUPERLATIVE", "MOST") and not words.has("COMPARISON")
    if is_ranking or words.has(*_OTHER_MOVES) or has_pronoun(words):
        return None
    if bounded := _same_number(scope, before, words):
        return Verdict(tuple(bounded), is_sure=True)
    if turned := tuple(_of_other_records(words, before)):
        return Verdict(turned, is_sure=len(turned) == 1)
    filter_ = _filter(scope, words)
    if filter_ and {each.path for each in conditions_in(filter_)} & tested_paths(before):
        return None
    is_valued = any(each.kind == "number" for each in words.tokens) or words.has("DATE", "STRETCH", "NUMBER")
    if not is_valued and (swapped := tuple(_swapped(scope, before, said))):
        return Verdict(swapped, is_sure=len(swapped) == 1)
    return _replaced(scope, before, filter_, said, words) if filter_ else None


def _correction(sentence: Sentence) -> _Correction | None:
    start, end, is_marked = 0, min(sentence.endings), False
    marks = ("correcting", "meant", "going_by")
    while leading := [s for s in sentence.spans if s.start == start and s.category in (*marks, "comma", "article")]:
        # "No refunds" takes nothing back.
        if sentence.tokens[start].word == "no" and not any(s.start == start + 1 for s in _pauses(sentence)):
            break
        is_marked |= any(each.category in marks for each in leading)
        start = max(each.end for each in leading)
    for span in sentence.spans:
        if span.category in ("meant", "instead") and span.start > start and span.end in sentence.endings:
            is_marked, end = True, min(end, span.start)
    commas = {each.end for each in sentence.general if each.category == "comma"}
    old = ""
    # "Not issued, due".
    opener = next((s for s in sentence.conversational if s.category == "in_place_of" and s.start == start), None)
    if opener and (pause := min((at for at in commas if opener.end + 1 < at < end), default=None)):
        return _Correction(sentence.words(pause, end), sentence.words(opener.end, pause - 1))
    for span in sentence.conversational:
        is_inside = span.category == "in_place_of" and start < span.start and span.end < end
        if is_inside and (span.start in commas or span.end - span.start > 1 or is_marked):
            is_marked, old, end = True, sentence.words(span.end, end), span.start
    end -= end in commas
    if not is_marked or start >= end or sentence.pointers or (is_change(sentence) and not start):
        return None
    return _Correction(sentence.words(start, end), old)


def _pauses(sentence: Sentence) -> list[Edge]:
    return [each for each in sentence.spans if each.category in ("comma", "meant", "correcting", "going_by")]


def _of_other_records(words: Sentence, before: Query) -> Iterator[Query]:
    """ "I meant teachers": the same question, of an entity that has the fields and values that it names."""
    view = words.view
    if before.select or before.sort or before.group_by or before.computed or before.metrics not in ((), (COUNT,)):
        return

    def is_shared(name: str, test: Condition) -> bool:
        field = view.path(name, test.path).field
        is_listed = not field.values or bool(members(test) and set(members(test)) <= set(field.values))
        return is_listed and field.type == view.path(before.entity, test.path).field.type

    whole = (each for each in words.mentions if each.start == 0 and each.end in words.endings)
    for name in entities_named(each for each in whole if each.sense.fit == "exact"):
        with suppress(RefusedError):
            if name != before.entity and all(is_shared(name, each) for each in conditions_in(before.filter)):
                yield replace(before, entity=name)


def _same_number(scope: Scope, before: Query, words: Sentence) -> list[Query]:
    """ "At least 4" is of the number that was tested, unless it is of another order of magnitude."""
    if not words.has("COMPARISON") or words.uncovered(s for s in words.general if s.category in _BOUND):
        return []
    tests = [each for each in conditions_in(before.filter) if _kind(scope, each.path) == "number"]
    if len(tests) != 1 or not isinstance(old := tests[0].value, int | float | Decimal):
        return []
    new = _filter(scope, Sentence(f"{scope.entity.fields[tests[0].path].label} {words.text}", scope.view))
    if not (isinstance(new, Condition) and new.path == tests[0].path and isinstance(new.value, int | float | Decimal)):
        return []
    return narrowed(scope, before, new, "instead") if old / 10 <= new.value <= old * 10 else []


def _filter(scope: Scope, words: Sentence) -> Filter | None:
    found = Search(words, "CONDITIONS", [Attempt(words, scope.entity, scope.earlier)])
    if found.is_sure and found.readings[0].is_final:
        return cast("Filter", found.readings[0].meaning)
    return _asked(scope, f"{scope.entity.noun(2)} with {words.text}") if words.has("NUMBER") else None


def _asked(scope: Scope, text: str) -> Filter | None:
    """The filter of a question that surely asks for some of the records, and for nothing else."""
    verdict = meant(Search(Sentence(text, scope.view)))
    if not (verdict and verdict.is_sure and is_plain(query := verdict.queries[0])):
        return None
    return as_fields(scope.view, query).filter if query.entity == scope.entity.name and not query.links else None


def _kind(scope: Scope, path: str) -> str | None:
    field = scope.entity.fields.get(path)
    return "date" if scope.date_at(path) else "number" if field and field.is_number else None


def _field(scope: Scope, words: str, kind: str) -> str | None:
    test = _asked(scope, _PROBES[kind].format(noun=scope.entity.noun(2), words=words))
    return test.path if isinstance(test, Condition) and _kind(scope, test.path) == kind else None


def _swapped(scope: Scope, before: Query, said: _Correction) -> Iterator[Query]:
    """With the field that is named in the place of one of its kind, wherever that is tested, sorted by or totalled."""
    measured = [name for name in scope.entity.fields if _figures(name).keys() & set(before.metrics)]
    used = dict.fromkeys([*sorted(tested_paths(before)), *(each.path for each in before.sort), *measured])
    for kind in _PROBES:
        olds = [each for each in used if _kind(scope, each) == kind]
        new = _field(scope, said.new, kind) if olds else None
        if new is None or new in used:
            continue
        named = _field(scope, said.old, kind) if said.old else None
        yield from (_with_field(before, old, new) for old in olds if not said.old or old == named)


def _figures(name: str) -> dict[Named, str]:
    return {Quantity(spelled(name)).metric(function): function for function in _FUNCTIONS}


def _with_field(query: Query, old: str, new: str) -> Query:
    def moved(test: Filter) -> Filter:
        if isinstance(test, Group):
            return Group(test.op, tuple(map(moved, test.conditions)))
        return replace(test, path=new) if test.path == old else test

    figures = {each: Quantity(spelled(new)).metric(function) for each, function in _figures(old).items()}
    names = {old: new} | {each.name: other.name for each, other in figures.items()}
    return replace(
        query,
        filter=query.filter and moved(query.filter),
        select=tuple(dict.fromkeys(names.get(each, each) for each in query.select)),
        metrics=tuple(figures.get(each, each) for each in query.metrics),
        sort=tuple(replace(each, path=names.get(each.path, each.path)) for each in query.sort),
    )


def _replaced(scope: Scope, before: Query, new: Filter, said: _Correction, words: Sentence) -> Verdict | None:
    """Where neither the message nor the kind of test says what is taken back, it may as well be nothing."""
    tests = list(conjuncts(before.filter))

    def kinds(test: Filter) -> set[str | None]:
        return {_kind(scope, each.path) for each in conditions_in(test)}

    def without(*old: Filter) -> Query:
        return replace(before, filter=all_of(*(each for each in tests if each not in old), *conjuncts(new)))

    if said.old and (old := _filter(scope, Sentence(said.old, scope.view))) in tests and old:
        return Verdict((without(old),), is_sure=True)
    alike = [each for each in tests if None not in kinds(new) and kinds(each) == kinds(new)]
    if isinstance(new, Condition) and (same := [e for e in alike if isinstance(e, Condition) and e.value == new.value]):
        return Verdict(tuple(map(without, same)), is_sure=len(same) == 1)
    # "Sorry, in May" says what was left out.
    if not tests or (not (said.old or alike) and words.opens_with(*_ADDING)):
        return None
    added = narrowed(scope, before, new, "instead")
    return Verdict((*map(without, (alike or tests)[-2:]), *added), is_sure=False)
