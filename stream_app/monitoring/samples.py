"""The catalogue of the store's metrics, and a sheet on which one reading fills them in."""

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

# Every name starts with `windvane_`, and one that ends in `_total` is a counter.
CATALOGUE = {
    "store_up": "1 if the store answers.",
    "store_read_timestamp_seconds": "When this process last read the store's figures.",
    "store_inputs_total": "What became of all the store's input.",
    "store_rejects_total": "The store's rejects, by cause.",
    "jobs_waiting": "Window jobs in the queue.",
    "outbox_waiting_messages": "Messages that wait for a channel.",
    "outbox_oldest_age_seconds": "How long the oldest has waited.",
    "outbox_finished_total": "Messages delivered, or given up.",
    "outbox_consecutive_failures": "Attempts that have failed since the last success.",
    "outbox_stopped": "1 if the channel answered that it is gone.",
    "results_waiting_messages": "Results that wait for Kafka.",
    "results_oldest_age_seconds": "How long the oldest has waited.",
    "alerts_open": "Alerts that are not resolved.",
    "watch_posts_total": "All the posts of a watch.",
    "watch_time_seconds": "A watch's event time, which its periods follow.",
    "period_posts": "A watch's posts in a period, by sentiment.",
    "period_copies": "The copies among them.",
    "period_sentiment_score": "Their mean score, from -1 to 1.",
    "forecast_posts": "The posts forecast for a coming window.",
    "forecast_negative_ratio": "The negative share forecast for it.",
    "forecast_start_timestamp_seconds": "When that window starts.",
    "focus_window_timestamp_seconds": "When the window that the foci describe starts.",
    "focus_share_ratio": "A leading focus's share of the window's posts.",
    "focus_info": "The focus at a rank.",
    "named_focus_share_ratio": "A named focus's share of the window's posts.",
    "event_posts": "A top event's recent posts.",
    "event_negative_ratio": "The negative share of those that are scored.",
    "event_info": "The event at a rank.",
}


class Samples:
    def __init__(self) -> None:
        self._families: dict[str, Metric] = {}

    def add(self, name: str, value: float, /, **labels: object) -> None:
        full = f"windvane_{name}"
        if name not in self._families:
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            self._families[name] = kind(full, CATALOGUE[name])
        self._families[name].add_sample(full, {k: str(v) for k, v in labels.items()}, value)

    def families(self) -> list[Metric]:
        return [*self._families.values()]
