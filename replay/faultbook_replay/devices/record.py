"""An answer in the form that the log keeps, so that it can be compared with one derived later."""

from collections.abc import Sequence
from hashlib import sha256

from pydantic_core import to_json

from faultbook_engines.devices.circuit import Candidate, Circuit
from faultbook_engines.devices.ranking import Ranked
from faultbook_schemas.events.session import Suspect

LEADING = 10


def digest_of(candidates: Sequence[Candidate]) -> str:
    """A digest of a set of candidates. A component goes by its place in the version's design."""
    return sha256(to_json(sorted(candidates))).hexdigest()[:16]


def leading_of(circuit: Circuit, ranking: Sequence[Ranked]) -> tuple[Suspect, ...]:
    return tuple(Suspect(components=circuit.named(c), probability=p) for c, p in ranking[:LEADING])
