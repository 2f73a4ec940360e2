"""Did the weeks become steadier? A one-sided F-test of their variances.

If both windows have one variance, the ratio of their sample variances follows the F distribution.
The test takes weeks to be normal, and repair hours are skewed, so it finds steadier weeks too
readily. It is reported, as in the trial of query-based diagnostics, but decides no verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import variance

from scipy.special import fdtr


@dataclass(frozen=True)
class VarianceTest:
    baseline_variance: float | None
    trial_variance: float | None
    ratio: float | None
    p: float | None


def f_test(baseline: float, baseline_weeks: int, trial: float, trial_weeks: int) -> VarianceTest:
    """The chance of a ratio of variances this small or smaller, if nothing changed."""
    if baseline == 0:
        return VarianceTest(baseline, trial, None, None)
    ratio = trial / baseline
    return VarianceTest(
        baseline, trial, ratio, float(fdtr(trial_weeks - 1, baseline_weeks - 1, ratio))
    )


def compare_variances(baseline: Sequence[float], trial: Sequence[float]) -> VarianceTest:
    before, after = (variance(weeks) if len(weeks) > 1 else None for weeks in (baseline, trial))
    if before is None or after is None:
        return VarianceTest(before, after, None, None)
    return f_test(before, len(baseline), after, len(trial))
