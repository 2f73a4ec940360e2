"""Whether a machine's own past helps to foresee its next cause, on a real log of server faults.

Each fault of the InfiniteHBD trace is run as a session with one symptom, at its own time. Before
its repair is confirmed, the cause is forecast twice: by the fleet's odds, and by the machine's own.
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

from benchmarks.simulated_sessions import new_store
from faultbook.commands.repairs import ConfirmRepair
from faultbook.commands.session_edits import AddCause
from faultbook.commands.sessions import StartSession
from faultbook_replay.sessions.machine_past import rank_for

TRACE = Path(__file__).parents[2] / "shared/data/downtime/infinitehbd_fault_trace.json"
TYPE, SYMPTOM = "server", "Down"
ORIGIN = datetime(2025, 1, 1, tzinfo=UTC)
"""The trace counts days from a time that it does not state."""


def forecasts(faults: list[dict], label: str) -> list[tuple[bool, bool]]:
    """For each fault, whether the fleet's first choice was right, and whether the machine's was."""
    hits = []
    with new_store() as book:
        for fault in faults:
            now = ORIGIN + timedelta(days=fault["event_time"])
            book.clock = lambda now=now: now
            machine, cause = fault["node_id"], fault["fault_type"][label]
            started = book.run(TYPE, StartSession(machine=machine, symptom=SYMPTOM))
            history, session = book.history(TYPE), started.events[-1].session
            ranked = (rank_for(history, [(SYMPTOM, "yes")], whose) for whose in (None, machine))
            hits.append(
                tuple([each.name for each in found.causes[:1]] == [cause] for found in ranked)
            )
            book.run(TYPE, AddCause(session=session, name=cause))
            book.run(TYPE, ConfirmRepair(session=session, causes=(cause,)))
    return hits


def main() -> None:
    faults = [e for e in json.loads(TRACE.read_bytes()) if e["event_type"] == "fault_start"]
    print(f"| Cause of {len(faults)} faults | Causes | The fleet's odds | The machine's own |")
    print("|---|--:|--:|--:|")
    for label, words in (("Desc", "Its description"), ("Class", "Its class")):
        fleet, own = map(fmean, zip(*forecasts(faults, label), strict=True))
        causes = len({fault["fault_type"][label] for fault in faults})
        print(f"| {words} | {causes} | {fleet:.1%} | {own:.1%} |", flush=True)


if __name__ == "__main__":
    main()
