"""What a word that the planner did not know may mean, for an administrator to save as an alias."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import chain, islice

from sqlalchemy.orm import Session

from agent.conversations import as_allowed, own_conversation, recent_entries, withheld_through
from agent.focus import focus_of
from agent.lexicon import roles
from agent.lexicon.names import entities_implied, entities_named, lexicon
from agent.lexicon.tokens import tokenize
from agent.messages import AssistantMessage, Message, ToolCall, UserMessage
from agent.planner.diagnosis import word_named_in
from agent.planner.dialogue import respond
from agent.planner.earlier import Earlier, latest
from agent.planner.sentence import Sentence
from agent.turn import REMEMBERED_TURNS
from models import jsontext
from records.names import fold, in_sentence
from records.schema import Entity, Field
from records.view import View
from records.wording import label_of

MOST_LIKELY = 6
# Of each kind, since each costs a reading of the whole question.
MOST_TRIED = 12
_ALIKE = 0.75


@dataclass(frozen=True)
class Meaning:
    """An entity; or with `field`, one of its fields; or with `value` too, one of that field's listed values."""

    entity: Entity
    field: Field | None = None
    value: str | None = None

    @property
    def names(self) -> tuple[str, str | None, str | None]:
        return self.entity.name, self.field.name if self.field else None, self.value

    @property
    def key(self) -> str:
        return jsontext.dumps(self.names)

    @property
    def words(self) -> str:
        """As it would be said in a question."""
        return self.value or (label_of(self.entity, self.field) if self.field else self.entity.noun(2))

    @property
    def place(self) -> str:
        if self.field is None:
            return ""
        owner = self.entity.noun(2)
        return f"{in_sentence(self.field.label)} of {owner}" if self.value else f"field of {owner}"

    @property
    def aliases(self) -> Sequence[str]:
        if self.field is None:
            return self.entity.aliases
        return self.field.aliases_of(self.value) if self.value else self.field.aliases


@dataclass(frozen=True)
class Lesson:
    """A question with a word that the planner did not know. `before` are the conversation's messages up to it."""

    word: str
    asked: UserMessage
    before: Sequence[Message]


def lesson_in(session: Session, view: View, session_id: str, turn: int) -> Lesson | None:
    """None unless that turn is the conversation's latest, and ended with the planner naming a word."""
    conversation = own_conversation(session, view.principal, session_id)
    if conversation.turn_count != turn:
        return None
    entries = recent_entries(session, conversation, REMEMBERED_TURNS)
    withheld = withheld_through(conversation, entries, view)
    match [as_allowed(entry, withheld) for entry in entries]:
        case [*before, UserMessage() as asked, AssistantMessage(markdown=False, text=text)]:
            return Lesson(word, asked, before) if (word := word_named_in(text)) else None
    return None


def meanings_of(entity: Entity) -> Iterator[Meaning]:
    yield Meaning(entity)
    for field in entity.fields.values():
        if not field.automatic:
            yield Meaning(entity, field)
            yield from (Meaning(entity, field, value) for value in field.values if isinstance(value, str))


def meanings(view: View) -> Iterator[Meaning]:
    return chain.from_iterable(map(meanings_of, view.readable))


def taught(view: View, word: str) -> Meaning | None:
    return next((each for each in meanings(view) if fold(word) in map(fold, each.aliases)), None)


def subjects(view: View, lesson: Lesson) -> list[Entity]:
    """The entities that the rest of the question, or else the result that it goes on from, is about."""
    mentions, earlier = lexicon(view.shape).mentions(tokenize(lesson.asked.text)), latest(view, lesson.before)
    continued = [view.entity(earlier.query.entity).name] if isinstance(earlier, Earlier) else []
    names = entities_named(mentions) or dict.fromkeys([*entities_implied(mentions), *continued])
    return [entity for name in names if (entity := view.entity(name)) in view.readable]


