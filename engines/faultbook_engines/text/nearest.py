"""The texts that are nearest to a query, found through an inverted index.

A text has a main part, such as a case's problem, and a rest. Each word w of the query counts with
the likest word that the part holds, so that slips and abbreviations are found:

    match(w)  = likeness in the main part + REST × likeness in the rest
    rarity(w) = log((texts + 1) / (the texts that match w + ½))
    nearness  = Σ rarity(w) × match(w) / √(the words of the main part)

This is TF-IDF with soft matches. A text's length does not depend on rarities, so adding a text to
the index changes no other text's entry.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import log
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from faultbook_engines.text.words import likes, words_of

REST = 0.5
PREFERRED = 1.25
"""The factor on the nearness of a text with a preferred mark."""
NEAR = 0.4
"""The least nearness that is returned, as a share of the greatest."""
MOST_WORDS = 24
"""How many words of a query count."""
SIZES = 64
"""A key is a text's number and, in its last bits, the words of its main part."""

Keys = NDArray[np.int64]


class Text(NamedTuple):
    """A text as it is indexed. Its marks, such as its machine, are letters and digits."""

    number: int
    main: Sequence[str]
    rest: Sequence[str] = ()
    marks: Sequence[str] = ()

    @property
    def key(self) -> int:
        return self.number * SIZES + min(max(len(self.main), 1), SIZES - 1)

    @property
    def terms(self) -> list[str]:
        words = [*(f"m{word}" for word in self.main), *(f"r{word}" for word in self.rest)]
        return words + list(map(mark_term, self.marks))


def mark_term(mark: str) -> str:
    return f"x{mark}"


class Texts(Protocol):
    """An inverted index."""

    def __len__(self) -> int: ...

    def vocabulary(self) -> Sequence[str]:
        """Every word that `has_likes`. Words that no text holds do no harm."""

    def holders(self, term: str) -> Keys:
        """The keys of the texts that have this term."""


class FewTexts:
    """An inverted index in memory."""

    def __init__(self, texts: Collection[Text]) -> None:
        self._texts, self._keys = texts, defaultdict[str, list[int]](list)
        self._words = list({word for text in texts for word in (*text.main, *text.rest)})
        for text in texts:
            for term in text.terms:
                self._keys[term].append(text.key)

    def __len__(self) -> int:
        return len(self._texts)

    def vocabulary(self) -> Sequence[str]:
        return self._words

    def holders(self, term: str) -> Keys:
        return np.array(self._keys.get(term, ()), np.int64)


def nearest(texts: Texts, query: str, most: int, prefer: Iterable[str] = ()) -> dict[int, float]:
    """By number, the nearest texts first, and of equally near ones the highest number."""
    words = words_of(query)[:MOST_WORDS]
    parts = [
        [_holders(texts, part, alike) for part in "mr"]
        for alike in likes(words, texts.vocabulary())
    ]
    every = [keys for both in parts for part in both for keys, _ in part]
    if not every:
        return {}
    keys, place = _distinct(np.concatenate(every))
    sums, matched = np.zeros(len(keys)), np.zeros(len(keys))
    for both in parts:
        main, rest = np.zeros((2, len(keys)))
        for likest, part in zip((main, rest), both, strict=True):
            for holders, how in part:
                likest[place[holders // SIZES]] = how
        match = main + REST * rest
        sums += match * log((len(texts) + 1) / (np.minimum(match, 1).sum() + 0.5))
        matched += np.maximum(main, rest)
    nearness = np.where(matched >= _enough(len(words)), sums / np.sqrt(keys % SIZES), 0)
    for mark in prefer:
        nearness[np.isin(keys, texts.holders(mark_term(mark)))] *= PREFERRED
    near = np.flatnonzero(nearness > NEAR * nearness.max())
    best = near[np.argsort(nearness[near], kind="stable")[::-1][:most]]
    return dict(zip((keys[best] // SIZES).tolist(), nearness[best].tolist(), strict=True))


def _enough(words: int) -> float:
    """How many of a query's words a text must match, or it is noise. A like word is part of one."""
    return min(max(words / 3, 0.6), 1.5)


def _holders(texts: Texts, part: str, alike: dict[str, float]) -> list[tuple[Keys, float]]:
    """The texts that hold each of these words in one part, the likest word last."""
    found = (
        (texts.holders(part + word), alike[word]) for word in sorted(alike, key=alike.__getitem__)
    )
    return [(keys, how) for keys, how in found if len(keys)]


def _distinct(keys: Keys) -> tuple[Keys, NDArray[np.int32]]:
    """The different keys in order, and by number each one's place. It is quicker than a sort."""
    sizes = np.zeros(keys.max() // SIZES + 1, np.int8)
    sizes[keys // SIZES] = keys % SIZES
    numbers, place = np.flatnonzero(sizes), np.empty(len(sizes), np.int32)
    place[numbers] = np.arange(len(numbers))
    return numbers * SIZES + sizes[numbers], place
