"""The rate of ingest, beside a bare kafka-python loop that copies the same messages to a topic.

Both read simulated downs and ups of one equipment type from one real broker as a consumer group,
wait until what they wrote is durable, and then commit their offsets. The clock runs from the end of
the first batch to the end of the last, so joining the group counts for neither.
"""

import argparse
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

from kafka import KafkaConsumer, KafkaProducer

from deploy.broker import Cluster
from faultbook import Faultbook
from faultbook.ingest.consumer import Ingest
from faultbook.ingest.inbox import Inbox
from faultbook.ingest.member import BATCH
from faultbook.log.kafka import topics
from faultbook_schemas.events.outage import MachineReport
from tests.kafka.sender import down, send, structured, up

TARGET = 0.25


def bare_loop(servers: str, count: int) -> float:
    """Messages a second. It writes to another store's inbox, which is as durable as a log."""
    target = _new_topics(servers)
    reading = {"auto_offset_reset": "earliest", "enable_auto_commit": False}
    common = {"bootstrap_servers": servers, "metrics_enabled": False}
    with (
        KafkaConsumer("source.inbox", group_id=target, **reading, **common) as consumer,
        # Large batches, since with the default of 16 KiB it would mostly wait for the disk.
        KafkaProducer(acks="all", batch_size=2**19, linger_ms=100, **common) as producer,
    ):
        consumer.topics()
        copied, first = 0, None
        while copied < count:
            batch = [r for part in consumer.poll(60_000, BATCH).values() for r in part]
            sent = [producer.send(f"{target}.inbox", r.value, r.key, r.headers, 0) for r in batch]
            producer.flush()
            copied += sum(future.get().offset >= 0 for future in sent)
            consumer.commit()
            first = first or (copied, time.perf_counter())
        assert first and copied == count
        return (count - first[0]) / (time.perf_counter() - first[1])


def ingest(servers: str, store: str, count: int) -> float:
    with (
        Faultbook(store) as book,
        Inbox(book, f"kafka://{servers}/source") as inbox,
        ThreadPoolExecutor(1) as pool,
    ):
        worker = Ingest(book, inbox)
        working = pool.submit(worker.run, until_idle=True)

        def when(stored: int) -> tuple[int, float]:
            while worker.counts["stored"] < stored and not working.done():
                time.sleep(0.01)
            return worker.counts["stored"], time.perf_counter()

        (first, began), (_, ended) = when(1), when(count)
        working.result()
        assert sum(1 for _ in book.history("press").events(MachineReport)) == count
    return (count - first) / (ended - began)


def _new_topics(servers: str, name: str | None = None) -> str:
    name = name or uuid4().hex
    with Faultbook(f"kafka://{servers}/{name}") as book, Inbox(book) as inbox:
        topics.create(inbox.brokers, log=False)
    return name


def measure(servers: str, folder: Path, count: int, runs: int) -> dict[str, list[float]]:
    os.environ["FAULTBOOK_KAFKA_FOLDER"] = str(folder / "copies")
    _new_topics(servers, "source")
    past = range(-count // 2, 0)
    events = (event(number) for number in past for event in (down, up))
    messages = (structured(event) | {"key": event["data"]["machine"]} for event in events)
    send(servers, "source.inbox", messages, queue_buffering_max_messages=count)
    contenders: dict[str, Callable[[], float]] = {
        "Bare kafka-python loop": lambda: bare_loop(servers, count),
        "Ingest into Kafka": lambda: ingest(servers, f"kafka://{servers}/{uuid4().hex}", count),
        "Ingest into SQLite": lambda: ingest(servers, str(folder / uuid4().hex), count),
    }
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, contender in contenders.items():
            rates[name].append(contender())
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="400,000 messages, in place of 50,000")
    count = 400_000 if parser.parse_args().full else 50_000
    with TemporaryDirectory(prefix="faultbook-") as folder, Cluster(Path(folder)) as cluster:
        rates = measure(cluster.servers, Path(folder), count, runs=3)
    peer = median(next(iter(rates.values())))
    print(f"| {count:,} messages | A second, median of 3 | Range | Of the bare loop | Target |")
    print("|---|---|---|---|---|")
    for number, (name, runs) in enumerate(rates.items()):
        figures = f"{median(runs):,.0f} | {min(runs):,.0f} to {max(runs):,.0f}"
        print(f"| {name} | {figures} | {median(runs) / peer:.2f} | {TARGET if number else ''} |")


if __name__ == "__main__":
    main()
