"""Search posts, show one, and download them."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import ConfigDict, Field

from producers.regions import PROVINCES
from stream_app.console.cards import PostView, post_view
from stream_app.console.desk import desk_of
from stream_app.console.downloads import DOWNLOAD, Form, download, exporting
from stream_app.console.found import FoundPost, matches
from stream_app.console.post_filters import Choosing, Key, post_filter, stored_post
from stream_app.console.problems import Problem
from stream_app.console.routing import view
from stream_app.console.scope import Asking, Scope
from stream_app.console.shapes import Limit, Paged, View
from stream_app.exports.records import POSTS, labelled_post_values
from stream_app.names import focus_name, topic_name
from stream_app.query.matching import Scanner
from stream_app.query.tree import keywords
from stream_app.store.bulk import StoredRow
from stream_app.store.corrections import Corrections
from stream_app.store.search import Search
from stream_app.studies.topic_spans import TopicSpan

MAX_DOWNLOAD = 100_000

router = APIRouter(tags=["posts"])

_Cursor = Annotated[
    str, Query(pattern="^([0-7][0-9a-f]{47})?$", description="The last page's `next`.")
]


class Found(Paged[FoundPost]):
    """A page may be short, or even empty, and still have a `next`."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    total: int | None
    """The number of posts that match. Only the first page has it."""
    total_is_exact: bool
    """If not, counting stopped at `total`, and there may be more."""
    event_title: str | None
    titles: Annotated[dict[str, str], Field(exclude=True)]
    asked: Annotated[dict[str, object], Field(exclude=True)]
    provinces: Annotated[list[str], Field(exclude=True)] = sorted(
        PROVINCES, key=lambda name: name.encode("gb18030")
    )  # by sound


class OnePost(View):
    watch: str
    post: PostView
    event_title: str | None
    topic_id: str | None
    focus_id: str | None
    named_foci: list[str]
    titles: dict[str, str]
    """Of its topics and its focus, by id."""
    model_sentiment: str
    """What the model said, whatever a user has set since."""


@view(router, "/posts", "posts.html", period="all")
def posts(scope: Scope, choice: Choosing, cursor: _Cursor = "", limit: Limit = 50) -> Found:
    """Search and filter a watch's posts.

    A post must meet every parameter that is given. The period is all time, unless one is given.
    """
    wanted, search = post_filter(scope, choice), Search(scope.connection, scope.watch_id)
    page = search.page(wanted, limit, bytes.fromhex(cursor) or None)
    total, exact = len(page.rows), not cursor
    if page.next and not cursor:
        total, exact = search.count(wanted)
    scanner = Scanner(keywords(wanted.query)) if wanted.query else None
    return Found(
        items=[
            FoundPost(
                **dict(post_view(scope, row)), matches=matches(scanner, row.text) if scanner else []
            )
            for row in page.rows
        ],
        next=page.next.hex() if page.next else None,
        total=None if cursor else total,
        total_is_exact=exact,
        event_title=_event_title(scope, wanted.event),
        titles=_theme_titles(scope, page.rows[0])
        if page.rows and (choice.topic or choice.focus)
        else {},
        asked=asdict(choice),
    )


@router.get("/api/posts/export", summary="Download the posts that match.", **DOWNLOAD)
def export_posts(request: Request, asked: Asking, choice: Choosing, form: Form = "csv") -> Response:
    """The columns are those of `windvane export posts`. It gives at most 100,000 posts."""
    with desk_of(request).reading(asked, "all") as scope:
        wanted, search = post_filter(scope, choice), Search(scope.connection, scope.watch_id)
        if search.count(wanted, MAX_DOWNLOAD) == (MAX_DOWNLOAD, False):
            raise Problem(400, "posts.too_many", n=MAX_DOWNLOAD)
        export = exporting(scope, scope.watch)
        rows = (labelled_post_values(export, scope.watch, row) for row in search.all(wanted))
        return download("posts", form, POSTS.columns, rows)


@view(router, "/posts/{key}", "post.html")
def post(scope: Scope, key: Key) -> OnePost:
    """Give one post, with its labels."""
    scope, row = stored_post(scope, key)
    if not row.id:
        raise Problem(410, "posts.dropped")
    correction = Corrections(scope.connection).of_post(row.key)
    return OnePost(
        watch=scope.watch,
        post=post_view(scope, row),
        event_title=_event_title(scope, row.root),
        topic_id=topic_name(scope.watch, row.topic) if row.topic else None,
        focus_id=focus_name(scope.watch, row.focus) if row.focus else None,
        named_foci=row.named.split(",") if row.named else [],
        titles=_theme_titles(scope, row),
        model_sentiment=(correction and correction.was) or row.sentiment,
    )


def _event_title(scope: Scope, root: int | None) -> str | None:
    return scope.titles([root])[root].title if root else None


def _theme_titles(scope: Scope, row: StoredRow) -> dict[str, str]:
    """Name a post's topics and focus by their words at the time."""
    findings, window = scope.queries.findings(scope.watch_id), scope.calendar.window(row.created_at)
    titles = {}
    for model, topic in (("ktf-btm", row.topic), ("dmmot", row.dmmot_topic)):
        if topic:
            fitted = TopicSpan(findings, model, window)
            titles[topic_name(scope.watch, topic, model)] = fitted.title(topic)
            if row.focus and model == "ktf-btm":
                titles[focus_name(scope.watch, row.focus)] = fitted.focus_title(row.focus)
    return {name: title for name, title in titles.items() if title}
