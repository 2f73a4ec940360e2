"""One commit as one Kafka record: a line of JSON that heads it, then its events, byte for byte."""

from collections.abc import Sequence
from typing import Self
from uuid import uuid4
from zlib import crc32

from pydantic import ValidationError

from faultbook.log.records import Head, Record, record_of
from faultbook_schemas.commit import CommitHeading
from faultbook_schemas.refusal import Damaged


def partition_of(stream: str, partitions: int) -> int:
    """A stream's partition. We choose it, since Kafka's client could change its choice."""
    return crc32(stream.encode()) % partitions


class Commit(CommitHeading):
    @classmethod
    def of(
        cls, writer: str, stream: str, partitions: int, after: Head, records: Sequence[Record]
    ) -> Self:
        return cls(
            faultbook_commit=1,
            id=uuid4().hex,
            writer=writer,
            stream=stream,
            partitions=partitions,
            position=after.position,
            digest=after.digest.hex(),
            reaches=(records[-1] if records else after).digest.hex(),
        )

    @classmethod
    def heading(cls, value: bytes) -> Self:
        try:
            return cls.model_validate_json(value.partition(b"\n")[0])
        except ValidationError:
            raise Damaged("It is no commit; if a newer release wrote it, install that.") from None

    @property
    def partition(self) -> int:
        return partition_of(self.stream, self.partitions)

    @property
    def is_empty(self) -> bool:
        return self.reaches == self.digest

    def value(self, records: Sequence[Record]) -> bytes:
        return b"\n".join([self.model_dump_json().encode(), *(record.body for record in records)])

    def records(self, value: bytes) -> list[Record]:
        records, digest = [], bytes.fromhex(self.digest)
        for position, body in enumerate(value.split(b"\n")[1:], self.position + 1):
            records.append(record := record_of(body, digest))
            digest = record.digest
            if (record.stream, record.position) != (self.stream, position):
                raise Damaged(f"Event {position} of {self.stream!r} is out of its place.")
        if digest.hex() != self.reaches:
            raise Damaged("Its events do not match their digest.")
        return records
