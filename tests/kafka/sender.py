"""A factory system, played by librdkafka, which shares no code with Faultbook's client."""

import json
from datetime import UTC, datetime, timedelta

from confluent_kafka import Producer

START = datetime(2026, 3, 2, tzinfo=UTC)


def down(number, **data):
    """Outage `number` starts after that many hours, on one of 20 presses, for half an hour."""
    return _event("down", number, START + timedelta(hours=number), data)


def up(number, **data):
    return _event("up", number, START + timedelta(hours=number + 0.5), data)


def _event(kind, number, time, data):
    return {
        "specversion": "1.0",
        "id": f"{kind}-{number}",
        "source": "urn:mes:line-3",
        "type": f"faultbook.machine.{kind}.v1",
        "time": time.isoformat(),
        "data": {"equipment_type": "press", "machine": f"P-{number % 20:02}", **data},
    }


def structured(event):
    headers = [("content-type", b"application/cloudevents+json")]
    return {"value": json.dumps(event).encode(), "headers": headers}


def binary(event):
    headers = [(f"ce_{name}", value.encode()) for name, value in event.items() if name != "data"]
    return {"value": json.dumps(event["data"]).encode(), "headers": headers}


def producer(servers, **settings):
    options = {"bootstrap.servers": servers, "enable.idempotence": True, "log_level": 0}
    return Producer(options | {name.replace("_", "."): value for name, value in settings.items()})


def send(servers, topic, messages, **settings):
    """Each message holds the arguments of `Producer.produce`. All are delivered on return."""
    sender, errors = producer(servers, **settings), []
    sender.list_topics(topic, timeout=30)
    for message in messages:
        sender.produce(topic, on_delivery=lambda error, _: errors.append(error), **message)
    assert sender.flush(60) == 0
    assert not any(errors), errors
