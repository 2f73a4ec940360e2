"""The commonest groups of similar texts.

A text is the set of its words, each weighted by its rarity, and two texts are similar if the cosine
of these is high. The text with the most similar ones leads the first group and takes them with it,
and so on with the rest. Every member is thus similar to its leader, and no chain can drift away.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from faultbook_engines.text.words import has_likes, spelled_alike, words_of

SIMILAR = 0.7
MOST_TEXTS, MOST_LEADERS = 20_000, 3_000
"""How many of the commonest texts are grouped, and how many of those may lead a group."""
USUAL_WORDS = 2_000
"""How many of the commonest words are taken as the right spelling of rarer ones."""
BLOCK = 250


def groups(counts: Mapping[str, int], most: int) -> list[list[str]]:
    """The largest groups of these texts, by how often they came. Each has its leader first."""
    texts = sorted(counts, key=lambda text: (-counts[text], len(text), text))[:MOST_TEXTS]
    if not texts:
        return []
    vectors, left = _vectors(texts), np.array([counts[text] for text in texts])
    leaders = vectors[:MOST_LEADERS]
    blocks = (leaders[start : start + BLOCK] for start in range(0, leaders.shape[0], BLOCK))
    similar = vstack([block @ vectors.T >= SIMILAR for block in blocks], format="csr")
    found: list[list[str]] = []
    while len(found) < most:
        own = left[: leaders.shape[0]]
        # A text that many wrote names its group better than one that only lies in the middle.
        scores = np.where(own, similar @ left, 0) * (1 + np.log1p(own))
        if not scores[leader := int(scores.argmax())]:
            break
        members = [n for n in np.sort(similar[[leader]].indices) if left[n] and n != leader]
        found.append([texts[n] for n in (leader, *members)])
        left[[leader, *members]] = 0
    return sorted(found, key=lambda group: -sum(counts[text] for text in group))


def _vectors(texts: list[str]) -> csr_array:
    """A row of length 1 for each text. A count, as in "#2 gasket", is no word of it."""
    words = [[w for w in words_of(text) if w[2:] or not w.isdecimal()] for text in texts]
    usual = _usual_spellings(word for own in words for word in own)
    columns = {word: n for n, word in enumerate(dict.fromkeys(usual.values()))}
    cells = {(n, columns[usual[word]]) for n, own in enumerate(words) for word in own}
    row, column = np.array(sorted(cells), np.intp).reshape(-1, 2).T
    rarity = np.log((1 + len(texts)) / np.bincount(column)[column])
    lengths = np.sqrt(np.bincount(row, rarity**2, len(texts)))
    vectors = csr_array((rarity, (row, column)), shape=(len(texts), len(columns) or 1))
    return diags_array(1 / np.maximum(lengths, 1e-9)) @ vectors


def _usual_spellings(words: Iterable[str]) -> dict[str, str]:
    """For each word: the commonest one that it is a form or a slip of, or else itself."""
    usual: dict[str, str] = {}
    by_start = defaultdict[str, list[str]](list)
    for n, (word, _) in enumerate(Counter(words).most_common()):
        others = by_start[word[0]] if has_likes(word) else []
        usual[word] = next((other for other in others if spelled_alike(word, other)), word)
        if usual[word] == word and n < USUAL_WORDS:
            others.append(word)
    return usual
