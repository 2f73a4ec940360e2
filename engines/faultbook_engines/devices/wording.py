"""Rules in words, as an engineer would write them on the drawing."""

from collections.abc import Iterable, Mapping
from math import prod
from typing import NamedTuple

from faultbook_engines.devices.behaviour import OR, XOR, Gate, Lookup, Product, Sum
from faultbook_engines.devices.circuit import Circuit, Part
from faultbook_engines.devices.readings import shown
from faultbook_schemas.rules import Contradiction, Cover, Deduction, Parts, Prediction, Rule

_LONGEST_TERM = 60
_MOST_SETS = 12


class _Term(NamedTuple):
    text: str
    binds: int = 3  # 3 a name, 2 a product or a negation, 1 anything looser
    constant: int | None = None
    conjunction: bool = False

    def inside(self, binds: int) -> str:
        return self.text if self.binds >= binds else f"({self.text})"


def in_words(circuit: Circuit, rule: Rule) -> str:
    match rule:
        case Prediction():
            return _Sentence(circuit, rule).text
        case Contradiction():
            verdict = f"{_set(rule.conflict)} cannot all be healthy."
            return f"If {_values(circuit, rule.when)}, then {verdict}" if rule.when else verdict
        case Cover(conflicts=()):
            return "If there is no conflict, nothing is broken."
        case Cover():
            which = "candidates" if rule.asked == "all" else "smallest candidates"
            return (
                f"The conflicts {_sets(rule.conflicts)} give the {which} {_sets(rule.candidates)}."
            )
    return (
        f"If {_values(circuit, rule.when)}, then the smallest candidates are those among "
        f"{_sets(rule.candidates)} that pass their check, with the gates that act through them."
    )


def _set(names: Parts) -> str:
    return "{" + ", ".join(names) + "}"


def _sets(sets: tuple[Parts, ...]) -> str:
    more = f" and {len(sets) - _MOST_SETS} more" if len(sets) > _MOST_SETS else ""
    return ", ".join(map(_set, sets[:_MOST_SETS])) + more


def _values(circuit: Circuit, when: Mapping[str, int]) -> str:
    nets = {name: circuit.nets[circuit.net_number[name]] for name in when}
    return ", ".join(f"{name} = {shown(nets[name], value)}" for name, value in when.items())


