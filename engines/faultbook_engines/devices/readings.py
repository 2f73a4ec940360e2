"""From what instruments and people report to the values of a device's nets, and back."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Generic, NamedTuple, TypeVar

from faultbook_engines.devices.circuit import Circuit, Readings, domain_of
from faultbook_engines.devices.observation import Observation
from faultbook_schemas.device import Net, Reading
from faultbook_schemas.numerals import meanings
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import name_key

T = TypeVar("T")

SWITCH = {"0": 0, "off": 0, "false": 0, "no": 0, "1": 1, "on": 1, "true": 1, "yes": 1}


class NameFinder(Generic[T]):
    """Finds a name as it is written or, if that leaves no doubt, in another letter case."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._exact = dict(entries)
        self._loose: dict[str, T | None] = {}
        for name, meant in self._exact.items():
            if self._loose.setdefault(name_key(name), meant) != meant:
                self._loose[name_key(name)] = None

    def get(self, name: str) -> T | None:
        return self._exact[name] if name in self._exact else self._loose.get(name_key(name))

    def hint(self, name: str) -> str:
        close = get_close_matches(name[:100], self._exact, n=1)
        return f"the nearest is {close[0]!r}" if close else "check its spelling"


class Taken(NamedTuple):
    readings: dict[int, int]
    outside: dict[int, float]
    """The analogue readings that lie in none of their ranges."""
    ignored: dict[str, str]
    """The readings that could not be used, each with the reason."""
    amounts: dict[int, float]
    """The analogue readings that were given as numbers."""


class Instruments:
    """Takes readings by net name or by PLC tag."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self._nets = circuit, circuit.nets
        tags = [(net.tag, number) for number, net in enumerate(circuit.nets) if net.tag]
        self.names = NameFinder([*tags, *circuit.net_number.items()])

    def observe(self, given: Iterable[Mapping[str, Reading]]) -> list[Observation]:
        """The observations that these sets of readings make."""
        return [self.observation(self.take(readings)) for readings in given]

    def observation(self, taken: Taken) -> Observation:
        return Observation.of(self._circuit, taken.readings, taken.outside)

    def take(self, given: Mapping[str, Reading], strict: bool = True) -> Taken:
        """Turn readings into values. One that makes no sense is refused if `strict`, or ignored."""
        taken = Taken({}, {}, {}, {})
        for name, reading in given.items():
            try:
                self._take(name, reading, taken)
            except ValueError as problem:
                if strict:
                    raise Refusal(f"The reading {name[:100]!r} {problem}.") from None
                taken.ignored[name] = str(problem)
        return taken

    def _take(self, name: str, reading: Reading, taken: Taken) -> None:
        number = self.names.get(name)
        if number is None:
            hint = self.names.hint(name) if not taken.ignored else "check its spelling"
            raise ValueError(f"is no net or tag of this device; {hint}")
        if reading is None or (isinstance(reading, str) and not reading.strip()):
            return
        value = value_of(self._nets[number], reading)
        if value != taken.readings.get(number, None if number in taken.outside else value):
            raise ValueError(f"contradicts another reading of {self._nets[number].name}")
        net = self._nets[number]
        if net.bands and (amount := _number(name_key(str(reading)), net)) is not None:
            taken.amounts[number] = amount
        if value is None:
            taken.outside[number] = taken.amounts[number]
        else:
            taken.readings[number] = value


def value_of(net: Net, reading: Reading) -> int | None:
    """The value that a reading gives a net, or None for an analogue one between the ranges.

    Raises ValueError for a reading that makes no sense.
    """
    word = name_key(str(reading))
    named = {name_key(name): value for value, name in enumerate(net.values)}
    if word in (words := named or ({} if net.span else SWITCH)):
        return words[word]
    number = _number(word, net)
    if number is not None and net.bands:
        return next((v for v, band in enumerate(net.bands) if _holds(band, number)), None)
    if number is not None and not named and number.is_integer() and int(number) in domain_of(net):
        return int(number)
    raise ValueError(f"is {str(reading)[:50]!r}, and must be {expected(net)}")


def shown(net: Net, value: int) -> str | int:
    return net.values[value] if net.values else value


def by_name(circuit: Circuit, readings: Readings) -> dict[str, str | int]:
    """The form in which readings are recorded. `Instruments` takes it back unchanged."""
    return {circuit.nets[n].name: shown(circuit.nets[n], readings[n]) for n in sorted(readings)}


def recorded(circuit: Circuit, observation: Observation) -> dict[str, str | int]:
    """An observation's readings by name, with those out of range as their numbers."""
    outside = {circuit.nets[net].name: repr(number) for net, number in observation.outside.items()}
    return by_name(circuit, observation.readings) | outside


def _number(word: str, net: Net) -> float | None:
    """A number, perhaps with its unit. A point is always a decimal point, as programs write it."""
    word = word.removesuffix(name_key(net.unit or "")).strip()
    try:
        found = {float(word)}
    except ValueError:
        found = set(meanings(word).values())
    if len(found) > 1:
        raise ValueError(f"is {word}, which can be read in two ways; write it without a comma")
    return next(filter(math.isfinite, found), None)


def _holds(band: tuple[float | None, float | None], number: float) -> bool:
    start, end = band
    return (start is None or start <= number) and (end is None or number < end)


def expected(net: Net) -> str:
    if net.span:
        return f"a whole number from {net.span[0]} to {net.span[1]}"
    if net.values:
        return ("a number or " if net.bands else "") + "one of " + ", ".join(net.values)
    return "0 or 1, or off or on"
