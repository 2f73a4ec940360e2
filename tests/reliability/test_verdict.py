from dataclasses import replace

import pytest
from scipy import stats

from benchmarks.verdict import BASELINE, START, TRIAL, Plant, claimed, log_normal
from faultbook_engines.reliability.failures import history_of
from faultbook_engines.reliability.figures import figures
from faultbook_engines.reliability.outages import Outage
from faultbook_engines.reliability.periods import DAY, HOUR, WEEK, Period
from faultbook_engines.reliability.trial import Doubt, Verdict, annual_revenue_gain, judge
from faultbook_engines.reliability.variance import compare_variances, f_test


def weekly(hours, first_week=0):
    """One machine that fails once a week, for these hours and a little noise."""
    downs = [START + (first_week + week) * WEEK + DAY for week in range(len(hours))]
    outages = [
        Outage(week, "P1", down, down + (hours[week] + week % 3 / 10) * HOUR)
        for week, down in enumerate(downs)
    ]
    return history_of(outages, Period(downs[0] - DAY, downs[-1] + 6 * DAY))


@pytest.mark.parametrize(
    ("baseline", "trial", "ratio", "p"),
    [(1443, 148.8, 0.103, 0.00548), (50.51, 6.90, 0.137, 0.01147)],
)
def test_the_f_test_gives_the_papers_table(baseline, trial, ratio, p):
    found = f_test(baseline, 13, trial, 7)
    assert found.ratio == pytest.approx(ratio, abs=5e-4)
    assert found.p == pytest.approx(p, abs=5e-6)


def test_variances_that_do_not_exist_give_no_p():
    assert compare_variances([1, 2, 3], [1]).p is None
    assert compare_variances([2, 2, 2], [1, 2]).p is None


def test_the_changes_are_those_between_the_figures_of_the_two_windows():
    history = Plant(log_normal(2)).history(seed=1)
    window = Period(TRIAL.start, TRIAL.end - 3 * DAY)
    before, after = figures(history, BASELINE), figures(history, window)
    found = judge(history, BASELINE, window)
    assert found.availability.change == pytest.approx(after.availability / before.availability - 1)
    assert found.mttr.change == pytest.approx(after.mttr_hours / before.mttr_hours - 1)
    assert found.mtbf.change == pytest.approx(after.mtbf_hours / before.mtbf_hours - 1)
    assert found == judge(history, BASELINE, window)


def test_the_revenue_is_the_papers_equation():
    assert annual_revenue_gain(0.02, volume=1000, contribution=5) == pytest.approx(5200)


def test_the_shuffle_agrees_with_an_exact_permutation_test():
    history = weekly([9, 4, 12, 7, 8, 3, 7, 5, 2])
    found = judge(
        history, Period(START, START + 5 * WEEK), Period(START + 5 * WEEK, START + 9 * WEEK)
    )
    hours = [[w.failed / HOUR for w in ws] for ws in (found.baseline_weeks, found.trial_weeks)]
    exact = stats.permutation_test(hours, lambda a, b: sum(b), alternative="less")
    assert found.availability.by_chance == pytest.approx(exact.pvalue, abs=0.01)


def test_a_clear_fall_is_a_gain_and_a_clear_rise_is_a_loss():
    assert judge(weekly([10] * 13 + [5] * 7), BASELINE, TRIAL).verdict is Verdict.GAIN
    assert judge(weekly([5] * 13 + [10] * 7), BASELINE, TRIAL).verdict is Verdict.LOSS


def test_two_weeks_are_too_few_to_judge():
    short = Period(TRIAL.start, TRIAL.start + 2 * WEEK)
    assert judge(weekly([10] * 13 + [5] * 7), BASELINE, short).doubt is Doubt.FEW_WEEKS


def test_a_fall_that_the_history_shows_every_season_is_no_gain():
    found = judge(weekly(([12] * 13 + [4] * 7) * 2 + [10] * 13 + [6] * 7, -40), BASELINE, TRIAL)
    assert found.availability_elsewhere.pairs == 34
    assert found.doubt is Doubt.ELSEWHERE


def test_a_fall_that_the_comparison_machines_share_is_no_gain():
    history = weekly([10] * 13 + [5] * 7)
    assert judge(history, BASELINE, TRIAL, replace(history)).doubt is Doubt.COMPARISON
    assert judge(history, BASELINE, TRIAL, weekly([10] * 20)).verdict is Verdict.GAIN


def test_one_long_repair_in_the_baseline_is_no_gain():
    outages = [Outage(1, "P1", START + DAY, START + 9 * WEEK)]
    found = judge(history_of(outages, Period(START, TRIAL.end)), BASELINE, TRIAL)
    assert found.availability.change > 1
    assert found.verdict is Verdict.CHANCE


def test_one_failure_in_all_gives_no_interval_for_the_repair_hours():
    outages = [Outage(1, "P1", START + DAY, START + 2 * DAY)]
    found = judge(history_of(outages, Period(START, TRIAL.end)), BASELINE, TRIAL).repair_hours
    assert (found.change, found.low, found.high) == (-1, None, None)


def test_plants_where_nothing_changes_rarely_get_a_gain():
    assert claimed(Plant(log_normal(2)).trials(range(80))) <= 0.10


def test_a_halved_time_to_restore_is_usually_found():
    assert claimed(Plant(log_normal(1.2), fall=0.5).trials(range(50))) >= 0.80
