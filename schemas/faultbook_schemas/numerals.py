"""Numbers as people write them: with a decimal point or comma, and with their thousands grouped."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from itertools import permutations
from typing import Literal

from faultbook_schemas.refusal import Unclear

DecimalMark = Literal["point", "comma"]

LONGEST = 60
_NUMERAL: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"([-+]?)([1-9]\d{0,2}(?:[, '’]\d{3})+|\d*)(?:\.(\d*))?(e[-+]?\d\d?)?"),
    "comma": re.compile(r"([-+]?)([1-9]\d{0,2}(?:[. '’]\d{3})+|\d*)(?:,(\d*))?(e[-+]?\d\d?)?"),
}


def meanings(text: str) -> dict[DecimalMark, float]:
    """What a text means under each decimal mark with which it is a number."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    return {
        mark: float(f"{sign}0{''.join(filter(str.isdecimal, whole))}.{part}0{power}")
        for mark, numeral in _NUMERAL.items()
        if len(text) <= LONGEST and (found := numeral.fullmatch(text))
        for sign, whole, part, power in [found.groups("")]
        if whole or part
    }


def read_number(
    text: str, is_likelier: Callable[[float, float], bool] | None = None
) -> float | None:
    """The number that somebody typed, or None where it is none.

    2,050 and 2.050 each have two meanings. They are `Unclear` unless one is the likelier.
    """
    found = sorted(set(meanings(text.strip()).values()), key=abs, reverse=True)
    if len(found) < 2:
        return next(iter(found), None)
    for one, other in permutations(found):
        if is_likelier and is_likelier(one, other):
            return one
    large, small = found
    about = "" if unmistakable(small) == plain(small) else f" (about {small:.0f})"
    choices = {plain(large): plain(large), unmistakable(small): plain(small) + about}
    raise Unclear(f"{text!r} can be read in two ways", choices)


def plain(number: float) -> str:
    """A number with all of its digits, and neither groups nor an exponent."""
    return f"{Decimal(repr(number)).normalize():zf}"


def unmistakable(number: float) -> str:
    """A number as a form shows it. One more zero keeps 1.234 from reading as a thousand."""
    text = plain(number)
    return f"{text}0" if len(set(meanings(text).values())) > 1 else text
