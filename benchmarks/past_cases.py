"""What imported past cases teach: tables of findings, and work orders that have only text.

The tables of `cases` are imported, where that benchmark runs their rows as sessions.

Of the logbook, the first 80% are imported without labels, and the first suggestions are accepted
just as they are offered. Each later problem is searched for, and the first symptom that fits is
ranked. A cause is right if the commonest label of its cases is the row's, as `search` defines it.
"""

import csv
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks import cases, search
from faultbook import Faultbook
from faultbook.commands.groups import AcceptGroup
from faultbook.importers.cases.importing import plan_cases_import
from faultbook.importers.cases.mapping import CaseMapping
from faultbook.importers.table_import import import_table
from faultbook_replay.cases.suggestions import suggestions
from faultbook_replay.cases.wordings import Meanings
from faultbook_replay.model.ranking import rank

TYPE = "fleet"
DECISIONS = (10, 30, 60)


@contextmanager
def imported(rows: Sequence[Sequence[str]]) -> Iterator[Faultbook]:
    with tempfile.TemporaryDirectory() as folder, Faultbook(Path(folder, "store")) as book:
        with (path := Path(folder, "cases.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        import_table(
            book, TYPE, plan_cases_import(book.history_or_empty(TYPE), path, CaseMapping())
        )
        yield book


def findings() -> None:
    print("| Data, cases imported | Right, stated |\n|---|--:|")
    for name, sizes in cases.TAUGHT.items():
        with (cases.DATA / name).open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        train, test = [row for row in rows if row[0] == "train"], cases.read(cases.DATA / name)[1]
        for size in sizes:
            with imported([header, *train[:size]]) as book:
                right, stated = cases.right_and_stated(book.history(TYPE).model, test)
            print(f"| {Path(name).stem}, {size} | {right:.1%}, {stated:.0%} |", flush=True)


def text() -> None:
    known, asked = search.split(search.logbook(), earlier=False)
    print("\n| Decisions | Symptoms | Causes | Cases with both | First cause, first three |")
    print("|--:|--:|--:|--:|--:|")
    with imported([("problem", "action"), *(order[:2] for order in known)]) as book:
        for decision in range(1, DECISIONS[-1] + 1):
            found = suggestions(book.history(TYPE))
            group = max(found.symptoms[0], found.causes[0], key=lambda each: each.cases)
            book.run(TYPE, AcceptGroup(**group.model_dump(include=set(AcceptGroup.model_fields))))
            if decision in DECISIONS:
                print(f"| {decision} | {' | '.join(_figures(book, known, asked))} |", flush=True)
    commonest = [label for label, _ in Counter(o.cause for o in known if o.cause).most_common(3)]
    truth = [order.cause for order in asked]
    print(f"\nThe most frequent labels: {search.figures([commonest] * len(asked), truth)}")


def _figures(book: Faultbook, known: list[search.Order], asked: list[search.Order]) -> list[str]:
    history = book.history(TYPE)
    model, means = history.model, Meanings(history)
    labels = defaultdict[str, Counter[str]](Counter)
    for order in known:
        if cause := means.cause(order.action):
            labels[cause.name][order.cause] += 1

    def advised(order: search.Order) -> list[str]:
        fitting = book.search(history, order.problem).symptoms[:1]
        causes = rank(model, [(symptom.name, "yes") for symptom in fitting]).causes
        return [labels[cause.name].most_common(1)[0][0] for cause in causes[:3]]

    both = sum(bool(means.test(o.problem) and means.cause(o.action)) for o in known) / len(known)
    right = search.figures(list(map(advised, asked)), [order.cause for order in asked])
    return [str(len(model.network.leaks)), str(len(model.network.priors)), f"{both:.0%}", right]


if __name__ == "__main__":
    findings()
    text()
