"""Candidates from conflicts: the minimal sets that hit every conflict (Reiter's HS-tree).

The tree is searched depth first. A node branches on the members of one conflict that it misses,
and each branch bars the members tried before it, so no set is reached twice. A node is closed as
soon as one of its members is no longer the only one in some conflict, since no set below it can be
minimal. Neither rule depends on the conflicts being minimal, which is where Reiter's pruning fails.
"""

from collections.abc import Callable, Collection, Iterable

from faultbook_engines.devices.budget import Answer, Budget, OutOfBudget
from faultbook_engines.devices.circuit import Candidate, members
from faultbook_schemas.rules import Asked

MAX_NODES = 20_000
_MAX_DEPTH = 200
_MAX_WIDTH = 1_000_000


def minimal(sets: Iterable[int]) -> list[int]:
    """The sets that contain no other set. Each is a bit mask."""
    kept: list[int] = []
    for mask in sorted(sets, key=int.bit_count):
        for smaller in kept:
            if smaller & mask == smaller:
                break
        else:
            kept.append(mask)
    return kept


def hitting_sets(conflicts: Collection[int], asked: Asked) -> list[Candidate]:
    """The minimal sets of components that hit every conflict: all, or only the smallest.

    Each conflict is a bit mask. Raises OutOfBudget where the tree is so large that the solver is
    the better way.
    """
    found: list[Candidate] = []
    nodes = 0

    def grow(chosen: Candidate, alone: list[list[int]], missed: list[int], barred: int) -> None:
        # `alone` has, for each chosen component, the conflicts that no other one hits.
        nonlocal nodes
        nodes += 1
        if nodes > MAX_NODES or len(chosen) > _MAX_DEPTH:
            raise OutOfBudget
        if not missed:
            found.append(tuple(sorted(chosen)))
        elif len(chosen) < size:
            for component in members(min([c & ~barred for c in missed], key=int.bit_count)):
                bit = 1 << component
                still = [[c for c in own if not c & bit] for own in alone]
                if all(still):
                    still.append([c for c in missed if c & bit])
                    grow((*chosen, component), still, [c for c in missed if not c & bit], barred)
                barred |= bit

    for size in range(len(conflicts) if asked == "all" else 0, len(conflicts) + 1):  # noqa: B007
        grow((), [], list(conflicts), 0)
        if found:
            break
    return sorted(found, key=lambda candidate: (len(candidate), candidate))


def hitting_sets_on_demand(
    known: Iterable[int], missed_by: Callable[[int], int | None], asked: Asked, budget: Budget
) -> Answer:
    """The same, where not all conflicts are known. `missed_by` finds one that a set misses, if any.

    The tree is searched breadth first, so a set that holds no smaller candidate is minimal.
    """
    conflicts, found = list(known), list[int]()
    level, size = [(0, 0)], 0  # each node's chosen and barred components
    try:
        while level and not (found and asked == "smallest"):
            smaller, below = list(found), list[tuple[int, int]]()
            for chosen, barred in level:
                budget.check()
                if any(candidate & chosen == candidate for candidate in smaller):
                    continue
                missed = [conflict & ~barred for conflict in conflicts if not conflict & chosen]
                if not missed and (conflict := missed_by(chosen)) is not None:
                    conflicts.append(conflict)
                    missed = [conflict & ~barred]
                if len(below) > _MAX_WIDTH or (not missed and len(found) == budget.candidates):
                    raise OutOfBudget
                if not missed:
                    found.append(chosen)
                for component in members(min(missed, key=int.bit_count, default=0)):
                    below.append((chosen | 1 << component, barred))
                    barred |= 1 << component
            level, size = below, size + 1
        complete = True
    except OutOfBudget:
        complete = False
    return Answer([tuple(members(candidate)) for candidate in found], complete, size)
