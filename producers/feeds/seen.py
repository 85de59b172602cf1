"""Remember records by short digests, so that none is encoded twice."""

from collections.abc import Iterable
from hashlib import blake2b

_SIZE = 8


def digest(content: bytes) -> bytes:
    return blake2b(content, digest_size=_SIZE).digest()


def unpack(packed: bytes) -> list[bytes]:
    """Split digests that were joined."""
    return [packed[start : start + _SIZE] for start in range(0, len(packed), _SIZE)]


def latest(earlier: Iterable[bytes], later: Iterable[bytes], most: int) -> bytes:
    """Join the `most` digests that were seen last, oldest first.

    >>> latest([b"a", b"b", b"c"], [b"a", b"d"], 3)
    b'cad'
    """
    newest_first = dict.fromkeys(reversed([*earlier, *later]))
    return b"".join(reversed([*newest_first][:most]))
