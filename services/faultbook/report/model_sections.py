"""What the report says about the model. These sections cover all sessions, whatever the period."""

from faultbook.report.model_charts import consistency_chart, growth_chart
from faultbook.report.network import network_picture
from faultbook.report.section import Picture, Section
from faultbook_replay.audit.growth import growth
from faultbook_replay.audit.wording import counted
from faultbook_replay.consistency.summary import consistency
from faultbook_replay.history import History
from faultbook_replay.reliability.wording import number


def growth_section(history: History) -> Section | None:
    if not history.equipment.sessions_started:
        return None
    found = growth(history)
    caption = "The line of additions flattens once the model knows the faults that occur."
    return Section(
        "How the model grew",
        [
            f"Technicians have run {counted(len(found.sessions), 'session')} in all, "
            f"and confirmed {counted(found.repairs, 'repair')}. {found.words}",
            Picture(growth_chart(found), caption),
        ],
    )


def consistency_section(history: History) -> Section | None:
    found = consistency(history)
    causes, tests = found.causes, found.tests
    if not causes.judged and not tests.judged:
        return None
    caption = "Each choice is judged by the model as it stood at that moment."
    return Section(
        "Does the model agree with the technicians?",
        [
            f"Where the model already knew the cause, its advice pointed to it in "
            f"{number(causes.judged - causes.violations)} of {counted(causes.judged, 'repair')}. "
            f"In another {number(causes.unknown)}, the cause was new to it. Technicians ran the "
            f"test that it advised in {number(tests.judged - tests.violations)} of "
            f"{counted(tests.judged, 'step')}.",
            Picture(consistency_chart(found), caption),
        ],
    )


def network_section(history: History) -> Section | None:
    network = history.model.network
    if not network.priors:
        return None
    caption = "Dots join each symptom to its causes, and lines join each cause to its tests."
    return Section(
        "What the model knows",
        [
            f"It holds {counted(len(network.priors), 'cause')}, "
            f"{counted(len(network.leaks), 'test')} (symptoms included) "
            f"and {counted(len(network.strengths), 'link')} between them.",
            Picture(network_picture(history.model), caption),
        ],
    )


SECTIONS = (growth_section, consistency_section, network_section)
