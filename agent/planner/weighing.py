"""Weighs the readings of a question that the grammar alone does not settle."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from agent.lexicon.english import english
from agent.planner.assembly.assembling import assembled
from agent.planner.assembly.names import FUZZY
from agent.planner.calls import runnable
from agent.planner.chart import Features
from agent.planner.ranker import Ranker
from agent.planner.readings import Reading, Search, unordered
from agent.planner.revisions import united
from agent.planner.scoring import MOST_CHOICES
from agent.planner.sentence import Sentence
from agent.planner.traits import form_of, traits_of
from records.errors import RefusedError
from records.query import Page, Query, all_of, conditions_in
from records.query_json import MAX_KEYS
from records.view import View

Candidate = tuple[Query, Features]
# What an answer holds. One that holds all that another does answers that too. None where that is not known.
Gist = frozenset[int] | None

# Readings are run, to see whether it matters which is meant, unless the best already has this share of the chances.
CLEAR = 0.9
MOST_RUN = 5
SHORT = 6
# The grammar's own reading stands unless the others leave it less than this.
DOUBTFUL = 0.15

_GUESSES = frozenset(
    {
        "stored_near",
        "many_names",
        "loose_noun",
        "loose_after_verb",
        "may_mean_count",
        "guessed_field",
        "unmarked_partial",
    }
)
_STRAINED = (*FUZZY, "verb that", "scale:a guess", "text:")


@dataclass(frozen=True)
class Weighed:
    """`first` is the likeliest of the readings that `query` stands for, and `share` theirs among all readings."""

    query: Query
    share: float
    first: Query
    features: Features


def candidates(sentence: Sentence, parsed: Sequence[Reading], ranker: Ranker) -> list[Candidate]:
    """Those that the grammar `parsed`, and those that were assembled. Each says whether the other kind agrees."""
    queries = [each for each in parsed[:MOST_CHOICES] if isinstance(each.meaning, Query)]
    # "The total for each maker" is not one figure.
    queries = [e for e in queries if not ("each_as_all" in e.features and e.meaning.metrics and not e.meaning.group_by)]
    best: dict[Query, Features] = {}
    for query, features in sorted(assembled(sentence, ranker), key=lambda each: -ranker.score(each[1])):
        best.setdefault(query, features)
    sure, put_together = {essence(each.meaning) for each in queries[:1] if each.is_sure}, set(map(essence, best))
    found = [(query, (*features, *["grammar agrees"] * (essence(query) in sure))) for query, features in best.items()]
    for each in queries:
        place = "first" if each.score == parsed[0].score else "behind"
        features = (
            f"grammar, {'sure' if each.is_sure else 'a guess'}, {place}",
            *(f"grammar:{f}" for f in each.features),
        )
        found.append((each.meaning, (*features, *["assembly agrees"] * (essence(each.meaning) in put_together))))
    return _cued(sentence, found)


def continuations(sentence: Sentence, rows: Query, ranker: Ranker) -> list[Candidate]:
    """Readings that go on from the records of an earlier result. None tests a field that those were picked by."""
    tested = {each.path for each in conditions_in(rows.filter)}
    return _cued(
        sentence,
        [
            (
                replace(
                    query,
                    filter=all_of(rows.filter, query.filter),
                    links=united(rows.links, query.links),
                ),
                features,
            )
            for query, features in assembled(sentence, ranker, sentence.view.entity(rows.entity))
            if query.entity == rows.entity and not query.source and query != Query(rows.entity)
            if tested.isdisjoint(each.path for each in conditions_in(query.filter))
            if not any(isinstance(each.value, Query) for each in conditions_in(query.filter))
        ],
    )


def _cued(sentence: Sentence, found: Sequence[Candidate]) -> list[Candidate]:
    cues = sorted({token.word for token in sentence.tokens} & english().wordy.signs["cue"])
    return [
        (
            query,
            (*features, *traits_of(sentence, query), *(f"{cue} ~ {form}" for form in form_of(query) for cue in cues)),
        )
        for query, features in found
    ]


def essence(query: Query) -> Hashable:
    """What two readings share if they differ only in the columns that they show."""
    keys = tuple(
        sorted(key for key in query.group_by if not any(key.startswith(f"{each}.") for each in query.group_by))
    )
    sort = query.sort if query.top or not query.is_grouped else ()
    return unordered(replace(query, select=(), group_by=keys, sort=sort))


def weighed(found: Sequence[Candidate], ranker: Ranker, gist: Callable[[Query], Gist]) -> list[Weighed]:
    """The likeliest first. Readings of the same rows are one, and so are those with the same answer."""
    groups: dict[Hashable, list[tuple[Candidate, float]]] = {}
    shares = ranker.shares([features for _, features in found])
    for candidate, share in sorted(zip(found, shares, strict=True), key=lambda each: -each[1]):
        groups.setdefault(essence(candidate[0]), []).append((candidate, share))
    apart = sorted(map(_merged, groups.values()), key=lambda each: -each.share)
    if len(apart) < 2 or apart[0].share >= CLEAR:
        return apart
    likely = [each for each in apart[:MOST_RUN] if each.share > apart[0].share / 20]
    gists = [gist(each.first) for each in likely]
    answered = [
        [other for other, its in zip(likely, gists, strict=True) if other is each or (own and its and its <= own)]
        for each, own in zip(likely, gists, strict=True)
    ]
    best, same = max(zip(likely, answered, strict=True), key=lambda pair: sum(each.share for each in pair[1]))
    return [replace(best, share=sum(each.share for each in same)), *(each for each in apart if each not in same)]


def stands(query: Query, found: Sequence[Candidate], ranker: Ranker) -> bool:
    """Whether the ranker leaves the grammar's one sure reading alone."""
    shares, rows = ranker.shares([features for _, features in found]), essence(query)
    return sum(share for (each, _), share in zip(found, shares, strict=True) if essence(each) == rows) >= DOUBTFUL


