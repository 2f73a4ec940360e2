"""Which of a table's work orders are new, known already, or corrections of what is known.

A work order is identified by its ticket, or else by its machine, time and problem. Real tables hold
many rows that are alike in these, and each is a case. So the rows are paired one to one with the
stored ones: first those that say the same, and then the rest.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable

from faultbook.commands.table_import import OrderRow
from faultbook.importers.ledger import Ledger
from faultbook.importers.tables.cells import code_key
from faultbook_replay.cases.past import StoredOrder, in_zone, standing_orders
from faultbook_replay.cases.wordings import wording
from faultbook_replay.history import History
from faultbook_schemas.events.cases import WorkOrder
from faultbook_schemas.values import name_key

Said = dict[str, Hashable]
"""The fields that a work order fills, in the form in which they are compared."""

LOOKED_AT = 20
"""How many stored orders with its label a row is compared with, so that time stays linear."""


class Comparison:
    def __init__(self, history: History, ledger: Ledger) -> None:
        self._equipment, self._ledger = history.equipment, ledger
        self.stored = standing_orders(history)
        self.held: list[int] = []
        """The positions of the stored orders that the table holds too."""
        self._unpaired = {first: self._said(self._named(s)) for first, s in self.stored.items()}

    def news(self, orders: Iterable[WorkOrder], corrects: bool) -> list[OrderRow]:
        """The work orders to store. Each row gets its fate in the ledger."""
        rows = dict(enumerate(orders))
        said = {n: self._said(order) for n, order in rows.items()}
        pairs: dict[int, int] = {}
        for label in (_everything, _ticket, _breakdown, _problem) if self.stored else ():
            self._pair(said, label, pairs)
        news = []
        for n, order in rows.items():
            if n not in pairs:
                self._ledger.counts["taken"] += 1
                news.append(OrderRow(order))
                continue
            stored = self.stored[pairs[n]]
            known = self._named(stored)
            # An older export may lack the action or the cause.
            latest = known.model_copy(update={field: getattr(order, field) for field in said[n]})
            same = self._said(latest) == self._said(known)
            self._ledger.counts["known" if same or not corrects else "corrected"] += 1
            self.held += stored.positions if same else stored.positions[:1]
            if corrects and not same:
                news.append(OrderRow(latest, corrects=pairs[n]))
        return news

    def _pair(
        self, rows: dict[int, Said], label: Callable[[Said], Hashable], pairs: dict[int, int]
    ) -> None:
        labelled = defaultdict[Hashable, deque[int]](deque)
        for first, said in self._unpaired.items():
            labelled[label(said)].append(first)
        labelled.pop(None, None)
        for n, said in rows.items():
            if n not in pairs and (alike := labelled.get(label(said))):
                near = (first for first, _ in zip(alike, range(LOOKED_AT), strict=False))
                if first := next((f for f in near if _may_be(said, self._unpaired[f])), 0):
                    alike.remove(first)
                    del self._unpaired[first]
                    pairs[n] = first

    def _named(self, stored: StoredOrder) -> WorkOrder:
        if not (id := stored.order.machine):
            return stored.order
        return stored.order.model_copy(update={"machine": self._equipment.machines[id].name})

    def _said(self, order: WorkOrder) -> Said:
        machine = self._equipment.machines.known_as(order.machine) if order.machine else None
        said: Said = {
            "problem": wording(order.problem),
            "action": name_key(order.action or ""),
            "causes": frozenset(map(name_key, order.causes)),
            "notes": name_key(order.notes or ""),
            "machine": name_key(machine.name if machine else order.machine or ""),
            "time": order.time and round(in_zone(order.time, self._equipment.zone).timestamp()),
            "cost": None if order.cost is None else f"{order.cost:.2f}",
            "ticket": code_key(order.ticket or ""),
            "findings": frozenset(order.findings.items()),
        }
        return {field: value for field, value in said.items() if value}


def _everything(said: Said) -> Hashable:
    return tuple(said.items())


def _ticket(said: Said) -> Hashable:
    return said.get("ticket")


def _breakdown(said: Said) -> Hashable:
    return (said.get("machine"), said["time"], said.get("problem")) if "time" in said else None


def _problem(said: Said) -> Hashable:
    return said.get("problem"), said.get("action")


def _may_be(row: Said, stored: Said) -> bool:
    """Whether two rows with one label are one work order.

    A ticket that was used again agrees in nothing else. Without a ticket or a date, only what
    was empty may differ.
    """
    both = row.keys() & stored.keys()
    differ = {field for field in both if row[field] != stored[field]}
    if "ticket" in both:
        telling = both & {"problem", "time"}
        return "ticket" not in differ and not (len(telling) == 2 and telling <= differ)
    return not differ or ("time" in both and differ.isdisjoint(("time", "machine")))
