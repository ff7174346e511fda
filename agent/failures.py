"""An error, as the user is told of it."""

import logging

from agent.providers.base import ProviderError
from models.outages import outage_of
from records.errors import RefusedError

log = logging.getLogger("steward")


def explain(error: Exception, correlation_id: str) -> str:
    """What the user is told. An unexpected error goes to the log alone."""
    if isinstance(error, ProviderError | RefusedError):
        return str(error)
    if outage := outage_of(error):
        log.error("%s [%s]", outage, correlation_id)
        return outage.for_user
    log.error("Unexpected error [%s]", correlation_id, exc_info=error)
    return f"Something went wrong. The server's log has the details under {correlation_id}."