def is_open(best: Weighed, search: Search, gist: Callable[[Query], Gist]) -> bool:
    """Whether the grammar knows of a doubt that only the user can settle: a guess, or a tie with another answer."""
    parsed = [each for each in search.contenders if isinstance(each.meaning, Query)]
    same = [each for each in parsed if essence(each.meaning) == essence(best.first)]
    # It reads all that there is to a short message.
    trusted = parsed if len(search.sentence.tokens) <= SHORT else same
    if any(not _GUESSES.isdisjoint(each.features) for each in trusted):
        return True
    # So are two people with one surname.
    close = (each for each in parsed if each.score == parsed[0].score or "stored_partial" in each.features)
    tied = [each.meaning for each in close if each.is_sure]
    if len(tied) < 2 or not trusted:
        return False
    return not all(agree(gist(best.first), gist(each)) for each in tied[:MOST_RUN])


def agree(one: Gist, other: Gist) -> bool:
    return bool(one and other and (one <= other or other <= one))


def _merged(same: Sequence[tuple[Candidate, float]]) -> Weighed:
    """With the columns of all that are likely."""
    (first, features), best = same[0]
    likely = [(query, share) for (query, _), share in same if share > best / 8]
    if first.select:
        likely = [(query, share) for query, share in likely if query.select]
    else:
        # Whole records have all of their own fields, and none of another's.
        likely = [(query, share) for query, share in likely if "." not in "".join(query.select)]
    select = tuple(dict.fromkeys(path for query, _ in likely for path in query.select)) if first.select else ()
    keys = tuple(dict.fromkeys(key for query, _ in likely for key in query.group_by))[:MAX_KEYS]
    return Weighed(replace(first, select=select, group_by=keys), sum(share for _, share in likely), first, features)


def gist_in(view: View, query: Query) -> Gist:
    """Nothing is run on a table that is large enough for that to take time."""
    try:
        return None if view.is_large(query.entity) else gist_of(query, view.run(runnable(view, query)))
    except RefusedError:
        return None


def gist_of(query: Query, page: Page) -> Gist:
    """Each column's values; and where the question asks for an order, those in that order too."""
    if page.total > len(page.items) or not any(value for item in page.items for value in item.values()):
        return None
    columns = [tuple(dict.fromkeys(str(item[name]) for item in page.items)) for name in page.items[0]]
    rows = len({tuple(map(str, item.values())) for item in page.items})
    is_ordered = bool(query.sort) and (bool(query.top) or not query.is_grouped)
    paired = [hash((frozenset(each), rows if len(columns) > 1 and query.is_grouped else 0)) for each in columns]
    return frozenset((*paired, *(hash(each) for each in columns if is_ordered)))


def signs(length: int, best: Sequence[Weighed], ranker: Ranker) -> Features:
    """What tells whether the likeliest reading of so many words is right. Its strain is all that speaks against it."""
    first = best[0]
    against = sorted(weight for name in first.features if (weight := ranker.weights.get(name, 0)) < 0)
    loose = sum(name.startswith(_STRAINED) or ":no " in name or " over " in name for name in first.features)
    measures = {
        "share": (first.share, (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)),
        "words": (length, (6, 12, 18, 24)),
        "strain": (-sum(against), (2, 4, 6, 8, 11, 14)),
        "worst": (-sum(against[:1]), (1, 1.5, 2, 2.5, 3)),
        "score": (ranker.score(first.features) / length, (-0.2, 0, 0.2, 0.4, 0.6, 0.8)),
        "loose links": (loose, (0, 1, 2, 3)),
    }
    passed = (f"{name} over {step}" for name, (value, steps) in measures.items() for step in steps if value > step)
    return "any reading", *passed, *dict.fromkeys(name for name in first.features if " ~ " not in name)
