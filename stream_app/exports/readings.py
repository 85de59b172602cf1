"""Developments and figures."""

from collections.abc import Iterator
from typing import Any

from msgspec import to_builtins

from stream_app.exports.request import Export, Request, Values
from stream_app.names import event_name
from stream_app.reading.chronicle import Chronicle
from stream_app.reading.records import Development
from stream_app.reading.wording import development_text

_DEVELOPMENT = (
    *("id", "event_id", "kind", "first_seen", "text", "posts", "figures", "words", "stake"),
    *("harmed", "cited", "official", "quote", "repeats"),
)
_CLAIM = (
    "count",
    "bound",
    "first_seen",
    "since",
    "cited",
    "official",
    "posts",
    "most_likes",
    "quote",
)


def development_record(development: Development, language: str) -> dict[str, Any]:
    fields = to_builtins(development) | {"text": development_text(development, language)}
    return {name: fields[name] for name in _DEVELOPMENT}


def _events(request: Request) -> Iterator[tuple[str, Chronicle, int]]:
    for watch, number in request.watches():
        stored = request.queries.readings(number)
        chronicle = Chronicle(stored, watch, request.calendar)
        yield from ((watch, chronicle, root) for root in stored.eventful())


def _developments(request: Request) -> Iterator[Values]:
    for watch, chronicle, root in _events(request):
        for development in chronicle.developments(root, repeats=True):
            yield watch, *development_record(development, request.language).values()


def _figures(request: Request) -> Iterator[Values]:
    for watch, chronicle, root in _events(request):
        for toll in chronicle.figures(root):
            about = watch, event_name(watch, root), str(toll.kind), toll.group or None
            for status, claims in (
                ("superseded", toll.earlier),
                ("latest", (toll.latest,)),
                ("conflicting", toll.conflicts),
            ):
                for fields in to_builtins(claims):
                    yield *about, status, *(fields[name] for name in _CLAIM)


DEVELOPMENTS = Export(("watch", *_DEVELOPMENT), _developments)
FIGURES = Export(("watch", "event_id", "kind", "group", "status", *_CLAIM), _figures)
