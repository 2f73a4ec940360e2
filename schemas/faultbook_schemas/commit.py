"""The heading of each record on a Kafka log topic."""

from typing import Literal

from pydantic import Field

from faultbook_schemas.values import Frozen


class CommitHeading(Frozen):
    """A record's first line. Each further line is a stored event, byte for byte.

    A commit with no events only asks for a place in the writers' queue.
    """

    faultbook_commit: Literal[1]
    id: str
    writer: str = Field(description="Stands for one process")
    stream: str
    partitions: int = Field(ge=1, description="How many the topic had")
    position: int = Field(ge=0, lt=2**53, description="Where the writer expects the stream to end")
    digest: str = Field(description="The digest at that position")
    reaches: str = Field(description="The digest of its last event")
