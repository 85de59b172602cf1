"""How far each feed has been read. A cursor is saved only after its posts are durable."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Protocol


class Cursors(Protocol):
    """Named strings."""

    def load(self, prefix: str) -> dict[str, str]:
        """Give those whose names start with `prefix`."""

    def save(self, cursors: Mapping[str, str | None]) -> None:
        """Save all or none. None deletes. Raises UnconfirmedError if it may work later."""


def cursor_name(*parts: object) -> str:
    """Name a cursor by what it follows, without repeating a URL that may be a secret."""
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()
