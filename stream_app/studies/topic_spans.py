"""A stream's topics over a period, through which they merge and their words drift."""

from collections import Counter, defaultdict

from stream_app.pipeline.windows import Period
from stream_app.store.findings import Findings

_TITLE_WORDS = 5


class TopicSpan:
    """One model's topics, as the fits in force during `period` saw them."""

    def __init__(self, findings: Findings, model: str, period: Period) -> None:
        self._findings, self._model = findings, model
        self._into: dict[int, int] = {}
        self._words: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for row in findings.topics(model, period):
            if row.merged_into:
                self._into[row.id] = row.merged_into
            for rank, word in enumerate(row.words.split(), 1):
                self._words[row.id][word] += row.posts / rank

    def merge(self, posts: Counter[int]) -> Counter[int]:
        """Count each topic's posts under the topic that it had become by the period's end."""
        merged: Counter[int] = Counter()
        for topic, count in posts.items():
            while topic in self._into:
                topic = self._into[topic]
            merged[topic] += count
        return merged

    def title(self, topic: int) -> str:
        """Give its leading words over the period; those of the last fit describe only the end."""
        weights = self._words[topic]
        words = sorted(weights, key=lambda word: -weights[word])
        # A late post is labelled by a fit from after its time.
        return " ".join((words or self._findings.topic_words(self._model)[topic])[:_TITLE_WORDS])
