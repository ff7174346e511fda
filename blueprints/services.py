"""What the app factory hands to the blueprints."""

from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from flask import Flask, current_app

from accounts.sign_ins import SignIns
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
    runner: Runner
    # After an API session's last message. None keeps them.
    session_lifetime: timedelta | None
    # Empty everywhere but in the demo.
    sample_users: tuple[SampleUser, ...] = ()


def services(app: Flask | None = None) -> Services:
    return cast(Services, (app or current_app).extensions["steward"])
