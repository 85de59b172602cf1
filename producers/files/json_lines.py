"""JSON Lines."""

from collections.abc import Iterable, Iterator

from producers.errors import RejectError
from producers.files.table import Row
from producers.limits import MAX_RECORD_BYTES, oversized
from producers.nesting import loads


def json_rows(lines: Iterable[str], encoding: str, before: int = 0) -> Iterator[Row]:
    """Give each line that is not blank. `before` is the number of lines that came earlier."""
    errors = "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"
    for number, line in enumerate(lines, before + 1):
        if line[0] != "{" and not line.removeprefix("\ufeff").strip(" \t\r\n\v\f"):
            continue
        raw = line.encode("utf-8", errors)
        if len(raw) > MAX_RECORD_BYTES:
            yield Row(number, oversized(), raw[: MAX_RECORD_BYTES + 1])
            continue
        if b"}," in raw[-4:]:  # as pipelines write that once meant to make an array
            raw = raw.rstrip().removesuffix(b",")
        try:
            yield Row(number, loads(raw), raw)
        except RejectError as error:
            yield Row(number, error, raw)
