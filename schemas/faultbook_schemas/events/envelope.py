"""The CloudEvents 1.0 envelope that every stored event has."""

from datetime import datetime
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypeVar

from pydantic import Field

from faultbook_schemas.values import Frozen, Role

OWN_SOURCE = "faultbook"


class Fact(Frozen):
    """What happened: the `data` of an event. A subclass gives its stored type as a keyword."""

    TYPE: ClassVar[str]

    def __init_subclass__(cls, type: str | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if type:
            cls.TYPE = f"faultbook.{type}"


F = TypeVar("F", bound=Fact, covariant=True)


class Event(Frozen, Generic[F]):
    """A fact, with its place in the log."""

    specversion: Literal["1.0"]
    id: str = Field(description="Of Faultbook's own events: STREAM/REQUEST/N, or in 0.1 REQUEST/N")
    source: str
    type: str
    subject: str | None = Field(None, description="The session, machine or device concerned")
    time: datetime = Field(description="When it happened")
    recordedtime: datetime = Field(description="When the log took it; never decreases")
    stream: str
    position: int
    actor: str | None = Field(None, description="An opaque id; names are kept outside the log")
    actorrole: Role | None = None
    command: str | None = Field(None, description="The command's name and a hash of its request")
    data: F

    @property
    def request(self) -> str:
        """The id of the request that wrote the event. All the events of one command share it."""
        if self.source != OWN_SOURCE:
            return self.id
        return self.id.rpartition("/")[0].removeprefix(f"{self.stream}/")

    @property
    def session(self) -> str | None:
        return self._about("session")

    @property
    def machine(self) -> str | None:
        """The machine's id, on the events of an outage."""
        return self._about("machine")

    def _about(self, kind: str) -> str | None:
        prefix, _, key = (self.subject or "").partition("/")
        return key if prefix == kind else None


AnyEvent: TypeAlias = Event[Fact]


def own_id(stream: str, request: str, number: int = 0) -> str:
    """The id of a request's event. It names the stream, since two types may share a request id."""
    return f"{stream}/{request}/{number}"


def session_subject(session: str) -> str:
    return f"session/{session}"


def machine_subject(machine: str) -> str:
    return f"machine/{machine}"