def likeliest(view: View, lesson: Lesson) -> list[Meaning]:
    """Those that are spelt much like the word, and those with which the question could be answered."""
    about = subjects(view, lesson)
    referred = [view.entity(each.target) for entity in about for each in entity.references.values()]
    near = [each for entity in dict.fromkeys((*about, *referred)) for each in meanings_of(entity)]
    spelt = dict.fromkeys((*near, *map(Meaning, view.readable)) if about else meanings(view))
    # A field that holds a reference would only repeat its entity.
    likeness = {
        each: _likeness(lesson.word, each.words)
        for each in spelt
        if not (each.field and each.entity.reference_in(each.field.name))
    }
    alike = sorted((each for each in likeness if likeness[each] >= _ALIKE), key=lambda each: -likeness[each])
    for kind in (alike, *_kinds(view, lesson, about, near)):
        fitting = (each for each in kind[:MOST_TRIED] if _is_answered_with(view, lesson, each))
        if found := list(islice(fitting, MOST_LIKELY)):
            return list(dict.fromkeys((*found, *alike)))[:MOST_LIKELY]
    return alike[:MOST_LIKELY]


def _kinds(view: View, lesson: Lesson, about: list[Entity], near: list[Meaning]) -> list[list[Meaning]]:
    """What may stand where the word does, the likeliest kind first. The grammar alone lets too much through."""
    sentence = Sentence(lesson.asked.text, view)
    first = tokenize(lesson.word)[0].text
    at = next((at for at, token in enumerate(sentence.tokens) if token.text == first), 0)
    if at and first.istitle():
        # The name of a record that is not there.
        return []
    follows = {span.category for span in sentence.general if span.end == at}
    wants_number = sentence.has("FUNCTION", "SUPERLATIVE", "EXTREME") and not (
        sentence.has("FUNCTION") and follows & {"by", "per"}
    )
    nouns = list(map(Meaning, dict.fromkeys((*about, *view.readable))))
    fields = _ordered(
        [each for each in near if each.field and not each.value],
        lambda entity, field: field.is_quantity if wants_number else _may_group(entity, field),
        lambda entity, field: entity in about,
    )
    if follows & {"by", "per", "FUNCTION"}:
        return [fields]
    states = _ordered(
        [each for each in near if each.value or (each.field and each.field.type == "boolean")],
        lambda entity, field: (entity in about) != bool(follows & {"in", "for"}),
        lambda entity, field: field.type == "boolean" or roles.has_role(field, "status"),
    )
    return [states, nouns, fields] if sentence.nouns else [nouns, states, fields]


def _may_group(entity: Entity, field: Field) -> bool:
    return bool(field.values) or (field.type == "string" and not (field.unique or field.name in entity.title_fields))


def _ordered(among: list[Meaning], *tests: Callable[[Entity, Field], bool]) -> list[Meaning]:
    """Those that pass the first test come first, and so on."""
    return sorted(among, key=lambda each: [not (each.field and test(each.entity, each.field)) for test in tests])


def _likeness(word: str, name: str) -> float:
    return SequenceMatcher(None, fold(word), fold(name)).ratio()


def _is_answered_with(view: View, lesson: Lesson, meaning: Meaning) -> bool:
    """Nothing is run. The call must use the meaning, as its words may also be another field's, or mere filler."""
    text = re.sub(rf"(?<!\w){re.escape(lesson.word)}(?!\w)", lambda _: meaning.words, lesson.asked.text)
    messages = [*lesson.before, replace(lesson.asked, text=text)]
    outcome = respond(view, text, messages, focus_of(view, lesson.asked.context))
    if not isinstance(outcome, ToolCall):
        return False
    reference = meaning.field and meaning.entity.reference_in(meaning.field.name)
    used = [reference.name if reference else meaning.field.name, meaning.value or ""] if meaning.field else []
    return all(jsontext.dumps(each)[1:-1] in jsontext.dumps(outcome.arguments) for each in used)
