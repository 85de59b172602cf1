"""The posts whose sentiment users have set, as `windvane train --labelled` takes them."""

from collections.abc import Iterator

from stream_app.exports.request import Export, Request, Values


def _corrections(request: Request) -> Iterator[Values]:
    watches = [number for _, number in request.watches()]
    for post in request.queries.corrections().labelled(watches):
        times = request.time(post.created_at), request.time(post.applied_at)
        yield post.text, post.sentiment, post.was, post.id, post.source, *times


CORRECTIONS = Export(
    ("text", "label", "model_label", "id", "source", "created_at", "corrected_at"), _corrections
)
