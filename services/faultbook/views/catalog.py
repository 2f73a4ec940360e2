"""Every question, with its command, its route in the API, its page and the role that may ask it.

Questions are named by text, so that the command line loads only the one that it is asked.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from faultbook.views.question import Question

Role = Literal["reader", "auditor"]


class Api(NamedTuple):
    tag: str
    path: str
    """Under the equipment type, unless it names a session."""
    slow: bool = True


class Page(NamedTuple):
    """Questions that share a page stand one below the other. The first gives its form and role."""

    path: str
    """Under the equipment type, unless it starts with a slash."""
    menu: Literal["Knowledge", "Learning", "Plant"] | None = None
    under: str | None = None
    """For a page that is not in the menu: the entry that it belongs to."""
    role: Role | None = None
    """Where that is not the question's own."""


class Line(NamedTuple):
    name: str
    """The question's class in this package, as module:name."""
    command: str | None
    api: Api | None
    page: Page | None
    role: Role = "auditor"

    def load(self) -> type["Question"]:
        module, name = self.name.split(":")
        kind: type[Question] = getattr(import_module(f"{__package__}.{module}"), name)
        return kind


# The menu follows this order.
CATALOG = (
    Line(
        "changes:ListChanges",
        "replay history",
        Api("Audit", "/model/history"),
        Page("history", "Knowledge"),
    ),
    Line("changes:ShowDiff", "replay diff", Api("Audit", "/model/diff"), Page("diff", "Knowledge")),
    Line(
        "blame:ShowBlame", "replay blame", Api("Audit", "/model/blame"), Page("blame", "Knowledge")
    ),
    Line(
        "blame:ShowCases",
        "replay cases",
        Api("Audit", "/model/cases"),
        Page("cases", under="blame"),
    ),
    Line(
        "devices:ListDevices",
        "device list",
        Api("Devices", "/devices"),
        Page("devices", "Knowledge"),
        "reader",
    ),
    Line(
        "devices:ShowDevice",
        "device show",
        Api("Devices", "/devices/sheet"),
        Page("device", under="devices"),
        "reader",
    ),
    Line(
        "devices:ListDiagnoses",
        "replay diagnoses",
        Api("Devices", "/devices/diagnoses"),
        Page("device"),
    ),
    Line("devices:ShowRules", "replay rules", Api("Devices", "/devices/rules"), Page("device")),
    Line(
        "devices:CompareStrategies", "replay strategies", None, Page("strategies", under="devices")
    ),
    Line(
        "sessions:OpenSessions",
        "session list",
        Api("Sessions", "/sessions/open", slow=False),
        None,
        "reader",
    ),
    Line(
        "sessions:EverySession",
        None,
        Api("Sessions", "/sessions"),
        Page("sessions", "Learning"),
        "reader",
    ),
    Line(
        "transcript:ShowTranscript",
        "replay session",
        Api("Audit", "/sessions/{session}/transcript"),
        Page("/sessions/{id}/transcript", under="sessions"),
    ),
    Line(
        "growth:ReportGrowth", "replay growth", Api("Audit", "/growth"), Page("growth", "Learning")
    ),
    Line(
        "consistency:ReportConsistency",
        "replay consistency",
        Api("Audit", "/consistency"),
        Page("consistency", "Learning"),
    ),
    Line(
        "consistency:ReportEvaluation",
        "replay evaluate",
        Api("Audit", "/evaluation"),
        Page("consistency"),
    ),
    Line(
        "consistency:ReportWhatIf",
        "replay what-if",
        Api("Audit", "/what-if"),
        Page("what-if", "Learning"),
    ),
    Line(
        "refinement:ShowProposal",
        "refine show",
        Api("Refinement", "/proposals/{number}"),
        Page("refinement", "Learning"),
    ),
    Line(
        "refinement:ListProposals",
        "refine list",
        Api("Refinement", "/proposals"),
        Page("refinement"),
    ),
    Line(
        "reliability:ReportReliability",
        "replay reliability",
        Api("Plant", "/reliability"),
        Page("reliability", "Plant"),
    ),
    Line("roi:ReportRoi", "replay roi", Api("Plant", "/roi"), Page("roi", "Plant")),
    Line(
        "outages:ListOutages",
        "outage list",
        Api("Plant", "/outages"),
        Page("outages", "Plant", role="auditor"),
        "reader",
    ),
    Line(
        "cleanup:ReportCleanup",
        "replay cleanup",
        Api("Audit", "/cleanup"),
        Page("cleanup", "Plant"),
    ),
)


def _pages() -> dict[Page, list[Line]]:
    by_path: dict[str, tuple[Page, list[Line]]] = {}
    for line in CATALOG:
        if line.page:
            by_path.setdefault(line.page.path, (line.page, []))[1].append(line)
    return dict(by_path.values())


PAGES = _pages()
"""Each page as its first question describes it, with all its questions."""
