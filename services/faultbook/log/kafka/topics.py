"""Creating a store's topics, and telling whether one can be trusted with history."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from kafka import errors
from kafka.admin import ConfigResource

from faultbook.log.kafka.connection import Brokers
from faultbook_schemas.refusal import Damaged, Unavailable

MAX_RECORD = 8 * 2**20
"""Bytes in one record, after compression."""
KEEP_EVERYTHING = {
    "retention.ms": "-1",
    "retention.bytes": "-1",
    "cleanup.policy": "delete",
    "unclean.leader.election.enable": "false",
}


class Topic(NamedTuple):
    name: str
    id: str
    """Kafka gives a new one to a topic that is made again under the same name."""
    partitions: int
    replicas: int


def find(brokers: Brokers, name: str) -> Topic | None:
    return brokers.admin.ask(lambda admin: _described(admin, name))


def create(brokers: Brokers, *, log: bool) -> None:
    """Create the inbox, the dead letters and perhaps the log, where they do not exist."""
    address, partitions = brokers.address, brokers.settings.partitions
    wanted = {address.inbox: partitions, address.dead_letters: 1}
    if log:
        wanted[address.log] = partitions

    def create_missing(admin: Any) -> None:
        missing = {name: n for name, n in wanted.items() if not _described(admin, name)}
        if missing:
            layout = _layout(len(admin.describe_cluster()["brokers"]))
            asked = {name: {"num_partitions": n, **layout} for name, n in missing.items()}
            _raise_errors(admin.create_topics(asked, raise_errors=False)["topics"])
            admin.wait_for_topics(missing, admin.config["request_timeout_ms"])

    brokers.admin.ask(create_missing)


def refuse_if_unsafe(brokers: Brokers, topic: Topic) -> None:
    """Refuse a log topic that could lose history, or has lost its start."""
    settings = brokers.admin.ask(lambda admin: _settings(admin, topic.name))
    if needed := ", ".join(_needed(settings, topic.replicas)):
        raise Unavailable(f"The topic {topic.name} could lose history; set {needed} on it.")
    for partition, start in enumerate(brokers.starts(topic.name, topic.partitions)):
        if start:
            raise Damaged(
                f"The first {start} records of {topic.name}, partition {partition}, are gone; "
                "restore a backup or a `faultbook log salvage` under a new name."
            )


def _layout(nodes: int) -> dict[str, object]:
    replicas = min(3, nodes)
    durable = {"min.insync.replicas": str(min(2, replicas))}
    if replicas == 1:
        durable["flush.messages"] = "1"
    sizes = {"max.message.bytes": str(MAX_RECORD), "compression.type": "producer"}
    return {"replication_factor": replicas, "configs": KEEP_EVERYTHING | durable | sizes}


def _needed(settings: Mapping[str, str], replicas: int) -> Iterator[str]:
    yield from (f"{k}={value}" for k, value in KEEP_EVERYTHING.items() if settings[k] != value)
    on_two_brokers = min(replicas, int(settings["min.insync.replicas"])) >= 2
    if not on_two_brokers and settings["flush.messages"] != "1":
        yield "min.insync.replicas=2" if replicas > 1 else "flush.messages=1"


def _described(admin: Any, name: str) -> Topic | None:
    [topic] = admin.describe_topics([name])
    if topic["error_code"] == errors.UnknownTopicOrPartitionError.errno:
        return None
    _raise_errors([topic])
    replicas = min(len(partition["replica_nodes"]) for partition in topic["partitions"])
    return Topic(name, str(topic["topic_id"]), len(topic["partitions"]), replicas)


def _settings(admin: Any, name: str) -> dict[str, str]:
    # Without "all", what the topic inherits is hidden, such as a retention of seven days.
    described = admin.describe_configs([ConfigResource("topic", name)], config_filter="all")
    if not (settings := described["topic"][name]):
        # That is how kafka-python reports any error. A broker may not know of a new topic yet.
        [topic] = admin.describe_topics([name])
        allowed = topic["authorized_operations"] or ["DESCRIBE_CONFIGS"]
        if "DESCRIBE_CONFIGS" in allowed:
            raise errors.UnknownTopicOrPartitionError
        raise errors.TopicAuthorizationFailedError
    return {key: setting["value"] for key, setting in settings.items()}


def _raise_errors(topics: Collection[Mapping[str, Any]]) -> None:
    for topic in topics:
        if topic["error_code"] not in (errors.NoError.errno, errors.TopicAlreadyExistsError.errno):
            raise errors.for_code(topic["error_code"])
