"""Passwords, kept as salted scrypt hashes."""

import secrets
import threading
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from records.errors import InvalidError

SHORTEST = 8
LONGEST = 1024

# Each hash takes 32 MB, so a burst of sign-ins has to queue.
HASHES_AT_ONCE = 4

_hashing = threading.Semaphore(HASHES_AT_ONCE)


def hash_password(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise InvalidError(f"A password has {SHORTEST} to {LONGEST:,} characters.")
    with _hashing:
        return generate_password_hash(password)


def password_matches(password_hash: str | None, password: str) -> bool:
    """Takes as long with no hash as with one, so that timing does not tell which emails exist."""
    decoy = _decoy()
    with _hashing:
        return check_password_hash(password_hash or decoy, password) and password_hash is not None


@cache
def _decoy() -> str:
    return hash_password(secrets.token_hex())
