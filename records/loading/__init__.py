"""Imports: rows are staged in temporary tables, checked against the policy, and published in one transaction."""

from records.loading.differences import Overwritten
from records.loading.forecast import Forecast
from records.loading.loader import Loader, Overlap, open_loader
from records.loading.publishing import Loaded, StaleError
from records.loading.rights import Mode
from records.loading.staging import Batch, Source

__all__ = [
    "Batch",
    "Forecast",
    "Loaded",
    "Loader",
    "Mode",
    "Overlap",
    "Overwritten",
    "Source",
    "StaleError",
    "open_loader",
]
