"""The links in use, as tables and pictures show them."""

from collections import Counter
from typing import NamedTuple

from faultbook_replay.model.model import Model
from faultbook_schemas.knowledge import Link

NOTABLE = 0.2
"""The least strength of a learned link that is worth showing."""
STANDS_OUT = 1.5
"""How many times its test's usual rate it must reach as well."""
MOST_LEARNED = 6
"""The learned links that are shown for one cause."""


class LinkInUse(NamedTuple):
    cause: str
    test: str
    strength: tuple[float, ...]
    stated: Link | None
    """The link as people made it, or None for a learned one."""
    telling: bool
    """Whether people made it, or it is among the learned links that say most about its cause."""

    @property
    def learned(self) -> bool:
        return self.stated is None


def links_in_use(model: Model) -> list[LinkInUse]:
    """The links that people made, oldest first, and then the learned ones, most telling first."""
    strengths, shown = model.network.strengths, Counter[str]()
    links = [
        LinkInUse(link.cause, link.test, strengths[link.cause, link.test], link, telling=True)
        for link in model.active_links()
    ]
    usual = {
        pair: sum(estimate.start)
        for pair, estimate in model.estimates.strengths.items()
        if not model.link(*pair)
    }
    for cause, test in sorted(usual, key=lambda pair: usual[pair] - sum(strengths[pair])):
        strength = strengths[cause, test]
        # Most past cases have no known symptom, so even a sure symptom's links are weak.
        recurs = model.tests[test].symptom and sum(model.estimates.of(cause, test).seen[1:]) > 1
        least = 0 if recurs else NOTABLE
        telling = sum(strength) >= max(least, min(STANDS_OUT * usual[cause, test], 0.5))
        shown[cause] += telling
        links.append(
            LinkInUse(cause, test, strength, None, telling and shown[cause] <= MOST_LEARNED)
        )
    return links


def telling_links(model: Model) -> list[LinkInUse]:
    return [link for link in links_in_use(model) if link.telling]
