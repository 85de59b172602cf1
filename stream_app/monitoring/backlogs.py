"""The store's counts and queues, as metrics."""

import time
from collections.abc import Sequence
from dataclasses import asdict

from stream_app.monitoring.samples import Samples
from stream_app.store.gauges import Gauges, RejectTally
from stream_app.store.outbox import ChannelState, Transaction, channel_states

# Given as 0 from the start, so that a rate sees the first reject of each kind.
_CAUSES = (
    *("bad_batch", "bad_field", "bad_json", "bad_row", "bad_time", "model_failed"),
    *("no_text", "no_time", "oversized", "tombstone"),
)


class Backlogs:
    def __init__(self, channels: Sequence[str]) -> None:
        self._channels = dict.fromkeys(channels, ChannelState())
        self._rejects = RejectTally()

    def read(self, connection: Transaction, samples: Samples) -> None:
        gauges = Gauges(connection)
        for outcome, count in asdict(gauges.counts()).items():
            samples.add("store_inputs_total", count, outcome=outcome)
        self._rejects = gauges.rejects(self._rejects)
        for cause in sorted({*_CAUSES, *self._rejects.causes}):
            samples.add("store_rejects_total", self._rejects.causes[cause], cause=cause)
        jobs = gauges.jobs()
        for watch in gauges.watches():
            samples.add("jobs_waiting", jobs.get(watch.id, 0), watch=watch.name)
        messages, oldest = gauges.results()
        samples.add("results_waiting_messages", messages)
        samples.add("results_oldest_age_seconds", _age(oldest and oldest / 1000))
        for name, state in (self._channels | channel_states(connection)).items():
            _add_channel(samples, name, state)


def _add_channel(samples: Samples, name: str, state: ChannelState) -> None:
    oldest = state.oldest_waiting.timestamp() if state.oldest_waiting else None
    samples.add("outbox_waiting_messages", state.waiting, channel=name)
    samples.add("outbox_oldest_age_seconds", _age(oldest), channel=name)
    samples.add("outbox_finished_total", state.delivered, channel=name, state="delivered")
    samples.add("outbox_finished_total", state.given_up, channel=name, state="given_up")
    samples.add("outbox_consecutive_failures", state.failures, channel=name)
    samples.add("outbox_stopped", state.stopped, channel=name)


def _age(since: float | None) -> float:
    return max(time.time() - since, 0.0) if since else 0.0
