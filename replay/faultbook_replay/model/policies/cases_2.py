"""The policy `cases-2`: repairs teach which cause goes with which symptom, and they make links.

One rule gives the strength of every pair of a cause and a test, from the sessions of that cause:

    strength = (worth × start + abnormal) / (worth + abnormal + normal + silence × without result)

The symptom that opened a session is one of its abnormal results. The start is what people stated,
and otherwise the test's usual rate. `silence` is near 1 for findings that people report whenever
they are abnormal, and near 0 for tests that are run only when advised. It and the worths differ
from plant to plant, so they are the type's `Tuning`, which an event records.

A signal from the controller follows the same rule, with nothing to tune: it is never passed over,
and it was chosen because it tells.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from faultbook_replay.model.knowledge import Knowledge, Pair
from faultbook_replay.model.policies.estimates import Estimate, Estimates, Numbers, Source
from faultbook_replay.model.policies.shared import learned_leaks, learned_priors, starting_leak
from faultbook_replay.model.tally import Tally
from faultbook_schemas.knowledge import Link, Test, Tuning
from faultbook_schemas.signals import STOP

PRIORS_WORTH = 20
"""The cases that the starting priors count as together, and at least one for each cause."""
LEAK_WORTH = 100
USUAL_WORTH = 10
"""The cases that a test's starting leak counts as in its usual rate."""
UNTRIED_WORTH = 4
"""The least that a guessed link counts as, until it has been seen abnormal."""
SIGNAL_WORTH = 1
"""The cases that a signal's usual rate counts as."""
STOPS = Estimate((0.9,))
"""The strength of every cause on the symptom that says only that the controller spoke."""


def cases_2(known: Knowledge) -> Estimates:
    return Learner(known).estimates(known.tuning)


