"""A trial's verdict in plain words, with the checks behind it."""

from collections.abc import Iterator

from faultbook_engines.reliability.chance import CONFIDENCE, FEWEST_WEEKS, Estimate
from faultbook_engines.reliability.trial import FEWEST_PAIRS, MOST_BY_CHANCE, Doubt, Trial, Verdict
from faultbook_replay.formats import change, share
from faultbook_replay.reliability.totals import Totals

DOUBTS = {
    Doubt.NO_FIGURE: "one of the windows has no running time",
    Doubt.FEW_WEEKS: f"each window needs at least {FEWEST_WEEKS} weeks",
    Doubt.INTERVAL: "the weeks vary too much to rule out no change at all",
    Doubt.SHUFFLE: "the same weeks in a random order often show as much",
    Doubt.ELSEWHERE: "other stretches of this history often show as much",
    Doubt.COMPARISON: "it does not stand out from the comparison machines",
}


def headline(trial: Trial) -> str:
    if doubt := trial.doubt:
        return f"The change in availability cannot be told from chance: {DOUBTS[doubt]}."
    went = "rose" if trial.verdict is Verdict.GAIN else "fell"
    narrowly = (trial.availability.by_chance or 0) > MOST_BY_CHANCE / 2
    return (
        f"Availability {went} in the trial, by {'a little ' * narrowly}more than chance explains."
    )


def explain(trial: Trial, before: Totals, after: Totals) -> Iterator[str]:
    gain, others = trial.availability, trial.availability_elsewhere
    if gain.change is None:
        return
    yield (
        f"Availability went from {share(before.availability, 2)} to "
        f"{share(after.availability, 2)}, a relative change of {_with_interval(gain)}."
    )
    if gain.by_chance is not None:
        often = share(gain.by_chance, 1)
        yield f"The same weeks in a random order show as much {often} of the time."
    if others.share is None:
        yield "The history is too short to try the same comparison elsewhere."
    else:
        few = ", though so few say little" if others.pairs < FEWEST_PAIRS else ""
        yield (
            f"Elsewhere in the history, the same comparison shows as much in "
            f"{round(others.share * others.pairs)} of {others.pairs} tries{few}."
        )
    if trial.comparison is None:
        yield "No comparison machines were named, so anything else that changed then counts too."
    elif trial.comparison.own.change is None:
        yield "The comparison machines did not run in both windows."
    else:
        yield (
            f"The comparison machines changed by {change(trial.comparison.own.change, 2)}, "
            f"which leaves {_with_interval(trial.comparison.difference)} to the trial."
        )


def _with_interval(estimate: Estimate) -> str:
    likely, low, high = (change(end, 2) for end in (estimate.change, estimate.low, estimate.high))
    interval = f" ({share(CONFIDENCE)} interval {low} to {high})"
    return likely if estimate.low is None else likely + interval
