"""An error, as the user is told of it."""

import logging

from agent.providers.base import ProviderError
from models.database import UNAVAILABLE, DatabaseUnavailableError
from records.errors import RefusedError

log = logging.getLogger("steward")


def explain(error: Exception, correlation_id: str) -> str:
    """What the user is told. The text of an unexpected error goes to the log alone."""
    if isinstance(error, ProviderError | RefusedError):
        return str(error)
    if isinstance(error, DatabaseUnavailableError):
        log.error("%s [%s]", error, correlation_id)
        return UNAVAILABLE
    log.error("Unexpected error [%s]", correlation_id, exc_info=error)
    return f"Something went wrong. The server's log has the details under {correlation_id}."
