"""How well the advice learns from real recorded cases, beside two classifiers from scikit-learn.

A table has a row for each case: its part (`train` or `test`), its cause, its symptom, and for each
test 1 (abnormal), 0 (normal) or nothing. From an empty model, the training rows are run in order as
ordinary sessions, each on a machine of its own. Then each test row is ranked on its findings.
"Right" is how often its cause comes first, and "stated" is the mean probability of the first.
"""

import argparse
import csv
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB

from benchmarks.simulated_sessions import new_store
from faultbook import Faultbook
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause, AddTest
from faultbook.commands.session_steps import Observe
from faultbook.commands.sessions import StartSession
from faultbook_replay.model.model import Model
from faultbook_replay.model.ranking import rank

DATA = Path(__file__).parents[2] / "shared/data/cases"
TAUGHT = {"dialogues.csv": (157, 600), "soybean.csv": (157, 478)}
TYPE = "cases"


@dataclass(frozen=True)
class Row:
    cause: str
    symptom: str
    results: dict[str, str]
    """By test, without the symptom: "normal" or "abnormal"."""

    def findings(self, model: Model) -> list[tuple[str, str]]:
        """Those of tests that the model knows, the symptom first."""
        found = [(self.symptom, "abnormal"), *self.results.items()]
        return [(test, outcome) for test, outcome in found if model.tests.find(test)]


def read(path: Path) -> tuple[list[Row], list[Row]]:
    parts: dict[str, list[Row]] = {"train": [], "test": []}
    with path.open(newline="", encoding="utf-8") as file:
        for cells in csv.DictReader(file):
            part, cause, symptom = map(cells.pop, ("part", "cause", "symptom"))
            results = {
                test: "abnormal" if cell == "1" else "normal"
                for test, cell in cells.items()
                if cell and test != symptom
            }
            parts[part].append(Row(cause, symptom, results))
    return parts["train"], parts["test"]


def teach(book: Faultbook, row: Row, machine: str) -> None:
    session = book.run(TYPE, StartSession(machine=machine, symptom=row.symptom)).events[-1].session
    book.run(TYPE, AddCause(session=session, name=row.cause))
    known = book.history(TYPE).model.tests
    for test, outcome in row.results.items():
        if outcome == "abnormal" and not known.find(test):
            book.run(TYPE, AddTest(session=session, name=test))
    for test, outcome in row.findings(book.history(TYPE).model)[1:]:
        book.run(TYPE, Observe(session=session, test=test, outcome=outcome))
    book.run(TYPE, ConfirmRepair(session=session, causes=(row.cause,)))


def right_and_stated(model: Model, rows: Sequence[Row]) -> tuple[float, float]:
    leaders = [rank(model, row.findings(model)).causes[0] for row in rows]
    right = fmean(leader.name == row.cause for leader, row in zip(leaders, rows, strict=True))
    return right, fmean(leader.probability for leader in leaders)


def peers(train: Sequence[Row], test: Sequence[Row]) -> Iterator[tuple[float, float]]:
    """They have a feature for each test and outcome, and so also see what was not recorded."""
    found = [{(row.symptom, "abnormal"), *row.results.items()} for row in (*train, *test)]
    features = sorted(set().union(*found))
    table = np.array([[feature in each for feature in features] for each in found])
    for peer in (BernoulliNB(alpha=0.3), LogisticRegression(max_iter=1000)):
        peer.fit(table[: len(train)], [row.cause for row in train])
        right = peer.score(table[len(train) :], [row.cause for row in test])
        yield right, peer.predict_proba(table[len(train) :]).max(axis=1).mean()


def step_times(book: Faultbook, rows: Sequence[Row]) -> list[float]:
    """Milliseconds for each step of these sessions, from the command to its recorded advice."""
    taken = []
    for n, row in enumerate(rows):
        session = book.start(TYPE, StartSession(machine=f"Timed {n}", symptom=row.symptom)).session
        for test, outcome in row.findings(book.history(TYPE).model):
            if test != row.symptom:
                start = time.perf_counter()
                book.step(Observe(session=session, test=test, outcome=outcome))
                taken.append(1000 * (time.perf_counter() - start))
    return taken


def measure(path: Path, sizes: Sequence[int]) -> str:
    """Print a table's rows, and give the times of a step on its largest model."""
    (train, test), taught = read(path), 0
    with new_store() as book:
        for size in sizes:
            for number in range(taught, size):
                teach(book, train[number], f"Machine {number}")
            taught, model = size, book.history(TYPE).model
            old = replace(model, policy="cases-1")
            figures = right_and_stated(model, test), right_and_stated(old, test)
            cells = (f"{r:.1%}, {s:.0%}" for r, s in (*figures, *peers(train[:size], test)))
            links = len(model.network.strengths)
            print(f"| {path.stem}, {size} | {' | '.join(cells)} | {links:,} |", flush=True)
        taken = step_times(book, test[:20])
    median, slow, slowest = np.percentile(taken, (50, 95, 100))
    return f"| {path.stem} | {len(taken):,} | {median:.0f} | {slow:.0f} | {slowest:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="other tables of the same form")
    files = {path: (len(read(path)[0]),) for path in parser.parse_args().files}
    print(
        "| Data, cases taught | `cases-2` | `cases-1` | Naive Bayes | Logistic regression | Links |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    files = files or {DATA / name: sizes for name, sizes in TAUGHT.items()}
    times = [measure(path, sizes) for path, sizes in files.items()]
    print("\n| Learned model | Steps | Median ms | p95 ms | Slowest ms |\n|---|--:|--:|--:|--:|")
    print("\n".join(times))


if __name__ == "__main__":
    main()
