"""Words that name no records, after a result: "average freight?", "which carriers", "now Spain", "who manages them"."""

from dataclasses import replace

from agent.lexicon import roles, sales
from agent.lexicon.tokens import name_words, stem
from agent.planner.carrying import carried
from agent.planner.deciding import Verdict, going_on, meant, titled
from agent.planner.earlier import Earlier, has_pronoun
from agent.planner.figures import COUNT
from agent.planner.readings import Search
from agent.planner.resuming import can_answer, is_plain
from agent.planner.revisions import core, linked, narrowed, rows_of, tested_paths
from agent.planner.scope import Scope
from agent.planner.sentence import Sentence
from records.query import Query, conditions_in
from records.schema import Entity, Field
from records.view import View

# What the name of whoever does a thing has after the verb: owner, supervisor, trainee.
_DOERS = ("", "r", "er", "or", "ee")


def unsaid(alone: Search, earlier: Earlier) -> Verdict | None:
    """For a message that neither grammar is sure of."""
    sentence = alone.sentence
    if sentence.nouns and not has_pronoun(sentence):
        return None
    if column := _column(sentence, earlier):
        return column
    who, verdict = _who(sentence, earlier), going_on(sentence, earlier)
    if who and who.is_sure:
        return who
    is_answer = verdict and can_answer(sentence, verdict.queries[0]) and verdict.queries[0] != earlier.query
    return verdict if is_answer else who or of_those(alone, earlier)


def of_those(alone: Search, earlier: Earlier) -> Verdict | None:
    """What the message asks by itself, as asked of the latest result. None where it is as well left by itself."""
    sentence, before = alone.sentence, earlier.query
    if sentence.nouns or sentence.has("all", "ever", "overall") or not (verdict := meant(alone)):
        return None
    asked = [each for each in verdict.queries if each.entity == before.entity]
    # Where it could be asked of several entities, the latest result says which.
    is_sure = asked[:1] == list(verdict.queries[:1]) if verdict.is_sure else alone.is_sure and len(asked) == 1
    if not asked:
        return None
    if is_plain(asked[0]) and asked[0].filter:
        return _corrected(sentence, before, asked[0], is_sure=is_sure)
    rows = rows_of(before)
    if not (rows and (rows.filter or rows.source)) or core(before).group_by or not _is_bare(asked[0]):
        return None
    if before.is_summary and not sentence.opens_with("which"):
        return None
    queries = tuple(each for query in filter(_is_bare, asked) for each in carried(sentence.view, query, rows))
    # A whole sentence that asks for a figure may be a fresh question, and so may a list that is asked for.
    is_whole = sentence.has("TAKINGS") or (sentence.opens_with("show") and bool(asked[0].metrics))
    if is_whole or (sentence.opens_with("show") and not sentence.opens_with("which")):
        return Verdict((*queries[:2], asked[0]), is_sure=False)
    return Verdict(queries, is_sure) if queries else None


def figure_or_condition(step: Search, earlier: Earlier) -> Verdict | None:
    """ "And approved?", after the amount claimed, is the amount approved or that of approved records."""
    before, best = earlier.query, step.readings[0].meaning
    if not (isinstance(best, Query) and before.metrics and step.sentence.opens_with("what_about")):
        return None
    if best.metrics != before.metrics or tested_paths(best) <= tested_paths(before) or before.metrics == (COUNT,):
        return None
    sure = (each.meaning for each in step.readings if each.is_sure and isinstance(each.meaning, Query))
    other = next((each for each in sure if each.filter == before.filter and each.metrics != before.metrics), None)
    return Verdict((other, best), is_sure=False) if other else None


def _is_bare(query: Query) -> bool:
    """Whether it says nothing of which records, and is not a table of figures in its own right."""
    is_tested = any(each.op != "exists" or each.path not in query.group_by for each in conditions_in(query.filter))
    return not (is_tested or query.source or (query.group_by and query.metrics))


def _corrected(sentence: Sentence, before: Query, asked: Query, *, is_sure: bool) -> Verdict | None:
    """A value alone takes the place of the one that its field was tested for."""
    is_same = tested_paths(asked) <= tested_paths(before)
    if not (is_same or sentence.opens_with("anew")):
        return None
    scope = Scope(sentence.view, sentence.view.entity(before.entity), before)
    queries = tuple(linked(each, asked.links) for each in narrowed(scope, before, asked.filter, "instead"))
    if is_same:
        return Verdict(queries, is_sure) if queries else None
    return Verdict((*queries, asked), is_sure=False)


def _column(sentence: Sentence, earlier: Earlier) -> Verdict | None:
    """ "Status?": the whole name of a field of the records that were listed."""
    before = earlier.query
    asked = sentence.uncovered(each for each in sentence.general if each.category in ("article", "filler", "opening"))
    names = {
        each.sense.field
        for each in sentence.mentions
        if each.sense.entity == before.entity and each.sense.fit == "exact" and each.sense.value is None
        if each.sense.field and asked == set(range(each.start, each.end))
    }
    if len(names) != 1 or before.is_summary:
        return None
    return Verdict((titled(sentence.view, replace(before.whole(), select=tuple(names))),), is_sure=True)


def _who(sentence: Sentence, earlier: Earlier) -> Verdict | None:
    """ "Who sponsors them": the field that is named after the verb. Any other that holds a person is only offered."""
    view, rows, who = sentence.view, rows_of(earlier.query), sentence.who
    if not (who and rows and sentence.has("THEY")) or core(earlier.query).group_by:
        return None
    small = (each for each in sentence.spans if each.category in ("THEY", "is", "at", "filler", "opening"))
    verbs = [sentence.tokens[at].word for at in sentence.uncovered([who, *small])]
    if len(verbs) > 1:
        return None
    entity = view.entity(rows.entity)
    fields = [each for each in entity.fields.values() if not each.automatic and _may_hold_a_name(entity, each)]
    if verbs:
        forms = {stem(stem(verbs[0]) + ending) for ending in _DOERS}
        named = [each for each in fields if not forms.isdisjoint(map(stem, name_words(each.label)))]
    else:
        is_for = sentence.tokens[min(sentence.endings) - 1].word == "for"
        named = [each for each in fields if is_for and roles.has_role(each, "buyer")]
    people = [each for each in fields if _holds_a_person(view, entity, each)]
    people.sort(key=lambda each: (not roles.has_role(each, "doer"), not roles.has_role(each, "name")))
    queries = tuple(titled(view, replace(rows, select=(each.name,))) for each in named or people)
    return Verdict(queries, is_sure=len(named) == 1) if queries else None


def _may_hold_a_name(entity: Entity, field: Field) -> bool:
    if entity.reference_in(field.name):
        return True
    is_other = any(roles.has_role(field, each) for each in ("contact", "key", "status")) or field.name.endswith("uuid")
    return field.is_text and not (field.values or is_other)


def _holds_a_person(view: View, entity: Entity, field: Field) -> bool:
    if reference := entity.reference_in(field.name):
        return sales.is_a(view.entity(reference.target), "person")
    return any(roles.has_role(field, each) for each in ("person", "owner", "doer"))
