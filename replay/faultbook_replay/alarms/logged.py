"""Imported alarm histories, and the alarms that they show around past breakdowns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from faultbook_replay.alarms.snapshot import Snapshot
from faultbook_replay.history import History
from faultbook_replay.holdings import row_stands
from faultbook_schemas.events.alarms import AlarmsLogged, LoggedAlarm
from faultbook_schemas.events.envelope import Event
from faultbook_schemas.signals import code_key
from faultbook_schemas.values import name_key

AROUND = timedelta(minutes=10)
"""An alarm that came this near to a stop belongs to it, since clocks and people differ."""
LONGEST_QUIET = timedelta(days=31)
"""A longer time without any alarm of a machine is taken to be a gap between two exports."""


def standing_logs(history: History) -> Iterator[Event[AlarmsLogged]]:
    logs = history.events(AlarmsLogged)
    return (log for log in logs if row_stands(history, log.position, log.data.batch))


def machine_key(history: History, name: str) -> str:
    """Today's id of the machine that a table names, or else a key that is no id."""
    machine = history.equipment.machines.known_as(name)
    return machine.id if machine else f"?{name_key(name)}"


def by_machine(history: History, logs: Iterable[AlarmsLogged]) -> dict[str, list[LoggedAlarm]]:
    """By `machine_key`: each alarm once, oldest first, with its end if any row has that."""
    found = defaultdict[str, dict[tuple[datetime, str], LoggedAlarm]](dict)
    for log in logs:
        own = found[machine_key(history, log.machine)]
        own.update((alarm.key, alarm) for alarm in log.alarms if alarm.off or alarm.key not in own)
    return {machine: [own[key] for key in sorted(own)] for machine, own in found.items()}


def snapshots_at(
    alarms: Sequence[LoggedAlarm], stops: Iterable[datetime]
) -> dict[datetime, Snapshot]:
    """For each of a machine's stops that its history covers: the alarms on at it or around it."""
    found, come, on = {}, 0, list[LoggedAlarm]()
    for stop in sorted(stops):
        while come < len(alarms) and alarms[come].on <= stop + AROUND:
            on.append(alarms[come])
            come += 1
        on = [alarm for alarm in on if max(alarm.on + AROUND, alarm.off or alarm.on) >= stop]
        if on or (0 < come < len(alarms) and alarms[come].on - alarms[come - 1].on < LONGEST_QUIET):
            found[stop] = Snapshot({code_key(alarm.code): alarm.code for alarm in on})
    return found
