"""`faultbook log verify --deep`, once the digests have been found sound."""

import typer

from faultbook.cli.output import say, say_json, say_table, warn
from faultbook.cli.progress import watched
from faultbook.devices.diagnosing import SECONDS, budget_of
from faultbook.log.verify import Checkpoint
from faultbook_replay.audit.rederiving import DeepCheck, deep_check
from faultbook_schemas.refusal import Damaged

PATIENCE = 10
"""How many times the default budget the check may take over one diagnosis."""


def verify_deeply(ctx: typer.Context, ends: Checkpoint, as_json: bool) -> None:
    checks = {
        stream: deep_check(
            watched(ctx, stream).upto(end.position), lambda: budget_of(PATIENCE * SECONDS)
        )
        for stream, end in ends.streams.items()
    }
    differing = sum(len(check.discrepancies) for check in checks.values())
    if as_json:
        say_json({"sound": not differing, "flaws": [], "streams": ends.streams, "deep": checks})
    else:
        _show(checks, ends)
    for stream, check in checks.items():
        if positions := ", ".join(map(str, check.undecided)):
            warn(f"In {stream!r}, time ran out before these diagnoses were checked: {positions}.")
    if differing:
        raise Damaged(
            f"The digests are sound, but {differing:,} of the recorded answers cannot be derived "
            "from the log; check it against a checkpoint, with the release that wrote them."
        )
    if not as_json:
        say("The log is sound, and all that was derived again agrees with it.")


def _show(checks: dict[str, DeepCheck], ends: Checkpoint) -> None:
    say_table(
        ["Type", ">Events", ">Advice", ">Diagnoses", "Digest"],
        ((s, c.position, c.advice, c.diagnoses, ends.streams[s].digest) for s, c in checks.items()),
    )
    rows = [
        (stream, found.position, f"{found.kind} of {found.about}", found.difference)
        for stream, check in checks.items()
        for found in check.discrepancies
    ]
    if rows:
        say()
        say_table(["Type", ">Position", "Recorded", "Difference"], rows)
