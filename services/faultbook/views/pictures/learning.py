"""Charts of a model's growth and of its agreement with the technicians. Each returns SVG text."""

from math import nan

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from faultbook.views.pictures.drawing import WIDTH, as_svg
from faultbook.views.pictures.shapes import AMBER, BLUE
from faultbook_replay.audit.growth import Growth
from faultbook_replay.consistency.summary import Consistency, Counts

MOST_TICKS = 9


@as_svg
def growth_chart(found: Growth) -> Figure:
    """The running totals of building steps and of diagnostic steps."""
    figure = Figure(figsize=(WIDTH, 3.0))
    axes = figure.subplots()
    building = [0, *(session.total_building for session in found.sessions)]
    testing = [0, *(session.total_diagnostic for session in found.sessions)]
    axes.plot(building, color=AMBER, linewidth=2, label="Causes, tests and links added")
    axes.plot(testing, color=BLUE, linewidth=2, label="Tests run")
    axes.set(title="Steps so far", xlabel="Sessions", xlim=(0, None), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=(1, 2, 5, 10), integer=True))
    axes.legend(loc="upper left")
    return figure


@as_svg
def consistency_chart(found: Consistency) -> Figure:
    """By week, how often the confirmed cause and the chosen test agreed with the model."""
    figure = Figure(figsize=(WIDTH, 2.8))
    axes = figure.subplots()
    causes = [_agreed(week.causes) for week in found.weeks]
    tests = [_agreed(week.tests) for week in found.weeks]
    axes.plot(causes, "o-", color=BLUE, label="The confirmed cause", clip_on=False)
    axes.plot(tests, "s--", color=AMBER, label="The test chosen", markersize=5, clip_on=False)
    ticks = range(0, len(found.weeks), len(found.weeks) // MOST_TICKS + 1)
    axes.set_xticks(ticks, [f"{found.weeks[n].monday:%d %b %Y}" for n in ticks])
    axes.set(title="Agreement with the model, by week", ylim=(0, 1.04))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower right", ncols=2)
    return figure


def _agreed(counts: Counts) -> float:
    return nan if counts.violation_rate is None else 1 - counts.violation_rate
