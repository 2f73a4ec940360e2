"""Alarms and tags: what a session hears of them, which of them matter, and tables about them."""

from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from faultbook_schemas.events.envelope import Fact
from faultbook_schemas.events.model import ModelChange
from faultbook_schemas.knowledge import Test
from faultbook_schemas.signals import Heard, code_key
from faultbook_schemas.values import Instant, Name

SignalCounts = dict[str, dict[str, tuple[int, int]]]
"""By test, and by causes joined with +: the cases in which it was absent, and present."""


class ControllerHeard(Fact, type="session.controller-heard.v1"):
    """The alarms and tags of the outage's downs inform the session. It replaces an earlier one."""

    heard: Heard


class ControllerSetAside(Fact, type="session.controller-set-aside.v1"):
    """Something that the controller said is no evidence in this session, and will not teach."""

    names: tuple[Name, ...] = Field((), description="Alarms or tags; none stands for all of them")


class SignalsChosen(ModelChange, type="model.signals-chosen.v1"):
    """The alarms and tags that tell causes apart were chosen again, and counted in the cases."""

    tests: tuple[Test, ...] = Field((), description="Those that join, leave or change their name")
    counts: SignalCounts = Field({}, description="By test and causes: cases absent, and present")
    cases: int = Field(description="How many cases were looked at")
    again_after: int = Field(description="How many more repairs make the next choice due")


class AlarmsNamed(Fact, type="alarms.named.v1"):
    """Rows of a table that says what alarm codes and tags mean. The latest import counts."""

    batch: int = Field(description="The position where its import started")
    texts: dict[Name, Name] = Field(description="By code or tag")


class LoggedAlarm(NamedTuple):
    on: Instant
    code: Name
    off: Instant | None

    @property
    def key(self) -> tuple[datetime, str]:
        """What tells it from its machine's other alarms."""
        return self.on, code_key(self.code)


class AlarmsLogged(Fact, type="alarms.logged.v1"):
    """Rows of one machine's alarm history, oldest first."""

    batch: int = Field(description="The position where its import started")
    machine: Name = Field(description="Its name in the table; it need not be in the fleet yet")
    alarms: tuple[LoggedAlarm, ...] = Field(description="When each came, its code, when it went")