class _Sentence:
    """A p-rule as a sentence. Each step is an expression, and a condition if it needs one."""

    def __init__(self, circuit: Circuit, rule: Prediction) -> None:
        self._circuit = circuit
        self._conditions: dict[str, None] = {}
        self._definitions: dict[str, str] = {}
        self._terms: list[_Term] = []
        for step in rule.steps:
            self._terms.append(self._shortened(self._term(step), step, step is rule.steps[-1]))
        names = dict.fromkeys(step.component for step in rule.steps)
        premise = f"{', '.join(names)} {'are' if len(names) > 1 else 'is'} healthy"
        if self._conditions:
            premise += " and " + ", ".join(self._conditions)
        claim = f"{self._net_name(rule.steps[-1])} = {self._terms[-1].text}"
        if rule.against != "read":
            claim += f", and also = {self._terms[rule.against].text}"
        where = "; ".join(f"{name} = {text}" for name, text in self._definitions.items())
        self.text = f"If {premise}, then {claim}{where and ', where ' + where}."

    def _part(self, step: Deduction) -> Part:
        return self._circuit.parts[self._circuit.part_number[step.component]]

    def _net_name(self, step: Deduction) -> str:
        return self._circuit.nets[self._part(step).nets[step.port]].name

    def _shortened(self, term: _Term, step: Deduction, last: bool) -> _Term:
        if last or len(term.text) <= _LONGEST_TERM:
            return term
        name = self._net_name(step)
        while self._definitions.setdefault(name, term.text) != term.text:
            name += "′"
        return _Term(name)

    def _term(self, step: Deduction) -> _Term:
        part = self._part(step)
        given = {
            port: _Term(self._circuit.nets[net].name) if source == "read" else self._terms[source]
            for port, (net, source) in enumerate(zip(part.nets, step.given, strict=True))
            if source is not None
        }
        match part.behaviour:
            case Gate() as gate:
                return self._gate(gate, part, step.port, given)
            case Sum(output=output) if step.port == output:
                return _Term(" + ".join(term.inside(1) for term in given.values()), 1)
            case Sum(output=output):
                return _joined(" − ", [given.pop(output), *given.values()], 2, 1)
            case Product() if len(given) == 1:
                self._require(part, given, 0)
                return self._constant(part, step.port, 0)
            case Product(output=output) if step.port == output:
                return _joined(" × ", given.values(), 2, 2)
            case Product(output=output):
                return _joined(" ÷ ", [given.pop(output), *given.values()], 3, 1)
            case Lookup() as table:
                return self._lookup(table, part, step.port, given)

    def _gate(self, gate: Gate, part: Part, port: int, given: dict[int, _Term]) -> _Term:
        passive, every_other = 1 - gate.operation, len(given) == gate.output
        if gate.operation == XOR or (port == gate.output and every_other):
            word = {XOR: " xor ", OR: " or "}.get(gate.operation, " and ")
            idle = 0 if gate.operation == XOR else passive
            terms = [term for term in given.values() if term.constant != idle]
            first, *others = terms or [self._constant(part, port, idle)]
            term = _joined(word, terms, 2, 1) if others else first
            return _negated(term) if gate.inverted else term
        if port == gate.output:
            self._require(part, given, gate.operation)
            return self._constant(part, port, gate.operation ^ gate.inverted)
        if every_other:
            output = given.pop(gate.output)
            self._require(part, given, passive)
            return _negated(output) if gate.inverted else output
        self._require(part, given, passive ^ gate.inverted)
        return self._constant(part, port, passive)

    def _lookup(self, table: Lookup, part: Part, port: int, given: dict[int, _Term]) -> _Term:
        cases = {
            values: result
            for values, result in table.cases(port, tuple(given)).items()
            if all(t.constant in (None, v) for t, v in zip(given.values(), values, strict=True))
        }
        if len(cases) == 1:
            ((values, result),) = cases.items()
            for (other, term), value in zip(given.items(), values, strict=True):
                self._require(part, {other: term}, value)
            return self._constant(part, port, result)
        sizes = [len(self._circuit.domains[net]) for net in part.nets]
        free = {other: term for other, term in given.items() if term.constant is None}
        turn_on = [dict(zip(given, values, strict=True)) for values in cases if cases[values]]
        if sizes[port] == 2 and len(turn_on) == 1 and len(cases) == prod(sizes[o] for o in free):
            terms = [self._is(part, other, term, turn_on[0][other]) for other, term in free.items()]
            return _all_of(terms)  # As a contact, a fuse or a valve is.
        arguments = ", ".join(f"{table.ports[other]}: {term.text}" for other, term in given.items())
        return _Term(f"{part.name}.{table.ports[port]}({arguments})")

    def _is(self, part: Part, port: int, term: _Term, value: int) -> _Term:
        if len(self._circuit.domains[part.nets[port]]) == 2:
            return term if value else _negated(term)
        return _Term(f"{term.inside(2)} = {self._constant(part, port, value).text}", 1)

    def _require(self, part: Part, terms: dict[int, _Term], value: int) -> None:
        for port, term in terms.items():
            if term.constant is None:
                condition = f"{term.inside(2)} = {self._constant(part, port, value).text}"
                self._conditions[condition] = None

    def _constant(self, part: Part, port: int, value: int) -> _Term:
        return _Term(str(shown(self._circuit.nets[part.nets[port]], value)), constant=value)


def _joined(sign: str, terms: Iterable[_Term], needs: int, binds: int) -> _Term:
    return _Term(sign.join(term.inside(needs) for term in terms), binds)


def _all_of(terms: list[_Term]) -> _Term:
    if len(terms) == 1:
        return terms[0]
    texts = (term.text if term.conjunction else term.inside(2) for term in terms)
    return _Term(" and ".join(texts), 1, conjunction=True)


def _negated(term: _Term) -> _Term:
    if term.text in ("0", "1") and term.constant is not None:
        return _Term(str(1 - term.constant), constant=1 - term.constant)
    return _Term(f"not {term.inside(3)}", 2)
