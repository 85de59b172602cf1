"""How much one input may hold. docs/inputs.md lists the same."""

from collections.abc import Callable

from producers.errors import InputError, RejectError

MAX_RECORD_BYTES = 512 * 1024
MAX_DEPTH = 100
MAX_COLUMNS = 2000
MAX_UNPACKING = 250
"""Times its own size. Crawlers' files reach about 10, and deflate's ceiling is 1,032."""

_ALWAYS_UNPACKED = 4 << 20


def oversized() -> RejectError:
    return RejectError("oversized", f"the record is over {MAX_RECORD_BYTES:,} bytes")


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has over {MAX_COLUMNS:,} columns; keep those of the posts.")


class Unpacking:
    """Counts what comes out of a packed file, and refuses it once that is out of all proportion."""

    def __init__(self, name: str, packed: Callable[[], int]) -> None:
        """`packed` gives the bytes that have gone in."""
        self._name, self._packed = name, packed
        self._size, self._allowed = 0, _ALWAYS_UNPACKED

    def add(self, size: int) -> None:
        self._size += size
        if self._size > self._allowed:
            self._allowed = _ALWAYS_UNPACKED + MAX_UNPACKING * self._packed()
            if self._size > self._allowed:
                raise InputError(
                    f"{self._name} unpacks to over {MAX_UNPACKING} times its size; "
                    "if it really holds posts, save them as plain CSV or JSON Lines."
                )
