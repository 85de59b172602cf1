"""Poll each live source on a thread of its own, so that a dead one delays no other."""

import logging
import random
import time
from collections.abc import Sequence
from threading import Event, Thread
from typing import Protocol

from producers.errors import InputError
from producers.feeds.errors import FeedError
from producers.feeds.sink import EndingError, Sink, UnconfirmedError

log = logging.getLogger("windvane")

_LONGEST_PAUSE = 600.0
_SINK_SECONDS = 5.0
_STOP_SECONDS = 5.0


class Source(Protocol):
    name: str
    every: float
    """The seconds between two polls."""

    @property
    def proven(self) -> bool:
        """Whether it has ever been read, in this run or an earlier one."""

    def poll(self, sink: Sink, stop: Event) -> None:
        """Deliver what is new, then save the cursor. What it raises is logged."""


class Supervisor:
    """A failure is logged and tried again, ever more slowly.

    The sources end only if all are hopeless: never read, and failing for a lasting cause.
    With `once`, each is polled one time.
    """

    def __init__(self, sources: Sequence[Source], sink: Sink, once: bool = False) -> None:
        self._sources, self._sink, self._once = sources, sink, once
        self._stop = Event()
        self._threads = [
            Thread(target=self._repeat, args=[source], name=f"feed {source.name}", daemon=True)
            for source in sources
        ]
        self._faults: dict[Source, str] = {}
        self.failures = dict.fromkeys((source.name for source in sources), 0)
        """Each source's failed polls since its last good one."""

    def run(self) -> None:
        """Return when stopped, or after the one round. Raises InputError if that is a failure."""
        for thread in self._threads:
            thread.start()
        if self._once:
            for thread in self._threads:
                thread.join()
        else:
            self._stop.wait()
        if self._faults and (self._once or len(self._faults) == len(self._sources)):
            raise InputError(next(iter(self._faults.values())))

    def stop(self) -> None:
        """Give each source a moment to save the cursor of what has just been confirmed."""
        self._stop.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            if thread.ident is not None:
                thread.join(max(deadline - time.monotonic(), 0))

    def _repeat(self, source: Source) -> None:
        pause = self._attempt(source)
        while not (self._once or self._stop.wait(pause)):
            pause = self._attempt(source)

    def _attempt(self, source: Source) -> float:
        """Give the seconds to wait before the next."""
        try:
            source.poll(self._sink, self._stop)
        except EndingError:
            return _SINK_SECONDS
        except UnconfirmedError as error:
            return self._failed(source, FeedError(f"must wait, as {error}"), _SINK_SECONDS)
        except InputError as error:
            return self._failed(source, FeedError(f"cannot be read: {error}", lasting=True))
        except FeedError as error:
            return self._failed(source, error)
        except Exception as error:  # one strange answer must not end the feed
            log.debug("The feed `%s` failed.", source.name, exc_info=True)
            return self._failed(source, FeedError(f"could not be read ({type(error).__name__})"))
        if self.failures[source.name]:
            log.warning("The feed `%s` works again.", source.name)
        self.failures[source.name] = 0
        self._faults.pop(source, None)
        return source.every

    def _failed(self, source: Source, error: FeedError, fixed: float | None = None) -> float:
        if self._stop.is_set():
            return 0
        failures = self.failures[source.name] = self.failures[source.name] + 1
        pause = min(source.every * 2 ** min(failures - 1, 20), _LONGEST_PAUSE)
        pause = fixed or max(max(pause, source.every) * random.uniform(1, 1.2), error.wait)
        sentence = f"The feed `{source.name}` {str(error).rstrip('.')}."
        if self._once or (error.lasting and not source.proven):
            self._faults[source] = sentence
        if self._once:
            if next(iter(self._faults)) is not source:  # `wait` raises the first
                log.warning("%s", sentence)
        elif len(self._faults) == len(self._sources):
            self._stop.set()
        else:
            log.warning("%s Trying again in %.0f s.", sentence, pause)
        return pause
