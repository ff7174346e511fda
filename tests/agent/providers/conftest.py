from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from agent.providers import model as language_model
from tests.support.model import KEY
from tests.support.world import World


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(language_model, "RETRY_SECONDS", (0, 0))


@pytest.fixture(params=["mistral", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def model_settings(model, provider):
    return {
        "mistral": {"mistral_key": KEY, "mistral_url": model.url},
        "openai": {"llm_key": KEY, "llm_url": f"{model.url}/v1", "llm_model": "scripted"},
    }[provider]


@pytest.fixture
def restart():
    """Has a person talk to another server on the same database, with these settings changed."""
    with ExitStack() as worlds:

        def with_settings(person, **changes):
            settings = replace(person.world.settings, **changes)
            person.world = worlds.enter_context(closing(World(settings, person.world.clock)))
            return person

        yield with_settings
