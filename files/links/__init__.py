"""Keys and references: those that a person chose, those that a database declares, and those that names suggest."""

from files.links.ends import End, Link
from files.links.finding import Findings, find_links

__all__ = ["End", "Findings", "Link", "find_links"]
