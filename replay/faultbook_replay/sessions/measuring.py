"""The circuits of a session by name, and the measurement that is to be taken next."""

from collections.abc import Collection

from pydantic import Field

from faultbook_engines.devices.circuit import Circuit
from faultbook_replay.devices.points import Point, ShownDiagnosis, Wording, points_of
from faultbook_replay.devices.projection import Devices
from faultbook_replay.history import History
from faultbook_replay.sessions.advice import Advice
from faultbook_replay.sessions.session import Session
from faultbook_schemas.events.device import DeviceDiagnosed
from faultbook_schemas.events.session import Measurement, SuspectsNoted


class CircuitSoFar(ShownDiagnosis):
    skipped: tuple[str, ...] = Field(description="The nets that cannot be read or changed")


class PointToMeasure(Measurement):
    device: str
    point: Point
    prospects: dict[str, str] = Field(description="By value: the leading cause, where they differ")


def diagnosis_behind(history: History, noted: SuspectsNoted) -> DeviceDiagnosed:
    diagnosed = history.event(noted.diagnosis).data
    assert isinstance(diagnosed, DeviceDiagnosed)
    return diagnosed


def circuit_so_far(
    history: History, session: Session, noted: SuspectsNoted, ruled_out: Collection[str] = ()
) -> CircuitSoFar:
    wording = Wording(history.fold(Devices).require(noted.device), history.model)
    shown = wording.of(diagnosis_behind(history, noted), noted.diagnosis, ruled_out)
    return CircuitSoFar(skipped=tuple(session.skipped_points(noted.device)), **dict(shown))


def point_to_measure(history: History, advice: Advice) -> PointToMeasure | None:
    """As advised, with the warning of today's design too, which may be newer than the diagnosis."""
    if not advice.measuring:
        return None
    name, forecast = advice.measuring
    move = forecast.move
    point = points_of(Circuit(history.fold(Devices).require(name).design)).get(move.net)
    if not point:
        return None
    warnings = [move.warning or "", point.warning or ""]
    warning = warnings[0] if warnings[1] in warnings[0] else " ".join(warnings).strip()
    causes, ruled_out = history.model.causes, advice.evidence.ruled_out
    rows = {causes.today(id): row for id, row in forecast.chances.items()}
    likely = {id: p for id, p in advice.ranking.causes.items() if id not in ruled_out}
    prospects = {}
    for n, value in enumerate(forecast.values):
        after = {id: p * rows.get(id, forecast.otherwise)[n] for id, p in likely.items()}
        if any(after.values()):
            prospects[value] = causes[max(after, key=after.__getitem__)].name
    prospects = prospects if len(set(prospects.values())) > 1 else {}
    details = dict(move) | {"warning": warning or None}
    return PointToMeasure(device=name, point=point, prospects=prospects, **details)
