"""Read an HTTP body, asked for or posted, without ever holding more than a limit."""

import zlib
from collections.abc import AsyncIterable, Mapping

MAX_BODY_BYTES = 8 << 20
MAX_BODY_POSTS = 10_000
_MAX_BRACKETS = 500_000  # or 8 MiB of {} would be decoded into 300 MB
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class BodyError(Exception):
    """The message completes "The body ...". `status` is HTTP's for it."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause)
        self.status = status


async def read_body(chunks: AsyncIterable[bytes], headers: Mapping[str, str]) -> bytes:
    """Give the body, unpacked. The limit holds both before and after unpacking."""
    coding = headers.get("content-encoding", "").strip().lower()
    packed = coding in ("gzip", "x-gzip", "deflate")
    if not packed and coding not in ("", "identity", "utf-8"):  # some servers put the charset here
        raise BodyError("is packed with something other than gzip", 415)
    declared, body = headers.get("content-length", ""), bytearray()
    _check_size(float(declared) if declared.isdecimal() else 0)
    async for chunk in chunks:
        body += chunk
        _check_size(len(body))
    whole = _unpacked(body) if packed else bytes(body)
    if whole.count(b"{") + whole.count(b"[") > _MAX_BRACKETS:
        raise BodyError(f"has over {_MAX_BRACKETS:,} opening brackets", 413)
    return whole


def _unpacked(body: bytearray) -> bytes:
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        whole = inflater.decompress(body, MAX_BODY_BYTES + 1)
    except zlib.error:
        whole = b""
    _check_size(len(whole))
    if not inflater.eof or inflater.unused_data:
        raise BodyError("is not one whole gzip stream", 400)
    return whole


def _check_size(size: float) -> None:
    if size > MAX_BODY_BYTES:
        raise BodyError(f"is over {MAX_BODY_BYTES >> 20} MiB", 413)
