"""A type's devices: their parts, what they were asked, and the rules that they have learned."""

import time
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import Field

from faultbook.devices.diagnosing import SECONDS
from faultbook.views import parts
from faultbook.views.cells import Action, Number, SessionLink, Share, Styled, Tag, entry
from faultbook.views.formats import share
from faultbook.views.parts import Empty, Folded, Heading, Part, Row, Section, Table, Tiles
from faultbook.views.question import Ask, Context, Question
from faultbook_engines.devices.static import TooLarge
from faultbook_replay.audit.wording import counted
from faultbook_replay.devices import reports
from faultbook_replay.devices.reports import DeviceSheet, DeviceStatus, PastDiagnosis, RuleReport
from faultbook_replay.devices.rerun import Rerun, Rerunner
from faultbook_schemas.rules import Strategy

USUAL = ("mbd", "ebl", "static", "ebl:0.9", "ebl:0.6")
SUSPECTS_SHOWN = 3

STRATEGIES = Ask(f"May be repeated; by default {', '.join(USUAL)}.", terminal_only=True)
SEARCH = Ask("The time for each search.", terminal_only=True)
DeviceName = Annotated[str, Ask("The device's name.", "DEVICE", argument=True, on_page="name")]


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
                "Describe one in a file, and ask an administrator to import it. "
                "A down that carries its readings then opens its session with the suspects.",
            )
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
        readings = Table(
            found.usually_read,
            lambda net: {"Reading": net.name, "Tag": net.tag, "Takes": net.takes, "Unit": net.unit},
        )
        components = Folded("Components", [Table(found.components, _component)])
        yield Section("", [components, Folded("Readings", [readings])])


class ListDiagnoses(Question):
    """List a device's latest diagnoses, newest first.

    Example: faultbook replay diagnoses press starter
    """

    device: DeviceName
    latest: Annotated[int, Field(ge=1, le=100_000), Ask("How many to show.")] = 20

    def query(self, context: Context) -> list[PastDiagnosis]:
        return reports.past_diagnoses(context.history, self.device, self.latest)

    def printed(self, found: list[PastDiagnosis], context: Context) -> object:
        return {"diagnoses": found}

    def view(self, found: list[PastDiagnosis], context: Context) -> Iterator[Part]:
        if found:
            table = Table(found, _diagnosis, story=True)
            yield Section("Latest diagnoses", [table], Action("run_again", self.device))
        else:
            yield Empty("No diagnoses", "It has not been given any readings yet.")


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
        "Its cause in the model": component.cause,
        "Confirmed failures": Styled(f"{component.failures:g}", "figure"),
    }


def _diagnosis(found: PastDiagnosis) -> Row:
    suspects = ", ".join(
        f"{' + '.join(suspect.components) or 'healthy'} {share(suspect.probability)}"
        for suspect in found.leading[:SUSPECTS_SHOWN]
    )
    doubt = None if found.complete else Tag("incomplete", "care")
    return {
        "Position": Styled(str(found.position), "figure"),
        "When": found.time,
        "Likeliest": Styled((suspects, doubt), "long"),
        "Found": Styled(counted(found.count, "candidate"), "brief"),
        "Measure next": found.measure_next.net if found.measure_next else None,
        "From": Styled(found.route, "muted"),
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
