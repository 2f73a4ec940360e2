"""Ingest's figures for Prometheus."""

from collections.abc import Collection, Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from faultbook.ingest.inbox import Inbox
from faultbook_schemas.refusal import Unavailable


class Lag(Collector):
    """Ingest's lag. The broker is asked at each scrape, so it is true even when ingest is stuck."""

    def __init__(self, inbox: Inbox, topics: Collection[str] = ()) -> None:
        self._inbox, self._topics = inbox, topics

    def describe(self) -> list[Metric]:
        """Describe nothing, or registering the collector would ask the broker."""
        return []

    def collect(self) -> Iterator[Metric]:
        lag = GaugeMetricFamily(
            "faultbook_ingest_lag", "Messages not yet taken in", labels=["topic", "partition"]
        )
        try:
            for (topic, partition), behind in self._inbox.lag(self._topics).items():
                lag.add_metric([topic, str(partition)], behind)
            answered = True
        except Unavailable:
            answered = False
        yield lag
        yield GaugeMetricFamily("faultbook_inbox_up", "Whether the brokers answer", answered)


class Outcomes(Collector):
    def __init__(self, counts: Mapping[str, int]) -> None:
        self._counts = counts

    def collect(self) -> Iterator[Metric]:
        messages = CounterMetricFamily(
            "faultbook_ingest_messages", "Messages that this process took", labels=["outcome"]
        )
        for outcome, count in self._counts.items():
            messages.add_metric([outcome], count)
        yield messages
