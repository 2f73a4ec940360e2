"""Advice from a controller's alarms and tags, learned from repairs alone.

    python -m benchmarks.alarms [FILE] [--seeds 100 110]

Each line of the file is a breakdown with its `alarms`, `readings` and true `causes`. The lines are
shuffled and dealt into three folds. Two are published as downs, each on a machine of its own, and
repaired in sessions without a symptom or a test. For the third, a session is opened on each down,
and its first cause is right if it is a true one. The peers get the same folds.
"""

import argparse
import json
import random
import time
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB

from faultbook import Faultbook
from faultbook.commands.repairs import Close, ConfirmRepair
from faultbook.commands.sessions import StartSession
from faultbook.publishing import publish
from faultbook_replay.sessions.guidance import Guidance
from faultbook_schemas.events.outage import MachineDown
from faultbook_schemas.inbound import parse_inbound

Case = dict[str, Any]
Forecast = tuple[bool, float]
"""Whether the first cause was right, and its stated probability."""
Method = Callable[[Sequence[Case], Sequence[Case]], Iterator[Forecast]]

LATHE = Path(__file__).parents[2] / "shared/data/cases/lathe.jsonl"
FOLDS = 3
FEW_SEEDS = 3
"""How many shuffles a variant of Faultbook gets."""
_ids = count()


def opened(book: Faultbook, case: Case) -> Guidance:
    id = str(next(_ids))
    said = {key: case[key] for key in ("alarms", "readings")}
    event = {"specversion": "1.0", "id": id, "source": "controller", "type": MachineDown.TYPE}
    data = {"equipment_type": "lathe", "machine": id, **said}
    sent = event | {"time": book.clock().isoformat(), "data": data}
    publish(book, [parse_inbound(json.dumps(sent, separators=(",", ":")))])
    return book.start("lathe", StartSession(machine=id))


def repair(book: Faultbook, session: str, case: Case) -> None:
    book.step(ConfirmRepair(session=session, causes=case["causes"], add_cause=True, running=True))


def faultbook(taught: Sequence[Case], asked: Sequence[Case]) -> Iterator[Forecast]:
    with TemporaryDirectory() as folder, Faultbook(folder) as book:
        for case in taught:
            repair(book, opened(book, case).session, case)
        for case in asked:
            advice = opened(book, case)
            book.step(Close(session=advice.session))
            yield advice.causes[0].name in case["causes"], advice.causes[0].probability


def peer(classifier: Callable[[], Any], crossed: bool = False) -> Method:
    """A classifier of the alarms and on/off tags, and if `crossed` of each pair of the two."""

    def features(case: Case) -> dict[str, int]:
        tags = [f"{tag}={on}" for tag, on in case["readings"].items() if isinstance(on, bool)]
        pairs = [f"{alarm} {tag}" for alarm in case["alarms"] for tag in tags if crossed]
        return dict.fromkeys((*case["alarms"], *tags, *pairs), 1)

    def forecasts(taught: Sequence[Case], asked: Sequence[Case]) -> Iterator[Forecast]:
        rows = [(features(case), cause) for case in taught for cause in case["causes"]]
        columns = DictVectorizer()
        fitted = classifier().fit(columns.fit_transform(x for x, _ in rows), [y for _, y in rows])
        chances = fitted.predict_proba(columns.transform(map(features, asked)))
        for case, own in zip(asked, chances, strict=True):
            yield fitted.classes_[own.argmax()] in case["causes"], own.max()

    return forecasts


def changed(change: Callable[[Case], Case]) -> Method:
    return lambda taught, asked: faultbook([*map(change, taught)], [*map(change, asked)])


def without_pairs(taught: Sequence[Case], asked: Sequence[Case]) -> Iterator[Forecast]:
    with patch("faultbook_replay.signals.candidates.MOST_PAIRS", 0):
        yield from faultbook(taught, asked)


