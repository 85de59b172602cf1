"""End an endless run in good order on Ctrl-C or SIGTERM."""

import signal
from _thread import interrupt_main
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer

_STOP_SECONDS = 20


@contextmanager
def stopping_gently(stop: Callable[[], None]) -> Iterator[list[int]]:
    """Call `stop`, which must not block, at the first signal. Gives the signals received.

    A second signal raises KeyboardInterrupt, and so does a stop that takes too long.
    """
    received: list[int] = []
    deadline = Timer(_STOP_SECONDS, interrupt_main, [signal.SIGTERM])
    deadline.daemon = True

    def handle(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 1:
            raise KeyboardInterrupt
        deadline.start()
        stop()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        deadline.cancel()
        for number, handler in before.items():
            signal.signal(number, handler)


def interrupt() -> None:
    """A `stop` for work that tidies up as KeyboardInterrupt passes through it."""
    raise KeyboardInterrupt
