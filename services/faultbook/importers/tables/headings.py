"""Recognising what a column holds from its heading."""

import re
from collections.abc import Iterable
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words_of(heading: str) -> list[str]:
    return _WORD.findall(_HUMP.sub(" ", heading).casefold())


@lru_cache(maxsize=4096)
def _bare(heading: str) -> str:
    return "".join(words_of(_ASIDE.sub("", heading[:200])))


class Headings:
    """The usual headings for one kind of column, in tiers from the surest to the least sure.

    Each tier is a regular expression for the whole heading, in lower case and with nothing between
    the words, so that `Root cause`, `ROOT_CAUSE` and `RootCause (s)` are one heading.
    """

    def __init__(self, *tiers: str) -> None:
        self._tiers = [re.compile(tier) for tier in tiers]

    @classmethod
    def exactly(cls, heading: str) -> "Headings":
        return cls(re.escape(_bare(heading)))

    def best_of(self, headings: Iterable[str]) -> list[str]:
        """The headings of the surest tier that has any."""
        bare = {heading: _bare(heading) for heading in headings if heading}
        for tier in self._tiers:
            if found := [heading for heading, text in bare.items() if tier.fullmatch(text)]:
                return found
        return []
