"""Gather what /metrics shows besides the pulse's own counters."""

import time
from collections.abc import Iterator
from importlib.metadata import version

from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from stream_app.monitoring.backlogs import Backlogs
from stream_app.monitoring.errand import Errand
from stream_app.monitoring.health import Health
from stream_app.monitoring.opinion import read_opinion
from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.rankings import Rankings
from stream_app.monitoring.samples import Samples
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.gauges import Gauges

_READ_SECONDS = 4  # with the health check's wait, well inside Prometheus's 10 s for a scrape


class ProgressCollector(Collector):
    def __init__(self, pulse: Pulse, stall_seconds: float) -> None:
        self._pulse, self._limit, self._version = pulse, stall_seconds, version("windvane")

    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("windvane_build", "The release.", {"version": self._version})
        yield GaugeMetricFamily(
            "windvane_stall_limit_seconds", "The stall at which health fails.", self._limit
        )
        stalls = GaugeMetricFamily(
            "windvane_stage_stall_seconds",
            "How long a stage has had work and finished none.",
            labels=["stage"],
        )
        for stage, seconds in self._pulse.stalls().items():
            stalls.add_metric([stage], seconds)
        yield stalls


class StoreCollector(Collector):
    """A slow store gives its last figures, and one that is down gives none but `store_up`."""

    def __init__(self, store: Store, settings: Settings, health: Health) -> None:
        self._store, self._health, self._wanted = store, health, settings.http.store_metrics
        self._backlogs = Backlogs([channel.name for channel in settings.channels])
        self._rankings = Rankings(settings)
        self._reading = Errand(self._read, _READ_SECONDS)

    def collect(self) -> Iterator[Metric]:
        state, up = Samples(), self._health.store_answers()
        state.add("store_up", up)
        yield from state.families()
        if up and self._wanted:
            yield from self._reading.ask(stale=True) or ()

    def _read(self) -> list[Metric]:
        samples = Samples()
        samples.add("store_read_timestamp_seconds", time.time())
        with self._store.read() as connection:
            self._backlogs.read(connection, samples)
            gauges = Gauges(connection)
            for watch in gauges.watches():
                read_opinion(gauges, watch, samples)
                self._rankings.read(gauges, watch, samples)
        return samples.families()
