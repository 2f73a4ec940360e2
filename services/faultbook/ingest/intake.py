"""Storing a batch of messages so that a bad one costs only itself."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from faultbook import publishing
from faultbook.book import Faultbook
from faultbook.ingest.messages import Message, read_message
from faultbook_schemas.inbound import Inbound
from faultbook_schemas.mapping import MessageMapping
from faultbook_schemas.refusal import Clash, Damaged, Refusal, Unavailable

T = TypeVar("T")
logger = logging.getLogger("faultbook.ingest")


@dataclass
class Intake:
    """What became of one batch."""

    counts: Counter[str] = field(default_factory=Counter)
    refused: list[tuple[Message, str]] = field(default_factory=list)

    def refuse(self, message: Message, reason: Refusal) -> None:
        self.refused.append((message, str(reason)))
        self.counts["dead"] += 1


def take_in(
    book: Faultbook, messages: Sequence[Message], mappings: Mapping[str, MessageMapping]
) -> Intake:
    intake, good = Intake(), []
    for message in messages:
        event = _read(message, mappings)
        if isinstance(event, Refusal):
            intake.refuse(message, event)
        elif event:
            good.append((message, event))
        else:
            intake.counts["ignored"] += 1
    _store(book, good, intake)
    return intake


def are_stored(
    book: Faultbook, messages: Sequence[Message], mappings: Mapping[str, MessageMapping]
) -> Iterator[bool]:
    """For each message that is an event: whether the store holds it."""
    table = book.log.table
    for message in messages:
        if isinstance(event := _read(message, mappings), Inbound):
            yield bool(table.find(table.streams(), event.source, [event.id]))


def _read(message: Message, mappings: Mapping[str, MessageMapping]) -> Inbound | Refusal | None:
    mapping = mappings.get(message.first_topic) if mappings else None
    if mapping and not message.value and not message.header("ce_type"):
        return None  # A tombstone only tells Kafka to forget a key.
    return _or_refusal(partial(read_message, message, mapping))


def _store(book: Faultbook, batch: Sequence[tuple[Message, Inbound]], intake: Intake) -> None:
    """Publish a batch. If it is refused, publish it in parts until the bad messages are found."""
    events = [event for _, event in batch]
    answer = _or_refusal(partial(publishing.publish, book, events))
    if not isinstance(answer, Refusal):
        intake.counts.update(stored=answer.stored, repeated=answer.repeated)
        for notice in answer.notices:
            logger.warning("%s", notice)
    elif len(batch) == 1:
        intake.refuse(batch[0][0], answer)
    elif isinstance(answer, Clash) and (clashes := publishing.clashes(book, events)):
        for index, clash in clashes.items():
            intake.refuse(batch[index][0], clash)
        _store(book, [pair for index, pair in enumerate(batch) if index not in clashes], intake)
    else:
        _store(book, batch[: len(batch) // 2], intake)
        _store(book, batch[len(batch) // 2 :], intake)


def _or_refusal(work: Callable[[], T]) -> T | Refusal:
    """The work's result or its refusal. A fault of the store or the host is raised instead."""
    try:
        return work()
    except (Unavailable, Damaged, OSError, MemoryError):
        raise
    except Refusal as refusal:
        return refusal
    except Exception as error:
        # A bug must not stop the plant's feed. The message can be sent again after an upgrade.
        logger.exception("Faultbook failed on a message.")
        return Refusal(f"Faultbook failed on it ({type(error).__name__}); please report this")
