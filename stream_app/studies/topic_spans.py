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
        self._words, self._focus_words = _weights(), _weights()
        self.rows = findings.topics(model, period)
        for row in self.rows:
            if row.merged_into:
                self._into[row.id] = row.merged_into
            for rank, word in enumerate(row.words.split(), 1):
                self._words[row.id][word] += row.posts / rank
                self._focus_words[row.focus or 0][word] += row.posts / rank

    def standing(self, topic: int) -> int:
        """Give the topic that one had become by the period's end."""
        while topic in self._into:
            topic = self._into[topic]
        return topic

    def merged(self, topic: int) -> list[int]:
        """Give the topics that had become this one."""
        return [other for other in self._into if self.standing(other) == topic]

    def merge(self, posts: Counter[int]) -> Counter[int]:
        """Count each topic's posts under the topic that it had become."""
        merged: Counter[int] = Counter()
        for topic, count in posts.items():
            merged[self.standing(topic)] += count
        return merged

    def title(self, topic: int) -> str:
        """Give its leading words over the period; those of the last fit describe only the end."""
        return self._title(self._words[topic], topic)

    def focus_title(self, focus: int) -> str:
        """A focus has the number of the topic that it began with."""
        return self._title(self._focus_words[focus], focus)

    def _title(self, weights: dict[str, float], topic: int) -> str:
        words = sorted(weights, key=lambda word: -weights[word])
        if not words:  # a late post is labelled by a fit from after its time
            life = self._findings.topic_life(self._model, topic)
            words = next((row.words.split() for row in reversed(life) if row.words), [])
        return " ".join(words[:_TITLE_WORDS])


def _weights() -> dict[int, dict[str, float]]:
    return defaultdict(lambda: defaultdict(float))
