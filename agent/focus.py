"""What "this customer" means in a caller's context. It is looked up through their view, so it grants nothing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, unquote

from models import jsontext
from records.errors import LimitError, RefusedError
from records.names import singular, snake_case
from records.query import Condition, Filter, Query
from records.schema import Entity
from records.view import View

LARGEST_CONTEXT_BYTES = 8000

_MOST_LEAVES = 200
_MOST_LOOKUPS = 12
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ABOUT_A_PAGE = re.compile(r"page|url|path|route|screen|view|location")
_NEUTRAL = {
    *(
        "selected",
        "selection",
        "current",
        "active",
        "open",
        "focused",
        "on",
        "record",
        "item",
        "row",
        "entity",
        "object",
    ),
    *("context", "data", "datum", "param", "id", "uuid", "key", "no", "number", "code", "name", "title", "label"),
    *("page", "url", "href", "path", "pathname", "route", "screen", "view", "location"),
}
# A host app says who is asking, and that is seldom the record on screen.
_WHO_ASKS = re.compile(r"(?:current_)?(?:user|tenant|company|session)(?:_|$)")
_FOR_KEYS = re.compile(r"(?:^|_)(?:id|key|no|number|code|record)$")
_FOR_TITLES = re.compile(r"(?:^|_)(?:name|title|label|record)$")


@dataclass(frozen=True)
class Focus:
    """The records that the user has before them; none, on a page that only lists the entity."""

    entity: str
    uuids: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Leaf:
    """`keys` lead to it, in snake case."""

    keys: tuple[str, ...]
    text: str

    @property
    def is_page(self) -> bool:
        return "/" in self.text or bool(_ABOUT_A_PAGE.search(self.keys[-1]))

    def concerns(self, entity: Entity) -> bool:
        """Whether its keys speak of nothing else, as `user_id` or `previous_page` would."""
        own = {singular(word) for name in (entity.type, entity.label) for word in snake_case(name).split("_")}
        keys = self.keys[:-1] if self.keys[-1] in entity.fields else self.keys
        return {singular(word) for key in keys for word in key.split("_")} <= own | _NEUTRAL


def checked_context(context: dict[str, Any] | None) -> dict[str, Any] | None:
    if context and len(jsontext.dumps(context).encode()) > LARGEST_CONTEXT_BYTES:
        raise LimitError(f"context may be at most {LARGEST_CONTEXT_BYTES:,} bytes of JSON.")
    return context or None


def focus_of(view: View, context: dict[str, Any] | None) -> Focus | None:
    """A context has no set form. A selected record comes before the page, and a uuid before another key or a name."""
    leaves = [leaf for leaf in _leaves(context or {}) if not _WHO_ASKS.match(leaf.keys[0])]
    named = list(dict.fromkeys(_entities(view, leaves)))
    for group in ([leaf for leaf in leaves if not leaf.is_page], [leaf for leaf in leaves if leaf.is_page]):
        with_uuids = [leaf for leaf in group if _UUID.search(leaf.text)]
        for entity in dict.fromkeys((*named, *view.readable)) if with_uuids else ():
            texts = " ".join(leaf.text.lower() for leaf in with_uuids if leaf.concerns(entity))
            uuids = tuple(dict.fromkeys(_UUID.findall(texts)))
            if uuids and (found := _matching(view, entity, Condition("uuid", "in", uuids), len(uuids))):
                return Focus(entity.name, found)
        lookups = [(e, test) for e in named for leaf in group if leaf.concerns(e) for test in _tests(e, leaf)]
        for entity, test in lookups[:_MOST_LOOKUPS]:
            if len(found := _matching(view, entity, test, 2)) == 1:
                return Focus(entity.name, found)
    return Focus(named[0].name) if named else None


def _leaves(context: dict[str, Any]) -> list[_Leaf]:
    leaves: list[_Leaf] = []
    level: list[tuple[tuple[str, ...], Any]] = [((), context)]
    while level and len(leaves) < _MOST_LEAVES:
        keys, value = level.pop(0)
        if isinstance(value, dict):
            level += [((*keys, snake_case(key)), each) for key, each in value.items()]
        elif isinstance(value, list):
            level += [(keys, each) for each in value]
        elif value is not None and not isinstance(value, bool):
            leaves.append(_Leaf(keys, str(value)))
    return leaves


def _entities(view: View, leaves: Sequence[_Leaf]) -> Iterator[Entity]:
    """Those named in a value, then in a key, and then in the page's address."""
    values = [leaf.text for leaf in leaves if not leaf.is_page]
    keys = [re.sub(r"^(?:selected|current)_|_(?:uuid|id)$", "", key) for leaf in leaves for key in leaf.keys]
    parts = [unquote(part) for leaf in leaves if leaf.is_page for part in reversed(re.split(r"[/?#]", leaf.text))]
    known: dict[str, list[Entity]] = {}
    for entity in view.readable if leaves else ():
        for name in {entity.name, entity.type, entity.label}:
            known.setdefault(_plain(name), []).append(entity)
    for word in (*values, *keys, *parts):
        yield from known.get(_plain(word), ()) if len(word) <= 200 else ()


def _plain(name: str) -> str:
    return singular(re.sub(r"_(?:card|details?|list|page)$", "", snake_case(name))).replace("_", "")


def _tests(entity: Entity, leaf: _Leaf) -> list[Condition]:
    keys = [field.name for field in entity.fields.values() if field.unique and not field.automatic]
    if leaf.is_page:
        path, _, query = leaf.text.partition("?")
        steps = pairwise(map(unquote, re.split(r"[/#]+", path)))
        tests = [(key, after) for name, after in steps if _is_name_of(entity, name) for key in keys]
        tests += [(key, text) for name, text in parse_qsl(query) for key in keys if name in (key, "id")]
        return [Condition(key, "eq", text) for key, text in tests if text]
    key, titles = leaf.keys[-1], list(entity.title_fields) if len(entity.title_fields) == 1 else []
    is_own = _is_name_of(entity, re.sub(r"^(?:selected|current)_", "", key))
    if key in entity.fields:
        names = [key] * (key in (*keys, *titles))
    else:
        names = keys * bool(is_own or _FOR_KEYS.search(key)) + titles * bool(is_own or _FOR_TITLES.search(key))
    return [Condition(name, "eq", leaf.text) for name in names if leaf.text]


def _is_name_of(entity: Entity, name: str) -> bool:
    return _plain(name) in map(_plain, (entity.name, entity.type, entity.label))


def _matching(view: View, entity: Entity, test: Filter, most: int) -> tuple[str, ...]:
    with suppress(RefusedError):
        return tuple(each["uuid"] for each in view.items(Query(entity.name, test, select=("uuid",), limit=most)))
    return ()
