"""Turn track's notes of which events changed into one message for each, as it now stands.

Describing an event reads up to 200 posts. So notes are gathered in rounds, small events are passed
over, and a description is kept until its event has grown by half or has retired.
"""

import time
from collections.abc import Iterator
from functools import partial

from msgspec import Struct, msgpack

from stream_app.exports.records import EVENTS, event_values
from stream_app.exports.request import Request
from stream_app.names import event_name
from stream_app.results.messages import Message, message
from stream_app.settings import Settings
from stream_app.store.corrections import Corrections
from stream_app.store.outbox import Transaction
from stream_app.store.queries import EventSummary, Queries
from stream_app.store.queue import JobQueue
from stream_app.store.results import ResultQueue

_ROWS_A_ROUND = 5000
_EVENTS_A_QUERY = 500
_SLICE_SECONDS = 0.15  # for which posts and alerts may have to wait
_SHARE_OF_A_CORE = 0.015
_SHORTEST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0
_GROWTH = 1.5
_REMEMBERED = 4096


class Touched(Struct, frozen=True, array_like=True):
    """Maps each event that a batch changed to whether only replayed posts did so."""

    name: str
    watch: int
    events: dict[int, bool]


class EventRounds:
    """A round is worked in slices, and its rows may go once the last slice is confirmed."""

    def __init__(self, settings: Settings) -> None:
        self._calendar, self._least = settings.calendar(), settings.results.least_event_posts
        self._described: dict[tuple[int, int], EventSummary] = {}
        self._corrections = 0
        self._rows: list[int] = []
        self._left: dict[tuple[str, int], dict[int, bool]] = {}
        self._cost = self._next_round = 0.0

    @property
    def under_way(self) -> bool:
        return bool(self._rows)

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next_round

    def abandon(self) -> None:
        """Forget the round, whose rows are still queued."""
        self._rows, self._left, self._cost = [], {}, 0.0

    def next_slice(self, connection: Transaction) -> tuple[list[Message], list[int]]:
        """Give some messages and, with the last of a round, the numbers of its rows."""
        start, deadline = time.thread_time(), time.monotonic() + _SLICE_SECONDS
        if not self._rows:
            self._begin(connection)
        messages = []
        for update in self._updates(connection):
            messages.append(update)
            if time.monotonic() > deadline:
                break
        self._cost += time.thread_time() - start
        if self._left:
            return messages, []
        rows = self._rows
        pause = min(max(self._cost / _SHARE_OF_A_CORE, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        self._next_round = time.monotonic() + (pause if len(rows) < _ROWS_A_ROUND else 0)
        self.abandon()
        return messages, rows

    def _begin(self, connection: Transaction) -> None:
        for number, body in ResultQueue(connection).oldest_of("events", _ROWS_A_ROUND):
            touched = msgpack.decode(body, type=Touched)
            left = self._left.setdefault((touched.name, touched.watch), {})
            for event, replay in touched.events.items():
                left[event] = replay and left.get(event, True)
            self._rows.append(number)

    def _updates(self, connection: Transaction) -> Iterator[Message]:
        """An event is struck off as its message is given, so the caller may stop at any one."""
        request = Request(Queries(connection), None, self._calendar)
        sequences, corrections = JobQueue(connection).sequences(), Corrections(connection).applied()
        if corrections != self._corrections:
            self._corrections, self._described = corrections, {}
        for (name, watch), left in [*self._left.items()]:
            version = sequences[name] + corrections  # either changes an event
            while chunk := [*left][:_EVENTS_A_QUERY]:
                for event, fields in self._fields(request, name, watch, chunk):
                    key = event_name(name, event)
                    yield message("events", key, version, left.pop(event), fields.items())
                for event in chunk:
                    left.pop(event, None)
            del self._left[name, watch]

    def _fields(
        self, request: Request, name: str, watch: int, events: list[int]
    ) -> Iterator[tuple[int, dict[str, object]]]:
        roots = request.queries.roots(watch, events)
        for event, root in roots.items():
            if root != event:  # whatever its size, since posts have gone out with its id
                self._described.pop((watch, event), None)
                fields: dict[str, object] = {"id": event_name(name, event), "watch": name}
                yield event, fields | {"merged_into": event_name(name, root)}
        for summary in request.queries.events(
            watch, among=events, least=self._least, recall=partial(self._recall, watch)
        ):
            self._remember(watch, summary)
            values = event_values(request, name, watch, summary)
            fields = dict(zip(EVENTS.columns, values, strict=True))
            yield summary.id, fields | {"merged_into": None}

    def _recall(self, watch: int, event: int, posts: int) -> EventSummary | None:
        earlier = self._described.get((watch, event))
        return earlier if earlier and posts < _GROWTH * earlier.posts else None

    def _remember(self, watch: int, summary: EventSummary) -> None:
        kept = self._recall(watch, summary.id, summary.posts) or summary
        self._described.pop((watch, summary.id), None)
        if not summary.retired:
            self._described[watch, summary.id] = kept
        if len(self._described) > _REMEMBERED:
            del self._described[next(iter(self._described))]
