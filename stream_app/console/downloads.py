"""An export's rows, as a file that a browser saves."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from stream_app.console.routing import REFUSALS
from stream_app.console.scope import Scope
from stream_app.exports.formats import MEDIA_TYPES, WRITERS
from stream_app.exports.request import Request, Values

FORMS = ("csv", "xlsx", "jsonl")
Form = Annotated[Literal["csv", "xlsx", "jsonl"], Query(alias="format")]
DOWNLOAD: dict[str, Any] = {
    "response_class": Response,
    "responses": REFUSALS | {200: {"content": {MEDIA_TYPES[form]: {} for form in FORMS}}},
}
"""The options of a route that answers with `download`."""

_BLOCK = 1 << 18


def exporting(scope: Scope, watch: str | None) -> Request:
    link = scope.settings.alerts.link
    return Request(scope.queries, watch, scope.calendar, scope.language, link=link)


def download(name: str, form: str, columns: Sequence[str], rows: Iterable[Values]) -> Response:
    """Write the whole file first, so that a slow client holds no view of the store open."""
    with ExitStack() as stack:
        file = stack.enter_context(TemporaryFile())
        WRITERS[form](file, columns, rows)
        headers = {
            "Content-Disposition": f'attachment; filename="windvane-{name}.{form}"',
            "Content-Length": str(file.seek(0, 2)),
        }
        stack.pop_all()
    return StreamingResponse(_blocks(file), 200, headers, MEDIA_TYPES[form])


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(_BLOCK):
            yield block
