"""Candidates from conflicts: the minimal sets that hit every conflict (Reiter's HS-tree).

The tree is searched depth first. A node branches on the members of one conflict that it misses,
and each branch bars the members tried before it, so no set is reached twice. A node is closed as
soon as one of its members is no longer the only one in some conflict, since no set below it can be
minimal. Neither rule depends on the conflicts being minimal, which is where Reiter's pruning fails.
"""

from collections.abc import Collection, Iterable

from faultbook_engines.devices.budget import OutOfBudget
from faultbook_engines.devices.circuit import Candidate, members
from faultbook_schemas.rules import Asked

MAX_NODES = 20_000
_MAX_DEPTH = 200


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
