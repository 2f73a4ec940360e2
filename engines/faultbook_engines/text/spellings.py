"""Short texts that say the same thing, such as the actions of work orders."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache

from faultbook_engines.text.words import likeness, spelled_alike, words_of

_COUNT = re.compile(r"(?<![\w-])\d\d?\b")
"""It says which or how many, as in "#2 gasket". The number of "K2" or "K-2" is part of a name."""
CLOSE = 0.8
"""The likeness of words that nearly mean the same, as "secured" and "resecured" do."""


def spellings(texts: Iterable[str], most: int) -> dict[str, str]:
    """For each text: the first one that differs from it only in spelling, word order or a count.

    Texts that would need more than `most` such first ones are left out.
    """
    firsts: list[str] = []
    found = {}
    for text in texts:
        if first := next((first for first in firsts if say_the_same(text, first)), None):
            found[text] = first
        elif len(firsts) < most:
            found[text] = text
            firsts.append(text)
    return found


def say_the_same(one: str, other: str) -> bool:
    these, those = _words(one), _words(other)
    if "".join(these) == "".join(those):
        return bool(these) or one == other
    return len(these) == len(those) and not (
        _beyond(these, those, spelled_alike) or _beyond(those, these, spelled_alike)
    )


def says_little_more(one: str, other: str, known: Collection[str]) -> bool:
    """Whether one of two texts is the other with more words, apart from those that are known."""
    these, those = _words(one), _words(other)
    own, theirs = _beyond(these, those, _close), _beyond(those, these, _close)
    is_within = not (_beyond(own, known, _close) and _beyond(theirs, known, _close))
    return is_within and len(these) - len(own) >= 2


def _close(one: str, other: str) -> bool:
    return likeness(one, other) >= CLOSE or spelled_alike(one, other)


def _beyond(
    these: Iterable[str], those: Collection[str], same: Callable[[str, str], bool]
) -> set[str]:
    """The words that the others do not have in any form."""
    return {a for a in set(these).difference(those) if not any(same(a, b) for b in those)}


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    return words_of(_COUNT.sub(" ", text))
