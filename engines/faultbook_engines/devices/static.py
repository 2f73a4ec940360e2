"""STATIC: learning in advance, by diagnosing every way that the inputs and outputs can read.

When that is done, no such readings can fail a check, so the p-rules are proven complete for them.
An integer has too many values to try. A few stand in for it, which is enough to meet each
derivation, since rules drop their values; but it proves nothing, and so the check stays.
"""

from itertools import product
from math import prod
from typing import NamedTuple

from faultbook_engines.devices.budget import Budget, OutOfBudget
from faultbook_engines.devices.circuit import Circuit
from faultbook_engines.devices.learning import MAX_LESSON, RuleLearner
from faultbook_engines.devices.memory import MAX_BULK, bulk
from faultbook_engines.devices.strategies import SMALL, Diagnostician
from faultbook_schemas.refusal import FrontEnd, Refusal
from faultbook_schemas.rules import Lesson, Rule

MAX_CASES = 10_000
COMPILING_SECONDS = 20
_MAX_VALUES = 16


class TooLarge(Refusal):
    """A device past a limit of STATIC. Its argument names the limit."""

    def told(self, front_end: FrontEnd) -> str:
        return f"This device is too large for STATIC, which takes up to {self.args[0]}; use EBL."


class Compiled(NamedTuple):
    lessons: list[Lesson]
    proven: bool


def compile_rules(circuit: Circuit, budget: Budget) -> Compiled:
    nets = sorted(circuit.usually_read)
    domains = [circuit.domains[net] for net in nets]
    tried = [_stand_ins(domain) for domain in domains]
    if len(circuit.device.components) > SMALL or prod(map(len, tried)) > MAX_CASES:
        raise TooLarge(f"{SMALL} components and {MAX_CASES:,} ways to read its inputs and outputs")
    proven = all(len(domain) <= _MAX_VALUES for domain in domains)
    teacher = Diagnostician(circuit)
    learner = RuleLearner(circuit, teacher.rules, room=MAX_BULK * 3 // 4)
    try:
        for values in product(*tried):
            budget.check()
            readings = dict(zip(nets, values, strict=True))
            if proven:
                teacher.complete_conflicts(readings, "all", budget, learner)
            else:
                teacher.study(readings, learner)
            if learner.room < 0:
                raise TooLarge("as many rules as the cache holds")
    except OutOfBudget:
        raise TooLarge("what it can compile within its budget") from None
    return Compiled(_in_lessons(learner.learned), proven)


def _stand_ins(domain: range) -> list[int]:
    if len(domain) <= _MAX_VALUES:
        return list(domain)
    return [value for value in (0, 2, 3) if value in domain] or list(domain[:3])


def _in_lessons(rules: dict[str, Rule]) -> list[Lesson]:
    lessons: list[dict[str, Rule]] = [{}]
    size = 0
    for id, rule in rules.items():
        if (size := size + bulk(rule)) > MAX_LESSON:
            lessons.append({})
            size = bulk(rule)
        lessons[-1][id] = rule
    return [Lesson(learned=learned) for learned in lessons]
