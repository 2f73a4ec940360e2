"""Names that probably mean the same thing.

Two names are alike if they differ only in the order of their words, in spacing and punctuation,
or in one word that is a slip or an ending away from the other. Numbers and single letters must
agree: "P-07" is "P7" and not "P-08". A score of similarity cannot do this job, as it rates "valve
stuck open" and "valve stuck shut" above most true duplicates, and has to try every pair.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from rapidfuzz.distance import OSA

from faultbook_schemas.values import name_key

FILLERS = frozenset({"the", "is", "are", "of"})
SHORTEST = 4
"""The shortest word that can have a slip. Words such as "air" and "oil" are all close together."""
LONGEST_ENDING = 3


def alike_pairs(names: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of names that are alike, as indexes with the lower one first."""
    joined: dict[str, list[int]] = defaultdict(list)
    but_for: dict[object, list[tuple[int, str]]] = defaultdict(list)
    for index, name in enumerate(names):
        if not (tokens := _tokens(name)):
            continue
        joined["".join(f"({t})" if t.isdecimal() else t for t in tokens)].append(index)
        labels = tuple(token for token in tokens if _is_label(token))
        words = sorted(token for token in tokens if not _is_label(token) and token not in FILLERS)
        for n, word in enumerate(words):
            but_for[labels, *words[:n], *words[n + 1 :]].append((index, word))
    pairs = {(first, other) for first, *others in joined.values() for other in others}
    pairs.update(pair for group in but_for.values() for pair in _slips(group))
    return sorted(pair for pair in pairs if pair[0] != pair[1])


def _tokens(name: str) -> list[str]:
    tokens: list[str] = re.findall(r"\d+|[^\W\d_]+", name_key(name))
    return [token.lstrip("0") or "0" if token.isdecimal() else token for token in tokens]


def _is_label(token: str) -> bool:
    return token.isdecimal() or len(token) == 1


def _slips(words: list[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """The pairs of words that become one when a letter or an ending is dropped from each."""
    by_stump = defaultdict(list)
    for index, word in words:
        stumps = {word[:n] + word[n + 1 :] for n in range(len(word) + 1)}
        stems = {word[:-n] for n in range(1, LONGEST_ENDING + 1) if len(word) - n >= SHORTEST}
        for stump in stumps | stems:
            by_stump[stump].append((index, word))
    for group in by_stump.values():
        yield from ((i, j) for (i, a), (j, b) in combinations(group, 2) if _alike(a, b))


def _alike(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) < SHORTEST:
        return one == other
    return long.startswith(short) or OSA.distance(one, other) == 1
