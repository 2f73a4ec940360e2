"""Slows down the guessing of passwords."""

from datetime import datetime, timedelta

LONGEST_WAIT = timedelta(minutes=15)
REMEMBERED = 10_000


class Throttle:
    """The tries at signing in, by name or address, and how long the next must wait.

    After some free tries, each wait is twice the last. One try is forgiven for each `LONGEST_WAIT`
    that passes without any.
    """

    def __init__(self, free: int) -> None:
        self._free = free
        self._tries: dict[str, tuple[int, datetime]] = {}

    def wait(self, key: str, now: datetime) -> timedelta:
        tries, last = self._tries.get(key, (0, now))
        if tries < self._free:
            return timedelta()
        pause = min(timedelta(seconds=5 << min(tries - self._free, 10)), LONGEST_WAIT)
        return max(last + pause - now, timedelta())

    def count(self, key: str, now: datetime) -> None:
        """Count a try before it is checked, so that tries made at once are all counted."""
        tries, last = self._tries.pop(key, (0, now))
        self._tries[key] = max(tries - max(now - last, timedelta()) // LONGEST_WAIT, 0) + 1, now
        if len(self._tries) > REMEMBERED:
            del self._tries[min(self._tries, key=self._tries.__getitem__)]

    def take_back(self, key: str) -> None:
        if key in self._tries:
            tries, last = self._tries[key]
            self._tries[key] = tries - 1, last

    def forget(self, key: str) -> None:
        self._tries.pop(key, None)
