"""Where a language model is, and the settings that say so."""

import ipaddress
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

MISTRAL_URL = "https://api.mistral.ai"
DEFAULT_CONTEXT, SMALLEST_CONTEXT = 8192, 2048
DEFAULT_TIMEOUT = 120.0


@dataclass(frozen=True)
class SettingNames:
    """For messages that tell an administrator what to check."""

    url: str
    model: str
    key: str
    context: str = ""
    timeout: str = ""


@dataclass(frozen=True)
class Endpoint:
    """`context` is in tokens, and `timeout` the seconds of silence to allow."""

    # It may hold a password.
    url: str = field(repr=False)
    model: str | None
    key: str = field(repr=False)
    context: int
    timeout: float
    # For custom agents: a model for each tier that has one of its own.
    tiers: Mapping[str, str] = field(default_factory=dict)

    def model_for(self, tier: str | None) -> str | None:
        return self.tiers.get(tier or "", self.model)

    @property
    def host(self) -> str:
        """With its port, and safe to show."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def is_encrypted(self) -> bool:
        return urlsplit(self.url).scheme == "https"

    @property
    def is_local(self) -> bool:
        """Whether the address itself says that it is this machine. No name is looked up."""
        name = urlsplit(self.url).hostname or ""
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name == "localhost"
        return address.is_loopback or address.is_unspecified


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0 and bool((parts.hostname or "").encode("idna"))
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_host and url.isprintable() and " " not in url
