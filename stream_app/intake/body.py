"""Split a request's body into records."""

import codecs
from io import BytesIO
from itertools import islice

from fastapi import HTTPException

from producers.errors import RejectError
from producers.feeds.bodies import MAX_BODY_POSTS
from producers.feeds.sink import record_of
from producers.limits import MAX_RECORD_BYTES
from producers.lines import Mode, Record
from producers.nesting import loads

PLACE = "POST:"
_SHAPES = 'send one post, an array of posts, {"posts": [...]} or JSON Lines, in UTF-8'


def split(body: bytes, mode: Mode) -> list[Record]:
    """Raises HTTPException if the whole is unusable. A bad post is left for enrich to reject."""
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        document = loads(body)
    except RejectError as error:
        lines = [*islice(filter(bytes.strip, BytesIO(body)), MAX_BODY_POSTS + 1)]
        if not _is_json_lines(lines):
            raise HTTPException(400, f"The body cannot be read ({error}); {_SHAPES}.") from None
        _check_count(len(lines))
        lines = [line[: MAX_RECORD_BYTES + 1] for line in lines]
        return [Record(f"{PLACE}{at}", line, mode=mode) for at, line in enumerate(lines)]
    if isinstance(document, dict):
        document = [document] if "text" in document else document.get("posts", [document])
    if not isinstance(document, list):
        raise HTTPException(400, f"The body holds no post; {_SHAPES}.")
    _check_count(len(document))
    return [record_of(f"{PLACE}{at}", post, mode) for at, post in enumerate(document)]


def _is_json_lines(lines: list[bytes]) -> bool:
    """Tell them from one document that is cut or wrong, which is refused whole."""
    return len(lines) > 1 and lines[0].strip()[:1] != b"[" and any(map(_is_object, lines[:10]))


def _is_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and isinstance(loads(line), dict)
    except RejectError:
        return False


def _check_count(posts: int) -> None:
    if posts > MAX_BODY_POSTS:
        raise HTTPException(413, f"The body has over {MAX_BODY_POSTS:,} posts; send fewer at once.")
