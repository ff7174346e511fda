"""What the app factory hands to the blueprints."""

from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from flask import Flask, current_app

from accounts.embedding import Embedding
from accounts.sign_ins import SignIns
from accounts.single_sign_on import SingleSignOn
from agent.runner import Runner
from models.database import Database
from records.gateway import Records


@dataclass(frozen=True)
class SampleUser:
    """Someone whom a visitor to the demo can become with one click."""

    email: str
    label: str
    description: str


@dataclass(frozen=True)
class Services:
    database: Database
    records: Records
    sign_ins: SignIns
    embedding: Embedding
    runner: Runner
    # After an API session's last message. None keeps them.
    session_lifetime: timedelta | None
    # Empty everywhere but in the demo.
    sample_users: tuple[SampleUser, ...] = ()
    single_sign_on: SingleSignOn | None = None
    # How many stand in front of Steward.
    proxies: int = 0


def services(app: Flask | None = None) -> Services:
    return cast(Services, (app or current_app).extensions["steward"])
