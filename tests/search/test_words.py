"""What the text engine finds, and what it takes for the same thing."""

from math import log, sqrt
from random import Random

import pytest

from faultbook_engines.text.nearest import FewTexts, Text, nearest
from faultbook_engines.text.spellings import says_little_more, spellings
from faultbook_engines.text.words import likeness, likes, words_of

FINDS = {
    "Hydraulic hose leaking": ["hydralic hsoe", "HYD LEAK", "ｈｏｓｅ", "leaked"],
    "Main bearing noisy": ["brg", "there is some odd noise from the main bearings I think"],
    "A/C not cooling": ["a/c", "AC", "A.C. kaputt"],
    "L/H track slips": ["LH", "lh trak"],
    "Alarm E-4711": ["e4711", "4711"],
    "Kühlmittelpumpe fördert nicht": ["Pumpe", "kuehlmittelpumpe", "Kuhlmittel"],
    "Vérin bloqué": ["verin bloque", "VE\u0301RIN"],
    "Течь масла из редуктора": ["редуктор течёт", "МАСЛО"],
    "主轴轴承过热": ["轴承发热", "过热", "轴"],
    "モーターから異音がする": ["ﾓｰﾀｰ異音"],
    "मोटर गरम है": ["मोटर"],
    "สายพานขาด": ["สายพาน"],
}
TEXTS = FewTexts([Text(n, words_of(text)) for n, text in enumerate(FINDS)])


@pytest.mark.parametrize(("text", "query"), [(t, q) for t, some in FINDS.items() for q in some])
def test_a_text_is_found_in_other_words(text, query):
    assert list(nearest(TEXTS, query, 1)) == [list(FINDS).index(text)]


@pytest.mark.parametrize(
    "query",
    ["", "?!", "the", "zebra crossing", "4712", "电源", "my cat sleeps on a main road all day"],
)
def test_unrelated_words_find_nothing(query):
    assert nearest(TEXTS, query, 5) == {}


def test_nearness_is_the_formula_worked_out_for_every_text():
    random = Random(1)
    pool = ["pump", "pumps", "pmup", "seal", "sealing", "leak", "leaking", "leaked", "lh", "12"]
    pool += ["bearing", "brg", "gearbox", "gear", "oil", "oilpump", "hydraulic", "hydralic"]
    texts = [
        Text(
            3 * n, random.sample(pool, random.randint(1, 4)), random.sample(pool, 2), [f"m{n % 3}"]
        )
        for n in range(60)
    ]
    for query in (random.sample(pool, 3) for _ in range(20)):
        sums, matched = [0.0] * len(texts), [0.0] * len(texts)
        for word in query:
            both = [[max(likeness(word, w) for w in p) for p in (t.main, t.rest)] for t in texts]
            rarity = log(61 / (sum(min(main + rest / 2, 1) for main, rest in both) + 0.5))
            for n, (main, rest) in enumerate(both):
                sums[n] += rarity * (main + rest / 2) / sqrt(len(texts[n].main))
                matched[n] += max(main, rest)
        every = {
            3 * n: s * (1.25 if n % 3 == 1 else 1) for n, s in enumerate(sums) if matched[n] >= 1
        }
        near = {n: s for n, s in every.items() if s > 0.4 * max(every.values())}
        found = nearest(FewTexts(texts), " ".join(query), 60, prefer=["m1"])
        assert found == pytest.approx(near)
        assert list(found.values()) == sorted(found.values(), reverse=True)


def test_no_like_word_is_passed_over():
    random = Random(2)
    words = list({"".join(random.choices("abr", k=random.randint(1, 10))) for _ in range(200)})
    for word, found in zip(words, likes(words, words), strict=True):
        assert found == {other: how for other in words if (how := likeness(word, other))}


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("REMOVED & REPLACED #2 GASKET.", "Removed and replaced the #3 & 4 gaskets", True),
        ("Replaced oil filter", "oilfilter", False),
        ("Replaced oil filter", "replaced oilfilter", True),
        ("Replaced bearing", "brg repl.", True),
        ("Tightened clamp", "tigthened clamp", True),
        ("Replaced pump", "Replaced pump seal", False),
        ("Replaced belts", "Replaced bolts", False),
        ("Replaced inlet valve", "Replaced outlet valve", False),
        ("Replaced relay K1", "Replaced relay K2", False),
        ("Pumpe getauscht", "Pumpendichtung getauscht", False),
        ("更换轴承", "更换皮带", False),
    ],
)
def test_only_spelling_makes_two_actions_one(one, other, same):
    assert spellings([one, other], 5) == {one: one, other: one if same else other}


def test_an_action_that_repeats_the_problem_says_little_more():
    long, problem = "Replaced rocker cover gasket", words_of("rocker cover leaks")
    assert says_little_more(long, "Removed and replaced gasket", problem)
    assert not says_little_more(long, "Replaced screws", problem)
