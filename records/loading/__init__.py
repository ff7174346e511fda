"""Imports: rows are staged in temporary tables, checked against the policy, and published in one transaction."""

from records.loading.loader import Loader, Overlap, open_loader
from records.loading.publishing import Loaded
from records.loading.rights import Mode
from records.loading.staging import Batch, Source

__all__ = ["Batch", "Loaded", "Loader", "Mode", "Overlap", "Source", "open_loader"]
