from statistics import variance

import pytest

WINDOWS = ("--baseline", "2026-02-02..2026-05-04", "--trial", "2026-05-04..2026-06-22")
ROI = ("replay", "roi", "press", "--volume", 1000, "--contribution", 5)


def test_the_revenue_follows_from_the_two_availabilities(trial_plant, cli):
    found = cli.json(*ROI, *WINDOWS, "--cost", 700)
    plain = cli.json("replay", "reliability", "press", "--from", "2026-05-04", "--to", "2026-06-22")
    assert found["trial"].items() <= plain.items()
    ratio = found["trial"]["availability"] / found["baseline"]["availability"]
    assert found["annual_revenue_gain"] == pytest.approx((ratio - 1) * 1000 * 52 * 5)
    assert found["net_value"] == pytest.approx(found["annual_revenue_gain"] - 700)
    low, high = found["annual_revenue_interval"]
    assert 0 < low < found["annual_revenue_gain"] < high
    assert found["verdict"] == "gain"


def test_the_variances_are_those_of_whole_weeks(trial_plant, cli):
    found = cli.json(*ROI, *WINDOWS[:3], "2026-05-04..2026-06-20")
    hours = [week["downtime_hours"] for week in found["trial_weeks"]]
    assert (len(found["baseline_weeks"]), len(hours)) == (13, 6)
    assert found["repair_hours_variance"]["trial_variance"] == pytest.approx(variance(hours))


def test_comparison_machines_leave_the_trial_and_stand_beside_it(trial_plant, cli):
    found = cli.json(*ROI, *WINDOWS, "--compare", "p2")
    assert (found["trial"]["machines"], found["comparison"]["machines"]) == (1, ["P2"])
    own, theirs = found["availability"]["change"], found["comparison"]["availability"]["change"]
    assert found["comparison"]["difference"]["change"] == pytest.approx(own - theirs)
    assert found["mttr"]["change"] == pytest.approx(-0.5, abs=0.02)


def test_where_nothing_changed_the_verdict_says_so_first(trial_plant, cli):
    out = cli(*ROI, *WINDOWS, "--compare", "P1")
    assert "cannot be told from chance" in out.splitlines()[0]
    assert "limits the plant's output" in out


def test_a_week_against_a_week_gives_figures_and_no_verdict_of_gain(trial_plant, cli):
    found = cli.json(
        *ROI, "--baseline", "2026-04-27..2026-05-04", "--trial", "2026-05-04..2026-05-11"
    )
    assert found["annual_revenue_gain"] > 0
    assert (found["doubt"], found["annual_revenue_interval"]) == ("few weeks", None)


def test_a_trial_in_which_the_plant_was_closed_has_no_figure(trial_plant, cli):
    cli("type", "set", "press", "--closed", "2026-05-04..2026-06-21")
    assert cli.json(*ROI, *WINDOWS)["annual_revenue_gain"] is None
    assert "no running time" in cli(*ROI, *WINDOWS)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (("--baseline", "2026-01-26..2026-05-04"), "not covered"),
        (("--baseline", "2026-02-02..2026-05-05"), "overlap"),
        (("--trial", "2026-05-04"), "no trial window"),
        (("--trial", "2026-06-22..2026-05-04"), "is empty"),
        (("--compare", "P1", "--compare", "P2"), "leave some in the trial"),
        (("--compare", "Q9"), "no machine"),
        (("--volume", "-1"), "volume"),
        (("--contribution", "inf"), "contribution"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(trial_plant, cli, options, why):
    assert why in cli.refused(*ROI, *WINDOWS, *options)
