"""Bytes to lines of bounded length."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from producers.errors import InputError
from producers.limits import MAX_RECORD_BYTES

HEAD = 1 << 18
"""The bytes from which a file's encoding and format are told."""

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ASCII = re.compile("[\0-\x7f]+")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


def encoding_of(name: str, head: bytes, given: str | None) -> str:
    """Give a codec that leaves a byte-order mark in place, so that bytes can be counted."""
    if given:
        try:
            encoding = codecs.lookup(given).name
            b"text".decode(encoding, "ignore")  # some codecs are not for text
        except LookupError, ValueError:
            raise InputError(f"--encoding {given!r} is unknown; try utf-8, gbk or big5.") from None
    else:
        encoding = _detected(head)
        sample = _ASCII.sub("", head[:4096].decode(encoding, "ignore"))
        if encoding == "gb18030" and len(_PRIVATE_USE.findall(sample)) > 1 + len(sample) / 8:
            raise InputError(f"{name} is not UTF-8, GBK or UTF-16; try --encoding big5.")
    if encoding == "utf-16":
        return "utf-16-be" if head.startswith(codecs.BOM_UTF16_BE) else "utf-16-le"
    return {"utf-8-sig": "utf-8", "gbk": "gb18030", "gb2312": "gb18030"}.get(encoding, encoding)


def _detected(head: bytes) -> str:
    if head.isascii() and not _is_wide(head):
        return "utf-8"
    if head.startswith(_WIDE_MARKS):
        return "utf-16"
    from charset_normalizer import from_bytes

    likely = ["utf_16_le", "utf_16_be"] * _is_wide(head) + ["utf_8", "gb18030"]
    found = from_bytes(head, cp_isolation=likely, threshold=10, preemptive_behaviour=False)
    best = found.best()
    # Valid UTF-8 is no accident, however odd its emoji look to the detector.
    valid = not _is_wide(head) and any("utf_8" in match.could_be_from_charset for match in found)
    return "utf-8" if valid or best is None else codecs.lookup(best.encoding).name


def _is_wide(head: bytes) -> bool:
    return head.count(0, 0, 512) > 4 or head.startswith(_WIDE_MARKS)


def uncut(head: bytes) -> bytes:
    """Drop the end of a file's start, which may be half a character."""
    if _is_wide(head):
        return head[: max(head.rfind(b"\0"), 2) & ~1]
    return head[: max(head.rfind(b"\n"), head.rfind(b",")) + 1] or head


def on_bad_bytes(encoding: str) -> str:
    """Name the handler that keeps a bad byte as a lone surrogate, so that it costs one row."""
    return "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"


def decoded(file: IO[bytes], encoding: str, newline: str = "") -> io.TextIOWrapper:
    return io.TextIOWrapper(file, encoding, on_bad_bytes(encoding), newline)


def lines_of(text: IO[str]) -> Iterator[str]:
    """Give each line with its end. One past the limit is cut, without being held whole."""
    read, limit = text.readline, MAX_RECORD_BYTES + 1
    while line := read(limit):
        if len(line) == limit:
            rest = line
            while len(rest) == limit and not rest.endswith(("\n", "\r")):
                rest = read(limit)
        yield line
