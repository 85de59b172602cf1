"""What a query, or each watch, would take from some rows. Nothing is encoded or stored."""

from collections import Counter
from collections.abc import Mapping

from stream_app.pipeline.watches import Matcher, find
from stream_app.query.matching import Scanner
from stream_app.query.parser import parse
from stream_app.query.tokens import normal
from stream_app.query.tree import keywords

_EXCERPT, _AFTER = 140, 60  # characters


class Preview:
    """Its counts cover the texts that it has been shown."""

    def __init__(self, queries: Mapping[str, str | None]) -> None:
        self._queries, self._matcher = queries, Matcher(queries)
        wanted = [word for query in queries.values() if query for word in keywords(parse(query))]
        self._scanner = Scanner(wanted)
        self.read = self.matched = self.unreadable = 0
        self.by_watch = Counter(dict.fromkeys(queries, 0))
        self.by_keyword = Counter(dict.fromkeys(wanted, 0))
        """The matches that hold each keyword."""

    def take(self, text: object) -> list[str]:
        """Count a row's text, and give the watches that it matches."""
        if not isinstance(text, str) or not text.strip():
            self.unreadable += 1
            return []
        self.read += 1
        if watches := self._matcher.matches(text):
            self.matched += 1
            self.by_watch.update(watches)
            self.by_keyword.update(self._scanner.hits(normal(text)).keys())
        return watches

    def excerpt(self, text: str, watch: str) -> str:
        """Give the text, or the part of a long one that holds the watch's first keyword."""
        query = self._queries[watch]
        found = find(query, text) if query else None
        end = min(max(found[1] + _AFTER if found else 0, _EXCERPT), len(text))
        start = max(end - _EXCERPT, 0)
        return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
