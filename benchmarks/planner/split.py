"""Which of Spider's databases are set aside. No one reads their questions, and nothing is trained on them."""

import hashlib
from collections.abc import Iterable

# Databases that share half of their tables count as one.
_TWINS = {
    "store_1": "chinook_1",
    "customers_and_products_contacts": "customers_and_addresses",
    "customers_campaigns_ecommerce": "customers_and_addresses",
}


def set_aside(databases: Iterable[str]) -> set[str]:
    """The fifth whose names have the lowest hashes."""
    names = set(databases)
    families = sorted(
        {_TWINS.get(name, name) for name in names}, key=lambda name: hashlib.sha256(name.encode()).digest()
    )
    chosen = families[: round(len(families) / 5)]
    return {name for name in names if _TWINS.get(name, name) in chosen}
