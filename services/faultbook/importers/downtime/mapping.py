"""Which columns of an outage table hold what, and how their cells are read."""

from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, model_validator

from faultbook.importers.tables.headings import Headings
from faultbook.importers.tables.mapping import TableMapping
from faultbook.importers.tables.quantities import DecimalMark, Unit
from faultbook.importers.tables.times import DateOrder, RepeatedHour
from faultbook_schemas.equipment import Zone
from faultbook_schemas.values import Name, Text

YES = {"yes", "y", "true", "1", "x", "planned", "scheduled", "ja", "wahr"}
NO = {"", "no", "n", "false", "0", "unplanned", "unscheduled", "nein", "falsch"}

_EVENT = (
    "(outage|downtime|breakdown|failure|fault|incident|event|alarm|stop|stoppage|malfunction"
    "|problem)"
)
_LABEL = "(id|no|nr|num|number|name|tag|code)"
_UNIT = "(in)?(s|secs?|seconds|mins?|minutes|h|hrs?|hours|days)"
_WHEN = "(date|time|stamp|of|at|utc|local|datum|zeit)*"
_MACHINE = "(machine|equipment|asset|maschine|anlage)"
_KINDS = "(unit|turbine|elevator|escalator|press|robot|pump|vehicle|truck|server|node|line|station)"
_DOWN = "(down|start(ed)?|begin|beginn|from|failed|outofservice|timeon|von)"
_UP = (
    "(up|end(ed)?|ende|finish(ed)?|to|until|restor(ed|ation)|(backin|returnto)service|timeoff|bis)"
)


def _is_a_filter(text: str) -> str:
    if not text.partition("=")[0].strip() or "=" not in text:
        raise ValueError(f"write {text!r} as COLUMN=VALUE, where * in VALUE stands for any text")
    return text


Filter = Annotated[Text, AfterValidator(_is_a_filter)]


class OutageMapping(TableMapping):
    HEADINGS: ClassVar = {
        "machine": Headings(f"{_MACHINE}{_LABEL}?", f"{_KINDS}{_LABEL}?"),
        "down": Headings(f"{_WHEN}{_EVENT}?{_DOWN}{_WHEN}", f"{_WHEN}{_EVENT}{_WHEN}"),
        "down_time": Headings(),
        "up": Headings(f"{_WHEN}{_EVENT}?{_UP}{_WHEN}"),
        "up_time": Headings(),
        "duration": Headings(
            f"{_EVENT}?(duration|downtime|dauer)({_UNIT})?", f"(down)?{_UNIT}(down)?"
        ),
        "state": Headings(),
        "reason": Headings(f"{_EVENT}?(reason(code)?|grund)", "symptom|problem|fault"),
        "cause": Headings(f"{_EVENT}?(root)?cause|ursache"),
        "planned_column": Headings("(is)?(planned|scheduled)(stop)?|geplant"),
        # A bare "id" is too often a row number, which the next export gives to another outage.
        "id": Headings("(outage|downtime|breakdown|incident|ticket)(id|no|nr|number)|ticket"),
    }
    SIGNATURE: ClassVar = ("machine", "down")
    ESSENTIAL: ClassVar = (("down",), ("up", "duration", "state"))
    TIMES: ClassVar = ("down", "down_time", "up", "up_time", "duration")
    TOGETHER: ClassVar = ({"machine", "machine_name"}, {"up", "duration", "state"})
    DEPENDS: ClassVar = {
        "down_time": "down",
        "up_time": "up",
        "duration_unit": "duration",
        "down_state": "state",
    }
    ONCE: ClassVar = TableMapping.ONCE | {"machine_name", "timezone", "repeated_hour", "dates"}

    machine: tuple[Text, ...] = ()
    machine_name: Name | None = None
    down: Text | None = None
    down_time: Text | None = None
    up: Text | None = None
    up_time: Text | None = None
    duration: Text | None = None
    duration_unit: Unit | None = None
    state: Text | None = None
    down_state: tuple[Name, ...] = ()
    reason: Text | None = None
    cause: Text | None = None
    seed_priors: bool = False
    id: Text | None = None
    planned: tuple[Name, ...] = ()
    planned_column: Text | None = None
    only: tuple[Filter, ...] = ()
    skip: tuple[Filter, ...] = ()
    timezone: Zone | None = None
    dates: DateOrder | None = None
    repeated_hour: RepeatedHour | None = None
    decimal: DecimalMark | None = None

    @model_validator(mode="after")
    def _says_each_thing_once(self) -> Self:
        if self.machine and self.machine_name:
            raise ValueError("give the machine's column or its name, not both")
        if sum(map(bool, (self.up or self.up_time, self.duration, self.state))) > 1:
            raise ValueError("give only one of the columns for up, duration and state")
        return self
