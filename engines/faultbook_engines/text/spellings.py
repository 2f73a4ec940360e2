"""Short texts that say the same thing, such as the actions of work orders."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from faultbook_engines.text.words import spelled_alike, words_of

_COUNT = re.compile(r"(?<![\w-])\d\d?\b")
"""It says which or how many, as in "#2 gasket". The number of "K2" or "K-2" is part of a name."""


def spellings(texts: Iterable[str], most: int) -> dict[str, str]:
    """For each text: the first one that differs from it only in spelling, word order or a count.

    Texts that would need more than `most` such first ones are left out.
    """
    firsts: list[str] = []
    found = {}
    for text in texts:
        if first := next((first for first in firsts if _same(text, first)), None):
            found[text] = first
        elif len(firsts) < most:
            found[text] = text
            firsts.append(text)
    return found


def says_little_more(one: str, other: str, known: Collection[str]) -> bool:
    """Whether one of two texts is the other with more words, apart from those that are known."""
    these, those = _words(one), _words(other)
    own = _beyond(these, those)
    within = not _beyond(own, known) or not _beyond(_beyond(those, these), known)
    return within and len(these) - len(own) >= 2


def _same(one: str, other: str) -> bool:
    these, those = _words(one), _words(other)
    if "".join(these) == "".join(those):
        return bool(these) or one == other
    return len(these) == len(those) and not (_beyond(these, those) or _beyond(those, these))


def _beyond(these: Iterable[str], those: Collection[str]) -> set[str]:
    """The words that the others do not have in any spelling."""
    others = set(these).difference(those)
    return {a for a in others if not any(a[0] == b[0] and spelled_alike(a, b) for b in those)}


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    return words_of(_COUNT.sub(" ", text))
