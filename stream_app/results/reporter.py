"""Queue each result in the transaction that stores it."""

from collections.abc import Sequence

from msgspec import msgpack

from models.events.single_pass import Changes
from producers.lines import Mode
from stream_app.exports.alerts import ALERTS, alert_values
from stream_app.exports.findings import SUMMARIES, summary_values
from stream_app.exports.records import POSTS, REJECTS, post_values, reject_values
from stream_app.exports.request import Request
from stream_app.jobs.summary import Summary
from stream_app.pipeline.records import Entry, Reject
from stream_app.pipeline.windows import Job
from stream_app.results.events import Touched
from stream_app.results.messages import Message, message
from stream_app.results.options import Kind
from stream_app.settings import Settings
from stream_app.store.alerts import Alerts, StoredAlert
from stream_app.store.outbox import Transaction
from stream_app.store.queries import Queries
from stream_app.store.results import ResultQueue

_MESSAGES_A_ROW = 500


class Reporter:
    """One watch's. It does nothing for a kind that has no topic, and so nothing outside a worker.

    Whoever reports on a key holds a lock that covers it, so one key's rows commit in order.
    """

    def __init__(self, connection: Transaction, settings: Settings, name: str, watch: int) -> None:
        self._connection, self._settings = connection, settings
        self._name, self._watch = name, watch
        self._kinds, self._queue = settings.results.topics(), ResultQueue(connection)

    def tracked(
        self, first: int, entries: Sequence[Entry], changes: Changes, voices: Sequence[str]
    ) -> None:
        """Take the posts from number `first`, and what they did to events."""
        if "posts" in self._kinds:
            self._add("posts", self._posts(first, entries, changes, voices))
        if "events" in self._kinds:
            causes = [*zip(changes.events, entries, strict=True)]
            for ending in changes.ended:
                entry = entries[max(ending.sequence - first, 0)]
                causes += [(ending.id, entry), (ending.into, entry)]
            live = {event for event, entry in causes if entry.mode != Mode.REPLAY}
            self._touch({event: event not in live for event, _ in causes if event})

    def all_retired(self, mode: Mode) -> None:
        """Say that the live events are about to retire."""
        if "events" in self._kinds:
            self._touch(dict.fromkeys(self._queue.live_events(self._watch), mode == Mode.REPLAY))

    def touched(self, events: Sequence[int], mode: Mode = Mode.LIVE) -> None:
        """Say that a user has changed these events."""
        if "events" in self._kinds:
            self._touch(dict.fromkeys(events, mode == Mode.REPLAY))

    def corrected(self, event: int) -> None:
        self.touched([event])

    def rejected(self, rejects: Sequence[Reject]) -> None:
        if "rejects" in self._kinds:
            rows = ((r.key, zip(REJECTS.columns, reject_values(r), strict=True)) for r in rejects)
            self._add("rejects", [message("rejects", key.hex(), 1, None, row) for key, row in rows])

    def summarised(self, summary: Summary, job: Job) -> None:
        if "summaries" not in self._kinds:
            return
        replay = job.mode == Mode.REPLAY
        if summary.partial or summary.revised or not summary.volume.posts:
            # No channel gets these, so their jobs have no mode. The watch's latest post decides.
            replay &= Alerts(self._connection, self._watch).vigil().arrived_at is None
        values = summary_values(self._request(), summary)
        fields = [("period", summary.kind), *zip(SUMMARIES.columns, values, strict=True)]
        key = f"{self._name}/{summary.kind}/{summary.start.isoformat()}"
        self._add("summaries", [message("summaries", key, job.number, replay, fields)])

    def alerted(self, stored: StoredAlert, before: StoredAlert | None, mode: Mode) -> None:
        if "alerts" not in self._kinds or (before and _version(before) == _version(stored)):
            return
        values = alert_values(self._request(), self._name, self._watch, stored)
        fields, replay = zip(ALERTS.columns, values, strict=True), mode == Mode.REPLAY
        self._add("alerts", [message("alerts", stored.alert.id, _version(stored), replay, fields)])

    def _posts(
        self, first: int, entries: Sequence[Entry], changes: Changes, voices: Sequence[str]
    ) -> list[Message]:
        request, name, messages = self._request(), self._name, []
        assigned = zip(entries, changes.events_after_merges(), changes.copies, voices, strict=True)
        for sequence, (entry, event, copy, voice) in enumerate(assigned, first):
            post = entry.post
            key = f"{name}/{post.source}/{post.id}/{post.created_at}"
            values = post_values(request, name, post, event, copy, voice)
            fields = zip(POSTS.columns, values, strict=True)
            messages.append(message("posts", key, sequence, entry.mode == Mode.REPLAY, fields))
        return messages

    def _touch(self, events: dict[int, bool]) -> None:
        if events:
            body = msgpack.encode(Touched(self._name, self._watch, events))
            self._queue.add("events", len(events), body)

    def _add(self, kind: Kind, messages: Sequence[Message]) -> None:
        for start in range(0, len(messages), _MESSAGES_A_ROW):
            part = messages[start : start + _MESSAGES_A_ROW]
            self._queue.add(kind, len(part), msgpack.encode(part))

    def _request(self) -> Request:
        settings, queries = self._settings, Queries(self._connection)
        calendar, language = settings.calendar(), settings.results.lang
        return Request(queries, self._name, calendar, language, link=settings.alerts.link)


def _version(stored: StoredAlert) -> int:
    """Both only ever grow."""
    return len(stored.alert.history) + len(stored.alert.events)
