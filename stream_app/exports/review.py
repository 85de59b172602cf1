"""The list of what needs a look."""

from collections.abc import Iterator

from stream_app.exports.request import Export, Request, Values
from stream_app.review.listing import ReviewList
from stream_app.review.wording import reason

_COLUMNS = (
    *("id", "watch", "kind", "reason", "text", "url", "listed_at", "first_seen", "last_seen"),
    *("posts", "days", "reach", "keywords", "provisional", "evidence"),
)


def _review(request: Request) -> Iterator[Values]:
    for watch, number in request.watches():
        items = ReviewList.of(request.queries, watch, number, request.calendar)
        for item in reversed(items.open()):
            posts = items.posts(item.id)
            evidence = [
                {"post_id": post.id, "source": post.source, "url": post.url, "text": post.text}
                | {"created_at": request.time(post.created_at)}
                for post in posts
            ]
            quoted = {quote.post_id for quote in item.quotes}
            lead = next((post for post in posts if post.id in quoted), None)
            yield (
                *(item.id, watch, item.kind, reason(item, request.language)),
                *((lead.text, lead.url) if lead else (None, None)),
                *(time.isoformat() for time in (item.listed_at, item.first_seen, item.last_seen)),
                *(item.posts, item.days, item.reach, list(item.keywords), item.provisional),
                evidence,
            )


REVIEW = Export(_COLUMNS, _review)
