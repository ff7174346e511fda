"""Which known words a typed one may be a slip for."""

from collections.abc import Iterable


def nearest(word: str, known: Iterable[str], most: int = 3) -> list[str]:
    """Those at the least distance. Short words and codes have none: one letter makes them another."""
    if not 4 <= len(word) <= 60 or any(map(str.isdigit, word)):
        return []
    # Imported late: most messages have no slip in them.
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, sorted(known), scorer=OSA.distance, score_cutoff=1 + (len(word) > 8), limit=most)
    return [choice for choice, distance, _ in found if 0 < distance == found[0][1]]
