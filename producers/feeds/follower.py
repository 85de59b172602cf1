"""Follow files and folders, and deliver what each poll finds in time order."""

import logging
import time
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from threading import Event

import msgspec

from producers.errors import InputError
from producers.feeds.cursors import Cursors, cursor_name
from producers.feeds.reading import Reading
from producers.feeds.sink import EndingError, Sink
from producers.feeds.trail import Trail
from producers.lines import Record
from producers.ordering import in_time_order

log = logging.getLogger("windvane")

_LEAST_SECONDS, _MOST_SECONDS = 0.5, 30.0
_REST = 4  # times the work of a poll, so that a large rewritten file cannot take a whole core
_STEP = 5000


class _Progress(msgspec.Struct, frozen=True):
    """How far a long poll had come. Sorted records have no offset, so they are counted."""

    limits: dict[str, int] | None = None
    content: str = ""
    delivered: int = 0


class Follower:
    """A source for the Supervisor. With `once`, a file that cannot be read is not waited for."""

    def __init__(
        self, roots: Sequence[Path], reading: Reading, cursors: Cursors, once: bool = False
    ) -> None:
        distinct = {root.resolve(): root for root in roots}
        self.name, self.every = "files", _LEAST_SECONDS
        self._trails = [Trail(root, reading, cursors) for root in distinct.values()]
        self._zone, self._cursors, self._once = reading.zone, cursors, once
        self._key = f"progress-{cursor_name(*distinct)}"
        saved = cursors.load(self._key).get(self._key, "{}")
        self._progress = msgspec.json.decode(saved, type=_Progress)

    @property
    def proven(self) -> bool:
        return any(trail.proven for trail in self._trails)

    def poll(self, sink: Sink, stop: Event) -> None:
        for trail in self._trails:
            trail.begin()
        if self._progress.delivered:
            self._round(sink, stop)
        self._round(sink, stop)
        causes = [cause for trail in self._trails for cause in trail.troubles(self._once)]
        hopeless = causes.pop() if causes and not self.proven else None
        for cause in causes:
            log.warning("%s", cause)
        if hopeless:
            raise InputError(hopeless)

    def _round(self, sink: Sink, stop: Event) -> None:
        content, earlier, started = blake2b(digest_size=16), self._progress, time.thread_time()

        def found() -> Iterator[Record]:
            for record in chain.from_iterable(t.new_records(earlier.limits) for t in self._trails):
                content.update(record.raw or b"")
                yield record

        records = in_time_order(found(), self._zone)
        records = chain([*islice(records, 1)], records)  # all has now been read
        work = time.thread_time() - started
        self.every = min(max(_REST * work, _LEAST_SECONDS), _MOST_SECONDS)
        limits = {key: end for trail in self._trails for key, end in trail.reached().items()}
        delivered = earlier.delivered if earlier.content == content.hexdigest() else 0
        records = islice(records, delivered, None)
        following = next(records, None)
        while following:
            if stop.is_set():
                raise EndingError
            sink.deliver(chain([following], islice(records, _STEP - 1)))
            delivered += _STEP
            if following := next(records, None):
                self._save(_Progress(limits, content.hexdigest(), delivered))
        for trail in self._trails:
            trail.confirm()
        if self._progress.delivered:
            self._save(_Progress())

    def _save(self, progress: _Progress) -> None:
        saved = msgspec.json.encode(progress).decode() if progress.delivered else None
        self._cursors.save({self._key: saved})
        self._progress = progress
