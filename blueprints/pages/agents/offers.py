"""What an agent can do for one reader: its scope, within what their role allows."""

import re
from dataclasses import dataclass

from sqlalchemy.orm import Session

from agent.custom.settings import CustomAgent
from agent.custom.store import Criteria, list_agents
from records.names import fold, plural, singular
from records.policy import grants_within
from records.schema import Entity
from records.view import View

_EVERY = 2**31 - 1


@dataclass(frozen=True)
class Reached:
    entity: Entity
    # How many of the reader's own fields it is limited to, beside uuid. None for all of them.
    fields: int | None


@dataclass(frozen=True)
class Offer:
    agent: CustomAgent
    tables: list[Reached]
    may_write: bool

    @property
    def can_chat(self) -> bool:
        return bool(self.tables) and self.agent.status != "inactive"

    @property
    def prompts(self) -> list[str]:
        """Those suggested, but for any that names a table of the agent's which is closed to this reader."""
        is_open = {word: False for name, _ in self.agent.scope.entities for word in _nouns(name)}
        is_open |= {word: True for each in self.tables for word in _nouns(each.entity.name)}
        # The longest first, since "order lines" does not name orders.
        mention = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(is_open, key=len, reverse=True)))})\b")
        suggested = self.agent.settings.suggested_prompts
        return [prompt for prompt in suggested if all(is_open[word] for word in mention.findall(fold(prompt)))]


def offer_of(agent: CustomAgent, view: View) -> Offer:
    """`view` is the reader's own, with no scope."""
    grants, tables = grants_within(agent.scope, view.shape), []
    for name, grant in grants.items():
        entity = view.shape.entities[name]
        kept = entity.fields.keys() - grant.hidden
        tables.append(Reached(entity, len(kept) - 1 if len(kept) < len(entity.fields) else None))
    return Offer(agent, tables, any(grant.operations - {"read"} for grant in grants.values()))


def offers(session: Session, view: View, criteria: Criteria) -> list[Offer]:
    """By name. Only an administrator is told of agents that are turned off."""
    agents, _ = list_agents(session, view.principal, criteria, _EVERY)
    known = (agent for agent in agents if view.principal.is_admin or agent.status == "active")
    return [offer_of(agent, view) for agent in sorted(known, key=lambda each: fold(each.settings.name))]


def _nouns(entity: str) -> tuple[str, str]:
    words = entity.rpartition(":")[2].replace("_", " ")
    return singular(words), plural(words)