def alarms_alone(case: Case) -> Case:
    return case | {"readings": {}}


def scrambled(case: Case) -> Case:
    """The case with tag names that no longer show which tags belong together."""
    tags = {sha256(tag.encode()).hexdigest()[:8]: v for tag, v in case["readings"].items()}
    return case | {"readings": tags}


def flooded(case: Case) -> Case:
    """The case with 100 chance alarms of 1,000, and with chance tags up to 10,000."""
    draw = random.Random(json.dumps(case))
    kinds = lambda: draw.random() < 0.3, lambda: draw.randrange(1000), lambda: draw.choice("ABC")
    noise = {f"n{n}": kinds[n % 3]() for n in range(10_000 - len(case["readings"]))}
    alarms = [*case["alarms"], *(f"N{n}" for n in draw.sample(range(1000), 100))]
    return case | {"alarms": alarms, "readings": case["readings"] | noise}


METHODS: dict[str, Method] = {
    "Faultbook": faultbook,
    "Faultbook, without pairs of tags": without_pairs,
    "Faultbook, alarms alone": changed(alarms_alone),
    "Faultbook, tag names scrambled": changed(scrambled),
    "Naive Bayes": peer(lambda: BernoulliNB(alpha=0.3)),
    "Logistic regression": peer(lambda: LogisticRegression(max_iter=1000)),
    "Logistic regression, alarms × tags": peer(lambda: LogisticRegression(max_iter=1000), True),
}


def over_folds(method: Method, cases: Sequence[Case], seed: int) -> list[Forecast]:
    dealt = random.Random(seed).sample(cases, len(cases))
    rests = ([case for n, case in enumerate(dealt) if n % FOLDS != fold] for fold in range(FOLDS))
    return [each for fold, rest in enumerate(rests) for each in method(rest, dealt[fold::FOLDS])]


def flood(cases: Sequence[Case], seed: int) -> None:
    """What noise does to the model, the advice and the processor time of each step."""
    dealt = [flooded(case) for case in random.Random(seed).sample(cases, len(cases))]
    starts, repairs, right = [], [], []
    with TemporaryDirectory() as folder, Faultbook(folder) as book:
        for case in dealt:
            began = time.process_time()
            advice = opened(book, case)
            starts.append((between := time.process_time()) - began)
            repair(book, advice.session, case)
            repairs.append(time.process_time() - between)
            right.append(any(cause.name in case["causes"] for cause in advice.causes[:1]))
        names = [test.signal.name for test in book.history("lathe").model.tests if test.signal]
    noise = sum(name[:1] in "nN" and name[1:].isdecimal() for name in names)
    print(f"Flooded: {len(names) - 1} signals, {noise} of them noise.")
    print(f"The last third was right in {fmean(right[-len(right) // 3 :]):.0%}.")
    for step, times in (("A down and its start", starts), ("A repair", repairs)):
        print(f"{step}: median {median(times):.2f} s, longest {max(times):.2f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=LATHE)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 110), metavar=("FROM", "TO"))
    given = parser.parse_args()
    if not given.file.exists():
        print(f"Skipped, since {given.file} is absent.")
        return
    cases = [json.loads(line) for line in given.file.read_text().splitlines()]
    print("| Method | Shuffles | Right | Range | Stated |\n|---|--:|--:|--:|--:|")
    for name, method in METHODS.items():
        seeds = range(*given.seeds)[: FEW_SEEDS if name.startswith("Faultbook,") else None]
        runs = np.array([over_folds(method, cases, seed) for seed in seeds])
        right, stated = runs[..., 0].mean(axis=1), runs[..., 1].mean()
        span = f"{right.min():.0%} to {right.max():.0%}"
        print(f"| {name} | {len(seeds)} | {right.mean():.1%} | {span} | {stated:.1%} |", flush=True)
    flood(cases, given.seeds[0])


if __name__ == "__main__":
    main()
