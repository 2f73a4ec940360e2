"""What each failure is put down to: a session's confirmed cause, a table's cause, or a symptom."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from operator import attrgetter

from faultbook_engines.reliability.failures import Failure, FleetHistory, MachineHistory
from faultbook_engines.reliability.figures import Counted
from faultbook_engines.reliability.outages import Outage
from faultbook_engines.reliability.patterns import Claim, failure_during, hours_by_cause
from faultbook_engines.reliability.periods import ALWAYS, HOUR, Period
from faultbook_replay.history import History
from faultbook_replay.sessions.session import Session, all_sessions
from faultbook_schemas.values import Frozen, name_key

MARKED_DOWN_WITHIN = HOUR
"""A session may open this long before its machine is marked down."""

UNNAMED, REPORTED, FOUND = range(3)
"""The strengths of claims. What was found to be wrong says more than what was first reported."""


class CauseShare(Frozen):
    """A cause's part of one failure. Where none was found, it is the reason given, or None."""

    cause: str | None
    confirmed: bool
    hours: float


class Causes:
    """The sessions and causes of a fleet's failures, under the names that the model has today."""

    def __init__(self, history: History, fleet: FleetHistory) -> None:
        self._model, self._fleet = history.model, fleet
        self._spellings = {name_key(cause.name): cause.name for cause in self._model.causes}
        self.sessions = _sessions_by_failure(history, fleet)

    def shares(self, entry: Counted) -> list[CauseShare]:
        confirmed = self.confirmed(entry.failure)
        hours = hours_by_cause(self._fleet, entry, self.claims(entry.failure))
        return [CauseShare(cause=c, confirmed=c in confirmed, hours=h) for c, h in hours.items()]

    def confirmed(self, failure: Failure) -> list[str]:
        return self._fixed_in(self.sessions.get(failure.id, ()))

    def claims(self, failure: Failure) -> list[Claim]:
        """What each outage of a failure is put down to.

        A session speaks for the outages that it was about, and for those that name no cause.
        """
        about = defaultdict(list)
        for session in self.sessions.get(failure.id, ()):
            for outage in self._outages_of(session, failure):
                about[outage.id].append(session)
        confirmed, claims = self.confirmed(failure), []
        for outage in failure.outages:
            if found := self._fixed_in(about[outage.id]) or self._spelt(self.cause(outage)):
                claims.append(Claim(outage, found, FOUND))
            elif reported := confirmed or self._spelt(self.reason(outage)):
                claims.append(Claim(outage, reported, REPORTED))
            else:
                claims.append(Claim(outage, [None], UNNAMED))
        return claims

    def cause(self, outage: Outage) -> str | None:
        """The cause that its table gave."""
        known = outage.cause and self._model.causes.known_as(outage.cause)
        return known.name if known else outage.cause

    def reason(self, outage: Outage) -> str | None:
        """The symptom or reason that it was reported with."""
        if not outage.reason:
            return None
        model = self._model
        known = model.tests.known_as(outage.reason) or model.causes.known_as(outage.reason)
        return known.name if known else outage.reason

    def _outages_of(self, session: Session, failure: Failure) -> list[Outage]:
        """The outages that name what a session confirmed, or else were on when it opened."""
        fixed, start = self._fixed_in([session]), max(session.events[0].time, failure.down)
        naming = [outage for outage in failure.outages if self.cause(outage) in fixed]
        return naming or [o for o in failure.outages if o.down <= start < (o.up or ALWAYS.end)]

    def _fixed_in(self, sessions: Iterable[Session]) -> list[str]:
        fixes = (fix for session in sessions if session.case for fix in session.case.fixes)
        return list(dict.fromkeys(self._model.causes[fix.cause].name for fix in fixes))

    def _spelt(self, name: str | None) -> list[str]:
        """A name in its one spelling: the model's, or else the first that is met."""
        return [self._spellings.setdefault(name_key(name), name)] if name else []


def _sessions_by_failure(history: History, fleet: FleetHistory) -> dict[int, list[Session]]:
    """Each failure's sessions. They are matched by machine and time, as a down may come late."""
    machines = {machine.machine: machine for machine in fleet.machines}
    matched = defaultdict(list)
    for session in all_sessions(history):
        own = machines.get(history.equipment.machines.today(session.started.machine))
        if own and (failure := failure_during(own.failures, _work(session, own))):
            matched[failure.id].append(session)
    return dict(matched)


def _work(session: Session, machine: MachineHistory) -> Period:
    """When a session's machine may go down and the failure be that session's.

    A planned stop that comes first is what the session was about, so that time ends with it.
    """
    start, planned = session.events[0].time, machine.planned_time
    end = min(session.ended or ALWAYS.end, start + MARKED_DOWN_WITHIN)
    if (stop := bisect_right(planned, start, key=attrgetter("end"))) < len(planned):
        # A failure that takes over from the stop begins at its end, and is the same work.
        end = min(end, planned[stop].end + timedelta.resolution)
    return Period(start, end)
