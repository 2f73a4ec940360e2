"""Every policy's numbers on one history, so that no change to a released policy passes unseen.

The history is made to reach every constant: more causes than the priors' worth, a prior at its cap,
a test with three outcomes, repairs with two causes, and links of every origin.
"""

import json
import random
from pathlib import Path

import pytest

from faultbook_replay.model.model import Model
from faultbook_replay.model.policies.catalog import POLICIES
from faultbook_schemas import knowledge
from faultbook_schemas.events import model as changes
from faultbook_schemas.events.session import Case, Fix, RepairConfirmed
from faultbook_schemas.knowledge import Cause, Link, Tuning

GOLDEN = Path(__file__).parents[1] / "frozen" / "policies"
TUNED = Tuning(
    stated_worth=4,
    symptom_worth=2,
    guess_worth=0,
    usual_worth=8,
    evenness=0.5,
    silence=0.3,
    symptom_silence=0.3,
    least_abnormal=0,
)
HISTORIES = {
    "few causes": (4, None, None),
    "many causes": (24, None, None),
    "large priors": (3, 0.6, None),
    "tuned": (4, None, TUNED),
}


def history(causes, prior, tuning):
    draw = random.Random(1)
    for n in range(causes):
        cause = Cause(id=f"c{n}", name=f"C{n}", prior=prior, weight=1 + n % 3, past_repairs=n % 2)
        yield changes.CauseAdded(cause=cause)
    details = {
        "s0": {"symptom": True},
        "s1": {"symptom": True},
        "s2": {"symptom": True, "leak": (0.02,), "outcomes": ("no", "yes")},
        "t0": {"outcomes": ("normal", "low", "high")},
        "t1": {"leak": (0.05,), "absorbed": (2, 1)},
        "t2": {},
        "t3": {},
    }
    # Rates and leaks in fine steps, so that some pairs fall on each side of making a link.
    details |= {f"r{n}": {} for n in range(6)} | {
        f"l{n}": {"leak": (0.1 + n / 25,)} for n in range(6)
    }
    for id, more in details.items():
        yield changes.TestAdded(test=knowledge.Test(id=id, name=id, **more))
    yield changes.Linked(link=Link(cause="c0", test="s0", strength=(0.9,)))
    yield changes.Linked(link=Link(cause="c1", test="t0", strength=(0.6, 0.1), silent=2))
    yield changes.Linked(link=Link(cause="c1", test="t1", strength=(0.5,), absorbed=(1, 1)))
    for cause, test in (("c1", "s0"), ("c1", "s1"), ("c2", "s2"), ("c2", "t3")):
        yield changes.Linked(link=Link(cause=cause, test=test, strength=(0.8,)), inferred=True)
    yield changes.Linked(link=Link(cause="c0", test="t1", strength=(0.8,)))
    yield changes.Unlinked(cause="c0", test="t1")
    for n in range(60):
        fixed = ("c0", "c1") if n % 10 == 9 else ("c0" if n % 4 else f"c{1 + n % 8 // 4}",)
        results = {"t0": int(3 * draw.random()), "t1": int(draw.random() < 0.4)}
        results["t2"] = int(draw.random() < (0.7 if "c0" in fixed else 0.1))
        for step in range(6):
            results[f"r{step}"] = int(draw.random() < (0.95 if "c0" in fixed else 0.1 + step / 15))
            results[f"l{step}"] = int(draw.random() < 0.4)
        case = Case(
            fixes=[Fix(cause=cause, name=cause) for cause in fixed],
            symptom=f"s{int(2.3 * draw.random())}",
            results={test: level for test, level in results.items() if draw.random() < 0.7},
            novel=n < 3,
        )
        yield RepairConfirmed(case=case, machine="M")
    if tuning:
        yield changes.PolicyTuned(tuning=tuning, repairs=60)


def numbers(policy, *shape):
    model = Model(policy=policy)
    for fact in history(*shape):
        model.take(fact)
    network = model.network
    strengths = {f"{cause}>{test}": to for (cause, test), to in network.strengths.items()}
    by_outcome = (network.leaks | strengths).items()
    return network.priors | {f"{id}:{n}": p for id, to in by_outcome for n, p in enumerate(to, 1)}


@pytest.mark.parametrize("name", HISTORIES)
@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_keeps_its_numbers(policy, name):
    golden = json.loads((GOLDEN / f"{policy}.json").read_bytes())[name]
    assert numbers(policy, *HISTORIES[name]) == pytest.approx(golden, rel=1e-12)
