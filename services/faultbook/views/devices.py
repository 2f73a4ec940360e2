"""A type's devices: their parts, what they were asked, and the rules that they have learned."""

import time
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import Field

from faultbook.devices.diagnosing import SECONDS
from faultbook.views import parts
from faultbook.views.cells import Action, Number, SessionLink, Share, Styled, entry
from faultbook.views.circuits import DeviceName, picture
from faultbook.views.parts import Empty, Folded, Heading, Part, Row, Section, Table, Tiles
from faultbook.views.question import Ask, Context, Question
from faultbook_engines.devices.static import TooLarge
from faultbook_replay.audit.diagnoses import past_diagnoses
from faultbook_replay.audit.wording import counted
from faultbook_replay.devices import reports
from faultbook_replay.devices.points import Point
from faultbook_replay.devices.projection import Devices
from faultbook_replay.devices.reports import DeviceSheet, DeviceStatus, RuleReport
from faultbook_replay.devices.rerun import Rerun, Rerunner
from faultbook_schemas.rules import Strategy

USUAL = ("mbd", "ebl", "static", "ebl:0.9", "ebl:0.6")
POINTS_SHOWN = 500
LEGEND = (
    "MBD works each answer out from the circuit. EBL learns rules from earlier diagnoses, and "
    "checks what they answer. STATIC makes its rules in advance. EBL(0.9) leaves answers "
    "unchecked while 90% are right. Accuracy is the share with exactly MBD's suspects."
)

STRATEGIES = Ask(f"May be repeated; by default {', '.join(USUAL)}.", terminal_only=True)
SEARCH = Ask("The time for each search.", terminal_only=True)


class ListDevices(Question):
    """List a type's devices.

    Example: faultbook device list press
    """

    TITLE = "Devices"
    PURPOSE = "Circuits that are described part by part, so that their readings point to suspects."

    def query(self, context: Context) -> list[DeviceStatus]:
        return reports.device_list(context.history)

    def printed(self, found: list[DeviceStatus], context: Context) -> object:
        return {"devices": found}

    def view(self, found: list[DeviceStatus], context: Context) -> Iterator[Part]:
        yield Table(found, _device)
        if not found:
            yield Empty(
                "No devices",
                "An expert imports one from a file, or takes one that is ready-made. "
                "A down that carries its readings then opens its session with the suspects.",
            )
            yield Action("import_a_file")
            yield parts.CommandHint("`faultbook device import` reads the file.")


class ShowDevice(Question):
    """Show a device's components, their confirmed failures, and the readings that it takes.

    Example: faultbook device show press starter
    """

    UNDER = "devices"

    device: DeviceName

    def query(self, context: Context) -> DeviceSheet:
        return reports.device_sheet(context.history, self.device)

    def view(self, found: DeviceSheet, context: Context) -> Iterator[Part]:
        device = found.device
        yield Heading(f"{found.description or ''} Readings must be of a steady state.", device.name)
        yield Tiles(
            ("Diagnoses", device.diagnoses, f"by the strategy {device.strategy}"),
            ("Found wrong", device.errors, f"of {device.problems:,} that were checked"),
            ("Components", device.components, f"as imported at position {device.version}"),
        )
        for repair in device.uncovered_repairs:
            missed = (
                f"confirmed {' and '.join(repair.causes)}, which diagnosis {repair.diagnosis} "
                "did not suspect. Check the device's description."
            )
            yield parts.Notice((SessionLink(repair.session), missed))
        points = sorted(found.points, key=lambda point: not point.usually_read)
        components = Folded("Components", [Table(found.components, _component)])
        readings = Folded(
            "Measuring points", [Table(points, _point, most=POINTS_SHOWN, story=True)]
        )
        yield Section("", [self._picture(context), components, readings])

    def _picture(self, context: Context) -> parts.Picture:
        device = context.history.fold(Devices).require(self.device)
        for last in past_diagnoses(context.history, self.device, 1):
            if last.version == device.version:
                where = f"on {last.machine} " if last.machine else ""
                of = f"its latest diagnosis, {where}at {context.text(last.time)}"
                return picture(device, last.in_words, of=of)
        return picture(device, None)


