"""Keyed hashes that stand in for authors."""

import os
import secrets
from hashlib import blake2b
from pathlib import Path
from tempfile import mkstemp
from typing import Self

from stream_app.errors import ServiceError


class AuthorKey:
    """Without the key, a pseudonym cannot be tested against a guessed name."""

    def __init__(self, secret: str) -> None:
        self._key = blake2b(secret.strip().encode()).digest()
        self.fingerprint = self.digest(b"fingerprint").hex()

    @classmethod
    def from_file(cls, path: Path, create: bool) -> Self:
        """Read a key file, first making it, readable by its owner alone, if `create` allows."""
        if create and not path.exists():
            handle, partial = mkstemp(dir=path.parent, suffix=".key")
            with open(handle, "w", encoding="utf-8") as file:
                print(secrets.token_hex(32), file=file, flush=True)
                os.fsync(handle)
            Path(partial).replace(path)
        if not path.exists():
            raise ServiceError(
                f"The store's key file {path} is gone; restore it or set `author_key`."
            )
        return cls(path.read_text(encoding="utf-8"))

    def digest(self, content: bytes) -> bytes:
        return blake2b(content, key=self._key, digest_size=12).digest()

    def pseudonym(self, source: str, author: str) -> str:
        return self.digest(f"{source}\0{author}".encode()).hex()
