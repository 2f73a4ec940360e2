"""An answer in the form that the log keeps, so that it can be compared with one derived later."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from math import fsum

from pydantic_core import to_json

from faultbook_engines.devices.circuit import Candidate, Circuit
from faultbook_engines.devices.faults import findings, value_name, way_name
from faultbook_engines.devices.moves import Move
from faultbook_engines.devices.observation import Observation
from faultbook_engines.devices.ranking import Ranked, likeliest_first
from faultbook_schemas.events.device import Finding
from faultbook_schemas.events.session import Measurement, Suspect

LEADING = 10


def digest_of(candidates: Sequence[Candidate]) -> str:
    """A digest of a set of candidates. A component goes by its place in the version's design."""
    return sha256(to_json(sorted(candidates))).hexdigest()[:16]


def leading_of(circuit: Circuit, explanations: Sequence[Ranked]) -> tuple[Suspect, ...]:
    """The likeliest sets of broken components, each with the ways in which they can have failed."""
    alike: dict[Candidate, list[Ranked]] = defaultdict(list)
    for one in explanations if circuit.ways else explanations[:LEADING]:
        alike[one.candidate].append(one)
    sets = [Ranked(broken, fsum(one.probability for one in alike[broken])) for broken in alike]
    suspects = []
    for broken, probability, _ in likeliest_first(sets)[:LEADING] if circuit.ways else sets:
        ways = tuple(
            _either([way_name(circuit, one, place) for one in alike[broken]])
            for place in range(len(broken))
        )
        suspects.append(
            Suspect(
                components=circuit.named(broken),
                probability=min(1.0, probability),
                ways=ways if any(ways) else (),
            )
        )
    return tuple(suspects)


def _either(ways: Sequence[str]) -> str:
    first, *others = dict.fromkeys(ways)
    return " or ".join([first, *others] if len(others) < 2 else [first, "another way"])


def findings_of(circuit: Circuit, observations: Sequence[Observation]) -> tuple[Finding, ...]:
    """The readings that are wrong in themselves, once for each net."""
    texts = dict(finding for seen in observations for finding in findings(circuit, seen))
    return tuple(Finding(net=circuit.nets[net].name, text=text) for net, text in texts.items())


def measurement_of(circuit: Circuit, move: Move) -> Measurement:
    net = circuit.nets[move.net]
    changed = [(circuit.nets[number], value) for number, value in move.setting]
    return Measurement(
        net=net.name,
        tag=net.tag,
        information=move.bits,
        description=net.description,
        minutes=move.minutes,
        warning=move.warning,
        setting={input.name: value_name(input, value) for input, value in changed},
        observation=None if move.observation is None else move.observation + 1,
    )