class ShowRules(Question):
    """Show the rules that a device has learned, each with what taught it and its hits.

    Example: faultbook replay rules press starter
    """

    device: DeviceName

    def query(self, context: Context) -> RuleReport:
        return reports.rule_report(context.history, self.device)

    def view(self, found: RuleReport, context: Context) -> Iterator[Part]:
        kinds = (
            f"It has {counted(len(found.d_rules), 'd-rule')} to name the parts to suspect, "
            f"and {counted(len(found.p_rules), 'p-rule')} to predict a reading."
        )
        if found.device.strategy.startswith("EBL("):
            kinds += f" Learning is {'on' if found.device.learning else 'off'}."
        rules = Table(found.d_rules + found.p_rules, _rule, paged=True)
        yield Section("Rules, the most used of each kind first", [Styled(kinds, "muted"), rules])


class Reruns(NamedTuple):
    diagnoses: int
    strategies: list[Rerun]
    warnings: list[str]


class CompareStrategies(Question):
    """Run a device's recorded readings again under other strategies, for accuracy and cost.

    Example: faultbook replay strategies press starter --strategy mbd --strategy ebl:0.8
    """

    UNDER = "devices"

    device: DeviceName
    strategy: Annotated[tuple[str, ...], STRATEGIES] = ()
    seconds: Annotated[float, Field(ge=0.001), SEARCH] = SECONDS

    def query(self, context: Context) -> Reruns:
        chosen = [Strategy.parse(name) for name in self.strategy or USUAL]
        rerunner = Rerunner.of(context.history, self.device, time.thread_time, self.seconds)
        found = Reruns(len(rerunner.problems), [], [])
        for strategy in context.progress(chosen, "Running again"):
            try:
                found.strategies.append(rerunner.under(strategy))
            except TooLarge as refusal:
                if self.strategy:
                    raise
                found.warnings.append(str(refusal))
        return found

    def printed(self, found: Reruns, context: Context) -> object:
        return {"strategies": found.strategies}

    def view(self, found: Reruns, context: Context) -> Iterator[Part]:
        yield Heading(f"Diagnoses run again from an empty cache: {found.diagnoses:,}", self.device)
        yield parts.Cautions(found.warnings)
        yield Table(found.strategies, _rerun)
        yield Styled(LEGEND, "hint")


def _device(device: DeviceStatus) -> Row:
    return {
        "Device": entry("device", device.name),
        "Strategy": device.strategy,
        "Components": device.components,
        "Diagnoses": device.diagnoses,
        "Found wrong": device.errors,
    }


def _component(component: reports.ComponentLine) -> Row:
    return {
        "Component": component.name,
        "Part": Styled(component.part, "muted"),
        "Ways to fail": ", ".join(component.ways) or None,
        "Its cause in the model": component.cause,
        "Confirmed failures": Styled(f"{component.failures:g}", "figure"),
    }


def _point(point: Point) -> Row:
    return {
        "Point": point.name,
        "Tag": point.tag,
        "Takes": " ".join(filter(None, (point.ranges or ", ".join(point.values), point.unit))),
        "Where": point.description,
        "Warning": Styled(point.warning, "strong") if point.warning else None,
    }


def _rule(rule: reports.RuleLine) -> Row:
    return {
        "Rule": Styled(Styled(rule.text, "lines"), "long"),
        "Hits": rule.hits,
        "Taught at": Styled(str(rule.taught_by), "figure"),
    }


def _rerun(rerun: Rerun) -> Row:
    return {
        "Strategy": rerun.strategy,
        "Accuracy": Share(rerun.accuracy, 1),
        "Unchecked": rerun.unchecked,
        "CPU ms": Number(rerun.seconds * 1000, 1),
        "p-rules": rerun.p_rules,
        "d-rules": rerun.d_rules,
    }
