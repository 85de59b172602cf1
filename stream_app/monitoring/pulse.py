"""One process's work, as its shell reports it: the source of its metrics and of its health."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from math import inf
from typing import Literal

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from stream_app.pipeline.records import Counts

Stage = Literal["enrich", "track", "jobs", "results"]

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)


@dataclass
class _Progress:
    waiting_since: float | None = None
    """Since when the stage has had work, and finished none."""
    backlog: int | None = 0
    excused_at: float = -inf
    """When an attempt last failed, or Kafka did not answer."""


class Pulse:
    """Any thread may report."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        self._progress: dict[Stage, _Progress] = {}
        self._durations = Histogram(
            "windvane_stage_duration_seconds",
            "The time that a stage took over one batch or job.",
            ["stage"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._items = Counter(
            "windvane_stage_items", "Posts, jobs or messages done.", ["stage"], registry=registry
        )
        self._failures = Counter(
            "windvane_stage_failures", "Attempts that failed.", ["stage"], registry=registry
        )
        self._outcomes = Counter(
            "windvane_inputs", "What became of each input.", ["outcome"], registry=registry
        )
        self._lags = Gauge(
            "windvane_lag_messages",
            "Kafka messages that wait in this process's partitions.",
            ["stage"],
            registry=registry,
        )
        self._delays = Histogram(
            "windvane_ingest_delay_seconds",
            "From the arrival of a batch's oldest post to its commit.",
            buckets=_SECONDS,
            registry=registry,
        )
        self.committed(Counts(), None)

    @contextmanager
    def working(self, stage: Stage, items: int) -> Iterator[None]:
        """Time one attempt. After a failed one, the stage still has work waiting."""
        progress, start = self._of(stage), time.monotonic()
        progress.waiting_since = progress.waiting_since or start
        try:
            yield
        except Exception:
            self._failures.labels(stage).inc()
            progress.excused_at = time.monotonic()
            raise
        end = time.monotonic()
        progress.waiting_since = None if progress.backlog == 0 else end
        self._durations.labels(stage).observe(end - start)
        self._items.labels(stage).inc(items)

    def idle(self, stage: Stage) -> None:
        """Say that no work waits, as when another process has done what failed here."""
        self._of(stage).waiting_since = None

    def committed(self, counts: Counts, delay: float | None) -> None:
        for outcome, count in asdict(counts).items():
            self._outcomes.labels(outcome).inc(count)
        if delay is not None:
            self._delays.observe(max(delay, 0.0))

    def behind(self, stage: Stage, messages: int | None) -> None:
        """Give what waits on Kafka and is not yet acknowledged, or None if it does not answer."""
        progress = self._of(stage)
        progress.backlog = messages
        since = progress.waiting_since or time.monotonic()
        progress.waiting_since = None if messages == 0 else since
        if messages is None:
            progress.excused_at = time.monotonic()
        else:
            self._lags.labels(stage).set(messages)

    def stalls(self) -> dict[Stage, float]:
        """Give the seconds for which each stage has had work and finished none. Idle is 0."""
        now = time.monotonic()
        return {stage: now - (own.waiting_since or now) for stage, own in [*self._progress.items()]}

    def hangs(self) -> dict[Stage, float]:
        """Give the part of each stall for which there is no outside cause.

        A stage that keeps failing and retrying, or cannot reach Kafka, is waiting out an outage.
        """
        now = time.monotonic()
        return {
            stage: min(seconds, now - self._progress[stage].excused_at)
            for stage, seconds in self.stalls().items()
        }

    def _of(self, stage: Stage) -> _Progress:
        if stage not in self._progress:
            for metric in (self._failures, self._items, self._durations):
                metric.labels(stage)  # so that a rate sees the first one
        return self._progress.setdefault(stage, _Progress())
