"""Which past cases tell of a repair that a session has recorded already.

A plant goes on writing work orders, so most repairs come back in its next export.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from faultbook_replay.cases.past import PastCase
from faultbook_replay.cases.wordings import Meanings
from faultbook_schemas.values import name_key

SAME_REPAIR = timedelta(days=2)
"""How far from a session's repair the date of its work order may be."""


def told_again(means: Meanings, repairs: Sequence[PastCase], cases: Sequence[PastCase]) -> set[int]:
    """The places in `cases` of those that tell of one of these sessions' repairs.

    A repair has at most one work order and one outage: that of its ticket, or else the one most
    like it on its machine at about its time. The rows of one ticket go together.
    """
    by_ticket = defaultdict[str, list[int]](list)
    by_machine = defaultdict[str | None, list[tuple[datetime, int]]](list)
    for n, case in enumerate(cases if repairs else ()):
        if case.ticket:
            by_ticket[name_key(case.ticket)].append(n)
        if case.machine and case.time:
            by_machine[case.machine].append((case.time, n))
    for own in by_machine.values():
        own.sort()

    def same_ticket(case: PastCase) -> list[int]:
        return by_ticket.get(name_key(case.ticket or ""), [])

    def candidates(repair: PastCase) -> Iterable[tuple[tuple[bool, bool, bool, timedelta], int]]:
        """Each with how unlike the repair it is."""
        yield from (((False, False, False, timedelta()), n) for n in same_ticket(repair))
        if repair.time and (own := by_machine.get(repair.machine)):
            first, last = (bisect_left(own, (repair.time + s * SAME_REPAIR,)) for s in (-1, 1))
            causes, symptom = means.causes(repair), means.test(repair.problem)
            for time, n in own[first:last]:
                other_cause = not any(cause in causes for cause in means.causes(cases[n]))
                other_symptom = means.test(cases[n].problem) != symptom
                yield (True, other_cause, other_symptom, abs(time - repair.time)), n

    told, paired = set[int](), set[tuple[int, bool]]()
    pairs = ((unlike, r, n) for r, repair in enumerate(repairs) for unlike, n in candidates(repair))
    for _, r, n in sorted(pairs):
        if n not in told and (r, cases[n].is_outage) not in paired:
            rows = same_ticket(cases[n]) or [n]
            told.update(rows)
            paired.update((r, cases[row].is_outage) for row in rows)
    return told
