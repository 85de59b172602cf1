"""What needs a look: small things that no alert would raise."""

import re
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Path

from stream_app.console.cards import PostView, Quote, post_view
from stream_app.console.problems import Problem
from stream_app.console.routing import action, view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Body, Limit, Offset, Paged, View, paged
from stream_app.pipeline.windows import ALWAYS, Period
from stream_app.review import listing, wording
from stream_app.review.items import Item, Kind
from stream_app.store.review import Review
from stream_app.store.search import Search

router = APIRouter(tags=["review"])

ItemId = Annotated[str, Path(max_length=100, examples=["all-r242"])]


class ItemView(View):
    id: str
    kind: Kind
    title: str
    reason: str
    first_seen: datetime
    last_seen: datetime
    posts: int
    reach: int
    """Its posts' likes, reposts and comments."""
    keywords: list[str]
    quotes: list[Quote]
    provisional: bool
    """Its window is still open, so a stronger item may yet take its place."""
    dismissed_at: datetime | None


class Dismissal(Body):
    undo: bool = False


class Dismissed(View):
    id: str
    dismissed: bool


@view(router, "/review", "review.html", period="all")
def review(
    scope: Scope,
    state: Literal["open", "dismissed"] = "open",
    cursor: Offset = 0,
    limit: Limit = 25,
) -> Paged[ItemView]:
    """List what needs a look, newest first.

    The period is all time, unless one is given. It is widened to whole windows.
    """
    found, most, (start, end) = _list(scope), cursor + limit + 1, scope.period
    listed = ALWAYS if scope.preset == "all" else Period(start, scope.calendar.window(end - 1).end)
    items = found.open(most, listed) if state == "open" else found.dismissed(most, listed)
    return paged([_item(item, scope.language) for item in items[cursor:]], cursor, limit)


@view(router, "/review/{item_id}", "review_item.html")
def review_posts(
    scope: Scope, item_id: ItemId, cursor: Offset = 0, limit: Limit = 50
) -> Paged[PostView]:
    """List the posts of an item."""
    search = Search(scope.connection, scope.watch_id)
    posts = _list(scope).posts(_known(scope, item_id))[cursor : cursor + limit + 1]
    rows = filter(None, (search.post(post.key) for post in posts))
    return paged([post_view(scope, row) for row in rows if row.id], cursor, limit)


@action(router, "/review/{item_id}/dismiss")
def dismiss(scope: Scope, item_id: ItemId, body: Dismissal) -> Dismissed:
    """Take an item off the list."""
    listing.dismiss(scope.connection, _known(scope, item_id), body.undo)
    return Dismissed(id=item_id, dismissed=not body.undo)


def _list(scope: Scope) -> listing.ReviewList:
    return listing.ReviewList(scope.connection, scope.watch, scope.watch_id, scope.calendar)


def _known(scope: Scope, item_id: str) -> str:
    found = re.fullmatch(rf"{re.escape(scope.watch)}-r([0-9]{{1,18}})", item_id)
    if found and Review(scope.connection, scope.watch_id).has(int(found[1])):
        return item_id
    raise Problem(404, "review.unknown", id=item_id)


def _item(item: Item, language: str) -> ItemView:
    title, reason = wording.kind_name(item.kind, language), wording.reason(item, language)
    return ItemView.of_record(item, title=title, reason=reason)
