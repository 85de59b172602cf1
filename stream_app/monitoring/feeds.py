"""The live feeds' failures, as a metric."""

from collections.abc import Iterator, Mapping

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector


class FeedCollector(Collector):
    def __init__(self, failures: Mapping[str, int]) -> None:
        self._failures = failures

    def collect(self) -> Iterator[GaugeMetricFamily]:
        family = GaugeMetricFamily(
            "windvane_feed_consecutive_failures",
            "Polls of a feed that have failed since its last good one.",
            labels=["feed"],
        )
        for name, count in self._failures.items():
            family.add_metric([name], count)
        if self._failures:
            yield family