class Learner:
    """A type's repairs, counted by cause and test. It gives the estimates under any tuning."""

    def __init__(self, known: Knowledge) -> None:
        self.known = known
        self._usuals: dict[tuple[float, float], dict[str, Numbers]] = {}
        self.links = {(link.cause, link.test): link for link in known.active_links()}
        self.priors_worth = max(PRIORS_WORTH, len(list(known.causes)))
        self.priors = learned_priors(known, self.priors_worth)
        self.repairs = [
            (sorted({known.causes[id].id for id in tally.causes}), list(self._results(tally)))
            for tally in known.tallies.values()
        ]
        self.sessions: Counter[str] = Counter()
        for (causes, _), tally in zip(self.repairs, known.tallies.values(), strict=True):
            self.sessions.update(dict.fromkeys(self.priors.keys() & causes, tally.sessions))
        self.sessions = Counter({c: self.sessions[c] for c in self.priors if self.sessions[c]})
        self.repairs += _heard(known)
        self.shown_alone = {
            (causes[0], test.id)
            for causes, results in self.repairs
            for test, level, _ in results
            if level and len(causes) == 1
        }
        self.opened = {
            (known.causes[cause].id, known.tests[test].id)
            for tally in known.tallies.values()
            for test, counts in (tally.openings.items() if tally.past else ())
            for cause in (tally.causes if any(counts) else ())
        }
        """The pairs that opened a past case. Each is a link, as a session would have made it."""
        self.seen: dict[str, dict[str, list[float]]] = {test.id: {} for test in known.tests}
        """By test and cause: how often each outcome was seen."""
        for causes, results in self.repairs:
            for test, level, count in results:
                for cause in filter(
                    self.priors.__contains__, self._behind(causes, test.id, level > 0)
                ):
                    self.seen[test.id].setdefault(cause, [0] * len(test.outcomes))[level] += count

    def estimates(self, tuning: Tuning) -> Estimates:
        if (silences := (tuning.silence, tuning.symptom_silence)) not in self._usuals:
            self._usuals[silences] = {t.id: self._usual(t, tuning) for t in self.known.tests}
        usual = self._usuals[silences]
        of_people = {test.id: usual[test.id] for test in self.known.tests if not test.signal}
        mean, even = fmean(list(map(sum, of_people.values())) or [0]), tuning.evenness
        usual = usual | {
            t: tuple((1 - even) * p + even * mean / len(own) for p in own)
            for t, own in of_people.items()
        }
        strengths = {
            pair: self._made(link, usual[link.test], tuning) for pair, link in self.links.items()
        }
        for test in self.known.tests:
            learned = self._of_signal if test.signal else self._learned
            strengths.update(learned(test, usual[test.id], tuning))

        def taught(causes: Collection[str], test: str, abnormal: bool) -> Sequence[Source]:
            behind = self._behind(causes, test, abnormal)
            return [(c, test) for c in behind if (c, test) in strengths] or [(None, test)]

        unexplained: dict[str, list[float]] = {}
        for causes, results in self.repairs:
            for test, level, count in results:
                if not test.symptom and taught(causes, test.id, level > 0)[0][0] is None:
                    unexplained.setdefault(test.id, [0] * len(test.outcomes))[level] += count
        leaks = learned_leaks(self.known, self.priors, strengths, unexplained, LEAK_WORTH)
        return Estimates(self.priors, self.priors_worth, strengths, leaks, taught, True)

    def _results(self, tally: Tally) -> Iterator[tuple[Test, int, float]]:
        """Each test in use, with a level and how often it was seen."""
        for opening, counts in ((False, tally.results), (True, tally.openings)):
            for id, by_level in counts.items():
                test = self.known.tests[id]
                for level, count in enumerate(by_level if test.status == "active" else ()):
                    levels = range(1, len(test.outcomes)) if opening and not level else (level,)
                    yield from ((test, each, count / len(levels)) for each in levels if count)

    def _behind(self, causes: Collection[str], test: str, abnormal: bool) -> Collection[str]:
        """Those of a repair's causes that a result counts for.

        A normal result clears them all. An abnormal one goes to those that are known to show in
        the test, and to all if none is.
        """
        if not abnormal or len(causes) == 1:
            return causes
        known = [c for c in causes if (c, test) in self.links or (c, test) in self.shown_alone]
        return known or causes

    def _estimate(
        self, cause: str, test: Test, start: Numbers, worth: float, tuning: Tuning
    ) -> Estimate:
        seen = self.seen[test.id].get(cause, ())
        silent = max(self.sessions[cause] - sum(seen), 0)
        return Estimate(start, worth, seen, silent, _silence(test, tuning))

    def _usual(self, test: Test, tuning: Tuning) -> Numbers:
        """How often a test is abnormal, over the causes that nobody has stated a link for.

        A symptom's is over all causes, since it is linked to whichever it was seen with.
        """
        seen, sessions = [0.0] * len(test.outcomes), self.sessions.total()
        for cause, counts in self.seen[test.id].items():
            link = self.links.get((cause, test.id))
            if link and link.status == "stated" and not test.symptom:
                sessions -= self.sessions[cause]
            else:
                seen = [total + count for total, count in zip(seen, counts, strict=True)]
        silent, silence = max(sessions - sum(seen), 0), _silence(test, tuning)
        return Estimate(starting_leak(test), USUAL_WORTH, seen, silent, silence).in_use

    def _made(self, link: Link, usual: Numbers, tuning: Tuning) -> Estimate:
        """A link that people stated, or that Faultbook guessed from what they did."""
        test = self.known.tests.entries[link.test]
        if link.status == "stated":
            worth = tuning.symptom_worth if test.symptom else tuning.stated_worth
        elif any(self.seen[test.id].get(link.cause, ())[1:]):
            guess = Estimate(
                usual, tuning.usual_worth, _as_cases(link.strength, tuning.guess_worth)
            )
            worth = tuning.usual_worth + tuning.guess_worth
            return self._estimate(link.cause, test, guess.in_use, worth, tuning)
        else:
            worth = max(tuning.guess_worth, UNTRIED_WORTH)
        found = self._estimate(link.cause, test, link.strength, worth, tuning)
        if link.silent:
            found = found._replace(silent=max(found.silent - link.silent, 0))
        return found.absorbing(link.absorbed)

    def _learned(
        self, test: Test, usual: Numbers, tuning: Tuning
    ) -> Iterator[tuple[Pair, Estimate]]:
        """The links that nobody made.

        A symptom's leak is tiny, as it stands for unknown causes alone. So where causes keep
        turning up with new symptoms, the tuning may link a symptom to all, however weakly.
        """
        abnormal = {cause: sum(counts[1:]) for cause, counts in self.seen[test.id].items()}
        if not any(abnormal.values()):
            return
        if test.symptom:
            fewest, floor = tuning.least_abnormal, 2 * sum(test.leak or ())
        else:
            fewest = max(tuning.least_abnormal, 1)
            floor = max(sum(usual) / 2, 2 * sum(starting_leak(test)))
        for cause in self.sessions if not fewest else abnormal:
            pair = cause, test.id
            is_seen = abnormal.get(cause, 0) >= fewest or pair in self.opened
            if is_seen and pair not in self.links:
                found = self._estimate(cause, test, usual, tuning.usual_worth, tuning)
                if not self.known.is_removed(*pair) and sum(found.in_use) > floor:
                    yield pair, found

    def _of_signal(
        self, test: Test, usual: Numbers, tuning: Tuning
    ) -> Iterator[tuple[Pair, Estimate]]:
        """A signal's links. A common one is linked even to causes that have not shown it yet."""
        if test.signal == STOP:
            yield from (((cause, test.id), STOPS) for cause in self.priors)
            return
        floor = 2 * sum(starting_leak(test))
        for cause, seen in self.seen[test.id].items():
            pair, found = (cause, test.id), Estimate(usual, SIGNAL_WORTH, seen)
            tells = (seen[1] or usual[0] > floor) and found.in_use[0] > floor
            if tells and pair not in self.links and not self.known.is_removed(*pair):
                yield pair, found


def _heard(known: Knowledge) -> Iterator[tuple[list[str], list[tuple[Test, int, float]]]]:
    """Each set of causes, with its signals' levels and how often these were seen."""
    results = defaultdict[str, list[tuple[Test, int, float]]](list)
    for test in known.tests:
        for causes, counts in known.heard.get(test.id, {}).items() if test.signal else ():
            results[causes] += [(test, level, n) for level, n in enumerate(counts) if n]
    for causes, own in results.items():
        yield sorted({known.causes[id].id for id in causes.split("+")}), own


def _silence(test: Test, tuning: Tuning) -> float:
    if test.signal:
        return 0
    return tuning.symptom_silence if test.symptom else tuning.silence


def _as_cases(chances: Numbers, cases: float) -> Numbers:
    """The counts of each outcome, normal first, in so many cases with these chances."""
    return tuple(cases * chance for chance in (1 - sum(chances), *chances))
