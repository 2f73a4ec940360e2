"""Shares and times as text, for the sentences that replay words and for every view."""

from datetime import datetime, tzinfo

NO_FIGURE = "–"


def share(value: float | None, decimals: int = 0) -> str:
    """A share or a probability in percent. Rounding never turns a doubt into a certainty."""
    if value is None:
        return NO_FIGURE
    step, value = 0.01 / 10**decimals, round(value, 13)  # A sum of shares may miss 1 by a hair.
    if 0 < value < step / 2:
        return f"<{step:.{decimals}%}"
    return f">{1 - step:.{decimals}%}" if 1 - step / 2 <= value < 1 else f"{value:.{decimals}%}"


def change(value: float | None, decimals: int = 1) -> str:
    """A relative change in percent, with its sign."""
    return NO_FIGURE if value is None else f"{value:+z.{decimals}%}"


def stamp(time: datetime | None, zone: tzinfo | None) -> str:
    """A date and time. Without a zone, the time must already be in the equipment type's."""
    return f"{time.astimezone(zone or time.tzinfo):%Y-%m-%d %H:%M}" if time else NO_FIGURE


def period(*ends: datetime) -> str:
    """One time or two, in the equipment type's zone. Midnight is left out."""
    return " to ".join(stamp(time, None).removesuffix(" 00:00") for time in ends)
