"""How both shells wait out a failure that may pass."""

import logging
import time
from collections.abc import Callable

log = logging.getLogger("windvane")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0


class Patience:
    """The pauses between the attempts at one batch. There is no last attempt."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE

    def after(self, error: Exception) -> float:
        """Log the failure, and give the seconds to wait."""
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        log.warning("Paused, and trying again in %.1f s: %s", pause, error)
        return pause


def patiently[Result](
    attempt: Callable[[], Result], passing: tuple[type[Exception], ...]
) -> Result:
    patience = Patience()
    while True:
        try:
            return attempt()
        except passing as error:
            time.sleep(patience.after(error))
