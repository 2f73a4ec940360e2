"""The errors that are meant for people."""

from pydantic import ValidationError


class Refusal(Exception):
    """A request that was not carried out. The message is one line: the cause and the way out."""


class NotFound(Refusal):
    """The request names something that does not exist."""


class Clash(Refusal):
    """The request contradicts what is already recorded."""


class Overtaken(Clash):
    """The request would replace work that its author has not seen. Once told, they may insist."""

    def __init__(self, news: str, position: int) -> None:
        super().__init__(news, position)
        self.news, self.position = news, position

    def __str__(self) -> str:
        return self.told('"seen":')

    def told(self, seen: str) -> str:
        """The message, with a front end's own way to give the position."""
        return f"{self.news}; to replace that, repeat yours with {seen} {self.position}."


class Unavailable(Refusal):
    """The store cannot be reached or written just now. The same request may succeed later."""


class Unreachable(Unavailable):
    """The store gave no answer, before any change had been sent to it."""


class Damaged(Refusal):
    """What is stored cannot be trusted, or cannot be read by this release."""


def first_problem(error: ValidationError) -> str:
    """Say in one line which field is wrong, and how."""
    problem = error.errors(include_url=False)[0]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "timezone_aware":
        message = "give the time's offset, as in 2026-03-02T06:15:00+01:00"
    return f"{field.lstrip('.')}: {message}" if field else message
