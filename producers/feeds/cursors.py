"""How far each feed has been read. A cursor is saved only after its posts are durable."""

import json
import os
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from typing import Protocol

from producers.errors import InputError
from producers.feeds.sink import UnconfirmedError


class Cursors(Protocol):
    """Named strings."""

    def load(self, prefix: str) -> dict[str, str]:
        """Give those whose names start with `prefix`."""

    def save(self, cursors: Mapping[str, str | None]) -> None:
        """None deletes. Raises UnconfirmedError if it may work later."""


def cursor_name(*parts: object) -> str:
    """Name a cursor by what it follows, without repeating a URL that may be a secret."""
    return blake2b(ascii(parts).encode(), digest_size=10).hexdigest()


class CursorFolder:
    """The cursors of a process with no store. Processes with different feeds may share it.

    Names that agree up to their first `/` share a file, which is replaced whole.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, Lock()

    def load(self, prefix: str) -> dict[str, str]:
        found = self._read(prefix.partition("/")[0])
        return {name: value for name, value in found.items() if name.startswith(prefix)}

    def save(self, cursors: Mapping[str, str | None]) -> None:
        with self._lock:
            for group in {name.partition("/")[0] for name in cursors}:
                own = {name: cursors[name] for name in cursors if name.partition("/")[0] == group}
                merged = {**self._read(group), **own}
                self._write(group, {name: v for name, v in merged.items() if v is not None})

    def _read(self, group: str) -> dict[str, str]:
        file = self._folder / f"{group}.json"
        try:
            return dict(json.loads(file.read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise InputError(f"{file} is damaged; delete it, as repeats are dropped.") from None

    def _write(self, group: str, cursors: dict[str, str]) -> None:
        draft = self._folder / f"{group}.{os.getpid()}.tmp"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="ascii") as file:
                json.dump(cursors, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._folder / f"{group}.json")
        except OSError as error:
            raise UnconfirmedError(
                f"{self._folder} cannot be written ({error.strerror}); name another with --state"
            ) from None
