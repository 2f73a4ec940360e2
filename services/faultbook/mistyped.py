"""Telling a mistyped equipment type from a new one.

Plants have real types with like names: line-1 and line-2, press-lh and press-rh, filler and filter.
So numbers and short words must be the same in a slip, and where one letter stands for another, the
two names must also share a machine.
"""

import re
import unicodedata
from collections.abc import Container, Iterable
from functools import lru_cache

PUNCTUATION = ".-_"
SHORTEST_WORD = 4


def meant_by(stream: str, types: Iterable[str], sharing_a_machine: Container[str]) -> str | None:
    """The type that a new name is a slip for, if any. A name that ends in punctuation is one."""
    for known in types:
        if known[-1] not in PUNCTUATION and _is_slip(stream, known, known in sharing_a_machine):
            return known
    return (stream.rstrip(PUNCTUATION) or None) if stream[-1] in PUNCTUATION else None


def _is_slip(name: str, known: str, shares_a_machine: bool) -> bool:
    ours, theirs = _words(name), _words(known)
    if [*filter(str.isdigit, ours)] != [*filter(str.isdigit, theirs)]:
        return False
    if "".join(ours) == "".join(theirs):
        return True
    if len(ours) != len(theirs):
        return False
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_misspelt(*differing[0], shares_a_machine)


def _is_misspelt(word: str, known: str, shares_a_machine: bool) -> bool:
    from rapidfuzz.distance import OSA

    shorter, longer = sorted((word, known), key=len)
    if longer in (f"{shorter}s", f"{shorter}es"):
        return len(shorter) > 1
    if len(longer) < SHORTEST_WORD or OSA.distance(word, known) > 1:
        return False
    is_dropped_or_swapped = len(word) != len(known) or sorted(word) == sorted(known)
    return is_dropped_or_swapped or shares_a_machine


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    """Its words and numbers, without punctuation, accents or leading zeros."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return [number or word for number, word in re.findall(r"0*(\d+)|([^\W\d_]+)", plain)]
